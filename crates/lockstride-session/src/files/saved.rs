//! Which files a game may play, and what a match is resumed from.

use lockstride_proto::Identity;
use lockstride_state::Layout;

use super::replay::Replay;
use crate::context::Context;
use crate::error::SessionError;
use crate::origin::Origin;

/// Refuses a file of another game, or of a rules revision that this build lacks.
pub fn check_game(file: &Replay, identity: &Identity) -> Result<(), SessionError> {
    let (kind, revision) = (file.kind(), file.header().identity.rules_revision);
    let Identity { game, rules_revision: own, .. } = identity;
    let reason = if file.game() != game {
        format!("the {kind} is of the game {:?}, and this is {game:?}", file.game())
    } else if !(1..=*own).contains(&revision) {
        format!("the {kind} has rules revision {revision}, and this game has revision {own}")
    } else {
        return Ok(());
    };
    Err(SessionError::Incompatible(reason))
}

/// Refuses a file that types of this layout would misread, though their game plays its version.
pub fn check_layout(file: &Replay, own: &Layout) -> Result<(), SessionError> {
    let Some(stored) = file.file().layout() else { return Ok(()) };
    own.check_reads(stored).map_err(|error| {
        let (kind, version) = (file.kind(), file.version());
        SessionError::Incompatible(format!(
            "the {kind} has another layout than this build gives version {version} ({error}): \
             raise VERSION when the layout changes"
        ))
    })
}

/// The refusal of a file whose version the game doesn't play.
pub fn other_version(file: &Replay, own: u32) -> SessionError {
    let (kind, version) = (file.kind(), file.version());
    let reason =
        format!("the {kind} is of version {version} of the game, and this is version {own}");
    SessionError::Incompatible(reason)
}

/// What a save holds, unpacked.
pub struct Saved {
    setup: Vec<u8>,
    hash: u64,
    snapshot: Vec<u8>,
    /// Where the game's part of the snapshot begins.
    offset: usize,
    names: Vec<String>,
    tick_rate: u32,
}

impl Saved {
    /// From a file that is a save.
    pub fn read(save: &Replay) -> Result<Self, SessionError> {
        let file = save.file();
        let (keyframe, snapshot) = file.keyframe(file.segments()[0].first_entry())?;
        let offset = snapshot.len() - Context::split(&snapshot)?.1.len();
        let (names, tick_rate) = (save.names().map(String::from).collect(), save.tick_rate());
        Ok(Self { setup: file.setup()?, hash: keyframe.hash, snapshot, offset, names, tick_rate })
    }

    /// The game's setup.
    pub fn setup(&self) -> &[u8] {
        &self.setup
    }

    /// The game's state.
    pub fn state(&self) -> &[u8] {
        &self.snapshot[self.offset..]
    }

    /// How many seats its match has.
    pub fn seats(&self) -> u8 {
        self.names.len() as u8
    }

    /// Its match's ticks a second.
    pub fn tick_rate(&self) -> u32 {
        self.tick_rate
    }

    /// Replaces the game's parts with those of a newer version.
    pub fn migrate(&mut self, setup: &[u8], state: &[u8]) {
        self.setup = setup.into();
        self.snapshot.truncate(self.offset);
        self.snapshot.extend_from_slice(state);
    }

    /// What a match is made from that resumes it.
    pub fn origin(&self) -> Result<Origin, SessionError> {
        let origin = Origin::new(&self.setup, Some((self.hash, &self.snapshot)))?;
        Ok(origin.with_saved_names(self.names.clone()))
    }
}
