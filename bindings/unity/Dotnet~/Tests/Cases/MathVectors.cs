// The maths against the vectors that Rust's tests check too. The file's first lines give its format.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;

namespace Lockstride.Tests
{
    internal static class MathVectors
    {
        private static readonly Dictionary<string, Func<long[], (long, long)>> Operations = new()
        {
            ["fx.add"] = v => Both(F(v, 0) + F(v, 1), 0),
            ["fx.sub"] = v => Both(F(v, 0) - F(v, 1), 0),
            ["fx.mul"] = v => Both(F(v, 0) * F(v, 1), 0),
            ["fx.div"] = v => Both(F(v, 0) / F(v, 1), 0),
            ["fx.rem"] = v => Both(F(v, 0) % F(v, 1), 0),
            ["fx.by_int"] = v => Both(F(v, 0) * (int)v[1], F(v, 0) / (int)v[1]),
            ["fx.from_ratio"] = v => Both(Fx.FromRatio(v[0], v[1]), 0),
            ["fx.int"] = v => (F(v, 0).ToInt(), ((Fx)(int)v[0]).Raw),
            ["fx.abs_signum"] = v => Both(F(v, 0).Abs(), F(v, 0).Signum()),
            ["fx.floor_ceil"] = v => Both(F(v, 0).Floor(), F(v, 0).Ceil()),
            ["fx.trunc_fract"] = v => Both(F(v, 0).Trunc(), F(v, 0).Fract()),
            ["fx.round_sqrt"] = v => Both(F(v, 0).Round(), F(v, 0).Sqrt()),
            ["fx.clamp"] = v => Both(F(v, 0).Clamp(F(v, 1), F(v, 2)), 0),
            ["fx.lerp"] = v => Both(F(v, 0).Lerp(F(v, 1), F(v, 2)), 0),
            ["fx.mul_div"] = v => Both(F(v, 0).MulDiv(F(v, 1), F(v, 2)), 0),
            ["fx.from_f64"] = v => Both((Fx)((double)v[0] / (1L << (int)(v[1] & 31))), 0),
            ["angle.from"] = v => (Angle.FromDegrees(F(v, 0)).Raw, Angle.FromRadians(F(v, 0)).Raw),
            ["angle.to"] = v => Both(A(v, 0).ToDegrees(), A(v, 0).ToRadians()),
            ["angle.turns"] = v => (Angle.FromTurns(F(v, 0)).Raw, A(v, 0).ToTurns().Raw),
            ["angle.sin_cos"] = v => Both(A(v, 0).Sin(), A(v, 0).Cos()),
            ["angle.atan2"] = v => (Angle.Atan2(F(v, 0), F(v, 1)).Raw, P(v, 0).ToAngle().Raw),
            ["angle.sub_mul"] = v => ((A(v, 0) - A(v, 1)).Raw, (-A(v, 0) * (int)v[1]).Raw),
            ["angle.is_within"] = v => (Bit(A(v, 0).IsWithin(A(v, 2), A(v, 1))), 0),
            ["angle.towards"] = v => (A(v, 0).Lerp(A(v, 1), F(v, 2)).Raw, A(v, 0).TurnTowards(A(v, 1), A(v, 2)).Raw),
            ["vec2.products"] = v => Both(P(v, 0).Dot(P(v, 2)), P(v, 0).Cross(P(v, 2))),
            ["vec2.length"] = v => Both(P(v, 0).Length(), P(v, 0).LengthSquared()),
            ["vec2.distance"] = v => Both(P(v, 0).Distance(P(v, 2)), P(v, 0).DistanceSquared(P(v, 2))),
            ["vec2.is_within"] = v => (Bit(P(v, 0).IsWithin(P(v, 2), F(v, 4))), 0),
            ["vec2.scale"] = v => Both(P(v, 0) * F(v, 2) - P(v, 0).Abs() / F(v, 3)),
            ["vec2.normalize"] = v => Both(P(v, 0).Normalize()),
            ["vec2.with_length"] = v => Both(P(v, 0).WithLength(F(v, 2))),
            ["vec2.clamp_length"] = v => Both(P(v, 0).ClampLength(F(v, 2))),
            ["vec2.move_towards"] = v => Both(P(v, 0).MoveTowards(P(v, 2), F(v, 4))),
            ["vec2.rotate"] = v => Both(P(v, 0).Rotate(A(v, 2))),
            ["vec2.lerp"] = v => Both(P(v, 0).Lerp(P(v, 2), F(v, 4))),
            ["vec2.clamp"] = v => Both(P(v, 0).Clamp(P(v, 2), P(v, 4))),
            ["rng.stream"] = v => Draw(v[0], v[1], rng => ((long)rng.NextUInt64(), rng.Fork().NextUInt32())),
            ["rng.range"] = v => Draw(v[0], 0, rng => (rng.Range(v[1], v[2]), rng.Range((int)v[1], (int)v[2]))),
            ["rng.fx"] = v =>
                Draw(v[0], 0, rng => (rng.Range(F(v, 1), F(v, 2)).Raw, rng.Fraction().Raw + rng.Angle().Raw)),
            ["rng.chance"] = v =>
                Draw(v[0], 0, rng => (Bit(rng.Chance(F(v, 1))), Bit(rng.Odds((int)v[1] & 7, (int)v[2] & 7)))),
            ["rng.shuffle"] = v => Draw(v[0], 0, Shuffle),
            ["time.add_sub"] = v => Both(T(v, 0) + T(v, 1), T(v, 0) - T(v, 1)),
            ["time.millis_mul"] = v => Both(GameTime.FromMillis(v[0]), T(v, 0) * (int)v[1]),
            ["time.seconds"] = v => ((long)GameTime.FromSeconds(F(v, 0)).Nanos, T(v, 0).ToSeconds().Raw),
            ["span.per_second"] = v => (Span(v).PerSecond(F(v, 2)).Raw, Span(v).PerSecondInt(v[2])),
            ["span.every"] = v => ((long)Span(v).End.Nanos, Span(v).Every(T(v, 2))),
        };

