//! The wire format as `docs/protocol.md` gives it, for speaking to a relay or a peer by hand.
//!
//! It repeats the crate's private types on purpose: a change to those that alters the bytes fails
//! the tests. The fuzzer uses it too.

use lockstride_proto::{
    Claim, Control, Dispute, Ending, Identity, Message, Mismatch, Opening, PROTOCOL_VERSION,
    PauseBudget, PlayerReport, Refusal, RoomOptions, RoomPage, Seat, SeatInfo, SeatSet,
    SignedResult, Tempo,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) type Key = [u8; 32];
pub(crate) type Signature = [[u8; 32]; 2];

pub(crate) const SETUP_BLOB: u32 = 0;

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap()
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (value, rest) = postcard::take_from_bytes(bytes).ok()?;
    rest.is_empty().then_some(value)
}

macro_rules! wire_types {
    ($($item:item)*) => { $(#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)] $item)* };
}

wire_types! {
    pub(crate) enum Greeting {
        Hello(Box<Hello>),
        Ask(Question),
    }

    pub(crate) enum Question {
        Where { room: [u8; 16], member: [u8; 8], term: u32, lead: Option<Site> },
        Rooms(Search),
        Ping,
    }

    pub(crate) struct Search {
        pub(crate) game: Identity,
        pub(crate) wanted: Vec<(String, String)>,
        pub(crate) after: Option<String>,
    }

    pub(crate) enum Answer {
        Where { relay: Key, process: u64, whereabouts: Whereabouts, lead: Option<Site> },
        Rooms(RoomPage),
        Pong { refusal: Option<Refusal> },
    }

    pub(crate) enum Whereabouts {
        Unwilling,
        Gathering(u8),
        Open(Option<Tenure>),
        Over,
    }

    pub(crate) struct Hello {
        pub(crate) identity: Identity,
        pub(crate) room: String,
        pub(crate) password: Option<String>,
        pub(crate) intent: Intent,
        pub(crate) claims: Vec<Claim>,
        pub(crate) spectator_name: String,
        pub(crate) visit: Option<Visit>,
        pub(crate) datagram_bytes: u32,
        pub(crate) ticket: Option<String>,
        pub(crate) is_referee: bool,
    }

    pub(crate) struct Visit {
        pub(crate) room: [u8; 16],
        pub(crate) member: [u8; 8],
        pub(crate) tag: Option<[u8; 16]>,
        pub(crate) key: Key,
        pub(crate) pass: Option<Signature>,
        pub(crate) incarnation: Option<Incarnation>,
        pub(crate) has_started: bool,
        pub(crate) pledge: Pledge,
        pub(crate) mark: Point,
    }

    pub(crate) enum Intent {
        Join,
        Create(RoomSpec),
        JoinOrCreate(RoomSpec),
        QuickMatch(RoomSpec),
    }

    pub(crate) struct RoomSpec {
        pub(crate) options: RoomOptions,
        pub(crate) seed: Option<u64>,
        pub(crate) setup: BlobInfo,
        pub(crate) opening: Opening,
        pub(crate) saved_names: Vec<String>,
    }

    #[derive(Copy)]
    pub(crate) struct BlobInfo {
        pub(crate) digest: [u8; 32],
        pub(crate) bytes: u64,
    }

    #[derive(Copy)]
    pub(crate) struct Token {
        pub(crate) room: [u8; 16],
        pub(crate) member: [u8; 8],
        pub(crate) proof: [u8; 16],
    }

    #[derive(Copy)]
    pub(crate) struct Incarnation {
        pub(crate) generation: u32,
        pub(crate) nonce: [u8; 4],
    }

    pub(crate) enum PeerMessage {
        Control(Control),
        Ready { setup: [u8; 32], ready: bool },
        Fetch { kind: BlobKind, damaged: bool, own: Option<OwnState> },
        ChunkAck { blob: u32, chunks: u64 },
        Offer(u32, BlobInfo),
        Chunk { blob: u32, index: u64, packed: Vec<u8> },
        Ledger(Box<Ledger>),
        PastTurn { before: Link, turn: Vec<u8> },
        HandedBack,
        Input(Input),
        Leave,
        HashLog(SeatSet, Vec<u8>),
        Lobby(Box<Lobby>),
        Ping,
        Away,
        Decline(u32),
        Support(Support),
    }

    #[derive(Copy)]
    pub(crate) enum OwnState {
        Sound { tick: u64, turn: u64, chain: [u8; 32] },
        Outvoted { checkpoint: u64 },
    }

    pub(crate) enum Warrant {
        Plain,
        OnTrust(SealedDispute),
        LeadsTo(Box<Ledger>), Witnessed([u8; 8]),
    }

    pub(crate) struct SealedDispute {
        pub(crate) dispute: Dispute,
        pub(crate) relay: Key,
        pub(crate) signature: Signature,
    }

    #[derive(Copy)]
    pub(crate) struct Anchor {
        pub(crate) turn: u64,
        pub(crate) blob: BlobInfo,
    }

    #[derive(Copy)]
    pub(crate) enum BlobKind {
        Setup,
        State,
        Comparison,
    }

    pub(crate) enum RelayMessage {
        Refused(Refusal),
        Rebuilding,
        Welcome(Box<Welcome>),
        Lobby(Box<Lobby>),
        Start(Box<Ledger>),
        Denied(String),
        Message(Message),
        ReadChunk { blob: u32, index: u64 },
        Download(BlobKind, u32, BlobInfo, Warrant),
        Chunk(Vec<u8>),
        NoComparison,
        SpectatorCame { id: [u8; 8], name: String },
        SpectatorWent([u8; 8]),
        Pong,
        Succession(Succession),
        Answer(Answer),
        Challenge(Key),
    }

    pub(crate) struct Welcome {
        pub(crate) token: Option<Token>,
        pub(crate) relay: Key,
        pub(crate) is_hosted: bool,
        pub(crate) incarnation: Incarnation,
        pub(crate) lobby: Lobby,
        pub(crate) started: bool,
    }

    pub(crate) struct Lobby {
        pub(crate) room: RoomInfo,
        pub(crate) roster: Roster,
        pub(crate) ready: SeatSet,
        pub(crate) seal: Option<LobbySeal>,
    }

    pub(crate) struct LobbySeal {
        pub(crate) revision: u64,
        pub(crate) tag: [u8; 8],
    }

    pub(crate) struct RoomInfo {
        pub(crate) id: [u8; 16],
        pub(crate) name: String,
        pub(crate) identity: Identity,
        pub(crate) options: RoomOptions,
        pub(crate) seed: u64,
        pub(crate) setup: BlobInfo,
        pub(crate) opening: Opening,
        pub(crate) saved_names: Vec<String>,
        pub(crate) command_bytes: u32,
        pub(crate) password: Option<[u8; 16]>,
    }

    pub(crate) struct Roster {
        pub(crate) seats: Vec<SeatRecord>,
        pub(crate) owner: Seat,
        pub(crate) removed: Vec<([u8; 8], Removal)>,
        pub(crate) bans: Vec<[u8; 8]>,
        pub(crate) pauses_used: Vec<PauseBudget>,
        pub(crate) referee: Option<Holder>,
    }

    #[derive(Copy)]
    pub(crate) struct Holder {
        pub(crate) member: [u8; 8],
        pub(crate) incarnation: Incarnation,
        pub(crate) key: Key,
    }

    pub(crate) struct SeatRecord {
        pub(crate) holder: Option<Holder>,
        pub(crate) lender: Option<Holder>,
        pub(crate) info: SeatInfo,
    }

    pub(crate) enum Removal {
        Left,
        Kicked,
        Diverged,
    }

    pub(crate) struct Ledger {
        pub(crate) room: RoomInfo,
        pub(crate) roster: Roster,
        pub(crate) tempo: Tempo,
        pub(crate) epoch: u32,
        pub(crate) turn: u64,
        pub(crate) tick: u64,
        pub(crate) tick_in_second: u32,
        pub(crate) sequences: Vec<u64>,
        pub(crate) set_aside: Vec<SetAside>,
        pub(crate) tenure: Option<Tenure>,
        pub(crate) carriers: Vec<Key>,
        pub(crate) transcript: [u8; 32],
        pub(crate) link: Link,
    }

    pub(crate) struct SetAside {
        pub(crate) seat: Seat,
        pub(crate) holder: Holder,
        pub(crate) sequence: u64,
    }

    pub(crate) struct Link {
        pub(crate) chain: [u8; 32],
        pub(crate) tag: [u8; 8],
    }

    #[derive(Copy, Default)]
    pub(crate) struct Header {
        pub(crate) number: u64,
        pub(crate) newest: u64,
        pub(crate) missing: u32,
        pub(crate) held_ms: u8,
        pub(crate) bytes: u64,
    }

    pub(crate) enum PeerFrame {
        Subscribe { turn: u64, chain: [u8; 32] },
        Input(Input),
        InputsDone { turn: u64 },
        Report { turns: u64, tick: u64, tick_cost_us: u32, finished: bool, hash: Option<[u8; 8]> },
        Rerun { checkpoint: u64, hash: Option<[u8; 8]> },
        Propose { tick: u64, anchor: Anchor },
        Disputed { dispute: SealedDispute, is_copy: bool }, Witnessed { anchor: Anchor, seal: [u8; 8] },
        Ending(Ending),
    }

    pub(crate) struct Input {
        pub(crate) seat: Seat,
        pub(crate) sequence: u64,
        pub(crate) turn: u64,
        pub(crate) action: Action,
    }

    pub(crate) enum Action {
        Command(Vec<u8>),
        Resign,
        Timed { tick: u64, is_spaced: bool, command: Vec<u8> },
    }

    pub(crate) enum RelayFrame {
        Turn { turn: Vec<u8>, tag: [u8; 8] },
        Subscribed,
        Resync { mismatch: Option<Mismatch> },
        SaveState { blob: u32, turn: u64 },
        Awaited(bool),
        Waiting(SeatSet),
        Desync { tick: u64, seats: SeatSet },
        Status {
            stable_turns: u64,
            agreed_tick: Option<u64>,
            settled_tick: Option<u64>,
            is_fork: bool,
            players: Vec<PlayerReport>,
            result: Option<Box<SignedResult>>,
        },
        Release(u32),
        Rerun { checkpoint: u64, agreed: Option<u64> },
        Compare { blob: u32, hash_log: Vec<u8> },
        Forked { oldest_turn: u64, ledger: Box<Ledger>, rebuilt_by: Option<[u8; 8]> },
        SaveHistory { blob: u32, turn: u64, own: Option<OwnState> },
        Disputed(SealedDispute),
    }

    pub(crate) struct Turn {
        pub(crate) ticks: u8,
        pub(crate) changes: Vec<Change>,
        pub(crate) batches: Vec<Batch>,
    }

    pub(crate) struct Batch {
        pub(crate) seat: Seat,
        pub(crate) next_sequence: u64,
        pub(crate) commands: Vec<Vec<u8>>,
    }

    pub(crate) enum Change {
        Epoch { number: u32, turns_kept: u64 },
        Break,
        Tempo(Tempo),
        Seat(Seat, SeatRecord),
        Owner(Seat),
        Removed([u8; 8], Removal),
        Banned([u8; 8]),
        PausesUsed(Seat, PauseBudget),
        Anchor(Anchor),
        Offsets(Vec<u8>),
        Tenure(Tenure),
        Signed(Signature),
        Referee(Holder),
    }

    #[derive(Copy, Default)]
    pub(crate) struct Point {
        pub(crate) term: u32,
        pub(crate) turn: u64,
    }

    #[derive(Copy)]
    pub(crate) struct Tenure {
        pub(crate) relay: Key,
        pub(crate) term: u32,
        pub(crate) from: Point,
    }

    #[derive(Copy)]
    pub(crate) struct Version {
        pub(crate) term: u32,
        pub(crate) revision: u64,
    }

    #[derive(Copy)]
    pub(crate) struct Voter {
        pub(crate) member: [u8; 8],
        pub(crate) key: Key,
    }

    pub(crate) struct Charter {
        pub(crate) room: [u8; 16],
        pub(crate) relay: Key,
        pub(crate) version: Version,
        pub(crate) voters: Vec<Voter>,
        pub(crate) former: Vec<Voter>,
    }

    pub(crate) struct SignedCharter {
        pub(crate) charter: Charter,
        pub(crate) signature: Signature,
    }

    pub(crate) struct Handover {
        pub(crate) base: SignedCharter,
        pub(crate) term: u32,
        pub(crate) relay: Key,
        pub(crate) votes: Vec<([u8; 8], Signature)>,
    }

    pub(crate) struct Site {
        pub(crate) relay: Key,
        pub(crate) address: String,
        pub(crate) is_public: bool,
        pub(crate) signature: Signature,
    }

    #[derive(Copy, Default)]
    pub(crate) struct Pledge {
        pub(crate) holds: Option<Version>,
        pub(crate) promise: u32,
    }

    #[derive(Default)]
    pub(crate) struct Means {
        pub(crate) site: Option<Site>,
        pub(crate) has_fallback: bool,
        pub(crate) reaches: Vec<u64>,
    }

    pub(crate) enum Support {
        Pledge(Pledge),
        Means(Means),
        Vote { term: u32, signature: Signature },
        Handover(Box<Handover>),
        Charter(SignedCharter),
        Signed(Box<Ledger>, Signature),
        RelayIsGone,
    }

    pub(crate) enum Succession {
        Handover(Box<Handover>),
        Charter(SignedCharter),
        Sites { sites: Vec<Site>, is_confirmed: bool },
        Canvass { base: Version, term: u32, from: Point },
        Draining,
        Turn { number: u64, turn: Vec<u8>, tag: [u8; 8] },
        Farewell { to: Option<u64> },
    }

    pub(crate) enum Statement {
        Pass { room: [u8; 16], member: [u8; 8], relay: Key },
        Vote { room: [u8; 16], term: u32, relay: Key },
        Charter(Charter),
        Ledger(Box<Ledger>),
        Dispute([u8; 16], Dispute),
        Site(String),
    }
}

impl Greeting {
    /// As a connection's first message.
    pub(crate) fn bytes(&self) -> Vec<u8> {
        encode(&(PROTOCOL_VERSION, self))
    }
}

impl Hello {
    pub(crate) fn bytes(&self) -> Vec<u8> {
        Greeting::Hello(Box::new(self.clone())).bytes()
    }
}

impl BlobInfo {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self { digest: blake3::hash(bytes).into(), bytes: bytes.len() as u64 }
    }
}

/// A datagram's header, and the offset and bytes of its payload.
pub(crate) fn split_datagram(datagram: &[u8]) -> Option<(Header, u64, &[u8])> {
    let (header, rest) = postcard::take_from_bytes(datagram).ok()?;
    let (offset, payload) =
        if rest.is_empty() { (0, rest) } else { postcard::take_from_bytes(rest).ok()? };
    Some((header, offset, payload))
}

/// The sending half of a lane over a link that loses nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct LaneWriter {
    /// The last datagram's, with the acknowledgement for the next.
    pub(crate) header: Header,
    pub(crate) offset: u64,
}

impl LaneWriter {
    /// The next datagram.
    pub(crate) fn datagram(&mut self, payload: &[u8]) -> Vec<u8> {
        self.header.number = self.header.number.wrapping_add(1);
        let mut datagram = encode(&self.header);
        if !payload.is_empty() {
            datagram.extend(encode(&self.offset));
            datagram.extend(payload);
            self.offset = self.offset.wrapping_add(payload.len() as u64);
        }
        datagram
    }

    /// The datagrams that carry these frames.
    pub(crate) fn frames(&mut self, frames: impl IntoIterator<Item = Vec<u8>>) -> Vec<Vec<u8>> {
        let bytes: Vec<u8> = frames.into_iter().flat_map(|frame| encode(&frame)).collect();
        bytes.chunks(1000).map(|piece| self.datagram(piece)).collect()
    }
}
