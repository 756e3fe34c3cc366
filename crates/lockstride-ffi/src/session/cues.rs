//! Events through rollbacks: each is predicted once, and then confirmed or cancelled once.

use lockstride::CueStage;

use super::arrays::from_playback;
use super::events::Event;
use super::{Exchange, LS_REQUEST_STEP, Session};
use crate::error::{Failure, LsResult};
use crate::handles::call;
use crate::memory::{array, write_sized};
use crate::{LsBool, LsBytes, LsSession};

/// Within `LS_REQUEST_STEP`: tells the view of an event, in any bytes. It comes back as cues after the
/// frame, with or without prediction, unless the step is a repeat.
///
/// After a rollback, an event is the same one if it has the same `key` and is at most 4 ticks from where
/// it was. So make the key of what happened to whom, and leave out an exact position.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_emit(
    session: LsSession,
    key: u64,
    event: *const u8,
    len: usize,
) -> LsResult {
    call(session, |Session { exchange, cues, .. }: &mut Session| {
        if !matches!(exchange, Exchange::Out { kind: LS_REQUEST_STEP, .. }) {
            return Err(Failure::not_asked("STEP"));
        }
        cues.emitted.push(Event { key, bytes: array("the event", event, len)?.into() });
        Ok(())
    })
}

/// What a cue says of its event: one of `LS_CUE_*`.
pub type LsCueStage = u32;
/// A predicted tick has emitted it. Exactly one of the next two follows, with the same id.
pub const LS_CUE_PREDICTED: LsCueStage = 0;
/// It was predicted, and has happened.
pub const LS_CUE_CONFIRMED: LsCueStage = 1;
/// It was predicted, and has not happened.
pub const LS_CUE_CANCELLED: LsCueStage = 2;
/// It has happened without being predicted. Nothing follows.
pub const LS_CUE_UNFORESEEN: LsCueStage = 3;

/// News of an event, for the view.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsCue {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// What is new.
    pub stage: LsCueStage,
    /// The same in all the cues of one event, and new for each event of a session.
    pub id: u64,
    /// The tick that has emitted it, the last time that one did.
    pub tick: u64,
    /// The key that it was emitted with.
    pub key: u64,
    /// The bytes that it was last emitted with.
    pub event: LsBytes,
    /// Whether this is the first that the view hears of it: the moment to play its sound.
    pub is_new: LsBool,
    /// Whether it has happened for certain: the moment to say who has won.
    pub is_certain: LsBool,
    /// How its tick came to run: one of `LS_PLAYBACK_*`.
    pub playback: u32,
    /// Always 0.
    pub padding: u32,
}

/// Gives the last frame's cue at an index below `LsDrawn.cue_count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_cue(
    session: LsSession,
    index: usize,
    cue: *mut LsCue,
) -> LsResult {
    call(session, |Session { cues, .. }: &mut Session| {
        write_sized("the LsCue", cue, || {
            let cue = cues.sorted.news().get(index);
            let cue =
                cue.ok_or_else(|| Failure::argument(format!("the frame has no cue {index}")))?;
            Ok(LsCue {
                stage: match cue.stage {
                    CueStage::Predicted => LS_CUE_PREDICTED,
                    CueStage::Confirmed => LS_CUE_CONFIRMED,
                    CueStage::Cancelled => LS_CUE_CANCELLED,
                    CueStage::Unforeseen => LS_CUE_UNFORESEEN,
                },
                id: cue.id.number(),
                tick: cue.tick,
                key: cue.event.key,
                event: cue.event.bytes[..].into(),
                is_new: cue.is_new().into(),
                is_certain: cue.is_certain().into(),
                playback: from_playback(cue.playback),
                ..LsCue::default()
            })
        })
    })
}
