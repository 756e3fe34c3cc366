//! A file in the making: records that are yet to be packed.

use lockstride_state::Layout;
use serde::Serialize;
use serde_bytes::Bytes;

use crate::container::{Kind, Packer};
use crate::error::FileError;
use crate::findings::Findings;
use crate::limits::MAX_MESSAGES;
use crate::records::{
    DisputeRecord, Header, Keyframe, MessageRecord, SignatureRecord, StartRecord,
};
use crate::ticks::{TickRecord, append};

/// A run of ticks or messages ends once it holds this much.
const RUN_BYTES: usize = 512 * 1024;

/// A file in the making. After the header comes a start or a keyframe, and last the end.
pub struct Draft {
    records: Vec<(Kind, Vec<u8>)>,
    /// The number of the first of the open run's ticks.
    first_tick: u64,
    ticks: Run,
    messages: Run,
    message_total: usize,
}

/// Items that will become one record.
#[derive(Default)]
struct Run {
    count: u32,
    bytes: Vec<u8>,
}

impl Draft {
    /// Starts with these two.
    pub fn new(header: &Header, setup: &[u8]) -> Self {
        let mut draft = Self {
            records: Vec::new(),
            first_tick: 0,
            ticks: Run::default(),
            messages: Run::default(),
            message_total: 0,
        };
        draft.add(Kind::Header, header);
        draft.records.push((Kind::Setup, setup.to_vec()));
        draft
    }

    /// Adds the layout of the game's types, before any state.
    pub fn layout(&mut self, layout: &Layout) {
        self.records.push((Kind::Layout, layout.to_bytes()));
    }

    /// The match starts from its setup.
    pub fn start(&mut self, start: &StartRecord) {
        self.add(Kind::Start, start);
    }

    /// Adds a state.
    pub fn keyframe(&mut self, keyframe: &Keyframe, snapshot: &[u8]) {
        self.add(Kind::Keyframe, keyframe);
        self.records.push((Kind::Snapshot, snapshot.to_vec()));
    }

    /// Adds the tick after the last tick or state.
    pub fn tick(&mut self, tick: &TickRecord) {
        if self.ticks.count == 0 {
            self.first_tick = tick.tick;
        }
        self.ticks.count += 1;
        tick.write(&mut self.ticks.bytes);
        if self.ticks.bytes.len() >= RUN_BYTES {
            self.end_runs();
        }
    }

    /// Takes back the ticks after the state that has run so many, which the next tick follows. With
    /// none, that is the first state, and its hash is taken back too.
    pub fn rewind(&mut self, tick: Option<u64>) {
        self.add(Kind::Rewind, &tick);
    }

    /// Marks the match as disputed. Of several, the earliest counts.
    pub fn dispute(&mut self, dispute: &DisputeRecord) {
        self.add(Kind::Dispute, dispute);
    }

    /// Says whether the match is a fork. Of several, the last counts.
    pub fn fork(&mut self, is_fork: bool) {
        self.add(Kind::Fork, &is_fork);
    }

    /// Adds the relay's signature, just before the end.
    pub fn signature(&mut self, signature: &SignatureRecord) {
        self.add(Kind::Signature, signature);
    }

    /// How many ticks the open run has.
    pub fn open_ticks(&self) -> u32 {
        self.ticks.count
    }

    /// Adds a message, unless the file has as many as it may.
    pub fn message(&mut self, message: &MessageRecord) {
        if self.message_total == MAX_MESSAGES {
            return;
        }
        self.message_total += 1;
        self.messages.count += 1;
        append(message, &mut self.messages.bytes);
        if self.messages.bytes.len() >= RUN_BYTES {
            self.end_runs();
        }
    }

    /// Adds what was found out about a desync, with the kept and the repaired state if it has them.
    pub fn desync(&mut self, findings: &Findings, states: Option<[&[u8]; 2]>) {
        self.add(Kind::Desync, findings);
        for state in states.into_iter().flatten() {
            self.records.push((Kind::Snapshot, state.to_vec()));
        }
    }

    /// Closes the file, with how the match ended if it did.
    pub fn end(&mut self, outcome: Option<&[u8]>) {
        self.add(Kind::End, &outcome.map(Bytes::new));
    }

    /// The file's bytes.
    pub fn into_bytes(mut self) -> Result<Vec<u8>, FileError> {
        let mut bytes = Vec::new();
        let mut packer = Packer::new(&mut bytes);
        for (kind, content) in self.take_records() {
            packer.pack(kind, &content, &mut bytes)?;
        }
        Ok(bytes)
    }

    pub(crate) fn take_records(&mut self) -> Vec<(Kind, Vec<u8>)> {
        self.end_runs();
        std::mem::take(&mut self.records)
    }

    fn add(&mut self, kind: Kind, record: &impl Serialize) {
        self.end_runs();
        self.add_run(kind, record, &[]);
    }

    fn add_run(&mut self, kind: Kind, head: &impl Serialize, items: &[u8]) {
        let mut content = Vec::new();
        append(head, &mut content);
        content.extend(items);
        self.records.push((kind, content));
    }

    fn end_runs(&mut self) {
        let ticks = std::mem::take(&mut self.ticks);
        if ticks.count > 0 {
            self.add_run(Kind::Ticks, &(self.first_tick, ticks.count), &ticks.bytes);
        }
        let messages = std::mem::take(&mut self.messages);
        if messages.count > 0 {
            self.add_run(Kind::Messages, &messages.count, &messages.bytes);
        }
    }
}
