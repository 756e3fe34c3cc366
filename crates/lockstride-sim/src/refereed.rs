//! A random match with a referee, from a seed. Most of its players may lie, and the referee suffers
//! more faults than any of them.

use std::time::Duration;

use lockstride::net::RelayLimits;
use lockstride::testing::{Link, Rig};
use lockstride::{Pacing, Refusal, Rng, Session, SessionError, SignatureError};

use crate::checks::is_in_play;
use crate::faults::random_link;
use crate::ranked::sessions;
use crate::{Death, Failure, Lie, Order, Ranked, Summary, Tally, link, millis, seconds};

/// Faults begin within this time, in which a few anchors are due.
const STORM_MS: u64 = 25_000;
/// Longer than any time-out that a healed match may have to sit out.
const PATIENCE: Duration = Duration::from_secs(200);
/// This player is honest, and keeps its seat and its journal.
const KEEPER: usize = 0;

#[derive(Clone, Copy, Debug)]
enum Fault {
    Freeze(usize, Duration),
    End(usize, Death),
    Restart(usize),
    TickCost(usize, Duration),
    SetLink(usize, Link),
    StopRelay,
    StartRelay,
    Corrupt(usize),
    Leave(usize),
    /// The keeper ends the match, whatever is going on.
    Finish,
}

/// Plays the refereed match of this seed, heals it, and checks it. `tell` is given a line for each step.
pub fn play_refereed(
    seed: u64,
    mut tell: impl FnMut(&dyn Fn() -> String),
) -> Result<Summary, Failure> {
    let mut rng = Rng::stream(seed, 4);
    let referee = rng.range(1..6_u32) as usize;
    let links: Vec<Link> = (0..=referee).map(|_| random_link(&mut rng)).collect();
    let is_late = rng.odds(1, 4);
    let Some(mut ranked) = start(seed, &mut rng, &links, is_late) else {
        return Ok(Summary::default());
    };

    // Until a late referee has vouched for an anchor, only the relay's turns lead it back in.
    let has_vouched = !is_late || rng.odds(1, 2);
    if is_late && has_vouched {
        ranked.run_for(seconds(20));
    }
    let was_disputed = sessions(&ranked.rig).any(|(_, session)| session.is_disputed());

    let (faults, start) = (plan(&mut rng, &links), ranked.rig.now());
    let mut has_ended = false;
    for &(at, fault) in &faults {
        ranked.run_for((start + at).saturating_sub(ranked.rig.now()));
        tell(&|| format!("{at:?}: {fault:?}{}", ranked.describe()));
        has_ended |= strike(&mut ranked, fault);
    }
    let finished = if has_ended { Ok(()) } else { settle_and_end(&mut ranked, referee) };
    let may_lose_start = !has_vouched && faults.iter().any(|it| matches!(it.1, Fault::StopRelay));

    let is_over = |rig: &Rig<Tally>| sessions(rig).all(|(_, session)| session.status().is_over());
    let checked = finished
        .and_then(|()| progress(ranked.run_until(PATIENCE, is_over), "it never ended"))
        .and_then(|()| {
            if may_lose_start && is_too_late(&ranked.rig[referee]) {
                check_unrefereed(&ranked)
            } else {
                check(&ranked, referee, has_ended)
            }
        })
        .and_then(|()| {
            let is_disputed = sessions(&ranked.rig).any(|(_, session)| session.is_disputed());
            agreement(!is_disputed || is_late, "it is disputed")
        });
    tell(&|| format!("the end:{}", ranked.describe()));
    checked?;
    let stats = || sessions(&ranked.rig).map(|(_, session)| session.stats());
    Ok(Summary {
        faults: faults.len() as u64,
        commands: ranked.sent.iter().copied().map(u64::from).sum(),
        loads: stats().map(|stats| u64::from(stats.loads)).sum(),
        disputed: was_disputed.into(),
        hash: ranked.rig[referee].hash(),
        ..Summary::default()
    })
}

