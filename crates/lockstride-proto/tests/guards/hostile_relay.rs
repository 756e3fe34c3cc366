//! A peer's time and memory are bounded, whatever its relay sends.

use std::time::Duration;

use lockstride_proto::{
    Blob, Channel, Control, Mismatch, PeerConfig, PeerError, PeerOutput, Phase, Seat, SeatSet,
    Transport, TransportError, TransportEvent, Verdict,
};

use crate::player::{self, Player};
use crate::stage::{Stage, seats};
use crate::wire::{
    self, Batch, BlobInfo, BlobKind, Change, Hello, LaneWriter, PeerMessage, RelayFrame,
    RelayMessage, SETUP_BLOB, Turn,
};

const CHUNK_BYTES: usize = 16 * 1024;
const MIB: u64 = 1 << 20;

/// A peer whose relay is this test.
struct Victim {
    player: Player,
    lane: LaneWriter,
    now: Duration,
    /// The bytes of the stream messages that it has sent.
    sent: usize,
}

impl Victim {
    /// In a match of one seat that has just started, with replies that a real relay made.
    fn new(has_setup: bool) -> Self {
        let mut setup = vec![0; CHUNK_BYTES];
        blake3::Hasher::new().finalize_xof().fill(&mut setup);
        let mut stage = Stage::new();
        let client = stage.greet(&Hello::create(seats(1)));
        let info = BlobInfo::of(&setup);
        stage.control(client, Control::SetSetup(wire::decode(&wire::encode(&info)).unwrap()));
        stage.request(client, &PeerMessage::Ready { setup: info.digest, ready: true });
        stage.run_ms(50);

        let setup = has_setup.then(|| Blob::new(setup));
        let player = Player::new(PeerConfig { setup, ..player::config(&seats(1)) });
        let mut victim = Self { player, lane: LaneWriter::default(), now: Duration::ZERO, sent: 0 };
        victim.frame();
        victim.player.peer.handle(victim.now, TransportEvent::Connected);
        stage[client].replies.iter().for_each(|reply| victim.reply(reply));
        victim.frame();
        victim
    }

    fn subscribed() -> Self {
        let mut victim = Self::new(true);
        victim.feed([RelayFrame::Subscribed, turn(1, Vec::new(), Vec::new())]);
        victim.frame();
        assert_eq!(victim.player.progress.tick, 1);
        victim
    }

    fn fetching_setup() -> Self {
        Self::new(false)
    }

    fn reply(&mut self, reply: &RelayMessage) {
        self.hear(Channel::Stream, wire::encode(reply));
    }

    fn feed(&mut self, frames: impl IntoIterator<Item = RelayFrame>) {
        for datagram in self.lane.frames(frames.into_iter().map(|frame| wire::encode(&frame))) {
            self.hear(Channel::Datagram, datagram);
        }
    }

    fn hear(&mut self, channel: Channel, message: Vec<u8>) {
        self.player.peer.handle(self.now, TransportEvent::Message(channel, message));
    }

    fn frame(&mut self) {
        self.now += Duration::from_millis(16);
        self.player.frame(self.now);
        while let Some(output) = self.player.peer.poll_output() {
            if let PeerOutput::Send(Channel::Stream, message) = output {
                self.sent += message.len();
            }
        }
    }

    fn complaint(&self) -> String {
        match self.player.peer.error() {
            Some(PeerError::Protocol(complaint)) => complaint.to_string(),
            other => panic!("it has not objected: {other:?}"),
        }
    }
}

fn turn(ticks: u8, changes: Vec<Change>, batches: Vec<Batch>) -> RelayFrame {
    RelayFrame::Turn { turn: wire::encode(&Turn { ticks, changes, batches }), tag: [0; 8] }
}

fn peak_memory(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).bytes_max
}

