//! Statuses and notices in words for a player.

use std::fmt::{self, Display, Formatter};

use lockstride_proto::{Seat, SeatStatus};

use crate::{Notice, Status};

impl Display for Status {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Connecting => f.write_str("connecting"),
            Self::Lobby => f.write_str("waiting for the match to start"),
            Self::Loading { bytes, total } => match bytes.saturating_mul(100).checked_div(total) {
                Some(percent) => write!(f, "loading the match, {percent}%"),
                None => f.write_str("loading the match"),
            },
            Self::Playing => f.write_str("playing"),
            Self::CatchingUp { ticks } => write!(f, "catching up, {ticks} ticks to go"),
            Self::Waiting { seats } if seats.is_empty() => f.write_str("waiting for the relay"),
            Self::Waiting { seats } => write!(f, "waiting for {seats}"),
            Self::Paused { by } => write!(f, "paused by {by}"),
            Self::Reconnecting => f.write_str("reconnecting"),
            Self::Migrating => f.write_str("moving the match to another host"),
            Self::Finishing => f.write_str("comparing the result with the other players"),
            Self::Finished { disputed: true, .. } => {
                f.write_str("finished, but the result is disputed")
            }
            Self::Finished { forked: true, .. } => {
                f.write_str("finished, without most of the players")
            }
            Self::Finished { agreed: true, .. } => f.write_str("finished"),
            Self::Finished { agreed: false, .. } => {
                f.write_str("finished, but not every player has confirmed it")
            }
            Self::Seeking { ticks } => write!(f, "seeking, {ticks} ticks to go"),
            Self::ReplayEnded { complete: true } => f.write_str("the replay has ended"),
            Self::ReplayEnded { complete: false } => f.write_str("the replay is cut off here"),
            Self::Ended => f.write_str("the session has ended"),
        }
    }
}

impl Display for Notice {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Chat { from, text, .. } => write!(f, "{}: {text}", sender(*from)),
            Self::Message { from, bytes, .. } => {
                write!(f, "{} sent {} bytes", sender(*from), bytes.len())
            }
            Self::SeatChanged { seat, status } => match status {
                SeatStatus::Open | SeatStatus::Playing => write!(f, "{seat} is {status}"),
                SeatStatus::Resigned | SeatStatus::Left => write!(f, "{seat} has {status}"),
                _ => write!(f, "{seat} was {status}"),
            },
            Self::CommandRan { latency, .. } => {
                write!(f, "a command ran after {} ms", latency.as_millis())
            }
            Self::CommandShown { latency, .. } => {
                write!(f, "a command showed after {} ms", latency.as_millis())
            }
            Self::Denied { reason } => f.write_str(reason),
            Self::Desync { tick, seats } if seats.is_empty() => {
                write!(f, "this spectator had diverged by tick {tick}")
            }
            Self::Desync { tick, seats } => write!(f, "{seats} had diverged by tick {tick}"),
            Self::DesyncReport { file: Ok(Some(path)), .. } => {
                write!(f, "wrote a desync report to {path:?}")
            }
            Self::DesyncReport { file: Ok(None), .. } => f.write_str("made a desync report"),
            Self::DesyncReport { file: Err(reason), .. } => {
                write!(f, "can't write the desync report: {reason}")
            }
            Self::RecordingStopped { reason } => write!(f, "the recording has stopped: {reason}"),
            Self::Disputed { tick } => write!(f, "the match is disputed from tick {tick} on"),
            Self::JournalFailed { reason } => {
                write!(f, "a crash would lose this match's state here: {reason}")
            }
            Self::Moved { is_host: true, .. } => f.write_str("you host the match now"),
            Self::Moved { .. } => f.write_str("the match has moved to another host"),
            Self::Forked => {
                f.write_str("too many players are out of reach, so this match goes on as a fork")
            }
            Self::Reunited => f.write_str("this is the match itself again, and no fork"),
            Self::Loaded { tick } => write!(f, "loaded the state of tick {tick}"),
        }
    }
}

fn sender(seat: Option<Seat>) -> String {
    seat.map_or("a spectator".into(), |seat| seat.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_says_whom_it_waits_for_and_how_far_it_has_come() {
        let waiting = |seats: &[u8]| {
            Status::Waiting { seats: seats.iter().copied().map(Seat::new).collect() }.to_string()
        };
        assert_eq!(waiting(&[]), "waiting for the relay");
        assert_eq!(waiting(&[1]), "waiting for seat 1");
        assert_eq!(waiting(&[2, 0]), "waiting for seats 0, 2");
        assert_eq!(Status::Loading { bytes: 5, total: 20 }.to_string(), "loading the match, 25%");
        assert_eq!(Status::Loading { bytes: 0, total: 0 }.to_string(), "loading the match");
    }

    #[test]
    fn a_notice_says_what_became_of_a_seat() {
        let changed = |status| Notice::SeatChanged { seat: Seat::new(3), status }.to_string();
        assert_eq!(changed(SeatStatus::Left), "seat 3 has left");
        assert_eq!(changed(SeatStatus::Dropped), "seat 3 was dropped");
    }
}
