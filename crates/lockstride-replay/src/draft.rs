//! A file in the making: records that are yet to be packed.

use lockstride_proto::{Message, TickInput};
use serde::Serialize;
use serde_bytes::Bytes;

use crate::container::{Kind, Packer};
use crate::ticks::{append, append_tick};
use crate::{FileError, Findings, Header, Keyframe, StartRecord};

/// A file keeps this many messages, and drops later ones.
pub(crate) const MAX_MESSAGES: usize = 50_000;
/// A run of ticks or messages ends once it holds this much.
const RUN_BYTES: usize = 512 * 1024;

/// A file in the making. After the header comes a start or a keyframe, and last the end.
pub struct Draft {
    records: Vec<(Kind, Vec<u8>)>,
    /// The open run of ticks: its first, how many, and their bytes.
    ticks: (u64, u32, Vec<u8>),
    messages: (u32, Vec<u8>),
    message_count: usize,
}

impl Draft {
    /// Starts with these two.
    pub fn new(header: &Header, setup: &[u8]) -> Self {
        let mut draft = Self {
            records: Vec::new(),
            ticks: Default::default(),
            messages: Default::default(),
            message_count: 0,
        };
        draft.add(Kind::Header, header);
        draft.records.push((Kind::Setup, setup.to_vec()));
        draft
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

    /// Adds the tick after the last tick or state, with the hash after it if there is one.
    pub fn tick(&mut self, input: &TickInput, hash: Option<u64>) {
        let (first, count, bytes) = &mut self.ticks;
        if *count == 0 {
            *first = input.tick;
        }
        *count += 1;
        append_tick(input, hash, bytes);
        if bytes.len() >= RUN_BYTES {
            self.end_runs();
        }
    }

    /// How many ticks the open run has.
    pub fn open_ticks(&self) -> u32 {
        self.ticks.1
    }

    /// Adds a message that came when so many ticks had run.
    pub fn message(&mut self, tick: u64, message: &Message) {
        if self.message_count < MAX_MESSAGES {
            self.message_count += 1;
            self.messages.0 += 1;
            append(&(tick, message), &mut self.messages.1);
        }
        if self.messages.1.len() >= RUN_BYTES {
            self.end_runs();
        }
    }

    /// Adds what was found out about a desync, with the kept and the repaired state if it has them.
    pub fn desync(&mut self, findings: &Findings, states: Option<[&[u8]; 2]>) {
        self.add(Kind::Desync, findings);
        self.records
            .extend(states.into_iter().flatten().map(|state| (Kind::Snapshot, state.to_vec())));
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
        if let (first, count @ 1.., items) = std::mem::take(&mut self.ticks) {
            self.add_run(Kind::Ticks, &(first, count), &items);
        }
        if let (count @ 1.., items) = std::mem::take(&mut self.messages) {
            self.add_run(Kind::Messages, &count, &items);
        }
    }
}
