// Gives a player's build what the engine needs, and Unity can't see that it does: its sockets are native code's.
#nullable enable
using System.IO;
using UnityEditor;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;
using UnityEditor.UnityLinker;
#if UNITY_IOS
using UnityEditor.iOS.Xcode;
#endif

namespace Lockstride.Editing
{
    internal sealed class PlayerBuild : IPreprocessBuildWithReport, IUnityLinkerProcessor, IPostprocessBuildWithReport
    {
        /// <summary>That in link.xml.meta, by which the file is found wherever the package is.</summary>
        private const string LinkXml = "8aeba1df5c65aa27afd083eb2704d35b";

        public int callbackOrder => 0;

        public void OnPreprocessBuild(BuildReport report)
        {
            if (report.summary.platform == BuildTarget.Android)
            {
                PlayerSettings.Android.forceInternetPermission = true;
            }
        }

        public string GenerateAdditionalLinkXmlFile(BuildReport report, UnityLinkerBuildPipelineData data) =>
            Path.GetFullPath(FileUtil.GetPhysicalPath(AssetDatabase.GUIDToAssetPath(LinkXml)));

        public void OnPostprocessBuild(BuildReport report)
        {
#if UNITY_IOS
            if (report.summary.platform == BuildTarget.iOS)
            {
                DescribeLocalNetworkUse(Path.Combine(report.summary.outputPath, "Info.plist"));
                LinkSystemLibraries(PBXProject.GetPBXProjectPath(report.summary.outputPath));
            }
#endif
        }

#if UNITY_IOS
        /// <summary>iOS shows this when it asks the player. A text that the game has set stays.</summary>
        private static void DescribeLocalNetworkUse(string path)
        {
            const string Key = "NSLocalNetworkUsageDescription";
            var plist = new PlistDocument();
            plist.ReadFromFile(path);
            if (!plist.root.values.ContainsKey(Key))
            {
                plist.root.SetString(Key, "This lets you play with others on the same network.");
                plist.WriteToFile(path);
            }
        }

        /// <summary>The engine is a static library there, and lists the network's interfaces with these.</summary>
        private static void LinkSystemLibraries(string path)
        {
            var project = new PBXProject();
            project.ReadFromFile(path);
            string target = project.GetUnityFrameworkTargetGuid();
            project.AddFrameworkToProject(target, "Network.framework", false);
            project.AddBuildProperty(target, "OTHER_LDFLAGS", "-lresolv");
            project.WriteToFile(path);
        }
#endif
    }
}
