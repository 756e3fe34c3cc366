//! Files of other versions and layouts: which ones a game takes as they are, migrates, or refuses by name.

use lockstride_session::{
    MatchOptions, Saved, SessionError, check_game, check_layout, other_version,
};
use lockstride_state::{Layout, snapshot};
use serde::Deserialize;

use crate::{Game, OldSave, Replay, Save, SetupError};

/// The layout of all that a game stores. The order of these fields is part of the file format.
pub(crate) fn layout<G: Game>() -> Layout {
    #[derive(Deserialize)]
    #[serde(bound = "")]
    #[allow(dead_code, reason = "only its layout is used")]
    struct Stored<G: Game> {
        setup: G::Setup,
        settings: G::SeatSettings,
        command: G::Command,
        state: G,
        outcome: G::Outcome,
    }
    Layout::of::<Stored<G>>()
}

/// Refuses a file that the game can't play as it is.
pub(crate) fn check_playable<G: Game>(
    file: &Replay,
    own: &MatchOptions,
) -> Result<(), SessionError> {
    check_game(file, &own.identity)?;
    if !is_playable::<G>(file.version()) {
        return Err(other_version(file, G::VERSION));
    }
    own.layout.as_ref().map_or(Ok(()), |layout| check_layout(file, layout))
}

/// A save as today's version of the game reads it.
pub(crate) fn load<G: Game>(Save(save): &Save, own: &MatchOptions) -> Result<Saved, SessionError> {
    check_game(save, &own.identity)?;
    let (mut saved, version) = (Saved::read(save)?, save.version());
    if is_playable::<G>(version) {
        return check_playable::<G>(save, own).map(|()| saved);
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
