// What tests assert with.
using System;
using System.Collections.Generic;
using System.Linq;

namespace Lockstride.Tests
{
    internal static class Assert
    {
        internal static void That(bool condition, string claim)
        {
            if (!condition)
            {
                throw new InvalidOperationException("it is not true that " + claim);
            }
        }

        internal static void Equal<T>(T expected, T actual, string what = "the value") =>
            That(EqualityComparer<T>.Default.Equals(expected, actual), $"{what} is {expected}: it is {actual}");

        internal static void Items<T>(IEnumerable<T> actual, params T[] expected) =>
            That(actual.SequenceEqual(expected),
                $"the items are [{string.Join(", ", expected)}]: they are [{string.Join(", ", actual)}]");

        internal static void Holds(string text, string part) =>
            That(text.Contains(part, StringComparison.Ordinal), $"\"{part}\" is in: {text}");

        internal static T Throws<T>(string words, Action action) where T : Exception
        {
            try
            {
                action();
            }
            catch (T error)
            {
                Holds(error.Message, words);
                return error;
            }
            throw new InvalidOperationException($"there was no {typeof(T).Name} with \"{words}\"");
        }
    }
}
