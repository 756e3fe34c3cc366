//! An honest player: a real peer, with a game that only counts and hashes its commands.

use std::collections::BTreeMap;
use std::time::Duration;

use lockstride_proto::{
    Blob, Claim, Identity, Intent, LoadedState, Opening, Peer, PeerConfig, PeerEvent, PeerTask,
    Progress, RoomOptions, RoomSpec,
};

pub(crate) const ROOM: &str = "hall";
pub(crate) const SETUP: &[u8] = b"the map";

pub(crate) struct Player {
    pub(crate) peer: Peer,
    /// The commands that have run here, each with its seat's number.
    pub(crate) commands: Vec<(u8, Vec<u8>)>,
    /// Every event but the turns and its own commands.
    pub(crate) events: Vec<PeerEvent>,
    pub(crate) progress: Progress,
    hashes: BTreeMap<u64, u64>,
    /// How many zeros fill up its snapshots.
    pub(crate) padding: usize,
    pub(crate) captures: u32,
    pub(crate) loads: u32,
    /// How often it has been made to rerun, send its hashes or compare: each copies a state.
    pub(crate) desync_tasks: u32,
    pub(crate) is_frozen: bool,
}

pub(crate) fn identity() -> Identity {
    Identity { game: "duel".into(), version: 1, rules_revision: 1, layout: 0 }
}

/// For one seat, in a room that is made with these options if it isn't there.
pub(crate) fn config(options: &RoomOptions) -> PeerConfig {
    let (setup, opening) = (Blob::new(SETUP.into()), Opening::at_start(options.tick_rate));
    PeerConfig {
        identity: identity(),
        room: ROOM.into(),
        password: None,
        ticket: None,
        intent: Intent::JoinOrCreate(RoomSpec::new(options.clone(), Some(7), &setup, opening)),
        setup: Some(setup),
        claims: vec![Claim::default()],
        spectator_name: String::new(),
        token: None,
        ready: true,
        reconnect_timeout: Duration::from_secs(60),
        fallbacks: 0,
        follows_successors: false,
        is_referee: false,
    }
}

impl Player {
    pub(crate) fn new(config: PeerConfig) -> Self {
        Self {
            peer: Peer::new(config).unwrap(),
            commands: Vec::new(),
            events: Vec::new(),
            progress: Progress::default(),
            hashes: BTreeMap::new(),
            padding: 0,
            captures: 0,
            loads: 0,
            desync_tasks: 0,
            is_frozen: false,
        }
    }

    pub(crate) fn frame(&mut self, now: Duration) {
        self.peer.advance(now);
        loop {
            if let Some(task) = self.peer.next_task() {
                self.carry_out(task);
            } else if let Some(input) = self.peer.take_tick() {
                for (seat, command) in input.commands {
                    self.progress.hash = self.progress.hash.rotate_left(7) ^ command.len() as u64;
                    self.commands.push((seat.number(), command));
                }
                self.progress.tick = input.tick + 1;
                self.hashes.insert(self.progress.tick, self.progress.hash);
                self.peer.note_progress(self.progress);
            } else {
                break;
            }
        }
        self.peer.advance(now);
        self.peer.flush();
        self.peer.check_invariants().unwrap();
        let events = std::iter::from_fn(|| self.peer.poll_event());
        let is_routine = |event: &PeerEvent| {
            matches!(event, PeerEvent::Turn { .. } | PeerEvent::CommandRan { .. })
        };
        self.events.extend(events.filter(|event| !is_routine(event)));
    }

    fn carry_out(&mut self, task: PeerTask) {
        match task {
            PeerTask::LoadSetup(_) | PeerTask::ReportDesync(_) | PeerTask::SendHashLog { .. } => {}
            PeerTask::Repair(_) => {
                self.desync_tasks += 1;
                self.peer.repair_from(None);
            }
            PeerTask::Rerun { checkpoint, .. } => {
                self.desync_tasks += 1;
                self.peer.answer_rerun(checkpoint, self.hashes.get(&checkpoint).copied());
            }
            PeerTask::Compare(id, _) => {
                self.desync_tasks += 1;
                self.peer.provide_comparison(id, b"comparison".into());
            }
            PeerTask::Start(_) => {
                self.progress = Progress::default();
                self.commands.clear();
                self.peer.note_progress(self.progress);
            }
            PeerTask::LoadState(LoadedState { state, .. }) => {
                let ((tick, hash), _) = postcard::take_from_bytes(&state).unwrap();
                (self.progress.tick, self.progress.hash, self.loads) = (tick, hash, self.loads + 1);
                self.peer.note_progress(self.progress);
            }
            PeerTask::SaveState => {
                let mut state = crate::wire::encode(&(self.progress.tick, self.progress.hash));
                state.resize(state.len() + self.padding, 0);
                self.captures += 1;
                self.peer.provide_state(&[&state]);
            }
        }
    }
}
