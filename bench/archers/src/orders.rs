//! The size of a player's orders for 5,000 soldiers, as a battle mixes the army.

use anyhow::{Context, Result};
use archers_rules::{Command, Order};
use bench_harness::Report;
use lockstride::Rng;
use lockstride::state::snapshot;

use crate::war::{OWN, War};

const ORDERED: usize = 5_000;
const MINUTES: u64 = 3;
/// From the selection until its announcement has run, on a 28.8k link.
const DELAY_TICKS: u32 = 7;

pub(crate) fn measure(report: &mut Report) -> Result<()> {
    let (mut war, mut rng, mut largest) = (War::new(100_000)?, Rng::new(2), [0; 3]);
    for seconds in (1..=MINUTES * 4).map(|quarter| quarter * 15) {
        war.play_until(seconds)?;
        let sizes = select_and_order(&mut war, &mut rng)?;
        largest = std::array::from_fn(|at| largest[at].max(sizes[at]));
    }
    for (name, bytes) in ["listed", "first", "repeated"].into_iter().zip(largest) {
        report.figure(&format!("archers_order_{name}"), bytes as f64, "bytes at most");
    }
    report.check("archers_orders_are_shortened", largest[1] < largest[0] / 2 && largest[2] < 32);
    Ok(())
}

/// Selects the soldiers in a square. Gives the size of an order that lists them, and of the first
/// and the second that a player sends.
fn select_and_order(war: &mut War, rng: &mut Rng) -> Result<[usize; 3]> {
    let mut army = war.army();
    let to = rng.choose(&army).context("no army")?.at;
    army.select_nth_unstable_by_key(ORDERED, |unit| {
        (unit.at.x - to.x).abs().max((unit.at.y - to.y).abs())
    });
    let selected: Vec<_> = army[..ORDERED].iter().map(|unit| unit.id).collect();
    let announcement = war.battle().announce(OWN, &selected);
    (0..DELAY_TICKS).for_each(|_| war.tick());
    if let Some(order) = announcement {
        send(war, order)?;
    }
    let order = Order::AttackMove { units: war.battle().select(selected), to, queued: false };
    let listed = snapshot::to_vec(&order)?.len();
    let first = send(war, war.battle().shorten(OWN, order.clone()))?;
    Ok([listed, first, send(war, war.battle().shorten(OWN, order))?])
}

/// Runs an order, and gives its command's size.
fn send(war: &mut War, order: Order) -> Result<usize> {
    let command = Command { sequence: 1000, order };
    let bytes = snapshot::to_vec(&command)?.len();
    war.session.send(command)?;
    war.tick();
    Ok(bytes)
}
