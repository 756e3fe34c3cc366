// Puts journals and reports where a Unity game may write on every platform.
#nullable enable
using System.IO;
using UnityEngine;

// No scene names this class, so the linker has to be told to look here.
[assembly: UnityEngine.Scripting.AlwaysLinkAssembly]

namespace Lockstride.Unity
{
    internal static class JournalFolder
    {
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.BeforeSceneLoad)]
        private static void SetDefault()
        {
            SessionOptions.DefaultFolder ??= Application.persistentDataPath;
            if (Application.platform == RuntimePlatform.Android)
            {
                SessionOptions.DefaultJournalFolder ??= Path.Combine(PrivateAndroidFolder(), "lockstride", "journals");
            }
        }

        /// <summary>A journal holds secrets, and there the persistent data may be on shared storage.</summary>
        private static string PrivateAndroidFolder()
        {
            using var player = new AndroidJavaClass("com.unity3d.player.UnityPlayer");
            using AndroidJavaObject activity = player.GetStatic<AndroidJavaObject>("currentActivity");
            using AndroidJavaObject folder = activity.Call<AndroidJavaObject>("getNoBackupFilesDir");
            return folder.Call<string>("getAbsolutePath");
        }
    }
}
