//! Naming the fields of a state, so that two states can be compared field by field.

use std::ffi::{c_char, c_void};

use lockstride::state::{self, Difference, Element, Listing, ListingBuilder, snapshot};
use lockstride::world::{Groups, Visibility, World};
use lockstride::{Angle, Fx, GameTime, Vec2};

use crate::LsHandle;
use crate::error::{Failure, Fallible, LsResult, guard};
use crate::handles::{Kind, call, create, with};
use crate::memory::{Loans, array, optional_text, output, text, write_sized};
use crate::world::{decode, to_unit};

/// A state's fields with their names and values, built one at a time. It starts inside the state's
/// own struct. Each value in a struct needs a name of up to 256 bytes; any other's name is null.
///
/// Providing or comparing it finishes it. The first mistake in its making is reported then.
pub type LsListing = LsHandle;

/// A field that differs between two states.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsDifference {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// Its path, such as `units.x[317]`. The engine's own start with `(engine).`.
    pub path: *const c_char,
    /// Its value on the kept side, or in the left listing.
    pub left: *const c_char,
    /// Its value on the repaired side, or in the right listing.
    pub right: *const c_char,
}

impl LsDifference {
    pub(crate) fn lend(texts: [&str; 3], loans: &mut Loans) -> Self {
        let [path, left, right] = texts.map(|text| loans.text(text));
        Self { size: 0, path, left, right }
    }
}

/// The type of a listed value: one of `LS_TYPE_*`. It is read at any alignment, as little-endian.
pub type LsType = u32;
/// One byte: 0 for false.
pub const LS_TYPE_BOOL: LsType = 1;
/// `uint8_t`.
pub const LS_TYPE_U8: LsType = 2;
/// `uint16_t`.
pub const LS_TYPE_U16: LsType = 3;
/// `uint32_t`.
pub const LS_TYPE_U32: LsType = 4;
/// `uint64_t`.
pub const LS_TYPE_U64: LsType = 5;
/// `int8_t`.
pub const LS_TYPE_I8: LsType = 6;
/// `int16_t`.
pub const LS_TYPE_I16: LsType = 7;
/// `int32_t`.
pub const LS_TYPE_I32: LsType = 8;
/// `int64_t`.
pub const LS_TYPE_I64: LsType = 9;
/// `LsFx`.
pub const LS_TYPE_FX: LsType = 10;
/// `LsVec2`.
pub const LS_TYPE_VEC2: LsType = 11;
/// `LsAngle`.
pub const LS_TYPE_ANGLE: LsType = 12;
/// Game time, as a `uint64_t` of nanoseconds.
pub const LS_TYPE_TIME: LsType = 13;
/// `LsUnit`, or any id of the same layout.
pub const LS_TYPE_UNIT: LsType = 14;

/// Values that belong together: one of `LS_GROUP_*`.
pub type LsGroup = u32;
/// Values with names.
pub const LS_GROUP_STRUCT: LsGroup = 1;
/// Values in a row.
pub const LS_GROUP_LIST: LsGroup = 2;
/// A key, its value, the next key, and so on.
pub const LS_GROUP_MAP: LsGroup = 3;

/// Makes an empty listing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_listing_create(listing: *mut LsListing) -> LsResult {
    create(listing, || {
        let (builder, finished) = (Some(Listing::builder()), Err(String::new()));
        Ok(Fields { builder, finished, differences: Vec::new(), loans: Loans::default() })
    })
}

/// Adds one value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_listing_value(
    listing: LsListing,
    name: *const c_char,
    value_type: LsType,
    value: *const c_void,
) -> LsResult {
    add(listing, name, |builder| Values { builder, first: value, count: None }.add(value_type))
}

/// Adds an array in one block, whose items a report names as `name[index]`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_listing_column(
    listing: LsListing,
    name: *const c_char,
    value_type: LsType,
    values: *const c_void,
    count: usize,
) -> LsResult {
    add(listing, name, |builder| {
        Values { builder, first: values, count: Some(count) }.add(value_type)
    })
}

/// Adds a text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_listing_text(
    listing: LsListing,
    name: *const c_char,
    value: *const c_char,
) -> LsResult {
    add(listing, name, |builder| Ok(builder.value(text("the text", value)?)))
}

/// Adds every field of a world, from the bytes of `ls_world_save`. It needs no map, and takes a
/// world that has gone so wrong that it would not load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_listing_world(
    listing: LsListing,
    name: *const c_char,
    data: *const u8,
    len: usize,
) -> LsResult {
    add(listing, name, |builder| Ok(builder.value(&decode::<World>("world", data, len)?)))
}

/// Adds every field of an `LsVisibility`, from the bytes of `ls_visibility_save`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_listing_visibility(
    listing: LsListing,
    name: *const c_char,
    data: *const u8,
    len: usize,
) -> LsResult {
    add(listing, name, |builder| Ok(builder.value(&decode::<Visibility>("visibility", data, len)?)))
}

/// Adds every field of an `LsGroups`, from the bytes of `ls_groups_save`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_listing_groups(
    listing: LsListing,
    name: *const c_char,
    data: *const u8,
    len: usize,
) -> LsResult {
    add(listing, name, |builder| Ok(builder.value(&decode::<Groups>("groups", data, len)?)))
}

/// Begins a group, up to 128 deep.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_listing_begin(
    listing: LsListing,
    name: *const c_char,
    group: LsGroup,
) -> LsResult {
    add(listing, name, |builder| match group {
        LS_GROUP_STRUCT => Ok(builder.begin_struct()),
        LS_GROUP_LIST => Ok(builder.begin_list()),
        LS_GROUP_MAP => Ok(builder.begin_map()),
        _ => Err(Failure::unknown("LS_GROUP", group)),
    })
}

