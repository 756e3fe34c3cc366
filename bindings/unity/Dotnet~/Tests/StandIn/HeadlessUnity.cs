// The stand-in's scene and frame: it calls scripts' methods by name, in Unity's order.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Lockstride;
using Lockstride.Tests;

namespace UnityEngine
{
    internal sealed class HeadlessUnity : IDisposable
    {
        internal HeadlessUnity(RuntimePlatform platform = RuntimePlatform.LinuxPlayer)
        {
            (Application.platform, Application.persistentDataPath) = (platform, Runner.Scratch);
            SessionOptions.DefaultJournalFolder = null;
            typeof(HeadlessUnity).Assembly.GetTypes()
                .SelectMany(type => type.GetMethods(BindingFlags.Static | BindingFlags.NonPublic))
                .Where(method => method.IsDefined(typeof(RuntimeInitializeOnLoadMethodAttribute)))
                .ToList()
                .ForEach(method => method.Invoke(null, null));
            new GameObject("Main Camera").AddComponent<Camera>();
        }

        internal static List<Component> Components { get; } = new List<Component>();

        /// <summary>A new GameObject with that script, after those that it requires.</summary>
        internal static T Add<T>() where T : MonoBehaviour
        {
            var holder = new GameObject(typeof(T).Name);
            foreach (RequireComponent need in typeof(T).GetCustomAttributes<RequireComponent>())
            {
                typeof(GameObject).GetMethod(nameof(GameObject.AddComponent))!.MakeGenericMethod(need.Required)
                    .Invoke(holder, null);
            }
            return holder.AddComponent<T>();
        }

        internal static void Frame(double seconds)
        {
            Time.unscaledTimeAsDouble += seconds;
            foreach (string phase in new[] { "Update", "LateUpdate" })
            {
                Components.OfType<MonoBehaviour>()
                    .OrderBy(script => script.GetType().GetCustomAttribute<DefaultExecutionOrder>()?.order ?? 0)
                    .ToList()
                    .ForEach(script => Call(script, phase));
            }
        }

        /// <summary>
        /// Gives one script's OnGUI an event, or a press of one of its buttons, and returns its labels.
        /// </summary>
        internal static string Gui(MonoBehaviour script, Event? input = null, string? pressed = null,
            string? typed = null)
        {
            (Event.current, GUILayout.Pressed, GUILayout.Typed) =
                (input ?? new Event { type = EventType.Repaint }, pressed, typed);
            GUILayout.Labels.Clear();
            Call(script, "OnGUI");
            return string.Join("\n", GUILayout.Labels);
        }

        internal static void Destroy(GameObject target)
        {
            Components.OfType<Transform>().Where(child => child.Parent == target.transform).ToList()
                .ForEach(child => Destroy(child.gameObject));
            Components.FindAll(component => component.gameObject == target)
                .ForEach(component => Call(component, "OnDestroy"));
            Components.RemoveAll(component => component.gameObject == target);
        }

        /// <summary>Leaves play mode.</summary>
        public void Dispose()
        {
            while (Components.Count > 0)
            {
                Destroy(Components[0].gameObject);
            }
        }

        private static void Call(Component script, string method)
        {
            MethodInfo? found = script.GetType().GetMethod(method, BindingFlags.Instance | BindingFlags.NonPublic);
            ((Action?)found?.CreateDelegate(typeof(Action), script))?.Invoke();
        }
    }
}
