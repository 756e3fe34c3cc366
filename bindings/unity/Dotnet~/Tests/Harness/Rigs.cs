// Running a rig in few words.
using System;
using System.Collections.Generic;
using System.Linq;

namespace Lockstride.Tests
{
    internal static class Rigs
    {
        internal static TimeSpan Seconds(double seconds) => TimeSpan.FromSeconds(seconds);

        /// <summary>Toys on these links, some ticks into their match. With a host, that is the first.</summary>
        internal static Rig<Toy> Playing(bool isHosted, params string[] links)
        {
            var rig = new Rig<Toy>(Toy.Rules, seed: 1);
            foreach (string link in links)
            {
                rig.Add(link, new Toy.Yard(), new SessionOptions { Seats = links.Length },
                    isHosted && rig.Peers == 0 ? Opening.Host : Opening.JoinOrCreate);
                rig.Until(() => rig[rig.Peers - 1].Seat != null);
            }
            rig.Play(0, 40);
            return rig;
        }

        /// <summary>Adds a toy that hosts, once its room is there.</summary>
        internal static Session<Toy> Host(this Rig<Toy> rig, SessionOptions? options = null)
        {
            Session<Toy> host = rig[rig.Add("", new Toy.Yard(), options, Opening.Host)];
            rig.Until(() => host.Status.Kind != StatusKind.Connecting);
            return host;
        }

        internal static Session<Toy> Join(this Rig<Toy> rig, SessionOptions? options = null, Opening how = Opening.Join) =>
            rig[rig.Add("rtt=20", null, options, how)];

        internal static IEnumerable<Session<T>> Running<T>(this Rig<T> rig) where T : Game =>
            Enumerable.Range(0, rig.Peers).Where(rig.IsRunning).Select(peer => rig[peer]);

        internal static void Until<T>(this Rig<T> rig, Func<bool> condition) where T : Game =>
            Assert.That(rig.RunUntil(Seconds(60), condition),
                "it happened within a minute: " + string.Join(", ", rig.Running().Select(session => session.StatusText)));

        internal static void Play<T>(this Rig<T> rig, int peer, int ticks) where T : Game
        {
            long end = rig[peer].Tick + ticks;
            rig.Until(() => rig[peer].Tick >= end);
        }

        /// <summary>A list that gains what a peer's frames tell of from now on.</summary>
        internal static List<TItem> Collect<T, TItem>(this Rig<T> rig, int peer, Func<Session<T>, IEnumerable<TItem>> news)
            where T : Game
        {
            var items = new List<TItem>();
            rig.Updated += updated => items.AddRange(updated == peer ? news(rig[peer]) : Array.Empty<TItem>());
            return items;
        }

        internal static List<Notice> Notices<T>(this Rig<T> rig, int peer) where T : Game =>
            rig.Collect(peer, session => session.Notices);

        /// <summary>Has a peer end the match, and checks that all who run end it alike.</summary>
        internal static void Finish(this Rig<Toy> rig, int peer)
        {
            rig[peer].Send(new Toy.End());
            rig.Until(() => rig.Running().All(session => session.Status.Kind == StatusKind.Finished));
            Assert.That(rig.Running().All(session => session.Status.IsAgreed && session.Hash == rig[peer].Hash), "all agree");
        }
    }
}
