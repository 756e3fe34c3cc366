// Writes down what a routine does to fields and to its arguments, as it is walked.
#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Lockstride.Scanning
{
    internal sealed class Effects
    {
        private readonly Reached reached;
        private readonly Routine routine;

        /// <summary>The offsets ahead to which an earlier branch may jump, each with that of the last such branch.</summary>
        private readonly Dictionary<int, int> skips = new Dictionary<int, int> { [Use.Always] = 0 };

        internal Effects(Reached reached, Routine routine)
        {
            (this.reached, this.routine) = (reached, routine);
            routine.Findings.Clear();
            routine.Uses.Clear();
        }

        internal int Offset { get; private set; }

        internal void MoveTo(int next) => skips.Remove(Offset = next);

        internal void MaySkipTo(int target) => skips[target] = Offset;

        internal void Report(SyncHazard hazard, string detail) => routine.Findings.Add(new Finding(hazard, routine, detail));

        internal void Report(SyncHazard hazard, MemberInfo subject) =>
            routine.Findings.Add(new Finding(hazard, routine, Names.Of(subject), subject));

        internal void Note(Access access, Value value)
        {
            Add(access, value.Place);
            if (access != Access.Read)
            {
                ChangeWithin(value);
            }
        }

        /// <summary>Only a call that is certain to come to this routine can overwrite anything for the code after it.</summary>
        internal void NoteCall(Routine callee, Value[] arguments, bool isCertain) => routine.Uses.Add(new Use
        {
            Access = Access.Call,
            Offset = Offset,
            Since = isCertain ? skips.Values.Max() : Use.Always,
            Until = isCertain ? skips.Keys.Min() : Offset,
            Callee = callee,
            Arguments = arguments,
        });

        internal void ChangeWithin(Value value)
        {
            if (value.Root is int argument)
            {
                reached.HasGrown |= routine.ChangedArguments.Add(argument);
            }
            else if (value.Root is FieldInfo { IsInitOnly: true } field && routine.Occasion != Occasion.Statics)
            {
                routine.ChangedStatics.Add(field);
                Report(SyncHazard.MutableStatic, field);
            }
        }

        internal Value Load(Value holder, FieldInfo field, bool isAddress)
        {
            Type type = field.FieldType;
            Check(field);
            if (Origins.IsGenerated(field.DeclaringType!))
            {
                return isAddress && !type.IsValueType ? default : reached.HeldIn(field).As(type);
            }
            Add(Access.Read, holder.Place);
            Value value = reached.HeldIn(field);
            (value.Place, value.Root, value.IsGiven) = (field, holder.Root, holder.IsGiven);
            value = value.As(isAddress ? type.MakeByRefType() : type);
            if (value.Place == null)
            {
                Add(Access.Read, field);
            }
            else
            {
                routine.Handled.Add(field); // What becomes of it will show whether it is read.
            }
            return value;
        }

        internal void Store(Value holder, FieldInfo field, Value value)
        {
            reached.Hold(field, value);
            routine.Handled.Add(field);
            ChangeWithin(holder);
            if (field.DeclaringType!.IsValueType)
            {
                Add(Access.Change, holder.Place);
            }
            if (!routine.Method.IsConstructor || holder.Place is not 0)
            {
                Add(Access.Overwrite, field);
            }
            else if (value.IsGiven)
            {
                Add(Access.Change, field);
            }
            else
            {
                routine.Defaults.Add(field);
            }
        }

        internal Value LoadStatic(FieldInfo field)
        {
            Type holder = field.DeclaringType!;
            Check(field);
            if (!Origins.IsOwn(holder) || Origins.IsGenerated(holder))
            {
                return default(Value).As(field.FieldType);
            }
            if (!field.IsInitOnly)
            {
                Report(SyncHazard.MutableStatic, field);
            }
            if (routine.Occasion != Occasion.Outside && holder.TypeInitializer is { } initialiser)
            {
                bool isOnlyInitialisers = holder.Attributes.HasFlag(TypeAttributes.BeforeFieldInit);
                reached.Add(initialiser, Occasion.Statics, routine, isOnlyInitialisers ? field : null);
            }
            routine.ReadStatics.Add(field);
            Value value = reached.HeldIn(field).As(field.FieldType);
            value.Root = field.FieldType.IsPrimitive || field.FieldType == typeof(string) ? null : field;
            return value;
        }

        internal void StoreStatic(FieldInfo field, Value value)
        {
            reached.Hold(field, value);
            if (!Origins.IsGenerated(field.DeclaringType!) && routine.Occasion != Occasion.Statics)
            {
                Report(SyncHazard.MutableStatic, field);
            }
        }

        private void Check(FieldInfo field)
        {
            if (!Origins.IsOwn(field.DeclaringType) && Library.HazardOf(field) is SyncHazard hazard)
            {
                Report(hazard, field);
            }
            else if (Value.IsFloat(field.FieldType) && !Origins.IsGenerated(field.DeclaringType!))
            {
                Report(SyncHazard.Floats, field);
            }
        }

        private void Add(Access access, object? place)
        {
            if (place != null)
            {
                (int since, int until) = (skips.Values.Max(), skips.Keys.Min());
                routine.Uses.Add(new Use { Access = access, Place = place, Offset = Offset, Since = since, Until = until });
            }
        }
    }
}
