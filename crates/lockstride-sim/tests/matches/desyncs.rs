//! A game that does diverge is caught.

use lockstride::{Notice, Refusal, Seat, SeatStatus, SessionError};
use lockstride_sim::{Failure, Table, link, seconds};

fn desyncs(table: &Table, peer: usize) -> Vec<(u64, Vec<u8>)> {
    let desync = |(_, notice): &(_, Notice)| match notice {
        Notice::Desync { tick, seats, .. } => {
            Some((*tick, seats.iter().map(Seat::number).collect()))
        }
        _ => None,
    };
    table.diary(peer).notices.iter().filter_map(desync).collect()
}

#[test]
fn a_peer_that_diverges_is_caught_and_repaired_while_nobody_else_stalls() {
    let mut table = Table::playing(3, link("rtt=100"), |builder| builder);
    table.frames_per_note = 10;
    table.rig.corrupt(0, 42, |state| state.digest ^= 1);
    table.run_for(seconds(8));
    assert!(matches!(table.try_finish(&[]), Err(Failure::Agreement(_))));
    table.try_finish(&[0]).unwrap();
    assert!((0..3).all(|peer| desyncs(&table, peer) == [(50, vec![0])]));
    assert_eq!(table.session(0).stats().repairs, 1);
    assert!((1..3).all(|peer| table.session(peer).stats().stalled.is_zero()));
}

#[test]
fn a_peer_that_keeps_diverging_is_dropped_with_a_reason() {
    let mut table = Table::playing(3, link("rtt=100"), |builder| builder);
    (1..10).for_each(|round| table.rig.corrupt(2, round * 200, |state| state.digest ^= 1));
    table.wait_until(|table| table.session(2).error().is_some());
    assert_eq!(table.session(2).error(), Some(&SessionError::Refused(Refusal::Diverged)));
    table.kill(2);
    table.try_finish(&[2]).unwrap();
    assert_eq!(desyncs(&table, 0).len(), 4);
    assert_eq!(table.session(0).seats()[2].status, SeatStatus::Dropped);
}
