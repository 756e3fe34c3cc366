//! Maps from Tiled.
//!
//! The `tiled` crate reads tilesets, templates, objects and properties. But it reads no JSON, and it
//! trusts its input: it inflates without bound, reserves any `tilecount`, and recurses to any depth.
//! So each file is first read into a bounded tree, the layers' tiles are taken out of that, and the
//! crate is given the rest as TMX.

mod assemble;
mod budget;
mod element;
mod gather;
mod json;
mod objects;
mod paint;
mod projection;
mod raster;
mod stamp;
mod tiles;
mod tileset;
mod xml;

use std::path::Path;

use self::budget::Budget;
use self::gather::Gathered;
use crate::{ImportError, Importer, Level};

impl Importer {
    /// Reads an orthogonal or isometric Tiled map, in XML or JSON, with the tilesets and templates
    /// that it names. Their images aren't needed.
    ///
    /// A cell starts as open ground of kind 0. Each layer, from the lowest up, then changes what its
    /// tiles say: by a terrain, a class or a layer with the name of a kind, by collision shapes, and by
    /// the properties `kind`, `wall` and `height`.
    pub fn tiled(&self, path: impl AsRef<Path>) -> Result<Level, ImportError> {
        let (path, mut budget) = (path.as_ref(), Budget::new());
        let gathered = Gathered::from(path, &self.files, &mut budget)?;
        let map = gathered.load()?;
        assemble::level(&map, &gathered, &self.legend, &mut budget)
            .map_err(|cause| ImportError::new(path, cause))
    }
}
