// Runs a session in Unity's frames, and ends it when Unity does.
#nullable enable
using System;
using UnityEngine;

namespace Lockstride.Unity
{
    /// <summary>
    /// Updates a session once a frame, before other scripts' <c>Update</c>, on unscaled time: <c>Time.timeScale</c>
    /// doesn't touch a match. It disposes of the session when it is destroyed, and before the editor reloads scripts.
    /// The player then keeps the seat, which only <see cref="Leave"/> gives up.
    /// </summary>
    [DefaultExecutionOrder(-1000)]
    [DisallowMultipleComponent]
    public sealed class SessionDriver : MonoBehaviour
    {
        /// <summary>
        /// The session has failed. It stays here, so that its last state can be drawn and a host's guests play on.
        /// Without a handler the error is logged.
        /// </summary>
        public event Action<LockstrideException>? Failed;

        /// <summary>The session that it drives, if any.</summary>
        public Session? Session { get; private set; }

        /// <summary>
        /// Takes over a session, in place of any earlier one, and keeps the game running while its window has no focus.
        /// </summary>
        public void Drive(Session session)
        {
            if (session == Session)
            {
                return;
            }
            Stop();
            Session = session;
            Application.runInBackground = true;
#if UNITY_EDITOR
            UnityEditor.AssemblyReloadEvents.beforeAssemblyReload += Stop;
#endif
        }

        /// <summary>Leaves the match for good, and disposes of the session.</summary>
        public void Leave()
        {
            if (Session is { IsDisposed: false })
            {
                Session.Leave();
            }
            Stop();
        }

        /// <summary>Disposes of the session without leaving its match, which stays <see cref="Resumable"/>.</summary>
        public void Stop()
        {
#if UNITY_EDITOR
            UnityEditor.AssemblyReloadEvents.beforeAssemblyReload -= Stop;
#endif
            Session?.Dispose();
            Session = null;
        }

        private void Update()
        {
            if (Session is { IsDisposed: true })
            {
                Stop();
            }
            try
            {
                Session?.Update(Time.unscaledTimeAsDouble);
            }
            catch (LockstrideException error) when (error == Session?.Error && Failed != null)
            {
                Failed(error);
            }
        }

        private void OnDestroy() => Stop();
    }
}
