//! What a match writes: its recording, and saves.

use lockstride_proto::SeatInfo;
use lockstride_replay::{Arrival, Draft, FileKind, Header, Keyframe, Replay, StartRecord};

use super::Match;
use crate::origin::Parts;
use crate::{Notice, SessionError, Status};

impl Match {
    /// The engine's part of a snapshot of the current state. The game's follows it.
    pub fn begin_snapshot(&self) -> Vec<u8> {
        let mut snapshot = Vec::new();
        self.context.iter().for_each(|context| context.write(&mut snapshot));
        snapshot
    }

    /// A save of the current state, from its snapshot.
    pub fn save(&self, snapshot: &[u8]) -> Result<Replay, SessionError> {
        if self.is_torn {
            return Err(SessionError::State(
                "the last tick failed halfway, so there is no state to save".into(),
            ));
        }
        let (mut draft, context) = self
            .draft(FileKind::Save)
            .zip(self.context.as_ref())
            .ok_or_else(SessionError::not_started)?;
        draft.keyframe(&self.keyframe(Arrival::Loaded { sound_until: None }), snapshot);
        draft.end(context.outcome());
        Ok(Replay::from_bytes(draft.into_bytes()?)?)
    }

    /// A file of this match with its header and its setup, once they are known.
    pub(super) fn draft(&self, kind: FileKind) -> Option<Draft> {
        let (tick_rate, snapshot_interval) = self.source.cadence()?;
        let (identity, machine) = (self.options.identity.clone(), self.machine.clone());
        let header = Header { identity, kind, tick_rate, snapshot_interval, machine };
        Some(Draft::new(&header, Parts::of(self.origin.as_ref()?).ok()?.setup))
    }

    pub(super) fn seat_infos(&self) -> Vec<SeatInfo> {
        let seats = self.source.seats().into_iter();
        seats
            .map(|seat| SeatInfo { status: seat.status, name: seat.name, settings: seat.settings })
            .collect()
    }

    /// Records the ring's newest state, which is the current one: by what it was made from if it is
    /// the first, or else whole.
    pub(super) fn record_state(&mut self, arrival: Option<Arrival>) {
        let Some(mut recording) = self.recording.take() else { return };
        if !recording.has_draft()
            && let Some(draft) = self.draft(FileKind::Replay)
        {
            recording.begin(self.tick(), draft);
        }
        recording.add_state(self.tick(), |draft| {
            match (arrival, &self.start, self.ring.newest()) {
                (Some(arrival), _, Some(state)) => {
                    draft.keyframe(&self.keyframe(arrival), &state.snapshot)
                }
                (None, Some(start), _) => {
                    draft.start(&StartRecord { start: start.clone(), hash: Some(self.hash) })
                }
                _ => {}
            }
        });
        self.recording = Some(recording);
    }

    pub(super) fn record_tick(&mut self, is_hashed: bool) {
        let (tick, interval) = (self.tick(), self.snapshot_interval());
        let Some(recording) = &mut self.recording else { return };
        recording.add_tick(&self.input, is_hashed.then_some(self.hash));
        if is_hashed && recording.wants_keyframe(tick, interval) {
            self.record_state(Some(Arrival::Played));
        }
    }

    /// Records the frame's messages, and hands on what is due.
    pub(super) fn record_frame(&mut self) {
        let (tick, now) = (self.tick(), self.now);
        let Some(recording) = &mut self.recording else { return };
        let messages = self.notices.iter().filter_map(Notice::to_message);
        messages.for_each(|message| recording.add_message(tick, message));
        if let Err(reason) = recording.flush(now) {
            self.recording = None;
            self.notices.push(Notice::RecordingStopped { reason });
        } else if matches!(self.status(), Status::Finished { .. } | Status::Ended) {
            self.close_recording();
        }
    }

    pub(super) fn close_recording(&mut self) {
        let outcome = self.context.as_ref().and_then(|context| context.outcome());
        if let Some(Err(reason)) = self.recording.take().map(|recording| recording.close(outcome)) {
            self.notices.push(Notice::RecordingStopped { reason });
        }
    }

    fn keyframe(&self, arrival: Arrival) -> Keyframe {
        Keyframe { tick: self.tick(), hash: self.hash, seats: self.seat_infos(), arrival }
    }
}
