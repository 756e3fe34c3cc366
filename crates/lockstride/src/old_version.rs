//! Reading and writing a match's bytes in the layout of one version of a game.

use std::fmt;

use lockstride_state::{Layout, snapshot};
use serde::Deserialize;

use crate::{Game, OldGame, OldVersion};

impl<G: Game> OldVersion<G> {
    /// The version whose state is `Old`.
    pub fn of<Old: OldGame<Today = G>>() -> Self {
        Self {
            read_setup: |bytes| snapshot::read(bytes).map(Old::Setup::into),
            read_settings: |bytes| {
                snapshot::read::<Old::SeatSettings>(bytes).unwrap_or_default().into()
            },
            read_command: |bytes| snapshot::read(bytes).map(Old::Command::into),
            read_state: |bytes| snapshot::read(bytes).map(Old::upgrade),
            read_outcome: |bytes| snapshot::read(bytes).map(Old::Outcome::into),
            write_state: |game, buffer| snapshot::write(&Old::downgrade(game), buffer),
            write_outcome: |outcome| match Old::Outcome::try_from(outcome) {
                Ok(outcome) => snapshot::to_vec(&outcome),
                Err(_) => {
                    Err(serde::ser::Error::custom("the replay's version had no such outcome"))
                }
            },
            layout: layout_of::<Old::Setup, Old::SeatSettings, Old::Command, Old, Old::Outcome>,
        }
    }

    /// Any version that has today's layout.
    pub(crate) fn unchanged() -> Self {
        Self {
            read_setup: |bytes| snapshot::read(bytes),
            read_settings: |bytes| snapshot::read(bytes).unwrap_or_default(),
            read_command: |bytes| snapshot::read(bytes),
            read_state: |bytes| snapshot::read(bytes),
            read_outcome: |bytes| snapshot::read(bytes),
            write_state: snapshot::write,
            write_outcome: |outcome| snapshot::to_vec(&outcome),
            layout: layout_of::<G::Setup, G::SeatSettings, G::Command, G, G::Outcome>,
        }
    }
}

impl<G: Game> fmt::Debug for OldVersion<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OldVersion").field("game", &G::NAME).finish_non_exhaustive()
    }
}

/// The layout of all that a game stores. The order of these fields is part of the file format.
fn layout_of<Setup, Settings, Command, State, Outcome>() -> Layout
where
    Stored<Setup, Settings, Command, State, Outcome>: serde::de::DeserializeOwned,
{
    Layout::of::<Stored<Setup, Settings, Command, State, Outcome>>()
}

#[derive(Deserialize)]
#[allow(dead_code, reason = "only its layout is used")]
struct Stored<Setup, Settings, Command, State, Outcome> {
    setup: Setup,
    settings: Settings,
    command: Command,
    state: State,
    outcome: Outcome,
}