        [Test]
        private static void EveryLineGivesWhatRustGives()
        {
            string[] lines = File.ReadAllLines("crates/lockstride-math/tests/math/vectors.txt")
                .Where(line => line[0] != '#').ToArray();
            long[] edges = Numbers(lines[0].Split(' ').Skip(1));
            bool takesEveryAngle = Environment.GetEnvironmentVariable("LOCKSTRIDE_EVERY_ANGLE") != null;
            foreach (string line in lines.Skip(1)
                .Where(line => takesEveryAngle || !line.StartsWith("angles 1 ", StringComparison.Ordinal)))
            {
                string[] sides = line.Split(" = ");
                Assert.Equal(sides[1], Compute(sides[0].Split(' '), edges), sides[0]);
            }
            Assert.Equal(Operations.Count, lines.Count(line => line.StartsWith("sweep", StringComparison.Ordinal)),
                "the number of sweeps");
        }

        [Test]
        private static void CastsRoundInsteadOfTruncating()
        {
            Assert.Items(new[] { (Fx)0.4, (Fx)0.4f, (Fx)0.4m }.Distinct(), Fx.FromRatio(2, 5));
            Assert.Items(new[] { (Fx)double.NaN, (Fx)double.NegativeInfinity, (Fx)decimal.MaxValue }, Fx.Zero,
                Fx.MinValue, Fx.MaxValue);
            Assert.Throws<FormatException>("\"1,5\" is not a decimal", () => Fx.Parse("1,5"));
        }

