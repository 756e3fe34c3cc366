//! Reads the maps that players make for Archers: Tiled's, pictures, and Moving AI's.

use std::path::Path;

use archers_rules::{Board, Ground, Kind};
use lockstride::limits::MAX_SEATS;
use lockstride::world::map::Map;
use lockstride::{Seat, SetupError, Vec2};
use lockstride_import::{Importer, Object};

/// What a map in Tiled may call each kind, and its colour in a picture.
const NAMES: [(Ground, &[&str]); 8] = [
    (Ground::Grass, &["grass", "#ffffff"]),
    (Ground::Road, &["road", "path", "dirt", "bridge", "cobblestone", "#ffff00"]),
    (Ground::Forest, &["forest", "woods", "#00ff00"]),
    (Ground::Ford, &["ford", "shallows", "#00ffff"]),
    (Ground::Swamp, &["swamp", "marsh", "mud", "#ff00ff"]),
    (Ground::Water, &["water", "river", "sea", "#0000ff"]),
    (Ground::Rock, &["rock", "cliff", "mountain", "#000000"]),
    (Ground::Ruin, &["ruin", "brick", "#ff0000"]),
];

/// Reads a file by its extension: `.tmx`, `.tmj` or `.json` from Tiled, a `.png`, or else a Moving
/// AI map. The first two kinds take their heights from `NAME.heights.png`, if that is beside them.
pub fn load(path: &Path) -> Result<Board, SetupError> {
    let Some(board) = import(&importer(), path) else {
        return Ok(Map::load(path)?.into());
    };
    let (mut board, heights) = (board?, path.with_extension("heights.png"));
    if heights.exists() {
        board.map = importer().png_heights(heights, &board.map)?;
    }
    Ok(board)
}

/// The same from one file's bytes; none if its name is not Tiled's or a picture's.
pub fn from_file(name: &str, bytes: &[u8]) -> Option<Result<Board, SetupError>> {
    import(&importer().file(name, bytes), Path::new(name))
}

fn import(importer: &Importer, path: &Path) -> Option<Result<Board, SetupError>> {
    match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "png" => Some(importer.png(path).map(Board::from).map_err(SetupError::from)),
        "tmx" | "tmj" | "json" => Some(from_tiled(importer, path)),
        _ => None,
    }
}

fn from_tiled(importer: &Importer, path: &Path) -> Result<Board, SetupError> {
    let level = importer.tiled(path)?;
    let mut board = Board::from(level.map().clone());
    for object in level.objects() {
        add(&mut board, object).map_err(|cause| {
            SetupError::new(format!("{}: object {}: {cause}", path.display(), object.id))
        })?;
    }
    Ok(board)
}

/// An object is a piece if its class is a kind of unit and it has a seat. Others are another game's.
fn add(board: &mut Board, object: &Object) -> Result<(), String> {
    let is_named = |kind: &Kind| format!("{kind:?}").eq_ignore_ascii_case(object.class.trim());
    let Some(kind) = Kind::ALL.into_iter().filter(|&kind| kind != Kind::Champion).find(is_named)
    else {
        return Ok(());
    };
    let seat = match object.properties.get("seat") {
        None if kind == Kind::Keep => {
            return Err("a keep needs the property seat, from 0".into());
        }
        None => return Ok(()),
        Some(text) => {
            text.trim().parse().ok().filter(|&seat| seat < MAX_SEATS).map(Seat::new).ok_or_else(
                || format!("its seat is {text:?}, and must be from 0 to {}", MAX_SEATS - 1),
            )?
        }
    };
    let [x0, y0, x1, y1] = object.area();
    if x0 < 0 || y0 < 0 || x1 > board.map.width() as i32 || y1 > board.map.height() as i32 {
        return Err("it is not on the map".into());
    }
    if kind.is_soldier() || kind == Kind::Keep {
        board.pieces.push((seat, kind, object.centre()));
    } else {
        // Every block that it touches.
        let blocks =
            (y0 / 2..=(y1 - 1) / 2).flat_map(|y| (x0 / 2..=(x1 - 1) / 2).map(move |x| (x, y)));
        let centres = blocks.map(|(x, y)| (seat, kind, Vec2::from_ints(2 * x + 1, 2 * y + 1)));
        board.pieces.extend(centres.take(Board::MAX_PIECES + 1));
    }
    if board.pieces.len() > Board::MAX_PIECES {
        return Err(format!("the map has more than {} pieces", Board::MAX_PIECES));
    }
    Ok(())
}

fn importer() -> Importer {
    let named = NAMES
        .into_iter()
        .flat_map(|(ground, names)| names.iter().map(move |name| (name, ground.cell())));
    named.fold(Importer::new(), |importer, (name, cell)| match cell.is_open() {
        true => importer.ground(name, cell.kind()),
        false => importer.wall(name, cell.kind()),
    })
}
