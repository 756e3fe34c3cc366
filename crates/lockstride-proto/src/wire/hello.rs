//! What a connection says before it is in a room.

use serde::{Deserialize, Serialize};

use super::blob::{Blob, BlobInfo};
use super::codec::{decode, encode};
use super::opening::{Opening, check_saved_names};
use super::question::Question;
use super::roster::Incarnation;
use super::statement::Statement;
use super::succession::Pledge;
use super::turn::Point;
use crate::ids::{MemberId, RoomId};
use crate::keys::{PublicKey, Signature};
use crate::options::{Identity, RoomOptions};
use crate::refusal::Refusal;
use crate::seat::{MAX_SEATS, Seat, SeatInfo, SeatSet, SeatStatus};
use crate::text::{InvalidValue, MAX_NAME_BYTES, check_player, check_size, check_text, ensure};
use crate::ticket::SignedTicket;

/// The version of the wire format.
pub const PROTOCOL_VERSION: u32 = 2;

/// What a room is made from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomSpec {
    pub(crate) options: RoomOptions,
    pub(crate) seed: Option<u64>,
    pub(crate) setup: BlobInfo,
    pub(crate) opening: Opening,
    pub(crate) saved_names: Vec<String>,
}

impl RoomSpec {
    /// Without a seed, the relay draws one.
    pub fn new(options: RoomOptions, seed: Option<u64>, setup: &Blob, opening: Opening) -> Self {
        Self { options, seed, setup: setup.info, opening, saved_names: Vec::new() }
    }

    /// For a save in which these players sat, by seat.
    pub fn with_saved_names(self, saved_names: Vec<String>) -> Self {
        Self { saved_names, ..self }
    }
}

/// What a peer wants of a room.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Intent {
    /// To enter it.
    Join,
    /// To make it.
    Create(RoomSpec),
    /// To enter it if it is there, else to make it.
    JoinOrCreate(RoomSpec),
    /// To enter a listed room that has these options and properties, else to make one. The relay names it.
    QuickMatch(RoomSpec),
}

impl Intent {
    /// What it would make a room from.
    pub(crate) fn spec(&self) -> Option<&RoomSpec> {
        match self {
            Self::Join => None,
            Self::Create(spec) | Self::JoinOrCreate(spec) | Self::QuickMatch(spec) => Some(spec),
        }
    }
}

/// A seat that a peer asks for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    /// Which one; by default the lowest free one.
    pub seat: Option<Seat>,
    /// The player's name.
    pub name: String,
    /// The game's settings for the seat.
    #[serde(with = "serde_bytes")]
    pub settings: Vec<u8>,
}

impl Claim {
    /// Refuses a name or settings that the protocol can't carry.
    pub fn check(&self) -> Result<(), InvalidValue> {
        check_player(&self.name, &self.settings)
    }

    /// What everyone knows of the seat once it is granted.
    pub fn info(&self, status: SeatStatus) -> SeatInfo {
        SeatInfo {
            status,
            name: self.name.clone(),
            settings: self.settings.clone(),
            identity: None,
        }
    }
}

/// Finds each claim a seat among `seats` that isn't `taken`. Those that name a seat come first, and
/// then those whose player sat in the save. The rest get seats that nobody had there, if they can.
pub fn seat_claims<'a>(
    claims: &'a [Claim],
    seats: u8,
    mut taken: SeatSet,
    saved_names: &[String],
) -> Result<Vec<(Seat, &'a Claim)>, Refusal> {
    let saved_name = |seat: Seat| saved_names.get(seat.index()).map_or("", String::as_str);
    let mut claims: Vec<&Claim> = claims.iter().collect();
    claims.sort_by_key(|claim| {
        (claim.seat.is_none(), claim.name.is_empty() || !saved_names.contains(&claim.name))
    });
    let mut granted = Vec::new();
    for claim in claims {
        let seat = match claim.seat {
            Some(seat) if seat.number() >= seats => {
                return Err(Refusal::Invalid(format!("the match has no {seat}")));
            }
            Some(seat) if taken.contains(seat) => return Err(Refusal::SeatTaken),
            Some(seat) => seat,
            None => (0..seats)
                .map(Seat::new)
                .filter(|&seat| !taken.contains(seat))
                .min_by_key(|&seat| (saved_name(seat) != claim.name, !saved_name(seat).is_empty()))
                .ok_or(Refusal::RoomFull)?,
        };
        taken.insert(seat);
        granted.push((seat, claim));
    }
    Ok(granted)
}

