//! A scene's movement classes, and the maps that they go with.

use std::collections::BTreeMap;
use std::path::Path;

use lockstride_import::{ImportError, Importer};
use lockstride_math::Fx;
use lockstride_world::MoveClass;
use lockstride_world::map::{Map, MapError};
use serde::{Deserialize, Serialize};

/// The letters of a Moving AI map that are ground to a unit without a class.
pub const GROUND_LETTERS: &str = ".GS";

/// The key of a class that isn't a kind.
const SLOPE: &str = "slope";

/// A table `[class.NAME]`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "BTreeMap<String, f64>", into = "BTreeMap<String, f64>")]
pub struct Class {
    /// The share of full speed on each kind that it crosses.
    pub shares: BTreeMap<u8, f64>,
    /// As [`MoveClass::max_slope`].
    pub slope: Option<u8>,
}

impl Class {
    /// The same for a world.
    pub fn to_move_class(&self) -> MoveClass {
        let class = MoveClass::nowhere().max_slope(self.slope.unwrap_or(u8::MAX));
        self.shares
            .iter()
            .fold(class, |class, (&kind, &share)| class.speed(kind, Fx::from_f64(share)))
    }

    /// Whether it can be on a cell of the map, walls aside.
    pub(crate) fn crosses(&self, map: &Map, x: i32, y: i32) -> bool {
        self.shares.get(&map.kind(x, y)).is_some_and(|&share| share > 0.0)
            && self.slope.is_none_or(|slope| rise(map, x, y) <= slope)
    }
}

impl TryFrom<BTreeMap<String, f64>> for Class {
    type Error = String;

    fn try_from(mut keys: BTreeMap<String, f64>) -> Result<Self, String> {
        let slope = keys.remove(SLOPE);
        if let Some(slope) = slope.filter(|&it| f64::from(it as u8) != it) {
            return Err(format!("{SLOPE} is {slope}, and must be a whole number from 0 to 255"));
        }
        let mut shares = BTreeMap::new();
        for (key, share) in keys {
            if share != 0.0 && !(MoveClass::MIN_SHARE.to_f64()..=1.0).contains(&share) {
                return Err(format!(
                    "the share of `{key}` is {share}, and must be 0 or from 1/128 to 1"
                ));
            }
            if shares.insert(parse_kind(&key)?, share).is_some() {
                return Err(format!("`{key}` is given twice"));
            }
        }
        Ok(Self { shares, slope: slope.map(|it| it as u8) })
    }
}

impl From<Class> for BTreeMap<String, f64> {
    fn from(class: Class) -> Self {
        let name = |kind: u8| letter_of(kind).map_or(kind.to_string(), String::from);
        let shares = class.shares.into_iter().map(|(kind, share)| (name(kind), share));
        shares.chain(class.slope.map(|it| (SLOPE.into(), it.into()))).collect()
    }
}

/// Reads a kind as people name it: by a map's letter, or by its number.
///
/// # Errors
/// It is neither.
pub fn parse_kind(text: &str) -> Result<u8, String> {
    match (text.parse(), text.as_bytes()) {
        (Ok(number), _) => Ok(number),
        (_, [letter]) if letter.is_ascii_graphic() => Ok(letter.to_ascii_uppercase()),
        _ => Err(format!("`{text}` is neither one letter of a map nor a kind from 0 to 255")),
    }
}

/// Why a map was refused.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// A Moving AI map.
    #[error(transparent)]
    Text(#[from] MapError),
    /// One from Tiled.
    #[error(transparent)]
    Tiled(#[from] ImportError),
}

/// Reads a map with its kinds. In a Moving AI map, the letters among `crossed` are no walls. In one
/// from Tiled, a kind's name is its letter.
///
/// # Errors
/// It can't be read.
pub fn load_map(path: &Path, crossed: impl IntoIterator<Item = u8>) -> Result<Map, LoadError> {
    let is =
        |extension: &&str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension));
    if ["tmx", "tmj", "json"].iter().any(is) {
        let named =
            |importer: Importer, letter: char| importer.ground(&letter.to_string(), letter as u8);
        let importer = (0..=u8::MAX).filter_map(letter_of).fold(Importer::new(), named);
        return Ok(importer.skip_unknown_kinds().tiled(path)?.map().clone());
    }
    let open: String =
        GROUND_LETTERS.chars().chain(crossed.into_iter().filter_map(letter_of)).collect();
    Ok(Map::load_kinds(path, &open)?)
}

/// The letter that stands for a kind, if any does.
pub(crate) fn letter_of(kind: u8) -> Option<char> {
    (kind.is_ascii_uppercase() || kind.is_ascii_punctuation()).then_some(kind.into())
}

/// How much higher a cell is than the lowest of its four neighbours.
pub(crate) fn rise(map: &Map, x: i32, y: i32) -> u8 {
    let sides = [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]].into_iter();
    let on_map = sides.filter(|&[x, y]| (x as u32) < map.width() && (y as u32) < map.height());
    let rises =
        on_map.map(|side| map.elevation(x, y).saturating_sub(map.elevation(side[0], side[1])));
    rises.max().unwrap_or(0)
}
