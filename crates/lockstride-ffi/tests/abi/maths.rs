//! Maths, randomness and listings, against what Rust gives.

use std::ptr::null;

use lockstride::math::GameClock;
use lockstride::{Angle, Fx, Rng, Vec2};
use lockstride_ffi::*;

use crate::calls::{get, ok, refused, share, sized, text};

#[test]
fn maths_gives_rusts_bits_and_no_number_makes_it_panic() {
    let edges = [0, 1, -1, 98_304, -7_654_321, 1 << 40, i64::MAX, i64::MIN];
    let triples = edges.into_iter().flat_map(|a| edges.map(|b| edges.map(|c| [a, b, c]))).flatten();
    for [a, b, c] in triples {
        let [x, y, z] = [a, b, c].map(Fx::from_raw);
        let (one, other, turn) = (Vec2::new(x, y), Vec2::new(z, x), Angle::from_raw(c as i32));
        let (first, second) = (one.into(), other.into());
        let numbers = [
            (ls_fx_ratio(a, b), Fx::from_ratio(a, b)),
            (ls_fx_add(a, b), x + y),
            (ls_fx_sub(a, b), x - y),
            (ls_fx_mul(a, b), x * y),
            (ls_fx_div(a, b), x / y),
            (ls_fx_mul_div(a, b, c), x.mul_div(y, z)),
            (ls_fx_floor(a), x.floor()),
            (ls_fx_round(a), x.round()),
            (ls_fx_sqrt(a), x.sqrt()),
            (ls_fx_lerp(a, b, c), x.lerp(y, z)),
            (ls_angle_sin(turn.raw()), turn.sin()),
            (ls_angle_cos(turn.raw()), turn.cos()),
            (ls_angle_to_degrees(turn.raw()), turn.to_degrees()),
            (ls_vec2_length(first), one.length()),
            (ls_vec2_distance(first, second), one.distance(other)),
            (ls_vec2_dot(first, second), one.dot(other)),
            (ls_vec2_cross(first, second), one.cross(other)),
        ];
        assert_eq!(numbers.map(|it| it.0), numbers.map(|it| it.1.raw()));
        assert_eq!(ls_fx_to_int(a), x.to_int());
        assert_eq!(ls_angle_atan2(b, a), one.angle().raw());
        assert_eq!(ls_angle_from_degrees(a), Angle::from_degrees(x).raw());
        let [goal, limit] = [a, b].map(|raw| Angle::from_raw((raw >> 32) as i32));
        assert_eq!(
            ls_angle_turn_towards(turn.raw(), goal.raw(), limit.raw()),
            turn.turn_towards(goal, limit).raw()
        );
        assert_eq!(ls_vec2_with_length(first, c), one.with_length(z).into());
        assert_eq!(ls_vec2_rotate(first, turn.raw()), one.rotate(turn).into());
        assert_eq!(ls_vec2_move_towards(first, second, c), one.move_towards(other, z).into());
    }
    assert_eq!([ls_fx_div(0, 0), ls_fx_div(1, 0), ls_fx_sqrt(-1)], [0, i64::MAX, 0]);
}

#[test]
fn random_numbers_and_rates_are_rusts() {
    let (mut theirs, mut ours, mut clock) =
        (LsRng::default(), Rng::stream(5, 2), GameClock::new(7));
    ok!(ls_rng_init(&mut theirs, 5, 2));
    for tick in 0..20 {
        let drawn: (u64, i64, u32) = (
            get!(ls_rng_next(&mut theirs)),
            get!(ls_rng_range(&mut theirs, -3, 9)),
            get!(ls_rng_chance(&mut theirs, LS_FX_ONE / 2)),
        );
        assert_eq!(drawn, (ours.next_u64(), ours.range(-3..=9), ours.chance(Fx::HALF).into()));
        let span = LsSpan { second: (tick / 7).into(), tick_in_second: tick % 7, rate: 7 };
        let share: i64 = get!(ls_span_per_second(&span, 100));
        assert_eq!(share, clock.span().per_second_int(100));
        clock.advance();
    }
}

#[test]
fn two_listings_differ_by_path_and_a_mistake_is_named() {
    let _handles = share();
    let [left, right] = [1, 2].map(|number: i64| {
        let (listing, places) = (get!(ls_listing_create()), [LsVec2 { x: number << 15, y: 0 }; 1]);
        ok!(ls_listing_text(listing, c"name".as_ptr(), c"same".as_ptr()));
        ok!(ls_listing_column(listing, c"at".as_ptr(), LS_TYPE_VEC2, places.as_ptr().cast(), 1));
        ok!(ls_listing_begin(listing, c"objects".as_ptr(), LS_GROUP_LIST));
        ok!(ls_listing_begin_variant(listing, null(), c"Arrow".as_ptr()));
        ok!(ls_listing_value(listing, null(), LS_TYPE_FX, (&raw const places).cast()));
        ok!(ls_listing_end(listing));
        ok!(ls_listing_end(listing));
        listing
    });
    let count: u32 = get!(ls_listing_diff(left, right, 10));
    let found = (0..count).map(|index| sized!(LsDifference, ls_listing_difference(left, index)));
    let found: Vec<_> = found.map(|it| [it.path, it.left, it.right].map(text).join(" ")).collect();
    assert!(found[0].starts_with("at[0]"), "{found:?}");
    assert!(found[1].starts_with("objects[0]") && found[1].ends_with(" 0.5 1"), "{found:?}");
    let count: u32 = get!(ls_listing_diff(left, left, 10));
    assert_eq!(count, 0);
    refused!(ls_listing_end(left), LS_ERROR_SEQUENCE, "finished");

    let open = get!(ls_listing_create());
    ok!(ls_listing_begin(open, c"units".as_ptr(), LS_GROUP_LIST));
    refused!(ls_listing_diff(left, open, 1, &mut 0), LS_ERROR_ARGUMENT, "no matching `end`");
}
