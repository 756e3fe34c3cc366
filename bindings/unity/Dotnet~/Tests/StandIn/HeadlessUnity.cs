// The stand-in's scene and frame: it calls scripts' methods by name, in Unity's order.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Threading;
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
            Devices.Current = new Devices();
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
            foreach (MonoBehaviour script in Components.OfType<MonoBehaviour>().Where(script => !script.HasStarted).ToList())
            {
                script.HasStarted = true;
                Call(script, "Start");
            }
            foreach (string phase in new[] { "Update", "LateUpdate" })
            {
                Components.OfType<MonoBehaviour>()
                    .OrderBy(script => script.GetType().GetCustomAttribute<DefaultExecutionOrder>()?.order ?? 0)
                    .ToList()
                    .ForEach(script => Call(script, phase));
            }
        }

        /// <summary>Updates one script once more with this input, which the others don't get.</summary>
        internal static void Give(MonoBehaviour script, Devices input)
        {
            Devices.Current = input;
            Call(script, "Update");
            Devices.Current = new Devices();
        }

        /// <summary>What a script's OnGUI draws.</summary>
        internal static string Gui(MonoBehaviour script)
        {
            GUI.Drawn.Clear();
            Call(script, "Update");
            Call(script, "OnGUI");
            return string.Join("\n", GUI.Drawn.Select(label => label.Text));
        }

        /// <summary>Clicks where a script draws this text.</summary>
        internal static void Click(MonoBehaviour script, string text)
        {
            Assert.Holds(Gui(script), text);
            Rect area = GUI.Drawn.First(label => label.Text == text).Area;
            var pixel = new Vector2(area.x + area.width / 2, Screen.height - area.y - area.height / 2);
            Give(script, new Devices { Pointer = pixel, WasPressed = true });
            Give(script, new Devices { Pointer = pixel, WasReleased = true });
        }

        /// <summary>Presses at one point of the scene, and lets go at another.</summary>
        internal static void Drag(MonoBehaviour script, (float X, float Y) from, (float X, float Y) to)
        {
            Vector3 centre = Camera.main.transform.localPosition;
            float Pixel(float offset) => (offset / Camera.main.orthographicSize + 1) * Screen.height / 2;
            Give(script,
                new Devices { Pointer = new Vector2(Pixel(from.X - centre.x), Pixel(from.Y - centre.y)), WasPressed = true });
            Give(script,
                new Devices { Pointer = new Vector2(Pixel(to.X - centre.x), Pixel(to.Y - centre.y)), WasReleased = true });
        }

        /// <summary>Runs frames on the real clock, which a host's relay on loopback keeps.</summary>
        internal static void Until(Func<bool> condition)
        {
            Stopwatch clock = Stopwatch.StartNew();
            for (double before = 0; !condition(); Thread.Sleep(5))
            {
                double now = clock.Elapsed.TotalSeconds;
                Assert.That(now < 60, "it happened within a minute");
                Frame(now - before);
                before = now;
            }
        }

        internal static void Destroy(Object thing)
        {
            if (thing is not GameObject target)
            {
                return;
            }
            Components.OfType<Transform>().Where(child => child.Parent == target.transform).ToList()
                .ForEach(child => Destroy(child.gameObject));
            foreach (Component component in Components.FindAll(component => component.gameObject == target))
            {
                Call(component, "OnDisable");
                Call(component, "OnDestroy");
            }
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

        internal static void Call(Component script, string method)
        {
            MethodInfo? found = script.GetType().GetMethod(method, BindingFlags.Instance | BindingFlags.NonPublic);
            ((Action?)found?.CreateDelegate(typeof(Action), script))?.Invoke();
        }
    }
}
