// A stand-in for the few parts of Unity that the package and its sample use, with the signatures of Unity's scripting
// reference. It shows that they compile and what they do in a frame; it is no proof of what Unity itself does.
#pragma warning disable CA1822, IDE0060 // The signatures are Unity's.
using System;
using System.Collections.Generic;
using System.Linq;

namespace UnityEngine
{
    public class Object
    {
        public static void Destroy(Object obj) => HeadlessUnity.Destroy(obj);
    }

    public sealed class GameObject : Object
    {
        public GameObject(string name) => (Name, transform) = (name, AddComponent<Transform>());

        public Transform transform { get; }

        internal string Name { get; }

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

    public class MonoBehaviour : Component
    {
        internal bool HasStarted { get; set; }
    }

    public class Transform : Component
    {
        public Vector3 localPosition { get; set; }

        public Vector3 localScale { get; set; }

        public Quaternion localRotation { get; set; }

        internal Transform? Parent { get; private set; }

        public void SetParent(Transform parent, bool worldPositionStays) => (Parent, _) = (parent, worldPositionStays);

        public void SetPositionAndRotation(Vector3 position, Quaternion rotation) =>
            (localPosition, localRotation) = (position, rotation);
    }

    public sealed class SpriteRenderer : Component
    {
        public Sprite? sprite { get; set; }

        public Color color { get; set; }

        public int sortingOrder { get; set; }
    }

    public sealed class Texture2D : Object
    {
        public static Texture2D whiteTexture { get; } = new Texture2D();
    }

    public sealed class Sprite : Object
    {
        public static Sprite Create(Texture2D texture, Rect rect, Vector2 pivot, float pixelsPerUnit) => new Sprite();
    }

    public sealed class Camera : Component
    {
        public static Camera main => HeadlessUnity.Components.OfType<Camera>().First();

        public bool orthographic { get; set; }

        public float orthographicSize { get; set; }

        /// <summary>For an orthographic camera that looks along z, on a square screen.</summary>
        public Vector3 ScreenToWorldPoint(Vector3 position)
        {
            Vector3 centre = transform.localPosition;
            float Offset(float pixels) => (2 * pixels / Screen.height - 1) * orthographicSize;
            return new Vector3(centre.x + Offset(position.x), centre.y + Offset(position.y), centre.z + position.z);
        }
    }

    public struct Vector2
    {
        public float x, y;

        public Vector2(float x, float y) => (this.x, this.y) = (x, y);

        public static implicit operator Vector2(Vector3 v) => new Vector2(v.x, v.y);

        public static implicit operator Vector3(Vector2 v) => new Vector3(v.x, v.y, 0);
    }

    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
    }

    public struct Quaternion
    {
        public Vector3 eulerAngles { get; set; }

        public static Quaternion identity => default;

        public static Quaternion Euler(float x, float y, float z) =>
            new Quaternion { eulerAngles = new Vector3(x, y, z) };
    }

    public struct Color
    {
        public float r, g, b;

        public Color(float r, float g, float b) => (this.r, this.g, this.b) = (r, g, b);

        public static Color white => new Color(1, 1, 1);
    }

    public struct Rect
    {
        public Rect(float x, float y, float width, float height) =>
            (this.x, this.y, this.width, this.height) = (x, y, width, height);

        public float x { get; }

        public float y { get; }

        public float width { get; }

        public float height { get; }

        public readonly bool Contains(Vector2 point) =>
            point.x >= x && point.x < x + width && point.y >= y && point.y < y + height;
    }

    public sealed class GUIContent
    {
        public GUIContent(string text) => this.text = text;

        public string text { get; }
    }

    public sealed class GUIStyle
    {
        public GUIStyle(GUIStyle other) => richText = other.richText;

        internal GUIStyle() { }

        public bool richText { get; set; } = true;

        public int fontSize { get; set; }
    }

    public sealed class GUISkin
    {
        public GUIStyle label { get; } = new GUIStyle();

        public GUIStyle button { get; } = new GUIStyle();
    }

    /// <summary>It only draws, as in a player under the Input System.</summary>
    public static class GUI
    {
        public static GUISkin skin { get; } = new GUISkin();

        internal static List<(Rect Area, string Text)> Drawn { get; } = new List<(Rect, string)>();

        public static void Label(Rect position, string text, GUIStyle style) => Drawn.Add((position, text));
    }

    public static class GUIUtility
    {
        public static string systemCopyBuffer { get; set; } = "";
    }

    public static class Debug
    {
        internal static string Last { get; private set; } = "";

        public static void Log(object message, Object? context = null) => Last = $"{message}";

        public static void LogWarning(object message) => Log(message);
    }

    public static class Screen
    {
        public static int width => 480;

        public static int height => 480;
    }

    public static class Time
    {
        public static double unscaledTimeAsDouble { get; internal set; }
    }

    public static partial class Application
    {
        public static bool runInBackground { get; set; }
    }
}
