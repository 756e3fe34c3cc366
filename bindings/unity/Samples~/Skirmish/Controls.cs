// A frame's input, from whichever input system the project has turned on. With both, either would do.
#nullable enable
using UnityEngine;
#if !ENABLE_LEGACY_INPUT_MANAGER
using UnityEngine.InputSystem;
#endif

namespace Lockstride.Samples
{
    internal struct Controls
    {
        /// <summary>The mouse or a finger, in pixels from the bottom left.</summary>
        internal Vector2 Position;
        internal bool WasPressed, WasReleased;
        internal Vec2 Stick;

#if ENABLE_LEGACY_INPUT_MANAGER
        internal static Controls Read() => new Controls
        {
            Position = Input.mousePosition,
            WasPressed = Input.GetMouseButtonDown(0),
            WasReleased = Input.GetMouseButtonUp(0),
            Stick = new Vec2(
                Axis(Input.GetKey(KeyCode.A), Input.GetKey(KeyCode.D)), Axis(Input.GetKey(KeyCode.S), Input.GetKey(KeyCode.W))),
        };
#else
        internal static Controls Read()
        {
            var controls = new Controls();
            if (Pointer.current is { } pointer)
            {
                controls.Position = pointer.position.ReadValue();
                controls.WasPressed = pointer.press.wasPressedThisFrame;
                controls.WasReleased = pointer.press.wasReleasedThisFrame;
            }
            if (Keyboard.current is { } keys)
            {
                controls.Stick = new Vec2(
                    Axis(keys.aKey.isPressed, keys.dKey.isPressed), Axis(keys.sKey.isPressed, keys.wKey.isPressed));
            }
            return controls;
        }
#endif

        private static int Axis(bool less, bool more) => (more ? 1 : 0) - (less ? 1 : 0);
    }
}
