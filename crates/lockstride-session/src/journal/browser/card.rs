//! What local storage holds of one journal.
//!
//! A tab has a journal open for as long as it renews the lease on its card. Web Locks can't serve
//! for that: they answer later, and only on a secure page.

use std::fmt;
use std::time::Duration;

const FORMAT_VERSION: &str = "1";

/// A tab that is shown runs its timers on time, so its crash is soon known.
const SHOWN_LEASE: Duration = Duration::from_secs(5);
/// A hidden one may run them only once a minute.
const HIDDEN_LEASE: Duration = Duration::from_secs(150);

/// Its times count from 1970.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Card {
    /// When a tab last had it open.
    pub(super) played: Duration,
    /// How long from then that tab has it; zero once it has let go.
    lease: Duration,
    tab: u64,
    /// The start of the journal.
    pub(super) cover: Vec<u8>,
}

/// How a tab stands.
#[derive(Clone, Copy)]
pub(super) enum Presence {
    Shown,
    Hidden,
    Gone,
}

impl Card {
    pub(super) fn new(cover: Vec<u8>, now: Duration) -> Self {
        Self { played: now, cover, ..Self::default() }
    }

    /// None if it is damaged, or of a later format.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let mut words = text.strip_prefix(FORMAT_VERSION)?.strip_prefix(' ')?.splitn(4, ' ');
        let mut number = || words.next()?.parse().ok();
        let played = Duration::from_millis(number()?);
        let lease = Duration::from_millis(number()?).min(HIDDEN_LEASE);
        let tab = number()?;
        let digits = words.next()?;
        let byte = |at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
        let cover = (0..digits.len()).step_by(2).map(byte).collect::<Option<_>>()?;
        Some(Self { played, lease, tab, cover })
    }

    pub(super) fn age(&self, now: Duration) -> Duration {
        now.saturating_sub(self.played)
    }

    /// Whether a tab other than this one has it. A clock that is put back lengthens no lease.
    pub(super) fn is_anothers(&self, tab: u64, now: Duration) -> bool {
        self.tab != tab && now.abs_diff(self.played) < self.lease
    }

    pub(super) fn renew(&mut self, tab: u64, presence: Presence, now: Duration) {
        self.tab = tab;
        self.played = now;
        self.lease = match presence {
            Presence::Shown => SHOWN_LEASE,
            Presence::Hidden => HIDDEN_LEASE,
            Presence::Gone => Duration::ZERO,
        };
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { played, lease, tab, cover } = self;
        write!(f, "{FORMAT_VERSION} {} {} {tab} ", played.as_millis(), lease.as_millis())?;
        cover.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST_FORMAT: &str = "1 1700000000000 5000 7 890aff";
    const NOW: Duration = Duration::from_secs(1_700_000_000);

    fn leased(presence: Presence) -> Card {
        let mut card = Card::new(vec![0x89, 0x0a, 0xff], NOW);
        card.renew(7, presence, NOW);
        card
    }

    #[test]
    fn the_first_format_reads_and_anything_else_is_passed_over() {
        assert_eq!(leased(Presence::Shown).to_string(), FIRST_FORMAT);
        assert_eq!(Card::parse(FIRST_FORMAT), Some(leased(Presence::Shown)));
        for text in
            ["", "1", "2 1 1 1 00", "11 1 1 1 00", "1 1 1 1 0", "1 1 1 1 0é0", "1 -1 1 1 00"]
        {
            assert_eq!(Card::parse(text), None, "{text}");
        }
    }

    #[test]
    fn a_hidden_tab_outlasts_a_missed_timer_and_a_closed_one_lets_go_at_once() {
        let is_kept =
            |presence, seconds| leased(presence).is_anothers(8, NOW + Duration::from_secs(seconds));
        assert!(is_kept(Presence::Shown, 4) && !is_kept(Presence::Shown, 5));
        assert!(is_kept(Presence::Hidden, 120) && !is_kept(Presence::Hidden, 150));
        assert!(!is_kept(Presence::Gone, 0));
    }

    #[test]
    fn a_lease_binds_neither_its_own_tab_nor_a_clock_that_was_put_back() {
        let card = leased(Presence::Hidden);
        assert!(!card.is_anothers(7, NOW));
        assert!(!card.is_anothers(8, NOW - Duration::from_secs(3600)));
        assert_eq!(card.age(NOW - Duration::from_secs(3600)), Duration::ZERO);
    }
}