#[test]
fn a_turn_that_could_not_be_run_is_refused_by_name() {
    let stopped = lockstride_proto::Tempo { rate: 0, ..lockstride_proto::Tempo::new(20) };
    let stranger = Batch { seat: Seat::new(1), next_sequence: 1, commands: vec![vec![1]] };
    let own = Batch { seat: Seat::new(0), ..stranger.clone() };
    let placed =
        |offsets: &[u8]| turn(2, vec![Change::Offsets(offsets.into())], vec![own.clone(); 2]);
    for (turn, words) in [
        (placed(&[0, 2]), "don't fit its ticks"),
        (placed(&[1, 0]), "don't fit its ticks"),
        (placed(&[1]), "don't fit its ticks"),
        (turn(0, Vec::new(), Vec::new()), "0 ticks"),
        (turn(1, Vec::new(), vec![stranger]), "seat 1"),
        (turn(1, vec![Change::Owner(Seat::new(200))], Vec::new()), "seat 200"),
        (turn(1, vec![Change::Tempo(stopped)], Vec::new()), "tick rate is 0"),
        (turn(1, vec![Change::Epoch { number: 1, turns_kept: 9 }], Vec::new()), "epoch"),
        (RelayFrame::Turn { turn: vec![1, 0xff, 0xff, 0xff, 0x7f], tag: [0; 8] }, "malformed"),
    ] {
        let mut victim = Victim::subscribed();
        victim.feed([turn]);
        victim.frame();
        assert!(victim.complaint().contains(words), "{}", victim.complaint());
        assert_eq!(victim.player.progress.tick, 1);
    }
}

#[test]
fn turns_that_come_faster_than_they_run_are_bounded_in_memory() {
    let mut victim = Victim::subscribed();
    // An empty command takes one byte on the wire, and would take 24 if it were kept decoded.
    let commands = [vec![Vec::new(); 11_000], vec![vec![0; 60_000]; 2]].concat();
    let batch = Batch { seat: Seat::new(0), next_sequence: 0, commands };
    let heavy = turn(1, Vec::new(), vec![batch]);
    let peak = peak_memory(|| (0..520).for_each(|_| victim.feed([heavy.clone()])));
    assert_eq!(victim.complaint(), "too many turns wait to run");
    assert!(peak < 128 * MIB, "{peak}");
}

#[test]
fn a_downloads_stated_size_allocates_nothing_and_is_limited() {
    let info = |bytes| BlobInfo { digest: [0; 32], bytes };
    let mut victim = Victim::fetching_setup();
    assert!(
        peak_memory(|| victim.reply(&RelayMessage::Download(
            BlobKind::Setup,
            SETUP_BLOB,
            info(256 * MIB),
            wire::Warrant::Plain
        ))) < 1024
    );
    assert_eq!(victim.player.peer.error(), None);
    victim.reply(&RelayMessage::Download(
        BlobKind::Setup,
        SETUP_BLOB,
        info(256 * MIB + 1),
        wire::Warrant::Plain,
    ));
    assert!(victim.complaint().contains("the limit is 268435456"));
}

#[test]
fn a_chunk_that_unpacks_beyond_its_size_is_not_unpacked() {
    let bomb = RelayMessage::Chunk(lz4_flex::block::compress(&vec![0; 2 * MIB as usize]));
    let mut victim = Victim::fetching_setup();
    let peak = peak_memory(|| {
        for _ in 0..8 {
            victim.reply(&RelayMessage::Download(
                BlobKind::Setup,
                SETUP_BLOB,
                BlobInfo { digest: [0; 32], bytes: 4 * MIB },
                wire::Warrant::Plain,
            ));
            victim.reply(&bomb);
        }
    });
    assert_eq!(victim.complaint(), "every download comes damaged");
    assert!(peak < 128 * 1024, "{peak}");
}

#[test]
fn a_flood_of_reads_is_not_answered_in_full() {
    let mut victim = Victim::subscribed();
    let read = RelayMessage::ReadChunk { blob: SETUP_BLOB, index: 0 };
    // As many as eight downloads can have open.
    (0..128).for_each(|_| victim.reply(&read));
    victim.frame();
    assert!(victim.sent > 128 * CHUNK_BYTES && victim.player.peer.error().is_none());
    let peak = peak_memory(|| (0..30_000).for_each(|_| victim.reply(&read)));
    assert_eq!(victim.complaint(), "too many chunks are asked for");
    assert!(peak < 20 * MIB, "{peak}");
}

