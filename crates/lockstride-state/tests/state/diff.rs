//! The paths and values by which two states are told apart.

use std::collections::BTreeMap;

use lockstride_math::{Angle, Fx, GameTime, Rng, fx};
use lockstride_state::{Column, Difference, DifferenceKind, Listing, diff};
use serde::Serialize;

use crate::sample::{Gold, Order, State, state, unit};

/// Compares as a desync report does: from the stored listings alone.
fn differences<T: Serialize>(left: &T, right: &T) -> Vec<Difference> {
    let stored = |state| Listing::from_bytes(&Listing::of(state).unwrap().to_bytes()).unwrap();
    diff(&stored(left), &stored(right), 20)
}

fn lines<T: Serialize>(left: &T, right: &T) -> Vec<String> {
    differences(left, right).iter().map(Difference::to_string).collect()
}

#[track_caller]
fn assert_change(change: impl FnOnce(&mut State), expected: &[&str]) {
    let mut changed = state();
    change(&mut changed);
    assert_eq!(lines(&state(), &changed), expected);
}

#[test]
fn one_changed_value_is_named_by_its_path() {
    assert_change(|_| {}, &[]);
    assert_change(|it| it.crowd.x[1] = fx!(12.25), &["crowd.x[1]  12.5  12.25"]);
    assert_change(|it| it.crowd.goal[0].y = fx!(-1), &["crowd.goal[0].y  4  -1"]);
    assert_change(|it| it.crowd.target[0] = unit(3), &["crowd.target[0]  none  3v1"]);
    assert_change(|it| it.log[2] = 31, &["log[2]  30  31"]);
    assert_change(|it| it.rest.1 = '\n', &[r#"rest[1]  "é"  "\n""#]);
    assert_change(|it| it.rest.7 = GameTime::ZERO, &["rest[7]  18446744073.709551615s  0ns"]);
}

#[test]
fn enums_and_options_are_entered_only_where_both_sides_match() {
    let order = |slot, order| move |it: &mut State| it.units[unit(slot)].order = order;
    let to = lockstride_math::Vec2::from_ints(3, 5);
    assert_change(order(3, Order::Move { to }), &["units[3].order.Move.to.y  4  5"]);
    assert_change(order(2, Order::Build(1, 9)), &["units[2].order.Build[1]  2  9"]);
    assert_change(order(1, Order::Attack(unit(2))), &["units[1].order.Attack  0v1  2v1"]);
    assert_change(order(3, Order::Idle), &["units[3].order  Move {to: {x: 3, y: 4}}  Idle"]);
    assert_change(order(1, Order::Build(1, 2)), &["units[1].order  Attack(0v1)  Build(1, 2)"]);

    let facing = |angle| move |it: &mut State| it.units[unit(0)].facing = angle;
    assert_change(facing(None), &["units[0].facing  Some(0.000° (0))  None"]);
    assert_change(facing(Some(Angle::from_raw(1))), &["units[0].facing  0.000° (0)  0.000° (1)"]);
    assert_eq!(lines(&Some(None::<u8>), &None), ["(state)  Some(None)  None"]);
}

#[test]
fn a_unit_on_one_side_only_shows_with_its_slot() {
    let expected = [
        "units.ids.generations[0]  1  0",
        "units.ids.freed  length 1  length 2",
        "units.ids.freed[1]  (absent)  0",
        "units[0]  Some({order: Idle, facing: Some(0.000° (0))})  None",
    ];
    assert_change(|it| it.units.retain(|id, _| id != unit(0)), &expected);
}

#[test]
fn lists_of_different_lengths_give_both_lengths_and_each_item() {
    let expected = ["log  length 3  length 2", "log[0]  10  11", "log[2]  30  (absent)"];
    assert_change(|it| it.log = vec![11, 20], &expected);
}

#[test]
fn maps_are_matched_by_key() {
    let change =
        |it: &mut State| it.scores = [("Bo".into(), Gold(8)), ("Cy".into(), Gold(1))].into();
    let expected =
        [r#"scores["Ada"]  5  (absent)"#, r#"scores["Bo"]  -7  8"#, r#"scores["Cy"]  (absent)  1"#];
    assert_change(change, &expected);
    let by_cell = |value| BTreeMap::from([((1, 2), value)]);
    assert_eq!(lines(&by_cell(3), &by_cell(4)), ["[(1, 2)]  3  4"]);
}

#[test]
#[expect(clippy::disallowed_types, reason = "this is the mistake that a diff must point out")]
fn hash_order_is_a_difference_in_order_at_the_collection() {
    #[derive(Serialize)]
    struct Game {
        owners: std::collections::HashMap<u32, u32>,
        seen: std::collections::HashSet<u32>,
    }
    let game = || Game { owners: (0..99).zip(1..).collect(), seen: (0..99).collect() };
    let found = differences(&game(), &game());
    let places: Vec<_> = found.iter().map(|it| (it.path(), it.kind())).collect();
    assert_eq!(places, [("owners", DifferenceKind::Order), ("seen", DifferenceKind::Order)]);
    let swapped = ["log  order: 20 at position 1  order: 30 at position 1"];
    assert_change(|it| it.log.swap(1, 2), &swapped);
}

#[test]
fn players_text_is_escaped_and_cut_short_where_it_differs() {
    let chat = |text: &str| BTreeMap::from([("\u{1b}[2J\u{202e}", text.to_owned())]);
    assert_eq!(lines(&chat("a"), &chat("\r\"")), [r#"["\u{1b}[2J\u{202e}"]  "a"  "\r\"""#]);

    let long = |letter| format!("{0}{letter}{0}", "é".repeat(5000));
    let found = &differences(&long('a'), &long('b'))[0];
    assert!(found.left().starts_with("…\"ééééééaé") && found.right().contains('b'), "{found}");
    assert!(found.left().ends_with('…') && found.left().len() < 130, "{found}");
}

#[test]
fn a_random_step_in_a_large_column_is_found_and_the_limit_holds() {
    let mut rng = Rng::new(1);
    let column: Column<Fx> = (0..100_000).map(|_| rng.fraction()).collect();
    let listing = Listing::of(&column).unwrap();
    assert!(listing.to_bytes().len() < 800_000 + 20);
    let (mut changed, mut paths) = (column.clone(), Vec::new());
    for part in 0..10 {
        let index = part * 10_000 + rng.range(0..10_000u32) as usize;
        changed[index] += Fx::EPSILON;
        paths.push(format!("[{index}]"));
    }
    for limit in [0, 3, 10, usize::MAX] {
        let found = diff(&listing, &Listing::of(&changed).unwrap(), limit);
        assert!(found.iter().map(Difference::path).eq(paths.iter().take(limit)));
    }
}
