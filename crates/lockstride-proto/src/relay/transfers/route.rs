//! How a player gets to a state that it can be a witness from.

use std::time::Duration;

use super::fetch::{Fetch, Route};
use crate::ids::MemberId;
use crate::relay::member::{Member, Members};
use crate::relay::policy;
use crate::wire::{Ledger, OwnState};

/// Two agree and outvote a third.
pub(super) const MAX_DONORS: usize = 3;
/// One that is further behind the first donor would keep the receiver waiting for its word.
const MAX_DONOR_LAG_SECONDS: u64 = 5;
/// After so long without two offers that agree, a spectator takes one player's word.
const SPECTATOR_PATIENCE: Duration = Duration::from_secs(12);

/// The way, and whom to ask. None while it is better to wait.
pub(super) fn choose(
    now: Duration,
    members: &Members,
    ledger: &Ledger,
    fetch: &mut Fetch,
) -> Option<(Route, Vec<MemberId>)> {
    let mut donors = best_donors(now, members, ledger, fetch);
    let ids = |donors: &[&Member]| donors.iter().take(MAX_DONORS).map(|it| it.id()).collect();
    donors.first()?;
    let receiver = members.get(&fetch.receiver)?;
    let referee = members.values().find(|it| it.is_referee());
    let is_level = |it: &&Member| {
        it.progress.ticks_behind <= MAX_DONOR_LAG_SECONDS * u64::from(ledger.tempo.rate)
    };
    let level_referee =
        donors.iter().copied().find(|it| it.is_referee()).filter(is_level).map(Member::id);
    if receiver.is_spectator() {
        if let Some(referee) = level_referee {
            return Some((Route::Spectating, vec![referee]));
        }
        // Players may differ for long: while a tie waits for a witness, or in a disputed match.
        if fetch.has_failed(Route::Spectating) && fetch.age(now) >= SPECTATOR_PATIENCE {
            donors.sort_by_key(|donor| (donor.is_copy, donor.seats.first()));
            donors.truncate(1);
        }
        return Some((Route::Spectating, ids(&donors)));
    }

    donors.sort_by_key(|donor| donor.is_copy);
    let witnesses = donors.iter().filter(|donor| !donor.is_copy).count();
    let is_near = matches!(fetch.own, Some(OwnState::Sound { tick, .. })
        if ledger.tempo.duration_of(ledger.tick.saturating_sub(tick)) <= policy::MAX_CATCH_UP);
    let tries = donors.iter().filter_map(|it| Some((fetch.history_tries(it.id())?, it.id())));
    let history = tries.min_by_key(|&(tries, _)| tries);
    if referee.is_some() {
        let is_outvoted = matches!(fetch.own, Some(OwnState::Outvoted { .. }));
        return match (level_referee, history) {
            (Some(_), Some((0, donor))) if is_near => Some((Route::History, vec![donor])),
            (Some(referee), _) => Some((Route::Refereed, vec![referee])),
            (None, Some((_, donor))) => Some((Route::History, vec![donor])),
            // The referee takes no player's word, and nor does a player whom it has just corrected.
            (None, None) if receiver.is_referee() || is_outvoted => None,
            (None, None) => Some((Route::Provisional, ids(&donors[..1]))),
        };
    }
    // With two witnesses at hand, each donor has one try.
    let prefers_history = is_near || fetch.has_failed(Route::Witnessed);
    if let Some((tries, donor)) = history
        && (witnesses < 2 || (prefers_history && tries == 0))
    {
        return Some((Route::History, vec![donor]));
    }
    if witnesses >= 2 {
        return Some((Route::Witnessed, ids(&donors[..witnesses])));
    }

    // A receiver can't get a lone donor by distrusting the others.
    let is_witness = |it: &&Member| {
        it.id() != fetch.receiver && policy::may_donate_state(it, now) && !it.is_copy
    };
    if !fetch.distrusted().is_empty() && members.values().filter(is_witness).count() >= 2 {
        return None;
    }
    let may_yet_vouch = |it: &Member| {
        let is_another = it.id() != fetch.receiver && it.id() != donors[0].id();
        is_another && policy::may_vouch_later(it)
    };
    // A player whose seat is adopted is no member, and the ledger tells of that only with the next turn.
    let mut holders = ledger.roster.seats.iter().filter_map(|record| record.holder);
    let may_have_witness = ledger.roster.has_lent_seats()
        || holders.any(|holder| !members.contains_key(&holder.member))
        || members.values().any(may_yet_vouch);
    let waited = members[&fetch.receiver].asking_since.map_or(fetch.age(now), |since| now - since);
    if may_have_witness && waited < policy::WITNESS_TIME {
        fetch.be_patient(now);
        return None;
    }
    Some((Route::OnTrust, ids(&donors[..1])))
}

/// The players that are the fewest whole seconds behind, and of those the nearest.
fn best_donors<'a>(
    now: Duration,
    members: &'a Members,
    ledger: &Ledger,
    fetch: &Fetch,
) -> Vec<&'a Member> {
    let is_fit = |it: &&Member| {
        policy::may_donate_state(it, now)
            && it.id() != fetch.receiver
            && !fetch.distrusted().contains(&it.id())
    };
    let mut donors: Vec<&Member> = members.values().filter(is_fit).collect();
    let second = u64::from(ledger.tempo.rate);
    donors.sort_by_key(|member| (member.progress.ticks_behind / second, member.round_trip()));
    let foremost = donors.first().map_or(0, |first| first.progress.ticks_behind);
    donors.retain(|it| it.progress.ticks_behind <= foremost + MAX_DONOR_LAG_SECONDS * second);
    donors
}
