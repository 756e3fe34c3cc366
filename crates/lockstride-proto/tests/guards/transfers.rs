//! Setups and snapshots pass through with back-pressure, and no donor or joiner can abuse that.

use lockstride_proto::{
    ConnectionId, Intent, Limited, PeerConfig, PeerError, Phase, Refusal, RoomOptions,
};

use crate::player::{self, SETUP};
use crate::stage::{PlayerId, Stage, limits, seats};
use crate::wire::{
    BlobInfo, BlobKind, Hello, OwnState, PeerMessage, RelayFrame, RelayMessage, SETUP_BLOB, Warrant,
};

const FETCH_STATE: PeerMessage =
    PeerMessage::Fetch { kind: BlobKind::State, damaged: false, own: None };

/// A match that one honest player plays alone, with snapshots of this size.
fn play_alone(stage: &mut Stage, snapshot_bytes: usize) -> PlayerId {
    let donor = stage.add_player(player::config(&seats(1)));
    stage[donor].padding = snapshot_bytes;
    stage.run_ms(500);
    donor
}

/// An honest peer that has to fetch the setup.
fn joiner(stage: &mut Stage) -> PlayerId {
    stage.add_player(PeerConfig { intent: Intent::Join, setup: None, ..player::config(&seats(1)) })
}

fn chunks(stage: &Stage, client: ConnectionId) -> usize {
    stage[client].replies.iter().filter(|reply| matches!(reply, RelayMessage::Chunk(_))).count()
}

#[test]
fn a_download_runs_only_16_chunks_ahead_of_its_receiver_and_the_relay_keeps_none() {
    let mut stage = Stage::new();
    play_alone(&mut stage, 4 << 20);
    let receiver = stage.greet(&Hello::watch());
    stage.request(receiver, &FETCH_STATE);
    stage.run_ms(5000);
    assert_eq!(chunks(&stage, receiver), 16);
    // Claiming chunks that were never sent opens no window.
    stage.request(receiver, &PeerMessage::ChunkAck { blob: 1, chunks: 200 });
    stage.run_ms(500);
    assert_eq!(chunks(&stage, receiver), 16);
    stage.request(receiver, &PeerMessage::ChunkAck { blob: 1, chunks: 10 });
    stage.run_ms(500);
    assert_eq!(chunks(&stage, receiver), 26);
    stage.run_ms(60_000);
    assert!(stage[receiver].is_closed);
    assert!(stage.relay_memory() < 256 * 1024);
}

#[test]
fn a_snapshot_is_limited_by_its_unpacked_size() {
    // Zeros pack to under a hundredth.
    for (snapshot_bytes, passes) in [(900_000, true), (1_000_000, false)] {
        let mut stage = Stage::with_limits(limits(|limits| limits.snapshot_bytes = 1_000_000));
        play_alone(&mut stage, snapshot_bytes);
        let spectator = stage.add_player(PeerConfig {
            claims: Vec::new(),
            intent: Intent::Join,
            ..player::config(&seats(1))
        });
        stage.run_ms(2000);
        let refusal = Refusal::Limit { what: Limited::SnapshotBytes, limit: 1_000_000 };
        let error = (!passes).then_some(PeerError::Refused(refusal));
        assert_eq!(
            (stage[spectator].loads, stage[spectator].peer.error()),
            (passes.into(), error.as_ref())
        );
    }
}

#[test]
fn a_chunk_that_nobody_asked_for_is_dropped_and_a_long_one_ends_its_sender() {
    let mut stage = Stage::new();
    let donor = stage.greet(&Hello::create(seats(2)));
    let (receiver, stranger) = (stage.greet(&Hello::join()), stage.greet(&Hello::watch()));
    stage.get_ready(donor);
    stage.request(
        receiver,
        &PeerMessage::Fetch { kind: BlobKind::Setup, damaged: false, own: None },
    );
    stage.run_ms(100);
    let chunk = |bytes| PeerMessage::Chunk { blob: SETUP_BLOB, index: 0, packed: vec![0; bytes] };
    stage.request(stranger, &chunk(10));
    assert_eq!(chunks(&stage, receiver), 0);
    (0..3).for_each(|_| stage.request(donor, &chunk(10)));
    assert_eq!(chunks(&stage, receiver), 1);
    stage.request(donor, &chunk(17_000));
    assert!(stage[donor].refusal().unwrap().to_string().contains("a chunk of 17000 bytes"));
}