#[test]
fn a_relay_that_acknowledges_nothing_cannot_have_commands_piled_up() {
    let mut victim = Victim::subscribed();
    // Each of these would have every unsealed command sent again.
    victim.feed([RelayFrame::Subscribed]);
    assert_eq!(victim.complaint(), "turns came unasked");

    let mut victim = Victim::subscribed();
    let hangs_up_at = (1..1000).find(|&next_sequence| {
        victim.player.peer.send(Seat::new(0), vec![0; 60_000]).unwrap();
        victim.frame();
        let sealed = Batch { seat: Seat::new(0), next_sequence, commands: Vec::new() };
        victim.feed([turn(1, Vec::new(), vec![sealed])]);
        victim.player.peer.phase() == Phase::Reconnecting
    });
    assert!(hangs_up_at.is_some_and(|commands| commands * 60_000 < 17 * MIB), "{hangs_up_at:?}");
}

#[test]
fn a_relay_cannot_have_the_state_copied_again_and_again_in_one_frame() {
    let (kept, verdict) = (SeatSet::EMPTY, Verdict::Majority);
    let mismatch =
        Mismatch { checkpoint: 10, agreed: None, seats: kept, kept, verdict, hash: [0; 8] };
    for frames in [
        vec![RelayFrame::Resync { mismatch: Some(mismatch) }],
        vec![RelayFrame::Rerun { checkpoint: 10, agreed: None }],
        vec![RelayFrame::Compare { blob: 1, hash_log: Vec::new() }, RelayFrame::Release(1)],
    ] {
        let mut victim = Victim::subscribed();
        (0..200).for_each(|_| victim.feed(frames.clone()));
        victim.frame();
        assert!(victim.player.desync_tasks <= 1, "{frames:?}");
    }
}

#[test]
fn a_match_starts_once_and_is_not_rebuilt_after_the_welcome() {
    let mut stage = Stage::new();
    let (_, client) = stage.start(seats(2));
    let start = RelayMessage::Start(Box::new(stage[client].ledger.clone().unwrap()));
    for message in [start, RelayMessage::Rebuilding] {
        let mut victim = Victim::subscribed();
        victim.reply(&message);
        assert!(victim.complaint().contains("a second time"), "{}", victim.complaint());
    }
}

/// A relay that is rebuilding a match refuses for good whoever sends it an offer.
#[test]
fn a_state_that_a_lost_connection_asked_for_is_not_offered_on_the_next() {
    for is_lost in [false, true] {
        let mut victim = Victim::subscribed();
        victim.feed([RelayFrame::SaveState { blob: 1, turn: 2 }, turn(1, Vec::new(), Vec::new())]);
        if is_lost {
            let (peer, now) = (&mut victim.player.peer, victim.now);
            peer.handle(now, TransportEvent::Closed(TransportError::new("cut")));
            peer.advance(now);
            peer.handle(now, TransportEvent::Connected);
            victim.reply(&RelayMessage::Rebuilding);
        }
        victim.frame();
        assert_eq!(victim.player.peer.error(), None);
        assert_eq!((victim.player.progress.tick, victim.player.captures), (2, u32::from(!is_lost)));
    }
}

#[test]
fn a_frame_ends_although_the_relay_never_stops_sending() {
    struct Endless(u32);
    impl Transport for Endless {
        fn connect(&mut self) {}
        fn send(&mut self, _: Channel, _: &[u8]) {}
        fn close(&mut self) {}
        fn poll(&mut self) -> Option<TransportEvent> {
            self.0 += 1;
            assert!(self.0 < 100_000, "the frame doesn't end");
            Some(TransportEvent::Message(Channel::Datagram, vec![1, 0, 0, 0, 0]))
        }
    }
    let (mut victim, mut endless) = (Victim::subscribed(), Endless(0));
    victim.player.peer.receive_from(victim.now, &mut endless);
    assert!(endless.0 > 100);
}

#[test]
fn a_relays_text_cannot_steer_a_terminal() {
    let mut victim = Victim::subscribed();
    victim.reply(&RelayMessage::Denied("\u{1b}[2J".into()));
    assert!(victim.complaint().contains("U+001B"));

    let mut victim = Victim::subscribed();
    victim.reply(&RelayMessage::Refused(lockstride_proto::Refusal::Invalid("\u{1b}[2J\n".into())));
    let Some(PeerError::Refused(refusal)) = victim.player.peer.error() else { panic!() };
    assert!(!refusal.to_string().contains(char::is_control));
}
