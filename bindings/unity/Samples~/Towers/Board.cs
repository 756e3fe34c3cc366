// Draws the state with coloured squares.
#nullable enable
using System.Collections.Generic;
using System.Linq;
using Lockstride;
using Lockstride.Unity;
using UnityEngine;

namespace TowerDefence
{
    internal sealed class Board
    {
        private static readonly Color Road = new Color(0.6f, 0.5f, 0.3f), Grass = new Color(0.2f, 0.4f, 0.2f);
        private static readonly Color[] SeatColours = { new Color(0.2f, 0.5f, 1f), new Color(1f, 0.6f, 0.1f) };

        private readonly Sprite square = Sprite.Create(Texture2D.whiteTexture, new Rect(0, 0, 1, 1), new Vector2(0.5f, 0.5f), 1);
        private readonly Dictionary<ObjectId, InterpolatedTransform> pieces = new Dictionary<ObjectId, InterpolatedTransform>();
        private readonly SpriteRenderer[] cells = new SpriteRenderer[Stage.Width * Stage.Height];
        private readonly Transform root;
        private readonly Session session;

        internal Board(Transform root, Session session)
        {
            (this.root, this.session) = (root, session);
            root.SetPositionAndRotation(new Vector3(0, 0, 0), Quaternion.identity);
            Camera camera = Camera.main;
            (camera.orthographic, camera.orthographicSize) = (true, Stage.Width / 2f);
            var above = new Vector3((Stage.Width - 1) / 2f, (Stage.Height - 1) / 2f, -10);
            camera.transform.SetPositionAndRotation(above, Quaternion.identity);
            for (int cell = 0; cell < cells.Length; cell++)
            {
                Vec2 centre = Stage.Centre(cell);
                cells[cell] = Square("Cell", 0.95f, Grass);
                cells[cell].transform.localPosition = new Vector3(centre.X.ToFloat(), centre.Y.ToFloat(), 0);
            }
        }

        internal void Show(Towers game)
        {
            foreach (Creep creep in game.Creeps)
            {
                if (!pieces.TryGetValue(creep.Id, out InterpolatedTransform? piece))
                {
                    pieces[creep.Id] = piece = NewPiece();
                }
                piece.Sample(session, creep.At);
            }
            foreach (ObjectId gone in pieces.Keys.Where(id => game.Creeps.Find(id) == null).ToList())
            {
                Object.Destroy(pieces[gone].gameObject);
                pieces.Remove(gone);
            }
            for (int cell = 0; cell < cells.Length; cell++)
            {
                cells[cell].color = game.Built.TryGetValue(cell, out Tower? tower)
                    ? SeatColours[tower.Owner % SeatColours.Length]
                    : game.Setup.IsGrass(cell) ? Grass : Road;
            }
        }

        private InterpolatedTransform NewPiece()
        {
            SpriteRenderer renderer = Square("Creep", 0.5f, Color.white);
            renderer.sortingOrder = 1;
            InterpolatedTransform piece = renderer.gameObject.AddComponent<InterpolatedTransform>();
            piece.Is2D = true;
            return piece;
        }

        private SpriteRenderer Square(string name, float width, Color colour)
        {
            SpriteRenderer renderer = new GameObject(name).AddComponent<SpriteRenderer>();
            (renderer.sprite, renderer.color) = (square, colour);
            renderer.transform.SetParent(root, false);
            renderer.transform.localScale = new Vector3(width, width, 1);
            return renderer;
        }
    }
}
