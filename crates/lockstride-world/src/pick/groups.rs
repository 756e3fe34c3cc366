//! The selections that one seat has lately ordered about.

use lockstride_state::{Column, IdSet, snapshot};
use serde::{Deserialize, Serialize};

use super::{Base, Pick, Region};
use crate::{Unit, UnitId, World};

/// A pick refers only to so many of the latest groups that its sender sees: ten control groups, and two more.
const RECENT: usize = 12;
/// The rest of the room is for those that picks on their way make.
const MOST: usize = 2 * RECENT;
/// A pick that is shorter than this isn't worth a group.
const SHORT_BYTES: usize = 32;

/// One seat's latest selections. A game keeps one for each seat in its state, so that an order for
/// thousands takes a few bytes, and still reaches exactly the units that the player selected.
///
/// ```
/// use lockstride_math::{Vec2, fx};
/// use lockstride_state::snapshot;
/// use lockstride_world::{Groups, Region, UnitSpec, World, map::Map};
///
/// let mut world = World::new(&Map::from_fn(64, 64, |_, _| true)?);
/// let mut groups = Groups::default();
/// for n in 0..3000 {
///     world.spawn(Vec2::from_ints(n * 37 % 61, n * 13 % 59), &UnitSpec::new(fx!(0.3), fx!(2)))?;
/// }
/// let selected: Vec<_> = world.positions().filter(|it| it.1.x < fx!(30)).map(|it| it.0).collect();
///
/// // When the player selects, one command has the rules gather about the same units.
/// let boxed = groups.gather([(Region::Box(Vec2::ZERO, Vec2::from_ints(29, 64)), 0)]);
/// groups.resolve(&world, &boxed, |_, _| true);
///
/// // Orders then carry only the difference.
/// let pick = groups.pick(&world, selected.iter().copied());
/// assert!(snapshot::to_vec(&pick)?.len() < 16);
/// assert_eq!(groups.resolve(&world, &pick, |_, _| true), selected);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Groups {
    /// The one that was last made or used is the last.
    kept: Vec<Group>,
    /// The next serial.
    count: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Group {
    /// A hash of its members, so that no pick can take another group for it.
    key: u32,
    serial: u32,
    /// The bytes of an `IdSet`, which a snapshot then only copies.
    members: Column<u8>,
}

impl Groups {
    /// The shortest pick of exactly these units. It holds however late it runs, if this is the
    /// sender's confirmed state, and the seat's commands run in the order that they were made.
    pub fn pick(&self, world: &World, units: impl IntoIterator<Item = UnitId>) -> Pick {
        let listed = Pick::new(world, units);
        if bytes_of(&listed).len() < SHORT_BYTES {
            return listed;
        }
        let (units, seen) = (listed.changes.to_vec(world), Some(self.count));
        let near = self.kept.iter().rev().take(RECENT).filter_map(|group| {
            let changes = differences(&group.members(world)?, &units);
            let base = Base::Group(group.key);
            (changes.len() < units.len()).then(|| Pick {
                base,
                changes: IdSet::new(world, changes),
                seen,
            })
        });
        let listed = Pick { seen, ..listed };
        near.fold(listed, |best, pick| std::cmp::min_by_key(best, pick, |it| bytes_of(it).len()))
    }

    /// As [`Pick::within`], and the units become a group for later picks to start from.
    pub fn gather(&self, regions: impl IntoIterator<Item = (Region, u32)>) -> Pick {
        Pick { seen: Some(self.count), ..Pick::within(regions) }
    }

    /// The units of a pick that still exist, by ascending index. Call it in the rules, once for each
    /// of the seat's picks, and then check that the units are the seat's to command.
    ///
    /// `is_meant` is asked about each unit in a region, with that region's number. Regions take
    /// a look at every unit of the world, so a game limits how many picks a seat may send.
    pub fn resolve(
        &mut self,
        world: &World,
        pick: &Pick,
        mut is_meant: impl FnMut(UnitId, u32) -> bool,
    ) -> Vec<UnitId> {
        let mut base = Vec::new();
        match &pick.base {
            Base::Nobody => {}
            Base::Group(key) => {
                let group = self.kept.iter().find(|group| group.key == *key);
                let Some(members) = group.and_then(|it| it.members(world)) else { return base };
                base = members;
            }
            Base::Regions(regions) => {
                let regions = &regions[..regions.len().min(Pick::MAX_REGIONS)];
                // For thousands, looking at all is quicker than sorting what the tiles give.
                for (id, at) in world.positions() {
                    if regions
                        .iter()
                        .any(|&(region, number)| region.contains(at) && is_meant(id, number))
                    {
                        base.push(id);
                    }
                }
            }
        }
        let units = differences(&base, &pick.changes.to_vec(world));
        match (pick.seen, &pick.base) {
            (None, _) => {}
            // Without its dead it would be another group, and push an older one out.
            (Some(seen), Base::Group(key)) if pick.changes.is_empty() => {
                let used = self.kept.iter().find(|it| it.key == *key).map(|it| it.members.clone());
                used.into_iter().for_each(|members| self.keep(members, seen));
            }
            (Some(seen), _) => {
                self.keep(bytes_of(&IdSet::new(world, units.iter().copied())).into(), seen)
            }
        }
        units
    }

    /// Makes these the latest group, and drops those that no pick on its way can refer to.
    fn keep(&mut self, members: Column<u8>, seen: u32) {
        let known = self.kept.iter().take_while(|group| group.serial < seen).count();
        let key = snapshot::hash(&members) as u32;
        self.kept.drain(..known.saturating_sub(RECENT));
        self.kept.retain(|group| group.members != members);
        if self.kept.len() < MOST && self.kept.iter().all(|group| group.key != key) {
            self.kept.push(Group { key, serial: self.count, members });
            self.count = self.count.saturating_add(1);
        }
    }
}

impl Group {
    fn members(&self, world: &World) -> Option<Vec<UnitId>> {
        snapshot::read::<IdSet<Unit>>(&self.members).ok().map(|members| members.to_vec(world))
    }
}

fn bytes_of(value: &impl Serialize) -> Vec<u8> {
    snapshot::to_vec(value).expect("picks and sets are plain data")
}

/// Those that are in just one of two ascending lists.
fn differences(a: &[UnitId], b: &[UnitId]) -> Vec<UnitId> {
    let mut both = [a, b].concat();
    both.sort();
    both.chunk_by(UnitId::eq).filter(|same| same.len() == 1).map(|same| same[0]).collect()
}
