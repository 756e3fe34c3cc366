//! Paths and values as text: on one line, escaped, and of bounded length.

use std::fmt::{self, Write};

use lockstride_math::{Angle, Fx, GameTime};

use super::node::{Block, Layout, Place, Value};
use crate::{Id, path};

/// The bytes of text after which a value is cut short.
const MAX_SHOWN: usize = 120;

/// The path of a `parent`'s child. `label` is that child, or in a map its key.
pub(super) fn child_path(path: &str, parent: Place<'_>, index: usize, label: Place<'_>) -> String {
    let step = match parent.value() {
        Value::Struct => label.name().escape_debug().to_string(),
        Value::Tuple | Value::List => format!("[{index}]"),
        Value::Map => format!("[{}]", summary(label)),
        _ => parent.variant().unwrap_or_default().escape_debug().to_string(),
    };
    path::join(path, &step)
}

/// The value at `place`, with all that it holds.
pub(super) fn summary(place: Place<'_>) -> String {
    shortened(|out| write_place(out, place))
}

/// One value of a column.
pub(super) fn element(layout: Layout, bytes: &[u8]) -> String {
    shortened(|out| write_element(out, layout, bytes))
}

/// Two strings, each from shortly before they part, so that cutting them short can't hide it.
pub(super) fn texts(left: &str, right: &str) -> [String; 2] {
    let shared = left.bytes().zip(right.bytes()).take_while(|(a, b)| a == b).count();
    let is_long = |text: &str| text.escape_debug().nth(MAX_SHOWN / 4).is_some();
    let cut = is_long(&left[..left.floor_char_boundary(shared)]);
    let from = if cut { left.floor_char_boundary(shared.saturating_sub(12)) } else { 0 };
    let lead = if from > 0 { "…" } else { "" };
    [left, right].map(|text| shortened(|out| write!(out, "{lead}{:?}", &text[from..])))
}

fn shortened(write: impl FnOnce(&mut Limited) -> fmt::Result) -> String {
    let mut out = Limited(String::new());
    if write(&mut out).is_err() {
        out.0.push('…');
    }
    out.0
}

/// Fails once it is full, which also ends the walk over a large value.
struct Limited(String);

impl Write for Limited {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.floor_char_boundary(MAX_SHOWN - self.0.len());
        self.0.push_str(&text[..fits]);
        if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

fn write_place(out: &mut Limited, place: Place<'_>) -> fmt::Result {
    let (open, close) = match place.value() {
        Value::Struct | Value::Map => ("{", "}"),
        Value::Tuple => ("(", ")"),
        Value::List => ("[", "]"),
        Value::Some => ("Some(", ")"),
        Value::Variant(_) => {
            write!(out, "{}", place.variant().unwrap_or_default().escape_debug())?;
            match place.children().next().map(Place::value) {
                None | Some(Value::Tuple) => ("", ""),
                Some(Value::Struct) => (" ", ""),
                Some(_) => ("(", ")"),
            }
        }
        plain => return write_plain(out, plain),
    };
    out.write_str(open)?;
    for (index, child) in place.children().enumerate() {
        match (place.value(), index) {
            (_, 0) => {}
            (Value::Map, _) if index % 2 == 1 => out.write_str(": ")?,
            _ => out.write_str(", ")?,
        }
        if !child.name().is_empty() {
            write!(out, "{}: ", child.name().escape_debug())?;
        }
        write_place(out, child)?;
    }
    out.write_str(close)
}

#[expect(clippy::disallowed_types, reason = "a listing shows the floats in a state")]
fn write_plain(out: &mut Limited, value: &Value) -> fmt::Result {
    match *value {
        Value::None => out.write_str("None"),
        Value::Bool(value) => write!(out, "{value}"),
        Value::Int(value) => write!(out, "{value}"),
        Value::WideInt(ref digits) => write!(out, "{}", digits.escape_debug()),
        Value::F32(bits) if f32::from_bits(bits).is_nan() => write!(out, "NaN ({bits:#x})"),
        Value::F64(bits) if f64::from_bits(bits).is_nan() => write!(out, "NaN ({bits:#x})"),
        Value::F32(bits) => write!(out, "{:?}", f32::from_bits(bits)),
        Value::F64(bits) => write!(out, "{:?}", f64::from_bits(bits)),
        Value::Text(ref text) => write!(out, "{text:?}"),
        Value::Fx(steps) => write!(out, "{}", Fx::from_raw(steps)),
        Value::Angle(steps) => write!(out, "{:?}", Angle::from_raw(steps)),
        Value::GameTime(nanos) => write!(out, "{}", GameTime::from_nanos(nanos)),
        Value::Id(index, generation) => write!(out, "{}", Id::<()>::new(index, generation)),
        Value::Column(layout, Block(ref bytes)) => {
            out.write_str("[")?;
            for (index, element) in bytes.chunks_exact(layout.size()).enumerate() {
                out.write_str(if index == 0 { "" } else { ", " })?;
                write_element(out, layout, element)?;
            }
            out.write_str("]")
        }
        _ => out.write_str("()"),
    }
}

fn write_element(out: &mut Limited, layout: Layout, bytes: &[u8]) -> fmt::Result {
    if layout != Layout::Vec2 {
        return write_plain(out, &layout.value(bytes));
    }
    for (lead, coordinate) in ["{x: ", ", y: "].into_iter().zip(bytes.chunks(Layout::Fx.size())) {
        out.write_str(lead)?;
        write_plain(out, &layout.value(coordinate))?;
    }
    out.write_str("}")
}
