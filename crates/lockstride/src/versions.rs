//! Files of other versions: which ones a game takes as they are, migrates, or refuses by name.

use lockstride_proto::Identity;
use lockstride_session::{Saved, SessionError, check_game, other_version};
use lockstride_state::{Layout, snapshot};

use crate::{Game, OldSave, Replay, Save, SetupError};

/// Refuses a file that the game can't play as it is.
pub(crate) fn check_playable<G: Game>(file: &Replay, own: &Identity) -> Result<(), SessionError> {
    check_game(file, own)?;
    if is_playable::<G>(file.version()) { Ok(()) } else { Err(other_version(file, G::VERSION)) }
}

/// A save as today's version of the game reads it.
pub(crate) fn load<G: Game>(Save(save): &Save, own: &Identity) -> Result<Saved, SessionError> {
    check_game(save, own)?;
    let (mut saved, version) = (Saved::read(save)?, save.version());
    if is_playable::<G>(version) {
        return Ok(saved);
    }
    let failed = |error: SetupError| {
        SessionError::Incompatible(format!("can't migrate the save of version {version}: {error}"))
    };
    let old = OldSave { version, setup: saved.setup(), state: saved.state() };
    let migrated = if version < G::VERSION { G::migrate(&old).map_err(failed)? } else { None };
    let (setup, game) = migrated.ok_or_else(|| other_version(save, G::VERSION))?;
    let written =
        |bytes: Result<Vec<u8>, snapshot::Error>| bytes.map_err(|error| failed(error.into()));
    let mut state = Vec::new();
    let result = Layout::of::<G>().write(&game, &mut state, |copy| drop(copy.restore(&setup)));
    let state = written(result.map(|()| state))?;
    saved.migrate(&written(Layout::of::<G::Setup>().to_vec(&setup))?, &state);
    Ok(saved)
}

fn is_playable<G: Game>(version: u32) -> bool {
    version == G::VERSION || version < G::VERSION && G::accepts(version)
}
