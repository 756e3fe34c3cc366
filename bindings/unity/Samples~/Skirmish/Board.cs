// Shows the sample's state with sprites, whose default material is drawn by every render pipeline. For thousands of
// units, see World.BlendPositions.
#nullable enable
using System.Collections.Generic;
using Lockstride.Unity;
using UnityEngine;

namespace Lockstride.Samples
{
    internal sealed class Board
    {
        private static readonly Color[] SeatColours = { new Color(0.2f, 0.5f, 1f), new Color(1f, 0.6f, 0.1f) };
        private static readonly Color Shade = new Color(0.4f, 0.4f, 0.4f);

        private readonly Transform root = new GameObject("Board").transform;
        private readonly Sprite square = Sprite.Create(Texture2D.whiteTexture, new Rect(0, 0, 1, 1), new Vector2(0.5f, 0.5f), 1);
        private readonly Dictionary<UnitId, InterpolatedTransform> pieces =
            new Dictionary<UnitId, InterpolatedTransform>();
        private readonly List<UnitId> units = new List<UnitId>();
        private readonly List<UnitId> gone = new List<UnitId>();
        private readonly Transform shadow;
        private bool hasWalls;

        internal Board(Transform parent)
        {
            root.SetParent(parent, true);
            shadow = Square("Confirmed hero", 0, Shade).transform;
            Camera camera = Camera.main;
            camera.orthographic = true;
            camera.orthographicSize = Field.Size / 2f;
            camera.transform.SetPositionAndRotation(new Vector3(Field.Size / 2f, Field.Size / 2f, -10), Quaternion.identity);
        }

        /// <summary>The point of the map under a point of the screen.</summary>
        internal static Vec2 PointAt(Vector2 pixel)
        {
            Vector3 point = Camera.main.ScreenToWorldPoint(new Vector3(pixel.x, pixel.y, 0));
            return new Vec2((Fx)point.x, (Fx)point.y);
        }

        /// <summary>
        /// Makes the pieces match the state, whatever came before: after a rollback or a repair, units may come and go
        /// at once.
        /// </summary>
        internal void Show(Session session, Skirmish game, List<UnitId> selected)
        {
            if (!hasWalls)
            {
                BuildWalls(game);
            }
            DropPiecesWithoutUnits(game.World);
            game.World.Units(units);
            foreach (UnitId unit in units)
            {
                if (!pieces.TryGetValue(unit, out InterpolatedTransform? piece))
                {
                    float width = 2 * game.World.Radius(unit).GetValueOrDefault().ToFloat();
                    pieces[unit] = piece = Square("Unit", width, Shade).AddComponent<InterpolatedTransform>();
                    piece.GetComponent<SpriteRenderer>().sortingOrder = 1;
                    piece.Is2D = true;
                }
                piece.Sample(session, game.World.Position(unit).GetValueOrDefault());
                Color colour = SeatColours[game.World.Team(unit).GetValueOrDefault() % SeatColours.Length];
                piece.GetComponent<SpriteRenderer>().color = selected.Contains(unit) ? Color.white : colour;
            }
        }

        /// <summary>Marks where the hero is for certain. With prediction it runs ahead of that.</summary>
        internal void ShowConfirmed(Vec2 at)
        {
            shadow.localPosition = new Vector3(at.X.ToFloat(), at.Y.ToFloat(), 0);
            shadow.localScale = new Vector3(1, 1, 1);
        }

        internal void Clear()
        {
            Object.Destroy(root.gameObject);
            Object.Destroy(square);
        }

        private void DropPiecesWithoutUnits(World world)
        {
            gone.Clear();
            foreach (KeyValuePair<UnitId, InterpolatedTransform> entry in pieces)
            {
                if (!world.Contains(entry.Key))
                {
                    gone.Add(entry.Key);
                    Object.Destroy(entry.Value.gameObject);
                }
            }
            foreach (UnitId unit in gone)
            {
                pieces.Remove(unit);
            }
        }

        private void BuildWalls(Skirmish game)
        {
            hasWalls = true;
            for (int cell = 0; cell < Field.Size * Field.Size; cell++)
            {
                (int x, int y) = (cell % Field.Size, cell / Field.Size);
                if (game.World.IsWall(x, y))
                {
                    Square("Wall", 1, Shade).transform.localPosition = new Vector3(x + 0.5f, y + 0.5f, 0);
                }
            }
        }

        private GameObject Square(string name, float width, Color colour)
        {
            SpriteRenderer renderer = new GameObject(name).AddComponent<SpriteRenderer>();
            (renderer.sprite, renderer.color) = (square, colour);
            renderer.transform.SetParent(root, false);
            renderer.transform.localScale = new Vector3(width, width, 1);
            return renderer.gameObject;
        }
    }
}
