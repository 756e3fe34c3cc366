//! For tests: finding out which side of a desync report this machine gives.

use lockstride::desync::Side;

use crate::error::{Failure, LsResult};
use crate::file::File;
use crate::handles::{ask, with};
use crate::memory::array;
use crate::session::Session;
use crate::{LsFile, LsSession};

/// The side that the match went on with.
pub const LS_SIDE_KEPT: u32 = 1;
/// The side that was repaired, and wrote the report.
pub const LS_SIDE_REPAIRED: u32 = 2;
/// The report holds no states to compare with.
pub const LS_SIDE_UNKNOWN: u32 = 4;

/// Says which side's state a session has once it has played a desync report to its end: one of `LS_SIDE_*`, or
/// 0 for neither. Give the state's bytes as for `LS_REQUEST_SAVE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_reproduces(
    session: LsSession,
    report: LsFile,
    state: *const u8,
    len: usize,
    side: *mut u32,
) -> LsResult {
    ask(session, side, |session: &mut Session| {
        let report = with(report, |file: &mut File| Ok(file.replay.clone()))?;
        if report.desync().is_none() {
            let message = format!("the file is a {}, and no desync report", report.kind());
            return Err(Failure::argument(message));
        }
        let engine = session.between_frames()?.begin_snapshot();
        let snapshot = [&engine[..], array("the state", state, len)?].concat();
        let [kept, repaired] =
            [Side::Kept, Side::Repaired].map(|it| report.file().desync_state(it));
        Ok(match kept?.zip(repaired?) {
            None => LS_SIDE_UNKNOWN,
            Some((kept, _)) if kept == snapshot => LS_SIDE_KEPT,
            Some((_, repaired)) if repaired == snapshot => LS_SIDE_REPAIRED,
            Some(_) => 0,
        })
    })
}
