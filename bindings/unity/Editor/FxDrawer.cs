// Edits an Fx in the inspector as a decimal, with no float on the way.
#nullable enable
using System;
using System.Globalization;
using UnityEditor;
using UnityEngine;

namespace Lockstride.Editing
{
    [CustomPropertyDrawer(typeof(Fx))]
    internal sealed class FxDrawer : PropertyDrawer
    {
        public override void OnGUI(Rect position, SerializedProperty property, GUIContent label)
        {
            SerializedProperty raw = property.FindPropertyRelative("raw");
            label = EditorGUI.BeginProperty(position, label, raw);
            EditorGUI.BeginChangeCheck();
            // Delayed, as "-" and "1." are on the way to a number.
            string typed = EditorGUI.DelayedTextField(position, label, Shortest(Fx.FromRaw(raw.longValue)));
            if (EditorGUI.EndChangeCheck())
            {
                try
                {
                    raw.longValue = Fx.Parse(typed.Replace(',', '.')).Raw; // Unity's own fields take either mark.
                }
                catch (FormatException error)
                {
                    Debug.LogWarning($"{property.displayName} is unchanged: {error.Message}");
                }
            }
            EditorGUI.EndProperty();
        }

        /// <summary>The shortest decimal that is read as just this value, so that a typed 0.4 stays 0.4.</summary>
        private static string Shortest(Fx value)
        {
            for (int places = 0; ; places++)
            {
                string text = Math.Round((decimal)value.Raw / Fx.One.Raw, places).ToString(CultureInfo.InvariantCulture);
                if (Fx.TryParse(text, out Fx read) && read == value)
                {
                    return text;
                }
            }
        }
    }
}
