//! Fog of war, as a game uses it.

use lockstride_math::Vec2;

use super::eyes::{Eye, Lookout};
use super::memory::{Memory, Sighting};
use super::squares::Squares;
use crate::map::Cell;
use crate::scale::{CELL, Point, clamp_point};
use crate::{Structure, StructureId, Team, UnitId, World};

/// The squares of the map that one team and its allies see now, and those that they have ever seen.
///
/// A game keeps one for each team that needs it, in its state if its rules use it, and updates it as
/// often as it likes. A square is visible if its centre is within a unit's
/// [sight](crate::UnitSpec::sight) of the centre of the unit's square. Structures see in the same way.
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
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Visibility {
    pub(super) team: Team,
    pub(super) walls_block: bool,
    pub(super) terrain_blocks: bool,
    pub(super) squares: Squares,
    pub(super) memory: Option<Memory>,
}

impl Visibility {
    /// Nothing seen yet, in squares of `square` cells a side (at least 1). Larger ones cost less.
    pub fn new(world: &World, team: Team, square: u8) -> Self {
        let squares = Squares::new(world.terrain(), square.max(1));
        Self { team, walls_block: false, terrain_blocks: false, squares, memory: None }
    }

    /// Makes walls hide what is behind them from units that don't fly. This costs several times more.
    #[must_use]
    pub fn blocked_by_walls(self) -> Self {
        Self { walls_block: true, ..self }
    }

    /// Makes higher ground and [cover](World::set_cover) hide what is behind them from all that
    /// doesn't fly. This costs as much as walls do.
    #[must_use]
    pub fn blocked_by_terrain(self) -> Self {
        Self { terrain_blocks: true, ..self }
    }

    /// Has it keep what the team last saw of [units](Self::last_seen_units), of
    /// [structures](Self::last_seen_structures) and of [the ground](Self::last_seen_cell).
    #[must_use]
    pub fn remembering(mut self) -> Self {
        self.memory.get_or_insert_default();
        self
    }

    /// Works out what is visible now, and adds it to what has been explored.
    pub fn update(&mut self, world: &World) {
        self.update_with(world, &[]);
    }

    /// As [`update`](Self::update), with more sources of sight for this once.
    pub fn update_with(&mut self, world: &World, lookouts: &[Lookout]) {
        let (squares, bodies, terrain) = (&mut self.squares, &world.bodies(), world.terrain());
        let allies = bodies.alliances.of(self.team.number());
        let relief = world.relief().filter(|_| self.terrain_blocks);
        let side = i32::from(squares.side) * CELL;
        let eye = |at: Point, sight: u8, height: u8, flies: bool| Eye {
            row: at[1] / side,
            column: at[0] / side,
            over_walls: !self.walls_block || flies,
            level: relief.filter(|_| !flies).map(|it| it.eyes_at(terrain, at) + i32::from(height)),
            sight,
        };
        squares.visible.fill(0);

        let ours = world.structures().values().filter(|it| allies >> it.team.number() & 1 == 1);
        let towers =
            ours.map(|it| Eye { over_walls: true, ..eye(it.middle(), it.sight, it.height, false) });
        let others = lookouts
            .iter()
            .map(|it| eye(clamp_point(it.at, terrain.last_point()), it.sight, it.height, it.flies));
        let mut eyes: Vec<_> = towers.chain(others).filter(|eye| eye.sight > 0).collect();
        eyes.iter().for_each(|eye| squares.look(eye, terrain, relief));
        for bin in bodies.tiles.bins().filter(|bin| bin.teams & allies != 0) {
            let slots = bin.slots.iter().map(|&slot| slot as usize);
            eyes.clear();
            eyes.extend(
                slots
                    .filter(|&slot| allies >> bodies.team[slot] & 1 == 1 && bodies.sight[slot] > 0)
                    .map(|it| eye(bodies.position(it), bodies.sight[it], 0, bodies.flies(it))),
            );
            eyes.sort_unstable();
            eyes.dedup();
            eyes.iter().for_each(|eye| squares.look(eye, terrain, relief));
        }
        for (explored, visible) in squares.explored.iter_mut().zip(&squares.visible) {
            *explored |= visible;
        }
        if let Some(memory) = &mut self.memory {
            memory.update(world, squares, allies);
        }
    }

    /// Whether `point` was in sight at the last update.
    pub fn is_visible(&self, point: Vec2) -> bool {
        self.squares.sees(point)
    }

    /// Whether `point` was in sight at any update.
    pub fn is_explored(&self, point: Vec2) -> bool {
        self.squares.test(&self.squares.explored, point)
    }

    /// The units of other sides that are in sight or have been, by ascending index. One is forgotten
    /// if it goes in plain view, or when the team comes back to where it was and finds it gone.
    pub fn last_seen_units(&self) -> impl Iterator<Item = &Sighting> {
        self.memory.iter().flat_map(|memory| &memory.units).map(|(sighting, _)| sighting)
    }

    /// One of [`last_seen_units`](Self::last_seen_units).
    pub fn last_seen(&self, id: UnitId) -> Option<&Sighting> {
        let units = &self.memory.as_ref()?.units;
        let index = units.binary_search_by_key(&id.index(), |(it, _)| it.unit.index()).ok()?;
        Some(&units[index].0).filter(|it| it.unit == id)
    }

    /// The team's and its allies' structures, and all others as it last saw them, by ascending index.
    /// One that has been demolished is listed until its ground is seen again.
    pub fn last_seen_structures(&self) -> impl Iterator<Item = (StructureId, &Structure)> {
        self.memory.iter().flat_map(|memory| &memory.structures).map(|(id, it)| (*id, it))
    }

    /// A cell of the `world` as the team last saw it, with the walls and kinds of then. None if
    /// it is unexplored, or if this isn't [remembering](Self::remembering).
    pub fn last_seen_cell(&self, world: &World, x: i32, y: i32) -> Option<Cell> {
        let memory = self.memory.as_ref().filter(|_| self.is_explored(Vec2::from_ints(x, y)))?;
        let map = world.unedited_terrain().unwrap_or(world.terrain());
        let own = (map.kind(x, y), map.is_wall(x, y));
        let (kind, is_wall) = memory.cells.get(&[x as u16, y as u16]).copied().unwrap_or(own);
        let cell = if is_wall { Cell::wall(kind) } else { Cell::ground(kind) };
        Some(cell.at_elevation(map.elevation(x, y)))
    }

    /// The number of squares across and down.
    pub fn size(&self) -> [u32; 2] {
        [self.squares.columns.into(), self.squares.rows.into()]
    }

    /// One byte for each square, row by row, for a texture: 255 if it is visible, 128 if it is only
    /// explored, and otherwise 0.
    pub fn texels(&self) -> impl Iterator<Item = u8> + '_ {
        let grid = &self.squares;
        (0..usize::from(grid.rows)).flat_map(move |row| {
            (0..usize::from(grid.columns)).map(move |column| {
                let bit = |bits: &[u64]| (bits[grid.word(column, row)] >> (column % 64) & 1) as u8;
                bit(&grid.visible) * 127 + bit(&grid.explored) * 128
            })
        })
    }
}
