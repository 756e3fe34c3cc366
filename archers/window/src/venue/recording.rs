//! Starting a match's recording.

use archers_rules::Battle;
use lockstride::SessionBuilder;

use crate::home::Home;
use crate::platform::Recording;

/// A match that can't be recorded is played all the same.
pub(super) fn new_recording(home: &mut Home) -> Option<Recording> {
    let recording = home.storage.new_recording();
    home.check(recording.map_err(|error| format!("this match is not recorded: {error}")))
}

pub(super) fn recorded(
    builder: SessionBuilder<Battle>,
    recording: Option<&Recording>,
) -> SessionBuilder<Battle> {
    match recording {
        Some(recording) => recording.attach(builder),
        None => builder,
    }
}
