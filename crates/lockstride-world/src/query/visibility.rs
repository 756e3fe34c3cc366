//! What one team sees, for fog of war.

use std::ops::Range;

use lockstride_math::Vec2;
use lockstride_state::Column;
use serde::{Deserialize, Serialize};

use crate::nav::Terrain;
use crate::scale::{CELL, Point};
use crate::{Team, World};

/// The squares of the map that one team and its allies see now, and those that they have ever seen.
///
/// A game keeps one for each team that needs it, in its state if its rules use it, and updates it as
/// often as it likes. A square is visible if its centre is within a unit's
/// [sight](crate::UnitSpec::sight) of the centre of the unit's square.
///
/// ```
/// # use lockstride_math::{Vec2, fx};
/// # use lockstride_world::{Team, UnitSpec, Visibility, World, map::Map};
/// # let mut world = World::new(&Map::from_fn(64, 64, |_, _| true)?);
/// world.spawn(Vec2::from_ints(10, 10), &UnitSpec::new(fx!(0.4), fx!(3)).sight(6))?;
/// let mut fog = Visibility::new(&world, Team::new(0), 2);
/// fog.update(&world);
/// assert!(fog.is_visible(Vec2::from_ints(14, 10)));
/// assert!(!fog.is_explored(Vec2::from_ints(30, 10)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Grid")]
pub struct Visibility(Grid);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Grid {
    format: Format,
    team: Team,
    /// Cells along a square's side.
    square: u8,
    walls_block: bool,
    columns: u16,
    rows: u16,
    /// One bit for each square. Each row starts a word.
    visible: Column<u64>,
    explored: Column<u64>,
}

/// The version of the stored form, which starts with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
struct Format;

/// The units in one square that see alike.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Eye {
    row: i32,
    column: i32,
    over_walls: bool,
    sight: u8,
}

impl Visibility {
    /// Nothing seen yet, in squares of `square` cells a side (at least 1). Larger ones cost less.
    pub fn new(world: &World, team: Team, square: u8) -> Self {
        let (square, terrain) = (square.max(1), world.terrain());
        let [columns, rows] =
            [terrain.width(), terrain.height()].map(|it| it.div_ceil(square.into()) as u16);
        let visible = Column::from(vec![0; usize::from(columns).div_ceil(64) * usize::from(rows)]);
        Self(Grid {
            format: Format,
            team,
            square,
            walls_block: false,
            columns,
            rows,
            explored: visible.clone(),
            visible,
        })
    }

    /// Makes walls hide what is behind them from units that don't fly. This costs several times more.
    #[must_use]
    pub fn blocked_by_walls(mut self) -> Self {
        self.0.walls_block = true;
        self
    }

    /// Works out what is visible now, and adds it to what has been explored.
    pub fn update(&mut self, world: &World) {
        let (grid, bodies) = (&mut self.0, &world.bodies());
        let allies = bodies.alliances.of(grid.team.number());
        let side = i32::from(grid.square) * CELL;
        grid.visible.fill(0);
        let mut eyes = Vec::new();
        for bin in bodies.tiles.bins().filter(|bin| bin.teams & allies != 0) {
            let slots = bin.slots.iter().map(|&slot| slot as usize);
            eyes.clear();
            eyes.extend(
                slots
                    .filter(|&slot| allies >> bodies.team[slot] & 1 == 1 && bodies.sight[slot] > 0)
                    .map(|slot| Eye {
                        row: bodies.y[slot] / side,
                        column: bodies.x[slot] / side,
                        over_walls: !grid.walls_block || bodies.flies(slot),
                        sight: bodies.sight[slot],
                    }),
            );
            eyes.sort_unstable();
            eyes.dedup();
            eyes.iter().for_each(|eye| grid.look(eye, world.terrain()));
        }
        for (explored, visible) in grid.explored.iter_mut().zip(&grid.visible) {
            *explored |= visible;
        }
    }

    /// Whether `point` was in sight at the last update.
    pub fn is_visible(&self, point: Vec2) -> bool {
        self.0.test(&self.0.visible, point)
    }

    /// Whether `point` was in sight at any update.
    pub fn is_explored(&self, point: Vec2) -> bool {
        self.0.test(&self.0.explored, point)
    }