#[test]
fn spectators_that_claim_to_hold_the_setup_keep_no_player_out() {
    let mut stage = Stage::new();
    stage.add_player(player::config(&seats(2)));
    stage.run_ms(100);
    for _ in 0..20 {
        let spectator = stage.greet(&Hello::watch());
        stage.get_ready(spectator);
    }
    let guest = joiner(&mut stage);
    stage.run_ms(1000);
    assert_eq!(stage[guest].peer.phase(), Phase::Running);
}

#[test]
fn a_donor_that_stalls_or_sends_rubbish_is_replaced() {
    let rubbish = lz4_flex::block::compress(&vec![0; SETUP.len()]);
    // A chunk of the wrong blob only looks like work; one of the right blob fails its digest.
    for blob in [9, SETUP_BLOB] {
        let mut stage = Stage::new();
        let cheat = stage.greet(&Hello::create(seats(4)));
        stage.get_ready(cheat);
        let guest = joiner(&mut stage);
        stage.run_ms(300);
        assert!(
            stage[cheat].replies.contains(&RelayMessage::ReadChunk { blob: SETUP_BLOB, index: 0 })
        );
        stage.add_player(player::config(&seats(4)));
        for _ in 0..15 {
            stage.request(cheat, &PeerMessage::Chunk { blob, index: 0, packed: rubbish.clone() });
            stage.run_ms(1000);
        }
        assert_eq!(stage[guest].peer.room().unwrap().ready().iter().count(), 3, "blob {blob}");
    }
}

#[test]
fn two_honest_donors_outvote_one_that_offers_another_state() {
    let mut stage = Stage::new();
    let (owner, cheat) = stage.start(RoomOptions { late_join: true, start_at: 3, ..seats(4) });
    let guest = joiner(&mut stage);
    let forged = BlobInfo::of(b"a state in which the cheat has won");
    let mut offers = 0;
    for _ in 0..40 {
        stage.run_ms(50);
        for frame in std::mem::take(&mut stage[cheat].feed) {
            if let RelayFrame::SaveState { blob, .. } = frame {
                stage.request(cheat, &PeerMessage::Offer(blob, forged));
                offers += 1;
            }
        }
    }
    assert_eq!((offers, stage[guest].loads), (1, 1));
    assert_eq!(stage[guest].progress, stage[owner].progress);
    assert!(
        !stage[cheat]
            .replies
            .iter()
            .any(|it| matches!(it, RelayMessage::ReadChunk { blob: 1.., .. }))
    );
}

#[test]
fn spectators_cannot_keep_the_players_busy_with_snapshots() {
    let mut stage = Stage::new();
    let donor = play_alone(&mut stage, 0);
    for _ in 0..100 {
        let spectator = stage.greet(&Hello::watch());
        stage.request(spectator, &FETCH_STATE);
        stage.run_ms(100);
        stage.disconnect(spectator);
        stage.run_ms(50);
    }
    // It saves one for its own history.
    let for_spectators = stage[donor].captures - 1;
    assert!((1..=8).contains(&for_spectators), "{for_spectators} in 15 s");
}

#[test]
fn a_spectator_gets_no_turn_and_no_snapshot_before_its_delay() {
    let mut stage = Stage::new();
    let (_, player) = stage.start(RoomOptions { spectator_delay_ms: 10_000, ..seats(2) });
    let (subscriber, fetcher) = (stage.watch_from(player), stage.greet(&Hello::watch()));
    stage.disconnect(player);
    stage.request(fetcher, &FETCH_STATE);
    stage.run_ms(9900);
    assert_eq!((stage[subscriber].turns.len(), chunks(&stage, fetcher)), (0, 0));
    stage.run_ms(1000);
    assert!(!stage[subscriber].turns.is_empty() && chunks(&stage, fetcher) == 1);
}

#[test]
fn a_player_cannot_get_a_state_on_trust_and_so_a_dispute_by_turning_all_others_down() {
    for players in [2, 3] {
        let mut stage = Stage::new();
        let (_, cheat) = stage.start(seats(players));
        stage.run_ms(11_000);
        for round in 0..130 {
            let own = Some(OwnState::Outvoted { checkpoint: u64::MAX });
            if round < 3 {
                stage.request(
                    cheat,
                    &PeerMessage::Fetch { kind: BlobKind::State, damaged: round > 0, own },
                );
            }
            stage.run_ms(1000);
        }
        let warrants = stage[cheat].replies.iter().filter_map(|reply| match reply {
            RelayMessage::Download(BlobKind::State, .., warrant) => Some(warrant),
            _ => None,
        });
        let on_trust: Vec<bool> = warrants.map(|it| matches!(it, Warrant::OnTrust(_))).collect();
        assert!(!on_trust.is_empty() && !on_trust.contains(&true), "{players}: {on_trust:?}");
    }
}
