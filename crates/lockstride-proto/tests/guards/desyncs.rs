//! Lying about a hash harms only the liar, and explaining it costs the others little.

use lockstride_proto::{ConnectionId, MAX_HASH_LOG_BYTES, Mismatch, Refusal, RoomOptions, Verdict};

use crate::stage::{Stage, seats};
use crate::wire::{Feed, Input, Reply, Request, Wanted};

const FETCH_EVIDENCE: Request = Request::Fetch { wanted: Wanted::Evidence, damaged: false };

fn lie(stage: &mut Stage, liar: ConnectionId, tick: u64) {
    let hash = Some([0xee; 8]);
    stage.push(liar, [Input::Report { turns: tick, tick, tick_cost_us: 0, finished: false, hash }]);
}

fn ruling(stage: &Stage, client: ConnectionId) -> Option<Mismatch> {
    stage[client].feed.iter().find_map(|frame| match frame {
        Feed::Reload { diverged } => *diverged,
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
    assert_eq!(ruling(&stage, liar), None);
    stage[owner].is_frozen = false;
    stage.run_ms(1000);
    assert_eq!(ruling(&stage, liar).map(|ruling| ruling.verdict), Some(Verdict::Majority));
    assert_eq!((stage[owner].loads, stage[owner].inquiries), (0, 0));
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
        stage.follow(liar);
    }
    assert_eq!(stage[liar].refusal(), Some(Refusal::Diverged));
}

#[test]
fn a_tie_ends_after_20_seconds_and_asks_for_one_rerun_whatever_else_is_voted() {
    let mut stage = Stage::new();
    let (owner, liar) = stage.start(seats(2));
    let spectator = stage.watch_from(liar);
    stage.run_ms(500);
    lie(&mut stage, liar, 10);
    for _ in 0..210 {
        lie(&mut stage, spectator, 0);
        stage.run_ms(100);
    }
    assert_eq!(stage[owner].inquiries, 1);
    assert_eq!(ruling(&stage, liar).map(|ruling| ruling.verdict), Some(Verdict::Undecided));
}

#[test]
fn only_a_ruling_gives_a_peer_a_witness_and_only_once() {
    let mut stage = Stage::new();
    let (owner, client) = stage.start(seats(2));
    stage.request(client, &Request::Trail(vec![0]));
    stage.request(client, &FETCH_EVIDENCE);
    stage.run_ms(500);
    assert_eq!(
        (stage[owner].inquiries, stage[client].replies.last()),
        (0, Some(&Reply::NoEvidence))
    );

    let spectator = stage.watch_from(client);
    stage.request(client, &Request::Leave);
    stage.run_ms(500);
    lie(&mut stage, spectator, 10);
    (0..3).for_each(|_| stage.request(spectator, &Request::Trail(vec![0])));
    stage.request(spectator, &FETCH_EVIDENCE);
    stage.run_ms(500);
    let evidence = Reply::Chunk(lz4_flex::block::compress(b"evidence"));
    assert_eq!((stage[owner].inquiries, stage[spectator].replies.last()), (1, Some(&evidence)));

    stage.request(spectator, &Request::Trail(vec![0; MAX_HASH_LOG_BYTES + 1]));
    assert!(stage[spectator].refusal().unwrap().to_string().contains("a trail of 16385 bytes"));
}

#[test]
fn a_delayed_spectator_gets_no_evidence() {
    let mut stage = Stage::new();
    let (owner, client) = stage.start(RoomOptions { spectator_delay_ms: 60_000, ..seats(2) });
    let spectator = stage.watch_from(client);
    stage.request(client, &Request::Leave);
    stage.run_ms(1000);
    lie(&mut stage, spectator, 10);
    stage.request(spectator, &Request::Trail(vec![0]));
    stage.request(spectator, &FETCH_EVIDENCE);
    stage.run_ms(500);
    assert!(ruling(&stage, spectator).is_some());
    assert_eq!(
        (stage[owner].inquiries, stage[spectator].replies.last()),
        (0, Some(&Reply::NoEvidence))
    );
}

#[test]
fn spectators_cannot_bury_a_player_in_trails() {
    let mut stage = Stage::new();
    let (owner, client) = stage.start(seats(2));
    stage.request(client, &Request::Leave);
    stage.run_ms(1000);
    for _ in 0..25 {
        let spectator = stage.watch_from(client);
        lie(&mut stage, spectator, 10);
        stage.request(spectator, &Request::Trail(vec![0; MAX_HASH_LOG_BYTES]));
        stage.run_ms(350);
        stage.disconnect(spectator);
        stage.run_ms(50);
    }
    assert!((1..=2).contains(&stage[owner].inquiries), "{} in 10 s", stage[owner].inquiries);
}
