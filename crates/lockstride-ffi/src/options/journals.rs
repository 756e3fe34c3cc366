//! Journals: the matches that a game can go back into after a crash.

use std::ffi::c_char;

use lockstride::{Plan, Resumable};

use super::Options;
use crate::error::{Failure, Fallible, LsResult};
use crate::handles::{Kind, ask, call, create, with};
use crate::memory::{Loans, text, write_sized};
use crate::types::to_seat;
use crate::{LsBool, LsHandle, LsOptions, LsSeat};

/// The matches that could be resumed when this was made, the last played first. What it lends lasts
/// until it is destroyed.
///
/// A player's session keeps a journal of every match over a relay, until that is finished or left.
/// Everyone may crash at once, and lose two seconds at most.
pub type LsJournals = LsHandle;

/// A match that this user's game has neither finished nor left. Its texts hold no control characters.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsResumable {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// How many seats the match has, for `ls_journals_name`.
    pub seat_count: u32,
    /// How long it had been played, to within about ten seconds.
    pub time_played_s: u64,
    /// How long ago it was last played here.
    pub age_s: u64,
    /// What names it, for `LS_OPEN_RESUME` and `ls_journals_discard`. Keep it from other players.
    pub seat_token: *const c_char,
    /// The room's invite; empty on a game's own transport.
    pub invite: *const c_char,
    /// The room's name, which is the target on a game's own transport.
    pub room: *const c_char,
    /// Whether its relay ran in this game.
    pub is_hosted: LsBool,
}

/// Finds the journals in the options' folder. Those that another session has open are left out, and
/// so are those of another game, version or layout.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_journals_list(
    options: LsOptions,
    journals: *mut LsJournals,
) -> LsResult {
    create(journals, || {
        let matches = with(options, |options: &mut Options| options.plan())?.resumable();
        Ok(Journals { matches, loans: Loans::default() })
    })
}

/// Says how many matches there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_journals_count(journals: LsJournals, count: *mut u32) -> LsResult {
    ask(journals, count, |journals: &mut Journals| Ok(journals.matches.len() as u32))
}

/// Describes a match, by an index below `ls_journals_count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_journals_match(
    journals: LsJournals,
    index: u32,
    resumable: *mut LsResumable,
) -> LsResult {
    call(journals, |Journals { matches, loans }: &mut Journals| {
        write_sized("the LsResumable", resumable, || {
            let found = match_at(matches, index)?;
            Ok(LsResumable {
                size: 0,
                seat_count: found.names().len() as u32,
                time_played_s: found.time_played().as_secs(),
                age_s: found.age().as_secs(),
                seat_token: loans.text(&found.seat_token().to_string()),
                invite: loans.text(found.invite().unwrap_or_default()),
                room: loans.text(found.room()),
                is_hosted: found.is_hosted().into(),
            })
        })
    })
}

/// Lends the name of a seat's player in one of the matches; empty for a free seat.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_journals_name(
    journals: LsJournals,
    index: u32,
    seat: LsSeat,
    name: *mut *const c_char,
) -> LsResult {
    ask(journals, name, |Journals { matches, loans }: &mut Journals| {
        let seat = to_seat(seat)?;
        let name = match_at(matches, index)?.names().nth(seat.index());
        Ok(loans.text(name.ok_or_else(|| Failure::argument(format!("the match has no {seat}")))?))
    })
}

/// Removes the journal of a match that the player doesn't want to go back to, by its seat token. One
/// that is gone is no error, and one that a session has open stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_journals_discard(
    options: LsOptions,
    seat_token: *const c_char,
) -> LsResult {
    call(options, |options: &mut Options| {
        let plan = options.plan()?;
        if let Some(interrupted) = find(&plan, text("the seat token", seat_token)?)? {
            plan.discard(&interrupted);
        }
        Ok(())
    })
}

struct Journals {
    matches: Vec<Resumable>,
    loans: Loans,
}

impl Kind for Journals {
    const NAME: &str = "LsJournals";
}

pub(super) fn find(plan: &Plan, seat_token: &str) -> Fallible<Option<Resumable>> {
    let token = seat_token.parse().map_err(Failure::argument)?;
    let store = plan.local.journal.store.as_deref();
    Ok(store.and_then(|store| Resumable::find(store, &plan.local.identity, token)))
}

fn match_at(matches: &[Resumable], index: u32) -> Fallible<&Resumable> {
    let found = matches.get(index as usize);
    found.ok_or_else(|| Failure::argument(format!("there is no match {index} to resume")))
}
