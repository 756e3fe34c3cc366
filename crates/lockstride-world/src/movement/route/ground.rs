//! The ground as it stands: the map with its edits, its gates and the movement classes.
//!
//! Each class and team finds other cells open, and so has [`Walls`] of its own. Those are made when
//! first needed, and follow every edit from then on.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::body::{Body, Mover};
use super::overlay::Overlay;
use super::walls::Walls;
use crate::class::{FULL_SHARE, MAX_CLASSES, Mobility};
use crate::error::ensure;
use crate::map::{BitGrid, ByteGrid, Map};
use crate::nav::geometry::{Area, Cell, cell_of};
use crate::nav::{Terrain, terrain};
use crate::scale::Point;
use crate::shared::Shared;
use crate::teams::Alliances;
use crate::{AttachError, ClassError, ClassId, Team};

/// Clones share all that is derived.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Ground {
    map_digest: u64,
    /// The cells that differ from the map, by their column of words and their row.
    changed: Shared<BTreeMap<[u16; 2], u64>>,
    kinds: Overlay,
    /// A gate's value is its team plus one.
    gates: Overlay,
    /// From class 1 on.
    classes: Shared<Vec<Mobility>>,
    /// Those that stop everybody.
    #[serde(skip, default = "nowhere")]
    pub(crate) walls: Walls,
    /// Those of the map alone.
    #[serde(skip, default = "nowhere")]
    unedited: Walls,
    #[serde(skip)]
    gate_cells: Gates,
    /// From class 0 on.
    #[serde(skip)]
    views: Vec<Views>,
    /// By class from 0 on and by kind, with forbidden kinds at full speed. Empty if all are.
    #[serde(skip)]
    shares: Shared<Vec<[u16; 256]>>,
}

/// The walls of one class.
#[derive(Clone, Default)]
struct Views {
    /// With every gate open. Class 0 has the ground's own.
    common: OnceLock<Box<Walls>>,
    /// Empty while there is no gate.
    by_team: Vec<OnceLock<Box<Walls>>>,
    unedited: OnceLock<Box<Walls>>,
}

#[derive(Clone)]
struct Gates {
    owners: ByteGrid,
    alliances: Shared<Alliances>,
}

impl Gates {
    fn admits(&self, team: u8, owner: u8) -> bool {
        owner == 0 || self.alliances.of(team) >> (owner - 1) & 1 == 1
    }
}

impl Default for Gates {
    fn default() -> Self {
        Self { owners: ByteGrid::zeros(1, 1), alliances: Shared::new(Alliances::new()) }
    }
}

fn nowhere() -> Walls {
    Walls::new(terrain::placeholder())
}

impl Ground {
    pub(crate) fn new(map: &Map) -> Self {
        let walls = Walls::new(Terrain::new(map));
        let owners = ByteGrid::zeros(map.width() as i32, map.height() as i32);
        Self {
            map_digest: map.digest(),
            changed: Shared::default(),
            kinds: Overlay::default(),
            gates: Overlay::default(),
            classes: Shared::default(),
            unedited: walls.clone(),
            walls,
            gate_cells: Gates { owners, alliances: Shared::new(Alliances::new()) },
            views: vec![Views::default()],
            shares: Shared::default(),
        }
    }

    #[inline]
    pub(crate) fn terrain(&self) -> &Terrain {
        &self.walls.terrain
    }

    #[inline]
    pub(crate) fn walls_for(&self, body: Body) -> &Walls {
        self.walls_of(body.mover)
    }

    #[inline]
    pub(crate) fn walls_of(&self, mover: Mover) -> &Walls {
        match self.views[usize::from(mover.class)].by_team.get(usize::from(mover.team)) {
            Some(walls) => walls.get_or_init(|| self.with_gates_shut(mover)),
            None => self.common_walls(mover.class),
        }
    }

    /// The walls of the map alone, if they aren't the present ones.
    pub(crate) fn unedited(&self, class: u8) -> Option<&Walls> {
        let is_edited =
            !(self.changed.is_empty() && self.kinds.is_empty() && self.gates.is_empty());
        is_edited
            .then(|| self.of_class(class, &self.unedited, &self.views[usize::from(class)].unedited))
    }

    /// Whether all units find the same walls.
    #[inline]
    pub(crate) fn is_same_for_all(&self) -> bool {
        self.classes.is_empty() && !self.has_gates()
    }

    #[inline]
    pub(super) fn has_gates(&self) -> bool {
        !self.gates.is_empty()
    }

    #[inline]
    pub(crate) fn has_slow_ground(&self) -> bool {
        !self.shares.is_empty()
    }

    /// The share of its speed that a unit walks at, out of [`FULL_SHARE`].
    #[inline]
    pub(crate) fn share(&self, class: u8, at: Point) -> u16 {
        let kind = self.terrain().kinds().get(cell_of(at));
        self.shares.get(usize::from(class)).map_or(FULL_SHARE, |shares| shares[usize::from(kind)])
    }

