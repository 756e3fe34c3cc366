//! Walls, gates and towers, which are square blocks on a grid of their own.

use lockstride::world::{Filter, StructureSpec, UnitId};
use lockstride::{Fx, Seat, Vec2, fx};

use crate::kind::{BUILDINGS, SOLDIERS, team_of};
use crate::{Battle, Kind, Order};

/// Cells along a block's side.
const SIDE: i32 = 2;
/// A block needs one of the builder's units this near,
const BUILDERS_WITHIN: Fx = fx!(16);
/// no enemy soldier this near,
const ENEMIES_BEYOND: Fx = fx!(4);
/// and no keep this near.
const KEEPS_BEYOND: Fx = fx!(8);
/// For each side.
pub(crate) const MAX_BLOCKS: u32 = 500;
pub(crate) const MAX_TOWERS: usize = 32;
/// Its lookout sees over a forest.
const TOWER_HEIGHT: u8 = 6;

/// The cells that a block covers, for `World::block`.
pub(crate) fn cells(centre: Vec2) -> [i32; 4] {
    let [x, y] = block_at(centre).map(|it| it * SIDE);
    [x, y, x + SIDE, y + SIDE]
}

fn block_at(point: Vec2) -> [i32; 2] {
    [point.x, point.y].map(|it| it.to_int() / SIDE)
}

impl Battle {
    /// The centres of the blocks that [`Order::Build`] tries between two points. There are none if
    /// either is off the map, or if they are too far apart.
    pub fn wall_blocks(&self, from: Vec2, to: Vec2) -> impl Iterator<Item = Vec2> + use<> {
        let is_on_map = self.is_on_map(from) && self.is_on_map(to);
        let ends = is_on_map.then(|| [from, to].map(block_at));
        ends.into_iter().flat_map(|[first, last]| {
            let steps = (last[0] - first[0]).abs().max((last[1] - first[1]).abs());
            let count = if steps < Order::MAX_WALL_BLOCKS as i32 { steps + 1 } else { 0 };
            let [first, last] = [first, last].map(|[x, y]| Vec2::from_ints(x, y));
            (0..count).map(move |step| {
                let block = first.lerp(last, Fx::from_ratio(step.into(), steps.max(1).into()));
                let [x, y] = [block.x, block.y].map(|it| it.round().to_int() * SIDE + SIDE / 2);
                Vec2::from_ints(x, y)
            })
        })
    }

    pub(crate) fn build(&mut self, seat: Seat, from: Vec2, to: Vec2) {
        for centre in self.wall_blocks(from, to) {
            if self.may_build(seat, centre) && self.sides[seat.index()].buy(Kind::Wall, 1) == 1 {
                self.raise(seat, Kind::Wall, centre);
            }
        }
    }

    pub(crate) fn erect(&mut self, seat: Seat, kind: Kind, at: Vec2) {
        let Some(centre) = self.wall_blocks(at, at).next() else { return };
        if self.may_erect(seat, kind, centre) && self.sides[seat.index()].buy(kind, 1) == 1 {
            self.raise(seat, kind, centre);
        }
    }

    /// Puts a block on open ground, or in place of the seat's own wall.
    pub(crate) fn raise(&mut self, seat: Seat, kind: Kind, centre: Vec2) {
        if let Some(wall) = self.own_wall_at(seat, centre) {
            self.destroy(wall);
        }
        if !self.has_room_for(seat, kind, centre) {
            return;
        }
        let Some(id) = self.spawn(seat, kind, centre) else { return };
        if kind == Kind::Wall {
            self.world.block(cells(centre));
            return;
        }
        let structure =
            StructureSpec::new(cells(centre)).team(team_of(seat)).sight(kind.traits().sight);
        let structure =
            if kind == Kind::Gate { structure.gate() } else { structure.height(TOWER_HEIGHT) };
        if self.world.place(&structure).is_err() {
            self.destroy(id);
        }
    }

    /// Whether a block of `seat`'s could stand at `centre` now: on open ground, near its own units,
    /// and away from enemy soldiers and from keeps.
    ///
    /// # Panics
    /// If the battle has no such seat.
    pub fn may_build(&self, seat: Seat, centre: Vec2) -> bool {
        self.has_room_for(seat, Kind::Wall, centre) && self.is_building_site(seat, centre)
    }

    /// The same for a gate or a tower, which may also take the place of a block of the seat's own wall.
    ///
    /// # Panics
    /// If the battle has no such seat.
    pub fn may_erect(&self, seat: Seat, kind: Kind, centre: Vec2) -> bool {
        let has_room = match self.own_wall_at(seat, centre) {
            Some(_) => self.is_under_limit(seat, kind),
            None => self.has_room_for(seat, kind, centre),
        };
        matches!(kind, Kind::Gate | Kind::Tower) && has_room && self.is_building_site(seat, centre)
    }

    fn has_room_for(&self, seat: Seat, kind: Kind, centre: Vec2) -> bool {
        let (terrain, [x0, y0, x1, y1]) = (self.terrain_of(seat), cells(centre));
        self.sides[seat.index()].walls < MAX_BLOCKS
            && self.is_under_limit(seat, kind)
            && (y0..y1).all(|y| (x0..x1).all(|x| !terrain.is_wall(x, y)))
            && self.world.structure_at(centre).is_none()
    }

    fn is_under_limit(&self, seat: Seat, kind: Kind) -> bool {
        let own = self.garrisons.iter().filter(|it| self.owner(it.tower) == Some(seat));
        kind != Kind::Tower || own.count() < MAX_TOWERS
    }

    fn is_building_site(&self, seat: Seat, centre: Vec2) -> bool {
        let (world, team) = (&self.world, team_of(seat));
        let enemies = Filter::ANY.enemies_of(team).layers(SOLDIERS);
        self.sides.iter().all(|side| !side.site.is_within(centre, KEEPS_BEYOND))
            && world.nearest(centre, BUILDERS_WITHIN, Filter::ANY.team(team)).is_some()
            && world.nearest(centre, ENEMIES_BEYOND, enemies).is_none()
    }

    fn own_wall_at(&self, seat: Seat, centre: Vec2) -> Option<UnitId> {
        let own = Filter::ANY.team(team_of(seat)).layers(BUILDINGS);
        self.world.nearest(centre, Fx::HALF, own).filter(|&id| self.units.kind(id) == Kind::Wall)
    }
}
