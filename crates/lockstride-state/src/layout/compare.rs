//! Whether one layout reads what another has written.

use std::collections::BTreeSet;

use super::shape::{Part, Shape, ShapeId};
use crate::snapshot::Error;

/// No two layouts of one game come near this, and it bounds the work for a file from anyone.
const MAX_PAIRS: usize = 100_000;

/// Names the first thing that `own` would misread of `stored`. Each is a list of shapes and its root.
pub(super) fn compare(own: (&[Shape], ShapeId), stored: (&[Shape], ShapeId)) -> Result<(), Error> {
    let mut pairs = vec![Pair { own: own.1, stored: stored.1, parent: 0, label: Label::None }];
    let mut seen = BTreeSet::from([(own.1, stored.1)]);
    let mut next = 0;
    while let Some(pair) = pairs.get(next) {
        let inner = inner_pairs(&own.0[pair.own as usize], &stored.0[pair.stored as usize]);
        for (own, stored, label) in inner.map_err(|error| locate(error, &pairs, next))? {
            if seen.insert((own, stored)) {
                pairs.push(Pair { own, stored, parent: next, label });
            }
        }
        if pairs.len() > MAX_PAIRS {
            return Err(Error::invalid("the types nest in another way"));
        }
        next += 1;
    }
    Ok(())
}

/// Two shapes for the same bytes.
struct Pair<'a> {
    own: ShapeId,
    stored: ShapeId,
    parent: usize,
    label: Label<'a>,
}

/// Names come from the own layout alone, so an error holds no text of a file.
enum Label<'a> {
    None,
    Name(&'a str),
    Index(usize),
}

type Inner<'a> = Vec<(ShapeId, ShapeId, Label<'a>)>;

fn locate(mut error: Error, pairs: &[Pair<'_>], mut at: usize) -> Error {
    while at > 0 {
        error = match pairs[at].label {
            Label::None => error,
            Label::Name(name) => error.inside(name),
            Label::Index(index) => error.inside_item(index),
        };
        at = pairs[at].parent;
    }
    error
}

fn inner_pairs<'a>(own: &'a Shape, stored: &Shape) -> Result<Inner<'a>, Error> {
    use Shape::*;
    let item = |own: &ShapeId, stored: &ShapeId| (*own, *stored, Label::Name("[..]"));
    match (own, stored) {
        (Unknown | Unreadable, _) | (_, Unknown | Unreadable) => Ok(Vec::new()),
        (Scalar(_) | Engine(_), _) if own == stored => Ok(Vec::new()),
        (Option(own), Option(stored)) => Ok(vec![(*own, *stored, Label::None)]),
        (List(own), List(stored)) => Ok(vec![item(own, stored)]),
        (Map(key, value), Map(stored_key, stored_value)) => {
            Ok(vec![item(key, stored_key), item(value, stored_value)])
        }
        (Tuple(len, own), Tuple(stored_len, stored)) if len == stored_len => {
            let items = own.iter().zip(stored).enumerate();
            Ok(items.map(|(index, (own, stored))| (*own, *stored, Label::Index(index))).collect())
        }
        (Struct(own), Struct(stored)) if own.len() == stored.len() => parts(own, stored),
        // A new last variant changes nothing that was written.
        (Enum(own), Enum(stored)) if own.len() >= stored.len() => parts(own, stored),
        (Struct(own), Struct(stored)) => {
            let (now, then) = (own.len(), stored.len());
            Err(Error::invalid(format_args!("{then} fields have become {now}")))
        }
        (Enum(_), Enum(_)) => Err(Error::invalid("a variant is gone")),
        _ => Err(Error::invalid("the type has changed")),
    }
}

/// A part may have a new name, but not one that another part had.
fn parts<'a>(own: &'a [Part], stored: &[Part]) -> Result<Inner<'a>, Error> {
    for (index, part) in own.iter().enumerate() {
        let has_stayed = stored.get(index).is_some_and(|old| old.shares_a_name_with(part));
        if !has_stayed && stored.iter().any(|old| old.shares_a_name_with(part)) {
            return Err(Error::invalid(format_args!("`{}` has moved", part.name)));
        }
    }
    let both = own.iter().zip(stored);
    Ok(both.map(|(own, stored)| (own.shape, stored.shape, Label::Name(&own.name))).collect())
}
