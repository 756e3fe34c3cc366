//! What a team sees, for fog of war.

use lockstride::world::Visibility;

use super::codec::{decode, encode};
use super::crowd::{Crowd, to_team};
use crate::error::LsResult;
use crate::handles::{self, Kind, ask, call, create, with};
use crate::memory::{array, fill, output, outputs};
use crate::types::narrow;
use crate::{LsBool, LsBytes, LsHandle, LsVec2, LsWorld};

/// The squares of a map that one team and its allies see now, and those that they have ever seen.
/// It belongs in a game's state if the rules use it.
pub type LsVisibility = LsHandle;

/// It has never been in sight.
pub const LS_VISIBILITY_HIDDEN: u8 = 0;
/// It has been in sight at some update, but not at the last.
pub const LS_VISIBILITY_EXPLORED: u8 = 128;
/// It was in sight at the last update.
pub const LS_VISIBILITY_VISIBLE: u8 = 255;

/// Makes one in which nothing is seen yet, in squares of 1 to 255 cells a side; larger ones cost
/// less. If walls block, they hide what is behind them from units that don't fly, at several times the cost.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_visibility_create(
    world: LsWorld,
    team: u32,
    square: u32,
    walls_block: LsBool,
    visibility: *mut LsVisibility,
) -> LsResult {
    create(visibility, || {
        let (team, square) = (to_team(team)?, narrow("a square's side", square)?);
        let seen =
            with(world, |crowd: &mut Crowd| Ok(Visibility::new(&crowd.world, team, square)))?;
        Ok(Seen::new(if walls_block == 0 { seen } else { seen.blocked_by_walls() }))
    })
}

/// Works out what is visible now, and adds it to what has been explored.
#[unsafe(no_mangle)]
pub extern "C" fn ls_visibility_update(visibility: LsVisibility, world: LsWorld) -> LsResult {
    call(visibility, |Seen { seen, .. }: &mut Seen| {
        with(world, |crowd: &mut Crowd| {
            seen.update(&crowd.world);
            Ok(())
        })
    })
}

/// Gives one of `LS_VISIBILITY_*` for each of `count` points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_visibility_at(
    visibility: LsVisibility,
    points: *const LsVec2,
    count: usize,
    values: *mut u8,
) -> LsResult {
    call(visibility, |Seen { seen, .. }: &mut Seen| {
        let points = array("the points", points, count)?;
        for (&point, place) in points.iter().zip(outputs("the values", values, count)?) {
            place.write(match point.into() {
                point if seen.is_visible(point) => LS_VISIBILITY_VISIBLE,
                point if seen.is_explored(point) => LS_VISIBILITY_EXPLORED,
                _ => LS_VISIBILITY_HIDDEN,
            });
        }
        Ok(())
    })
}

/// Gives the number of squares across and down.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_visibility_size(
    visibility: LsVisibility,
    columns: *mut u32,
    rows: *mut u32,
) -> LsResult {
    call(visibility, |Seen { seen, .. }: &mut Seen| {
        output("the place for the columns", columns)?.write(seen.size()[0]);
        output("the place for the rows", rows)?.write(seen.size()[1]);
        Ok(())
    })
}

/// Gives one of `LS_VISIBILITY_*` for each square, row by row, as for a texture.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_visibility_texels(
    visibility: LsVisibility,
    texels: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(visibility, |Seen { seen, .. }: &mut Seen| {
        let ([columns, rows], mut all) = (seen.size(), seen.texels());
        fill((texels, capacity, count), (0..columns * rows).map(|_| all.next().unwrap_or_default()))
    })
}

/// Lends its exact state, until the next `ls_visibility_save`. The bytes start with their version.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_visibility_save(
    visibility: LsVisibility,
    bytes: *mut LsBytes,
) -> LsResult {
    ask(visibility, bytes, |Seen { seen, saved }: &mut Seen| encode(seen, saved))
}

/// Makes one from the bytes of `ls_visibility_save`. They may come from anyone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_visibility_load(
    data: *const u8,
    len: usize,
    visibility: *mut LsVisibility,
) -> LsResult {
    create(visibility, || decode("visibility", data, len).map(Seen::new))
}

/// Makes a copy of one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_visibility_clone(
    visibility: LsVisibility,
    copy: *mut LsVisibility,
) -> LsResult {
    create(copy, || with(visibility, |it: &mut Seen| Ok(Seen::new(it.seen.clone()))))
}

/// Makes `to` equal to another, for `LS_REQUEST_COPY`.
#[unsafe(no_mangle)]
pub extern "C" fn ls_visibility_copy(to: LsVisibility, from: LsVisibility) -> LsResult {
    handles::copy(to, from, |to: &mut Seen, from| to.seen.clone_from(&from.seen))
}

pub(super) struct Seen {
    pub(super) seen: Visibility,
    saved: Vec<u8>,
}

impl Kind for Seen {
    const NAME: &str = "LsVisibility";
}

impl Seen {
    pub(super) fn new(seen: Visibility) -> Self {
        Self { seen, saved: Vec::new() }
    }
}
