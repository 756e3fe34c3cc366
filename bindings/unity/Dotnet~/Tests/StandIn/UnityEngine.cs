// A stand-in for the few parts of Unity that the package and its sample use, with the signatures of Unity's scripting
// reference. It shows that they compile and what they do in a frame; it is no proof of what Unity itself does.
#pragma warning disable CA1822 // What is static is Unity's choice.
using System;
using System.Collections.Generic;
using System.Linq;

namespace UnityEditor
{
    public static class AssemblyReloadEvents
    {
        public delegate void AssemblyReloadCallback();

        public static event AssemblyReloadCallback? beforeAssemblyReload;

        internal static int Listeners => beforeAssemblyReload?.GetInvocationList().Length ?? 0;

        internal static void Reload() => beforeAssemblyReload?.Invoke();
    }
}

namespace UnityEngine
{
    public class Object
    {
        public static void Destroy(Object obj) => HeadlessUnity.Destroy((GameObject)obj);
    }

    public sealed class GameObject : Object
    {
        public GameObject(string name) => (Name, transform) = (name, AddComponent<Transform>());

        public Transform transform { get; }

        internal string Name { get; }

        public static GameObject CreatePrimitive(PrimitiveType type) =>
            new GameObject(type.ToString()).AddComponent<MeshRenderer>().gameObject;

        public T AddComponent<T>() where T : Component
        {
            var component = Activator.CreateInstance<T>();
            component.gameObject = this;
            HeadlessUnity.Components.Add(component);
            return component;
        }
    }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; } = null!;

        public Transform transform => gameObject.transform;

        public T GetComponent<T>() =>
            HeadlessUnity.Components.Where(other => other.gameObject == gameObject).OfType<T>().First();
    }

    public class MonoBehaviour : Component { }

    public class Transform : Component
    {
        public Vector3 localPosition { get; set; }

        public Quaternion localRotation { get; set; }

        internal Transform? Parent { get; private set; }

        public void SetParent(Transform parent, bool worldPositionStays) => (Parent, _) = (parent, worldPositionStays);

        public void SetPositionAndRotation(Vector3 position, Quaternion rotation) =>
            (localPosition, localRotation) = (position, rotation);
    }

    public class Renderer : Component
    {
        public Material material { get; set; } = new Material();
    }

    public class MeshRenderer : Renderer { }

    public sealed class MeshFilter : Component { }

    public class BoxCollider : Component { }

    public class SphereCollider : Component { }

    public class Material : Object
    {
        public Color color { get; set; }
    }

    public sealed class Camera : Component
    {
        public static Camera main => HeadlessUnity.Components.OfType<Camera>().First();

        public bool orthographic { get; set; }

        public float orthographicSize { get; set; }

        /// <summary>For an orthographic camera that looks down on a square screen.</summary>
        public Vector3 ScreenToWorldPoint(Vector3 position)
        {
            Vector3 centre = transform.localPosition;
            float Offset(float pixels) => (2 * pixels / Screen.height - 1) * orthographicSize;
            return new Vector3(centre.x + Offset(position.x), centre.y - position.z, centre.z + Offset(position.y));
        }
    }

    public struct Vector2
    {
        public float x, y;

        public Vector2(float x, float y) => (this.x, this.y) = (x, y);
    }

    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
    }

    public struct Quaternion
    {
        public Vector3 eulerAngles { get; set; }

        public static Quaternion Euler(float x, float y, float z) =>
            new Quaternion { eulerAngles = new Vector3(x, y, z) };
    }

    public struct Color
    {
        public float r, g, b;

        public Color(float r, float g, float b) => (this.r, this.g, this.b) = (r, g, b);

        public static Color white => new Color(1, 1, 1);
    }

    public enum PrimitiveType { Sphere, Cube }

    public enum EventType { MouseDown, MouseUp, KeyDown, Repaint }

    public enum KeyCode { None, C }

    public sealed class Event
    {
        public static Event current { get; set; } = new Event();

        public EventType type { get; set; }

        public KeyCode keyCode { get; set; }

        public int button { get; set; }

        public Vector2 mousePosition { get; set; }
    }

    public static class GUILayout
    {
        internal static List<string> Labels { get; } = new List<string>();

        internal static string? Pressed { get; set; }

        internal static string? Typed { get; set; }

        public static void Label(string text) => Labels.Add(text);

        public static bool Button(string text) => text == Pressed;

        public static string TextField(string text) => Typed ?? text;
    }

    public static class GUIUtility
    {
        public static string systemCopyBuffer { get; set; } = "";
    }

    public static class Screen
    {
        public static int height => 480;
    }

    public static class Time
    {
        public static double unscaledTimeAsDouble { get; internal set; }
    }

    public static class Application
    {
        public static bool runInBackground { get; set; }

        public static string persistentDataPath { get; internal set; } = "";

        public static RuntimePlatform platform { get; internal set; }
    }
}
