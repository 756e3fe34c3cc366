//! Plain words for states, errors and numbers.

use std::fmt::Display;

use archers_rules::Colour;
use lockstride::{Refusal, Seat, SeatSet, SeatStatus, SeatView, SessionError, Status};

pub(crate) type Player = SeatView<Option<Colour>>;

pub(crate) const DISPUTE: &str = "The players' games could not confirm each other, so the battle may not have gone by the rules.";

pub(crate) const FORK: &str =
    "Too many players are out of reach, so the match may be going on without you too.";

/// With a capital and a full stop. A first word that may be a file's name stays as it is.
pub(crate) fn sentence(text: impl Display) -> String {
    let text = text.to_string();
    let first_word = text.split(' ').next().unwrap_or_default();
    let is_plain = first_word.chars().all(|it| it.is_alphabetic() || it == '\'');
    let text = if is_plain { capitalised(&text) } else { text };
    if text.ends_with(['.', '?', '!']) { text } else { text + "." }
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Such as `12,500`.
pub(crate) fn count(number: impl Into<u64>) -> String {
    match number.into() {
        small @ ..1000 => small.to_string(),
        large => format!("{},{:03}", count(large / 1000), large % 1000),
    }
}

pub(crate) fn bytes(bytes: u64) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        1000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

/// Such as `12:05`.
pub(crate) fn clock(seconds: u64) -> String {
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

pub(crate) fn age(seconds: u64) -> String {
    match seconds / 60 {
        0 => "just now".into(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes @ ..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}

/// What a seat is called, whether or not its player gave a name.
pub(crate) fn name(players: &[Player], seat: Seat) -> String {
    match players.get(seat.index()) {
        Some(player) if player.status == SeatStatus::Open && !player.is_taken => bot_name(seat),
        player => name_or_number(player.map_or("", |player| &player.name), seat.index()),
    }
}

pub(crate) fn name_or_number(name: &str, index: usize) -> String {
    if name.trim().is_empty() { format!("Player {}", index + 1) } else { name.into() }
}

pub(crate) fn bot_name(seat: Seat) -> String {
    const NAMES: [&str; 8] =
        ["Aldric", "Brenna", "Corwin", "Dagny", "Edric", "Freya", "Gareth", "Hilda"];
    format!("{} (bot)", NAMES[seat.index() % NAMES.len()])
}

/// Such as `Ann, Bo and Cy`.
pub(crate) fn names(players: &[Player], seats: SeatSet) -> String {
    let names: Vec<_> = seats.iter().map(|seat| name(players, seat)).collect();
    match &names[..] {
        [first @ .., last] if (1..4).contains(&first.len()) => {
            format!("{} and {last}", first.join(", "))
        }
        [first, rest @ ..] if !rest.is_empty() => format!("{first} and {} others", rest.len()),
        _ => names.concat(),
    }
}

/// What to tell a player who sees no ticks run on time; none if there is nothing to tell.
pub(crate) fn status(status: Status, players: &[Player]) -> Option<String> {
    Some(match status {
        Status::Connecting => "Connecting…".into(),
        Status::Loading { total: 0, .. } => "Asking the other players for the match…".into(),
        Status::Loading { bytes: come, total, .. } => {
            format!("Loading the match: {} of {}", bytes(come), bytes(total))
        }
        Status::CatchingUp { ticks, .. } => format!("Catching up: {} ticks to go", count(ticks)),
        Status::Seeking { ticks, .. } => format!("Seeking: {} ticks to go", count(ticks)),
        Status::Waiting { seats, .. } if seats.is_empty() => "Waiting for the relay…".into(),
        Status::Waiting { seats, .. } => format!("Waiting for {}…", names(players, seats)),
        Status::Paused { by, .. } => format!("Paused by {}", name(players, by)),
        Status::Reconnecting => "Reconnecting… Your orders will wait.".into(),
        Status::Migrating => "Moving the match to another host… Your orders will wait.".into(),
        Status::ReplayEnded { complete: false, .. } => {
            "The recording was cut off here, and the match went on.".into()
        }
        _ => return None,
    })
}

/// What has become of a seat, to follow its player's name.
pub(crate) fn seat_change(status: SeatStatus) -> Option<&'static str> {
    Some(match status {
        SeatStatus::Playing => "is back.",
        SeatStatus::Resigned => "has resigned.",
        SeatStatus::Left => "has left. A bot takes over.",
        SeatStatus::Dropped => "has been silent too long. A bot plays until they return.",
        SeatStatus::Kicked => "was removed. A bot takes over.",
        _ => return None,
    })
}

/// What a player can do about an error.
pub(crate) fn advice(error: &SessionError) -> Option<&'static str> {
    use Refusal::*;
    Some(match error {
        // It has answered, and the error says what is wrong.
        SessionError::Unreachable(cause) if cause.is_permanent() => return None,
        SessionError::Unreachable(_) => {
            "Check that the host is still running, and that it hosts for other machines."
        }
        SessionError::Lost(_) => "Your seat is kept, if the match still runs.",
        SessionError::Mismatch { .. } => "It was recorded by a build with other rules.",
        SessionError::Refused(refusal) => match refusal {
            Protocol { .. } | Version { .. } | RulesRevision { .. } => {
                "Everyone needs the same version of Archers."
            }
            NoSuchRoom => "The match may be over, or the end of the invite may be missing.",
            RoomExists => "Choose another name, or join that room.",

            Limit { .. } | Draining | NoDonor => "Try again in a while.",
            _ => return None,
        },
        _ => return None,
    })
}
