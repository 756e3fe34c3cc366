//! A rig that a game drives from its own frames.

use std::time::Duration;

use lockstride::testing::Rig;
use lockstride::{Notice, Status};
use lockstride_sim::{Order, Setup, Tally, link, millis, seconds};

/// Two peers in play, and the game's clock, which doesn't start at zero.
fn playing() -> (Rig<Tally>, Duration) {
    let (mut rig, mut now) = (Rig::new(1), seconds(1000));
    for _ in 0..2 {
        rig.add(link("rtt=60"), |it, room| it.join_or_create(room, Setup::default())).unwrap();
    }
    while now < seconds(1003) {
        now += millis(20);
        rig.update(now);
    }
    assert_eq!(rig[1].status(), Status::Playing);
    (rig, now)
}

#[test]
fn each_event_and_notice_comes_once_whatever_the_frames_and_through_a_freeze() {
    let (mut rig, mut now) = playing();
    let (mut events, mut notices, mut skipped) = ([0; 2], 0, 0);
    rig.freeze(1, seconds(1));
    for (frame, length) in (0..200).zip([3, 16, 250, 40].into_iter().cycle()) {
        if frame < 100 {
            rig[0]
                .send(Order::Note { sender: 0, number: frame, padding: Vec::new().into() })
                .unwrap();
        }
        now += millis(length);
        let updated = rig.update(now);
        skipped += usize::from(updated == [0]);
        updated.into_iter().for_each(|peer| events[peer] += rig[peer].frame().events().len());
        notices += rig[0]
            .frame()
            .notices()
            .iter()
            .filter(|it| matches!(it, Notice::CommandRan { .. }))
            .count();
    }
    assert_eq!((events, notices, skipped), ([100, 100], 100, 14));
}

#[test]
fn a_long_gap_counts_as_a_second_and_costs_no_connection() {
    let (mut rig, now) = playing();
    let before = rig[0].tick();
    for frame in 0..50 {
        rig.update(now + seconds(3600) + millis(20 * frame));
        assert_ne!(rig[0].status(), Status::Reconnecting);
    }
    assert!((35..=45).contains(&(rig[0].tick() - before)), "{}", rig[0].tick() - before);
}
