//! Files of other versions and layouts: which ones a game plays, migrates, or refuses by name.

use lockstride_session::{
    MatchOptions, Saved, SessionError, check_game, check_layout, other_version,
};
use lockstride_state::{Layout, snapshot};

use crate::{Game, OldSave, OldVersion, Replay, Save, SetupError};

/// The version by whose rules a match runs, and how its bytes are laid out.
pub(crate) struct Version<G: Game> {
    pub(crate) number: u32,
    pub(crate) types: OldVersion<G>,
    /// Whether those are other types than today's.
    pub(crate) is_converted: bool,
}

impl<G: Game> Version<G> {
    pub(crate) fn today() -> Self {
        Self { number: G::VERSION, types: OldVersion::unchanged(), is_converted: false }
    }

    /// None if the game can't play that version.
    fn numbered(number: u32) -> Option<Self> {
        if number > G::VERSION {
            None
        } else if number == G::VERSION || G::accepts(number) {
            Some(Self { number, ..Self::today() })
        } else {
            G::old_version(number).map(|types| Self { number, types, is_converted: true })
        }
    }
}

/// The layout of all that a game stores today.
pub(crate) fn layout<G: Game>() -> Layout {
    (OldVersion::<G>::unchanged().layout)()
}

/// Refuses a file that the game can't play. Otherwise `own` takes on the file's version, so that a
/// save from the replay says what it holds.
pub(crate) fn play<G: Game>(
    file: &Replay,
    own: &mut MatchOptions,
) -> Result<Version<G>, SessionError> {
    check_game(file, &own.identity)?;
    let version = Version::numbered(file.version());
    let version: Version<G> = version.ok_or_else(|| other_version(file, G::VERSION))?;
    let layout = (version.types.layout)();
    check_layout(file, &layout)?;
    (own.identity.version, own.layout) = (version.number, Some(layout));
    Ok(version)
}

/// A save as today's version of the game reads it.
pub(crate) fn load<G: Game>(Save(save): &Save, own: &MatchOptions) -> Result<Saved, SessionError> {
    check_game(save, &own.identity)?;
    let (mut saved, number) = (Saved::read(save)?, save.version());
    let version = Version::<G>::numbered(number);
    if let Some(version) = &version {
        check_layout(save, &(version.types.layout)())?;
        if !version.is_converted {
            return Ok(saved);
        }
    }
    let failed = |error: SetupError| {
        SessionError::Incompatible(format!("can't migrate the save of version {number}: {error}"))
    };
    let old = OldSave { version: number, setup: saved.setup(), state: saved.state() };
    let migrated = if number < G::VERSION { migrate(&old, version).map_err(failed)? } else { None };
    let (setup, game) = migrated.ok_or_else(|| other_version(save, G::VERSION))?;
    let written =
        |bytes: Result<Vec<u8>, snapshot::Error>| bytes.map_err(|error| failed(error.into()));
    let mut state = Vec::new();
    let result = Layout::of::<G>().write(&game, &mut state, |copy| drop(copy.restore(&setup)));
    let state = written(result.map(|()| state))?;
    saved.migrate(&written(Layout::of::<G::Setup>().to_vec(&setup))?, &state);
    Ok(saved)
}

/// By the game's own migration, or else as a replay of that version is read.
fn migrate<G: Game>(
    old: &OldSave<'_>,
    version: Option<Version<G>>,
) -> Result<Option<(G::Setup, G)>, SetupError> {
    match (G::migrate(old)?, version) {
        (None, Some(Version { types, .. })) => {
            Ok(Some(((types.read_setup)(old.setup)?, (types.read_state)(old.state)?)))
        }
        (migrated, _) => Ok(migrated),
    }
}
