// The stored layout against its specification, and against bytes that no honest peer writes.
using System;
using System.Collections.Generic;
using System.Linq;

namespace Lockstride.Tests
{
    internal static class Layout
    {
        private delegate void Description(Fields fields);

        [Test]
        private static void TheNumbersOfTheSpecificationReadAsItSays()
        {
            Shapes read = Read(1, 5, 2, 'h', 'i', 2 * 98304, 1, 2, 2, 7, 1, 0, 1, 1, 0, 2, 0, 0);
            Assert.Equal((true, -3, "hi", new Vec2((Fx)1.5, -Fx.Epsilon)),
                (read.Flag, read.Number, read.Text, read.Point));
            Assert.Items(read.Array, 1L, -4L);
            Assert.Equal((null, 1, 2), (read.Chain!.Next, read.Links.Count, read.Blanks.Count));
        }

        [Test]
        private static void MalformedBytesAreRefusedByField()
        {
            Refused("Flag: its number is", 2);
            Refused("Number: its number is", 0, 1UL << 32);
            Refused("Number: its number is missing", 0);
            Refused("Text: it is longer", 0, 0, 1 << 30);
            Refused("Text: it is not valid Unicode", 0, 0, 2, 0xff);
            Refused("Point: its number is", 0, 0, 0, ulong.MaxValue);
            Refused("Array: it is longer", 0, 0, 0, 0, 0, int.MaxValue);
            Refused("Chain: no class of this kind has the id 9", 0, 0, 0, 0, 0, 0, 9);
            Refused("nested more than 32 deep", new ulong[6].Concat(Enumerable.Repeat(1UL, 100_000)).ToArray());
            Refused("Links: an item is null", 0, 0, 0, 0, 0, 0, 0, 1, 0);
            Refused("1 bytes are left over", new ulong[10]);
            // The text's length is read as Number, and its bytes as a length that isn't in its shortest form.
            (bool no, string padded) = (false, "\u0080\0");
            Assert.Throws<LockstrideException>("Text: its number is", () => Load(fields =>
            {
                fields.Field("", ref no);
                fields.Field("", ref padded);
            }));
        }

        [Test]
        private static void ADamagedWorldOrMapIsRefusedByField()
        {
            byte[] junk = { 1, 2, 3 };
            Rules<Forger> rules = new Rules<Forger>("toy", 1, () => new Forger(fields => fields.Field("", ref junk)));
            rules.Register(1, () => new Toy.Yard());
            using Session<Forger> forger = Session.Solo(rules, new Toy.Yard());
            forger.Update(0);
            using Session<Toy> reader = Session.Solo(Toy.Rules, null, new SessionOptions { Load = forger.Save() });
            Assert.Throws<LockstrideException>("can't load the state: world: ", () => reader.Update(0));

            Rules<Forger> mapless = new Rules<Forger>("toy", 1, () => new Forger(fields => { }));
            mapless.Register(1, () => new Forger(fields => fields.Field("", ref junk)));
            using Session<Forger> other = Session.Solo(mapless, new Forger(fields => fields.Field("", ref junk)));
            other.Update(0);
            using Session<Toy> second = Session.Solo(Toy.Rules, null, new SessionOptions { Load = other.Save() });
            Assert.Throws<LockstrideException>("can't read the setup: map: ", () => second.Update(0));
        }

        [Test]
        private static void RandomBytesAreReadOrRefused()
        {
            var rng = new Rng(5);
            int read = 0;
            for (int round = 0; round < 400; round++)
            {
                ulong[] numbers = new ulong[rng.Range(9, 12)].Select(_ =>
                    rng.Odds(3, 4) ? 0 : rng.NextUInt64() >> (rng.Odds(1, 2) ? 63 : rng.Range(0, 63))).ToArray();
                try
                {
                    Read(numbers);
                    read++;
                }
                catch (LockstrideException error)
                {
                    Assert.That(error.Kind == ErrorKind.State && error.InnerException is System.IO.InvalidDataException,
                        "it is refused cleanly: " + error);
                }
            }
            Assert.That(read > 10 && read < 390, $"some were read and some refused: {read} were read");
        }

