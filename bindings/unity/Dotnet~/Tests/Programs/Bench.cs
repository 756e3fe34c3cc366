// The C# half of bench/csharp: it answers each line of its input with a number.
using System;
using System.Globalization;
using System.Linq;
using System.Runtime.InteropServices;

namespace Lockstride.Tests
{
    internal static class Bench
    {
        internal static void Serve()
        {
            SessionOptions.DefaultJournalFolder = "";
            using World world = March.Deploy(new March.Plain().Map);
            var positions = new Vec2[world.SlotCount];
            long tick = 0;
            long Step(int ticks)
            {
                long start = ThreadNanos();
                for (long end = tick + ticks; tick < end; tick++)
                {
                    world.Step(new TickSpan(tick, 20));
                    world.ReadPositions(positions);
                }
                return ThreadNanos() - start;
            }
            while (Console.ReadLine()?.Split(' ') is string[] words)
            {
                Console.WriteLine(words[0] switch
                {
                    "step" => Step(int.Parse(words[1], CultureInfo.InvariantCulture)),
                    "sum" => positions.Sum(at => at.X.Raw + 3 * at.Y.Raw),
                    _ => Garbage(600),
                });
            }
        }

        /// <summary>
        /// The bytes that so many frames of a host and its guest allocate, with all that a view reads, at 60 frames a second.
        /// </summary>
        internal static long Garbage(int frames)
        {
            var board = new Switchboard();
            using Session<March> host = Session.HostOn(March.Rules, board, new March.Plain());
            using Session<March> guest = Session.Join(March.Rules, "", new SessionOptions { Transport = board.NewLine() });
            Session<March>[] sessions = { host, guest };
            var positions = new Vec2[March.Units];
            float[] drawn = new float[2 * March.Units];
            long read = 0, before = 0, firstTick = 0;
            guest.Sampled += game => game.World.ReadPositions(positions);
            for (int frame = -60; frame < frames; frame++)
            {
                if (frame == 0)
                {
                    (before, firstTick) = (GC.GetAllocatedBytesForCurrentThread(), guest.Tick);
                }
                foreach (Session<March> session in sessions)
                {
                    session.Update((frame + 60) / 60.0);
                    session.Current?.World.BlendPositions(session.Alpha, drawn);
                    read += session.Events.Count + session.Notices.Count + session.Stats.Loads + (int)session.Status.Kind;
                    foreach (SeatView seat in session.Seats)
                    {
                        read += seat.Name.Length;
                    }
                }
            }
            long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
            Assert.That(guest.Tick - firstTick >= frames / 4 && drawn[0] > 0 && read > 0,
                "the match was played and drawn");
            // A counter that moves only now and then would hide garbage.
            before = GC.GetAllocatedBytesForCurrentThread();
            GC.KeepAlive(new string('x', 1));
            Assert.That(GC.GetAllocatedBytesForCurrentThread() > before, "the runtime counts one small object");
            return garbage;
        }

        private static long ThreadNanos()
        {
            int threadClock = RuntimeInformation.IsOSPlatform(OSPlatform.OSX) ? 16 : 3;
            long[] secondsAndNanos = new long[2];
            Assert.Equal(0, ClockGetTime(threadClock, secondsAndNanos));
            return secondsAndNanos[0] * 1_000_000_000 + secondsAndNanos[1];
        }

        [DllImport("libc", EntryPoint = "clock_gettime")]
        private static extern int ClockGetTime(int clock, [Out] long[] time);
    }
}
