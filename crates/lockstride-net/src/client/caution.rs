//! When a page may open a socket, so that its browser doesn't hold the next one back.
//!
//! Chromium remembers a failed or abandoned WebTransport handshake for 5 minutes, and each one
//! doubles the wait before the next, from 10 ms to a minute. Firefox waits half as long again after
//! each failed WebSocket, also up to a minute, and forgets after a minute. Neither counts requests.

use std::collections::VecDeque;
use std::time::Duration;

const HANDSHAKE_MEMORY: Duration = Duration::from_secs(5 * 60);
/// With so many, Chromium waits for less than half a second.
const MOST_FAILED_HANDSHAKES: usize = 6;
const FAILURE_MEMORY: Duration = Duration::from_secs(65);
const MOST_RELAYS: usize = 64;

/// What has failed lately, in the whole page. An attempt counts as failed until it has succeeded,
/// as it may be abandoned at any point.
#[derive(Default)]
pub(super) struct Caution {
    handshakes: VecDeque<Duration>,
    /// Each relay's authority, with the time of the last attempt at it.
    relays: VecDeque<(String, Duration)>,
}

impl Caution {
    /// Whether the relay has to answer a request before a socket is opened. Once a minute it needn't,
    /// as a proxy or the page's own policy may let only the sockets through.
    pub(super) fn doubts(&self, relay: &str, now: Duration) -> bool {
        self.relays.iter().any(|(it, at)| it == relay && now.abs_diff(*at) < FAILURE_MEMORY)
    }

    pub(super) fn begin_attempt(&mut self, relay: &str, now: Duration) {
        self.note_success(relay);
        self.relays.truncate(MOST_RELAYS - 1);
        self.relays.push_front((relay.into(), now));
    }

    pub(super) fn note_success(&mut self, relay: &str) {
        self.relays.retain(|(it, _)| it != relay);
    }

    /// Says whether another WebTransport handshake may be risked, and if so, counts it.
    pub(super) fn begin_handshake(&mut self, now: Duration) -> bool {
        self.handshakes.retain(|&at| now.abs_diff(at) < HANDSHAKE_MEMORY);
        let is_allowed = self.handshakes.len() < MOST_FAILED_HANDSHAKES;
        if is_allowed {
            self.handshakes.push_back(now);
        }
        is_allowed
    }

    pub(super) fn note_handshake_done(&mut self) {
        self.handshakes.pop_back();
    }
}

/// WebKit never renews a WebTransport connection's credit, so its stream stops after 16 MiB
/// (WebKit's bug 319818). That is Safari, and every browser on iOS.
pub(super) fn has_stalling_webtransport(user_agent: &str) -> bool {
    user_agent.contains("AppleWebKit/") && !user_agent.contains("Chrome/")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A try every 200 ms, for ten minutes.
    fn tries() -> impl Iterator<Item = Duration> {
        (0..3000).map(|count| Duration::from_millis(200 * count))
    }

    #[test]
    fn a_relay_that_is_away_gets_sockets_further_apart_than_firefox_remembers() {
        let (mut caution, mut opened) = (Caution::default(), Vec::new());
        for now in tries() {
            if !caution.doubts("a:1", now) {
                caution.begin_attempt("a:1", now);
                opened.push(now.as_secs());
            }
        }
        assert_eq!(opened, [0, 65, 130, 195, 260, 325, 390, 455, 520, 585]);
        let now = Duration::from_secs(600);
        assert!(caution.doubts("a:1", now) && !caution.doubts("b:1", now));
        caution.note_success("a:1");
        assert!(!caution.doubts("a:1", now));
    }

    #[test]
    fn only_six_handshakes_fail_in_five_minutes_and_any_number_succeed() {
        let mut caution = Caution::default();
        assert_eq!(tries().filter(|&now| caution.begin_handshake(now)).count(), 12);
        let mut caution = Caution::default();
        for now in tries() {
            assert!(caution.begin_handshake(now));
            caution.note_handshake_done();
        }
    }

    #[test]
    fn webkit_is_told_from_the_browsers_that_only_name_it() {
        for (agent, stalls) in [
            ("(Macintosh) AppleWebKit/605.1.15 Version/26.4 Safari/605.1.15", true),
            ("(iPhone) AppleWebKit/605.1.15 CriOS/140.0 Mobile/15E148 Safari/604.1", true),
            ("(iPhone) AppleWebKit/605.1.15 FxiOS/143.0 Mobile/15E148 Safari/605.1.15", true),
            ("(Macintosh) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36", false),
            ("(Windows NT 10.0) AppleWebKit/537.36 Chrome/140.0 Safari/537.36 Edg/140.0", false),
            ("(X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0", false),
        ] {
            assert_eq!(has_stalling_webtransport(agent), stalls, "{agent}");
        }
    }
}
