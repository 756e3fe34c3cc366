//! A referee's state outranks the players', and nobody waits for it.

use std::time::Duration;

use lockstride::desync::Verdict;
use lockstride::net::RelayLimits;
use lockstride::testing::{Link, Rig};
use lockstride::{Notice, Pacing, Refusal, Seat, SessionError, Status};
use lockstride_sim::{
    Death, Lie, Order, Ranked, Setup, Tally, link, millis, play_refereed, seconds,
};

const ONCE: Option<Lie> = Some(Lie { from: 50, every: None });
const ALWAYS: Option<Lie> = Some(Lie { from: 50, every: Some(1) });

fn way() -> Link {
    link("rtt=40")
}

fn players(limits: RelayLimits, pacing: Pacing, lies: &[Option<Lie>]) -> Ranked {
    let seats = lies.len() as u8;
    let mut ranked = Ranked::new(1, limits, move |builder| builder.seats(seats).pacing(pacing));
    ranked.rig.set_frame_rate(30);
    for &lie in lies {
        ranked.add_player(way(), lie);
    }
    ranked
}

fn add_referee(ranked: &mut Ranked) -> usize {
    let referee = ranked.add(way(), "referee ada".into(), None);
    ranked.wait_until(|rig| rig[referee].tick() > 0 || rig[referee].error().is_some());
    referee
}

/// A match in play, and its referee's number.
fn refereed(lies: &[Option<Lie>]) -> (Ranked, usize) {
    let mut ranked = players(RelayLimits::default(), Pacing::Realtime, lies);
    let referee = add_referee(&mut ranked);
    (ranked, referee)
}

fn small_window() -> RelayLimits {
    let mut limits = RelayLimits::default();
    limits.turn_window_bytes = 16 * 1024;
    limits
}

#[track_caller]
fn assert_right(ranked: &Ranked, referee: usize, peers: &[usize]) {
    for &peer in peers.iter().chain([&referee]) {
        let session = &ranked.rig[peer];
        assert!(ranked.is_agreed(peer), "peer {peer}: {}", ranked.describe());
        assert!(!session.current().unwrap().is_tainted && !session.is_disputed());
        assert_eq!(session.hash(), ranked.rig[referee].hash());
        assert!(session.signature().is_some_and(|it| it.is_refereed()));
    }
}

fn refusal(ranked: &Ranked, peer: usize) -> Option<&Refusal> {
    match ranked.rig[peer].error()? {
        SessionError::Refused(refusal) => Some(refusal),
        other => panic!("{other}"),
    }
}

#[test]
fn two_liars_against_one_honest_player_and_a_referee_are_repaired() {
    let (mut ranked, referee) = refereed(&[ONCE, ONCE, None]);
    let mut report = None;
    ranked.wait_until(|rig| {
        for notice in rig[0].frame().notices() {
            if let Notice::DesyncReport { report: made, .. } = notice {
                report = made.desync().cloned();
            }
        }
        report.is_some()
    });
    ranked.finish_by(2);

    assert_right(&ranked, referee, &[0, 1, 2]);
    assert_eq!([0, 1, 2].map(|peer| ranked.rig[peer].stats().repairs), [1, 1, 0]);
    let report = report.unwrap();
    assert_eq!((report.tick(), report.verdict()), (50, Verdict::Referee));
    assert!(report.to_string().contains("false (the referee)  true (peer 0)"), "{report}");
}

#[test]
fn two_liars_who_keep_lying_are_thrown_out() {
    let (mut ranked, referee) = refereed(&[ALWAYS, ALWAYS, None]);
    ranked.wait_until(|rig| rig[0].error().is_some() && rig[1].error().is_some());
    ranked.finish_by(2);

    assert_right(&ranked, referee, &[2]);
    assert_eq!([0, 1].map(|peer| refusal(&ranked, peer)), [Some(&Refusal::Diverged); 2]);
    assert_eq!(ranked.rig[2].stats().repairs, 0);
}

#[test]
fn without_a_referee_the_same_liars_win() {
    let mut ranked = players(RelayLimits::default(), Pacing::Realtime, &[ONCE, ONCE, None]);
    ranked.run_for(seconds(8));
    ranked.finish_by(2);
    assert!(ranked.rig[2].current().unwrap().is_tainted);
    assert!(!ranked.rig[2].signature().unwrap().is_refereed());
}