    /// The same by class and kind, if the ground [has slow kinds](Self::has_slow_ground).
    #[inline]
    pub(crate) fn shares(&self) -> &[[u16; 256]] {
        &self.shares
    }

    /// None for class 0.
    #[inline]
    fn class(&self, class: u8) -> Option<&Mobility> {
        self.classes.get(usize::from(class).wrapping_sub(1))
    }

    /// Those from class 1 on.
    pub(super) fn classes(&self) -> &[Mobility] {
        &self.classes
    }

    pub(crate) fn check_class(&self, class: ClassId) -> Result<(), ClassError> {
        let is_known = usize::from(class.number()) <= self.classes.len();
        if is_known { Ok(()) } else { Err(ClassError::Unknown(class)) }
    }

    pub(super) fn add_class(&mut self, class: &Mobility) -> Result<ClassId, ClassError> {
        if self.classes.len() == MAX_CLASSES {
            return Err(ClassError::Full);
        }
        self.classes.edit().push(class.clone());
        self.list_shares();
        self.fit_views();
        Ok(ClassId::new(self.classes.len() as u8))
    }

    pub(crate) fn gate(&self, cell: Cell) -> Option<Team> {
        self.gate_cells.owners.get(cell).checked_sub(1).map(Team::new)
    }

    /// Rectangles that cover a team's gates.
    pub(super) fn gates_of(&self, team: Team) -> Vec<Area> {
        self.gates.areas(|owner| owner == team.number() + 1)
    }

    /// Opens or blocks cells. Gives the area within the map, if any of it changed.
    pub(super) fn edit(&mut self, area: Area, open: bool) -> Option<Area> {
        let record = |word: [i32; 2], flips: u64| {
            let (changed, word) = (self.changed.edit(), word.map(|it| it as u16));
            match changed.remove(&word).unwrap_or(0) ^ flips {
                0 => {}
                differing => drop(changed.insert(word, differing)),
            }
        };
        let area = self.walls.terrain.edit(area, open, record)?;
        self.walls.follow_edit(area);
        self.refresh_views(area);
        Some(area)
    }

    /// The `cells` are on the map.
    pub(super) fn set_kind(&mut self, cells: Area, kind: u8) {
        let mut kinds = self.terrain().kinds().clone();
        cells.ys().for_each(|y| kinds.fill(y, cells.xs(), kind));
        self.kinds.record(Some(self.unedited.terrain.kinds()), &kinds, cells);
        let views =
            self.views.iter_mut().flat_map(|it| it.by_team.iter_mut().chain([&mut it.common]));
        let views = views.filter_map(|it| it.get_mut().map(Box::as_mut));
        views.chain([&mut self.walls]).for_each(|walls| walls.set_kinds(&kinds, cells));
        self.refresh_views(cells);
    }

    /// The `cells` are on the map.
    pub(super) fn set_gate(&mut self, cells: Area, team: Option<Team>) {
        let (owners, owner) = (&mut self.gate_cells.owners, team.map_or(0, |it| it.number() + 1));
        cells.ys().for_each(|y| owners.fill(y, cells.xs(), owner));
        self.gates.record(None, owners, cells);
        self.fit_views();
        self.refresh_views(cells);
    }

    /// Takes alliances that make a difference only to `gates`.
    pub(super) fn set_alliances(&mut self, alliances: &Alliances, gates: &[Area]) {
        self.gate_cells.alliances = Shared::new(alliances.clone());
        gates.iter().for_each(|&cells| self.refresh_views(cells));
    }

    #[inline]
    fn common_walls(&self, class: u8) -> &Walls {
        self.of_class(class, &self.walls, &self.views[usize::from(class)].common)
    }