/// None if a link is so bad that a first connection times out, which is no fault.
fn start(seed: u64, rng: &mut Rng, links: &[Link], is_late: bool) -> Option<Ranked> {
    let mut limits = RelayLimits::default();
    if !is_late && rng.odds(1, 3) {
        // Some seconds of turns, so that peers fall out of the window.
        limits.turn_window_bytes = 24 * 1024;
    }
    let players = links.len() - 1;
    let pacing = if rng.odds(1, 4) { Pacing::Strict } else { Pacing::Realtime };
    let (has_long_turns, drops_soon, interval) = (rng.odds(1, 4), rng.odds(1, 2), rng.odds(1, 6));
    let mut ranked = Ranked::new(seed, limits, move |builder| {
        let builder = builder.seats(players as u8).pacing(pacing);
        let builder = if has_long_turns { builder.ticks_per_turn(7) } else { builder };
        let builder = builder.snapshot_interval(if interval { 7 } else { 1 });
        builder.drop_timeout(seconds(if drops_soon { 3 } else { 30 }))
    });
    ranked.rig.set_frame_rate(20);
    // The liars have one build, so they agree with each other.
    let lie = Lie { from: rng.range(0..400), every: rng.odds(1, 2).then(|| rng.range(1..200)) };
    for (peer, &link) in links[..players].iter().enumerate() {
        ranked.add_player(link, (peer != KEEPER && rng.odds(3, 4)).then_some(lie));
    }
    if is_late {
        ranked.run_for(millis(rng.range(0..25_000)));
    } else {
        ranked.rig.freeze(KEEPER, seconds(5));
    }
    let referee = ranked.add(links[players], "referee ada".into(), None);
    let has_started = |rig: &Rig<Tally>| {
        rig[referee].tick() > 0
            && sessions(rig).all(|(_, it)| it.tick() > 0 || it.error().is_some())
    };
    let is_unreachable = |error: &SessionError| matches!(error, SessionError::Unreachable(_));
    let has_started = ranked.run_until(seconds(60), has_started);
    let is_cut_off = sessions(&ranked.rig).any(|(_, it)| it.error().is_some_and(is_unreachable));
    // Liars who outnumber the honest players can throw them out before a late referee has come.
    let is_thrown_out = |(peer, it): (usize, &Session<Tally>)| {
        ranked.entrants[peer].lie.is_none()
            && matches!(it.error(), Some(SessionError::Refused(Refusal::Diverged)))
    };
    let is_lost = is_late && sessions(&ranked.rig).any(is_thrown_out);

    assert!(has_started || is_cut_off, "it never started: {}", ranked.describe());
    (!is_cut_off && !is_lost).then_some(ranked)
}

fn plan(rng: &mut Rng, links: &[Link]) -> Vec<(Duration, Fault)> {
    let referee = links.len() - 1;
    let mut faults = Vec::new();
    let death = |rng: &mut Rng, peer| {
        let deaths = [Death::Killed, Death::PowerCut, Death::Dropped, Death::Wiped];
        deaths[rng.range(0..if peer == KEEPER { 3 } else { 4_u32 }) as usize]
    };
    for _ in 0..rng.range(1..7) {
        let at = millis(rng.range(0..STORM_MS));
        let peer = if rng.odds(1, 2) { referee } else { rng.range(0..referee as u32) as usize };
        let longest = *rng.choose(&[300, 3000, 8000, 25_000]).expect("some values");
        let length = millis(rng.range(10..longest));
        let (fault, undo) = match rng.range(0..16) {
            0..=2 => (Fault::Freeze(peer, length), Fault::Freeze(peer, Duration::ZERO)),
            3..=7 => (Fault::End(peer, death(rng, peer)), Fault::Restart(peer)),
            8..=10 => (Fault::StopRelay, Fault::StartRelay),
            11 => (Fault::TickCost(peer, millis(120)), Fault::TickCost(peer, Duration::ZERO)),
            12 => (Fault::SetLink(peer, link("loss=100")), Fault::SetLink(peer, links[peer])),
            13 if peer != KEEPER && peer != referee => (Fault::Leave(peer), Fault::Leave(peer)),
            _ => {
                // Every player goes at once, and the referee holds the match.
                for player in 1..referee {
                    faults.push((at, Fault::End(player, death(rng, player))));
                    faults.push((at + millis(rng.range(10..longest)), Fault::Restart(player)));
                }
                (Fault::End(KEEPER, death(rng, KEEPER)), Fault::Restart(KEEPER))
            }
        };
        faults.extend([(at, fault), (at + length, undo)]);
    }
    if rng.odds(1, 3) {
        faults.push((millis(rng.range(0..STORM_MS)), Fault::Corrupt(KEEPER)));
    }
    if rng.odds(1, 4) {
        faults.push((millis(rng.range(0..STORM_MS)), Fault::Finish));
    }
    faults.sort_by_key(|&(at, _)| at);
    faults
}

/// Says whether the match has been told to end.
fn strike(ranked: &mut Ranked, fault: Fault) -> bool {
    let is_running = |peer| ranked.rig.session(peer).is_some_and(|it| !it.status().is_over());
    match fault {
        Fault::Freeze(peer, time) => ranked.rig.freeze(peer, time),
        // With an outcome, a session that is dropped leaves for good.
        Fault::End(peer, death) if is_running(peer) && ranked.rig[peer].outcome().is_none() => {
            ranked.end(peer, death);
        }
        Fault::Restart(peer) if ranked.rig.session(peer).is_none() => ranked.restart(peer),
        Fault::TickCost(peer, cost) => ranked.rig.set_tick_cost(peer, cost),
        Fault::SetLink(peer, link) => ranked.rig.set_link(peer, link),
        Fault::StopRelay => ranked.rig.stop_relay(),
        Fault::StartRelay => ranked.rig.start_relay(),
        Fault::Corrupt(peer) if is_running(peer) => {
            let tick = ranked.rig[peer].tick();
            ranked.rig.corrupt(peer, tick, |state| state.is_tainted = true);
        }
        Fault::Leave(peer) if is_running(peer) => ranked.rig[peer].leave(),
        Fault::Finish if is_running(KEEPER) => {
            let has_outcome = |rig: &Rig<Tally>| rig[KEEPER].outcome().is_some();
            if ranked.rig[KEEPER].send(Order::End).is_ok() {
                // It would go with the keeper's process, if that were ended first.
                return ranked.run_until(seconds(1), has_outcome);
            }
        }
        _ => {}
    }
    false
}

