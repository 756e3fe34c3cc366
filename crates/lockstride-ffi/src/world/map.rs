//! Maps: the ground as it stands when a match starts.

use lockstride::world::map::Map;

use super::codec::{decode, encode, unreadable};
use crate::error::{Failure, LsResult};
use crate::handles::{Kind, ask, call, create};
use crate::memory::{array, fill, output};
use crate::{LsBytes, LsHandle};

/// A grid of open cells and walls, with (0, 0) at the top left and up to 4,096 cells a side. Outside
/// it is wall. It never changes, so it belongs in a game's setup.
pub type LsMap = LsHandle;

/// Makes a map from `width * height` bytes, row by row: 0 for a wall, and anything else for ground.
/// If `cells` is null, all of it is open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_map_create(
    width: u32,
    height: u32,
    cells: *const u8,
    map: *mut LsMap,
) -> LsResult {
    create(map, || {
        // A map that is too large is refused before any cell is asked for.
        let [columns, rows] =
            [width, height].map(|side| if side > Map::MAX_SIDE { 0 } else { side as usize });
        let cells = array("the cells", cells, if cells.is_null() { 0 } else { columns * rows })?;
        let is_open = |x, y| cells.get(y as usize * columns + x as usize) != Some(&0);
        Map::from_fn(width, height, is_open).map(Ground::new).map_err(Failure::argument)
    })
}

/// Makes a map from the text of a Moving AI `.map` file. An error names the line.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_map_parse(text: *const u8, len: usize, map: *mut LsMap) -> LsResult {
    create(map, || {
        let text = String::from_utf8_lossy(array("the text", text, len)?);
        Map::parse(&text).map(Ground::new).map_err(|error| unreadable("map", error))
    })
}

/// Lends a map's stored form, a bit for each cell and its kind and height, until the map is destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_map_save(map: LsMap, bytes: *mut LsBytes) -> LsResult {
    ask(
        map,
        bytes,
        |Ground { map, saved }: &mut Ground| {
            if saved.is_empty() { encode(map, saved) } else { Ok(saved[..].into()) }
        },
    )
}

/// Makes a map from the bytes of `ls_map_save`. They may come from anyone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_map_load(data: *const u8, len: usize, map: *mut LsMap) -> LsResult {
    create(map, || decode("map", data, len).map(Ground::new))
}

/// Gives a map's columns and rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_map_size(map: LsMap, width: *mut u32, height: *mut u32) -> LsResult {
    call(map, |Ground { map, .. }: &mut Ground| {
        output("the place for the width", width)?.write(map.width());
        output("the place for the height", height)?.write(map.height());
        Ok(())
    })
}

/// Gives a hash of a map's size and cells, the same on every platform. It tells maps apart, but is no proof
/// against forgery.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_map_digest(map: LsMap, digest: *mut u64) -> LsResult {
    ask(map, digest, |Ground { map, .. }: &mut Ground| Ok(map.digest()))
}

/// Gives a map's cells, row by row: 0 for a wall and 1 for ground.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_map_cells(
    map: LsMap,
    cells: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(map, |Ground { map, .. }: &mut Ground| {
        fill((cells, capacity, count), by_rows(map.width(), map.height(), |x, y| map.is_open(x, y)))
    })
}

pub(super) struct Ground {
    pub(super) map: Map,
    saved: Vec<u8>,
}

impl Kind for Ground {
    const NAME: &str = "LsMap";
}

impl Ground {
    pub(super) fn new(map: Map) -> Self {
        Self { map, saved: Vec::new() }
    }
}

pub(super) fn by_rows<T: Into<u8>>(
    width: u32,
    height: u32,
    value: impl Fn(i32, i32) -> T,
) -> impl ExactSizeIterator<Item = u8> {
    (0..width * height).map(move |cell| value((cell % width) as i32, (cell / width) as i32).into())
}
