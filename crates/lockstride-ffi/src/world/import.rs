//! Maps from Tiled and from PNG pictures.

use std::collections::BTreeMap;
use std::ffi::c_char;

use lockstride_import::{ImportError, Importer, Level, Shape};

use super::map::{Ground, LsMap};
use crate::error::{Failure, Fallible, LS_ERROR_DATA, LsResult};
use crate::handles::{Kind, call, create, with};
use crate::memory::{Lent, Loans, array, text, write_sized};
use crate::types::narrow;
use crate::{LsAngle, LsBool, LsHandle, LsVec2};

/// Reads designers' files as maps. It knows a game's kinds of ground by name. A file that it refuses
/// gives `LS_ERROR_DATA`, with a message that names the file and the cause.
pub type LsImporter = LsHandle;

/// A Tiled map: its cells, and its objects. What it lends lasts until the next call on it.
pub type LsLevel = LsHandle;

/// One point.
pub const LS_OBJECT_POINT: u32 = 0;
/// The four corners of a rectangle or a tile, clockwise from its top left.
pub const LS_OBJECT_RECTANGLE: u32 = 1;
/// The same corners of the box round an ellipse.
pub const LS_OBJECT_ELLIPSE: u32 = 2;
/// The corners of an area.
pub const LS_OBJECT_POLYGON: u32 = 3;
/// The points along a line.
pub const LS_OBJECT_POLYLINE: u32 = 4;

/// A property from Tiled. The members of a class are named like `loot.gold`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsNamedText {
    /// Its name.
    pub name: *const c_char,
    /// Its value, such as `true`, `12` or `1.5`.
    pub text: *const c_char,
}

/// What a level holds beside its cells.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsLevelInfo {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// How many objects it has, for `ls_level_object`.
    pub object_count: u32,
    /// Tiled's column of the tile at the map's top left: 0, unless an infinite map was cut to its tiles.
    pub origin_x: i32,
    /// That tile's row.
    pub origin_y: i32,
    /// The map's own properties, by name.
    pub properties: *const LsNamedText,
    /// How many there are.
    pub property_count: usize,
}

/// Something from an object layer. Places are in the map's cells, on an isometric map too.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsObject {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// Tiled's number for it.
    pub id: u32,
    /// What its points are: one of `LS_OBJECT_*`.
    pub shape: u32,
    /// How far it has been turned, clockwise.
    pub rotation: LsAngle,
    /// The middle of the box round its points.
    pub centre: LsVec2,
    /// The first column of that box, as at least one whole cell.
    pub x0: i32,
    /// Its first row.
    pub y0: i32,
    /// The column after its last.
    pub x1: i32,
    /// The row after its last.
    pub y1: i32,
    /// The name of its layer.
    pub layer: *const c_char,
    /// Its name.
    pub name: *const c_char,
    /// Its class, or else that of its template or its tile.
    pub class_name: *const c_char,
    /// Its points, with its rotation applied.
    pub points: *const LsVec2,
    /// How many there are: at least one.
    pub point_count: usize,
    /// Its properties, and those of its template and its tile, by name.
    pub properties: *const LsNamedText,
    /// How many there are.
    pub property_count: usize,
}

/// Makes an importer that knows no kind by name, and reads from the disk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_importer_create(importer: *mut LsImporter) -> LsResult {
    create(importer, || Ok(Importer::new()))
}

/// Names a kind of ground or of wall, from 0 to 255, in any letter case. For a picture, the name is a
/// colour such as `#c8a060`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_importer_name_kind(
    importer: LsImporter,
    name: *const c_char,
    kind: u32,
    is_wall: LsBool,
) -> LsResult {
    call(importer, |importer: &mut Importer| {
        let (name, kind) = (text("the name", name)?, narrow("a kind", kind)?);
        let add = if is_wall != 0 { Importer::wall } else { Importer::ground };
        *importer = add(std::mem::take(importer), name, kind);
        Ok(())
    })
}

/// Has it pass over a `kind` property whose value has not been named, which it otherwise refuses.
#[unsafe(no_mangle)]
pub extern "C" fn ls_importer_skip_unknown_kinds(importer: LsImporter) -> LsResult {
    call(importer, |importer: &mut Importer| {
        *importer = std::mem::take(importer).skip_unknown_kinds();
        Ok(())
    })
}

/// Gives it a file's bytes, as from an archive. Once it has been given any, it never reads the disk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_importer_add_file(
    importer: LsImporter,
    path: *const c_char,
    data: *const u8,
    len: usize,
) -> LsResult {
    call(importer, |importer: &mut Importer| {
        let (path, bytes) = (text("the path", path)?, array("the data", data, len)?);
        *importer = std::mem::take(importer).file(path, bytes);
        Ok(())
    })
}