#[test]
fn a_frozen_slow_or_killed_referee_stalls_nobody_and_rules_when_it_is_back() {
    let faults: [fn(&mut Ranked); 3] = [
        |ranked| ranked.rig.freeze(3, seconds(20)),
        |ranked| ranked.rig.set_tick_cost(3, millis(900)),
        |ranked| ranked.end(3, Death::Killed),
    ];
    for (fault, pacing) in
        faults.into_iter().zip([Pacing::Strict, Pacing::Strict, Pacing::Realtime])
    {
        let mut ranked = players(RelayLimits::default(), pacing, &[ONCE, ONCE, None]);
        let referee = add_referee(&mut ranked);
        ranked.run_for(seconds(1));
        fault(&mut ranked);
        let before = (ranked.rig[2].tick(), ranked.rig[2].stats().stalled);
        ranked.run_for(seconds(20));
        assert!(ranked.rig[2].tick() >= before.0 + 398, "{}", ranked.describe());
        assert!(ranked.rig[2].stats().stalled <= before.1 + millis(100));
        assert_eq!(ranked.rig[0].stats().repairs, 0, "nobody has voted");

        ranked.rig.set_tick_cost(referee, Duration::ZERO);
        if ranked.rig.session(referee).is_none() {
            ranked.restart(referee);
        }
        ranked.finish_by(2);
        assert_right(&ranked, referee, &[0, 1, 2]);
        assert_eq!(ranked.rig[2].stats().repairs, 0);
    }
}

#[test]
fn a_referee_that_comes_late_runs_the_match_from_its_start_and_overrules_the_votes() {
    let mut ranked = players(RelayLimits::default(), Pacing::Realtime, &[ONCE, ONCE, None]);
    ranked.run_for(seconds(25));
    assert!(ranked.rig[2].current().unwrap().is_tainted && !ranked.rig[2].has_referee());
    let referee = add_referee(&mut ranked);
    ranked.run_for(seconds(10));
    ranked.finish_by(2);

    assert_right(&ranked, referee, &[0, 1, 2]);
    assert!(ranked.rig[2].has_referee());
    assert_eq!(ranked.rig[referee].stats().loads, 0);
    ranked.replay(referee).check_signature(ranked.rig.relay_key()).unwrap();
}

#[test]
fn a_first_referee_is_refused_once_the_start_is_gone() {
    let mut ranked = players(small_window(), Pacing::Realtime, &[None, None]);
    ranked.run_for(seconds(20));
    let referee = add_referee(&mut ranked);
    assert_eq!(refusal(&ranked, referee), Some(&Refusal::TooLateToReferee));
    ranked.finish_by(0);
    assert!(ranked.is_agreed(0) && !ranked.rig[0].has_referee());
}

#[test]
fn a_late_referee_is_told_at_once_when_nobody_has_a_state_that_it_could_check() {
    let mut ranked = players(RelayLimits::default(), Pacing::Realtime, &[None; 10]);
    ranked.run_for(seconds(12));
    let referee = add_referee(&mut ranked);
    ranked.run_for(seconds(1));
    ranked.end(referee, Death::Wiped);
    ranked.rig.start_relay();
    ranked.restart(referee);
    ranked.run_for(seconds(10));

    assert_eq!(refusal(&ranked, referee), Some(&Refusal::TooLateToReferee));
    assert_eq!(ranked.rig[0].status(), Status::Playing);
}

#[test]
fn a_lobby_waits_for_the_referee_that_has_made_it() {
    let mut ranked = Ranked::new(1, RelayLimits::default(), |builder| builder.seats(1));
    let referee = ranked.add(way(), "referee ada".into(), None);
    ranked.wait_until(|rig| rig[referee].has_referee());
    ranked.end(referee, Death::Dropped);
    ranked.run_for(seconds(5));
    let player = ranked.add(way(), "player 0".into(), None);
    ranked.wait_until(|rig| rig[player].status() != Status::Connecting);

    assert!(ranked.rig[player].has_referee());
}

