//! What a team last saw of others' units, of structures and of the ground.

use std::collections::BTreeMap;

use lockstride_math::Vec2;
use serde::{Deserialize, Serialize};

use super::squares::Squares;
use crate::nav::Terrain;
use crate::scale::to_vec2;
use crate::{Structure, StructureId, Team, UnitId, World};

/// A unit as a team last saw it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sighting {
    /// Who it was. It may have been removed since.
    pub unit: UnitId,
    /// Whose it was.
    pub team: Team,
    /// Where it was.
    pub position: Vec2,
    /// How many updates ago that was. It is 0 for a unit in sight.
    pub age: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Memory {
    /// By ascending index, each with whether its position was in sight at the last update.
    pub(super) units: Vec<(Sighting, bool)>,
    /// By ascending index, and then generation.
    pub(super) structures: Vec<(StructureId, Structure)>,
    /// The kind of each cell that was seen to differ from the map, and whether it was wall.
    pub(super) cells: BTreeMap<[u16; 2], (u8, bool)>,
}

impl Memory {
    pub(super) fn is_valid(&self) -> bool {
        self.units.is_sorted_by(|a, b| a.0.unit.index() < b.0.unit.index())
            && self.structures.is_sorted_by(|a, b| key(a.0) < key(b.0))
    }

    pub(super) fn update(&mut self, world: &World, squares: &Squares, allies: u64) {
        self.update_units(world, squares, allies);
        self.update_structures(world, squares, allies);
        self.cells.retain(|&[x, y], _| !squares.sees(Vec2::from_ints(x.into(), y.into())));
        let Some(map) = world.unedited_terrain() else { return };
        for [x, y] in squares.visible_cells().flat_map(|it| it.within(map.bits()).cells()) {
            let of = |terrain: &Terrain| (terrain.kind(x, y), terrain.is_wall(x, y));
            if of(world.terrain()) != of(map) {
                self.cells.insert([x as u16, y as u16], of(world.terrain()));
            }
        }
    }

    fn update_units(&mut self, world: &World, squares: &Squares, allies: u64) {
        let bodies = world.bodies();
        let is_ours = |team: Team| allies >> team.number() & 1 == 1;
        self.units.retain_mut(|(sighting, was_watched)| {
            let (is_watched, now) =
                (squares.sees(sighting.position), world.position(sighting.unit));
            let is_seen = now.is_some_and(|at| squares.sees(at));
            // It has died or gone indoors in plain view, or the team has come back to look.
            let is_gone = is_watched && (!*was_watched || sighting.age == 0 && now.is_none());
            sighting.age = sighting.age.saturating_add(1);
            *was_watched = is_watched;
            !(is_seen || is_gone || is_ours(sighting.team))
        });
        let others = bodies.tiles.bins().filter(|bin| bin.teams & !allies != 0);
        self.units.extend(others.flat_map(|bin| &bin.slots).filter_map(|&slot| {
            let slot = slot as usize;
            let (team, position) = (Team::new(bodies.team[slot]), to_vec2(bodies.position(slot)));
            (!is_ours(team) && squares.sees(position))
                .then(|| (Sighting { unit: bodies.id(slot), team, position, age: 0 }, true))
        }));
        // A unit in sight replaces an earlier one of its slot, which bounds the list.
        self.units.sort_unstable_by_key(|(it, _)| (it.unit.index(), it.age));
        self.units.dedup_by_key(|(it, _)| it.unit.index());
    }

    fn update_structures(&mut self, world: &World, squares: &Squares, allies: u64) {
        let is_known =
            |it: &Structure| allies >> it.team.number() & 1 == 1 || squares.sees_any(it.cells());
        self.structures
            .retain(|(id, old)| !is_known(old) && !world.structure(*id).is_some_and(is_known));
        let known = world.structures().iter().filter(|(_, it)| is_known(it));
        self.structures.extend(known.map(|(id, it)| (id, *it)));
        self.structures.sort_unstable_by_key(|(id, _)| key(*id));
    }
}

fn key(id: StructureId) -> (u32, u32) {
    (id.index(), id.generation())
}
