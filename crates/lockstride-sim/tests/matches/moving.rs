//! A match outlives its host or its relay, and never has two histories.

use std::time::Duration;

use lockstride::{Audience, Notice, Pacing, Refusal, Seat, SeatStatus, SessionError, Status};
use lockstride_sim::{Carriage, Death, Order, Setup, Table, link, millis, seconds};

const LINK: &str = "rtt=60,jitter=5,loss=1";

fn carried(carriage: Carriage, players: usize, pacing: Pacing) -> Table {
    let mut table = Table::new(1);
    table.set_carriage(carriage);
    table.start(&vec![link(LINK); players], Setup::default(), |builder| builder.pacing(pacing));
    table.frames_per_note = 5;
    table.run_for(seconds(3));
    table
}

fn hosted(players: usize) -> Table {
    carried(Carriage::Hosted, players, Pacing::Realtime)
}

fn host(table: &Table) -> usize {
    let playing = table.sessions().filter(|(_, session)| session.error().is_none());
    let hosts: Vec<_> =
        playing.map(|(peer, _)| peer).filter(|&it| table.diary(it).is_host).collect();
    assert_eq!(hosts.len(), 1, "{}", table.describe());
    hosts[0]
}

/// How long this peer stalls in the ten seconds after the deed.
fn stall_after(table: &mut Table, peer: usize, deed: impl FnOnce(&mut Table)) -> Duration {
    let before = table.session(peer).stats().stalled;
    deed(table);
    table.run_for(seconds(10));
    assert_eq!(table.session(peer).status(), Status::Playing, "{}", table.describe());
    table.session(peer).stats().stalled - before
}

fn has_notice(table: &Table, peer: usize, test: impl Fn(&Notice) -> bool) -> bool {
    table.diary(peer).notices.iter().any(|(_, notice)| test(notice))
}

#[test]
fn one_host_after_another_leaves_and_the_last_player_still_has_the_match_itself() {
    let mut table = hosted(4);
    for leaver in 0..3 {
        assert_eq!(host(&table), leaver);
        let stall = stall_after(&mut table, 3, |table| table.session_mut(leaver).leave());
        assert!(stall < seconds(2), "{stall:?}");
        assert_eq!(table.session(3).seats()[leaver].status, SeatStatus::Left);
    }
    assert_eq!(host(&table), 3);
    table.finish();
    assert_eq!(table.session(3).stats().loads, 0);
}

#[test]
fn the_host_is_killed_and_then_its_successor() {
    for death in [Death::Killed, Death::PowerCut] {
        let mut table = hosted(4);
        for victim in 0..2 {
            assert_eq!(host(&table), victim);
            let stall = stall_after(&mut table, 3, |table| table.end(victim, death));
            assert!(stall < seconds(8), "{stall:?}");
        }
        table.finish();
    }
}

#[test]
fn a_strict_match_moves_too() {
    let mut table = carried(Carriage::Hosted, 3, Pacing::Strict);
    table.session_mut(0).leave();
    table.run_for(seconds(3));
    assert_eq!(host(&table), 1);
    table.finish();
}

#[test]
fn the_game_is_told_of_a_move_and_of_the_new_invite() {
    let mut table = hosted(3);
    let first = table.session(2).invite().map(String::from);
    table.session_mut(0).leave();
    table.run_for(seconds(3));
    let invite = table.session(1).invite().map(String::from);
    assert!(invite.is_some() && invite != first);
    for peer in 1..3 {
        assert!(table.diary(peer).statuses.iter().any(|&(_, it)| it == Status::Migrating));
        assert!(has_notice(&table, peer, |notice| {
            matches!(notice, Notice::Moved { invite: new, is_host, .. } if *new == invite && *is_host == (peer == 1))
        }));
        assert_eq!(table.session(peer).invite(), invite.as_deref());
    }
}

#[test]
fn spectators_and_chat_carry_on_and_newcomers_enter_by_the_new_invite() {
    let mut table = hosted(3);
    let early = table.watch(link(LINK));
    table.run_for(seconds(3));
    table.kill(0);
    table.run_for(seconds(8));
    let late = table.watch(link(LINK));
    table.run_for(seconds(3));
    table.session_mut(2).chat(Audience::Everyone, "still here").unwrap();
    table.run_for(seconds(1));
    for peer in [1, early, late] {
        let is_it = |it: &Notice| matches!(it, Notice::Chat { text, .. } if text == "still here");
        assert!(has_notice(&table, peer, is_it), "peer {peer}");
    }
    assert_eq!(table.session(1).spectators().len(), 2);
    table.finish();
}

