//! What became of each unit between two ticks.

use core::cmp::Ordering;

/// What became of one unit between the previous state and the current one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Motion<T> {
    /// It is only in the current state.
    Appeared(T),
    /// It went from the first value to the second, which may be the same.
    Moved(T, T),
    /// It got to this value without passing through those between.
    Teleported(T),
    /// It is only in the previous state.
    Died(T),
}

impl<T> Motion<T> {
    /// The motion of a unit in the current state, given its entry in the previous one, if any.
    ///
    /// Look that entry up by an id that is never reused, or a new unit slides from a dead one's place.
    pub fn new(previous: Option<T>, current: T) -> Self {
        match previous {
            Some(previous) => Self::Moved(previous, current),
            None => Self::Appeared(current),
        }
    }

    /// Turns a move into a teleport if `jumped(previous, current)`: say, if the unit went further
    /// than it can walk in a tick, or its count of teleports changed.
    #[must_use]
    pub fn teleported_if(self, jumped: impl FnOnce(&T, &T) -> bool) -> Self {
        match self {
            Self::Moved(previous, current) if jumped(&previous, &current) => {
                Self::Teleported(current)
            }
            other => other,
        }
    }

    /// The same motion of a part of the unit, such as its position.
    pub fn map<U>(self, mut part: impl FnMut(T) -> U) -> Motion<U> {
        match self {
            Self::Appeared(at) => Motion::Appeared(part(at)),
            Self::Moved(previous, current) => Motion::Moved(part(previous), part(current)),
            Self::Teleported(at) => Motion::Teleported(part(at)),
            Self::Died(at) => Motion::Died(part(at)),
        }
    }
}

/// Gives each unit's [`Motion`] in one pass over two states, without allocating.
///
/// Both must list their units by ascending id. Where they don't, a unit may be given as dying and
/// appearing, but it is never paired with another.
///
/// ```
/// use lockstride_loop::{Blend, pair_by_id};
///
/// let previous = [("archer", 0.0), ("arrow", 7.0), ("mage", 1.0)];
/// let current = [("archer", 1.0), ("knight", 5.0), ("mage", 90.0)];
///
/// let drawn: Vec<_> = pair_by_id(previous, current)
///     .map(|(id, motion)| (id, motion.teleported_if(|from: &f32, to| (to - from).abs() > 2.0)))
///     .filter_map(|(id, motion)| Some((id, Blend::new(0.5).unit(motion)?)))
///     .collect();
/// assert_eq!(drawn, [("archer", 0.5), ("knight", 5.0), ("mage", 90.0)]);
/// ```
pub fn pair_by_id<Id: Ord, T>(
    previous: impl IntoIterator<Item = (Id, T)>,
    current: impl IntoIterator<Item = (Id, T)>,
) -> impl Iterator<Item = (Id, Motion<T>)> {
    let mut previous = previous.into_iter().peekable();
    let mut current = current.into_iter().peekable();
    core::iter::from_fn(move || {
        let order = match (previous.peek(), current.peek()) {
            (Some((old, _)), Some((new, _))) => old.cmp(new),
            (Some(_), None) => Ordering::Less,
            (None, _) => Ordering::Greater,
        };
        match order {
            Ordering::Less => previous.next().map(|(id, at)| (id, Motion::Died(at))),
            Ordering::Greater => current.next().map(|(id, at)| (id, Motion::Appeared(at))),
            Ordering::Equal => {
                let ((_, from), (id, to)) = previous.next().zip(current.next())?;
                Some((id, Motion::Moved(from, to)))
            }
        }
    })
}
