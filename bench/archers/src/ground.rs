//! Whole ticks of a battle on the meadow, against the same with only its walls.

use std::time::Duration;

use anyhow::Result;
use archers_rules::Landscape;
use bench_harness::{Report, Target, cpu_time, ns_each};
use lockstride::world::map::Map;

use crate::war::War;

const SOLDIERS: u32 = 100_000;
const SECONDS: u64 = 40;

pub(crate) fn measure(report: &mut Report) -> Result<()> {
    eprintln!("100,000 soldiers on flat and on mixed ground");
    let mixed = Landscape::Meadow.map(Landscape::side_for(SOLDIERS))?;
    let flat =
        Map::from_fn(mixed.width(), mixed.height(), |x, y| mixed.is_open(x as i32, y as i32))?;
    let mut wars = [War::on(flat, SOLDIERS)?, War::on(mixed, SOLDIERS)?];
    let mut times = [Duration::ZERO; 2];
    for second in 1..=SECONDS {
        for (time, war) in times.iter_mut().zip(&mut wars) {
            let mut played = Ok(());
            *time += cpu_time(|| played = war.play_until(second));
            played?;
        }
    }
    let [flat, mixed] = times;
    report.ratio("archers_mixed_ground", mixed.div_duration_f64(flat), Target::AtMost(1.15));
    report.figure(
        "archers_mixed_ground_time",
        ns_each(mixed, SECONDS as usize) / 1e6,
        "ms a second",
    );
    Ok(())
}