#[test]
fn a_referee_with_nothing_but_its_ticket_goes_on_from_an_anchor_that_it_had_vouched_for() {
    let late = Some(Lie { from: 600, every: None });
    let mut ranked = players(small_window(), Pacing::Realtime, &[late, late, None]);
    let referee = add_referee(&mut ranked);
    ranked.run_for(seconds(25));
    ranked.end(referee, Death::Wiped);
    ranked.forget_token(referee);
    ranked.run_for(seconds(30));
    ranked.restart(referee);
    ranked.wait_until(|rig| rig[referee].tick() > 1100);
    ranked.finish_by(2);

    assert_right(&ranked, referee, &[0, 1, 2]);
    assert_eq!(*ranked.replay(referee).ticks().start(), 400);
}

#[test]
fn the_referee_holds_the_match_when_the_relay_and_every_player_have_lost_it() {
    let (mut ranked, referee) = refereed(&[None, None]);
    ranked.run_for(seconds(5));
    ranked.end(0, Death::Wiped);
    ranked.end(1, Death::Wiped);
    ranked.rig.start_relay();
    ranked.run_for(seconds(200));
    ranked.restart(0);
    ranked.restart(1);
    ranked.wait_until(|rig| (0..2).all(|peer| rig[peer].status() == Status::Playing));
    ranked.finish_by(0);
    assert_right(&ranked, referee, &[0, 1]);
}

#[test]
fn a_referee_goes_when_its_players_have_left_without_an_outcome() {
    let (mut ranked, referee) = refereed(&[None, None]);
    ranked.run_for(seconds(2));
    ranked.rig[0].leave();
    ranked.rig[1].leave();
    assert!(ranked.run_until(seconds(12), |rig| rig[referee].error().is_some()));
    assert_eq!(refusal(&ranked, referee), Some(&Refusal::Abandoned));
    assert!(ranked.rig[referee].seats().iter().all(|it| it.status == lockstride::SeatStatus::Left));
}

#[test]
fn a_match_whose_referee_never_returns_ends_in_time_unagreed_and_unsigned() {
    let (mut ranked, referee) = refereed(&[ONCE, ONCE, None]);
    ranked.rig[referee].leave();
    ranked.run_for(seconds(5));
    let ended_at = ranked.rig.now();
    ranked.finish_by(2);
    assert!(ranked.rig.now() - ended_at < seconds(61), "the drop time-out and 30 s");
    for peer in 0..3 {
        let session = &ranked.rig[peer];
        assert!(matches!(
            session.status(),
            Status::Finished { agreed: false, disputed: false, .. }
        ));
        assert_eq!((session.signature(), session.stats().repairs), (None, 0));
    }
}

#[test]
fn a_player_that_keeps_silent_at_the_end_holds_up_no_other_and_the_referee_only_briefly() {
    let (mut ranked, referee) = refereed(&[None, None]);
    ranked.rig.freeze(1, seconds(100));
    ranked.rig[0].send(Order::End).unwrap();
    assert!(ranked.run_until(seconds(2), |rig| rig[0].status().is_over()));
    assert!(ranked.run_until(seconds(16), |rig| rig[referee].status().is_over()));
    assert_right(&ranked, referee, &[0]);
}

#[test]
fn a_second_referee_replaces_the_first_which_stays_out() {
    let (mut ranked, first) = refereed(&[ONCE, None]);
    ranked.rig.freeze(first, seconds(5));
    let second = ranked.add(way(), "referee bob".into(), None);
    ranked.run_for(seconds(10));
    ranked.finish_by(1);
    assert_eq!(refusal(&ranked, first), Some(&Refusal::Replaced));
    assert_right(&ranked, second, &[0, 1]);
}

#[test]
fn no_other_ticket_makes_a_referee_or_takes_its_place() {
    let (mut ranked, referee) = refereed(&[None, None]);
    for ticket in ["spectator eve", "player 0"] {
        let peer =
            ranked.rig.add(way(), |it, room| it.referee().ticket(ticket).join(room)).unwrap();
        ranked.rig.run_for(seconds(1));
        assert_eq!(refusal(&ranked, peer), Some(&Refusal::NotReferee));
    }
    let namesake = ranked.rig.add(way(), |it, room| it.ticket("player ada").join(room)).unwrap();
    ranked.rig.run_for(seconds(1));
    assert_eq!(refusal(&ranked, namesake), Some(&Refusal::NotReferee));
    assert!([0, referee].iter().all(|&peer| ranked.rig[peer].error().is_none()));
    assert!(ranked.rig[0].spectators().is_empty());
}

