//! The types that a column can hold, and their bytes.

use bytemuck::TransparentWrapper;
use lockstride_math::{Angle, Fx, GameTime, Vec2};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Id;

/// A type that a [`Column`](crate::Column) can serialise in bulk: `bool`, an integer of 8 to 64
/// bits, [`Fx`], [`Vec2`], [`Angle`], [`GameTime`] or [`Id`].
pub trait Element: sealed::Sealed + Copy + Serialize + DeserializeOwned {}

pub(crate) mod sealed {
    pub trait Sealed: Sized {
        /// The serde name of a column of these, by which a listing knows its layout.
        const COLUMN_NAME: &'static str;
        const PACKED_NAME: &'static str;

        fn as_bytes(values: &[Self]) -> &[u8];

        /// Returns `None` for a partial value, or for bytes that no value has.
        fn from_bytes(bytes: &[u8]) -> Option<Vec<Self>>;
    }
}

fn decode<T, const SIZE: usize>(
    bytes: &[u8],
    is_valid: impl Fn([u8; SIZE]) -> bool,
    convert: impl Fn([u8; SIZE]) -> T,
) -> Option<Vec<T>> {
    let (values, []) = bytes.as_chunks() else { return None };
    let values = values.iter().copied();
    values.clone().all(is_valid).then(|| values.map(convert).collect())
}

fn is_fx(bytes: [u8; 8]) -> bool {
    bytes != i64::MIN.to_le_bytes()
}

fn fx(bytes: [u8; 8]) -> Fx {
    Fx::from_raw(i64::from_le_bytes(bytes))
}

fn vec2(bytes: [u8; 16]) -> Vec2 {
    let [x, y] = halves(bytes).map(fx);
    Vec2::new(x, y)
}

fn halves(bytes: [u8; 16]) -> [[u8; 8]; 2] {
    bytemuck::cast(bytes)
}

macro_rules! elements {
    ($($type:ident: $is_valid:expr, $convert:expr;)*) => {$(
        impl Element for $type {}

        impl sealed::Sealed for $type {
            const COLUMN_NAME: &'static str =
                concat!("lockstride::Column<", stringify!($type), ">");
            const PACKED_NAME: &'static str =
                concat!("lockstride::Packed<", stringify!($type), ">");

            fn as_bytes(values: &[Self]) -> &[u8] {
                bytemuck::cast_slice(values)
            }

            fn from_bytes(bytes: &[u8]) -> Option<Vec<Self>> {
                decode(bytes, $is_valid, $convert)
            }
        }
    )*};
    ($($integer:ident),*) => { elements!($($integer: |_| true, $integer::from_le_bytes;)*); };
}

elements!(u8, u16, u32, u64, i8, i16, i32, i64);
elements! {
    bool: |[byte]| byte <= 1, |[byte]| byte == 1;
    Fx: is_fx, fx;
    Vec2: |it| halves(it).into_iter().all(is_fx), vec2;
    Angle: |_| true, |it| Angle::from_raw(i32::from_le_bytes(it));
    GameTime: |_| true, |it| GameTime::from_nanos(u64::from_le_bytes(it));
}

impl<T> Element for Id<T> {}

impl<T> sealed::Sealed for Id<T> {
    const COLUMN_NAME: &'static str = "lockstride::Column<Id>";
    const PACKED_NAME: &'static str = "lockstride::Packed<Id>";

    fn as_bytes(values: &[Self]) -> &[u8] {
        bytemuck::cast_slice(Self::peel_slice(values))
    }

    fn from_bytes(bytes: &[u8]) -> Option<Vec<Self>> {
        decode(bytes, |_| true, |it| Self::from_bits(u64::from_le_bytes(it)))
    }
}
