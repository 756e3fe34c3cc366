//! What the game keeps between runs, as JSON with a version.

use archers_rules::Colour;
use lockstride::limits::MAX_NAME_BYTES;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

/// How the player appears to others, and what they have allowed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Profile {
    pub(crate) name: String,
    pub(crate) colour: Option<Colour>,
    /// The last room for which the player had a port opened, so that rejoining it does so again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) mapped_room: Option<String>,
}

/// The first release's way back into a match after a crash. It is only read: journals do that now.
#[derive(Debug, PartialEq, Deserialize)]
pub(crate) struct Ticket {
    pub(crate) invite: String,
    pub(crate) token: String,
    pub(crate) hosted: Option<Hosted>,
}

/// What a host needs to start the same relay again.
#[derive(Debug, PartialEq, Deserialize)]
pub(crate) struct Hosted {
    pub(crate) address: String,
    /// The name or address to put in the invite; empty for the machine's own.
    pub(crate) advertised: String,
    pub(crate) keys: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

impl Profile {
    /// The name within what a session accepts.
    pub(crate) fn short_name(&self) -> String {
        let name = self.name.replace(char::is_control, " ");
        let name = name.trim();
        name[..name.floor_char_boundary(MAX_NAME_BYTES)].into()
    }
}

pub(crate) fn write(content: &impl Serialize) -> String {
    serde_json::to_string(&Versioned { version: VERSION, content }).unwrap_or_default()
}

/// None if it is damaged, or a newer game's.
pub(crate) fn read<T: DeserializeOwned>(text: &str) -> Option<T> {
    parse(text).filter(|read| read.version <= VERSION).map(|read| read.content)
}

pub(crate) fn is_newer(text: &str) -> bool {
    parse::<IgnoredAny>(text).is_some_and(|read| read.version > VERSION)
}

fn parse<T: DeserializeOwned>(text: &str) -> Option<Versioned<T>> {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_version_reads_and_a_newer_one_is_told_from_damage() {
        let first = r#"{"version":1,"name":"Ann","colour":"Red"}"#;
        assert_eq!(
            read(first),
            Some(Profile { name: "Ann".into(), colour: Some(Colour::Red), mapped_room: None })
        );
        let mapped = read::<Profile>(r#"{"version":1,"name":"","colour":null,"mapped_room":"r"}"#);
        assert_eq!(mapped.unwrap().mapped_room.as_deref(), Some("r"));
        let newer = r#"{"version":2,"name":["Ann"]}"#;
        assert_eq!([first, newer, "", "{"].map(is_newer), [false, true, false, false]);
    }

    #[test]
    fn a_ticket_of_the_first_version_reads() {
        let first = r#"{"version":1,"invite":"i","token":"t",
            "hosted":{"address":"127.0.0.1:7","advertised":"","keys":[4,2]}}"#;
        let hosted =
            Hosted { address: "127.0.0.1:7".into(), advertised: "".into(), keys: vec![4, 2] };
        assert_eq!(
            read(first),
            Some(Ticket { invite: "i".into(), token: "t".into(), hosted: Some(hosted) })
        );
    }
}
