//! Game objects: values in an arena that get a call each tick until they are finished.

use std::fmt;

use crate::{Arena, Id, Ids};

/// Something that acts on every tick until it is finished, such as an arrow in flight.
///
/// Objects live in an [`Arena`], whose [`tick`](Arena::tick) calls them. `Context` is whatever
/// else they need. Objects of several kinds share an arena as variants of an enum, which also
/// carries them through snapshots.
///
/// ```
/// use lockstride_state::{Arena, Object, Scope, Progress};
///
/// struct Arrow { ticks_left: u32 }
///
/// impl Object<i32> for Arrow {
///     fn tick(&mut self, health: &mut i32, _: &mut Scope<Self>) -> Progress {
///         self.ticks_left -= 1;
///         if self.ticks_left > 0 {
///             return Progress::Running;
///         }
///         *health -= 10;
///         Progress::Finished
///     }
/// }
///
/// let (mut arrows, mut health) = (Arena::new(), 30);
/// arrows.insert(Arrow { ticks_left: 3 });
/// while !arrows.is_empty() {
///     arrows.tick(&mut health);
/// }
/// assert_eq!(health, 20);
/// ```
pub trait Object<Context: ?Sized>: Sized {
    /// Acts for one tick.
    fn tick(&mut self, context: &mut Context, scope: &mut Scope<'_, Self>) -> Progress;
}

/// Whether an [`Object`] wants another tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// It stays.
    Running,
    /// It leaves when this tick ends.
    Finished,
}

/// An [`Object`]'s access to the rest of its arena during a tick.
///
/// Creation and removal take effect when the tick ends, so every object sees the same others,
/// wherever it comes in the order.
pub struct Scope<'a, T> {
    id: Id<T>,
    ids: &'a mut Ids<T>,
    before: &'a mut [Option<T>],
    after: &'a mut [Option<T>],
    changes: &'a mut Changes<T>,
}

struct Changes<T> {
    created: Vec<(Id<T>, T)>,
    removed: Vec<Id<T>>,
}

impl<T> Arena<T> {
    /// Calls each [`Object`] once, by ascending index. Then adds the objects that they created,
    /// and drops those that finished or were removed.
    pub fn tick<Context: ?Sized>(&mut self, context: &mut Context)
    where
        T: Object<Context>,
    {
        let mut changes = Changes { created: Vec::new(), removed: Vec::new() };
        let (ids, values) = self.parts_mut();
        for index in 0..values.len() {
            let (before, [Some(object), after @ ..]) = values.split_at_mut(index) else { continue };
            let Some(id) = ids.id_at(index as u32) else { continue };
            let mut scope = Scope { id, ids, before, after, changes: &mut changes };
            if object.tick(context, &mut scope) == Progress::Finished {
                changes.removed.push(id);
            }
        }
        values.resize_with(ids.slot_count(), || None);
        for (id, object) in changes.created {
            values[id.index() as usize] = Some(object);
        }
        for id in changes.removed {
            self.remove(id);
        }
    }
}

impl<T> Scope<'_, T> {
    /// The id of the object that is acting.
    pub fn id(&self) -> Id<T> {
        self.id
    }

    /// Adds `object` when this tick ends, so that its first call comes on the next.
    pub fn insert(&mut self, object: T) -> Id<T> {
        let id = self.ids.insert();
        self.changes.created.push((id, object));
        id
    }

    /// Removes the object `id` when this tick ends. It still gets its call in this one.
    pub fn remove(&mut self, id: Id<T>) {
        if self.ids.contains(id) {
            self.changes.removed.push(id);
        }
    }

    /// Another object that was live when this tick began.
    pub fn get(&self, id: Id<T>) -> Option<&T> {
        let index = self.ids.index_of(id)?;
        let later = || self.after.get(index.checked_sub(self.before.len() + 1)?);
        self.before.get(index).or_else(later)?.as_ref()
    }

    /// Another object that was live when this tick began.
    pub fn get_mut(&mut self, id: Id<T>) -> Option<&mut T> {
        let index = self.ids.index_of(id)?;
        match index.checked_sub(self.before.len() + 1) {
            Some(later) => self.after.get_mut(later)?.as_mut(),
            None => self.before.get_mut(index)?.as_mut(),
        }
    }
}

impl<T> fmt::Debug for Scope<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Scope").field("id", &self.id).finish_non_exhaustive()
    }
}
