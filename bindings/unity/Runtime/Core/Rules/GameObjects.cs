// The collection that calls game objects, and drops the finished ones.
#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;

namespace Lockstride
{
    /// <summary>
    /// Game objects of any registered classes, in the order in which they were added. It is part of a game's state.
    /// </summary>
    public sealed class GameObjects<TGame> : IState, IResetsItself, IReadOnlyList<GameObject<TGame>>
        where TGame : Game
    {
        private readonly List<GameObject<TGame>> items = new List<GameObject<TGame>>();
        private readonly List<Stored> stored = new List<Stored>();
        private ulong lastId;

        /// <summary>How many there are, with the finished ones that have yet to leave.</summary>
        public int Count => items.Count;

        /// <summary>The object at a place in the order.</summary>
        public GameObject<TGame> this[int index] => items[index];

        /// <summary>
        /// Adds an object. If that happens during <see cref="Step"/>, its first call comes with the next.
        /// </summary>
        public ObjectId Add(GameObject<TGame> item)
        {
            if (item.Id != default)
            {
                throw new ArgumentException($"this {item.GetType().Name} has been added before", nameof(item));
            }
            items.Add(item);
            return item.Id = new ObjectId(++lastId);
        }

        /// <summary>The object with that id, or null if it is finished or there is none.</summary>
        public GameObject<TGame>? Find(ObjectId id)
        {
            int low = 0, high = items.Count;
            while (low < high)
            {
                int middle = low + (high - low) / 2;
                (low, high) = items[middle].Id.Number < id.Number ? (middle + 1, high) : (low, middle);
            }
            return low < items.Count && items[low].Id == id && !items[low].IsFinished ? items[low] : null;
        }

        /// <summary>
        /// Calls each object that isn't finished, and then drops those that are. Call it once in the game's step.
        /// </summary>
        public void Step(TGame game, Tick tick)
        {
            for (int index = 0, count = items.Count; index < count; index++)
            {
                if (!items[index].IsFinished)
                {
                    items[index].Step(game, tick);
                }
            }
            items.RemoveAll(item => item.IsFinished);
        }

        /// <summary>For <c>foreach</c>, without garbage. It leaves out the objects that are added on the way.</summary>
        public ListEnumerator<GameObject<TGame>> GetEnumerator() => new ListEnumerator<GameObject<TGame>>(items);

        IEnumerator<GameObject<TGame>> IEnumerable<GameObject<TGame>>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        void IResetsItself.Reset() => lastId = 0;

        void IState.Describe(Fields fields)
        {
            stored.Clear();
            foreach (GameObject<TGame> item in items)
            {
                stored.Add(new Stored { Id = item.Id, IsFinished = item.IsFinished, Value = item });
            }
            fields.Field("lastId", ref lastId);
            fields.Structs("items", stored);
            if (fields.IsReading)
            {
                Restore(fields);
            }
        }

        private void Restore(Fields fields)
        {
            items.Clear();
            ulong previous = 0;
            foreach (Stored entry in stored)
            {
                bool isInOrder = entry.Id.Number > previous && entry.Id.Number <= lastId;
                fields.Require(isInOrder && entry.Value != null, "an object is missing, or its id is out of order");
                previous = entry.Id.Number;
                if (entry.Value is { } item)
                {
                    (item.Id, item.IsFinished) = (entry.Id, entry.IsFinished);
                    items.Add(item);
                }
            }
        }

        private struct Stored : IState
        {
            internal ObjectId Id;
            internal bool IsFinished;
            internal GameObject<TGame>? Value;

            public void Describe(Fields fields)
            {
                fields.Field("id", ref Id);
                fields.Field("isFinished", ref IsFinished);
                fields.Object("value", ref Value);
            }
        }
    }
}
