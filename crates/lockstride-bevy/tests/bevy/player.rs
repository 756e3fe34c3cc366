//! An app that plays the yard as a game's would, and checks its entities after every frame.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use lockstride::world::{self, Unit};
use lockstride::{Id, Seat, Session, Vec2, fx};
use lockstride_bevy::{
    ActiveSession, GameCue, GameEvent, LockstridePlugin, Mirror, MirrorPlugin, Mirrored, Position,
    SendCommand, SendFailed, SessionFailed, SessionNotice,
};

use crate::yard::{Flag, Order, Yard, map};

pub(crate) const TICK: Duration = Duration::from_millis(50);

pub(crate) struct Player {
    pub(crate) app: App,
}

/// A flag's look, which is chosen once, when its entity is spawned.
#[derive(Component)]
struct Colour(u8);

#[derive(Resource)]
struct Heard<M: Message>(Vec<M>);

impl Player {
    pub(crate) fn new() -> Self {
        Self::mirroring(|flags| flags)
    }

    pub(crate) fn mirroring(
        configure: impl Fn(MirrorPlugin<Yard, Flag>) -> MirrorPlugin<Yard, Flag>,
    ) -> Self {
        let walkers = MirrorPlugin::new(|yard: &Yard| &yard.world, world::World::position);
        let flags = MirrorPlugin::new(|yard: &Yard| &yard.flags, |flags, id| Some(flags[id].at));
        let mut app = App::new();
        app.add_plugins((TimePlugin, configure(flags), LockstridePlugin::<Yard>::default()))
            .add_plugins(walkers.teleport_distance(fx!(2)))
            .add_plugins((
                hear::<GameEvent<Yard>>,
                hear::<GameCue<Yard>>,
                hear::<SessionNotice<Yard>>,
            ))
            .add_plugins((hear::<SendFailed<Yard>>, hear::<SessionFailed<Yard>>))
            .add_observer(dress);
        app.finish();
        Self { app }
    }

    /// After a first frame, so that the clock runs.
    pub(crate) fn with(session: Session<Yard>) -> Self {
        let mut player = Self::new();
        player.app.insert_resource(ActiveSession::new(session));
        player.frame(Duration::ZERO);
        player
    }

    pub(crate) fn solo() -> Self {
        Self::with(solo())
    }

    pub(crate) fn session(&mut self) -> &mut Session<Yard> {
        self.app.world_mut().resource_mut::<ActiveSession<Yard>>().into_inner()
    }

    pub(crate) fn send(&mut self, order: Order) {
        self.app.world_mut().write_message(SendCommand::<Yard>::new(order));
    }

    /// Sends these in a solo match, and runs the one tick that carries them out.
    pub(crate) fn obey(&mut self, orders: impl IntoIterator<Item = Order>) {
        orders.into_iter().for_each(|order| self.send(order));
        self.frame(Duration::ZERO);
        self.frame(TICK);
    }

    pub(crate) fn frame(&mut self, length: Duration) {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(length)).update();
        self.check(|yard| yard.world.positions().collect::<Vec<(Id<Unit>, _)>>());
        self.check(|yard| yard.flags.iter().map(|(id, flag)| (id, flag.at)).collect());
        let mut looks = self.app.world_mut().query::<(&Mirrored<Flag>, &Colour)>();
        let session = self.app.world().get_resource::<ActiveSession<Yard>>();
        for (flag, colour) in looks.iter(self.app.world()) {
            assert_eq!(
                colour.0,
                session.unwrap().frame().current().unwrap().flags[flag.id()].colour
            );
        }
    }

    /// The entities, in the order of their units' ids.
    pub(crate) fn mirrored<T: 'static>(&mut self) -> Vec<(Id<T>, Entity, [f32; 2])> {
        let mut units = self.app.world_mut().query::<(&Mirrored<T>, Entity, &Position)>();
        let units = units.iter(self.app.world());
        let mut units: Vec<_> = units.map(|(unit, it, at)| (unit.id(), it, [at.x, at.y])).collect();
        units.sort_by_key(|&(id, ..)| id.index());
        units
    }

    pub(crate) fn heard<M: Message>(&self) -> &[M] {
        &self.app.world().resource::<Heard<M>>().0
    }

    pub(crate) fn orders_run(&self) -> Vec<(Seat, Order)> {
        let events = self.heard::<GameEvent<Yard>>().iter();
        events.map(|message| message.emitted.event.clone()).collect()
    }

    /// Each unit has one entity, at its place between the two states, and there is no other.
    fn check<T: 'static>(&mut self, units: impl Fn(&Yard) -> Vec<(Id<T>, Vec2)>) {
        let entities = self.mirrored::<T>();
        let world = self.app.world();
        let frame = world.get_resource::<ActiveSession<Yard>>().map(|session| session.frame());
        let Some((frame, (previous, current))) = frame.and_then(|it| it.states().map(|s| (it, s)))
        else {
            return assert_eq!(entities, []);
        };
        let (previous, current) = (units(previous), units(current));
        assert_eq!(entities.len(), current.len());
        for ((shown, entity, at), (id, to)) in entities.into_iter().zip(current) {
            assert_eq!((shown, world.resource::<Mirror<T>>().entity(id)), (id, Some(entity)));
            let from = previous.iter().find(|&&(it, from)| it == id && from.distance(to) <= fx!(2));
            let expected = frame.blend().value(from.map_or(&to, |(_, from)| from), &to);
            let error = (at[0] - expected[0]).hypot(at[1] - expected[1]);
            // How corrections fade is a test of its own.
            let most = if frame.draw_time().rollbacks == 0 { 0.001 } else { 4.0 };
            assert!(error < most, "{id} is at {at:?}, not {expected:?}");
        }
    }
}

pub(crate) fn solo() -> Session<Yard> {
    Session::builder().seed(1).solo(map()).unwrap()
}

fn dress(
    added: On<Add<Mirrored<Flag>>>,
    flags: Query<&Mirrored<Flag>>,
    session: Res<ActiveSession<Yard>>,
    mut commands: Commands,
) {
    let flag = &session.frame().current().unwrap().flags[flags.get(added.entity).unwrap().id()];
    commands.entity(added.entity).insert(Colour(flag.colour));
}

fn hear<M: Message + Clone>(app: &mut App) {
    let keep = |mut messages: MessageReader<M>, mut heard: ResMut<Heard<M>>| {
        heard.0.extend(messages.read().cloned());
    };
    app.insert_resource(Heard::<M>(Vec::new())).add_systems(Last, keep);
}
