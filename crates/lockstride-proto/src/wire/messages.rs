//! Messages on the stream, after the hello.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::blob::{BlobId, BlobInfo, BlobKind};
use super::frames::Input;
use super::hello::Claim;
use super::ledger::{Ledger, PastTurn, RoomInfo};
use super::question::Answer;
use super::roster::{Incarnation, Roster};
use super::succession::{Succession, Support};
use super::trust::{OwnState, Warrant};
use crate::keys::PublicKey;
use crate::options::Identity;
use crate::refusal::Refusal;
use crate::seat::{Seat, SeatSet};
use crate::spectator::{Spectator, SpectatorId};
use crate::text::{InvalidValue, MAX_MESSAGE_BYTES, check_size, check_text, ensure};
use crate::token::SeatToken;

/// From a peer to the relay.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum PeerMessage {
    Control(Control),
    /// The peer holds the setup with this digest, and has or hasn't agreed to start with it.
    Ready {
        setup: [u8; 32],
        ready: bool,
    },
    /// `damaged`: the last one didn't match its digest, so its donor is to be passed over.
    Fetch {
        kind: BlobKind,
        damaged: bool,
        own: Option<OwnState>,
    },
    /// The peer has this many chunks of its download.
    ChunkAck {
        blob: BlobId,
        chunks: u64,
    },
    /// The peer has the state or the comparison that it was asked for.
    Offer(BlobId, BlobInfo),
    Chunk {
        blob: BlobId,
        index: u64,
        packed: ByteBuf,
    },
    /// To a rebuilding relay: the newest ledger, then the turns before it, newest first. Later, a
    /// ledger in which the member that the match was rebuilt from had been removed.
    Ledger(Box<Ledger>),
    PastTurn(PastTurn),
    HandedBack,
    /// Sent here as well as on the lane just before leaving, when there is no time to repeat it.
    Input(Input),
    Leave,
    /// After a mismatch: the peer's hashes, for a peer of these seats. The relay doesn't read them.
    HashLog(SeatSet, ByteBuf),
    /// To a rebuilding relay, from a peer that has seen no start: the newest lobby.
    Lobby(Box<Lobby>),
    /// Asks for a sign that the stream still flows.
    Ping,
    /// The process ends, and its seats are kept. Nobody is to wait for it.
    Away,
    /// The peer has no history that would help.
    Decline(BlobId),
    Support(Support),
}

/// What a player does outside the simulation. These are limited in rate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Control {
    /// Sends a message to other peers.
    Say(Message),
    /// In the lobby: changes the name and settings of the seat that the claim names.
    Describe(Claim),
    /// The owner, in the lobby: replaces the setup.
    SetSetup(BlobInfo),
    /// The owner: starts the match, if everyone else is ready.
    Start,
    /// The owner: throws out a peer.
    Kick(Target),
    /// The owner: takes over a seat that nobody plays, to run a bot on it. A dropped player's token
    /// takes it back.
    Adopt(Seat),
    /// Pauses or resumes.
    Pause(bool),
    /// The owner: sets the speed, in percent.
    Speed(u32),
    /// The owner: throws out a peer, and lets no newcomer in from its address.
    Ban(Target),
}

/// A peer to throw out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    /// The player of this seat.
    Seat(Seat),
    /// This spectator.
    Spectator(SpectatorId),
}

impl Control {
    /// What a peer allows itself. A relay allows twice the burst, as the stream may bunch them up.
    pub(crate) const PER_SECOND: u32 = 10;
    pub(crate) const BURST: u32 = 40;
}

/// From the relay to a peer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum RelayMessage {
    /// The connection's last message. It stays the first variant in every protocol version.
    Refused(Refusal),
    /// The relay has lost the room, and asks for it back. Repeated until the welcome.
    Rebuilding,
    Welcome(Box<Welcome>),
    Lobby(Box<Lobby>),
    /// The match starts from this ledger.
    Start(Box<Ledger>),
    /// A control was not carried out, for this reason.
    Denied(String),
    Message(Message),
    /// To a donor: send this chunk.
    ReadChunk {
        blob: BlobId,
        index: u64,
    },
    /// A download starts, in place of any earlier one.
    Download(BlobKind, BlobId, BlobInfo, Warrant),
    Chunk(ByteBuf),
    /// The comparison that was asked for is not to be had.
    NoComparison,
    /// It follows the welcome for each spectator that is there, and comes for each new one.
    SpectatorCame(Spectator),
    SpectatorWent(SpectatorId),
    /// Answers a ping, and each chunk, as a ping may wait long behind those.
    Pong,
    Succession(Succession),
    Answer(Answer),
    /// Another relay has made the hello's token. The peer is to say hello again, with a pass for this key.
    Challenge(PublicKey),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Welcome {
    /// None for a peer that keeps the one that another relay has made.
    #[serde(with = "crate::token::on_wire")]
    pub(crate) token: Option<SeatToken>,
    pub(crate) relay: PublicKey,
    /// The relay is in a player's game, and so looks for successors.
    pub(crate) is_hosted: bool,
    pub(crate) incarnation: Incarnation,
    pub(crate) lobby: Lobby,
    pub(crate) started: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Lobby {
    pub(crate) room: RoomInfo,
    pub(crate) roster: Roster,
    pub(crate) ready: SeatSet,
    /// None once the match has started.
    pub(crate) seal: Option<LobbySeal>,
}

/// What lets a restarted relay take a lobby back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LobbySeal {
    /// The newer of two lobbies has the higher one.
    pub(crate) revision: u64,
    /// The relay's MAC of the room, the roster and the revision.
    pub(crate) tag: [u8; 8],
}

impl Lobby {
    /// Refuses one that is out of bounds, or that plays another game than this.
    pub(crate) fn check(&self, game: &Identity) -> Result<(), InvalidValue> {
        self.room.check()?;
        self.roster.check(self.room.options.seats)?;
        ensure(self.room.identity.admit(game).is_ok(), || "the room plays another game".into())
    }
}

/// Whom a message is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Audience {
    /// Every player and spectator. A spectator's message reaches only spectators.
    Everyone,
    /// The peers that hold these seats, and the sender.
    Seats(SeatSet),
}

/// What a message says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Payload {
    /// A line of chat, free of control characters.
    Chat(String),
    /// Bytes that the game gives meaning to, such as a ping on the map.
    Data(#[serde(with = "serde_bytes")] Vec<u8>),
}

/// A message between peers, outside the simulation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Message {
    /// The sender's seat; none for a spectator.
    pub from: Option<Seat>,
    /// Whom it is for.
    pub to: Audience,
    /// What it says.
    pub payload: Payload,
}

impl Message {
    /// Refuses a payload that is too long, or chat with control characters.
    pub fn new(from: Option<Seat>, to: Audience, payload: Payload) -> Result<Self, InvalidValue> {
        let message = Self { from, to, payload };
        message.check().map(|()| message)
    }

    /// The same, for one that was read.
    pub fn check(&self) -> Result<(), InvalidValue> {
        match &self.payload {
            Payload::Chat(text) => check_text("the chat line", text, MAX_MESSAGE_BYTES),
            Payload::Data(bytes) => check_size("the message", bytes, MAX_MESSAGE_BYTES),
        }
    }
}
