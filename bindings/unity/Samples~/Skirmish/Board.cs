// Shows the sample's state with Unity's primitives. For thousands of units, see World.BlendPositions.
#nullable enable
using System.Collections.Generic;
using Lockstride.Unity;
using UnityEngine;

namespace Lockstride.Samples
{
    internal sealed class Board
    {
        /// <summary>What CreatePrimitive needs, and a player's build would strip if nothing named it.</summary>
        internal static readonly System.Type[] PrimitiveParts =
            { typeof(MeshFilter), typeof(MeshRenderer), typeof(BoxCollider), typeof(SphereCollider) };

        private static readonly Color[] SeatColours = { new Color(0.2f, 0.5f, 1f), new Color(1f, 0.6f, 0.1f) };

        private readonly Transform root = new GameObject("Board").transform;
        private readonly Dictionary<UnitId, InterpolatedTransform> pieces =
            new Dictionary<UnitId, InterpolatedTransform>();
        private readonly List<UnitId> units = new List<UnitId>();
        private readonly List<UnitId> gone = new List<UnitId>();
        private bool hasWalls;

        internal Board(Transform parent)
        {
            root.SetParent(parent, true);
            Camera camera = Camera.main;
            camera.orthographic = true;
            camera.orthographicSize = Field.Size / 2f;
            camera.transform.SetPositionAndRotation(new Vector3(Field.Size / 2f, 20, Field.Size / 2f),
                Quaternion.Euler(90, 0, 0));
        }

        /// <summary>The point of the map under a point of the GUI, whose y runs down.</summary>
        internal static Vec2 PointAt(Vector2 gui)
        {
            Vector3 point = Camera.main.ScreenToWorldPoint(new Vector3(gui.x, Screen.height - gui.y, 0));
            return new Vec2((Fx)point.x, (Fx)point.z);
        }

        /// <summary>
        /// Makes the pieces match the state, whatever came before: after a repair, units may come and go at once.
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
                    pieces[unit] = piece = Primitive(PrimitiveType.Sphere).AddComponent<InterpolatedTransform>();
                }
                piece.Sample(session, game.World.Position(unit).GetValueOrDefault());
                Color colour = SeatColours[game.World.Team(unit).GetValueOrDefault() % SeatColours.Length];
                piece.GetComponent<Renderer>().material.color = selected.Contains(unit) ? Color.white : colour;
            }
        }

        internal void Clear() => Object.Destroy(root.gameObject);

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
                    Primitive(PrimitiveType.Cube).transform.localPosition = new Vector3(x + 0.5f, 0, y + 0.5f);
                }
            }
        }

        private GameObject Primitive(PrimitiveType type)
        {
            GameObject primitive = GameObject.CreatePrimitive(type);
            primitive.transform.SetParent(root, false);
            return primitive;
        }
    }
}