        [Test]
        private static void ObjectsMayBeAddedWhileTheyAreGoneThrough()
        {
            var objects = new GameObjects<Toy>();
            ObjectId first = objects.Add(new Toy.Fuse());
            foreach (GameObject<Toy> fuse in objects)
            {
                fuse.Finish();
                objects.Add(new Toy.Fuse());
            }
            Assert.Equal((2, null, objects[1]), (objects.Count, objects.Find(first), objects.Find(objects[1].Id)));
        }

        [Test]
        private static void WhatCannotBeStoredIsNamed()
        {
            string nothing = null!, broken = "\ud800";
            (Link? cycle, IState? stranger) = (new Link(), new Toy.Paint());
            cycle.Next = cycle;
            Assert.Throws<LockstrideException>("name: it is null", () =>
                Load(fields => fields.Field("name", ref nothing)));
            Assert.Throws<LockstrideException>("name: it is not valid Unicode", () =>
                Load(fields => fields.Field("name", ref broken)));
            Assert.Throws<LockstrideException>("speeds: Values takes no Single", () =>
                Load(fields => fields.Values("speeds", new List<float>())));
            Assert.Throws<LockstrideException>("store ids", () => Load(fields => fields.Object("cycle", ref cycle)));
            Assert.Throws<LockstrideException>("the class Paint is not registered", () =>
                Load(fields => fields.Object("paint", ref stranger)));
            Assert.Throws<ArgumentException>("both have the id 2", () => Toy.NewRules(1).Register(2, () => new Link()));
            Assert.Throws<ArgumentException>("registered twice", () =>
                Toy.NewRules(1).Register(9, () => new Toy.Paint()));
        }

        private static void Refused(string words, params ulong[] numbers) =>
            Assert.Throws<LockstrideException>(words, () => Read(numbers));

        private static Shapes Read(params ulong[] numbers) =>
            Load(fields => Array.ForEach(numbers, number => fields.Field("", ref number)));

        /// <summary>
        /// Stores whatever the description writes, and loads that as another game of the same name. It goes by way of a
        /// recording, as a save would be refused for its layout.
        /// </summary>
        private static Shapes Load(Description description)
        {
            Rules<Forger> forged =
                new Rules<Forger>("shapes", 1, () => new Forger(description)).Register(1, () => new Link())
                    .WithoutFingerprint();
            using Session<Forger> forger = Session.Solo(forged);
            forger.Update(0);
            string path = System.IO.Path.Combine(Runner.Scratch, "forged.lockstride");
            System.IO.File.Delete(path);
            using (var resumed = Session.Solo(forged, null, new SessionOptions { Load = forger.Save(), RecordTo = path }))
            {
                resumed.Update(0);
            }
            Rules<Shapes> rules = new Rules<Shapes>("shapes", 1, () => new Shapes()).Register(1, () => new Link());
            using Session<Shapes> reader = Session.Replay(rules, Replay.Read(path));
            reader.Update(0);
            return reader.Current!;
        }

        private abstract class Idle : Game
        {
            public override void Start(Start start) { }

            public override void Step(Tick tick) { }
        }

        private sealed class Forger : Idle
        {
            private readonly Description description;

            internal Forger(Description description) => this.description = description;

            public override void Describe(Fields fields) => description(fields);
        }

        private sealed class Shapes : Idle
        {
            internal bool Flag;
            internal int Number;
            internal string Text = "";
            internal Vec2 Point;
            internal long[] Array = System.Array.Empty<long>();
            internal Link? Chain;
            internal readonly List<Link> Links = new List<Link>();
            internal readonly List<Blank> Blanks = new List<Blank>();

            public override void Describe(Fields fields)
            {
                fields.Field(nameof(Flag), ref Flag);
                fields.Field(nameof(Number), ref Number);
                fields.Field(nameof(Text), ref Text);
                fields.Field(nameof(Point), ref Point);
                fields.Values(nameof(Array), ref Array);
                fields.Object(nameof(Chain), ref Chain);
                fields.Objects(nameof(Links), Links);
                fields.Structs(nameof(Blanks), Blanks);
            }
        }

        private sealed class Link : IState
        {
            internal Link? Next;

            public void Describe(Fields fields) => fields.Object(nameof(Next), ref Next);
        }

        private struct Blank : IState
        {
            public void Describe(Fields fields) { }
        }
    }
}
