//! The checks that a battle makes at its end.

use archers_rules::Battle;
use lockstride::{Session, Status};

use super::tampering::Injection;
use crate::player::Player;

/// What is wrong, if anything: every peer must have finished with the same hash, and have run each
/// seat's commands once each, in the order sent.
pub(super) fn audit(peers: &[(&Session<Battle>, &Player)], ticks: u64) -> Vec<String> {
    let mut failures = Vec::new();
    let finishers = || peers.iter().enumerate().filter(|(_, (session, _))| session.tick() == ticks);
    for (peer, (session, _)) in peers.iter().enumerate() {
        let tick = session.tick();
        match (session.error(), session.status()) {
            (Some(error), _) => failures.push(format!("peer {peer} ended at tick {tick}: {error}")),
            (_, Status::Finished { .. }) if tick == ticks => {}
            (_, status) => {
                failures.push(format!("peer {peer} is stuck at tick {tick}: {status:?}"))
            }
        }
    }
    failures.extend(peers.iter().flat_map(|(_, player)| player.mishaps.iter().cloned()));
    let first = finishers().next();
    for (peer, (session, _)) in finishers() {
        if let Some((other, _)) = first.filter(|(_, (first, _))| first.hash() != session.hash()) {
            failures.push(format!("peers {other} and {peer} end with different hashes"));
        }
        let sides = session.current().map_or(&[][..], Battle::sides);
        for (seat, (side, (_, sender))) in sides.iter().zip(peers).enumerate() {
            let run: Vec<_> = side.tally().sequences().collect();
            if let Some(fault) = compare(&sender.commands_due(&run), &run) {
                failures.push(format!("of the commands of seat {seat}, peer {peer} {fault}"));
            }
        }
    }
    failures
}

/// Only a peer that was corrupted may be repaired, and each corruption must be found, unless it has
/// died with its process.
pub(super) fn audit_repairs(
    peers: &[(&Session<Battle>, &Player)],
    injected: &[Injection],
) -> Vec<String> {
    let mut failures = Vec::new();
    for (peer, (session, player)) in peers.iter().enumerate() {
        let own = || injected.iter().filter(|injection| injection.peer == peer);
        if player.figures(session).repairs > 0 && own().next().is_none() {
            failures.push(format!("peer {peer} was repaired, and no fault had changed its state"));
        }
        // One repair also undoes all that came after the tick that it names.
        let is_found = |tick| player.repaired.iter().any(|ticks| ticks.contains(&tick));
        let unseen = own().filter(|it| it.process == player.kills && !is_found(it.tick));
        failures.extend(
            unseen.map(|it| {
                format!("the corruption of peer {peer} at tick {} was not found", it.tick)
            }),
        );
    }
    failures
}

fn compare(due: &[u32], run: &[u32]) -> Option<String> {
    let same = due.iter().zip(run).take_while(|(due, run)| due == run).count();
    match (due.get(same), run.get(same)) {
        (None, None) => None,
        (Some(due), None) => Some(format!("never ran number {due}")),
        (None, Some(run)) => Some(format!("ran number {run} after the last")),
        (Some(due), Some(run)) => Some(format!("ran number {run} in place of {due}")),
    }
}

#[cfg(test)]
mod tests {
    use super::compare;

    #[test]
    fn a_command_that_is_lost_repeated_or_out_of_order_is_named() {
        let fault = |run: &[u32]| compare(&[0, 1, 2], run);
        assert_eq!(fault(&[0, 1, 2]), None);
        assert_eq!(fault(&[0, 1]).unwrap(), "never ran number 2");
        assert_eq!(fault(&[0, 1, 1]).unwrap(), "ran number 1 in place of 2");
        assert_eq!(fault(&[0, 2, 1]).unwrap(), "ran number 2 in place of 1");
        assert_eq!(fault(&[0, 1, 2, 2]).unwrap(), "ran number 2 after the last");
    }
}
