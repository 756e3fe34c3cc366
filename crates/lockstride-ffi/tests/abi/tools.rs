//! Game time, draws, invites and keys, against the Rust that they stand for.

use std::ffi::{CString, c_char};

use lockstride::math::GameClock;
use lockstride::{Angle, Fx, GameTime, Rng, Timer, Vec2, fx};
use lockstride_ffi::*;

use crate::calls::{get, list, ok, refused, text};

#[test]
fn a_timer_fires_as_rusts_does() {
    for period in [0, 30, 130].map(GameTime::from_millis) {
        let (mut clock, due) = (GameClock::new(20), GameTime::from_millis(200));
        let mut expected = Timer::repeating(due - period, period);
        let (due_ns, period_ns) = (due.as_nanos(), period.as_nanos());
        let mut timer = LsTimer { due_ns, period_ns, is_running: 1, padding: 0 };
        for tick_in_second in 0..20 {
            let (span, own) = (LsSpan { second: 0, tick_in_second, rate: 20 }, clock.span());
            let times: [u32; 2] =
                [get!(ls_timer_poll(&mut timer, &span)), get!(ls_span_every(&span, period_ns))];
            assert_eq!(times, [expected.poll(own), own.every(period)]);
            let ends: [u64; 2] = [get!(ls_span_start(&span)), get!(ls_span_end(&span))];
            assert_eq!(ends, [own.start().as_nanos(), own.end().as_nanos()]);
            clock.advance();
        }
        assert_eq!(timer.is_running != 0, period_ns > 0);
    }
}

#[test]
fn shuffles_and_weighted_draws_are_rusts() {
    let (mut rng, mut expected) = (LsRng::default(), Rng::new(4));
    ok!(ls_rng_init(&mut rng, 4, 0));
    let (mut order, mut shuffled) = ([9; 6], [0, 1, 2, 3, 4, 5]);
    ok!(ls_rng_shuffle(&mut rng, order.as_mut_ptr(), 6));
    expected.shuffle(&mut shuffled);
    assert_eq!(order, shuffled);
    let weights = [2, 0, 2, 5];
    for _ in 0..20 {
        let index: i64 = get!(ls_rng_choose_weighted(&mut rng, weights.as_ptr(), 4));
        assert_eq!(
            Some(&index),
            expected.choose_weighted(&[0, 1, 2, 3], |&it| weights[it as usize])
        );
    }
    let none: i64 = get!(ls_rng_choose_weighted(&mut rng, [0].as_ptr(), 1));
    assert_eq!(none, -1);
}

#[test]
fn numbers_angles_and_vectors_are_rusts() {
    let read: LsFx = get!(ls_fx_from_decimal(c"-2.5".as_ptr()));
    assert_eq!([read, ls_fx_ceil(read)], [fx!(-2.5).raw(), fx!(-2).raw()]);
    refused!(ls_fx_from_decimal(c"2,5".as_ptr(), &mut 0), LS_ERROR_ARGUMENT, "");
    let (quarter, half) = (Angle::QUARTER_TURN.raw(), Fx::HALF.raw());
    assert_eq!(ls_angle_to_radians(ls_angle_from_radians(half)), half);
    assert_eq!(ls_angle_lerp(0, quarter, half), quarter / 2);
    assert_eq!([ls_angle_is_within(i32::MAX, i32::MIN, 1), ls_angle_is_within(0, 2, 1)], [1, 0]);
    let (far, origin) = (LsVec2::from(Vec2::from_ints(6, 8)), LsVec2::default());
    assert_eq!(ls_vec2_clamp_length(far, 5 * LS_FX_ONE), Vec2::from_ints(3, 4).into());
    assert_eq!([0, 1].map(|less| ls_vec2_is_within(far, origin, 10 * LS_FX_ONE - less)), [1, 0]);
}

#[test]
fn an_invite_is_made_and_taken_apart() {
    let invite: Vec<c_char> =
        list!(ls_invite_with_room(c"https://127.0.0.1:7450".as_ptr(), c"den".as_ptr()));
    let parts = [LS_INVITE_HOST, LS_INVITE_PORT, LS_INVITE_ROOM].map(|part| {
        let value: Vec<c_char> = list!(ls_invite_part(invite.as_ptr(), part));
        text(value.as_ptr())
    });
    assert_eq!(parts, ["127.0.0.1", "7450", "den"]);
}

#[test]
fn a_folder_keeps_its_relay_keys() {
    let folder = tempfile::tempdir().unwrap();
    let path = CString::new(folder.path().to_str().unwrap()).unwrap();
    let [first, second]: [Vec<u8>; 2] =
        [(); 2].map(|()| list!(ls_relay_keys_load_or_create(path.as_ptr())));
    assert!(first == second && lockstride::net::RelayKeys::from_bytes(&first).is_ok());
}
