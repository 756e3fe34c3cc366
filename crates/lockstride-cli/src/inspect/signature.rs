//! Checking a file's signature against the keys of the relays that the user trusts.

use lockstride_proto::PublicKey;
use lockstride_replay::MatchFile;
use lockstride_session::Signature;
use serde_json::{Value, json};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Exit 1 unless the relay with this key has signed this very match. `lockstride relay --json`
    /// prints the key. May be repeated
    #[arg(long, value_name = "KEY")]
    relay_key: Vec<PublicKey>,
    /// And unless it was played in the room of this name
    #[arg(long, value_name = "NAME", requires = "relay_key")]
    room: Option<String>,
}

/// What is known of a file's signature.
pub(super) enum Finding {
    Unsigned,
    /// No key was given.
    Unchecked(Signature),
    Valid(Signature),
    Invalid(Option<Signature>, String),
}

impl Finding {
    pub(super) fn of(file: &MatchFile, Flags { relay_key, room }: &Flags) -> Self {
        let claimed = Signature::of(file);
        if relay_key.is_empty() {
            return claimed.map_or(Self::Unsigned, Self::Unchecked);
        }
        match Signature::check(file, relay_key) {
            Ok(signed) if room.as_ref().is_none_or(|name| signed.is_of_room(name)) => {
                Self::Valid(signed)
            }
            Ok(_) => Self::Invalid(claimed, "the match was played in another room".into()),
            Err(error) => Self::Invalid(claimed, error.to_string()),
        }
    }

    pub(super) fn failure(&self) -> Option<&str> {
        if let Self::Invalid(_, why) = self { Some(why) } else { None }
    }

    pub(super) fn row(&self) -> Option<(&'static str, String)> {
        let text = match self {
            Self::Unsigned => return None,
            Self::Unchecked(_) => "not checked: give --relay-key".into(),
            Self::Valid(it) if it.is_refereed() => "valid; the result is the referee's".into(),
            Self::Valid(it) => format!("valid; the result is the word of {}", it.witnesses()),
            Self::Invalid(_, why) => format!("NOT VALID: {why}"),
        };
        Some(("signature", text))
    }

    /// Only a valid signature says anything of the match.
    pub(super) fn add_to(&self, object: &mut Value) {
        let (claimed, valid, is_valid) = match self {
            Self::Unsigned => (None, None, None),
            Self::Unchecked(it) => (Some(*it), None, None),
            Self::Valid(it) => (Some(*it), Some(it), Some(true)),
            Self::Invalid(it, _) => (*it, None, Some(false)),
        };
        let seats = |it: &Signature| Vec::from_iter(it.witnesses().iter().map(|it| it.number()));
        object["signature"] = json!(claimed.map(|it| it.to_string()));
        object["signature_valid"] = json!(is_valid);
        object["refereed"] = json!(valid.map(Signature::is_refereed));
        object["witnesses"] = json!(valid.map(seats));
    }
}
