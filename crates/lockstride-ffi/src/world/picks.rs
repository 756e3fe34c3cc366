//! Small orders: naming thousands of units in a few bytes of a command.

use lockstride::Fx;
use lockstride::world::{Groups, Pick, Region};

use super::codec::{decode, encode};
use super::crowd::Crowd;
use super::{from_unit, read_units};
use crate::error::{Failure, Fallible, LsResult};
use crate::handles::{Kind, ask, call, copy, create, with};
use crate::memory::{array, fill, output};
use crate::{LsBool, LsBytes, LsFx, LsHandle, LsUnit, LsVec2, LsWorld};

/// One seat's latest selections. Keep one for each seat in the state, and save, load, copy and list it
/// with that. A **pick** is the bytes in a command that name its units: it lists them, or names regions,
/// or says how they differ from one of these groups.
pub type LsGroups = LsHandle;

/// The most regions that a pick has.
pub const LS_MAX_REGIONS: u32 = 4;
/// A region between two opposite corners.
pub const LS_REGION_BOX: u32 = 0;
/// A region round a centre.
pub const LS_REGION_CIRCLE: u32 = 1;

/// A part of the map, edges included.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsRegion {
    /// One of `LS_REGION_*`.
    pub shape: u32,
    /// The game's own number for whom it means there, such as a bit for each kind of unit.
    pub number: u32,
    /// A box's corner, or a circle's centre.
    pub at: LsVec2,
    /// A box's opposite corner.
    pub opposite: LsVec2,
    /// A circle's radius.
    pub radius: LsFx,
}

/// A unit in one of a pick's regions.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsCandidate {
    /// Who is there.
    pub unit: LsUnit,
    /// The region's number.
    pub number: u32,
    /// Whether the pick means it. It comes as 1, for the game to clear.
    pub is_meant: LsBool,
}

/// Makes one that has no group yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_groups_create(groups: *mut LsGroups) -> LsResult {
    create(groups, || Ok(Selections::default()))
}

/// Lends the shortest pick of exactly these units, until the next call on the groups. It holds however
/// late it runs, if the groups and the world are the sender's confirmed ones, and the seat's picks are
/// sent in the order that they were made.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_groups_pick(
    groups: LsGroups,
    world: LsWorld,
    units: *const LsUnit,
    count: usize,
    pick: *mut LsBytes,
) -> LsResult {
    ask(groups, pick, |Selections { groups, bytes, .. }: &mut Selections| {
        let units = read_units(units, count)?;
        with(world, |crowd: &mut Crowd| encode(&groups.pick(&crowd.world, units), bytes))
    })
}

/// Lends a pick of whoever is in any of these regions when the command runs, until the next call on
/// the groups. Those units become a group, for later picks to start from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_groups_gather(
    groups: LsGroups,
    regions: *const LsRegion,
    count: usize,
    pick: *mut LsBytes,
) -> LsResult {
    ask(groups, pick, |Selections { groups, bytes, .. }: &mut Selections| {
        encode(&groups.gather(read_regions(regions, count)?), bytes)
    })
}

/// Lends a pick that lists these units and makes no group, until the world next packs or picks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_pick_units(
    world: LsWorld,
    units: *const LsUnit,
    count: usize,
    pick: *mut LsBytes,
) -> LsResult {
    ask(world, pick, |Crowd { world, packed, .. }: &mut Crowd| {
        encode(&Pick::new(world, read_units(units, count)?), packed)
    })
}

/// The same for whoever is in any of these regions when the command runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_pick_within(
    world: LsWorld,
    regions: *const LsRegion,
    count: usize,
    pick: *mut LsBytes,
) -> LsResult {
    ask(world, pick, |Crowd { packed, .. }: &mut Crowd| {
        encode(&Pick::within(read_regions(regions, count)?), packed)
    })
}

