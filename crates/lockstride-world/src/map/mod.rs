//! Grid maps and the Moving AI file formats.

mod bits;
mod bytes;
mod cell;
mod error;
mod scenario;
mod text;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use lockstride_state::Column;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use twox_hash::XxHash3_64;

pub(crate) use bits::BitGrid;
pub(crate) use bytes::ByteGrid;
pub use cell::Cell;
pub use error::MapError;
use error::side;
pub use scenario::{Query, Scenario};

/// A grid of open cells and walls, each with a kind and a height, as it stands when a match starts.
///
/// Cell (x, y) covers x..x+1, y..y+1, with (0, 0) at the top left. Outside the map is wall.
/// A map never changes and its clones share their cells: it belongs in a game's setup.
///
/// ```
/// use lockstride_world::map::Map;
///
/// let map = Map::parse("type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n")?;
/// assert!(!map.is_open(1, 0));
/// assert_eq!(map, Map::from_fn(3, 2, |x, y| (x, y) != (1, 0))?);
/// # Ok::<(), lockstride_world::map::MapError>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Map {
    digest: u64,
    open: Arc<BitGrid>,
    kinds: ByteGrid,
    elevations: ByteGrid,
}

const _: () = assert!(Map::MAX_SIDE == error::MAX_SIDE);

impl Map {
    /// The largest width and height.
    pub const MAX_SIDE: u32 = 4096;

    /// Makes a map from a game's own grid, asking `is_open(x, y)` row by row.
    ///
    /// # Errors
    /// If a side is 0 or over [`Map::MAX_SIDE`].
    pub fn from_fn(
        width: u32,
        height: u32,
        mut is_open: impl FnMut(u32, u32) -> bool,
    ) -> Result<Self, MapError> {
        let (columns, rows) = (side("width", width.into())?, side("height", height.into())?);
        Ok(Self::new(BitGrid::from_fn(columns, rows, |x, y| is_open(x as u32, y as u32))))
    }

    /// Makes a map with kinds and heights, asking `cell(x, y)` row by row.
    ///
    /// ```
    /// use lockstride_world::map::{Cell, Map};
    ///
    /// let [grass, water] = [0, 1];
    /// let beach = Map::from_cells(32, 32, |x, _| match x {
    ///     0..8 => Cell::ground(water),
    ///     _ => Cell::ground(grass).at_elevation(x as u8 - 8),
    /// })?;
    /// assert_eq!((beach.kind(3, 0), beach.elevation(10, 0)), (water, 2));
    /// # Ok::<(), lockstride_world::map::MapError>(())
    /// ```
    ///
    /// # Errors
    /// If a side is 0 or over [`Map::MAX_SIDE`].
    pub fn from_cells(
        width: u32,
        height: u32,
        mut cell: impl FnMut(u32, u32) -> Cell,
    ) -> Result<Self, MapError> {
        let (columns, rows) = (side("width", width.into())?, side("height", height.into())?);
        let (mut kinds, mut elevations) = (Vec::new(), Vec::new());
        let open = BitGrid::from_fn(columns, rows, |x, y| {
            let cell = cell(x as u32, y as u32);
            kinds.push(cell.kind());
            elevations.push(cell.elevation());
            cell.is_open()
        });
        Ok(Self::with_bytes(open, &kinds, &elevations))
    }

    /// Reads the text of a Moving AI `.map` file.
    ///
    /// # Errors
    /// Names the line and what is wrong with it.
    pub fn parse(text: &str) -> Result<Self, MapError> {
        text::parse_map(text, None).map(|(open, _)| Self::new(open))
    }

