//! `cargo xtask processes`: a real relay and real bots on loopback, which are stopped and killed.

use std::path::PathBuf;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::card::{self, Card};
use super::{Archers, Maps, agree, number, words, worst};
use crate::Verdict;
use crate::child::Running;
use crate::programs;

/// The matches with a fault: it begins after 4 s, and there are 6 s to go after the longest.
const FAULT_FLAGS: &str = "--units 1000 --ticks 400";
const BEFORE_FAULT: Duration = Duration::from_secs(4);
const PEER_OUTAGE: Duration = Duration::from_secs(10);
const RELAY_OUTAGE: Duration = Duration::from_secs(2);
/// A busy system holds a real relay up now and then, so a real peer is allowed one short stall.
/// Waiting for the absent peer would show as 10,000 ms; `cargo xtask battles` allows none at all.
const SCHEDULING_MS: f64 = 250.0;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only these cases
    #[arg(value_enum)]
    cases: Vec<Case>,
    #[command(flatten)]
    maps: Maps,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Case {
    Agree,
    Freeze,
    Kill,
    Relay,
    Blackout,
}

struct Programs {
    archers: PathBuf,
    lockstride: PathBuf,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    ensure!(cfg!(unix), "this task stops and kills processes with Unix signals");
    let real_map = args.maps.flags("Aftershock.map")?;
    let programs = Programs {
        archers: programs::release("archers")?,
        lockstride: programs::release("lockstride")?,
    };
    let all = <Case as clap::ValueEnum>::value_variants();
    let mut misses = 0;
    for case in if args.cases.is_empty() { all } else { &args.cases } {
        let card = match case {
            Case::Agree => agreement(&programs, &real_map),
            Case::Freeze => freeze(&programs),
            Case::Kill => kill(&programs),
            Case::Relay => relay_restart(&programs),
            Case::Blackout => blackout(&programs),
        };
        misses += card?.print();
    }
    Ok(card::verdict(misses))
}

fn agreement(programs: &Programs, map: &[String]) -> Result<Card> {
    let flags = [map, &words("--units 10000 --ticks 300")].concat();
    let mut card = Card::new(format!("agree: 2 bots, {}", flags.join(" ")));
    let peers = Room::open(programs, 2, flags)?.finish(&mut card)?;
    card.none_lost(&peers);
    card.note("mean latency, ms", worst(&peers, "/latency_ms/mean"));
    Ok(card)
}

fn freeze(programs: &Programs) -> Result<Card> {
    let mut card = Card::new(format!("freeze: SIGSTOP for 1 of 4 bots, {PEER_OUTAGE:?}"));
    let mut room = Room::in_play(programs)?;
    room.bots[0].signal("STOP")?;
    sleep(PEER_OUTAGE);
    room.bots[0].signal("CONT")?;
    let peers = room.finish(&mut card)?;
    card.none_lost(&peers);
    card.at_most("the others stalled, ms", worst(&peers[1..], "/stalled_ms"), SCHEDULING_MS);
    Ok(card)
}

fn kill(programs: &Programs) -> Result<Card> {
    let mut card = Card::new(format!("kill: SIGKILL for 1 of 4 bots, back after {PEER_OUTAGE:?}"));
    let mut room = Room::in_play(programs)?;
    drop(room.bots.remove(0));
    sleep(PEER_OUTAGE);
    let cut = room.archers.replay("match-0 --verify")?;
    let lost = BEFORE_FAULT.as_secs_f64() - number(&cut, "/tick") / 20.0;
    card.holds("its recording plays, as incomplete", cut["complete"] == false);
    card.at_most("and has lost, s", lost, 2.0);
    let returned = room.start_bot(0)?;
    room.bots.insert(0, returned);
    let peers = room.finish(&mut card)?;
    let rest = room.archers.replay("match-0.2 --verify")?;
    card.holds("so does its new one", rest["hash"] == peers[0]["hash"]);
    card.at_most("snapshots that it needed", number(&peers[0], "/loads"), 0.0);
    card.at_least("it sent commands again", number(&peers[0], "/commands_sent"), 1.0);
    card.at_most("the others stalled, ms", worst(&peers[1..], "/stalled_ms"), SCHEDULING_MS);
    Ok(card)
}

