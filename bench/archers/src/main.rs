//! Shows that preparing a frame of 100,000 units costs less than one tick of them, and measures how
//! large an order for 5,000 of them is.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use archers_picture::{Composer, Lens, Scene, Terrain, muster, radar};
use archers_rules::{Battle, Command, Landscape, Order, Setup, UnitView, bot};
use bench_harness::{Report, Target, cpu_time, interleave};
use lockstride::state::snapshot;
use lockstride::{Blend, Rng, Seat, Session};

const UNITS: usize = 100_000;
/// So that `UNITS` are left once the armies have met.
const SPARE: usize = 4_000;
const OWN: Seat = Seat::new(0);
const TICK_RATE: u64 = 20;
const SCREEN: [f32; 2] = [1920.0, 1080.0];
/// Pixels for a cell: the whole map as dots; the farthest that soldiers are figures, which costs most; and close.
const VIEWS: [(&str, f32); 3] = [("far", 1.6), ("middle", 4.0), ("near", 24.0)];
const ROUNDS: usize = 15;
const ORDERED: usize = 5_000;

/// Two bots at war. Its ticks don't copy the state, as those of a window do.
struct War {
    session: Session<Battle>,
    rng: Rng,
}

impl War {
    fn new() -> Result<Self> {
        let soldiers = (UNITS + SPARE) as u32;
        let setup = Setup::new(Landscape::Meadow.map(Landscape::side_for(soldiers))?, soldiers);
        let mut session = Session::builder().seats(2).seed(1).keep_previous(false).solo(setup)?;
        session.update(Duration::ZERO)?;
        Ok(Self { session, rng: Rng::new(1) })
    }

    fn battle(&self) -> &Battle {
        self.session.current().expect("the match has started")
    }

    fn army(&self) -> Vec<UnitView> {
        self.battle().units().filter(|unit| unit.seat == OWN && unit.kind.is_soldier()).collect()
    }

    fn tick(&mut self) {
        self.session.single_step().expect("a solo match can be stepped");
        self.session.update(Duration::ZERO).expect("a solo match doesn't fail");
    }

    fn play_until(&mut self, seconds: u64) -> Result<()> {
        while self.battle().now().as_secs() < seconds && self.session.outcome().is_none() {
            let order =
                bot::decide(self.session.current().context("no state")?, OWN, &mut self.rng);
            self.session.send(Command { sequence: 0, order })?;
            (0..TICK_RATE).for_each(|_| self.tick());
        }
        Ok(())
    }
}

/// The dearest frame: a tick has just run, the whole army is selected, and the minimap is due.
fn time_frames(war: &mut War, report: &mut Report) -> Result<()> {
    let (setup, previous) =
        (war.session.setup().context("no setup")?.clone(), war.battle().clone());
    war.tick();
    let (current, terrain) = (war.battle().clone(), Terrain::new(setup.map(), war.battle()));
    let scene = Scene {
        setup: &setup,
        previous: &previous,
        current: &current,
        blend: Blend::new(0.5),
        tick: war.session.tick(),
        seat: Some(OWN),
        colours: &[],
        events: &[],
    };
    let mut selected: Vec<_> = war.army().iter().map(|unit| unit.id).collect();
    let (centre, mut composer) = ([setup.map().width() as f32 / 2.0; 2], Composer::default());
    let mut most_sprites = 0;
    for (name, zoom) in VIEWS {
        let mut prepare = || {
            let companies = muster(&current, &mut selected);
            let sprites =
                composer.prepare(&scene, &terrain, Lens { centre, zoom, size: SCREEN }, &selected);
            most_sprites = most_sprites.max(sprites.len());
            (companies, radar(&scene))
        };
        let [frame, tick] =
            interleave(ROUNDS, [&mut || cpu_time(&mut prepare), &mut || cpu_time(|| war.tick())]);
        report.ratio(
            &format!("archers_frame_{name}_vs_tick"),
            frame.div_duration_f64(tick),
            Target::AtMost(1.0),
        );
        let unit = format!("ms, beside a tick of {:.2} ms", tick.as_secs_f64() * 1e3);
        report.figure(&format!("archers_frame_{name}"), frame.as_secs_f64() * 1e3, &unit);
    }
    report.check(
        "archers_frame_draws_100000_units",
        current.world().len().min(most_sprites) >= UNITS,
    );
    Ok(())
}

/// The bytes of the largest order for the 5,000 soldiers in a square, among squares all over the army.
/// It grows as the dead thin out the ids, and at this size passes 2 KB after about two minutes.
fn largest_order(war: &mut War) -> Result<usize> {
    let (mut army, mut rng, mut largest) = (war.army(), Rng::new(2), 0);
    for _ in 0..24 {
        let to = rng.choose(&army).context("no army")?.at;
        army.select_nth_unstable_by_key(ORDERED, |unit| {
            (unit.at.x - to.x).abs().max((unit.at.y - to.y).abs())
        });
        let units = war.battle().select(army[..ORDERED].iter().map(|unit| unit.id));
        let command =
            Command { sequence: 1000, order: Order::AttackMove { units, to, queued: false } };
        largest = largest.max(snapshot::to_vec(&command)?.len());
    }
    Ok(largest)
}

fn main() -> ExitCode {
    bench_harness::run(|_, report| {
        let mut war = War::new()?;
        war.play_until(15)?;
        time_frames(&mut war, report)?;
        war.play_until(60)?;
        let bytes = largest_order(&mut war)?;
        report.figure(
            "archers_order_of_5000",
            bytes as f64,
            "bytes at most, a minute into the battle",
        );
        report.check("archers_order_of_5000_is_under_2_kb", bytes < 2000);
        Ok(())
    })
}
