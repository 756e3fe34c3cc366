//! What reading a file gives, on every platform.

use std::sync::mpsc::{Receiver, channel};

use archers_rules::Board;
use lockstride::Replay;

use crate::words;

/// The result of work that goes on beside the frames.
pub(crate) struct Pending<T>(Receiver<T>);

/// What a file is read as.
#[derive(Clone, Copy)]
pub(crate) enum Wanted {
    Map,
    Replay,
}

/// A file that has been read.
pub(crate) enum Opened {
    Map(NamedMap),
    Replay(Replay),
    /// The player has chosen no file after all, or has downloaded one.
    #[cfg(target_family = "wasm")]
    Nothing,
}

pub(crate) struct NamedMap {
    pub(crate) name: String,
    pub(crate) board: Board,
}

/// A recorded match, for the list of replays.
pub(crate) struct Listed<R> {
    pub(crate) recording: R,
    pub(crate) name: String,
    pub(crate) age_seconds: u64,
    /// Who played and how long, or why it can't be read.
    pub(crate) summary: Result<String, String>,
}

impl<T> Pending<T> {
    /// Gives the function to hand the result to, too.
    pub(super) fn new() -> (Self, impl FnOnce(T)) {
        let (sender, receiver) = channel();
        (Self(receiver), move |result| drop(sender.send(result)))
    }

    /// The result, once.
    pub(crate) fn take(&self) -> Option<T> {
        self.0.try_recv().ok()
    }

    #[cfg(test)]
    pub(crate) fn wait(self) -> T {
        self.0.recv().unwrap()
    }
}

pub(super) fn summary(replay: &Replay) -> String {
    let (first, last) = replay.ticks().into_inner();
    let length = words::clock((last - first) / u64::from(replay.tick_rate().max(1)));
    let name = |(index, name): (usize, &str)| words::name_or_number(name, index);
    let names: Vec<_> = replay.names().enumerate().map(name).collect();
    let dispute = if replay.is_disputed() { "   DISPUTED" } else { "" };
    let fork = if replay.is_fork() { "   FORK" } else { "" };
    format!("{length}{dispute}{fork}   {}", names.join(" v "))
}
