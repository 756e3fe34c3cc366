//! A random match that has to outlive its host or its relay, and partitions of its network. It
//! suffers the faults of any other random match too.

use std::time::Duration;

use lockstride::testing::Link;
use lockstride::{Refusal, Rng, Session, SessionError, Status};

use crate::checks::is_in_play;
use crate::faults::{Fault, Plan, random_link};
use crate::random::{STORM, heal, lay_table, summarise};
use crate::{Carriage, Death, Failure, Order, Summary, Table, Tally, millis, seconds};

/// Blows fall within this time of the start, so that a match may move several times.
const LONG_STORM: Duration = Duration::from_secs(25);

/// What happens to a match. Its host is whoever carries it by then.
#[derive(Clone, Copy, Debug)]
enum Blow {
    Common(Fault),
    HostLeaves,
    /// It comes back after this time, if at all.
    HostDies(Death, Option<Duration>),
    HostFreezes(Duration),
    /// A frozen peer seems to play, so the match is not checked before this.
    Thawed,
    Relay(usize, bool),
    Drain(usize),
    /// A bit for each peer and each relay that is cut off from the rest.
    Partition {
        peers: u32,
        relays: u32,
    },
    /// Every player that can, ends the match.
    EndEverywhere,
}

/// Plays the moving match of this seed, heals it, and checks it. `tell` is given a line for each step.
pub fn play_moving(
    seed: u64,
    mut tell: impl FnMut(&dyn Fn() -> String),
) -> Result<Summary, Failure> {
    let mut rng = Rng::stream(seed, 3);
    let links: Vec<Link> = (0..rng.range(2..6)).map(|_| random_link(&mut rng)).collect();
    let has_free_seat = rng.odds(1, 4);
    let mut plan = Plan::new(&mut rng, &links, has_free_seat, STORM);
    // A fork may leave any honest player alone with a lying build, but none with a mere slip.
    plan.liar = None;
    if rng.odds(1, 3) {
        plan.faults.clear();
        plan.witness = None;
    }
    let fallbacks = if rng.odds(2, 3) { 0 } else { rng.range(1..3_u32) as usize };
    let carriage = if fallbacks == 0 { Carriage::Hosted } else { Carriage::Fallbacks(fallbacks) };
    let mut blows = plan_blows(&mut rng, &plan, fallbacks);
    let count = blows.len();
    let Some(mut table) = lay_table(seed, &mut rng, &links, &plan, carriage, None) else {
        return Ok(Summary::default());
    };
    tell(&|| format!("{carriage:?}, {:?}", table.session(0).stats()));
    tell(&|| links.iter().map(|link| format!("{link:?}\n")).collect());
    table.frames_per_note = *rng.choose(&[5, 10, 30]).expect("some values");
    // A match can move from its second turn on, once the journals have that.
    table.wait_until(|table| {
        table.sessions().all(|(_, one)| one.tick() > one.stats().ticks_per_turn.into())
    });
    let start = table.rig.now() + seconds(*rng.choose(&[1, 2, 2, 8]).expect("some values"));
    let mut has_ended = false;
    while let Some(next) = (0..blows.len()).min_by_key(|&index| blows[index].0) {
        let (at, blow) = blows.remove(next);
        table.run_for((start + at).saturating_sub(table.rig.now()));
        tell(&|| format!("{:?}: {blow:?}{}", start + at, table.describe()));
        has_ended |= matches!(blow, Blow::EndEverywhere);
        blows.extend(blow.strike(&mut table, &plan).map(|(after, blow)| (at + after, blow)));
    }
    let checked = if has_ended { check_ends(&mut table) } else { finish(&mut table) };
    tell(&|| {
        let line = |(peer, _)| format!("\npeer {peer}: {:?}", table.diary(peer).statuses);
        table.sessions().map(line).collect()
    });
    checked.map(|()| summarise(&table, count))
}

fn plan_blows(rng: &mut Rng, plan: &Plan, fallbacks: usize) -> Vec<(Duration, Blow)> {
    let mut blows: Vec<_> = plan.faults.iter().map(|&(at, it)| (at, Blow::Common(it))).collect();
    // One relay stays, or comes back.
    let lasting = rng.range(0..fallbacks as u32 + 1) as usize;
    for _ in 0..rng.range(1..4) {
        let at = millis(rng.range(0..LONG_STORM.as_millis() as u64));
        let longest = *rng.choose(&[1000, 6000, 20_000]).expect("some values");
        let length = millis(rng.range(10..longest));
        let relay = rng.range(0..fallbacks as u32 + 1) as usize * usize::from(rng.odds(1, 2));
        let deaths = [Death::Killed, Death::Killed, Death::PowerCut, Death::Dropped, Death::Wiped];
        let death = *rng.choose(&deaths).expect("some values");
        match (rng.range(0..10), fallbacks) {
            (0..=2, _) => {
                let (peers, relays) = (rng.next_u32(), rng.next_u32());
                blows.push((at, Blow::Partition { peers, relays }));
                let mut end = at + length;
                if rng.odds(1, 3) {
                    blows.push((end, Blow::EndEverywhere));
                    end += millis(rng.range(0..15_000));
                }
                blows.push((end, Blow::Partition { peers: 0, relays: 0 }));
            }
            (3..=4, 0) => blows.push((at, Blow::HostLeaves)),
            (5, 0) => blows.push((at, Blow::HostFreezes(length))),
            (_, 0) => blows.push((at, Blow::HostDies(death, rng.odds(2, 3).then_some(length)))),
            (kind, _) => {
                blows.push((
                    at,
                    if kind < 6 { Blow::Drain(relay) } else { Blow::Relay(relay, false) },
                ));
                if relay == lasting || rng.odds(1, 3) {
                    blows.push((at + length, Blow::Relay(relay, true)));
                }
            }
        }
    }
    blows
}