/// Begins an enum's variant or an object's class, which takes one value without a name, or none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_listing_begin_variant(
    listing: LsListing,
    name: *const c_char,
    variant: *const c_char,
) -> LsResult {
    add(listing, name, |builder| Ok(builder.begin_variant(text("the variant", variant)?)))
}

/// Ends what was begun last.
#[unsafe(no_mangle)]
pub extern "C" fn ls_listing_end(listing: LsListing) -> LsResult {
    call(listing, |fields: &mut Fields| fields.builder().map(|builder| builder.end()).map(drop))
}

/// Finds up to `limit` fields in which two listings differ, as a sync test needs, and counts them.
/// The left listing keeps them for `ls_listing_difference`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_listing_diff(
    left: LsListing,
    right: LsListing,
    limit: u32,
    count: *mut u32,
) -> LsResult {
    guard(|| {
        let count = output("the place for the count", count)?;
        let found = state::diff(&finish(left)?, &finish(right)?, limit as usize);
        count.write(found.len() as u32);
        with(left, |fields: &mut Fields| {
            fields.differences = found;
            Ok(())
        })
    })
}

/// Gives a field that the last `ls_listing_diff` found. Its texts last as long as the listing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_listing_difference(
    left: LsListing,
    index: u32,
    difference: *mut LsDifference,
) -> LsResult {
    call(left, |Fields { differences, loans, .. }: &mut Fields| {
        write_sized("the LsDifference", difference, || {
            let found = differences.get(index as usize);
            let found = found
                .ok_or_else(|| Failure::argument(format!("there is no difference {index}")))?;
            Ok(LsDifference::lend([found.path(), found.left(), found.right()], loans))
        })
    })
}

/// The hash that the engine takes of a snapshot, xxh3, of any bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_hash(data: *const u8, len: usize, hash: *mut u64) -> LsResult {
    guard(|| {
        output("the place for the hash", hash)?
            .write(snapshot::hash(array("the data", data, len)?));
        Ok(())
    })
}

struct Fields {
    builder: Option<ListingBuilder>,
    /// What became of the builder, once it is gone.
    finished: Result<Listing, String>,
    differences: Vec<Difference>,
    loans: Loans,
}

impl Kind for Fields {
    const NAME: &str = "LsListing";
}

impl Fields {
    fn builder(&mut self) -> Fallible<&mut ListingBuilder> {
        self.builder.as_mut().ok_or_else(|| Failure::sequence("the listing is finished"))
    }
}

pub(crate) fn finish(listing: LsListing) -> Fallible<Listing> {
    with(listing, |fields: &mut Fields| {
        if let Some(builder) = fields.builder.take() {
            fields.finished = builder.finish().map_err(|error| error.to_string());
        }
        fields.finished.clone().map_err(Failure::argument)
    })
}

/// A value that is refused is listed as unreadable, so that its name isn't left dangling.
unsafe fn add(
    listing: LsListing,
    name: *const c_char,
    value: impl FnOnce(&mut ListingBuilder) -> Fallible<&mut ListingBuilder>,
) -> LsResult {
    call(listing, |fields: &mut Fields| {
        let builder = fields.builder()?;
        optional_text("the name", name)?.map(|name| builder.field(name));
        value(builder).map(drop).inspect_err(|_| {
            builder.value("(unreadable)");
        })
    })
}

/// One value, or with a count a column of them.
struct Values<'a> {
    builder: &'a mut ListingBuilder,
    first: *const c_void,
    count: Option<usize>,
}

impl<'a> Values<'a> {
    unsafe fn add(self, value_type: LsType) -> Fallible<&'a mut ListingBuilder> {
        let fx = |bytes| Fx::from_raw(i64::from_le_bytes(bytes));
        match value_type {
            LS_TYPE_BOOL => self.read(|[byte]| byte != 0),
            LS_TYPE_U8 => self.read(u8::from_le_bytes),
            LS_TYPE_U16 => self.read(u16::from_le_bytes),
            LS_TYPE_U32 => self.read(u32::from_le_bytes),
            LS_TYPE_U64 => self.read(u64::from_le_bytes),
            LS_TYPE_I8 => self.read(i8::from_le_bytes),
            LS_TYPE_I16 => self.read(i16::from_le_bytes),
            LS_TYPE_I32 => self.read(i32::from_le_bytes),
            LS_TYPE_I64 => self.read(i64::from_le_bytes),
            LS_TYPE_FX => self.read(fx),
            LS_TYPE_VEC2 => self.read(|bytes: [u8; 16]| {
                let halves = bytes.as_chunks().0;
                Vec2::new(fx(halves[0]), fx(halves[1]))
            }),
            LS_TYPE_ANGLE => self.read(|bytes| Angle::from_raw(i32::from_le_bytes(bytes))),
            LS_TYPE_TIME => self.read(|bytes| GameTime::from_nanos(u64::from_le_bytes(bytes))),
            LS_TYPE_UNIT => self.read(|bytes| to_unit(u64::from_le_bytes(bytes))),
            _ => Err(Failure::unknown("LS_TYPE", value_type)),
        }
    }

    unsafe fn read<T: Element, const SIZE: usize>(
        self,
        convert: impl Fn([u8; SIZE]) -> T,
    ) -> Fallible<&'a mut ListingBuilder> {
        let values = array("the value", self.first.cast::<[u8; SIZE]>(), self.count.unwrap_or(1))?;
        Ok(match self.count {
            None => self.builder.value(&convert(values[0])),
            Some(_) => {
                self.builder.column(&values.iter().copied().map(convert).collect::<Vec<_>>())
            }
        })
    }
}
