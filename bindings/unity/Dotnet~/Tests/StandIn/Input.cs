// The stand-ins for Unity's two input systems. Each is there only if it is turned on, as the other throws or is missing.
#pragma warning disable CA1822 // What is static is Unity's choice.

namespace UnityEngine
{
    /// <summary>What the player does in this frame.</summary>
    internal sealed class Devices
    {
        internal Vector2 Pointer;
        internal bool WasPressed, WasReleased;
        internal string Keys = "";

        internal static Devices Current { get; set; } = new Devices();

        internal bool Holds(char key) => Keys.Contains(key, System.StringComparison.Ordinal);
    }

#if ENABLE_LEGACY_INPUT_MANAGER
    public enum KeyCode { None, A = 'a', D = 'd', S = 's', W = 'w' }

    public static class Input
    {
        public static Vector3 mousePosition => Devices.Current.Pointer;

        public static bool GetMouseButtonDown(int button) => button == 0 && Devices.Current.WasPressed;

        public static bool GetMouseButtonUp(int button) => button == 0 && Devices.Current.WasReleased;

        public static bool GetKey(KeyCode key) => Devices.Current.Holds((char)key);
    }
#endif
}

#if ENABLE_INPUT_SYSTEM
namespace UnityEngine.InputSystem
{
    public sealed class Pointer
    {
        public static Pointer? current { get; } = new Pointer();

        public Controls.Vector2Control position { get; } = new Controls.Vector2Control();

        public Controls.ButtonControl press => new Controls.ButtonControl
        {
            wasPressedThisFrame = Devices.Current.WasPressed,
            wasReleasedThisFrame = Devices.Current.WasReleased,
        };
    }

    public sealed class Keyboard
    {
        /// <summary>A phone has none.</summary>
        public static Keyboard? current => Devices.Current.Keys == "" ? null : new Keyboard();

        public Controls.ButtonControl aKey => Key('a');

        public Controls.ButtonControl dKey => Key('d');

        public Controls.ButtonControl sKey => Key('s');

        public Controls.ButtonControl wKey => Key('w');

        private static Controls.ButtonControl Key(char key) =>
            new Controls.ButtonControl { isPressed = Devices.Current.Holds(key) };
    }
}

namespace UnityEngine.InputSystem.Controls
{
    public sealed class Vector2Control
    {
        public Vector2 ReadValue() => Devices.Current.Pointer;
    }

    public sealed class ButtonControl
    {
        public bool isPressed { get; internal set; }

        public bool wasPressedThisFrame { get; internal set; }

        public bool wasReleasedThisFrame { get; internal set; }
    }
}
#endif
