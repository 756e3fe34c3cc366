//! What one player may do to the others: pauses, the owner's powers, and spectators.

use lockstride::{Refusal, Seat, SeatStatus, SessionError, Status};
use lockstride_sim::{Table, link, seconds};

use crate::lobby::denials;

fn is_paused(table: &Table) -> bool {
    let is_paused = |status| matches!(status, Status::Paused { .. });
    table.sessions().any(|(_, session)| is_paused(session.status()))
}

/// Says whether that has paused the match.
fn pause(table: &mut Table, peer: usize) -> bool {
    table.session_mut(peer).pause().unwrap();
    table.run_for(seconds(1));
    is_paused(table)
}

fn resume(table: &mut Table, peer: usize) {
    table.session_mut(peer).resume().unwrap();
    table.run_for(seconds(1));
}

#[test]
fn each_player_has_three_pauses_and_a_restart_of_the_relay_gives_none_back() {
    let mut table = Table::playing(2, link("rtt=60"), |builder| builder);
    for pauser in [0, 1] {
        for _ in 0..3 {
            assert!(pause(&mut table, pauser));
            resume(&mut table, 1 - pauser);
            table.rig.start_relay();
            table.run_for(seconds(4));
        }
        assert!(!pause(&mut table, pauser));
        assert_eq!(
            denials(&table, pauser),
            ["you have no pause left, of the 3 that each player has"]
        );
    }
    table.finish();
}

#[test]
fn a_pause_ends_by_itself_when_its_players_five_minutes_are_used_up() {
    let mut table = Table::playing(2, link("rtt=60"), |builder| builder);
    table.rig.set_frame_rate(10);
    assert!(pause(&mut table, 1));
    table.run_for(seconds(199));
    resume(&mut table, 1);
    assert!(pause(&mut table, 1));
    let rest = table.wait_until(|table| !is_paused(table));
    assert!((seconds(98)..seconds(101)).contains(&rest), "{rest:?}");
    assert!(!pause(&mut table, 1));
    assert_eq!(denials(&table, 1), ["you have paused for all of the 300 s that each player has"]);
    table.finish();
}

#[test]
fn a_rooms_own_budget_holds_only_while_it_has_several_peers() {
    let mut table = Table::playing(1, link("rtt=60"), |builder| {
        builder.seats(2).start_at(1).late_join(true).pause_budget(1, seconds(10))
    });
    for _ in 0..3 {
        resume(&mut table, 0);
        assert!(pause(&mut table, 0));
        table.run_for(seconds(20));
        assert!(is_paused(&table));
    }
    table.add(link("rtt=60"), |builder, room| builder.join(room));
    let rest = table.wait_until(|table| !is_paused(table));
    assert!((seconds(10)..seconds(12)).contains(&rest), "{rest:?}");
    table.finish();
}

#[test]
fn an_owner_that_resigns_has_no_powers_and_the_room_passes_on() {
    let mut table = Table::playing(3, link("rtt=60"), |builder| builder.players_may_pause(false));
    table.session_mut(0).resign(Seat::new(0)).unwrap();
    table.run_for(seconds(1));
    table.session_mut(0).kick(Seat::new(2)).unwrap();
    table.session_mut(0).set_speed(10).unwrap();
    assert!(!pause(&mut table, 0));
    assert_eq!(denials(&table, 0).len(), 3);
    assert!(table.session(2).seats()[1].is_owner);
    table.finish();
}

#[test]
fn a_pause_can_be_ended_when_its_player_has_resigned_with_it_or_is_away() {
    for resigns in [true, false] {
        let mut table =
            Table::playing(3, link("rtt=60"), |builder| builder.players_may_pause(false));
        if resigns {
            table.session_mut(0).resign(Seat::new(0)).unwrap();
        }
        assert!(pause(&mut table, 0));
        if !resigns {
            resume(&mut table, 2);
            assert!(is_paused(&table));
            table.kill(0);
            table.run_for(seconds(2));
        }
        resume(&mut table, 2);
        assert!(!is_paused(&table));
        table.finish();
    }
}

#[test]
fn in_a_ranked_room_nobody_has_a_hold_over_the_others() {
    let mut table =
        Table::playing(2, link("rtt=60"), |builder| builder.ranked().seats(3).start_at(2));
    let maker = table.session_mut(0);
    assert!(maker.seats().iter().all(|seat| !seat.is_owner));
    maker.kick(Seat::new(1)).unwrap();
    maker.ban(Seat::new(1)).unwrap();
    maker.adopt(Seat::new(2)).unwrap();
    maker.set_speed(10).unwrap();
    let spectator = table.add(link(""), |builder, room| builder.watch(room));
    assert!(!pause(&mut table, 0));
    let denials = denials(&table, 0);
    assert!(
        denials.len() == 5 && denials.iter().all(|it| it.starts_with("nobody can")),
        "{denials:?}"
    );
    assert_eq!(
        table.session(spectator).error(),
        Some(&SessionError::Refused(Refusal::NoSpectators))
    );
    table.kill(spectator);
    assert_eq!(table.session(1).stats().speed_percent, 100);
    table.finish();
    assert_eq!(table.state(1).seat_changes, []);
}

#[test]
fn a_room_that_nobody_could_start_is_refused() {
    let (mut table, setup) = (Table::new(1), Default::default());
    let made =
        table.rig.add(link(""), |builder, room| builder.ranked().start_at(0).create(room, setup));
    assert!(made.unwrap_err().to_string().contains("can't wait for its owner"));
}

fn watchers(table: &Table, peer: usize) -> Vec<&str> {
    let mut names: Vec<_> = table.session(peer).spectators().iter().map(|it| &*it.name).collect();
    names.sort_unstable();
    names
}

#[test]
fn everyone_sees_a_kicked_player_that_comes_back_to_watch_and_the_owner_can_remove_it() {
    let mut table = Table::playing(3, link("rtt=60,loss=5"), |builder| builder);
    table.session_mut(0).kick(Seat::new(2)).unwrap();
    let [pest, friend] = ["Pest", "Sue"]
        .map(|name| table.add(link("rtt=60"), |builder, room| builder.name(name).watch(room)));
    table.run_for(seconds(3));
    assert_eq!(table.session(0).seats()[2].status, SeatStatus::Kicked);
    table.rig.start_relay();
    table.run_for(seconds(5));
    for peer in [0, 1, pest, friend] {
        assert_eq!(watchers(&table, peer), ["Pest", "Sue"]);
    }

    let id = table.session(0).spectators().iter().find(|it| it.name == "Pest").unwrap().id;
    table.session_mut(1).kick_spectator(id).unwrap();
    table.run_for(seconds(2));
    assert_eq!(denials(&table, 1), ["only the room's owner can kick"]);
    table.session_mut(0).kick_spectator(id).unwrap();
    table.run_for(seconds(2));
    assert_eq!(table.session(pest).error(), Some(&SessionError::Refused(Refusal::Kicked)));
    assert_eq!(watchers(&table, 1), ["Sue"]);
    table.session_mut(friend).leave();
    table.run_for(seconds(2));
    assert!(watchers(&table, 1).is_empty());
    table.finish();
}
