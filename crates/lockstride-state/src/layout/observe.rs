//! The layout that one value shows, for a game whose types serde doesn't know.

use super::shape::{MAX_SHAPES, Part, Scalar, Shape, ShapeId, UNKNOWN};
use crate::listing::{Place, Value};

/// An enum's variants after so many are left out.
const MAX_VARIANTS: usize = 1000;

/// The shapes of the value at `root`, and which is its own. A list's items share one shape, and an
/// enum has the variants that occur, in the order in which they first do.
pub(super) fn observe(root: Place<'_>) -> (Vec<Shape>, ShapeId) {
    let mut shapes = vec![Shape::Unknown, Shape::Unreadable];
    let id = add(&mut shapes);
    merge(&mut shapes, id, root);
    (shapes, id)
}

/// A place for a shape that no value has shown yet.
fn add(shapes: &mut Vec<Shape>) -> ShapeId {
    if shapes.len() == MAX_SHAPES {
        return UNKNOWN;
    }
    shapes.push(Shape::Unknown);
    (shapes.len() - 1) as ShapeId
}

fn new_part(shapes: &mut Vec<Shape>, name: &str) -> Part {
    Part { name: name.into(), aliases: Vec::new(), shape: add(shapes) }
}

fn merge(shapes: &mut Vec<Shape>, id: ShapeId, place: Place<'_>) {
    if id == UNKNOWN {
        return;
    }
    // No shape holds itself, so it can be out of the list while those in it are merged.
    let mut shape = std::mem::replace(&mut shapes[id as usize], Shape::Unknown);
    if shape == Shape::Unknown {
        shape = outline(shapes, place);
    }
    match (&mut shape, place.variant()) {
        (Shape::Enum(variants), Some(name)) => {
            let is_new = !variants.iter().any(|variant| variant.is_called(name));
            if is_new && variants.len() < MAX_VARIANTS {
                variants.push(new_part(shapes, name));
            }
            let variant = variants.iter().find(|variant| variant.is_called(name));
            if let (Some(variant), Some(content)) = (variant, place.children().next()) {
                merge(shapes, variant.shape, content);
            }
        }
        (Shape::Struct(fields), _) => {
            for (field, child) in fields.iter().zip(place.children()) {
                if field.is_called(child.name()) {
                    merge(shapes, field.shape, child);
                }
            }
        }
        (Shape::List(item), _) => place.children().for_each(|child| merge(shapes, *item, child)),
        (Shape::Map(key, value), _) => {
            for (id, child) in [*key, *value].into_iter().cycle().zip(place.children()) {
                merge(shapes, id, child);
            }
        }
        _ => {}
    }
    shapes[id as usize] = shape;
}

/// The shape of a value, with nothing yet of those that it holds.
fn outline(shapes: &mut Vec<Shape>, place: Place<'_>) -> Shape {
    // A world starts with its rules revision, and changes with that.
    let is_world = place.children().next().is_some_and(|first| first.name() == "revision");
    match place.value() {
        Value::Struct if !is_world => {
            Shape::Struct(place.children().map(|child| new_part(shapes, child.name())).collect())
        }
        Value::List => Shape::List(add(shapes)),
        Value::Map => Shape::Map(add(shapes), add(shapes)),
        Value::Variant(_) => Shape::Enum(Vec::new()),
        Value::Bool(_) => Shape::Scalar(Scalar::Bool),
        Value::Int(_) | Value::WideInt(_) => Shape::Scalar(Scalar::I128),
        Value::Text(_) => Shape::Scalar(Scalar::Text),
        Value::Column(..) => Shape::Scalar(Scalar::Bytes),
        Value::Fx(_) => Shape::Engine("lockstride::Fx".into()),
        Value::Angle(_) => Shape::Engine("lockstride::Angle".into()),
        Value::GameTime(_) => Shape::Engine("lockstride::GameTime".into()),
        Value::Id(..) => Shape::Engine("lockstride::Id".into()),
        _ => Shape::Unknown,
    }
}
