//! Files of other versions: which ones a game takes as they are, migrates, or refuses by name.

use lockstride_replay::Replay;
use lockstride_session::{Context, Origin, SessionError};
use lockstride_state::snapshot;
use serde::de::DeserializeOwned;

use crate::{Game, RULES_REVISION, Save, SetupError};

/// A save that an older version of a game wrote, for [`Game::migrate`].
pub struct OldSave<'a> {
    version: u32,
    setup: &'a [u8],
    state: &'a [u8],
}

impl OldSave<'_> {
    /// The version that wrote it.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Reads its setup, as a type with the layout of that version's.
    pub fn setup<T: DeserializeOwned>(&self) -> Result<T, SetupError> {
        Ok(snapshot::read(self.setup)?)
    }

    /// Reads its state, as a type with the layout of that version's.
    pub fn state<T: DeserializeOwned>(&self) -> Result<T, SetupError> {
        Ok(snapshot::read(self.state)?)
    }
}

/// Refuses a file that the game can't play as it is.
pub(crate) fn check_playable<G: Game>(file: &Replay) -> Result<(), SessionError> {
    check_game::<G>(file)?;
    if is_playable::<G>(file.version()) { Ok(()) } else { Err(other_version::<G>(file)) }
}

/// What a match is made from that resumes this save.
pub(crate) fn resume<G: Game>(Save(save): &Save) -> Result<Origin, SessionError> {
    check_game::<G>(save)?;
    let file = save.file();
    let (keyframe, snapshot) = file.keyframe(file.segments()[0].origin_before(0).1)?;
    let setup = file.setup()?;
    if is_playable::<G>(save.version()) {
        return Origin::new(&setup, Some((keyframe.hash, &snapshot)));
    }
    let (version, (_, state)) = (save.version(), Context::split(&snapshot)?);
    let failed = |error: SetupError| {
        SessionError::Incompatible(format!("can't migrate the save of version {version}: {error}"))
    };
    let old = Some(OldSave { version, setup: &setup, state }).filter(|_| version < G::VERSION);
    let migrated = old.map_or(Ok(None), |old| G::migrate(&old)).map_err(failed)?;
    let (setup, game) = migrated.ok_or_else(|| other_version::<G>(save))?;
    let mut migrated = snapshot[..snapshot.len() - state.len()].to_vec();
    let setup = snapshot::write(&game, &mut migrated).and_then(|()| snapshot::to_vec(&setup));
    Origin::new(&setup.map_err(|error| failed(error.into()))?, Some((keyframe.hash, &migrated)))
}

fn is_playable<G: Game>(version: u32) -> bool {
    version == G::VERSION || version < G::VERSION && G::accepts(version)
}

fn check_game<G: Game>(file: &Replay) -> Result<(), SessionError> {
    let (kind, revision) = (file.kind(), file.header().identity.rules_revision);
    let reason = if file.game() != G::NAME {
        format!("the {kind} is of the game {:?}, and this is {:?}", file.game(), G::NAME)
    } else if revision != RULES_REVISION {
        format!(
            "the {kind} has rules revision {revision}, and this game has revision {RULES_REVISION}"
        )
    } else {
        return Ok(());
    };
    Err(SessionError::Incompatible(reason))
}

fn other_version<G: Game>(file: &Replay) -> SessionError {
    let (kind, version) = (file.kind(), file.version());
    let reason = format!(
        "the {kind} is of version {version} of the game, and this is version {}",
        G::VERSION
    );
    SessionError::Incompatible(reason)
}
