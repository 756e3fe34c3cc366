// Moves a transform smoothly between ticks.
#nullable enable
using System;
using UnityEngine;

namespace Lockstride.Unity
{
    /// <summary>
    /// Draws its transform between the last two places that it was given. Give it one in every call of
    /// <see cref="Session{TGame}.Sampled"/>. It sets the local position, so a parent can scale and place the map.
    /// When a rollback moves it, it glides to its new place.
    /// </summary>
    [DisallowMultipleComponent]
    public sealed class InterpolatedTransform : MonoBehaviour
    {
        [SerializeField]
        [Tooltip("Puts the map's y on Unity's y, for a 2D game, instead of on Unity's z.")]
        private bool is2D;

        [SerializeField]
        [Tooltip("The seconds in which half of a rollback's correction is made up.")]
        private float correctionHalfLife = 0.05f;

        [SerializeField]
        [Tooltip("A rollback's correction beyond this is drawn as a jump.")]
        private float snapDistance = 4;

        private Smoother? smoother;
        private long jumpCount;
        private Session? session;
        private Vec2 previous, current;
        private Angle? previousFacing, currentFacing;

        /// <summary>
        /// Whether the map's y is Unity's y, as in a 2D game, instead of Unity's z. The third coordinate is left alone.
        /// </summary>
        public bool Is2D
        {
            get => is2D;
            set => is2D = value;
        }

        /// <summary>Makes up half of a rollback's correction in so many seconds, and draws a longer one as a jump.</summary>
        public void SetCorrections(float halfLife, float snapDistance)
        {
            OnDestroy();
            (correctionHalfLife, this.snapDistance) = (halfLife, snapDistance);
        }

        /// <summary>Gives it its place in the state that is being sampled.</summary>
        /// <param name="source">The session, whose alpha it follows.</param>
        /// <param name="position">Where it is.</param>
        /// <param name="facing">
        /// Where its forward axis points, or its right axis in 2D. Null leaves the rotation alone.
        /// </param>
        /// <param name="snap">
        /// Whether it jumps there, as after a teleport. It does so anyway at first, and after a load or a seek.
        /// </param>
        public void Sample(Session source, Vec2 position, Angle? facing = null, bool snap = false)
        {
            bool jumps = snap || source != session || source.HasJumped;
            jumpCount += jumps ? 1 : 0;
            (previous, previousFacing) = jumps ? (position, facing) : (current, currentFacing ?? facing);
            (session, current, currentFacing) = (source, position, facing);
        }

        private void LateUpdate()
        {
            if (session == null)
            {
                return;
            }
            var alpha = (Fx)session.Alpha;
            (float x, float y) = Place(session);
            Vector3 old = transform.localPosition;
            transform.localPosition = is2D ? new Vector3(x, y, old.z) : new Vector3(x, old.y, y);
            if (previousFacing is Angle from && currentFacing is Angle to)
            {
                float degrees = from.Lerp(to, alpha).ToDegrees().ToFloat();
                // Seen from above, Unity turns clockwise from z, and an Angle anticlockwise from x.
                transform.localRotation = is2D ? Quaternion.Euler(0, 0, degrees) : Quaternion.Euler(0, 90 - degrees, 0);
            }
        }

        private (float X, float Y) Place(Session source)
        {
            if (source.IsDisposed || (smoother == null && !source.IsPredicting))
            {
                Vec2 at = previous.Lerp(current, (Fx)source.Alpha);
                return (at.X.ToFloat(), at.Y.ToFloat());
            }
            smoother ??= new Smoother(TimeSpan.FromSeconds(correctionHalfLife), snapDistance);
            smoother.BeginFrame(source);
            return smoother.Place(0, jumpCount, previous, current);
        }

        private void OnDestroy()
        {
            smoother?.Dispose();
            smoother = null;
        }
    }
}
