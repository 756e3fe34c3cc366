//! What a game says before it imports a map.

use std::fmt;
use std::path::Path;

use lockstride_world::map::Cell;

use crate::files::Files;
use crate::legend::Legend;

/// Reads designers' files as maps.
///
/// ```no_run
/// use lockstride_import::Importer;
///
/// let importer = Importer::new().ground("road", 1).ground("swamp", 2).wall("rock", 3);
/// let level = importer.tiled("maps/valley.tmx")?;
/// let hilly = importer.png_heights("maps/valley.png", level.map())?;
/// let starts = level.objects().iter().filter(|object| object.class == "start");
/// # Ok::<(), lockstride_import::ImportError>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Importer {
    pub(crate) legend: Legend,
    pub(crate) files: Files,
}

impl Importer {
    /// One that knows no kind by name, and reads from the disk.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names a kind of open ground, in any letter case. For a picture, the name is a colour such as
    /// `#c8a060`. A kind may have several names.
    pub fn ground(mut self, name: &str, kind: u8) -> Self {
        self.legend.add(name, Cell::ground(kind));
        self
    }

    /// The same for a kind of wall.
    pub fn wall(mut self, name: &str, kind: u8) -> Self {
        self.legend.add(name, Cell::wall(kind));
        self
    }

    /// Passes over a `kind` property whose value has not been named here. Without this it is
    /// refused as a slip of the pen.
    #[cfg(feature = "tiled")]
    pub fn skip_unknown_kinds(mut self) -> Self {
        self.legend.is_partial = true;
        self
    }

    /// Gives a file's bytes, as from an archive or in a browser. Once it has been given any, it never
    /// reads the disk.
    pub fn file(mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> Self {
        self.files.add(path.as_ref(), bytes.into());
        self
    }
}

impl fmt::Debug for Importer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Importer").field("legend", &self.legend).finish_non_exhaustive()
    }
}
