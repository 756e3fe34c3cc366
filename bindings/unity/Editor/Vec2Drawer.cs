// Edits a Vec2 in the inspector, laid out as a Vector2 is.
#nullable enable
using UnityEditor;
using UnityEngine;

namespace Lockstride.Editing
{
    [CustomPropertyDrawer(typeof(Vec2))]
    internal sealed class Vec2Drawer : PropertyDrawer
    {
        private static readonly GUIContent[] Axes = { new GUIContent("X"), new GUIContent("Y") };

        public override void OnGUI(Rect position, SerializedProperty property, GUIContent label)
        {
            label = EditorGUI.BeginProperty(position, label, property);
            EditorGUI.MultiPropertyField(position, Axes, property.FindPropertyRelative("x"), label);
            EditorGUI.EndProperty();
        }

        /// <summary>In a narrow inspector the fields go below the label.</summary>
        public override float GetPropertyHeight(SerializedProperty property, GUIContent label) =>
            EditorGUI.GetPropertyHeight(SerializedPropertyType.Vector2, label);
    }
}