    /// The number of squares across and down.
    pub fn size(&self) -> [u32; 2] {
        [self.0.columns.into(), self.0.rows.into()]
    }

    /// One byte for each square, row by row, for a texture: 255 if it is visible, 128 if it is only
    /// explored, and otherwise 0.
    pub fn texels(&self) -> impl Iterator<Item = u8> + '_ {
        let grid = &self.0;
        (0..usize::from(grid.rows)).flat_map(move |row| {
            (0..usize::from(grid.columns)).map(move |column| {
                let bit = |bits: &[u64]| (bits[grid.word(column, row)] >> (column % 64) & 1) as u8;
                bit(&grid.visible) * 127 + bit(&grid.explored) * 128
            })
        })
    }
}

impl Grid {
    fn word(&self, column: usize, row: usize) -> usize {
        row * usize::from(self.columns).div_ceil(64) + column / 64
    }

    fn test(&self, bits: &[u64], point: Vec2) -> bool {
        let [column, row] =
            [point.x, point.y].map(|it| it.raw().div_euclid(i64::from(self.square) << 16));
        (0..self.columns.into()).contains(&column)
            && (0..self.rows.into()).contains(&row)
            && bits[self.word(column as usize, row as usize)] >> (column % 64) & 1 == 1
    }

    fn look(&mut self, eye: &Eye, terrain: &Terrain) {
        let (square, sight) = (i32::from(self.square), i32::from(eye.sight));
        let (rows, limit) = (sight / square, sight * sight / (square * square));
        for row in (eye.row - rows).max(0)..(eye.row + rows + 1).min(self.rows.into()) {
            let half = (limit - (row - eye.row).pow(2)).isqrt();
            let (start, end) =
                ((eye.column - half).max(0), (eye.column + half + 1).min(self.columns.into()));
            for (first, mut bits) in words(start as usize..end as usize) {
                let word = self.word(first, row as usize);
                let mut unseen = if eye.over_walls { 0 } else { bits & !self.visible[word] };
                while unseen != 0 {
                    let bit = unseen.trailing_zeros();
                    unseen &= unseen - 1;
                    if self.is_hidden(
                        [eye.column, eye.row],
                        [first as i32 + bit as i32, row],
                        terrain,
                    ) {
                        bits &= !(1 << bit);
                    }
                }
                self.visible[word] |= bits;
            }
        }
    }

    /// Walls in either square don't count, so that a wall is seen and a unit beside one sees.
    fn is_hidden(&self, from: [i32; 2], to: [i32; 2], terrain: &Terrain) -> bool {
        let steps = i64::from((to[0] - from[0]).abs().max((to[1] - from[1]).abs()));
        let side = i32::from(self.square) * CELL;
        let outside = |own: [i32; 2], other: [i32; 2]| -> Point {
            let beyond_edge =
                |axis: usize| i64::from(other[axis] - own[axis]) * i64::from(side / 2 + 64) / steps;
            [0, 1].map(|axis| own[axis] * side + side / 2 + beyond_edge(axis) as i32)
        };
        steps > 1 && terrain.first_wall(outside(from, to), outside(to, from)).is_some()
    }
}

/// The words that a run of columns falls in: the first column of each, and the run's bits in it.
fn words(columns: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    let Range { start, end } = columns;
    (start / 64 * 64..if start < end { end } else { 0 }).step_by(64).map(move |first| {
        (
            first,
            (u64::MAX << start.saturating_sub(first))
                & (u64::MAX >> (first + 64).saturating_sub(end)),
        )
    })
}

impl TryFrom<u8> for Format {
    type Error = String;

    fn try_from(format: u8) -> Result<Self, String> {
        let refusal = || format!("a visibility grid has format {format}; this build reads 1");
        (format == u8::from(Self)).then_some(Self).ok_or_else(refusal)
    }
}

impl From<Format> for u8 {
    fn from(_: Format) -> Self {
        1
    }
}

impl TryFrom<Grid> for Visibility {
    type Error = &'static str;

    fn try_from(grid: Grid) -> Result<Self, Self::Error> {
        let words = grid.word(0, grid.rows.into());
        let whole = grid.square > 0 && grid.visible.len() == words && grid.explored.len() == words;
        whole.then_some(Self(grid)).ok_or("a visibility grid doesn't have the size that it states")
    }
}
