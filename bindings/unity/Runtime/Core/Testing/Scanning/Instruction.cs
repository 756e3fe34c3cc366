// Reads a method's IL. ECMA-335, partition III, has the encoding and what each instruction does to the stack.
#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

namespace Lockstride.Scanning
{
    internal sealed class Instruction
    {
        private const byte TwoByteCode = 0xfe;

        private static readonly Dictionary<short, OpCode> Codes = typeof(OpCodes).GetFields()
            .Select(field => (OpCode)field.GetValue(null)!).ToDictionary(code => code.Value);

        private Instruction(int offset, OpCode code)
        {
            string[] words = code.Name!.Split('.');
            (Offset, Code, Verb, Variant) = (offset, code, words[0], words.Length > 1 ? words[1] : "");
            Index = Variant.Length == 1 && char.IsDigit(Variant[0]) ? Variant[0] - '0' : 0;
            (Pops, Pushes) = (Count(code.StackBehaviourPop), Count(code.StackBehaviourPush));
        }

        internal int Offset { get; }

        internal OpCode Code { get; }

        /// <summary>Its name up to the first dot, such as <c>ldarg</c> for <c>ldarg.0</c> and <c>ldarg.s</c>.</summary>
        internal string Verb { get; private set; }

        /// <summary>The next part of its name, such as <c>r8</c> in <c>conv.r8</c>.</summary>
        internal string Variant { get; }

        /// <summary>Which argument or local it names.</summary>
        internal int Index { get; private set; }

        internal MemberInfo? Member { get; private set; }

        internal int[] Targets { get; private set; } = Array.Empty<int>();

        /// <summary>Not for a call or a return, where it depends on the method.</summary>
        internal int Pops { get; }

        internal int Pushes { get; }

        /// <summary>None for a method that is abstract or native.</summary>
        internal static List<Instruction> Read(MethodBase method)
        {
            var code = new List<Instruction>();
            byte[] bytes = method.GetMethodBody()?.GetILAsByteArray() ?? Array.Empty<byte>();
            using var reader = new BinaryReader(new MemoryStream(bytes));
            while (reader.BaseStream.Position < bytes.Length)
            {
                int offset = (int)reader.BaseStream.Position, first = reader.ReadByte();
                var next = new Instruction(offset, Codes[(short)(first == TwoByteCode ? first << 8 | reader.ReadByte() : first)]);
                next.ReadOperand(reader, method);
                next.SeeThroughAutomaticProperty();
                code.Add(next);
            }
            return code;
        }

        /// <summary>The names have a part for each value, as in <c>Popref_popi</c>.</summary>
        private static int Count(StackBehaviour behaviour) =>
            behaviour is StackBehaviour.Pop0 or StackBehaviour.Push0 ? 0 : behaviour.ToString().Split('_').Length;

        private void ReadOperand(BinaryReader reader, MethodBase method)
        {
            switch (Code.OperandType)
            {
                case OperandType.InlineNone:
                    break;
                case OperandType.ShortInlineVar or OperandType.ShortInlineI:
                    Index = reader.ReadByte();
                    break;
                case OperandType.InlineVar:
                    Index = reader.ReadUInt16();
                    break;
                case OperandType.InlineI8 or OperandType.InlineR:
                    reader.ReadInt64();
                    break;
                case OperandType.ShortInlineBrTarget:
                    Branch(reader, reader.ReadSByte());
                    break;
                case OperandType.InlineBrTarget:
                    Branch(reader, reader.ReadInt32());
                    break;
                case OperandType.InlineSwitch:
                    Branch(reader, Enumerable.Range(0, reader.ReadInt32()).Select(_ => reader.ReadInt32()).ToArray());
                    break;
                case OperandType.InlineField or OperandType.InlineMethod or OperandType.InlineType:
                    Member = Resolve(reader.ReadInt32(), method);
                    break;
                default:
                    reader.ReadInt32();
                    break;
            }
        }

        private void Branch(BinaryReader reader, params int[] distances) =>
            Targets = Array.ConvertAll(distances, distance => (int)reader.BaseStream.Position + distance);

        private MemberInfo? Resolve(int token, MethodBase method)
        {
            Type[]? ofType = method.DeclaringType?.GetGenericArguments();
            Type[]? ofMethod = method.IsGenericMethod ? method.GetGenericArguments() : null;
            return Code.OperandType switch
            {
                OperandType.InlineField => method.Module.ResolveField(token, ofType, ofMethod),
                OperandType.InlineMethod => method.Module.ResolveMethod(token, ofType, ofMethod),
                _ => method.Module.ResolveType(token, ofType, ofMethod),
            };
        }

        /// <summary>So that the method that uses such a property is named, and not its getter.</summary>
        private void SeeThroughAutomaticProperty()
        {
            if (Verb is "call" or "callvirt"
                && Member is MethodInfo { IsSpecialName: true } accessor
                && (!accessor.IsVirtual || accessor.IsFinal)
                && Origins.IsOwn(accessor.DeclaringType)
                && accessor.IsDefined(typeof(CompilerGeneratedAttribute), inherit: false)
                && accessor.DeclaringType!.GetField($"<{accessor.Name[4..]}>k__BackingField", Origins.Declared) is { } field)
            {
                Verb = (accessor.Name[0] == 'g' ? "ld" : "st") + (field.IsStatic ? "sfld" : "fld");
                Member = field;
            }
        }
    }
}
