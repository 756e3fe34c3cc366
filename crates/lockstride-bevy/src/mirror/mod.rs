//! The plugin that gives each unit an entity.

mod components;
mod table;

use std::any::type_name;
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;
use std::time::Duration;

use bevy_app::{App, Plugin, PreUpdate};
use bevy_ecs::prelude::*;
use lockstride::{Blend, Frame, Fx, Id, Ids, Smoother, Vec2, fx};

use crate::{ActiveSession, BevyGame, LockstridePlugin, LockstrideSystems};
use components::Point;
pub use components::{Mirrored, Position};
pub use table::Mirror;
use table::Turnover;

/// Keeps an entity with [`Mirrored<T>`] and [`Position`] for each unit of one of a game's
/// containers. Add one for each `T`, beside [`LockstridePlugin`].
///
/// An entity lives as long as its unit, and never passes to another. Give it a look when
/// `Mirrored<T>` is added. All are despawned with the session, and made anew whenever the state is
/// replaced, as by a repair, a rejoin, a seek or another session: an id may then be another unit's.
///
/// While the session predicts, the entities show the predicted state. One whose unit a rollback takes
/// back is despawned, and one whose unit it moves glides to its new place.
pub struct MirrorPlugin<G: BevyGame, T: 'static> {
    read: Arc<Read<G, T>>,
    options: Options<G, T>,
    half_life: Duration,
    snap_distance: Fx,
}

struct Options<G, T> {
    teleport_distance: Option<Fx>,
    identify: Option<Arc<Identify<G, T>>>,
}

/// Brings a mirror up to a frame.
type Read<G, T> = dyn Fn(Frame<G>, &Options<G, T>, &mut Mirror<T>, &mut Turnover<T>) + Send + Sync;
type Identify<G, T> = dyn Fn(&G, Id<T>) -> u64 + Send + Sync;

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
        let read: Arc<Read<G, T>> = Arc::new(move |frame, options, mirror, turnover| {
            let Some((before, game)) = frame.states() else { return };
            let (previous, current, limit) =
                (units(before), units(game), options.teleport_distance);
            let way = |id| {
                let to = position(current, id)?;
                let from = previous.as_ref().contains(id).then(|| position(previous, id)).flatten();
                let walked = |from: &Vec2| limit.is_none_or(|limit| from.is_within(to, limit));
                Some((from.filter(walked).unwrap_or(to), to))
            };
            let guess = |id| {
                let exists = |game: &G| units(game).as_ref().contains(id);
                if frame.confirmed().is_some_and(exists) {
                    return None;
                }
                frame.sighting(exists)
            };
            let identify = |id| options.identify.as_ref().map(|identify| identify(game, id));
            mirror.follow(current.as_ref(), turnover, way, guess, identify);
        });
        let options = Options { teleport_distance: None, identify: None };
        Self { read, options, half_life: Duration::from_millis(50), snap_distance: fx!(4) }
    }

    /// Draws a unit that has gone further than this in one tick at its new place at once. By
    /// default every move is smoothed.
    #[must_use]
    pub fn teleport_distance(mut self, distance: Fx) -> Self {
        self.options.teleport_distance = Some(distance);
        self
    }

    /// Makes up half of a rollback's correction in each `half_life`, and draws one beyond
    /// `snap_distance` as a jump. By default they are 50 ms and 4 of the game's units of length.
    #[must_use]
    pub fn corrections(self, half_life: Duration, snap_distance: Fx) -> Self {
        Self { half_life, snap_distance, ..self }
    }

    /// Lets a unit that is only predicted keep its entity through a rollback, if its id then has the
    /// same key. Give what its look was chosen by, such as its kind and its owner. Without this, it
    /// gets a new entity at each rollback until it is confirmed, as its id may be another unit's.
    #[must_use]
    pub fn identify<Key: Hash>(
        mut self,
        key: impl Fn(&G, Id<T>) -> Key + Send + Sync + 'static,
    ) -> Self {
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        self.options.identify = Some(Arc::new(move |game, id| hasher.hash_one(key(game, id))));
        self
    }
}

impl<G: BevyGame, T: 'static> Plugin for MirrorPlugin<G, T> {
    fn build(&self, app: &mut App) {
        assert!(
            !app.world().contains_resource::<Mirror<T>>(),
            "{} has a MirrorPlugin already",
            type_name::<T>()
        );
        let read = self.read.clone();
        let options = Options { identify: self.options.identify.clone(), ..self.options };
        let follow = move |session: Option<Res<ActiveSession<G>>>,
                           mut mirror: ResMut<Mirror<T>>,
                           mut commands: Commands| {
            let moment = session.as_ref().and_then(|session| session.moment());
            if mirror.shows(moment) {
                return;
            }
            let mut turnover = mirror.begin(moment);
            if let Some(session) = &session {
                read(session.frame(), &options, &mut mirror, &mut turnover);
            }
            commands.queue(move |world: &mut World| turnover.apply(world));
        };
        let smoother = Smoother::new(self.half_life, self.snap_distance.to_f32());
        app.insert_resource(Mirror::<T>::new()).add_systems(
            PreUpdate,
            (follow, blend::<G, T>(smoother)).chain().in_set(LockstrideSystems::Mirror),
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
    mut smoother: Smoother<Entity>,
) -> impl System<In = (), Out = ()> {
    IntoSystem::into_system(
        move |session: Option<Res<ActiveSession<G>>>,
              mirror: Res<Mirror<T>>,
              mut units: Query<(Entity, &Mirrored<T>, &mut Position)>| {
            let Some(session) = session else { return };
            let time = session.frame().draw_time();
            let blend = Blend::with_smoothing(mirror.smoothing(), time.alpha);
            smoother.begin_frame(time);
            // A session that has never predicted is spared the smoother's cost.
            let may_correct = session.is_predicting() || time.rollbacks > 0;
            for (entity, unit, mut position) in &mut units {
                let Some((from, to)) = mirror.way(unit.id()) else { continue };
                let mut at = blend.value(&from, &to);
                if may_correct {
                    let smoothed = smoother.place(unit.id().index() as usize, entity, from, to);
                    at = shifted(at, Blend::new(time.alpha).value(&from, &to), smoothed);
                }
                position.set_if_neq(Position::at(at));
            }
        },
    )
}

/// The smoother only interpolates, so its correction is carried over to what the mirror has chosen.
#[allow(clippy::float_arithmetic, reason = "it is for drawing")]
fn shifted(at: Point, from: Point, to: Point) -> Point {
    std::array::from_fn(|axis| at[axis] + (to[axis] - from[axis]))
}

impl<G: BevyGame, T> fmt::Debug for MirrorPlugin<G, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("MirrorPlugin");
        fields.field("teleport_distance", &self.options.teleport_distance).finish_non_exhaustive()
    }
}
