//! Held input: a game says what is held in every frame, and only changes become commands.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use lockstride_proto::{Seat, SeatStatus, SendError, TickInput};

/// More presses and releases than this wait only while no ticks run. Later ones replace the last.
const MAX_WAITING: usize = 8;

/// What each local seat holds.
#[derive(Default)]
pub(crate) struct HeldInputs {
    seats: BTreeMap<Seat, Held>,
}

#[derive(Default)]
struct Held {
    /// The last that has become a command.
    sent: Option<Change>,
    /// The tick that was next to be drawn then.
    sent_before: Option<u64>,
    waiting: VecDeque<Change>,
    /// Why the last change could not be sent, until the game has been told.
    refusal: Option<SendError>,
}

/// What a seat holds from some moment on.
pub(crate) struct Change {
    pub(crate) command: Vec<u8>,
    pub(crate) buttons: u64,
    pub(crate) at: Duration,
}

impl HeldInputs {
    pub(crate) fn set(&mut self, seat: Seat, mut new: Change) -> Result<(), SendError> {
        let held = self.seats.entry(seat).or_default();
        // A change that hasn't gone gives way to the next, unless that undoes one of its buttons.
        if let Some(last) = held.waiting.pop_back() {
            let before = held.waiting.back().or(held.sent.as_ref()).map_or(0, |it| it.buttons);
            let is_undone = (before ^ last.buttons) & (last.buttons ^ new.buttons) != 0;
            if is_undone && held.waiting.len() + 1 < MAX_WAITING {
                held.waiting.push_back(last);
            } else {
                new.at = last.at;
            }
        }
        let newest = held.waiting.back().or(held.sent.as_ref());
        if newest.is_none_or(|it| (it.buttons, &it.command) != (new.buttons, &new.command)) {
            held.waiting.push_back(new);
        }
        held.refusal.take().map_or(Ok(()), Err)
    }

    /// Has each seat's next change sent, unless one has been since `tick` became the next to be
    /// drawn. `send` is also told whether any button has changed.
    pub(crate) fn flush(
        &mut self,
        tick: u64,
        mut send: impl FnMut(Seat, &Change, bool) -> Result<(), SendError>,
    ) {
        for (&seat, held) in self.seats.iter_mut().filter(|it| it.1.sent_before != Some(tick)) {
            let Some(change) = held.waiting.front() else { continue };
            let has_edge = change.buttons != held.sent.as_ref().map_or(0, |it| it.buttons);
            match send(seat, change, has_edge) {
                Ok(()) => {
                    held.sent = held.waiting.pop_front();
                    held.sent_before = Some(tick);
                }
                Err(SendError::QueueFull) => {}
                Err(error) => *held = Held { refusal: Some(error), ..Held::default() },
            }
        }
    }

    /// While a seat was away its input went to neutral, or was a bot's. So what it holds is news again.
    pub(crate) fn note_tick(&mut self, input: &TickInput) {
        for (seat, _) in input.seats.iter().filter(|it| it.1.status == SeatStatus::Playing) {
            if let Some(held) = self.seats.get_mut(seat) {
                held.forget_sent();
            }
        }
    }

    /// Another state has been loaded, and nobody has seen the ticks that led to it.
    pub(crate) fn note_load(&mut self) {
        self.seats.values_mut().for_each(Held::forget_sent);
    }
}

impl Held {
    fn forget_sent(&mut self) {
        let sent = self.sent.take();
        if self.waiting.is_empty() {
            self.waiting.extend(sent);
        }
    }
}

/// Adds the game's neutral command for each seat that a tick lists as having no player. It goes by
/// the turns alone, so it is the same on every peer, and a recording has it as any other command.
pub(crate) fn release_absent(input: &mut TickInput, neutral: Option<&[u8]>) {
    let Some(neutral) = neutral.filter(|_| input.tick > 0) else { return };
    let absent = input.seats.iter().filter(|(_, info)| info.status != SeatStatus::Playing);
    input.commands.extend(absent.map(|(seat, _)| (*seat, neutral.to_vec())));
}
