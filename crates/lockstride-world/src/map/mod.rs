//! Grid maps and the Moving AI file formats.

mod bits;
mod error;
mod scenario;
mod text;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use twox_hash::XxHash3_64;

pub(crate) use bits::BitGrid;
pub use error::MapError;
use error::side;
pub use scenario::{Query, Scenario};

/// A grid of open cells and walls, as it stands when a match starts.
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

    /// Reads the text of a Moving AI `.map` file.
    ///
    /// # Errors
    /// Names the line and what is wrong with it.
    pub fn parse(text: &str) -> Result<Self, MapError> {
        text::parse_map(text).map(Self::new)
    }

    /// Reads a Moving AI `.map` file.
    ///
    /// # Errors
    /// Names the file, the line and what is wrong with it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, MapError> {
        text::load(path.as_ref(), Self::parse)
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

    /// A hash of the size and the cells, the same on every platform. It tells maps apart, but is
    /// no proof against forgery.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    pub(crate) fn bits(&self) -> &Arc<BitGrid> {
        &self.open
    }

    fn new(open: BitGrid) -> Self {
        let size = (open.width() as u64) << 32 | open.height() as u64;
        Self { digest: XxHash3_64::oneshot_with_seed(size, &open.to_bytes()), open: Arc::new(open) }
    }
}

/// Writes the text of a Moving AI `.map` file.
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
}

impl Serialize for Map {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored::Bits { width: self.width(), height: self.height(), rows: self.open.to_bytes() }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Map {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored::Bits { width, height, rows } = Stored::deserialize(deserializer)?;
        let width = side("width", width.into()).map_err(de::Error::custom)?;
        let height = side("height", height.into()).map_err(de::Error::custom)?;
        BitGrid::from_bytes(width, height, &rows)
            .map(Self::new)
            .ok_or_else(|| de::Error::custom("the map's cells don't match its size"))
    }
}
