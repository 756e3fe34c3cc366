//! The size of an order for 5,000 soldiers, as a battle mixes the army and thins out its ids.

use anyhow::{Context, Result};
use archers_rules::{Command, Order};
use bench_harness::Report;
use lockstride::Rng;
use lockstride::state::snapshot;

use crate::war::War;

const ORDERED: usize = 5_000;
const TARGET_BYTES: usize = 2_000;
const MINUTES: u64 = 10;
/// The game's two largest battles, and for how many minutes the target is checked in each. A
/// random 5,000 of 50,000 take 2.9 KB in any coding, so in the larger it holds only until the army
/// has mixed.
const BATTLES: [(u32, usize); 2] = [(30_000, MINUTES as usize), (100_000, 1)];

pub(crate) fn measure(report: &mut Report) -> Result<()> {
    for (soldiers, checked) in BATTLES {
        let (mut war, mut sizes) = (War::new(soldiers)?, Vec::new());
        for minute in 1..=MINUTES {
            war.play_until(minute * 60)?;
            sizes.extend(largest_order(&war)?);
        }
        let name = format!("archers_order_among_{soldiers}");
        let largest = sizes.iter().max().context("the army is too small")?;
        report.figure(&name, *largest as f64, &format!("bytes at most; by minute: {sizes:?}"));
        report.check(
            &format!("{name}_is_under_2_kb_to_minute_{checked}"),
            sizes.iter().take(checked).all(|&bytes| bytes < TARGET_BYTES),
        );
    }
    Ok(())
}

/// The largest order for the 5,000 soldiers in a square, among squares all over the army. None if
/// too few are left.
fn largest_order(war: &War) -> Result<Option<usize>> {
    let (mut army, mut rng, mut largest) = (war.army(), Rng::new(2), 0);
    if army.len() <= ORDERED {
        return Ok(None);
    }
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
    Ok(Some(largest))
}
