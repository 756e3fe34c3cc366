//! The faults that `--fault` names.

use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, ensure};

const MAX_SECONDS: f64 = 3600.0;
const FORMS: &str = "freeze:PEER@TICK+SECONDS, kill:PEER@TICK+SECONDS, \
                     wipe:PEER@TICK+SECONDS, \
    slow:PEER@TICK+SECONDS, relay@TICK+SECONDS or corrupt:PEER@TICK";

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Fault {
    pub(super) harm: Harm,
    pub(super) tick: u64,
    pub(super) time: Duration,
    /// As it was given.
    pub(super) text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Harm {
    Freeze(usize),
    Kill(usize),
    Wipe(usize),
    Slow(usize),
    Corrupt(usize),
    Relay,
}

impl Harm {
    pub(super) fn peer(self) -> Option<usize> {
        match self {
            Self::Freeze(peer)
            | Self::Kill(peer)
            | Self::Wipe(peer)
            | Self::Slow(peer)
            | Self::Corrupt(peer) => Some(peer),
            Self::Relay => None,
        }
    }
}

impl Fault {
    /// Refuses a fault that would never happen.
    pub(super) fn check(&self, players: u8, ticks: u64) -> Result<()> {
        let Self { text, tick, .. } = self;
        if let Some(peer) = self.harm.peer() {
            let last = usize::from(players) - 1;
            ensure!(
                peer <= last,
                "--fault {text}: there is no peer {peer}; they count from 0 to {last}"
            );
        }
        ensure!(*tick < ticks, "--fault {text}: the match has only {ticks} ticks");
        Ok(())
    }
}

impl FromStr for Fault {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || format!("a fault is {FORMS}");
        let lower = text.to_ascii_lowercase();
        let (what, when) = lower.split_once('@').ok_or_else(malformed)?;
        let harm = match what.split_once(':').map(|(name, peer)| (name.trim(), peer)) {
            None if what.trim() == "relay" => Harm::Relay,
            Some(("freeze", peer)) => Harm::Freeze(number(peer, "peer")?),
            Some(("kill", peer)) => Harm::Kill(number(peer, "peer")?),
            Some(("wipe", peer)) => Harm::Wipe(number(peer, "peer")?),
            Some(("slow", peer)) => Harm::Slow(number(peer, "peer")?),
            Some(("corrupt", peer)) => Harm::Corrupt(number(peer, "peer")?),
            _ => return Err(malformed()),
        };
        let (tick, seconds) = match (harm, when.split_once('+')) {
            (Harm::Corrupt(_), None) => (when, "0"),
            (Harm::Corrupt(_), Some(_)) | (_, None) => return Err(malformed()),
            (_, Some(parts)) => parts,
        };
        let seconds: f64 = number(seconds, "number of seconds")?;
        if !(0.0..=MAX_SECONDS).contains(&seconds) {
            return Err(format!("a fault lasts from 0 to {MAX_SECONDS} seconds"));
        }
        let time = Duration::from_secs_f64(seconds);
        Ok(Self { harm, tick: number(tick, "tick")?, time, text: text.trim().into() })
    }
}

fn number<T: FromStr>(text: &str, what: &str) -> Result<T, String> {
    text.trim().parse().map_err(|_| format!("{text:?} is no {what}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_parses_with_decimals_blanks_and_any_case() {
        let Fault { harm, tick, time, .. } = " Kill: 2 @ 100 + 0.5".parse().unwrap();
        assert_eq!((harm, tick, time), (Harm::Kill(2), 100, Duration::from_millis(500)));
        assert_eq!("relay@0+2".parse::<Fault>().unwrap().harm, Harm::Relay);
    }

    #[test]
    fn a_bad_fault_names_its_cause() {
        let error = |text: &str| text.parse::<Fault>().unwrap_err();
        for malformed in
            ["", "freeze@1+1", "relay:0@1+1", "melt:0@1+1", "slow:0@1", "corrupt:0@1+1"]
        {
            assert!(error(malformed).contains(FORMS), "{malformed}");
        }
        assert_eq!(error("kill:one@1+1"), "\"one\" is no peer");
        assert_eq!(error("kill:1@-1+1"), "\"-1\" is no tick");
        for endless in ["kill:1@1+nan", "kill:1@1+1e99", "kill:1@1+-1"] {
            assert!(error(endless).contains("from 0 to 3600"), "{endless}");
        }
    }
}
