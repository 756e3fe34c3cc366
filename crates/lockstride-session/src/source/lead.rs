//! How far ahead of the turns a command has to aim, so that the relay has it in time.

use std::time::Duration;

/// The link's reach counts at once when it grows, and is forgotten by this part of the time that passes.
const REACH_FADES_BY: u32 = 50;
/// Or one long hiccup would delay commands for a minute.
const MOST_REMEMBERED: Duration = Duration::from_millis(100);
/// A command that came late adds so much, which fades within 20 s. At 10 commands a second, about
/// one in 200 is then late.
const MARGIN_STEP: Duration = Duration::from_millis(5);
const MARGIN_FADES_BY: u32 = 4000;
const MAX_MARGIN: Duration = Duration::from_millis(100);
/// Commands that are late together had one cause.
const ONE_ACCIDENT: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct Lead {
    reach: Duration,
    margin: Duration,
    followed_at: Duration,
    next_accident: Duration,
}

impl Lead {
    /// Takes what the link shows now, and gives the lead.
    pub(super) fn follow(&mut self, now: Duration, reach: Duration) -> Duration {
        let passed = now.saturating_sub(std::mem::replace(&mut self.followed_at, now));
        let faded = self.reach.saturating_sub(passed / REACH_FADES_BY);
        self.reach = faded.clamp(reach, reach + MOST_REMEMBERED);
        self.margin = self.margin.saturating_sub(passed / MARGIN_FADES_BY);
        self.reach + self.margin
    }

    /// A command has run after the tick that it hoped for.
    pub(super) fn note_late(&mut self, now: Duration) {
        if now >= self.next_accident {
            self.next_accident = now + ONE_ACCIDENT;
            self.margin = (self.margin + MARGIN_STEP).min(MAX_MARGIN);
        }
    }
}
