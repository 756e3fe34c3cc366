//! The right state wins, whatever else fails. Where nobody can tell which it is, everyone hears so.

use lockstride::{Notice, Pacing, Replay, Seat, Session, SessionError, Status};
use lockstride_sim::{Death, Lie, Order, Setup, Table, Tally, Tape, arrive, link, millis, seconds};

fn run_to(table: &mut Table, peer: usize, tick: u64) {
    table.wait_until(|table| table.session(peer).tick() >= tick);
}

/// Ends the match, and gives each peer's count of repairs.
fn repairs(mut table: Table) -> Vec<u32> {
    table.finish();
    table.sessions().map(|(_, session)| session.stats().repairs).collect()
}

/// Each records on a tape, and one's build changes its state in tick 100.
fn with_liar(players: u8, liar: usize) -> (Table, Vec<Tape>) {
    let (mut table, tapes) = (Table::new(1), Vec::from_iter((0..players).map(|_| Tape::default())));
    table.set_liar(liar, Lie { from: 100, every: None });
    for (seat, tape) in (0..).zip(&tapes) {
        table.add(link("rtt=100"), |builder, room| {
            let builder = builder.seats(players).seat(Seat::new(seat)).record_to(tape.clone());
            builder.join_or_create(room, Setup::default())
        });
    }
    table.frames_per_note = 20;
    (table, tapes)
}

fn verify(tape: &Tape) -> (Replay, Result<(), SessionError>) {
    let replay = Replay::from_bytes(tape.bytes()).unwrap();
    let mut session = Session::<Tally>::builder().replay(&replay).unwrap();
    session.play_to(u64::MAX).unwrap();
    (replay, arrive(&mut session))
}

#[test]
fn a_peer_that_returns_without_a_state_is_no_second_witness_for_a_corrupt_one() {
    for death in [Death::Killed, Death::Wiped] {
        let mut table = Table::playing(3, link("rtt=100"), |builder| builder);
        table.taint(2, 105);
        run_to(&mut table, 0, 100);
        table.rig.freeze(0, seconds(3));
        run_to(&mut table, 1, 105);
        table.end(1, death);
        table.run_for(millis(500));
        table.rejoin(1);
        table.run_for(seconds(10));
        assert_eq!(repairs(table), [0, 0, 1], "{death:?}");
    }
}

#[test]
fn a_player_that_was_away_finds_out_what_went_wrong_meanwhile() {
    for pacing in [Pacing::Realtime, Pacing::Strict] {
        for death in [None, Some(Death::Killed), Some(Death::PowerCut), Some(Death::Wiped)] {
            let mut table = Table::playing(2, link("rtt=100"), |builder| builder.pacing(pacing));
            run_to(&mut table, 0, 300);
            table.taint(1, 320);
            match death {
                Some(death) => table.end(0, death),
                None => table.rig.freeze(0, seconds(50)),
            }
            table.run_for(seconds(50));
            death.inspect(|_| table.rejoin(0));
            table.run_for(seconds(10));
            assert_eq!(repairs(table), [0, 1], "{pacing:?} {death:?}");
        }
    }
}

#[test]
fn two_players_who_each_repeat_their_own_result_play_on_and_end_disputed() {
    for liar in 0..2 {
        let (mut table, tapes) = with_liar(2, liar);
        table.may_be_disputed = true;
        table.run_for(seconds(12));

        table.rig.start_relay();
        table.run_for(seconds(5));
        table.finish();
        for (peer, tape) in tapes.iter().enumerate() {
            let status = table.session(peer).status();
            assert!(matches!(status, Status::Finished { agreed: false, disputed: true, .. }));
            let notices = table.diary(peer).notices.iter();
            assert_eq!(notices.filter(|(_, it)| matches!(it, Notice::Disputed { .. })).count(), 1);

            let (replay, verified) = verify(tape);
            assert!(replay.is_disputed());
            match verified {
                Err(SessionError::Mismatch { tick: 100, .. }) if liar == 0 => {}
                Err(SessionError::Disputed { wrong, .. }) if liar == 1 || peer == 1 => {
                    assert!(wrong.iter().eq([Seat::new(liar as u8)]));
                }
                other => panic!("liar {liar}, peer {peer}: {other:?}"),
            }
        }
    }
}

#[test]
fn a_dispute_is_remembered_though_the_relay_and_every_player_crash() {
    let (mut table, _) = with_liar(2, 0);
    table.may_be_disputed = true;
    table.run_for(seconds(12));
    table.rig.start_relay();
    for peer in 0..2 {
        table.kill(peer);
        table.rejoin(peer);
    }
    table.finish();
    assert!(table.is_disputed());
}

#[test]
fn two_honest_players_outvote_a_liar_on_the_lowest_seat_and_nothing_is_disputed() {
    let (mut table, tapes) = with_liar(3, 0);
    table.run_for(seconds(12));
    table.finish();
    assert!(tapes.iter().all(|tape| verify(tape).1.is_ok()));
}

#[test]
fn a_tie_waits_for_a_third_player_who_is_away() {
    let (mut table, _) = with_liar(3, 0);
    run_to(&mut table, 2, 60);
    table.kill(2);
    table.run_for(seconds(55));
    table.rejoin(2);
    table.run_for(seconds(10));
    assert_eq!(repairs(table), [1, 0, 0]);
}

#[test]
fn a_state_that_only_its_donor_has_computed_makes_the_match_disputed() {
    let mut table = Table::playing(2, link("rtt=40"), |builder| builder);
    table.may_be_disputed = true;
    table.rig.set_frame_rate(10);
    table.end(1, Death::Wiped);
    // By then the other keeps no turns from the last state that both had.
    table.run_for(seconds(650));
    table.rejoin(1);
    table.finish();
    assert!(table.is_disputed() && table.session(1).stats().loads == 1);
}

#[test]
fn a_spectator_who_reaches_the_end_after_the_players_have_left_is_told_that_they_agreed() {
    let mut table =
        Table::playing(2, link("rtt=40"), |builder| builder.spectator_delay(seconds(5)));
    let spectator = table.watch(link("rtt=40"));
    table.run_for(seconds(8));
    table.session_mut(0).send(Order::End).unwrap();
    table.wait_until(|table| (0..2).all(|peer| table.session(peer).status().is_over()));
    (0..2).for_each(|peer| table.session_mut(peer).leave());
    table.wait_until(|table| table.session(spectator).status().is_over());
    table.run_for(seconds(40));
    assert!(matches!(table.session(spectator).status(), Status::Finished { agreed: true, .. }));
}

#[test]
fn a_liar_is_given_no_state_on_trust_while_a_wiped_player_is_computing_its_way_back() {
    let (mut table, _) = with_liar(3, 2);
    table.wait_until(|table| table.session(2).stats().repairs == 1);
    table.end(0, Death::Wiped);
    table.run_for(seconds(5));
    table.rejoin(0);
    table.run_for(seconds(5));
    table.finish();
}
