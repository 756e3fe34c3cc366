// Finds the code outside the rules that may change what a readonly static of theirs holds, as a view that fills a list.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Lockstride.Scanning
{
    internal static class Meddlers
    {
        /// <summary>
        /// The methods in the fields' own assemblies that name one, but for those that give it its first contents.
        /// </summary>
        internal static IEnumerable<MethodBase> Of(IEnumerable<FieldInfo> statics)
        {
            foreach (IGrouping<Module, FieldInfo> fields in statics.GroupBy(field => field.Module))
            {
                HashSet<int> tokens = fields.SelectMany(Tokens).ToHashSet();
                HashSet<MethodBase> initialising = Initialising(fields.Select(field => field.DeclaringType!).Distinct());
                foreach (Type type in TypesIn(fields.Key))
                {
                    foreach (MethodBase method in type.GetMembers(Origins.Declared).OfType<MethodBase>())
                    {
                        if (Mentions(method, tokens) && method != type.TypeInitializer && !initialising.Contains(method))
                        {
                            yield return method;
                        }
                    }
                }
            }
        }

        private static IEnumerable<int> Tokens(FieldInfo field)
        {
            yield return field.MetadataToken;
            if (field.DeclaringType!.GetMethod("get_" + Names.InSource(field).Name, Origins.Declared) is { } getter)
            {
                yield return getter.MetadataToken;
            }
        }

        private static HashSet<MethodBase> Initialising(IEnumerable<Type> holders)
        {
            var found = new HashSet<MethodBase>();
            var waiting = new Stack<MethodBase>(holders.Select(type => type.TypeInitializer).OfType<MethodBase>());
            while (waiting.TryPop(out MethodBase? method))
            {
                if (!Origins.IsOwn(method.DeclaringType) || Reached.IsTooDeep(method) || !found.Add(method))
                {
                    continue;
                }
                try
                {
                    Instruction.Read(method).Where(step => step.Verb != "ldftn").Select(step => step.Member)
                        .OfType<MethodBase>().ToList().ForEach(waiting.Push);
                }
                catch (Exception error) when (Origins.IsLoadFailure(error))
                {
                    // What can't be loaded can't run either.
                }
            }
            return found;
        }

        private static IEnumerable<Type> TypesIn(Module module)
        {
            try
            {
                return module.GetTypes();
            }
            catch (ReflectionTypeLoadException error)
            {
                return error.Types.OfType<Type>();
            }
        }

        /// <summary>It may be wrong where it says yes, as it doesn't look where instructions begin.</summary>
        private static bool Mentions(MethodBase method, HashSet<int> tokens)
        {
            try
            {
                byte[] code = method.GetMethodBody()?.GetILAsByteArray() ?? Array.Empty<byte>();
                return Enumerable.Range(0, Math.Max(code.Length - 3, 0))
                    .Any(at => tokens.Contains(BitConverter.ToInt32(code, at)));
            }
            catch (Exception error) when (Origins.IsLoadFailure(error))
            {
                return false;
            }
        }
    }
}
