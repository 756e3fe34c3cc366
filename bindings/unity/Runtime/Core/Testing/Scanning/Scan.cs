// Reads all the IL that a game's rules can reach, and finds its hazards.
#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Lockstride.Scanning
{
    internal sealed class Scan
    {
        /// <summary>How far into a blank state it looks for objects and delegates that were made elsewhere.</summary>
        private const int DeepestPart = 4;

        private readonly Reached reached = new Reached();
        private readonly Dictionary<Routine, Exception> unread = new Dictionary<Routine, Exception>();

        /// <param name="blank">A state that has just been made.</param>
        /// <param name="create">What has made it.</param>
        /// <param name="classes">The registered classes.</param>
        internal Scan(Game blank, Delegate create, IReadOnlyList<Classes.Entry> classes)
        {
            reached.Add(create.Method, Occasion.Blank, null);
            AddParts(blank, DeepestPart);
            foreach (Classes.Entry entry in classes)
            {
                reached.Add(entry.Create.Method, Occasion.Blank, null);
                reached.Make(entry.Type, null);
            }
            Settle();
            Findings.AddRange(reached.Routines.SelectMany(routine => routine.Findings));
            Findings.AddRange(Forgotten.Among(reached, classes.Select(entry => entry.Type)));
            Findings.AddRange(unread.Select(it => new Finding(SyncHazard.Unreadable, it.Key, it.Value.Message.Trim())));
            FindMeddling();
        }

        internal List<Finding> Findings { get; } = new List<Finding>();

        /// <summary>
        /// IL2CPP refuses the question. Stripping for Mono leaves each method one instruction, which no factory has.
        /// </summary>
        internal static bool HasCode(MethodInfo factory)
        {
            try
            {
                return factory.GetMethodBody()?.GetILAsByteArray()?.Length > 1;
            }
            catch (Exception error) when (error is NotSupportedException or NotImplementedException or InvalidOperationException)
            {
                return false;
            }
        }

        private void AddParts(object? part, int depth)
        {
            if (part == null || depth < 0)
            {
                return;
            }
            if (part is Delegate handler)
            {
                Array.ForEach(handler.GetInvocationList(), one => reached.AddEntry(one.Method, null));
                return;
            }
            reached.Make(part.GetType(), null);
            IEnumerable parts = part is IDictionary table ? table.Values
                : part is ICollection and IEnumerable<object> items ? items
                : Blank.FieldsOf(part.GetType())
                    .Where(field => Origins.IsOwn(field.DeclaringType) && !field.FieldType.IsValueType)
                    .Select(field => field.GetValue(part));
            foreach (object? inner in parts)
            {
                AddParts(inner, depth - 1);
            }
        }

        /// <summary>What is known only ever grows, and there is only so much to know.</summary>
        private void Settle()
        {
            while (reached.HasGrown)
            {
                reached.HasGrown = false;
                for (int index = 0; index < reached.Routines.Count; index++)
                {
                    Routine routine = reached.Routines[index];
                    try
                    {
                        Walk.Through(routine, reached);
                    }
                    catch (Exception error) when (Origins.IsLoadFailure(error))
                    {
                        unread[routine] = error;
                    }
                }
            }
        }

        private void FindMeddling()
        {
            var rules = new List<Routine>(reached.Routines);
            HashSet<FieldInfo> statics = rules.SelectMany(routine => routine.ReadStatics)
                .Where(field => field.IsInitOnly && !field.FieldType.IsValueType && field.FieldType != typeof(string))
                .Except(rules.SelectMany(routine => routine.ChangedStatics)).ToHashSet();
            foreach (MethodBase method in Meddlers.Of(statics).Except(rules.Select(routine => routine.Method)))
            {
                reached.Add(method, Occasion.Outside, null);
            }
            Settle();
            foreach (Routine meddler in reached.Routines.Skip(rules.Count))
            {
                foreach (FieldInfo field in meddler.ChangedStatics.Where(statics.Remove))
                {
                    string detail = $"{Names.Of(field)}, which {Names.Of(meddler.Member)} changes";
                    Findings.AddRange(rules.Where(routine => routine.ReadStatics.Contains(field))
                        .Select(reader => new Finding(SyncHazard.MutableStatic, reader, detail, field)));
                }
            }
        }
    }
}