    #[inline]
    fn of_class<'a>(
        &self,
        class: u8,
        walls: &'a Walls,
        made: &'a OnceLock<Box<Walls>>,
    ) -> &'a Walls {
        match self.class(class) {
            None => walls,
            Some(class) => {
                made.get_or_init(|| Box::new(Walls::new(walls.terrain.for_mobility(class))))
            }
        }
    }

    #[cold]
    fn with_gates_shut(&self, Mover { class, team }: Mover) -> Box<Walls> {
        let mut walls = self.common_walls(class).clone();
        for cells in self.gates.areas(|owner| !self.gate_cells.admits(team, owner)) {
            walls.rewrite(cells, &|_| false);
        }
        Box::new(walls)
    }

    fn list_shares(&mut self) {
        if self.classes.iter().any(Mobility::is_slowed) {
            let of = |class: &Mobility| {
                std::array::from_fn(|kind| match class.share(kind as u8) {
                    0 => FULL_SHARE,
                    share => share,
                })
            };
            self.shares = Shared::new(
                [[FULL_SHARE; 256]].into_iter().chain(self.classes.iter().map(of)).collect(),
            );
        }
    }

    fn fit_views(&mut self) {
        let teams = if self.has_gates() { Team::COUNT.into() } else { 0 };
        self.views.resize_with(self.classes.len() + 1, Views::default);
        self.views.iter_mut().for_each(|it| it.by_team.resize_with(teams, OnceLock::new));
    }

    fn refresh_views(&mut self, cells: Area) {
        let (terrain, gates) = (&self.walls.terrain, &self.gate_cells);
        let classes = [None].into_iter().chain(self.classes.iter().map(Some));
        for (views, class) in self.views.iter_mut().zip(classes) {
            let is_open =
                |cell| class.map_or(terrain.bits().get(cell), |it| terrain.admits(it, cell));
            if let Some(walls) = views.common.get_mut() {
                walls.rewrite(cells, &is_open);
            }
            for (team, walls) in (0..).zip(&mut views.by_team) {
                if let Some(walls) = walls.get_mut() {
                    walls.rewrite(cells, &|it| {
                        is_open(it) && gates.admits(team, gates.owners.get(it))
                    });
                }
            }
        }
    }

    /// Makes the walls those of `terrain`, which is of the same map. The world is a new one.
    pub(super) fn copy(&mut self, terrain: &Terrain) {
        let (old, new) = (self.unedited.terrain.bits(), terrain.bits());
        let words = Area { min: [0, 0], end: [old.width() / 64 + 1, old.height()] };
        let flips = words.cells().map(|[word, y]| {
            ([word as u16, y as u16], old.row(y)[word as usize] ^ new.row(y)[word as usize])
        });
        self.changed = Shared::new(flips.filter(|&(_, flips)| flips != 0).collect());
        self.walls = Walls::new(self.unedited.terrain.with_walls(Arc::clone(new)));
    }

    /// Checks edits that were read, and makes them to `map`. The `alliances` are valid.
    pub(crate) fn restore(&mut self, map: &Map, alliances: &Alliances) -> Result<(), AttachError> {
        if self.map_digest != map.digest() {
            return Err(AttachError::OtherMap { stored: self.map_digest, given: map.digest() });
        }
        let Self { changed, kinds, gates, classes, .. } = self.clone();
        *self = Self { changed, kinds, gates, classes, ..Self::new(map) };
        let are_valid =
            self.classes.len() <= MAX_CLASSES && self.classes.iter().all(Mobility::is_valid);
        ensure(are_valid, "a movement class is out of range")?;
        self.list_shares();
        let owners = self.gates.applied_to(&self.gate_cells.owners);
        let owners = owners.filter(|it| it.values().all(|owner| owner <= Team::COUNT));
        let owners = owners.ok_or(AttachError::Damaged("the gates"))?;
        self.gate_cells = Gates { owners, alliances: Shared::new(alliances.clone()) };
        self.fit_views();

        let all = Area::of(map.bits());
        if !self.changed.is_empty() {
            let mut open = BitGrid::clone(map.bits());
            for (&[word, y], &flips) in self.changed.iter() {
                let on_map = all.ys().contains(&y.into())
                    && flips & !BitGrid::mask(word.into(), all.xs()) == 0;
                ensure(on_map && flips != 0, "the edits to the map")?;
                open.row_mut(y.into())[usize::from(word)] ^= flips;
            }
            self.walls = Walls::new(self.terrain().with_walls(Arc::new(open)));
        }
        let kinds = self.kinds.applied_to(map.kinds());
        self.walls.set_kinds(&kinds.ok_or(AttachError::Damaged("the edits to the kinds"))?, all);
        Ok(())
    }
}

impl fmt::Debug for Ground {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.terrain().fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use lockstride_math::Rng;

    use super::super::body::Gauge;
    use super::*;

    #[test]
    fn the_room_that_edits_leave_is_that_of_a_map_made_with_them() {
        for seed in 0..20 {
            let mut rng = Rng::new(seed);
            let map = Map::from_fn(70, 40, |_, _| !rng.odds(1, 30)).unwrap();
            let (mut ground, gauges) = (Ground::new(&map), [2, 5, 10, 64].map(Gauge));
            gauges.iter().for_each(|&gauge| _ = ground.walls.lattice(gauge));
            for _ in 0..12 {
                let min = [rng.range(-2..70), rng.range(-2..40)];
                ground.edit(Area { min, end: min.map(|it| it + rng.range(1..6)) }, rng.odds(1, 2));
            }
            let mut fresh = ground.clone();
            fresh.restore(&map, &Alliances::new()).unwrap();
            for gauge in gauges {
                let [edited, fresh] = [&ground, &fresh].map(|it| it.walls.lattice(gauge).room);
                assert!(edited.rows == fresh.rows && edited.columns == fresh.columns, "{seed}");
            }
        }
    }
}
