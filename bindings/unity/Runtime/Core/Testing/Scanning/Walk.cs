// Goes through one routine's instructions in their order, with what is known of each value in place of the value.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Lockstride.Scanning
{
    internal sealed class Walk
    {
        private readonly Reached reached;
        private readonly Routine routine;
        private readonly Effects effects;
        private readonly Calls calls;
        private readonly Value[] arguments, locals;
        private readonly Dictionary<int, List<Value>> stacksAtTargets = new Dictionary<int, List<Value>>();
        private List<Value> stack = new List<Value>();

        /// <summary>The type that the last instruction has named for the next one's call.</summary>
        private Type? constraint;

        private Walk(Reached reached, Routine routine)
        {
            (this.reached, this.routine, effects) = (reached, routine, new Effects(reached, routine));
            calls = new Calls(reached, routine, effects);
            MethodBase method = routine.Method;
            var types = method.GetParameters().Select(parameter => parameter.ParameterType).ToList();
            if (!method.IsStatic)
            {
                types.Insert(0, method.DeclaringType!.IsValueType ? method.DeclaringType.MakeByRefType() : method.DeclaringType);
            }
            arguments = types.Select((type, index) => new Value
            {
                Place = index,
                Root = index,
                Table = routine.Tables.GetValueOrDefault(index),
                IsGiven = method.IsStatic || index > 0,
            }.As(type)).ToArray();
            MethodBody? body = method.GetMethodBody();
            locals = body?.LocalVariables.Select(local => default(Value).As(local.LocalType)).ToArray() ?? Array.Empty<Value>();
        }

        internal static void Through(Routine routine, Reached reached)
        {
            routine.Code ??= CodeOf(routine);
            var walk = new Walk(reached, routine);
            foreach (Instruction instruction in routine.Code)
            {
                walk.Step(instruction);
            }
            walk.calls.Finish();
        }

        /// <summary>Where a class has no static constructor of its own, the compiler's is its initialisers in turn.</summary>
        private static List<Instruction> CodeOf(Routine routine)
        {
            List<Instruction> code = Instruction.Read(routine.Method);
            if (routine.Initialised is not { } field)
            {
                return code;
            }
            int last = code.FindIndex(step => step.Verb == "stsfld" && step.Member == field);
            int first = last <= 0 ? 0
                : 1 + code.FindLastIndex(last - 1, step =>
                    step.Verb == "stsfld" && step.Member!.DeclaringType == field.DeclaringType);
            return code.GetRange(first, last + 1 - first);
        }

        private void Step(Instruction instruction)
        {
            if (stacksAtTargets.Remove(instruction.Offset, out List<Value>? arriving))
            {
                stack = Joined(arriving, stack);
            }
            effects.MoveTo(instruction.Offset);
            Execute(instruction);
            constraint = instruction.Verb == "constrained" ? (Type?)instruction.Member : null;
            foreach (int target in instruction.Targets.Where(target => target > instruction.Offset))
            {
                stacksAtTargets[target] = Joined(stack, stacksAtTargets.GetValueOrDefault(target));
                effects.MaySkipTo(target);
            }
            if (instruction.Verb is "br" or "leave" or "ret" or "throw" or "rethrow" or "endfinally" or "endfilter" or "calli")
            {
                stack.Clear();
            }
        }

        private static List<Value> Joined(List<Value> one, List<Value>? other) =>
            other?.Count == one.Count ? one.Zip(other, (left, right) => left.Or(right)).ToList() : new List<Value>(one);

        private void Execute(Instruction instruction)
        {
            switch (instruction.Verb)
            {
                case "ldarg" or "ldloc":
                    stack.Add(Variable(instruction));
                    break;
                case "ldarga" or "ldloca":
                    stack.Add(AddressOf(Variable(instruction)));
                    break;
                case "starg" or "stloc":
                    Store(ref Variable(instruction), Pop());
                    break;
                case "ldfld" or "ldflda":
                    stack.Add(effects.Load(Pop(), (FieldInfo)instruction.Member!, isAddress: instruction.Verb == "ldflda"));
                    break;
                case "ldsfld" or "ldsflda":
                    stack.Add(effects.LoadStatic((FieldInfo)instruction.Member!));
                    break;
                case "stfld":
                    Value stored = Pop();
                    effects.Store(Pop(), (FieldInfo)instruction.Member!, stored);
                    break;
                case "stsfld":
                    effects.StoreStatic((FieldInfo)instruction.Member!, Pop());
                    break;
                case "ldelem" or "ldelema" or "ldind" or "ldobj":
                    stack.Add(Load(instruction, Pop(instruction.Pops)[0]));
                    break;
                case "stelem" or "stind" or "stobj" or "initobj":
                    effects.Note(Access.Change, Pop(instruction.Pops)[0]);
                    break;
                case "call" or "callvirt" or "newobj":
                    Call(instruction, (MethodBase)instruction.Member!);
                    break;
                case "ldftn" or "ldvirtftn":
                    stack.Add(calls.Mention((MethodBase)instruction.Member!, isVirtual: Pop(instruction.Pops).Length > 0));
                    break;
                case "ret":
                    routine.Result = reached.Widened(routine.Result, Pop());
                    effects.MaySkipTo(Use.Always - 1);
                    break;
                case "dup":
                    Value top = Pop();
                    stack.AddRange(new[] { top, top });
                    break;
                case "pop":
                    Pop();
                    break;
                case "ldlen":
                    stack.Add(new Value { IsGiven = Pop().IsGiven });
                    break;
                case "box" or "unbox" or "castclass" or "isinst":
                    Convert((Type)instruction.Member!);
                    break;
                case "newarr":
                    stack.Add(new Value { Type = ((Type)instruction.Member!).MakeArrayType(), IsGiven = Pop().IsGiven });
                    break;
                default:
                    Compute(instruction, Pop(instruction.Pops));
                    break;
            }
        }

        private ref Value Variable(Instruction instruction) =>
            ref (instruction.Verb.Contains("loc", StringComparison.Ordinal) ? locals : arguments)[instruction.Index];

        /// <summary>What is set through it is the variable, and not what that held.</summary>
        private static Value AddressOf(Value variable) => variable.Type is { IsValueType: true }
            ? variable
            : new Value { Type = variable.Type, Table = variable.Table, IsGiven = variable.IsGiven };

        /// <summary>The compiler uses a local again for other things, so only the last store counts, but for a table.</summary>
        private static void Store(ref Value variable, Value value)
        {
            value.Table ??= variable.Table;
            variable = value.As(variable.Type);
        }

        private Value Load(Instruction instruction, Value from)
        {
            Type? type = instruction.Variant is "r4" or "r8" ? typeof(double)
                : instruction.Member as Type ?? (from.Type is { HasElementType: true } ? from.Type.GetElementType() : from.Type);
            from.Table = instruction.Verb is "ldind" or "ldobj" ? from.Table : null;
            if (instruction.Verb == "ldelema")
            {
                return from.As(type!.MakeByRefType());
            }
            if (Value.IsFloat(type))
            {
                effects.Report(SyncHazard.Floats, "a stored float");
            }
            effects.Note(Access.Read, from);
            return from.As(type);
        }

        private void Call(Instruction instruction, MethodBase method)
        {
            bool isNew = instruction.Verb == "newobj";
            Value[] given = Pop(method.GetParameters().Length + (method.IsStatic || isNew ? 0 : 1));
            if (isNew)
            {
                stack.Add(calls.New(method, given));
                return;
            }
            Value result = calls.Call(method, given, isVirtual: instruction.Verb == "callvirt", constraint);
            if (method is MethodInfo { ReturnType: Type type } && type != typeof(void))
            {
                stack.Add(result.As(type));
            }
        }

        private void Convert(Type type)
        {
            if (type.IsValueType)
            {
                reached.Make(type, routine);
            }
            stack.Add(Pop().As(type));
        }

        /// <summary>A float's every source is reported but a literal, so a literal may be handed on, and cast to an Fx.</summary>
        private void Compute(Instruction instruction, Value[] operands)
        {
            bool takesFloat = operands.Any(operand => Value.IsFloat(operand.Type));
            bool makesFloat = instruction.Verb is "ldc" or "conv" && instruction.Variant is "r" or "r4" or "r8";
            bool isArithmetic = takesFloat && instruction.Verb is "add" or "sub" or "mul" or "div" or "rem";
            if (isArithmetic)
            {
                effects.Report(SyncHazard.Floats, "arithmetic");
            }
            else if (instruction.Verb == "conv" && takesFloat != makesFloat)
            {
                effects.Report(SyncHazard.Floats, "a conversion");
            }
            Array.ForEach(operands, operand => effects.Note(Access.Read, operand));
            bool isFloat = makesFloat || isArithmetic || (takesFloat && instruction.Verb == "neg");
            var result = new Value { Type = isFloat ? typeof(double) : null, IsGiven = operands.Any(it => it.IsGiven) };
            stack.AddRange(Enumerable.Repeat(result, instruction.Pushes));
        }

        /// <summary>Nothing is known of what isn't there, such as the exception that a handler begins with.</summary>
        private Value Pop()
        {
            if (stack.Count == 0)
            {
                return default;
            }
            Value top = stack[^1];
            stack.RemoveAt(stack.Count - 1);
            return top;
        }

        private Value[] Pop(int count)
        {
            var values = new Value[count];
            while (count > 0)
            {
                values[--count] = Pop();
            }
            return values;
        }
    }
}