/// Waits until the referee has run all that the honest players have sent, and ends the match.
fn settle_and_end(ranked: &mut Ranked, referee: usize) -> Result<(), Failure> {
    ranked.frames_per_note = 0;
    let honest = ranked.entrants.iter().enumerate().filter(|(_, it)| it.lie.is_none());
    let sent: Vec<_> = honest.map(|(peer, it)| (peer, it.sender, ranked.sent[it.sender])).collect();
    let is_settled = |rig: &Rig<Tally>| {
        if is_too_late(&rig[referee]) {
            return is_in_play(&rig[KEEPER]) || rig[KEEPER].outcome().is_some();
        }
        let Some(state) = rig[referee].current() else { return false };

        let has_run = |&(peer, sender, sent): &(usize, usize, u32)| {
            let run = state.next.get(&(sender as u32)).copied().unwrap_or(0);
            rig[peer].error().is_some() || (run == sent && is_in_play(&rig[peer]))
        };
        rig[KEEPER].outcome().is_some() || sent.iter().all(has_run)
    };
    progress(ranked.run_until(PATIENCE, is_settled), "it never settled")?;
    let keeper = &mut ranked.rig[KEEPER];
    progress(keeper.outcome().is_some() || keeper.send(Order::End).is_ok(), "the keeper can't play")
}

/// `ended_in_storm`: a peer may then have been away for longer than the end waits.
fn check(ranked: &Ranked, referee: usize, ended_in_storm: bool) -> Result<(), Failure> {
    let ruling = &ranked.rig[referee];
    let state = ruling.current().filter(|_| ruling.outcome().is_some());
    agreement(state.is_none_or(|it| !it.is_tainted), "the referee has taken a wrong state")?;
    if state.is_some_and(|state| !state.slips.is_empty()) {
        return Err(Failure::ExactlyOnce("a note ran out of turn".into()));
    }
    for (peer, session) in sessions(&ranked.rig) {
        let is_honest = ranked.entrants[peer].lie.is_none();
        if ranked.is_agreed(peer) {
            let is_right = session.current().is_some_and(|it| !it.is_tainted)
                && state.is_none_or(|_| session.hash() == ruling.hash());
            agreement(is_right, &format!("peer {peer} is agreed on a wrong state"))?;
            check_signature(ranked, peer)?;
            continue;
        }
        let has_cause = match session.error() {
            Some(SessionError::Left) => true,
            Some(SessionError::Refused(Refusal::Diverged)) => !is_honest,
            _ => ended_in_storm || !is_honest || session.is_disputed(),
        };
        progress(has_cause, &format!("peer {peer} has no agreed end"))?;
    }
    Ok(())
}

fn is_too_late(referee: &Session<Tally>) -> bool {
    matches!(referee.error(), Some(SessionError::Refused(Refusal::TooLateToReferee)))
}

/// Nobody has the turns that the referee would need, so no result may pass for a checked one.
fn check_unrefereed(ranked: &Ranked) -> Result<(), Failure> {
    sessions(&ranked.rig).try_for_each(|(peer, session)| {
        let is_vouched_for = ranked.is_agreed(peer) || session.signature().is_some();
        agreement(!is_vouched_for, &format!("peer {peer} has a result that no referee has checked"))
    })
}

fn check_signature(ranked: &Ranked, peer: usize) -> Result<(), Failure> {
    let (replay, session) = (ranked.replay(peer), &ranked.rig[peer]);
    let is_whole = *replay.ticks().start() == 0 && replay.gaps().next().is_none();
    match replay.check_signature(ranked.rig.relay_key()) {
        Ok(signed) => agreement(
            signed.is_refereed() && Some(signed) == session.signature(),
            "a wrong signature",
        ),
        Err(SignatureError::Partial) if !is_whole => Ok(()),
        Err(error) => Err(Failure::Agreement(format!("the recording of peer {peer}: {error}"))),
    }
}

fn progress(holds: bool, what: &str) -> Result<(), Failure> {
    if holds { Ok(()) } else { Err(Failure::Progress(what.into())) }
}

fn agreement(holds: bool, what: &str) -> Result<(), Failure> {
    if holds { Ok(()) } else { Err(Failure::Agreement(what.into())) }
}