        [Test]
        private static void TimersFireAlikeAtAnyRate()
        {
            foreach (int rate in new[] { 1, 7, 240 })
            {
                Timer volley = Timer.Repeating(GameTime.Zero, GameTime.FromMillis(300));
                Timer fuse = Timer.Once(GameTime.Zero, GameTime.FromSeconds(2));
                fuse.Postpone(GameTime.FromSeconds(1));
                TickSpan[] spans = Enumerable.Range(0, 3 * rate).Select(tick => new TickSpan(tick, rate)).ToArray();
                Assert.Equal(10, spans.Sum(span => volley.Poll(span)));
                Assert.Equal(spans.Length - 1, Array.FindIndex(spans, span => fuse.Poll(span) == 1));
                Assert.Equal((GameTime.FromMillis(3300), null), (volley.Due, fuse.Due));
            }
        }

        private static string Compute(string[] words, long[] edges) => words[0] switch
        {
            "case" => Text(Operations[words[1]](Numbers(words.Skip(2)))),
            "sweep" => Text(Sweep(Operations[words[1]], Numbers(words.Skip(2)), edges)),
            "angles" => Text(Sines(Numbers(words.Skip(1))[0])),
            "print" => F(Numbers(words.Skip(1)), 0).ToString(),
            "parse" => Fx.TryParse(words[1], out Fx value) ? Text(value.Raw) : "none",
            _ => throw new InvalidDataException(words[0]),
        };

        private static long Sweep(Func<long[], (long, long)> operation, long[] arityAndCount, long[] edges)
        {
            var rng = new Rng(1);
            long[] values = new long[arityAndCount[0]];
            long sum = 0;
            for (int done = 0; done < arityAndCount[1]; done++)
            {
                for (int at = 0; at < values.Length; at++)
                {
                    (ulong kind, ulong bits) = (rng.NextUInt64(), rng.NextUInt64());
                    values[at] = (kind & 64) == 0 ? edges[bits % (ulong)edges.Length] : (long)bits >> (int)(kind & 63);
                }
                (long first, long second) = operation(values);
                sum = Fold(Fold(sum, first), second);
            }
            return sum;
        }

        private static long Sines(long stride)
        {
            long sum = 0;
            for (long raw = int.MinValue; raw <= int.MaxValue; raw += stride)
            {
                sum = Fold(sum, Angle.FromRaw((int)raw).Sin().Raw);
            }
            return sum;
        }

        private static (long, long) Shuffle(Rng rng)
        {
            long[] digits = { 1, 2, 3, 4, 5, 6, 7 };
            rng.Shuffle(digits);
            return (digits.Aggregate((all, digit) => all * 10 + digit), rng.Choose(digits));
        }

        private static long Fold(long sum, long result) =>
            ((sum << 5 | (long)((ulong)sum >> 59)) ^ result) * 0x0100_0000_01b3;
        private static long[] Numbers(IEnumerable<string> words) =>
            words.Select(word => long.Parse(word, CultureInfo.InvariantCulture)).ToArray();
        private static string Text(long value) => value.ToString(CultureInfo.InvariantCulture);
        private static string Text((long First, long Second) pair) => $"{Text(pair.First)} {Text(pair.Second)}";
        private static (long, long) Draw(long seed, long stream, Func<Rng, (long, long)> draw) =>
            draw(new Rng((ulong)seed, (ulong)stream));
        private static Fx F(long[] values, int at) => Fx.FromRaw(values[at]);
        private static Angle A(long[] values, int at) => Angle.FromRaw((int)values[at]);
        private static Vec2 P(long[] values, int at) => new Vec2(F(values, at), F(values, at + 1));
        private static GameTime T(long[] values, int at) => GameTime.FromNanos((ulong)values[at]);
        private static TickSpan Span(long[] values) =>
            new TickSpan(values[0] & 511, (int)((ulong)values[1] % 1000) + 1);
        private static long Bit(bool value) => value ? 1 : 0;
        private static (long, long) Both(Fx first, Fx second) => (first.Raw, second.Raw);
        private static (long, long) Both(Vec2 vector) => Both(vector.X, vector.Y);
        private static (long, long) Both(GameTime first, GameTime second) => ((long)first.Nanos, (long)second.Nanos);
    }
}