fn relay_restart(programs: &Programs) -> Result<Card> {
    let mut card = Card::new(format!("relay: SIGKILL under 4 bots, back after {RELAY_OUTAGE:?}"));
    let mut room = Room::in_play(programs)?;
    room.relay = None;
    sleep(RELAY_OUTAGE);
    room.start_relay()?;
    let peers = room.finish(&mut card)?;
    card.none_lost(&peers);
    card.at_most("stalled, ms", worst(&peers, "/stalled_ms"), 5000.0);
    Ok(card)
}

fn blackout(programs: &Programs) -> Result<Card> {
    let mut card = Card::new(format!(
        "blackout: SIGKILL for the relay and all 4 bots, back after {RELAY_OUTAGE:?}"
    ));
    let mut room = Room::in_play(programs)?;
    room.relay = None;
    room.bots.clear();
    sleep(RELAY_OUTAGE);
    room.start_relay()?;
    room.bots = (0..room.players).map(|bot| room.start_bot(bot)).collect::<Result<_>>()?;
    room.recording = "match-1.2";
    let peers = room.finish(&mut card)?;
    card.at_most("snapshots that a bot needed", worst(&peers, "/loads"), 0.0);

    // The first recording is as far as it was written; the second began from the journal.
    let cut = room.archers.replay("match-1 --verify")?;
    let tick = (number(&cut, "/tick") as u64).saturating_sub(40);
    let hash = |file| {
        Ok::<_, anyhow::Error>(
            room.archers.replay(&format!("{file} --seek {tick}"))?["hash"].clone(),
        )
    };
    card.holds(
        "it is the same match until 2 s before",
        tick > 0 && hash("match-1")? == hash("match-1.2")?,
    );
    Ok(card)
}

/// A relay of its own, and the bots in one room on it.
struct Room<'a> {
    programs: &'a Programs,
    players: usize,
    flags: Vec<String>,
    bots: Vec<Running>,
    relay: Option<Running>,
    /// The relay's, once it has started.
    url: Option<String>,
    /// The one that reaches the end.
    recording: &'static str,
    /// Its folder holds the relay's keys, and the bots' seats and recordings.
    archers: Archers<'a>,
}

impl<'a> Room<'a> {
    fn open(programs: &'a Programs, players: usize, flags: Vec<String>) -> Result<Self> {
        let archers = Archers::new(&programs.archers)?;
        let mut room = Self {
            programs,
            players,
            flags,
            bots: Vec::new(),
            relay: None,
            url: None,
            recording: "match-1",
            archers,
        };
        room.start_relay()?;
        room.bots = (0..players).map(|bot| room.start_bot(bot)).collect::<Result<_>>()?;
        Ok(room)
    }

    /// A match that is ready for its fault.
    fn in_play(programs: &'a Programs) -> Result<Self> {
        let mut room = Self::open(programs, 4, words(FAULT_FLAGS))?;
        room.bots.iter_mut().try_for_each(|bot| bot.wait_for("playing seat"))?;
        sleep(BEFORE_FAULT);
        Ok(room)
    }

    /// On any free port of loopback the first time, and then on the same one.
    fn start_relay(&mut self) -> Result<()> {
        let port = self.url.as_deref().map_or(Some("0"), port_of).context("the URL has no port")?;
        let mut command = Command::new(&self.programs.lockstride);
        command.args(["relay", "--json", "--listen", &format!("127.0.0.1:{port}"), "--state"]);
        let mut relay = Running::start("relay", command.arg(self.archers.path("relay")))?;
        let url = relay.report()?["url"].as_str().context("the relay printed no URL")?.to_owned();
        ensure!(*self.url.get_or_insert(url.clone()) == url, "the relay's URL has changed");
        self.relay = Some(relay);
        Ok(())
    }

    fn start_bot(&self, bot: usize) -> Result<Running> {
        let own = format!(
            "--room arena --players {} --seat seat-{bot} --record match-{bot} --reports reports",
            self.players
        );
        Running::start(
            "bot",
            self.archers.command("bot", &words(&own)).args(&self.flags).args(&self.url),
        )
    }

    /// Waits for the end of the match, and gives each bot's report.
    fn finish(&mut self, card: &mut Card) -> Result<Vec<Value>> {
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

fn port_of(url: &str) -> Option<&str> {
    url.split_once("127.0.0.1:")?.1.split(|it: char| !it.is_ascii_digit()).next()
}
