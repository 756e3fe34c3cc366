// The setup: what is fixed for a match.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride;

namespace TowerDefence
{
    /// <summary>What the host chooses, and every guest is sent.</summary>
    [Serializable]
    public sealed class Stage : IState
    {
        public const int Width = 26, Height = 9;

        /// <summary>The corners of the road, from the creeps' lair to the gate.</summary>
        public List<Vec2> Road = new List<Vec2> { new Vec2(0, 2), new Vec2(13, 2), new Vec2(13, 6), new Vec2(25, 6) };
        public int Creeps = 30;
        public Fx TowerRange = (Fx)2.5;

        public void Describe(Fields fields)
        {
            fields.Values(nameof(Road), Road);
            fields.Field(nameof(Creeps), ref Creeps);
            fields.Field(nameof(TowerRange), ref TowerRange);
            fields.Require(Road.Count >= 2 && Road.Count <= 50, "a road has 2 to 50 corners");
            fields.Require(Creeps >= 1 && Creeps <= 1000, "a stage has 1 to 1,000 creeps");
        }

        /// <summary>Cells are counted in rows, from the bottom left.</summary>
        public static Vec2 Centre(int cell) => new Vec2(cell % Width, cell / Width);

        /// <summary>The cell under a point, or -1 off the board.</summary>
        public static int CellAt(Vec2 point)
        {
            (int x, int y) = (point.X.Round().ToInt(), point.Y.Round().ToInt());
            return x >= 0 && x < Width && y >= 0 && y < Height ? y * Width + x : -1;
        }

        /// <summary>Whether a tower may stand here. A stretch of the road takes the whole box between its corners.</summary>
        public bool IsGrass(int cell)
        {
            Vec2 centre = Centre(cell);
            for (int corner = 1; corner < Road.Count; corner++)
            {
                (Vec2 from, Vec2 to) = (Road[corner - 1], Road[corner]);
                if (centre.Clamp(Vec2.Min(from, to), Vec2.Max(from, to)).IsWithin(centre, Fx.Half))
                {
                    return false;
                }
            }
            return cell >= 0 && cell < Width * Height;
        }
    }
}
