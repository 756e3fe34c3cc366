//! Turns what happens outside the simulation into lines of chat, samples and reports.

use lockstride::{Notice, SeatStatus};

use super::Play;
use crate::panel::Report;
use crate::roster::Roster;
use crate::venue::Venue;
use crate::words;

impl Play {
    /// `before` is the last frame's roster.
    pub(super) fn take_notices(&mut self, before: &Roster) {
        if self.is_in_lobby() {
            self.announce_arrivals(before);
        }
        let Self { venue, roster, chat, history, report: shown, .. } = self;
        let others = match &*venue {
            Venue::Skirmish(skirmish) => &skirmish.notices[..],
            _ => &[],
        };
        for notice in venue.session().frame().notices().iter().chain(others) {
            match notice {
                Notice::Chat { from, text, .. } => chat.hear(*from, text, roster),
                Notice::CommandRan { latency, .. } => history.note_command(*latency),
                Notice::CommandShown { latency, .. } => history.felt_latency = Some(*latency),
                Notice::SeatChanged { seat, status, .. } => {
                    let was = before.players.get(seat.index()).map(|player| player.status);
                    let is_news =
                        *status != SeatStatus::Playing || was == Some(SeatStatus::Dropped);
                    if let Some(change) = words::seat_change(*status).filter(|_| is_news) {
                        chat.tell(format!("{} {change}", roster.name(*seat)));
                    }
                }
                Notice::Denied { reason, .. } => chat.warn(words::sentence(reason)),
                Notice::RecordingStopped { reason, .. } => {
                    chat.warn(words::sentence(format!("the recording has stopped: {reason}")));
                }
                Notice::JournalFailed { reason, .. } => chat
                    .warn(words::sentence(format!("a crash now could lose this match: {reason}"))),
                Notice::Disputed { .. } => {
                    chat.warn(format!("The match is disputed. {}", words::DISPUTE))
                }
                Notice::Moved { is_host, .. } => {
                    let news =
                        if *is_host { "You host the match now." } else { "The match has moved." };
                    chat.tell(format!("{news} The menu has its new invite."));
                }
                Notice::Forked => chat.warn(format!("This is a fork now. {}", words::FORK)),
                Notice::Reunited => {
                    chat.tell("This is the match itself again, and no fork.".into())
                }
                Notice::Desync { tick, seats, .. } => {
                    let who = if seats.is_empty() {
                        "this window".into()
                    } else {
                        words::names(&roster.players, *seats)
                    };
                    chat.warn(format!("Out of step by tick {tick}: {who}. Repairing…"));
                }
                Notice::DesyncReport { report, file, .. } => {
                    *shown = Report::new(report, Some(file))
                }
                _ => {}
            }
        }
    }

    fn announce_arrivals(&mut self, before: &Roster) {
        for (was, is) in before.players.iter().zip(&self.roster.players) {
            match (was.is_taken, is.is_taken) {
                (false, true) => {
                    self.chat.tell(format!("{} has joined.", self.roster.name(is.seat)))
                }
                (true, false) => self.chat.tell(format!("{} has left.", before.name(was.seat))),
                _ => {}
            }
        }
    }
}
