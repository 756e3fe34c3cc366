// A method that the rules reach, and what has been learnt of it.
#nullable enable
using System;
using System.Collections.Generic;
using System.Reflection;

namespace Lockstride.Scanning
{
    /// <summary>When a method runs. One that runs at two such times is two routines.</summary>
    internal enum Occasion
    {
        /// <summary>Once, to give statics their values.</summary>
        Statics,
        /// <summary>To make a blank object.</summary>
        Blank,
        Describing,
        Playing,
        /// <summary>Outside the rules, where all that matters is whether it changes a static of theirs.</summary>
        Outside,
    }

    internal enum Access { Read, Change, Overwrite, Empty, Call }

    internal sealed class Routine
    {
        internal Routine(MethodBase method, Occasion occasion, FieldInfo? initialised, Routine? caller) =>
            (Method, Occasion, Initialised, Caller) = (method, occasion, initialised, caller);

        internal MethodBase Method { get; }

        internal Occasion Occasion { get; }

        /// <summary>Set if it is only that part of a static constructor which is this field's initialiser.</summary>
        internal FieldInfo? Initialised { get; }

        /// <summary>The first that was seen to reach it.</summary>
        internal Routine? Caller { get; }

        internal MemberInfo Member => (MemberInfo?)Initialised ?? Method;

        internal List<Instruction>? Code { get; set; }

        /// <summary>The hash tables that its callers give it, by argument.</summary>
        internal Dictionary<int, Type> Tables { get; } = new Dictionary<int, Type>();

        /// <summary>The arguments in which it changes anything, however deep.</summary>
        internal HashSet<int> ChangedArguments { get; } = new HashSet<int>();

        internal Value Result { get; set; }

        internal List<Finding> Findings { get; } = new List<Finding>();

        /// <summary>In the order of its code.</summary>
        internal List<Use> Uses { get; } = new List<Use>();

        /// <summary>The instance fields that it could be describing: those that it sets, or takes by reference.</summary>
        internal HashSet<FieldInfo> Handled { get; } = new HashSet<FieldInfo>();

        /// <summary>The instance fields that it, a constructor, sets to what is the same in each new object.</summary>
        internal HashSet<FieldInfo> Defaults { get; } = new HashSet<FieldInfo>();

        internal HashSet<FieldInfo> ReadStatics { get; } = new HashSet<FieldInfo>();

        internal HashSet<FieldInfo> ChangedStatics { get; } = new HashSet<FieldInfo>();
    }

    /// <summary>One access to a place, or one call.</summary>
    internal sealed class Use
    {
        /// <summary>The <see cref="Until"/> of what no branch and no return can skip.</summary>
        internal const int Always = int.MaxValue;

        internal Access Access { get; set; }

        internal object? Place { get; set; }

        internal int Offset { get; set; }

        /// <summary>The code from that offset to here can't run without this running after it.</summary>
        internal int Since { get; set; }

        /// <summary>The code from here to that offset can't run without this having run.</summary>
        internal int Until { get; set; }

        internal Routine? Callee { get; set; }

        internal Value[] Arguments { get; set; } = Array.Empty<Value>();
    }
}
