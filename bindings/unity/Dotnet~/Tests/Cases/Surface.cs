// What is promised to users: the public API's listing, and the code in the manual.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;
using Lockstride.Unity;

namespace Lockstride.Tests
{
    internal static class Surface
    {
        internal const string ListingFile = "bindings/unity/Dotnet~/api.txt";

        private const BindingFlags Declared = BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.NonPublic
            | BindingFlags.Instance | BindingFlags.Static;

        /// <summary>Every public type and member, one a line.</summary>
        internal static IEnumerable<string> Listing() => typeof(Session).Assembly.GetExportedTypes()
            .Concat(typeof(SessionDriver).Assembly.GetExportedTypes()
                .Where(type => type.Namespace == typeof(SessionDriver).Namespace))
            .SelectMany(type => type.GetMembers(Declared).Select(Describe).OfType<string>()
                .Select(member => $"{Name(type)}: {member}").Append(Describe(type)!))
            .OrderBy(line => line, StringComparer.Ordinal);

        [Test]
        private static void ThePublicApiIsAsListed()
        {
            string[] listed = File.ReadAllLines(ListingFile), actual = Listing().ToArray();
            string[] changes = listed.Except(actual).Select(line => "- " + line)
                .Concat(actual.Except(listed).Select(line => "+ " + line)).ToArray();
            Assert.That(changes.Length == 0,
                $"the API is as listed. For additions, run `cargo xtask unity --refresh`:\n{string.Join("\n", changes)}");
        }

        [Test]
        private static void TheCoreNeedsOnlyTheStandardLibrary() =>
            Assert.Items(typeof(Session).Assembly.GetReferencedAssemblies().Select(name => name.Name), "netstandard");

        [Test]
        private static void TheManualsCodeIsCompiled()
        {
            string[] folders = { "bindings/unity/Dotnet~/Tests", "bindings/unity/Samples~" };
            string compiled = Squeezed(string.Concat(folders.SelectMany(folder =>
                Directory.GetFiles(folder, "*.cs", SearchOption.AllDirectories)).Select(File.ReadAllText)));
            // A block that says whence it is quoted is checked by `cargo test -p manual`.
            string pages = string.Concat(Directory.GetFiles("docs", "*.md").Select(File.ReadAllText));
            MatchCollection blocks = Regex.Matches(pages, "(?<!-->\n)```csharp(.*?)```", RegexOptions.Singleline);
            Assert.That(blocks.Count > 0, "the manual has code");
            foreach (string block in blocks.Select(match => match.Groups[1].Value))
            {
                Assert.That(compiled.Contains(Squeezed(block), StringComparison.Ordinal),
                    "this is in a file that is compiled:" + block);
            }
        }

        private static string Squeezed(string code) => Regex.Replace(code, @"\s+", " ").Trim();

        private static string? Describe(MemberInfo member) => member switch
        {
            Type { IsVisible: true } type =>
                $"{Name(type)} is {Kind(type)} in {type.Namespace}{Bounds(type.GetGenericArguments())}",
            FieldInfo { IsPublic: true, IsLiteral: true } field => $"{field.Name} = {field.GetRawConstantValue()}",
            FieldInfo { IsPublic: true, IsSpecialName: false } field => $"{Name(field.FieldType)} {field.Name}",
            MethodBase method when method.IsPublic || method.IsFamily || method.IsFamilyOrAssembly => Signature(method),
            _ => null,
        };

        private static string Kind(Type type)
        {
            string kind = type.IsEnum ? "enum" : type.IsInterface
                ? "interface"
                : type.IsValueType ? "struct" : type.IsSealed ? "sealed class" : "class";
            IEnumerable<Type> bases = type.IsEnum || type.BaseType == typeof(MulticastDelegate)
                ? new[] { type.BaseType! }
                : type.GetInterfaces().Append(type.BaseType ?? typeof(object))
                    .Where(parent => parent.IsVisible && parent != typeof(object) && parent != typeof(ValueType));
            // Mono's exceptions have an interface of their own.
            return kind + string.Concat(bases.Select(Name).Where(name => name[0] != '_')
                .OrderBy(name => name, StringComparer.Ordinal).Select(name => ", " + name));
        }

        private static string Signature(MethodBase method)
        {
            string kind = method.IsStatic ? "static " : method.IsAbstract ? "abstract " : "";
            string result = method is MethodInfo info ? Name(info.ReturnType) + " " : "";
            Type[] generics = method.IsGenericMethod ? method.GetGenericArguments() : Type.EmptyTypes;
            IEnumerable<string> parameters = method.GetParameters().Select(parameter =>
                $"{(parameter.IsOut ? "out " : "")}{Name(parameter.ParameterType)} {parameter.Name}"
                + (parameter.IsOptional ? $" = {parameter.RawDefaultValue ?? "default"}" : ""));
            return $"{kind}{result}{method.Name}{Arguments(generics)}({string.Join(", ", parameters)}){Bounds(generics)}";
        }

        private static string Bounds(Type[] generics) => string.Concat(
            generics.SelectMany(generic => generic.GetGenericParameterConstraints().Select(bound =>
                $" where {generic.Name}: {Name(bound)}")).OrderBy(text => text, StringComparer.Ordinal));

        private static string Arguments(Type[] types) =>
            types.Length == 0 ? "" : $"<{string.Join(", ", types.Select(Name))}>";

        private static string Name(Type type) => type.HasElementType
            ? Name(type.GetElementType()!) + (type.IsArray ? "[]" : "&")
            : (type.IsNested && !type.IsGenericParameter
                ? type.DeclaringType!.Name.Split('`')[0] + "."
                : "") + type.Name.Split('`')[0] + Arguments(type.GetGenericArguments());
    }
}