/// Makes a map with a cell for each pixel of a PNG, whose colour must have been named. If no colour
/// has, the picture must be grey, and its level is the kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_importer_png(
    importer: LsImporter,
    path: *const c_char,
    map: *mut LsMap,
) -> LsResult {
    create(map, || import(importer, path, |it, path| it.png(path)).map(Ground::new))
}

/// Makes a copy of `flat` with the heights of a grey PNG of its size, from black for 0 to white for 255.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_importer_png_heights(
    importer: LsImporter,
    path: *const c_char,
    flat: LsMap,
    map: *mut LsMap,
) -> LsResult {
    create(map, || {
        let flat = with(flat, |ground: &mut Ground| Ok(ground.map.clone()))?;
        import(importer, path, |it, path| it.png_heights(path, &flat)).map(Ground::new)
    })
}

/// Reads an orthogonal or isometric Tiled map, `.tmx` or `.tmj`, with the tilesets and templates that
/// it names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_importer_tiled(
    importer: LsImporter,
    path: *const c_char,
    level: *mut LsLevel,
) -> LsResult {
    create(level, || {
        let level = import(importer, path, |it, path| it.tiled(path))?;
        Ok(Imported { level, lender: Lender::default() })
    })
}

/// Makes a map of a level's cells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_level_map(level: LsLevel, map: *mut LsMap) -> LsResult {
    create(map, || with(level, |it: &mut Imported| Ok(Ground::new(it.level.map().clone()))))
}

/// Says what a level holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_level_info(level: LsLevel, info: *mut LsLevelInfo) -> LsResult {
    call(level, |Imported { level, lender }: &mut Imported| {
        write_sized("the LsLevelInfo", info, || {
            let (properties, property_count) = lender.begin(level.properties());
            let ([origin_x, origin_y], object_count) =
                (level.origin(), level.objects().len() as u32);
            Ok(LsLevelInfo {
                size: 0,
                object_count,
                origin_x,
                origin_y,
                properties,
                property_count,
            })
        })
    })
}

/// Gives one of a level's objects. They are counted from the lowest layer up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_level_object(
    level: LsLevel,
    index: u32,
    object: *mut LsObject,
) -> LsResult {
    call(level, |Imported { level, lender }: &mut Imported| {
        write_sized("the LsObject", object, || {
            let lacks = || Failure::argument(format!("the level has no object {index}"));
            let object = level.objects().get(index as usize).ok_or_else(lacks)?;
            let (properties, property_count) = lender.begin(&object.properties);
            let (points, point_count) =
                lender.points.refill(object.points.iter().map(|&it| it.into()));
            let [x0, y0, x1, y1] = object.area();
            Ok(LsObject {
                size: 0,
                id: object.id,
                shape: match object.shape {
                    Shape::Rectangle => LS_OBJECT_RECTANGLE,
                    Shape::Ellipse => LS_OBJECT_ELLIPSE,
                    Shape::Polygon => LS_OBJECT_POLYGON,
                    Shape::Polyline => LS_OBJECT_POLYLINE,
                    _ => LS_OBJECT_POINT,
                },
                rotation: object.rotation.raw(),
                centre: object.centre().into(),
                x0,
                y0,
                x1,
                y1,
                layer: lender.texts.text(&object.layer),
                name: lender.texts.text(&object.name),
                class_name: lender.texts.text(&object.class),
                points,
                point_count,
                properties,
                property_count,
            })
        })
    })
}

impl Kind for Importer {
    const NAME: &str = "LsImporter";
}

struct Imported {
    level: Level,
    lender: Lender,
}

impl Kind for Imported {
    const NAME: &str = "LsLevel";
}

#[derive(Default)]
struct Lender {
    texts: Loans,
    points: Lent<LsVec2>,
    properties: Lent<LsNamedText>,
}

impl Lender {
    /// Takes back what the last call lent, and lends these.
    fn begin(&mut self, properties: &BTreeMap<String, String>) -> (*mut LsNamedText, usize) {
        let texts = &mut self.texts;
        texts.release();
        self.properties.refill(
            properties
                .iter()
                .map(|(name, text)| LsNamedText { name: texts.text(name), text: texts.text(text) }),
        )
    }
}

unsafe fn import<T>(
    importer: LsImporter,
    path: *const c_char,
    read: impl FnOnce(&Importer, &str) -> Result<T, ImportError>,
) -> Fallible<T> {
    let path = text("the path", path)?;
    with(importer, |importer: &mut Importer| {
        read(importer, path).map_err(|error| Failure::new(LS_ERROR_DATA, error))
    })
}
