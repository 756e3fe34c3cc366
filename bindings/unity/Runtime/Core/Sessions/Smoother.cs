// Hides the jumps that rollbacks make.
#nullable enable
using System;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>
    /// Interpolates positions between ticks. When a rollback moves a unit, it draws the unit on from where it was, and lets
    /// the difference fade. One serves a hero, or all the units of one world or array. Dispose of it.
    /// </summary>
    public sealed unsafe class Smoother : IDisposable
    {
        private readonly Handle handle;

        /// <summary>Makes one.</summary>
        /// <param name="halfLife">The time in which half of a correction is made up.</param>
        /// <param name="snapDistance">A correction beyond this is drawn as a jump.</param>
        public Smoother(TimeSpan halfLife, float snapDistance)
        {
            Interop.RequireLibrary();
            ulong made;
            Interop.Check(ls_smoother_create((ulong)Math.Max(halfLife.Ticks / 10, 0), snapDistance, &made));
            handle = new Handle(nameof(Smoother), made);
        }

        /// <summary>Call it once after each of the session's updates, before placing anything.</summary>
        public void BeginFrame(Session session)
        {
            handle.Check(ls_smoother_begin_frame(handle.Value, session.Idle()));
            GC.KeepAlive(session);
        }

        /// <summary>Where to draw a unit. One that wasn't placed in the last frame is drawn where it is.</summary>
        /// <param name="index">A small number that no other unit has now, such as its id's index.</param>
        /// <param name="id">Any number that tells it from an earlier holder of that index.</param>
        /// <param name="previous">Its position in the state to draw from.</param>
        /// <param name="current">Its position in the state to draw towards.</param>
        public (float X, float Y) Place(int index, long id, Vec2 previous, Vec2 current)
        {
            (float x, float y, _) = Place(index, id, (previous.X.ToFloat(), previous.Y.ToFloat(), 0),
                (current.X.ToFloat(), current.Y.ToFloat(), 0));
            return (x, y);
        }

        /// <summary>The same in three dimensions.</summary>
        public (float X, float Y, float Z) Place(int index, long id, (float X, float Y, float Z) previous,
            (float X, float Y, float Z) current)
        {
            var from = new LsFloat3 { x = previous.X, y = previous.Y, z = previous.Z };
            var to = new LsFloat3 { x = current.X, y = current.Y, z = current.Z };
            LsFloat3 at;
            handle.Check(ls_smoother_place(handle.Value, (uint)index, (ulong)id, &from, &to, &at));
            return (at.x, at.y, at.z);
        }

        /// <summary>Gives where to draw every slot of a world, as <see cref="World.BlendPositions"/> does.</summary>
        /// <param name="world">That of the <see cref="Session{TGame}.Drawn"/> state.</param>
        /// <param name="coordinates">Room for the x and then the y of each of <see cref="World.SlotCount"/> slots.</param>
        public void Place(World world, Span<float> coordinates)
        {
            nuint count;
            fixed (float* pairs = coordinates)
            {
                handle.Check(ls_smoother_place_world(handle.Value, world.Id, (LsFloat2*)pairs,
                    (nuint)(coordinates.Length / 2), &count));
            }
            GC.KeepAlive(world);
        }

        /// <summary>Frees its memory.</summary>
        public void Dispose() => handle.Dispose();
    }
}