/// Gives each unit in each of a pick's regions, for the rules to say which are meant. That takes a
/// look at every unit, so limit how many picks a seat may send. The bytes may come from anyone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_world_pick_candidates(
    world: LsWorld,
    pick: *const u8,
    len: usize,
    candidates: *mut LsCandidate,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(world, |Crowd { world, .. }: &mut Crowd| {
        let (pick, mut found): (Pick, _) = (decode("pick", pick, len)?, Vec::new());
        if pick.listed().is_none() {
            // A unit that is not meant is asked about again for its next region.
            Groups::default().resolve(world, &pick, |unit, number| {
                found.push(LsCandidate { unit: from_unit(Some(unit)), number, is_meant: 1 });
                false
            });
        }
        fill((candidates, capacity, count), found.into_iter())
    })
}

/// Lends the units of a pick that still exist, by ascending slot, until the next `ls_groups_resolve`.
/// It changes the groups, so call it in the rules, once for each of the seat's picks. Then check that
/// the units are the seat's to command. The bytes may come from anyone.
///
/// `candidates` are all that `ls_world_pick_candidates` has just given, in their order. Only those that
/// are meant count in a region.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_groups_resolve(
    groups: LsGroups,
    world: LsWorld,
    pick: *const u8,
    len: usize,
    candidates: *const LsCandidate,
    candidate_count: usize,
    units: *mut *const LsUnit,
    count: *mut usize,
) -> LsResult {
    call(groups, |Selections { groups, resolved, .. }: &mut Selections| {
        let units = output("the place for the units", units)?.write(std::ptr::null());
        let count = output("the place for the count", count)?.write(0);
        let pick: Pick = decode("pick", pick, len)?;
        let mut answers = array("the candidates", candidates, candidate_count)?.iter();
        with(world, |crowd: &mut Crowd| {
            let found = groups.resolve(&crowd.world, &pick, |unit, number| {
                let asked = (from_unit(Some(unit)), number);
                answers.find(|it| (it.unit, it.number) == asked).is_some_and(|it| it.is_meant != 0)
            });
            resolved.clear();
            resolved.extend(found.into_iter().map(Some).map(from_unit));
            (*units, *count) = (resolved.as_ptr(), resolved.len());
            Ok(())
        })
    })
}

/// Lends its exact state, until the next call on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_groups_save(groups: LsGroups, bytes: *mut LsBytes) -> LsResult {
    ask(groups, bytes, |Selections { groups, bytes, .. }: &mut Selections| encode(groups, bytes))
}

/// Makes one from the bytes of `ls_groups_save`. They may come from anyone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_groups_load(
    data: *const u8,
    len: usize,
    groups: *mut LsGroups,
) -> LsResult {
    create(groups, || Ok(Selections { groups: decode("groups", data, len)?, ..Default::default() }))
}

/// Makes `to` equal to another, for `LS_REQUEST_COPY`.
#[unsafe(no_mangle)]
pub extern "C" fn ls_groups_copy(to: LsGroups, from: LsGroups) -> LsResult {
    copy(to, from, |to: &mut Selections, from| to.groups.clone_from(&from.groups))
}

#[derive(Default)]
struct Selections {
    groups: Groups,
    bytes: Vec<u8>,
    resolved: Vec<LsUnit>,
}

impl Kind for Selections {
    const NAME: &str = "LsGroups";
}

const _: () = assert!(LS_MAX_REGIONS as usize == Pick::MAX_REGIONS);

unsafe fn read_regions(regions: *const LsRegion, count: usize) -> Fallible<Vec<(Region, u32)>> {
    if count > Pick::MAX_REGIONS {
        let message = format!("there are {count} regions, and the limit is {LS_MAX_REGIONS}");
        return Err(Failure::argument(message));
    }
    let read = |it: &LsRegion| match it.shape {
        LS_REGION_BOX => Ok((Region::Box(it.at.into(), it.opposite.into()), it.number)),
        LS_REGION_CIRCLE => Ok((Region::Circle(it.at.into(), Fx::from_raw(it.radius)), it.number)),
        shape => Err(Failure::unknown("LS_REGION", shape)),
    };
    array("the regions", regions, count)?.iter().map(read).collect()
}