    /// Reads a Moving AI `.map` file.
    ///
    /// # Errors
    /// Names the file, the line and what is wrong with it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, MapError> {
        text::load(path.as_ref(), Self::parse)
    }

    /// As [`parse`](Self::parse), but each cell's kind is its letter as an upper-case ASCII byte, such
    /// as `b'W'`. The letters in `open` are ground, and the format's other letters are walls.
    ///
    /// # Errors
    /// Names the line and what is wrong with it.
    pub fn parse_kinds(text: &str, open: &str) -> Result<Self, MapError> {
        text::parse_map(text, Some(open)).map(|(open, kinds)| Self::with_bytes(open, &kinds, &[]))
    }

    /// As [`parse_kinds`](Self::parse_kinds), from a file.
    ///
    /// # Errors
    /// Names the file, the line and what is wrong with it.
    pub fn load_kinds(path: impl AsRef<Path>, open: &str) -> Result<Self, MapError> {
        text::load(path.as_ref(), |text| Self::parse_kinds(text, open))
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.open.width() as u32
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.open.height() as u32
    }

    /// Whether a cell can be walked on.
    #[inline]
    pub fn is_open(&self, x: i32, y: i32) -> bool {
        self.open.get([x, y])
    }

    /// A cell's kind, and 0 outside the map.
    #[inline]
    pub fn kind(&self, x: i32, y: i32) -> u8 {
        self.kinds.get([x, y])
    }

    /// A cell's height, and 0 outside the map.
    #[inline]
    pub fn elevation(&self, x: i32, y: i32) -> u8 {
        self.elevations.get([x, y])
    }

    /// All that the map says of a cell.
    pub fn cell(&self, x: i32, y: i32) -> Cell {
        let cell = if self.is_open(x, y) { Cell::ground } else { Cell::wall };
        cell(self.kind(x, y)).at_elevation(self.elevation(x, y))
    }

    /// A hash of the size and the cells, the same on every platform. It tells maps apart, but is
    /// no proof against forgery.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    pub(crate) fn bits(&self) -> &Arc<BitGrid> {
        &self.open
    }

    pub(crate) fn kinds(&self) -> &ByteGrid {
        &self.kinds
    }

    pub(crate) fn elevations(&self) -> &ByteGrid {
        &self.elevations
    }

    fn new(open: BitGrid) -> Self {
        Self::with_bytes(open, &[], &[])
    }

    /// The kinds and the elevations have a byte for each cell, or none.
    fn with_bytes(open: BitGrid, kinds: &[u8], elevations: &[u8]) -> Self {
        let size = (open.width() as u64) << 32 | open.height() as u64;
        let mut digest = XxHash3_64::oneshot_with_seed(size, &open.to_bytes());
        let [kinds, elevations] = [(1, kinds), (2, elevations)].map(|(tag, bytes)| {
            let grid = ByteGrid::from_bytes(open.width(), open.height(), bytes);
            // A map of walls alone keeps the digest that stored worlds know it by.
            if !grid.is_zero() {
                digest = XxHash3_64::oneshot_with_seed(digest ^ tag, bytes);
            }
            grid
        });
        Self { digest, open: Arc::new(open), kinds, elevations }
    }
}

/// Writes the walls as the text of a Moving AI `.map` file.
impl fmt::Display for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "type octile\nheight {}\nwidth {}\nmap", self.height(), self.width())?;
        (0..self.open.height()).try_for_each(|y| {
            let letter = |x| if self.is_open(x, y) { '.' } else { '@' };
            writeln!(f, "{}", (0..self.open.width()).map(letter).collect::<String>())
        })
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Map({} x {}, {:016x})", self.width(), self.height(), self.digest)
    }
}

/// The stored layout; the variant is its version.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Map")]
enum Stored {
    /// One bit a cell, lowest first, 1 for open. Each row is filled up to whole bytes with zeros.
    Bits { width: u32, height: u32, rows: Vec<u8> },
    /// The same, and a byte a cell for the kinds and for the elevations, or none where all are 0.
    Cells { width: u32, height: u32, rows: Vec<u8>, kinds: Column<u8>, elevations: Column<u8> },
}

impl Serialize for Map {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (width, height, rows) = (self.width(), self.height(), self.open.to_bytes());
        let stored = if self.kinds.is_zero() && self.elevations.is_zero() {
            Stored::Bits { width, height, rows }
        } else {
            let [kinds, elevations] =
                [&self.kinds, &self.elevations].map(|it| it.to_bytes().into());
            Stored::Cells { width, height, rows, kinds, elevations }
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Map {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (width, height, rows, bytes) = match Stored::deserialize(deserializer)? {
            Stored::Bits { width, height, rows } => (width, height, rows, Default::default()),
            Stored::Cells { width, height, rows, kinds, elevations } => {
                (width, height, rows, [kinds, elevations])
            }
        };
        let width = side("width", width.into()).map_err(de::Error::custom)?;
        let height = side("height", height.into()).map_err(de::Error::custom)?;
        let fit = bytes.iter().all(|it| it.is_empty() || it.len() == (width * height) as usize);
        BitGrid::from_bytes(width, height, &rows)
            .filter(|_| fit)
            .map(|open| Self::with_bytes(open, &bytes[0], &bytes[1]))
            .ok_or_else(|| de::Error::custom("the map's cells don't match its size"))
    }
}
