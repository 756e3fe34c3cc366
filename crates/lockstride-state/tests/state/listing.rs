//! Building, storing and searching listings.

use std::collections::BTreeMap;

use lockstride_math::fx;
use lockstride_state::snapshot::{ErrorKind, MAX_DEPTH};
use lockstride_state::{Arena, Column, Listing, ListingBuilder, diff};
use serde::Serialize;

use crate::damaged;
use crate::sample::{Order, chain, state};

type Calls = fn(&mut ListingBuilder) -> &mut ListingBuilder;

fn build(calls: Calls) -> Result<Listing, String> {
    let mut builder = Listing::builder();
    calls(&mut builder);
    builder.finish().map_err(|error| error.to_string())
}

#[test]
fn a_builder_makes_what_serde_makes() {
    #[derive(Serialize)]
    struct Game {
        x: Column<lockstride_math::Fx>,
        orders: Vec<Order>,
        scores: BTreeMap<&'static str, u8>,
    }
    let game =
        Game { x: vec![fx!(1.5)].into(), orders: vec![Order::Idle], scores: [("a", 1)].into() };
    let built = build(|it| {
        it.field("x").column(&[fx!(1.5)]);
        it.field("orders").begin_list().begin_variant("Idle").end().end();
        it.field("scores").begin_map().value("a").value(&1).end()
    });
    assert_eq!(built.unwrap(), Listing::of(&game).unwrap());
}

#[test]
fn fields_are_matched_by_name_and_names_are_escaped() {
    let left = build(|it| it.field("old\n").value(&0).field("gold").value(&1)).unwrap();
    let right = build(|it| it.field("gold").value(&2)).unwrap();
    let lines: Vec<_> = diff(&left, &right, 9).iter().map(ToString::to_string).collect();
    assert_eq!(lines, [r"old\n  0  (absent)", "gold  1  2"]);
}

#[test]
fn a_builders_mistakes_are_named() {
    let cases: [(Calls, &str); 9] = [
        (|it| it.value(&1), "has no name"),
        (|it| it.field("a"), "`a` has no value"),
        (|it| it.field("a").field("b").value(&1), "`a` has no value"),
        (|it| it.field("a").begin_list(), "no matching `end`"),
        (|it| it.end().field("a").value(&1), "no matching `begin`"),
        (|it| it.field("a").begin_list().field("b").value(&1).end(), "outside a struct"),
        (|it| it.field("a").begin_map().value(&1).end(), "key has no value"),
        (|it| it.field("a").begin_variant("V").value(&1).value(&2).end(), "one value"),
        (|it| it.field(&"a".repeat(257)).value(&1), "longer than 256"),
    ];
    for (calls, cause) in cases {
        let error = build(calls).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
#[expect(clippy::disallowed_types, reason = "these are the floats to find")]
fn floats_are_pointed_out_once_for_each_field() {
    #[derive(Serialize)]
    struct Unit {
        health: u8,
        speed: Option<f32>,
    }
    #[derive(Serialize)]
    struct Game {
        wind: [f64; 2],
        units: Arena<Unit>,
        bonus: BTreeMap<u8, f32>,
    }
    let units = [None, Some(1.0), Some(2.0)].map(|speed| Unit { health: 1, speed });
    let game = Game { wind: [0.0; 2], units: Arena::from_iter(units), bonus: [(7, 0.5)].into() };
    assert_eq!(Listing::of(&game).unwrap().floats(), ["wind[0]", "units[1].speed", "bonus[7]"]);
    assert_eq!(Listing::of(&state()).unwrap().floats(), [""; 0]);

    let [zero, negative] = [0.0f32, -0.0].map(|it| Listing::of(&it).unwrap());
    assert_eq!(diff(&zero, &negative, 1)[0].to_string(), "(state)  0.0  -0.0");
}

#[test]
fn nesting_is_limited_in_states_and_in_stored_listings() {
    let [deepest, shallower] =
        [MAX_DEPTH, MAX_DEPTH - 1].map(|it| Listing::of(&chain(it)).unwrap());
    assert_eq!(diff(&Listing::from_bytes(&deepest.to_bytes()).unwrap(), &shallower, 9).len(), 1);
    assert_eq!(Listing::of(&chain(MAX_DEPTH + 1)).unwrap_err().kind(), &ErrorKind::TooDeep);

    // No names, then lists within lists: each has no name, its descendants, and the tag 2.
    let lists: Vec<_> = (0..100_000u32).rev().map(|descendants| (0u8, descendants, 2u8)).collect();
    let bytes = postcard::to_allocvec(&(b"LSFL\x01\x00", lists)).unwrap();
    assert_eq!(Listing::from_bytes(&bytes).unwrap_err().kind(), &ErrorKind::TooDeep);
}

#[test]
fn other_bytes_and_newer_versions_are_refused_by_name() {
    let mut bytes = Listing::of(&1).unwrap().to_bytes();
    bytes[4] = 2;
    assert!(Listing::from_bytes(&bytes).unwrap_err().to_string().contains("version 2"));
    assert!(Listing::from_bytes(b"").unwrap_err().to_string().contains("not a field listing"));
}

#[test]
fn damaged_listings_are_refused_or_safe_to_show() {
    let (original, mut accepted) = (Listing::of(&state()).unwrap(), 0);
    for listing in damaged(&original.to_bytes(), 10_000).flat_map(|it| Listing::from_bytes(&it)) {
        accepted += 1;
        let found = [diff(&original, &listing, 99), diff(&listing, &original, 99)];
        assert_eq!(found[0].len(), found[1].len());
        let texts = found[0].iter().map(ToString::to_string).chain(listing.floats());
        assert!(!texts.collect::<String>().contains(char::is_control));
    }
    assert!(accepted > 500, "{accepted}");
}
