//! The desktop: the game's folder, files that the player names, and hosting.

mod reading;
mod storage;

use archers_rules::{Battle, Setup};
use lockstride::net::{RelayKeys, RelayUrl};
use lockstride::{Session, SessionBuilder, SessionError};

pub(crate) use self::reading::{open_dropped, open_typed};
pub(crate) use self::storage::{Recording, Storage, TicketSlot};
use crate::stored::Hosted;

pub(crate) const CAN_HOST: bool = true;

/// Starts a relay, and notes in `hosted` what makes the same one again.
pub(crate) fn host(
    builder: SessionBuilder<Battle>,
    hosted: &mut Hosted,
    setup: Setup,
) -> Result<Session<Battle>, SessionError> {
    let keys = RelayKeys::from_bytes(&hosted.keys).unwrap_or_else(|_| RelayKeys::generate());
    hosted.keys = keys.to_bytes();
    let builder = match hosted.advertised.trim() {
        "" => builder,
        name => builder.advertise(name),
    };
    let session = builder.relay_keys(keys).host(&hosted.address, setup)?;
    let url = session.invite().and_then(|invite| invite.parse::<RelayUrl>().ok());
    if let Some((host, url)) = hosted.address.strip_suffix(":0").zip(url) {
        hosted.address = format!("{host}:{}", url.port());
    }
    Ok(session)
}

pub(crate) fn can_copy() -> bool {
    true
}
