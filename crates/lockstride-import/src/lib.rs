//! Maps from the tools that designers use: [Tiled](https://www.mapeditor.org), and any that paints a PNG.
//!
//! Tell an [`Importer`] your game's kinds of ground by name, and give it a file. Do that on one
//! machine, and put the map in the match's setup.
//!
//! | feature | reads |
//! | --- | --- |
//! | `tiled` | `.tmx` and `.tmj`, with their tilesets, templates and objects |
//! | `png` | a pixel for each cell, for kinds and for heights |

#![cfg(any(feature = "png", feature = "tiled"))]
#![warn(missing_debug_implementations)]

mod error;
mod files;
mod importer;
mod legend;
#[cfg(feature = "tiled")]
mod level;
#[cfg(feature = "png")]
mod picture;
#[cfg(feature = "tiled")]
mod tiled;

pub use error::ImportError;
pub use importer::Importer;
#[cfg(feature = "tiled")]
pub use level::{Level, Object, Shape};
