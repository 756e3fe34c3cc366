// A column of texts and buttons. OnGUI only draws it, as under the Input System that gets no clicks in a player.
#nullable enable
using System.Collections.Generic;
using UnityEngine;

namespace Lockstride.Samples
{
    internal sealed class Panel
    {
        private readonly List<(Rect Area, string Text, bool IsButton)> rows = new List<(Rect, string, bool)>();
        private Vector2? press;
        private GUIStyle? label, button;

        /// <summary>Whether this frame's press was on a button, and so is not for the game.</summary>
        internal bool HasTakenPress { get; private set; }

        private static int RowHeight => Screen.height / 20;

        internal void Begin(Controls controls)
        {
            rows.Clear();
            HasTakenPress = false;
            press = controls.WasPressed ? new Vector2(controls.Position.x, Screen.height - controls.Position.y) : (Vector2?)null;
        }

        internal void Label(string text) => Add(text, Screen.width, isButton: false);

        /// <summary>Whether it is pressed in this frame.</summary>
        internal bool Button(string text)
        {
            Rect area = Add(text, 8 * RowHeight, isButton: true);
            bool isPressed = press is Vector2 point && area.Contains(point);
            HasTakenPress |= isPressed;
            return isPressed;
        }

        internal void Draw()
        {
            // A status or an error may hold a player's name, which must not be read as tags.
            label ??= new GUIStyle(GUI.skin.label) { richText = false };
            button ??= new GUIStyle(GUI.skin.button);
            label.fontSize = button.fontSize = RowHeight / 2;
            foreach ((Rect area, string text, bool isButton) in rows)
            {
                GUI.Label(area, text, isButton ? button : label);
            }
        }

        private Rect Add(string text, int width, bool isButton)
        {
            var area = new Rect(0, rows.Count * RowHeight, width, RowHeight);
            rows.Add((area, text, isButton));
            return area;
        }
    }
}
