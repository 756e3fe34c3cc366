// The stand-ins for the editor's inspector and builds, with the signatures of Unity's reference source.
#pragma warning disable CA1710, CA1822, IDE0060 // The names and the signatures are Unity's.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using UnityEngine;

namespace UnityEditor
{
    public static class AssemblyReloadEvents
    {
        public delegate void AssemblyReloadCallback();

        public static event AssemblyReloadCallback? beforeAssemblyReload;

        internal static int Listeners => beforeAssemblyReload?.GetInvocationList().Length ?? 0;

        internal static void Reload() => beforeAssemblyReload?.Invoke();
    }

    public enum SerializedPropertyType { Vector2 }

    /// <summary>It has only the fields that Unity's rules of serialization let it have.</summary>
    public sealed class SerializedProperty
    {
        private readonly SerializedProperty? parent;
        private readonly FieldInfo? field;
        private readonly object? root;

        internal SerializedProperty(object root) => this.root = root;

        private SerializedProperty(SerializedProperty parent, FieldInfo field) => (this.parent, this.field) = (parent, field);

        public string displayName => field!.Name;

        public long longValue
        {
            get => (long)Value;
            set => Value = value;
        }

        internal IEnumerable<SerializedProperty> Children =>
            Value.GetType().GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic)
                .Where(it =>
                    !it.IsInitOnly && (it.IsPublic || it.IsDefined(typeof(SerializeField))) && it.FieldType.IsSerializable)
                .OrderBy(it => it.MetadataToken).Select(it => new SerializedProperty(this, it));

        internal IEnumerable<SerializedProperty> AndLaterSiblings => parent!.Children.SkipWhile(it => it.field != field);

        internal object Value
        {
            get => root ?? field!.GetValue(parent!.Value)!;
            private set
            {
                object holder = parent!.Value;
                field!.SetValue(holder, value);
                if (holder is ValueType)
                {
                    parent.Value = holder;
                }
            }
        }

        public SerializedProperty FindPropertyRelative(string relativePropertyPath) =>
            Children.Single(child => child.displayName == relativePropertyPath);
    }

    [AttributeUsage(AttributeTargets.Class)]
    public sealed class CustomPropertyDrawer : Attribute
    {
        public CustomPropertyDrawer(Type type) => Drawn = type;

        internal Type Drawn { get; }
    }

    public abstract class PropertyDrawer
    {
        public virtual void OnGUI(Rect position, SerializedProperty property, GUIContent label) { }

        public virtual float GetPropertyHeight(SerializedProperty property, GUIContent label) => 18;
    }

    public static class EditorGUI
    {
        private static readonly Dictionary<string, string> Shown = new Dictionary<string, string>();
        private static (string Label, string Text) typed;
        private static bool hasChanged;

        public static GUIContent BeginProperty(Rect totalPosition, GUIContent label, SerializedProperty property) => label;

        public static void EndProperty() { }

        public static void BeginChangeCheck() => hasChanged = false;

        public static bool EndChangeCheck() => hasChanged;

        public static float GetPropertyHeight(SerializedPropertyType type, GUIContent label) => 18;

        public static string DelayedTextField(Rect position, GUIContent label, string text)
        {
            (Shown[label.text], hasChanged) = (text, label.text == typed.Label);
            return hasChanged ? typed.Text : text;
        }

        public static void MultiPropertyField(Rect position, GUIContent[] subLabels, SerializedProperty valuesIterator,
            GUIContent label) =>
            valuesIterator.AndLaterSiblings.Zip(subLabels, ValueTuple.Create).ToList().ForEach(it => Draw(it.Item1, it.Item2));

        /// <summary>Draws an object's inspector, types into one field, and gives what each field showed.</summary>
        internal static Dictionary<string, string> Inspect(object target, string label = "", string text = "")
        {
            typed = (label, text);
            new SerializedProperty(target).Children.ToList()
                .ForEach(property => Draw(property, new GUIContent(property.displayName)));
            return Shown;
        }

        private static void Draw(SerializedProperty property, GUIContent label)
        {
            Type drawer = typeof(EditorGUI).Assembly.GetTypes()
                .Single(type => type.GetCustomAttribute<CustomPropertyDrawer>()?.Drawn == property.Value.GetType());
            ((PropertyDrawer)Activator.CreateInstance(drawer)!).OnGUI(default, property, label);
        }
    }

    public enum BuildTarget { StandaloneLinux64, Android, iOS }

    public static class PlayerSettings
    {
        public static class Android
        {
            public static bool forceInternetPermission { get; set; }
        }
    }

    public static class AssetDatabase
    {
        public static string GUIDToAssetPath(string guid) =>
            Directory.GetFiles(FileUtil.GetPhysicalPath(FileUtil.Package), "*.meta")
                .Where(meta => File.ReadAllLines(meta).Contains("guid: " + guid))
                .Select(meta => FileUtil.Package + Path.GetFileNameWithoutExtension(meta)).SingleOrDefault() ?? "";
    }

    public static class FileUtil
    {
        internal const string Package = "Packages/com.lockstride.engine/";

        public static string GetPhysicalPath(string path) => path.Replace(Package, "bindings/unity/", StringComparison.Ordinal);
    }
}

