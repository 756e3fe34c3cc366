//! A relay and the bots in one room on it.

use std::path::PathBuf;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::archers::card::Card;
use crate::archers::{Archers, agree, words};
use crate::child::Running;

/// The matches with a fault: it begins after 4 s, and there are 6 s to go after the longest.
const FAULT_FLAGS: &str = "--units 1000 --ticks 400";
pub(super) const BEFORE_FAULT: Duration = Duration::from_secs(4);

pub(super) struct Programs {
    pub(super) archers: PathBuf,
    pub(super) lockstride: PathBuf,
}

impl Programs {
    /// Starts a relay on loopback with its keys in this folder, and gives its URL.
    pub(super) fn relay(&self, port: &str, state: PathBuf) -> Result<(Running, String)> {
        let mut command = Command::new(&self.lockstride);
        command.args(["relay", "--json", "--listen", &format!("127.0.0.1:{port}"), "--state"]);
        let mut relay = Running::start("relay", command.arg(state))?;
        let url = relay.report()?["url"].as_str().context("the relay printed no URL")?.to_owned();
        Ok((relay, url))
    }
}

/// A relay of its own, and the bots in one room on it.
pub(super) struct Room<'a> {
    programs: &'a Programs,
    pub(super) players: usize,
    flags: Vec<String>,
    pub(super) bots: Vec<Running>,
    pub(super) relay: Option<Running>,
    /// The relay's, once it has started.
    url: Option<String>,
    /// The one that reaches the end.
    pub(super) recording: String,
    /// Its folder holds the relay's keys, and the bots' seats and recordings.
    pub(super) archers: Archers<'a>,
}

impl<'a> Room<'a> {
    fn empty(programs: &'a Programs, players: usize, flags: Vec<String>) -> Result<Self> {
        let archers = Archers::new(&programs.archers)?;
        Ok(Self {
            programs,
            players,
            flags,
            bots: Vec::new(),
            relay: None,
            url: None,
            recording: "match-1".into(),
            archers,
        })
    }

    pub(super) fn open(programs: &'a Programs, players: usize, flags: Vec<String>) -> Result<Self> {
        let mut room = Self::empty(programs, players, flags)?;
        room.start_relay()?;
        room.bots = (0..players).map(|bot| room.start_bot(bot)).collect::<Result<_>>()?;
        Ok(room)
    }

    /// Bot 0 hosts it, with these flags more.
    pub(super) fn hosted(
        programs: &'a Programs,
        players: usize,
        flags: Vec<String>,
        more: &str,
    ) -> Result<Self> {
        let mut room = Self::empty(programs, players, flags)?;
        let mut host = room.start_bot_with(0, &format!("--host 127.0.0.1:0 {more}"))?;
        room.url = Some(host.wait("its invite", |host| Ok(invite_of(host)))?);
        room.bots.push(host);
        for bot in 1..players {
            room.bots.push(room.start_bot_with(bot, "")?);
        }
        Ok(room)
    }

    /// A match that is ready for its fault.
    pub(super) fn in_play(programs: &'a Programs) -> Result<Self> {
        let mut room = Self::open(programs, 4, words(FAULT_FLAGS))?;
        room.play_for(BEFORE_FAULT)?;
        Ok(room)
    }

    /// Waits for the start, and so long after it.
    pub(super) fn play_for(&mut self, time: Duration) -> Result<()> {
        self.bots.iter_mut().try_for_each(|bot| bot.wait_for("playing seat"))?;
        sleep(time);
        Ok(())
    }

    /// On any free port of loopback the first time, and then on the same one.
    pub(super) fn start_relay(&mut self) -> Result<()> {
        let port = self.url.as_deref().map_or(Some("0"), port_of).context("the URL has no port")?;
        let (relay, url) = self.programs.relay(port, self.archers.path("relay"))?;
        ensure!(*self.url.get_or_insert(url.clone()) == url, "the relay's URL has changed");
        self.relay = Some(relay);
        Ok(())
    }

    pub(super) fn start_bot(&self, bot: usize) -> Result<Running> {
        self.start_bot_with(bot, &format!("--room arena --seat seat-{bot}"))
    }

    fn start_bot_with(&self, bot: usize, more: &str) -> Result<Running> {
        let own =
            format!("--players {} --record match-{bot} --reports reports {more}", self.players);
        Running::start(
            "bot",
            self.archers.command("bot", &words(&own)).args(&self.flags).args(&self.url),
        )
    }

    /// Waits for the end of the match, and gives each bot's report.
    pub(super) fn finish(&mut self, card: &mut Card) -> Result<Vec<Value>> {
        let ends: Vec<_> = self.bots.iter_mut().map(Running::succeeds).collect::<Result<_>>()?;
        let peers: Vec<_> = self.bots.iter_mut().map(Running::report).collect::<Result<_>>()?;
        card.holds("every bot succeeds", !ends.contains(&false));
        card.holds("same final hash", agree(&peers, "hash") && agree(&peers, "ticks"));
        let replayed = self.archers.replay(&format!("{} --verify", self.recording))?;
        card.holds(
            "a recording verifies to it",
            replayed["hash"] == peers[1]["hash"] && replayed["complete"] == true,
        );
        Ok(peers)
    }
}

/// None unless this bot has become the host.
pub(super) fn invite_of(bot: &Running) -> Option<String> {
    Some(bot.said().split_once("hosting at ")?.1.split_once('\n')?.0.into())
}

fn port_of(url: &str) -> Option<&str> {
    url.split_once("127.0.0.1:")?.1.split(|it: char| !it.is_ascii_digit()).next()
}