#[test]
fn without_tickets_only_the_maker_can_be_the_referee_and_players_see_it_before_the_start() {
    let mut rig = Rig::<Tally>::new(1);
    rig.add(way(), |builder, room| builder.referee().create(room, Setup::default())).unwrap();
    rig.run_for(seconds(1));
    rig.add(way(), |builder, room| builder.join(room)).unwrap();
    rig.add(way(), |builder, room| builder.referee().join_or_create(room, Setup::default()))
        .unwrap();
    rig.run_for(seconds(1));
    assert!(rig[1].status() == Status::Lobby && rig[1].has_referee());
    assert_eq!(rig[2].error(), Some(&SessionError::Refused(Refusal::NotReferee)));

    rig.start_relay();
    rig.run_for(seconds(5));
    rig.add(way(), |builder, room| builder.join(room)).unwrap();
    assert!(rig.run_until(seconds(5), |rig| rig[1].tick() > 0));
    rig[1].send(Order::End).unwrap();
    assert!(rig.run_until(seconds(5), |rig| rig[0].status().is_over()));
    assert_eq!(rig[0].outcome(), Some(&Seat::new(0)));
    assert!(rig[0].signature().unwrap().is_refereed());
}

#[test]
fn the_referee_follows_its_match_to_a_fallback_which_signs_nothing_of_another_keys() {
    let mut ranked = Ranked::new(1, RelayLimits::default(), |builder| builder.seats(3));
    ranked.rig.add_fallback();
    let late = Some(Lie { from: 300, every: None });
    for lie in [late, late, None] {
        ranked.add_player(way(), lie);
    }
    let referee = add_referee(&mut ranked);
    ranked.run_for(seconds(5));
    ranked.rig.stop_relay();
    ranked.wait_until(|rig| rig[referee].tick() > 400);
    ranked.finish_by(2);

    for peer in [0, 1, 2, referee] {
        let session = &ranked.rig[peer];
        assert!(
            ranked.is_agreed(peer)
                && !session.current().unwrap().is_tainted
                && session.signature().is_none()
        );
    }
}

#[test]
fn players_who_go_silent_cannot_make_a_fork_of_a_refereed_end() {
    let mut ranked = Ranked::new(1, RelayLimits::default(), |builder| builder.seats(3));
    ranked.rig.add_fallback();
    for _ in 0..3 {
        ranked.add_player(way(), None);
    }
    let referee = add_referee(&mut ranked);
    ranked.run_for(seconds(5));
    (0..2).for_each(|peer| ranked.rig.freeze(peer, seconds(600)));
    ranked.run_for(seconds(10));
    assert!(ranked.rig[2].is_fork());
    ranked.rig[2].send(Order::End).unwrap();
    ranked.wait_until(|rig| [2, referee].iter().all(|&peer| rig[peer].status().is_over()));

    assert_right(&ranked, referee, &[2]);
    assert!(!ranked.rig[2].is_fork() && !ranked.replay(referee).is_fork());
}

#[test]
fn a_replay_that_is_repaired_after_seats_have_changed_past_the_end_keeps_its_signature() {
    let lie = Some(Lie { from: 20, every: Some(1) });
    let (mut ranked, referee) = refereed(&[None, lie, None]);
    ranked.rig.freeze(referee, seconds(10));
    ranked.run_for(seconds(3));
    ranked.rig[0].send(Order::End).unwrap();
    ranked.wait_until(|rig| rig[2].outcome().is_some());
    ranked.rig[2].leave();
    ranked.wait_until(|rig| rig[1].status().is_over());

    assert!(ranked.is_agreed(1), "{}", ranked.describe());
    ranked.replay(1).check_signature(ranked.rig.relay_key()).unwrap();
}

#[test]
fn random_refereed_matches_heal() {
    for seed in (0..12).chain([949]) {
        if let Err(failure) = play_refereed(seed, |_| {}) {
            panic!("seed {seed}: {failure}");
        }
    }
}
