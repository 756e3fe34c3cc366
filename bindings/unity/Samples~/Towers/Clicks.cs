// Where the player clicks or taps, with whichever input system the project has turned on.
#nullable enable
using UnityEngine;

namespace TowerDefence
{
    internal static class Clicks
    {
        /// <summary>The point in the scene, if there is one.</summary>
        internal static Vector3? InThisFrame()
        {
#if ENABLE_LEGACY_INPUT_MANAGER
            if (Input.GetMouseButtonDown(0))
            {
                return Camera.main.ScreenToWorldPoint(Input.mousePosition);
            }
#else
            if (UnityEngine.InputSystem.Pointer.current is { press: { wasPressedThisFrame: true } } pointer)
            {
                return Camera.main.ScreenToWorldPoint(pointer.position.ReadValue());
            }
#endif
            return null;
        }
    }
}
