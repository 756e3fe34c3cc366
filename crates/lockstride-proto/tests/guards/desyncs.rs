//! Lying about a hash harms only the liar, and explaining it costs the others little.

use lockstride_proto::{
    ConnectionId, MAX_HASH_LOG_BYTES, Mismatch, Refusal, RoomOptions, Seat, SeatSet, Verdict,
};

use crate::stage::{Stage, seats};
use crate::wire::{BlobKind, PeerFrame, PeerMessage, RelayFrame, RelayMessage};

const FETCH_COMPARISON: PeerMessage =
    PeerMessage::Fetch { kind: BlobKind::Comparison, damaged: false, own: None };

fn lie(stage: &mut Stage, liar: ConnectionId, tick: u64) {
    let hash = Some([0xee; 8]);
    stage.push(
        liar,
        [PeerFrame::Report { turns: tick, tick, tick_cost_us: 0, finished: false, hash }],
    );
}

fn mismatch(stage: &Stage, client: ConnectionId) -> Option<Mismatch> {
    stage[client].feed.iter().find_map(|frame| match frame {
        RelayFrame::Resync { mismatch } => *mismatch,
        _ => None,
    })
}

#[test]
fn a_quick_liar_with_many_spectators_does_not_outvote_slow_honest_players() {
    let mut stage = Stage::new();
    let (owner, liar) = stage.start(seats(3));
    let spectators: Vec<_> = (0..5).map(|_| stage.watch_from(liar)).collect();
    stage[owner].is_frozen = true;
    stage.run_ms(500);
    spectators.into_iter().chain([liar]).for_each(|id| lie(&mut stage, id, 10));
    stage.run_ms(500);
    assert_eq!(mismatch(&stage, liar), None);
    stage[owner].is_frozen = false;
    stage.run_ms(1000);
    assert_eq!(mismatch(&stage, liar).map(|mismatch| mismatch.verdict), Some(Verdict::Majority));
    assert_eq!((stage[owner].loads, stage[owner].desync_tasks), (0, 0));
}

#[test]
fn a_peer_that_keeps_diverging_is_thrown_out_the_fourth_time() {
    let mut stage = Stage::new();
    let (_, liar) = stage.start(seats(3));
    stage.run_ms(1000);
    for _ in 0..4 {
        assert!(!stage[liar].is_closed);
        lie(&mut stage, liar, 10);
        stage.run_ms(100);
        stage.subscribe(liar);
    }
    assert_eq!(stage[liar].refusal(), Some(Refusal::Diverged));
}

#[test]
fn a_tie_ends_after_20_seconds_and_twice_its_ticks_and_asks_for_one_rerun_whatever_else_is_voted() {
    let mut stage = Stage::new();
    let (owner, liar) = stage.start(seats(2));
    let spectator = stage.watch_from(liar);
    stage.run_ms(500);
    lie(&mut stage, liar, 10);
    for _ in 0..220 {
        lie(&mut stage, spectator, 0);
        stage.run_ms(100);
    }
    assert_eq!(stage[owner].desync_tasks, 1);
    assert_eq!(mismatch(&stage, liar).map(|mismatch| mismatch.verdict), Some(Verdict::Undecided));
}

#[test]
fn only_a_lost_vote_gives_a_peer_a_comparison_and_only_once() {
    let mut stage = Stage::new();
    let (owner, client) = stage.start(seats(2));
    stage.request(client, &PeerMessage::HashLog(SeatSet::from_iter([Seat::new(0)]), vec![0]));
    stage.request(client, &FETCH_COMPARISON);
    stage.run_ms(500);
    assert_eq!(
        (stage[owner].desync_tasks, stage[client].replies.last()),
        (0, Some(&RelayMessage::NoComparison))
    );

    let spectator = stage.watch_from(client);
    stage.request(client, &PeerMessage::Leave);
    stage.run_ms(500);
    lie(&mut stage, spectator, 10);
    (0..3).for_each(|_| {
        stage.request(spectator, &PeerMessage::HashLog(SeatSet::from_iter([Seat::new(0)]), vec![0]))
    });
    stage.request(spectator, &FETCH_COMPARISON);
    stage.run_ms(500);
    let comparison = RelayMessage::Chunk(lz4_flex::block::compress(b"comparison"));
    assert_eq!(
        (stage[owner].desync_tasks, stage[spectator].replies.last()),
        (1, Some(&comparison))
    );

    stage.request(
        spectator,
        &PeerMessage::HashLog(SeatSet::from_iter([Seat::new(0)]), vec![0; MAX_HASH_LOG_BYTES + 1]),
    );
    assert!(stage[spectator].refusal().unwrap().to_string().contains("a hash log of 16385 bytes"));
}

#[test]
fn a_delayed_spectator_gets_no_comparison() {
    let mut stage = Stage::new();
    let (owner, client) = stage.start(RoomOptions { spectator_delay_ms: 60_000, ..seats(2) });
    let spectator = stage.watch_from(client);
    stage.request(client, &PeerMessage::Leave);
    stage.run_ms(1000);
    lie(&mut stage, spectator, 10);
    stage.request(spectator, &PeerMessage::HashLog(SeatSet::from_iter([Seat::new(0)]), vec![0]));
    stage.request(spectator, &FETCH_COMPARISON);
    stage.run_ms(500);
    assert!(mismatch(&stage, spectator).is_some());
    assert_eq!(
        (stage[owner].desync_tasks, stage[spectator].replies.last()),
        (0, Some(&RelayMessage::NoComparison))
    );
}

#[test]
fn spectators_cannot_bury_a_player_in_hash_logs() {
    let mut stage = Stage::new();
    let (owner, client) = stage.start(seats(2));
    stage.request(client, &PeerMessage::Leave);
    stage.run_ms(1000);
    for _ in 0..25 {
        let spectator = stage.watch_from(client);
        lie(&mut stage, spectator, 10);
        stage.request(
            spectator,
            &PeerMessage::HashLog(SeatSet::from_iter([Seat::new(0)]), vec![0; MAX_HASH_LOG_BYTES]),
        );
        stage.run_ms(350);
        stage.disconnect(spectator);
        stage.run_ms(50);
    }
    assert!((1..=2).contains(&stage[owner].desync_tasks), "{} in 10 s", stage[owner].desync_tasks);
}
