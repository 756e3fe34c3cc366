//! A layer's tiles, from any of its encodings.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::read::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use super::budget::Budget;
use super::element::Element;
use crate::error::Fallible;

/// No chunk of an infinite map lies further out, in tiles.
const FARTHEST: i32 = 1 << 20;

/// A whole layer, or a chunk of an infinite map's.
pub(super) struct Block {
    corner: [i32; 2],
    width: u32,
    /// Row by row, each tile's global id and its flips.
    gids: Vec<u32>,
}

impl Block {
    /// The column, the row and the id of each tile that is there.
    pub(super) fn tiles(&self) -> impl Iterator<Item = ([i32; 2], u32)> {
        let rows = (self.corner[1]..).zip(self.gids.chunks(self.width.max(1) as usize));
        rows.flat_map(|(y, row)| (self.corner[0]..).zip(row).map(move |(x, &gid)| ([x, y], gid)))
            .filter(|&(_, gid)| gid != 0)
    }
}

/// Takes the tiles out of a layer.
pub(super) fn take(layer: &mut Element, budget: &mut Budget) -> Fallible<Vec<Block>> {
    let mut blocks = Vec::new();
    for data in layer.take_children("data") {
        for chunk in data.children.iter().filter(|child| child.name == "chunk") {
            let corner: [i32; 2] = [chunk.number("x")?, chunk.number("y")?];
            if corner.iter().any(|at| !(-FARTHEST..=FARTHEST).contains(at)) {
                return Err(format!("a chunk lies more than {FARTHEST} tiles out"));
            }
            blocks.push(block(corner, chunk, &chunk.text, &data, budget)?);
        }
        if !data.text.trim().is_empty() {
            blocks.push(block([0, 0], layer, &data.text, &data, budget)?);
        }
    }
    Ok(blocks)
}

fn block(
    corner: [i32; 2],
    sized: &Element,
    text: &str,
    data: &Element,
    budget: &mut Budget,
) -> Fallible<Block> {
    let [width, height]: [u32; 2] = [sized.number("width")?, sized.number("height")?];
    let count = u64::from(width) * u64::from(height);
    budget.tiles.spend(count)?;
    let count = count as usize;
    // One more than is wanted shows that there are too many.
    let gids = match data.get("encoding").unwrap_or_default() {
        "" | "csv" => from_csv(text, count + 1)?,
        "base64" => from_base64(text, data.get("compression").unwrap_or_default(), count + 1)?,
        other => return Err(format!("the encoding {other:?} is not supported")),
    };
    if gids.len() != count {
        let found = if gids.len() > count { "more".into() } else { gids.len().to_string() };
        return Err(format!("it should have {width} x {height} tiles, and has {found}"));
    }
    Ok(Block { corner, width, gids })
}

fn from_csv(text: &str, most: usize) -> Fallible<Vec<u32>> {
    let words = text.trim_end().trim_end_matches(',').split(',').map(str::trim).take(most);
    words.map(|word| word.parse().map_err(|_| format!("{word:?} is no tile's number"))).collect()
}

fn from_base64(text: &str, compression: &str, most: usize) -> Fallible<Vec<u32>> {
    let packed = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>());
    let packed = packed.map_err(|error| format!("its base64 is damaged: {error}"))?;
    let damaged = |error: &dyn std::error::Error| format!("its {compression} is damaged: {error}");
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(&packed[..]),
        "zlib" => Box::new(ZlibDecoder::new(&packed[..])),
        "gzip" => Box::new(GzDecoder::new(&packed[..])),
        "zstd" => Box::new(StreamingDecoder::new(&packed[..]).map_err(|error| damaged(&error))?),
        other => return Err(format!("the compression {other:?} is not supported")),
    };
    let mut bytes = Vec::new();
    reader.take(4 * most as u64).read_to_end(&mut bytes).map_err(|error| damaged(&error))?;
    Ok(bytes.as_chunks().0.iter().map(|&gid| u32::from_le_bytes(gid)).collect())
}