namespace UnityEditor.Build.Reporting
{
    public sealed class BuildReport
    {
        public BuildSummary summary { get; internal set; }
    }

    public struct BuildSummary
    {
        public BuildTarget platform { get; internal set; }

        public string outputPath { get; internal set; }
    }
}

namespace UnityEditor.UnityLinker
{
    public sealed class UnityLinkerBuildPipelineData { }
}

namespace UnityEditor.Build
{
    public interface IOrderedCallback
    {
        int callbackOrder { get; }
    }

    public interface IPreprocessBuildWithReport : IOrderedCallback
    {
        void OnPreprocessBuild(Reporting.BuildReport report);
    }

    public interface IPostprocessBuildWithReport : IOrderedCallback
    {
        void OnPostprocessBuild(Reporting.BuildReport report);
    }

    public interface IUnityLinkerProcessor : IOrderedCallback
    {
        string GenerateAdditionalLinkXmlFile(Reporting.BuildReport report, UnityLinker.UnityLinkerBuildPipelineData data);
    }
}

#if UNITY_IOS
namespace UnityEditor.iOS.Xcode
{
    /// <summary>Its file has a line for each change.</summary>
    public sealed class PBXProject
    {
        private readonly List<string> lines = new List<string>();

        public static string GetPBXProjectPath(string buildPath) => Path.Combine(buildPath, "project.pbxproj");

        public void ReadFromFile(string path) => lines.AddRange(File.ReadAllLines(path));

        public string GetUnityFrameworkTargetGuid() => "UnityFramework";

        public void AddFrameworkToProject(string targetGuid, string framework, bool weak) =>
            lines.Add($"{targetGuid} {framework}");

        public void AddBuildProperty(string targetGuid, string name, string value) => lines.Add($"{targetGuid} {name} {value}");

        public void WriteToFile(string path) => File.WriteAllLines(path, lines);
    }

    public sealed class PlistElementDict
    {
        public IDictionary<string, string> values { get; } = new SortedDictionary<string, string>();

        public void SetString(string key, string val) => values[key] = val;
    }

    /// <summary>Its file has a line of <c>key=text</c> for each entry.</summary>
    public sealed class PlistDocument
    {
        public PlistElementDict root = new PlistElementDict();

        public void ReadFromFile(string path) =>
            Array.ForEach(File.ReadAllLines(path), line => root.SetString(line.Split('=')[0], line.Split('=')[1]));

        public void WriteToFile(string path) => File.WriteAllLines(path, root.values.Select(it => $"{it.Key}={it.Value}"));
    }
}
#endif
