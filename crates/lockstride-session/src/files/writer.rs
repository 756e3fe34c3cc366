//! What a match writes: its recording, its saves and its desync reports.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use lockstride_proto::{Dispute, MatchStart, TickInput, Violation};
use lockstride_replay::{
    Arrival, Draft, FileKind, Header, IdentityRecord, Keyframe, Machine, NewFile, SeatRecord,
};
use lockstride_state::Layout;

use super::recording::Recording;
use super::replay::Replay;
use super::seating::Seating;
use super::signature::Signature;
use super::{convert, folder};
use crate::desync::PendingReport;
use crate::error::SessionError;
use crate::notice::Notice;
use crate::options::{MatchOptions, RecordTo};
use crate::origin::Setup;
use crate::snapshot::Snapshot;
use crate::source::Source;
use crate::timeline::Timeline;

pub(crate) struct Writer {
    identity: IdentityRecord,
    layout: Option<Layout>,
    machine: Machine,
    /// Every file starts with it, so there is none before it has come.
    setup: Option<Setup>,
    /// What the first state was made from, unless it was loaded.
    start: Option<MatchStart>,
    report_folder: Option<PathBuf>,
    /// None if nothing is recorded, or no longer.
    recording: Option<Recording>,
    seating: Seating,
    records_whispers: bool,
    now: Duration,
}

impl Writer {
    /// Takes its part of the options, and creates the recording's file.
    pub(crate) fn new(options: &mut MatchOptions) -> Result<Self, SessionError> {
        options.identity.check()?;
        let machine = options.machine()?;
        let recording =
            options.record.take().map(|to| Recording::new(open(to)?, options.has_keyframes));
        Ok(Self {
            identity: convert::store_identity(&options.identity),
            layout: options.layout.take(),
            machine,
            setup: None,
            start: None,
            report_folder: options.report_folder.take(),
            recording: recording.transpose().map_err(SessionError::Recording)?,
            seating: Seating::default(),
            records_whispers: options.records_whispers,
            now: Duration::ZERO,
        })
    }

    pub(crate) fn rules_revision(&self) -> u32 {
        self.identity.rules_revision
    }

    pub(crate) fn machine(&self) -> &Machine {
        &self.machine
    }

    pub(crate) fn note_setup(&mut self, setup: Setup) {
        self.setup = Some(setup);
    }

    pub(crate) fn replace_layout(&mut self, layout: Option<Layout>) -> Option<Layout> {
        std::mem::replace(&mut self.layout, layout)
    }

    /// A save of a timeline's state, from its bytes.
    pub(crate) fn save(
        &self,
        timeline: &Timeline,
        bytes: &[u8],
        source: &Source,
    ) -> Result<Replay, SessionError> {
        let (Some(mut draft), Some(_)) = (self.draft(FileKind::Save, source), timeline.context())
        else {
            return Err(SessionError::not_started());
        };
        let keyframe = Keyframe {
            tick: timeline.tick(),
            hash: timeline.hash(),
            seats: seats(source),
            arrival: Arrival::Loaded { sound_until: None },
        };
        draft.keyframe(&keyframe, bytes);
        draft.end(timeline.outcome());
        Ok(Replay::from_bytes(draft.into_bytes()?)?)
    }

    /// Makes a report, stores it in the folder if there is one, and says what became of that.
    pub(crate) fn write_report(&self, pending: &PendingReport, source: &Source) -> Notice {
        match self.make_report(pending, source) {
            Ok(report) => {
                let stored = self.report_folder.as_ref().map(|path| folder::store(path, &report));
                let file = stored.transpose().map_err(|error| error.to_string());
                Notice::DesyncReport { report, file }
            }
            Err(error) => Notice::denied(format!("no desync report: {error}")),
        }
    }

    fn make_report(
        &self,
        pending: &PendingReport,
        source: &Source,
    ) -> Result<Replay, SessionError> {
        let mut draft =
            self.draft(FileKind::Report, source).ok_or_else(SessionError::not_started)?;
        pending.write(&mut draft, &self.machine, seats(source), self.start.as_ref());
        draft.end(None);
        Ok(Replay::from_bytes(draft.into_bytes()?)?)
    }

    /// A file of this match with its header and its setup, once they are known.
    fn draft(&self, kind: FileKind, source: &Source) -> Option<Draft> {
        let cadence = source.cadence()?;
        let header = Header {
            identity: self.identity.clone(),
            kind,
            tick_rate: cadence.tick_rate,
            snapshot_interval: cadence.snapshot_interval,
            machine: self.machine.clone(),
        };
        let mut draft = Draft::new(&header, self.setup.as_ref()?.game());
        if let Some(layout) = &self.layout {
            draft.layout(layout);
        }
        Some(draft)
    }
}

/// The recording.
impl Writer {
    pub(crate) fn begin_frame(&mut self, now: Duration) {
        self.now = now;
    }

    /// The first state is recorded by what it was made from.
    pub(crate) fn record_start(&mut self, start: MatchStart, first: &Snapshot, source: &Source) {
        let record = convert::store_start(&start, Some(first.hash));
        self.record_entry(first.tick, source, |draft| draft.start(&record));
        self.seating = Seating::new(record.seats);

        self.start = Some(start);
    }