#[test]
fn the_old_host_comes_back_as_a_guest() {
    for death in [Death::Killed, Death::Wiped] {
        let mut table = hosted(3);
        table.end(0, death);
        table.run_for(seconds(10));
        table.rejoin(0);
        table.run_for(seconds(5));
        assert_eq!(host(&table), 1);
        assert_eq!(table.session(0).seat(), Some(Seat::new(0)));
        table.finish();
    }
}

#[test]
fn a_host_that_is_cut_off_plays_a_fork_and_then_rejoins_with_no_command_lost() {
    let mut table = hosted(3);
    table.rig.partition(&[0], &[]);
    table.run_for(seconds(15));
    assert!(table.session(0).is_fork() && has_notice(&table, 0, |it| *it == Notice::Forked));
    assert!((1..3).all(|peer| !table.session(peer).is_fork()));
    table.rig.partition(&[], &[]);
    table.run_for(seconds(5));
    assert!(has_notice(&table, 0, |it| *it == Notice::Reunited));
    assert_eq!(host(&table), 1);
    table.finish();
}

#[test]
fn of_two_halves_the_hosts_keeps_the_match_and_the_other_ends_as_a_fork() {
    let mut table = hosted(4);
    table.rig.partition(&[2, 3], &[]);
    table.run_for(seconds(40));
    for peer in [0, 2] {
        table.session_mut(peer).send(Order::End).unwrap();
    }
    table.run_for(seconds(10));
    for peer in 0..4 {
        let status = table.session(peer).status();
        assert!(
            matches!(status, Status::Finished { agreed, forked, .. } if (agreed, forked) == (peer < 2, peer >= 2)),
            "{status:?}"
        );
    }
}

#[test]
fn a_guest_that_alone_has_lost_the_host_takes_nothing_from_it() {
    let mut table = hosted(3);
    let stall = stall_after(&mut table, 2, |table| table.rig.partition(&[1], &[]));
    assert!(stall < millis(200), "{stall:?}");
    table.run_for(seconds(30));
    assert!(table.session(1).is_fork() && !table.session(2).is_fork());
    table.rig.partition(&[], &[]);
    table.run_for(seconds(5));
    assert_eq!(host(&table), 0);
    table.finish();
}

#[test]
fn the_last_of_two_goes_on_as_a_fork_until_its_killed_host_is_back() {
    let mut table = hosted(2);
    let stall = stall_after(&mut table, 1, |table| table.kill(0));
    assert!(stall < seconds(8), "{stall:?}");
    assert!(table.session(1).is_fork());
    table.rejoin(0);
    table.finish();
}

#[test]
fn a_guest_that_declines_is_passed_over_and_follows() {
    let mut table = Table::new(1);
    table.set_carriage(Carriage::Hosted);
    table.start(&[link(LINK)], Setup::default(), |builder| {
        builder.seats(3).start_at(1).late_join(true)
    });
    table.add(link(LINK), |builder, room| builder.host_migration(false).join(room));
    table.run_for(seconds(3));
    table.add(link(LINK), |builder, room| builder.join(room));
    table.run_for(seconds(3));
    table.session_mut(0).leave();
    table.run_for(seconds(3));
    assert_eq!(host(&table), 2);
    table.finish();
}

#[test]
fn a_host_that_declines_takes_its_match_with_it() {
    let mut table = Table::new(1);
    table.set_carriage(Carriage::Hosted);
    table.start(&[link(LINK); 3], Setup::default(), |builder| builder.host_migration(false));
    table.run_for(seconds(2));
    table.session_mut(0).leave();
    table.run_for(seconds(1));
    assert_eq!(table.session(1).error(), Some(&SessionError::Refused(Refusal::HostQuit)));
}

#[test]
fn a_match_goes_from_one_fallback_to_the_next() {
    let mut table = carried(Carriage::Fallbacks(2), 3, Pacing::Realtime);
    for relay in 0..2 {
        let stall = stall_after(&mut table, 0, |table| table.rig.set_relay_running(relay, false));
        assert!(stall < seconds(8), "{stall:?}");
    }
    table.finish();
}

#[test]
fn a_relay_that_drains_hands_its_match_to_the_fallback() {
    let mut table = carried(Carriage::Fallbacks(1), 3, Pacing::Realtime);
    let stall = stall_after(&mut table, 0, |table| table.rig.drain_relay(0));
    assert!(stall < seconds(1), "{stall:?}");
    let stall = stall_after(&mut table, 0, |table| table.rig.stop_relay());
    assert!(stall < millis(200), "{stall:?}");
    table.finish();
}
