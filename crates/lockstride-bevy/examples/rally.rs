//! A headless Bevy app, in which a squad marches round a wall to where it is sent.
//!
//! `cargo run -p lockstride-bevy --example rally` prints the march.
#![allow(clippy::disallowed_types, clippy::float_arithmetic, reason = "floats are for drawing")]

use std::process::ExitCode;
use std::time::Duration;

use bevy_app::{ScheduleRunnerPlugin, prelude::*};
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, common_conditions::on_real_timer};
use lockstride::world::{self, Unit, UnitSpec, map::Map};
use lockstride::{Game, Playback, Session, SetupError, Start, Tick, Vec2, fx};
use lockstride_bevy::{
    ActiveSession, GameEvent, LockstridePlugin, MirrorPlugin, Mirrored, Position, SendCommand,
    SendFailed, SessionFailed, SessionNotice, in_match,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
struct Rally {
    world: world::World,
    is_marching: bool,
}

impl Game for Rally {
    const NAME: &str = "rally";
    const VERSION: u32 = 1;
    type Setup = Map;
    type SeatSettings = ();
    type Command = Vec2; // Where to march.
    type Event = &'static str; // What the squad shouts.
    type Outcome = ();

    fn start(start: &Start<Self>) -> Result<Self, SetupError> {
        let mut world = world::World::new(start.setup());
        for row in 2..5 {
            world.spawn(Vec2::from_ints(2, row), &UnitSpec::new(fx!(0.4), fx!(6)))?;
        }
        Ok(Self { world, is_marching: false })
    }

    fn restore(&mut self, map: &Map) -> Result<(), SetupError> {
        Ok(self.world.attach(map)?)
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        let squad: Vec<_> = self.world.ids().iter().collect();
        for (_seat, &goal) in tick.commands() {
            self.world.order_move(squad.iter().copied(), goal);
            self.is_marching = true;
            tick.emit("On our way!");
        }
        self.world.step(tick.span());
        if self.is_marching && squad.iter().all(|&unit| self.world.goals(unit).next().is_none()) {
            tick.finish(());
        }
    }
}

fn main() -> ExitCode {
    let exit = app().add_plugins(ScheduleRunnerPlugin::run_loop(Duration::from_millis(16))).run();
    if exit.is_success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn app() -> App {
    let mut app = App::new();
    app.add_plugins(TimePlugin) // Or DefaultPlugins, which has it.
        .add_plugins(LockstridePlugin::<Rally>::default())
        .add_plugins(MirrorPlugin::new(|rally: &Rally| &rally.world, world::World::position))
        .add_observer(dress)
        .add_systems(Startup, play)
        .add_systems(Update, (order.run_if(in_match::<Rally>().and_then(run_once)), listen, place))
        .add_systems(Last, (draw.run_if(on_real_timer(Duration::from_millis(500))), quit));
    app
}

fn play(mut commands: Commands) -> Result {
    let map = Map::from_fn(16, 12, |x, y| x != 8 || y > 6)?;
    // Or .host(address, map), .join(invite), .watch(invite) or .replay(&file).
    let session = Session::<Rally>::builder().solo(map)?;
    commands.insert_resource(ActiveSession::new(session));
    Ok(())
}

fn order(mut orders: MessageWriter<SendCommand<Rally>>) {
    let clicked = [13.0, 3.0];
    orders.write(SendCommand::new(Vec2::from_f32(clicked)));
}

fn listen(
    mut events: MessageReader<GameEvent<Rally>>,
    mut notices: MessageReader<SessionNotice<Rally>>,
    mut unsent: MessageReader<SendFailed<Rally>>,
    mut failures: MessageReader<SessionFailed<Rally>>,
) {
    for GameEvent { emitted, .. } in events.read() {
        if emitted.playback == Playback::Live {
            println!("tick {}: {}", emitted.tick, emitted.event);
        }
    }
    notices.read().for_each(|message| println!("{}", message.notice));
    unsent.read().for_each(|message| eprintln!("not sent: {}", message.error));
    failures.read().for_each(|message| eprintln!("{}", message.error));
}

fn dress(added: On<Add<Mirrored<Unit>>>, mut commands: Commands) {
    commands.entity(added.entity).insert(Transform::default()); // And a sprite or a mesh.
}

fn place(mut units: Query<(&Position, &mut Transform), Changed<Position>>) {
    for (position, mut transform) in &mut units {
        transform.translation.x = position.x;
        transform.translation.y = -position.y; // A map's y points down, and Bevy's up.
    }
}

fn draw(units: Query<(&Mirrored<Unit>, &Transform)>) {
    for (unit, Transform { translation }) in &units {
        print!("{} at ({:5.2}, {:5.2})   ", unit.id(), translation.x, translation.y);
    }
    println!();
}

fn quit(session: Res<ActiveSession<Rally>>, mut exit: MessageWriter<AppExit>) {
    if session.status().is_over() {
        println!("{}", session.status());
        exit.write(session.error().map_or(AppExit::Success, |_| AppExit::error()));
    }
}

/// Stands in for Bevy's, which would bring its maths crates along.
#[derive(Component, Default)]
struct Transform {
    translation: Translation,
}

#[derive(Default)]
struct Translation {
    x: f32,
    y: f32,
}

#[test]
fn the_transforms_reach_the_goal() {
    let mut app = app();
    app.insert_resource(bevy_time::TimeUpdateStrategy::ManualDuration(Duration::from_millis(16)));
    let exit = (0..2000).find_map(|_| {
        app.update();
        app.should_exit()
    });
    assert_eq!(exit, Some(AppExit::Success));
    let mut transforms = app.world_mut().query::<&Transform>();
    let arrived = transforms.iter(app.world()).filter(|Transform { translation: at }| {
        (11.0..15.0).contains(&at.x) && (-5.0..-1.0).contains(&at.y)
    });
    assert_eq!(arrived.count(), 3);
}
