//! What a tile, a terrain or a layer says about the cells under it.

use lockstride_world::map::Cell;
use tiled::{Properties, PropertyValue};

use crate::error::Fallible;
use crate::legend::Legend;

/// What other engines' maps call a layer or a class of walls,
const WALL_NAMES: [&str; 4] = ["wall", "walls", "collision", "collisions"];
/// and the property that we call `wall`.
const WALL_PROPERTIES: [&str; 3] = ["collides", "solid", "blocked"];

/// What it doesn't say stays as it is.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Paint {
    kind: Option<u8>,
    is_wall: Option<bool>,
    height: Option<u8>,
}

impl Paint {
    pub(super) const WALL: Self = Self { kind: None, is_wall: Some(true), height: None };

    /// By its name, its class and its properties, of which the later count more.
    pub(super) fn of(names: &[&str], properties: &Properties, legend: &Legend) -> Fallible<Self> {
        let named = Self::wall_named(names).under(Self::kind_named(names, legend));
        Ok(named.under(Self::stated(properties, legend)?))
    }

    pub(super) fn kind_named(names: &[&str], legend: &Legend) -> Self {
        let named =
            names.iter().rev().find_map(|name| legend.cells.get(&name.trim().to_lowercase()));
        named.copied().map_or_else(Self::default, Self::like)
    }

    pub(super) fn wall_named(names: &[&str]) -> Self {
        let is_wall =
            |name: &&str| WALL_NAMES.iter().any(|it| it.eq_ignore_ascii_case(name.trim()));
        if names.iter().any(is_wall) { Self::WALL } else { Self::default() }
    }

    pub(super) fn stated(properties: &Properties, legend: &Legend) -> Fallible<Self> {
        let kind = match property(properties, "kind") {
            Some(kind) => Self::of_kind(kind, legend)?,
            None => Self::default(),
        };
        let by_another_name =
            WALL_PROPERTIES.iter().find_map(|name| flag(properties, name).ok()?);
        let is_wall = flag(properties, "wall")?.or(by_another_name);
        let height = property(properties, "height").map(|text| {
            text.parse().map_err(|_| format!("its height is {text:?}, and must be from 0 to 255"))
        });
        Ok(kind.under(Self { kind: None, is_wall, height: height.transpose()? }))
    }

    pub(super) fn is_blank(self) -> bool {
        self == Self::default()
    }

    /// With `top` painted over it.
    pub(super) fn under(self, top: Self) -> Self {
        Self {
            kind: top.kind.or(self.kind),
            is_wall: top.is_wall.or(self.is_wall),
            height: top.height.or(self.height),
        }
    }

    pub(super) fn on(self, cell: Cell) -> Cell {
        let make = if self.is_wall.unwrap_or(!cell.is_open()) { Cell::wall } else { Cell::ground };
        make(self.kind.unwrap_or(cell.kind())).at_elevation(self.height.unwrap_or(cell.elevation()))
    }

    fn like(cell: Cell) -> Self {
        Self { kind: Some(cell.kind()), is_wall: Some(!cell.is_open()), height: None }
    }

    fn of_kind(text: &str, legend: &Legend) -> Fallible<Self> {
        let paint = match text.parse() {
            Ok(kind) => Self::like(legend.numbered(kind).unwrap_or(Cell::ground(kind))),
            Err(_) => Self::kind_named(&[text], legend),
        };
        if paint.is_blank() && !legend.is_partial {
            let names = legend.cells.keys().filter(|name| !name.starts_with('#'));
            let names: String = names.map(|name| format!("{name}, ")).collect();
            return Err(format!("its kind is {text:?}, and must be {names}a number from 0 to 255"));
        }
        Ok(paint)
    }
}

/// By its name in lower case, or with a capital. One that is left empty isn't there.
pub(super) fn property<'a>(properties: &'a Properties, name: &str) -> Option<&'a str> {
    let capitalised = || name[..1].to_uppercase() + &name[1..];
    match properties.get(name).or_else(|| properties.get(&capitalised()))? {
        PropertyValue::StringValue(text) => Some(text.trim()).filter(|text| !text.is_empty()),
        _ => None,
    }
}

pub(super) fn flag(properties: &Properties, name: &str) -> Fallible<Option<bool>> {
    let Some(text) = property(properties, name) else { return Ok(None) };
    match text.to_lowercase().as_str() {
        "true" | "1" => Ok(Some(true)),
        "false" | "0" => Ok(Some(false)),
        _ => Err(format!("its property {name} is {text:?}, and must be true or false")),
    }
}
