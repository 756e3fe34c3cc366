//! `cargo xtask processes`: a real relay and real bots on loopback, which are stopped and killed.

mod moving;
mod room;

use std::thread::{self, sleep};
use std::time::Duration;

use anyhow::{Result, ensure};

use self::room::{BEFORE_FAULT, Programs, Room};
use super::card::{self, Card};
use super::{Maps, number, words, worst};
use crate::Verdict;
use crate::programs;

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
    Leave,
    Succession,
    Failover,
    Drain,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    ensure!(cfg!(unix), "this task stops and kills processes with Unix signals");
    let real_map = args.maps.flags("Aftershock.map")?;
    let programs = Programs {
        archers: programs::release("archers")?,
        lockstride: programs::release("lockstride")?,
    };
    let all = <Case as clap::ValueEnum>::value_variants();
    let play = |case: Case| match case {
        Case::Agree => agreement(&programs, &real_map),
        Case::Freeze => freeze(&programs),
        Case::Kill => kill(&programs),
        Case::Relay => relay_restart(&programs),
        Case::Blackout => blackout(&programs),
        Case::Leave => moving::host_leaves(&programs),
        Case::Succession => moving::succession(&programs),
        Case::Failover => moving::failover(&programs),
        Case::Drain => moving::drain(&programs),
    };
    let cases = if args.cases.is_empty() { all } else { &args.cases };
    // These mostly wait, and have seconds to spare, so they can share the machine.
    let (together, alone): (Vec<Case>, Vec<Case>) =
        cases.iter().partition(|case| matches!(case, Case::Succession | Case::Failover));
    let mut misses = 0;
    for case in alone {
        misses += play(case)?.print();
    }
    let cards: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> =
            together.iter().map(|&case| scope.spawn(move || play(case))).collect();
        threads.into_iter().map(|thread| thread.join().expect("a case has panicked")).collect()
    });
    for card in cards {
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
    room.recording = "match-1.2".into();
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
