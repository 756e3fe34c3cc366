//! A skirmish in the real window: a click starts it, a box selects soldiers, and a right click
//! sends those, and no others, to a place. Then the keys ride the champion.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde_json::Value;

use super::desktop::{Desktop, Point, point};
use crate::archers::card::Card;
use crate::programs;

/// A soldier whose middle is this near the box's edge may count as inside or outside, in pixels.
const EDGE: f64 = 4.0;
/// How far the place is behind the box, in pixels.
const MARCH: f64 = 110.0;
/// A soldier this near the place has arrived: the group needs room.
const ARRIVED: f64 = 45.0;

/// The probe's sample of the player's soldiers that are in view, by id.
type Soldiers = BTreeMap<u64, Point>;

pub(super) fn run() -> Result<Card> {
    let mut card = Card::new("window: a skirmish, played with the mouse and the keys");
    let mut desktop = Desktop::open(&programs::debug("archers", "archers")?, &[])?;
    desktop.press("Skirmish")?;
    desktop.until("a running match", |it| it["tick"].as_u64() > Some(0))?;
    // However slow the machine, the armies then stand still while the mouse works.
    desktop.press("Pause")?;
    desktop.until("a pause", |it| it["status"] == "paused")?;

    let before = soldiers(&desktop.settle()?, |_| true);
    let [from, to] = rear_box(&before).context("none of the player's soldiers is in view")?;
    desktop.drag(from, to)?;
    let report = desktop.settle()?;
    let selected = soldiers(&report, |it| it["selected"] == true);
    let depth =
        |at: &Point| (at[0] - from[0]).min(to[0] - at[0]).min(at[1] - from[1]).min(to[1] - at[1]);
    let is_wrong = |(id, at): &(&u64, &Point)| match selected.contains_key(id) {
        true => depth(at) < -EDGE,
        false => depth(at) > EDGE,
    };
    card.note("soldiers selected", report["selected"].as_f64().unwrap_or(f64::NAN));
    card.at_least("of which are watched", selected.len() as f64, 5.0);
    card.at_most(
        "selected or left out wrongly",
        before.iter().filter(is_wrong).count() as f64,
        0.0,
    );

    let place = [from[0] - MARCH, f64::midpoint(from[1], to[1])];
    let arrivals = |soldiers: &Soldiers| {
        let is_there = |at: &Point| (at[0] - place[0]).hypot(at[1] - place[1]) < ARRIVED;
        soldiers.iter().filter(|(id, at)| selected.contains_key(id) && is_there(at)).count() as f64
    };
    card.at_most("at the place before the order", arrivals(&before), 0.0);
    desktop.click(place, "3")?;
    desktop.press("Resume")?;

    // Told by their goals, as the march pushes some bystanders along.
    let ordered = |report: &Value| {
        let mut ordered = soldiers(report, |it| it["has_goal"] == true);
        ordered.retain(|id, _| before.contains_key(id));
        ordered
    };
    let report = desktop.until("the order", |it| !ordered(it).is_empty())?;
    card.holds(
        "the order is for those, and no others",
        ordered(&report).keys().eq(selected.keys()),
    );
    card.note("at tick", report["tick"].as_f64().unwrap_or(f64::NAN));
    let most = (selected.len() as f64 * 0.9).ceil();
    let report = desktop.until("their arrival", |it| arrivals(&soldiers(it, |_| true)) >= most)?;
    let after = soldiers(&report, |_| true);
    card.at_least("watched ones that arrived", arrivals(&after), most);
    card.note("by tick", report["tick"].as_f64().unwrap_or(f64::NAN));
    ride(&mut desktop, &mut card)?;
    Ok(card)
}

fn ride(desktop: &mut Desktop, card: &mut Card) -> Result<()> {
    let cell = |report: &Value| point(&report["champion"]["cell"]).unwrap_or([f64::NAN; 2]);
    desktop.focus()?;
    desktop.key("key", "r")?;
    let from = cell(&desktop.until("the champion", |it| it["champion"].is_object())?);
    desktop.key("keydown", "Left")?;
    desktop.key("key", "c")?;
    desktop.until("a charge", |it| it["champion"]["has_charged"] == true)?;
    desktop.until("a ride to the west", |it| cell(it)[0] < from[0] - 4.0)?;
    desktop.until("a predicted state", |it| it["ticks_ahead"].as_u64() > Some(0))?;
    desktop.key("keyup", "Left")?;
    let report = desktop.settle()?;
    card.note("the champion has ridden west, cells", from[0] - cell(&report)[0]);
    card.holds("the camera keeps him in view", point(&report["champion"]["at"]).is_some());
    Ok(())
}

fn soldiers(report: &Value, is_wanted: impl Fn(&Value) -> bool) -> Soldiers {
    let listed = report["soldiers"].as_array().into_iter().flatten().filter(|it| is_wanted(it));
    listed.filter_map(|it| Some((it["id"].as_u64()?, point(&it["at"])?))).collect()
}

/// A box over the middle of the army's rear ranks, far from the enemy on its right.
fn rear_box(army: &Soldiers) -> Option<[Point; 2]> {
    let rank = |mut values: Vec<f64>, share: f64| {
        values.sort_by(f64::total_cmp);
        values.get((values.len() as f64 * share) as usize).copied()
    };
    let ys: Vec<_> = army.values().map(|at| at[1]).collect();
    let (top, bottom) = (rank(ys.clone(), 0.42)?, rank(ys, 0.58)?);
    let xs: Vec<_> =
        army.values().filter(|at| (top..=bottom).contains(&at[1])).map(|at| at[0]).collect();
    Some([[rank(xs.clone(), 0.05)? - 2.0 * EDGE, top], [rank(xs, 0.3)?, bottom]])
}
