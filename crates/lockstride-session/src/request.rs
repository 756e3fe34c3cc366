//! What a match asks of its game.

use lockstride_loop::Playback;
use lockstride_proto::{MatchStart, TickInput};
use lockstride_state::Listing;

use crate::context::Context;

/// Which of its states a game is to work on. Each belongs to one timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateId {
    /// The match's own, which is drawn and saved.
    Main,
    /// A copy that nobody sees, on which ticks run again after a desync. It begins with a load.
    Spare,
    /// One of those ahead of the main one, by a number from 0. It begins with a copy, and is never saved.
    Predicted(u8),
}

/// What a match needs its game to do. Asking for the next request says that it is done.
pub enum Request<'a> {
    /// Read this setup, and keep it.
    Prepare(&'a [u8]),
    /// Make the first state.
    Start(StateId, &'a MatchStart),
    /// Replace the state with these bytes.
    Load(StateId, &'a [u8]),
    /// Run one tick.
    Step(StateId, Step<'a>),
    /// Append the state to this buffer.
    Save(StateId, &'a mut Vec<u8>),
    /// List the fields of the state in these bytes, if they can be read. No state changes.
    List(&'a [u8], &'a mut Option<Listing>),
    /// Make a predicted state the same as another, which may be the main one.
    Copy {
        /// It stays as it is.
        from: StateId,
        /// It may hold an old state, whose memory can be reused, or none yet.
        to: StateId,
    },
    /// In place of a step: make a predicted state the main one.
    Confirm(Confirm),
}

/// A tick that has come as it was predicted.
#[derive(Clone, Copy, Debug)]
pub struct Confirm {
    /// The state after it. What is left there afterwards doesn't matter, so swap the two.
    pub state: StateId,
    /// Its number.
    pub tick: u64,
    /// How it comes to be confirmed.
    pub playback: Playback,
    /// It is this frame's last, so the main state before it is worth keeping to draw from.
    pub is_drawn: bool,
}

/// One tick to run.
pub struct Step<'a> {
    /// Its commands, and the seats whose status changes with it.
    pub input: &'a TickInput,
    /// The engine's part of the state.
    pub context: &'a mut Context,
    /// How it comes to run.
    pub playback: Playback,
    /// It is this frame's last, so the state before it is worth keeping to draw from.
    pub is_drawn: bool,
}

impl Request<'_> {
    /// The state that it is about, if it is about one.
    pub fn state(&self) -> Option<StateId> {
        match self {
            Self::Start(id, _) | Self::Load(id, _) | Self::Step(id, _) | Self::Save(id, _) => {
                Some(*id)
            }
            Self::Copy { to, .. } => Some(*to),
            Self::Confirm(_) => Some(StateId::Main),
            Self::Prepare(_) | Self::List(..) => None,
        }
    }
}
