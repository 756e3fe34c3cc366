//! Compares the mirroring of 100,000 marching units to entities with one tick of them.

use std::process::ExitCode;
use std::time::Duration;

use bench_harness::{Target, cpu_time};
use bevy_app::{App, PreUpdate};
use bevy_ecs::prelude::{Changed, IntoScheduleConfigs, Res, Resource};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use lockstride::world::{UnitSpec, World, map::Map};
use lockstride::{Game, Session, SetupError, Start, Tick, Vec2, fx};
use lockstride_bevy::{ActiveSession, LockstridePlugin, LockstrideSystems, MirrorPlugin, Position};
use serde::{Deserialize, Serialize};

const REGIMENTS: i32 = 40;
const SIDE: i32 = 50;
const UNITS: usize = (REGIMENTS * SIDE * SIDE) as usize;
const HALF_TICK: Duration = Duration::from_millis(25);
const WARM_UP: usize = 150;
const ROUNDS: usize = 51;

#[derive(Serialize, Deserialize)]
struct March(World);

impl Clone for March {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl Game for March {
    const NAME: &str = "march";
    const VERSION: u32 = 1;
    type Setup = Map;
    type SeatSettings = ();
    type Command = ();
    type Event = ();
    type Outcome = ();

    fn start(start: &Start<Self>) -> Result<Self, SetupError> {
        let (mut world, spec) = (World::new(start.setup()), UnitSpec::new(fx!(0.4), fx!(3)));
        for regiment in 0..REGIMENTS {
            let [x, y] = [4 + regiment % 5 * 128, 4 + regiment / 5 * 64];
            let places = (0..SIDE * SIDE).map(|n| Vec2::from_ints(x + n % SIDE, y + n / SIDE));
            let ids: Vec<_> = places.map(|at| world.spawn(at, &spec)).collect::<Result<_, _>>()?;
            world.order_move(ids, Vec2::from_ints(x + 90, y + SIDE / 2));
        }
        Ok(Self(world))
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        self.0.step(tick.span());
    }
}

/// The one set that an update runs, so that each is timed alone.
#[derive(Resource)]
struct Only(LockstrideSystems);

/// The costs of advancing by half a tick, and of mirroring that.
fn frame(app: &mut App) -> [Duration; 2] {
    [(LockstrideSystems::Advance, HALF_TICK), (LockstrideSystems::Mirror, Duration::ZERO)].map(
        |(set, time)| {
            app.insert_resource(Only(set))
                .insert_resource(TimeUpdateStrategy::ManualDuration(time));
            cpu_time(|| app.update())
        },
    )
}

fn moved_units(app: &mut App) -> usize {
    let since = app.world_mut().increment_change_tick();
    frame(app);
    app.world_mut().last_change_tick_scope(since, |world| {
        world.query_filtered::<(), Changed<Position>>().iter(world).count()
    })
}

fn main() -> ExitCode {
    bench_harness::run(|_, report| {
        let session = Session::<March>::builder().solo(Map::from_fn(640, 512, |_, _| true)?)?;
        let mut app = App::new();
        app.add_plugins((TimePlugin, LockstridePlugin::<March>::default()))
            .add_plugins(MirrorPlugin::new(|march: &March| &march.0, World::position))
            .insert_resource(ActiveSession::new(session));
        for set in [LockstrideSystems::Advance, LockstrideSystems::Mirror] {
            app.configure_sets(PreUpdate, set.run_if(move |only: Res<Only>| only.0 == set));
        }
        let [_, spawning] = frame(&mut app);
        let rounds: Vec<_> =
            (0..WARM_UP + ROUNDS).map(|_| [frame(&mut app), frame(&mut app)]).collect();
        let median = |frame: usize, part: usize| {
            let mut times: Vec<_> = rounds[WARM_UP..].iter().map(|it| it[frame][part]).collect();
            *times.select_nth_unstable(ROUNDS / 2).1
        };
        let (between, tick, after_tick) = (median(0, 1), median(1, 0), median(1, 1));
        report.check("bevy_units_move", moved_units(&mut app) > UNITS * 9 / 10);
        report.ratio("bevy_mirror_vs_tick", after_tick.div_duration_f64(tick), Target::AtMost(0.5));
        for (name, time, unit) in [
            ("bevy_tick", tick, "ms a tick of 100,000 marching units"),
            ("bevy_mirror_after_tick", after_tick, "ms in a frame that ran a tick"),
            ("bevy_mirror_between_ticks", between, "ms in a frame that ran none"),
            ("bevy_mirror_spawn", spawning, "ms to spawn all entities"),
        ] {
            report.figure(name, time.as_secs_f64() * 1000.0, unit);
        }
        Ok(())
    })
}
