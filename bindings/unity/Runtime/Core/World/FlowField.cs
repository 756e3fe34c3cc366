// The way to one goal from everywhere.
#nullable enable
using System;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>
    /// The way to one goal from everywhere, on a pathfinder's terrain as it stood. It isn't state. One that the rules make
    /// is disposed of with that state; dispose of any other yourself.
    /// </summary>
    public sealed unsafe class FlowField : IDisposable
    {
        private readonly Handle handle;

        /// <summary>The field to a goal, or to the nearest spot where the pathfinder's unit fits.</summary>
        /// <exception cref="LockstrideException">It fits nowhere.</exception>
        public FlowField(Pathfinder pathfinder, Vec2 goal)
        {
            ulong made;
            pathfinder.Handle.Check(ls_flow_field_create(pathfinder.Handle.Value, Interop.Raw(goal), &made));
            handle = Owner.Adopt(nameof(FlowField), made);
            Vec2 target;
            handle.Check(ls_flow_field_target(made, (LsVec2*)&target));
            Target = target;
        }

        /// <summary>Where it leads.</summary>
        public Vec2 Target { get; }

        /// <summary>
        /// The unit vector to walk along, or zero within half a cell of the target; null where no way leads there.
        /// </summary>
        public Vec2? Direction(Vec2 position)
        {
            LsFlow flow = At(position);
            return flow.has_way != 0 ? *(Vec2*)&flow.direction : (Vec2?)null;
        }

        /// <summary>About how far it is to the target; null where no way leads there.</summary>
        public Fx? Distance(Vec2 position)
        {
            LsFlow flow = At(position);
            return flow.has_way != 0 ? Fx.FromRaw(flow.distance) : (Fx?)null;
        }

        /// <summary>Frees its memory.</summary>
        public void Dispose() => handle.Dispose();

        private LsFlow At(Vec2 position)
        {
            var flow = new LsFlow { size = (uint)sizeof(LsFlow) };
            handle.Check(ls_flow_field_at(handle.Value, Interop.Raw(position), &flow));
            return flow;
        }
    }
}
