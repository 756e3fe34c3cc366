//! Preparing a frame of 100,000 units, against one tick of them.

use anyhow::{Context, Result};
use archers_picture::{Composer, Lens, Scene, Terrain, muster, radar};
use bench_harness::{Report, Target, cpu_time, interleave};
use lockstride::Blend;

use crate::war::{OWN, War};

const UNITS: usize = 100_000;
/// So that `UNITS` are left once the armies have met.
const SPARE: usize = 4_000;
const SCREEN: [f32; 2] = [1920.0, 1080.0];
/// Pixels for a cell: the whole map as dots; the farthest that soldiers are figures, which costs most; and close.
const VIEWS: [(&str, f32); 3] = [("far", 1.6), ("middle", 4.0), ("near", 24.0)];
const ROUNDS: usize = 15;

/// The dearest frame: a tick has just run, the whole army is selected, and the minimap is due.
pub(crate) fn measure(report: &mut Report) -> Result<()> {
    let mut war = War::new((UNITS + SPARE) as u32)?;
    war.play_until(15)?;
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
        cues: &[],
        confirmed: &current,
        confirmed_tick: war.session.tick(),
        prediction: None,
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
