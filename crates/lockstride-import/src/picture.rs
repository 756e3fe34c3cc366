//! Kinds and heights from a PNG, with a pixel for each cell.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

use lockstride_world::map::{Cell, Map};
use png::{Decoder, Transformations};

use crate::error::Fallible;
use crate::files::MAX_BYTES;
use crate::{ImportError, Importer};

impl Importer {
    /// A map with a cell for each pixel, whose colour must be one that has been [named](Self::ground).
    /// If none has, the picture must be grey, and its level is the kind. A pixel that is wholly
    /// transparent is ground of kind 0.
    pub fn png(&self, path: impl AsRef<Path>) -> Result<Map, ImportError> {
        let named = self.legend.cells.iter();
        let colours: BTreeMap<_, _> =
            named.filter_map(|(name, &cell)| Some((colour_named(name)?, cell))).collect();
        self.read_picture(path.as_ref(), None, |_, [red, green, blue, alpha]| {
            let colour = [red, green, blue];
            if alpha == 0 {
                Ok(Cell::ground(0))
            } else if colours.is_empty() {
                let kind = level_of(colour).ok_or("is not grey, and no colour has been named")?;
                Ok(self.legend.numbered(kind).unwrap_or(Cell::ground(kind)))
            } else {
                let hint = "is no kind's colour: paint with hard edges, and no anti-aliasing";
                colours.get(&colour).copied().ok_or(hint)
            }
        })
    }

    /// `map` with the heights of a grey picture of its size, from black for 0 to white for 255. Of 16
    /// bits, the upper 8 count.
    pub fn png_heights(&self, path: impl AsRef<Path>, map: &Map) -> Result<Map, ImportError> {
        let size = Some([map.width(), map.height()]);
        self.read_picture(path.as_ref(), size, |[x, y], [red, green, blue, _]| {
            let height = level_of([red, green, blue]).ok_or("is not grey, as a height must be")?;
            Ok(map.cell(x as i32, y as i32).at_elevation(height))
        })
    }

    fn read_picture(
        &self,
        path: &Path,
        size: Option<[u32; 2]>,
        cell_of: impl Fn([u32; 2], [u8; 4]) -> Result<Cell, &'static str>,
    ) -> Result<Map, ImportError> {
        let refuse = |cause| ImportError::new(path, cause);
        let bytes = self.files.read(path, MAX_BYTES).map_err(refuse)?;
        let picture = Picture::decode(&bytes, size).map_err(refuse)?;
        let mut fault = None;
        let map = Map::from_cells(picture.size[0], picture.size[1], |x, y| {
            let pixel @ [red, green, blue, _] = picture.at(x, y);
            cell_of([x, y], pixel).unwrap_or_else(|cause| {
                fault.get_or_insert_with(|| {
                    format!("#{red:02x}{green:02x}{blue:02x}, at {x},{y}, {cause}")
                });
                Cell::ground(0)
            })
        });
        fault.map_or(map.map_err(|error| error.to_string()), Err).map_err(refuse)
    }
}

struct Picture {
    size: [u32; 2],
    /// Grey or red, green and blue, and perhaps alpha: a byte each.
    channels: usize,
    bytes: Vec<u8>,
}

impl Picture {
    fn decode(file: &[u8], wanted: Option<[u32; 2]>) -> Fallible<Self> {
        let unreadable = |error| format!("can't be read as a PNG: {error}");
        let mut decoder = Decoder::new(Cursor::new(file));
        decoder.set_transformations(Transformations::normalize_to_color8());
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let size @ [width, height] = decoder.read_header_info().map_err(unreadable)?.size().into();
        if width.max(height) > Map::MAX_SIDE {
            let most = Map::MAX_SIDE;
            return Err(format!("has {width} x {height} pixels, and a side may have {most}"));
        }
        if let Some([columns, rows]) = wanted.filter(|&wanted| wanted != size) {
            return Err(format!(
                "has {width} x {height} pixels, and the map {columns} x {rows} cells"
            ));
        }
        let mut reader = decoder.read_info().map_err(unreadable)?;
        let channels = reader.output_color_type().0.samples();
        let mut bytes = vec![0; width as usize * height as usize * channels];
        let frame = reader.next_frame(&mut bytes).map_err(unreadable)?;
        if [frame.width, frame.height] != size {
            return Err("is an animation whose first frame covers only a part of it".into());
        }
        Ok(Self { size, channels, bytes })
    }

    fn at(&self, x: u32, y: u32) -> [u8; 4] {
        match self.bytes[(y * self.size[0] + x) as usize * self.channels..][..self.channels] {
            [grey] => [grey, grey, grey, u8::MAX],
            [grey, alpha] => [grey, grey, grey, alpha],
            [red, green, blue] => [red, green, blue, u8::MAX],
            [red, green, blue, alpha] => [red, green, blue, alpha],
            _ => unreachable!("a pixel has 1 to 4 channels"),
        }
    }
}

fn colour_named(name: &str) -> Option<[u8; 3]> {
    let digits = name.strip_prefix('#').filter(|digits| digits.len() == 6)?;
    let [_, colour @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some(colour)
}

fn level_of([red, green, blue]: [u8; 3]) -> Option<u8> {
    (red == green && green == blue).then_some(red)
}