impl Blow {
    /// Gives what undoes it, and after how long.
    fn strike(self, table: &mut Table, plan: &Plan) -> Option<(Duration, Self)> {
        let host = table.live().map(|(peer, _)| peer).find(|&peer| table.diary(peer).is_host);
        // These two keep their seats and journals, so that there is a match to heal and to check.
        let mortal = host.filter(|&peer| peer != plan.keeper && Some(peer) != plan.witness);
        match self {
            Self::Common(fault) => {
                use Fault::{End, Kick, Leave, Resign};
                table.may_be_fork |=
                    matches!(fault, End(_, Death::Wiped) | Leave(_) | Kick(_) | Resign(_));
                fault.strike(table);
                if let Fault::Freeze(_, time) = fault {
                    return Some((time, Self::Thawed));
                }
            }
            Self::HostLeaves => return Self::Common(Fault::Leave(mortal?)).strike(table, plan),
            Self::HostDies(death, back) => {
                let is_lost = back.is_none() || matches!(death, Death::Wiped);
                let peer = if is_lost { mortal? } else { host? };
                table.may_be_fork |= is_lost;
                table.end(peer, death);
                return Some((back?, Self::Common(Fault::Rejoin(peer))));
            }
            Self::HostFreezes(time) => {
                return Self::Common(Fault::Freeze(host?, time)).strike(table, plan);
            }
            Self::Thawed => {}
            Self::Relay(relay, is_running) => table.rig.set_relay_running(relay, is_running),
            Self::Drain(relay) => table.rig.drain_relay(relay),
            Self::Partition { peers, relays } => {
                let listed =
                    |bits: u32| (0..32).filter(|bit| bits >> bit & 1 == 1).collect::<Vec<_>>();
                table.rig.partition(&listed(peers), &listed(relays));
            }
            Self::EndEverywhere => {
                for peer in table.live().map(|(peer, _)| peer).collect::<Vec<_>>() {
                    let _ = table.session_mut(peer).send(Order::End);
                }
            }
        }
        None
    }
}

/// Groups that were apart may have come to different ends, of which one at most is the match's.
fn check_ends(table: &mut Table) -> Result<(), Failure> {
    table.resumes = true;
    table.run_until(seconds(60), |table| table.live().all(|(_, one)| one.status().is_over()));
    table.check_slips()?;
    table.check_histories()
}

fn finish(table: &mut Table) -> Result<(), Failure> {
    heal_invites(table);
    heal(table);
    table.try_finish()
}

/// A process without a journal knows no successors. If its invite has gone stale, its player asks the
/// others for the new one.
fn heal_invites(table: &mut Table) {
    table.resumes = true;
    // Until the last blow has been noticed.
    table.run_for(seconds(4));
    for _ in 0..5 {
        let is_calm = |table: &Table| table.live().all(|(_, session)| is_in_play(session));
        let is_calm = table.run_until(seconds(45), is_calm).is_some();
        let is_outside = |&(peer, session): &(usize, &Session<Tally>)| {
            let is_looking = matches!(
                session.status(),
                Status::Connecting | Status::Reconnecting | Status::Migrating
            );
            let is_refused = matches!(
                session.error(),
                Some(SessionError::Refused(Refusal::HostQuit | Refusal::WrongToken))
            );
            table.diary(peer).was_wiped && (is_looking || is_refused)
        };
        // A spectator needs one too, if all the players have come back since it lost its host.
        let is_stranded = |&(peer, session): &(usize, &Session<Tally>)| {
            table.diary(peer).is_spectator
                && session.status() == Status::Reconnecting
                && !table.live().any(|(player, _)| table.diary(player).has_met(table.diary(peer)))
        };
        let stranded: Vec<_> = table.sessions().filter(is_stranded).map(|(peer, _)| peer).collect();
        let outside: Vec<_> = table.sessions().filter(is_outside).map(|(peer, _)| peer).collect();
        stranded.into_iter().for_each(|peer| table.kill(peer));
        if is_calm && outside.is_empty() {
            return;
        }
        for peer in outside {
            table.kill(peer);
            table.rejoin_as_guest(peer);
        }
    }
}