/// A peer's earlier stay in the room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Visit {
    pub(crate) room: RoomId,
    pub(crate) member: MemberId,
    /// For the relay that made the token.
    pub(crate) tag: Option<[u8; 16]>,
    /// For any other: the member's key, and its signature on [`Visit::pass_for`] that relay.
    pub(crate) key: PublicKey,
    pub(crate) pass: Option<Signature>,
    /// Absent for a new process, which has only the token.
    pub(crate) incarnation: Option<Incarnation>,
    /// It knows that the token's room has started its match, so no lobby will do in its place.
    pub(crate) has_started: bool,
    pub(crate) pledge: Pledge,
    /// The newest point of the match's own history that it has had a signature for.
    pub(crate) mark: Point,
}

impl Visit {
    /// How far it knows the match to have come.
    pub(crate) fn term(&self) -> u32 {
        self.pledge.holds.map_or(0, |version| version.term)
    }

    pub(crate) fn pass_for(&self, relay: PublicKey) -> Vec<u8> {
        Statement::<()>::Pass { room: self.room, member: self.member, relay }.bytes()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Greeting {
    Hello(Box<Hello>),
    Ask(Question),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Hello {
    pub(crate) identity: Identity,
    pub(crate) room: String,
    pub(crate) password: Option<String>,
    pub(crate) intent: Intent,
    /// Empty for a spectator.
    pub(crate) claims: Vec<Claim>,
    pub(crate) spectator_name: String,
    pub(crate) visit: Option<Visit>,
    /// The largest datagram that the relay is to send on this connection.
    pub(crate) datagram_bytes: u32,
    pub(crate) ticket: Option<SignedTicket>,
    /// It asks to be the referee, and claims no seat.
    pub(crate) is_referee: bool,
}

impl Greeting {
    pub(crate) fn encode(&self) -> Vec<u8> {
        encode(&(PROTOCOL_VERSION, self))
    }

    /// The version comes first and is read alone, as all the rest may differ with it.
    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, Refusal> {
        let malformed = || Refusal::Invalid("the first message is no hello".into());
        let (peer, rest) = postcard::take_from_bytes(bytes).map_err(|_| malformed())?;
        if peer != PROTOCOL_VERSION {
            return Err(Refusal::Protocol { relay: PROTOCOL_VERSION, peer });
        }
        let greeting = decode(rest).ok_or_else(malformed)?;
        match &greeting {
            Self::Hello(hello) => hello.check()?,
            Self::Ask(Question::Rooms(search)) => search.check()?,
            Self::Ask(_) => {}
        }
        Ok(greeting)
    }
}

impl Hello {
    pub(crate) fn check(&self) -> Result<(), InvalidValue> {
        self.identity.check()?;
        check_text("the room's name", &self.room, MAX_NAME_BYTES)?;
        let password = self.password.as_deref().unwrap_or_default();
        check_size("the password", password.as_bytes(), MAX_NAME_BYTES)?;
        check_text("the spectator's name", &self.spectator_name, MAX_NAME_BYTES)?;
        let claims = self.claims.len();
        if let Some(ticket) = &self.ticket {
            ticket.check()?;
        }
        ensure(claims <= MAX_SEATS.into(), || format!("a peer can't play {claims} seats"))?;
        self.claims.iter().try_for_each(Claim::check)?;
        ensure(!self.is_referee || claims == 0, || "a referee can't take a seat".into())?;
        let Some(spec) = self.intent.spec() else { return Ok(()) };
        ensure(self.password.is_none() || !matches!(self.intent, Intent::QuickMatch(_)), || {
            "a quick match has no password".into()
        })?;
        spec.options.check()?;
        check_saved_names(&spec.saved_names)?;
        // One that comes back makes no room, and may have adopted seats since.
        let needs_no_seat = self.visit.is_some() || self.is_referee;
        ensure(needs_no_seat || (1..=spec.options.seats.into()).contains(&claims), || {
            format!("the room's maker asks for {claims} of its {} seats", spec.options.seats)
        })
    }
}
