// The stand-ins for what a game asks of its platform as it starts.
#pragma warning disable CA1710, CA1822 // The names and the signatures are Unity's.
using System;

namespace UnityEngine
{
    public enum RuntimePlatform { LinuxPlayer, Android }

    public static partial class Application
    {
        public static string persistentDataPath { get; internal set; } = "";

        public static RuntimePlatform platform { get; internal set; }
    }

    public enum RuntimeInitializeLoadType { BeforeSceneLoad }

    [AttributeUsage(AttributeTargets.Method)]
    public sealed class RuntimeInitializeOnLoadMethodAttribute : Attribute
    {
        public RuntimeInitializeOnLoadMethodAttribute(RuntimeInitializeLoadType loadType) => this.loadType = loadType;

        public RuntimeInitializeLoadType loadType { get; }
    }

    /// <summary>Its text is the way by which it was got.</summary>
    public class AndroidJavaObject : IDisposable
    {
        private readonly string way;

        internal AndroidJavaObject(string way) => this.way = way;

        public T GetStatic<T>(string fieldName) => Call<T>(fieldName);

        public T Call<T>(string methodName) =>
            (T)(typeof(T) == typeof(string) ? (object)way : new AndroidJavaObject($"{way}.{methodName}"));

        public void Dispose() => GC.SuppressFinalize(this);
    }

    public sealed class AndroidJavaClass : AndroidJavaObject
    {
        public AndroidJavaClass(string className) : base(className) { }
    }
}

namespace UnityEngine.Scripting
{
    [AttributeUsage(AttributeTargets.Assembly)]
    public sealed class AlwaysLinkAssemblyAttribute : Attribute { }
}