    pub(crate) fn record_keyframe(
        &mut self,
        snapshot: &Snapshot,
        arrival: Arrival,
        source: &Source,
    ) {
        let Snapshot { tick, hash, ref bytes } = *snapshot;
        let is_first = self.recording.as_ref().is_some_and(Recording::is_waiting);
        if is_first
            || matches!(arrival, Arrival::Loaded { sound_until } if sound_until < Some(tick))
        {
            self.seating = Seating::new(seats(source));
        }
        let seats = self.seating.after(tick);
        self.record_entry(tick, source, |draft| {
            draft.keyframe(&Keyframe { tick, hash, seats, arrival }, bytes);
        });
    }

    /// The match goes on from a state that is recorded already.
    pub(crate) fn record_rewind(&mut self, tick: u64) {
        if let Some(recording) = &mut self.recording {
            recording.rewind(Some(tick));
        }
    }

    /// Replaces what follows the last right state with the ticks that lead to another peer's. They
    /// have no hashes, as they have not run here. Says up to which state the recording is right now.
    pub(crate) fn record_bridge(
        &mut self,
        sound_until: Option<u64>,
        inputs: &[TickInput],
    ) -> Option<u64> {
        let (Some(recording), Some(first), Some(last)) =
            (&mut self.recording, inputs.first(), inputs.last())
        else {
            return sound_until;
        };
        let from = sound_until.unwrap_or(0).max(first.tick);
        if from > last.tick {
            return sound_until;
        }
        recording.rewind((sound_until.is_some() || from > 0).then_some(from));
        for input in inputs.iter().filter(|input| input.tick >= from) {
            let record = convert::store_tick(input, None);
            recording.add_tick(&record);
            self.seating.add(&record);
        }
        Some(last.tick + 1)
    }

    pub(crate) fn record_dispute(&mut self, dispute: &Dispute) {
        if let Some(recording) = &mut self.recording {
            recording.add_dispute(&convert::store_dispute(dispute));
        }
    }

    pub(crate) fn record_fork(&mut self, is_fork: bool) {
        if let Some(recording) = &mut self.recording {
            recording.set_fork(is_fork);
        }
    }

    /// With the state after it, if that was hashed.
    pub(crate) fn record_tick(
        &mut self,
        input: &TickInput,
        after: Option<&Snapshot>,
        source: &Source,
    ) {
        let Some(recording) = &mut self.recording else { return };
        let record = convert::store_tick(input, after.map(|snapshot| snapshot.hash));
        recording.add_tick(&record);
        self.seating.add(&record);

        if let Some(snapshot) = after
            && recording.wants_keyframe(snapshot.tick, source.snapshot_interval())
        {
            self.record_keyframe(snapshot, Arrival::Played, source);
        }
    }

    /// Records the messages among a frame's notices, and hands on what is due.
    pub(crate) fn end_frame(&mut self, tick: u64, notices: &mut Vec<Notice>) {
        let Some(recording) = &mut self.recording else { return };
        for message in notices.iter().filter_map(|notice| notice.to_record(tick)) {
            if message.to.is_none() || self.records_whispers {
                recording.add_message(message);
            }
        }
        if let Err(reason) = recording.flush_if_due(self.now) {
            self.recording = None;
            notices.push(Notice::RecordingStopped { reason });
        }
    }

    pub(crate) fn close_recording(
        &mut self,
        outcome: Option<&[u8]>,
        source: &Source,
        notices: &mut Vec<Notice>,
    ) {
        if let (Some(recording), Some(&signed)) = (&mut self.recording, source.signed_result()) {
            recording.add_signature(&Signature(signed).to_record());
        }
        if let Some(recording) = self.recording.take()
            && let Err(reason) = recording.close(outcome)
        {
            notices.push(Notice::RecordingStopped { reason });
        }
    }

    /// Leaves the recording as a crash would, with all that was played and no end.
    pub(crate) fn abandon_recording(&mut self, notices: &mut Vec<Notice>) {
        if let Some(recording) = self.recording.take()
            && let Err(reason) = recording.cut_off()
        {
            notices.push(Notice::RecordingStopped { reason });
        }
    }

    pub(crate) fn check_invariants(&self) -> Result<(), Violation> {
        self.recording.as_ref().map_or(Ok(()), Recording::check_invariants)
    }

    fn record_entry(&mut self, tick: u64, source: &Source, add: impl FnOnce(&mut Draft)) {
        let is_waiting = self.recording.as_ref().is_some_and(Recording::is_waiting);
        let first_draft = if is_waiting { self.draft(FileKind::Replay, source) } else { None };
        let Some(recording) = &mut self.recording else { return };
        if let Some(draft) = first_draft {
            recording.begin(tick, draft);
        }
        recording.add_entry(tick, add);
    }
}

fn open(to: RecordTo) -> Result<Box<dyn Write + Send>, String> {
    match to {
        RecordTo::Writer(writer) => Ok(writer.into_inner()),
        RecordTo::File(path) => {
            Ok(Box::new(NewFile::create(&path).map_err(|error| error.to_string())?))
        }
    }
}

fn seats(source: &Source) -> Vec<SeatRecord> {
    let views = source.seats().into_iter();
    views
        .map(|seat| SeatRecord {
            status: convert::store_status(seat.status),
            name: seat.name,
            settings: seat.settings,
            identity: seat.identity,
        })
        .collect()
}
