//! Held input: sticks and buttons, with prediction and without.

use lockstride::{Notice, Seat, SeatClaim, SendError, Session};
use lockstride_sim::{link, millis, seconds};

use crate::heroes::{Deed, Heroes, Pad, play, playing, pushing};

fn press(session: &mut Session<Heroes>, fire: bool) {
    session.hold(Deed::Hold(Pad { stick: [0, 0], fire }), fire.into()).unwrap();
}

#[test]
fn only_changes_are_sent_and_at_most_one_a_tick() {
    let mut rig = playing(2, "rtt=80", |peer, builder| builder.predict(peer == 0));
    let (mut ran, mut frames) = ([0; 2], 0);
    let mut count = |peer: usize, session: &Session<Heroes>| {
        let notices = session.frame().notices().iter();
        ran[peer] += notices.filter(|it| matches!(it, Notice::CommandRan { .. })).count();
    };
    play(&mut rig, seconds(2), |peer, session| {
        frames += 1;
        session.hold(pushing((frames % 100) as i8), 0).unwrap();
        count(peer, session);
    });
    play(&mut rig, seconds(5), |peer, session| {
        session.hold(pushing(-1), 0).unwrap();
        count(peer, session);
    });
    assert!(ran.iter().all(|count| (39..=43).contains(count)), "{ran:?} in 40 ticks of change");
    assert!(rig[0].current().unwrap().heroes.iter().all(|hero| hero.pad.stick == [-1, 0]));
}

#[test]
fn a_press_shorter_than_a_tick_is_never_lost_however_the_link_bunches_it() {
    let mut rig =
        playing(2, "rtt=150,jitter=60,loss=20", |peer, builder| builder.predict(peer == 0));
    let mut frames = [0; 2];
    play(&mut rig, seconds(12), |peer, session| {
        if frames[peer] % 10 == 0 && frames[peer] < 500 {
            press(session, true);
        }
        press(session, false);
        frames[peer] += 1;
    });
    let shots: Vec<_> = rig[1].current().unwrap().heroes.iter().map(|hero| hero.shots).collect();
    assert_eq!(shots, [50, 50]);
}

#[test]
fn a_solo_match_runs_a_press_and_its_release_on_the_next_two_ticks() {
    let builder = Session::<Heroes>::builder().predict(true).add_seat(SeatClaim::new("Bo"));
    let mut session = builder.solo(()).unwrap();
    assert_eq!(session.hold(pushing(1), 0), Err(SendError::NotStarted));
    session.update(millis(0)).unwrap();
    press(&mut session, true);
    press(&mut session, false);
    session.hold_as(Seat::new(1), pushing(3), 0).unwrap();
    assert_eq!(
        session.hold_as(Seat::new(2), pushing(3), 0),
        Err(SendError::NotPlaying(Seat::new(2)))
    );

    let frame = session.update(millis(100)).unwrap();
    let heroes = &frame.current().unwrap().heroes;
    assert_eq!((heroes[0].shots, heroes[0].pad.fire, heroes[1].at), (1, false, [6, 0]));
    assert!(matches!(frame.cues(), [shot] if shot.is_new() && shot.is_certain()));
}

#[test]
fn a_dropped_players_stick_goes_to_neutral_and_counts_again_when_it_is_back() {
    let mut rig = playing(2, "rtt=60", |_, builder| builder.predict(true).drop_timeout(seconds(2)));
    let mut stick_after = |text, time| {
        rig.set_link(1, link(text));
        play(&mut rig, seconds(time), |_, session| session.hold(pushing(1), 0).unwrap());
        rig[0].current().unwrap().heroes[1].pad.stick[0]
    };
    assert_eq!(
        [stick_after("rtt=60", 1), stick_after("loss=100", 4), stick_after("rtt=60", 5)],
        [1, 0, 1]
    );
    assert_eq!(rig[0].stats().repairs + rig[1].stats().repairs, 0);
}
