// The outline: a game's layout as far as blank objects show it, before there is any state. Rooms, journals and replays
// carry it. It is a pass that writes, so it changes no object. Its form is stored: see docs/layouts.md.
#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using Lockstride.Native;

namespace Lockstride
{
    public sealed partial class Fields
    {
        /// <summary>The types of the items whose lists are being outlined.</summary>
        private readonly HashSet<Type> outlinedItems = new HashSet<Type>();

        private Listing? Outline => IsReading ? null : listing;

        /// <summary>Lists every registered class, and the state.</summary>
        /// <param name="outline">An empty listing.</param>
        /// <param name="newGame">Makes a blank state with its setup, which is one of these blank objects.</param>
        internal void WriteOutline(Listing outline, Func<List<IState>, IState> newGame)
        {
            using var owner = new Owner();
            using Owner.Scope scope = owner.Enter();
            OutlineNames(outline, "ids", classes.InOrder.Select(it => it.Id.ToString(CultureInfo.InvariantCulture)));
            var blanks = new List<IState>();
            var names = new HashSet<string>();
            outline.BeginList("classes");
            foreach (Classes.Entry entry in classes.InOrder)
            {
                outline.BeginVariant(Item, names.Add(entry.Type.Name) ? entry.Type.Name : $"{entry.Type.Name} {entry.Id}");
                OutlineObject(outline, Item, () =>
                {
                    blanks.Add(entry.Create());
                    return blanks[^1];
                });
                outline.End();
            }
            outline.End();
            OutlineObject(outline, "state", () => newGame(blanks));
        }

        /// <summary>Variants keep their order in a layout, so one that moves is noticed.</summary>
        private static void OutlineNames(Listing outline, string name, IEnumerable<string> variants)
        {
            outline.BeginList(name);
            foreach (string variant in variants)
            {
                outline.BeginVariant(Item, variant).End();
            }
            outline.End();
        }

        private void OutlineObject(Listing outline, string name, Func<IState> create)
        {
            int outside = outline.Depth;
            outline.BeginStruct(name);
            BeginWriting();
            listing = outline;
            outlinedItems.Clear();
            try
            {
                create().Describe(this);
            }
            catch (Exception error) when (error is not OutOfMemoryException)
            {
                // A description may need more than a blank object has. Its fields up to there count, alike on every peer.
            }
            outline.EndTo(outside);
        }

        private bool OutlinesBlock(string name)
        {
            Outline?.Add(name, new byte[1].AsSpan());
            return Outline != null;
        }

        /// <summary>A list shows one blank item, unless it is within an item of the same type.</summary>
        private bool OutlinesList<T>(string name, Describer<T> describe)
        {
            if (Outline == null)
            {
                return false;
            }
            BeginList(name, 0);
            if (outlinedItems.Add(typeof(T)))
            {
                T item = default!;
                describe(this, ref item);
                outlinedItems.Remove(typeof(T));
            }
            Leave();
            return true;
        }
    }
}
