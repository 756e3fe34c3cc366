//! A deterministic lockstep engine for strategy games.
//!
//! Only commands cross the network. Every peer simulates the whole world, and gets the same bits.
//! Write the rules as a [`Game`], and play them in a [`Session`]:
//!
//! ```
//! use std::time::Duration;
//! use lockstride::{Game, Session, SetupError, Start, Tick};
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Clone, Serialize, Deserialize)]
//! struct Race { distance: u32 }
//!
//! impl Game for Race {
//!     const NAME: &str = "race";
//!     const VERSION: u32 = 1;
//!     type Setup = u32; // The distance to go.
//!     type SeatSettings = ();
//!     type Command = u8; // A stride.
//!     type Event = ();
//!     type Outcome = u64; // The ticks that it took.
//!
//!     fn start(_: &Start<Self>) -> Result<Self, SetupError> {
//!         Ok(Race { distance: 0 })
//!     }
//!
//!     fn step(&mut self, tick: &mut Tick<Self>) {
//!         for (_seat, &stride) in tick.commands() {
//!             self.distance += u32::from(stride);
//!         }
//!         if self.distance >= *tick.setup() {
//!             tick.finish(tick.number() + 1);
//!         }
//!     }
//! }
//!
//! // Or .host("127.0.0.1:7451", 100), .join(invite) or .replay(&file): the rest stays the same.
//! let mut session = Session::<Race>::builder().seats(1).solo(100)?;
//! let mut now = Duration::ZERO;
//! while !session.update(now)?.status().is_over() {
//!     session.send(5)?;
//!     now += Duration::from_millis(50);
//! }
//! assert_eq!(session.outcome(), Some(&20));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | module | holds |
//! | --- | --- |
//! | [`math`] | fixed-point numbers, angles, random numbers and game time |
//! | [`state`] | containers, snapshots and listings of fields |
//! | [`game_loop`] | the [clock](game_loop::SystemClock) to update by, interpolation, and loops for use without a session |
//! | `world` | maps, paths, crowds and spatial queries |
//! | [`matchmaking`] | a relay's list of rooms, and the nearest of several relays |
//! | [`testing`] | the sync test, and whole matches on a simulated network |
//!
//! The types that every game needs are here at the top too.
//!
//! | feature | adds |
//! | --- | --- |
//! | `net` (default) | hosting and joining over WebTransport and WebSocket |
//! | `port-mapping` (default) | asking a router for a host's port |
//! | `world` (default) | the module `world`: maps, paths and crowds |
//! | `threads` | stepping a world on several threads |
//! | `mint` | conversions from [`Vec2`] to mint's types |

#![warn(missing_debug_implementations)]

mod builder;
mod game;
#[cfg(all(feature = "net", not(target_family = "wasm")))]
mod hosting;
pub mod limits;
pub mod matchmaking;
#[cfg(feature = "net")]
mod mesh;
mod old_save;
mod old_version;
mod player;
mod route;
mod save;
mod session;
mod setup_error;
mod simulation;
mod states;
pub mod testing;
mod versions;

#[doc(hidden)]
pub use builder::Plan;
pub use builder::{SavedMatch, SeatClaim, SessionBuilder};
pub use game::{Game, OldGame, OldVersion, Start, Tick};
pub use lockstride_loop as game_loop;
pub use lockstride_loop::{Blend, DrawTime, Emitted, Motion, Playback, Smoother, Smoothing};
pub use lockstride_math as math;
pub use lockstride_math::{Angle, Fx, GameTime, Rng, TickSpan, Timer, Vec2, fx};
pub use lockstride_proto::{
    Audience, CommandId, InvalidValue, Limited, Pacing, Refusal, Seat, SeatSet, SeatStatus,
    SeatToken, SendError, SlowMachine, Spectator, SpectatorId, TicketFault,
};
pub use lockstride_replay::{FileError, FileKind};
pub use lockstride_session::{
    ChatLine, Cue, CueId, CueStage, Fate, IdSighting, Notice, PeerStats, Replay, Resumable,
    SeatView, SessionError, Signature, SignatureError, Stats, Status,
};
pub use lockstride_state as state;
pub use lockstride_state::{Arena, Column, Id, IdSet, Ids, Packed};
#[cfg(feature = "world")]
pub use lockstride_world as world;
pub use old_save::OldSave;
pub use player::Player;
pub use route::{IntoRoute, Route};
pub use save::Save;
#[cfg(not(target_family = "wasm"))]
pub use session::SessionThread;
pub use session::{Frame, Session};
pub use setup_error::SetupError;

/// The newest revision of the engine's own rules and stored layouts. Peers must agree on it, and a
/// file may have this one or an older one.
pub const RULES_REVISION: u32 = 2;

#[cfg(feature = "world")]
const _: () = assert!(RULES_REVISION == world::RULES_REVISION);

/// What a desync report has found: see [`Replay::desync`].
pub mod desync {
    pub use lockstride_proto::Verdict;
    pub use lockstride_replay::{FieldDifference, Side};
    pub use lockstride_session::{Desync, DesyncSide};
}

/// Relays and transports: for a game that brings its own transport, or tunes the relay that it hosts.
pub mod net {
    #[cfg(all(feature = "net", target_family = "wasm"))]
    pub use lockstride_net::HiddenFrames;
    #[cfg(feature = "net")]
    pub use lockstride_net::{Carrier, Client, RelayUrl, UrlError};
    #[cfg(all(feature = "net", not(target_family = "wasm")))]
    pub use lockstride_net::{KeysError, RelayKeys, TrustError};
    pub use lockstride_proto::{
        Address, Channel, ConnectionId, Listener, ListenerEvent, MAX_DATAGRAM_BYTES,
        MAX_STREAM_MESSAGE_BYTES, MIN_DATAGRAM_BYTES, Migration, NoPort, PublicKey, Reach,
        RelayLimits, RelaySecret, Role, Ticket, TicketReader, Transport, TransportError,
        TransportEvent,
    };
}
