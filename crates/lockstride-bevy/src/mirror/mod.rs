//! The plugin that gives each unit an entity.

mod components;
mod table;

use std::any::type_name;
use std::fmt;
use std::sync::Arc;

use bevy_app::{App, Plugin, PreUpdate};
use bevy_ecs::prelude::*;
use lockstride::{Blend, Fx, Id, Ids, Vec2};

use crate::{ActiveSession, BevyGame, LockstridePlugin, LockstrideSystems};
pub use components::{Mirrored, Position};
pub use table::Mirror;
use table::Turnover;

/// Keeps an entity with [`Mirrored<T>`] and [`Position`] for each unit of one of a game's
/// containers. Add one for each `T`, beside [`LockstridePlugin`].
///
/// An entity lives as long as its unit, and never passes to another. Give it a look when
/// `Mirrored<T>` is added. All are despawned with the session, and made anew whenever the state is
/// replaced, as by a repair, a rejoin, a seek or another session: an id may then be another unit's.
pub struct MirrorPlugin<G, T: 'static> {
    read: Arc<Read<G, T>>,
    teleport_distance: Option<Fx>,
}

/// Brings a mirror up to a previous and a current state.
type Read<G, T> = dyn Fn(&G, &G, Option<Fx>, &mut Mirror<T>, &mut Turnover<T>) + Send + Sync;

impl<G: BevyGame, T: 'static> MirrorPlugin<G, T> {
    /// Mirrors the container that `units` picks from the state: an `Arena`, a `World`, or anything
    /// else that has [`Ids`]. A unit for which `position` gives none has no entity meanwhile.
    ///
    /// ```
    /// # use lockstride::{Arena, Vec2, world::World};
    /// # use lockstride_bevy::{BevyGame, MirrorPlugin};
    /// # struct Arrow { at: Vec2 }
    /// # fn plugins<G: BevyGame>(world_of: fn(&G) -> &World, arrows_of: fn(&G) -> &Arena<Arrow>) {
    /// let soldiers = MirrorPlugin::new(world_of, World::position);
    /// let arrows = MirrorPlugin::new(arrows_of, |arrows, id| Some(arrows.get(id)?.at));
    /// # }
    /// ```
    pub fn new<Units: AsRef<Ids<T>>>(
        units: impl Fn(&G) -> &Units + Send + Sync + 'static,
        position: impl Fn(&Units, Id<T>) -> Option<Vec2> + Send + Sync + 'static,
    ) -> Self {
        let read: Arc<Read<G, T>> = Arc::new(move |previous, current, limit, mirror, turnover| {
            let (previous, current) = (units(previous), units(current));
            mirror.follow(current.as_ref(), turnover, |id| {
                let to = position(current, id)?;
                let from = previous.as_ref().contains(id).then(|| position(previous, id)).flatten();
                let walked = |from: &Vec2| limit.is_none_or(|limit| from.is_within(to, limit));
                Some((from.filter(walked).unwrap_or(to), to))
            });
        });
        Self { read, teleport_distance: None }
    }

    /// Draws a unit that has gone further than this in one tick at its new place at once. By
    /// default every move is smoothed.
    #[must_use]
    pub fn teleport_distance(self, distance: Fx) -> Self {
        Self { teleport_distance: Some(distance), ..self }
    }
}

impl<G: BevyGame, T: 'static> Plugin for MirrorPlugin<G, T> {
    fn build(&self, app: &mut App) {
        assert!(
            !app.world().contains_resource::<Mirror<T>>(),
            "{} has a MirrorPlugin already",
            type_name::<T>()
        );
        let (read, teleport_distance) = (self.read.clone(), self.teleport_distance);
        let follow = move |session: Option<Res<ActiveSession<G>>>,
                           mut mirror: ResMut<Mirror<T>>,
                           mut commands: Commands| {
            let moment = session.as_ref().and_then(|session| session.moment());
            if mirror.shows(moment) {
                return;
            }
            let mut turnover = mirror.begin(moment);
            if let Some((previous, current)) = session.as_ref().and_then(|it| it.frame().states()) {
                read(previous, current, teleport_distance, &mut mirror, &mut turnover);
            }
            commands.queue(move |world: &mut World| turnover.apply(world));
        };
        app.insert_resource(Mirror::<T>::new()).add_systems(
            PreUpdate,
            (follow, blend::<G, T>).chain().in_set(LockstrideSystems::Mirror),
        );
    }

    fn finish(&self, app: &mut App) {
        assert!(
            app.is_plugin_added::<LockstridePlugin<G>>(),
            "MirrorPlugin needs a LockstridePlugin for {}",
            type_name::<G>()
        );
    }
}

fn blend<G: BevyGame, T: 'static>(
    session: Option<Res<ActiveSession<G>>>,
    mirror: Res<Mirror<T>>,
    mut units: Query<(&Mirrored<T>, &mut Position)>,
) {
    let Some(session) = session else { return };
    let blend = Blend::with_smoothing(mirror.smoothing(), session.frame().alpha());
    for (unit, mut position) in &mut units {
        if let Some(blended) = mirror.position(unit.id(), blend) {
            position.set_if_neq(blended);
        }
    }
}

impl<G, T> fmt::Debug for MirrorPlugin<G, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("MirrorPlugin");
        fields.field("teleport_distance", &self.teleport_distance).finish_non_exhaustive()
    }
}
