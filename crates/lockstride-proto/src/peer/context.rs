//! What all parts of a peer share: the way to the relay, and the way to the simulation.

use std::collections::VecDeque;

use super::allegiance::Allegiance;
use super::connection::Connection;
use super::setup::Setup;
use super::types::{PeerEvent, PeerTask};
use crate::invariant;
use crate::invariant::Violation;
use crate::text::{InvalidValue, ensure};
use crate::wire::SealedDispute;

/// Messages that nobody takes are dropped beyond this many.
const MAX_EVENTS: usize = 16 * 1024;
/// Far more than an honest relay gives a peer that has been frozen for long.
const MAX_TASKS: usize = 256;

pub(super) struct Context {
    pub(super) connection: Connection,
    pub(super) setup: Setup,
    pub(super) allegiance: Allegiance,
    pub(super) tasks: VecDeque<PeerTask>,
    pub(super) events: VecDeque<PeerEvent>,
    /// It stays for good, whatever becomes of the state.
    pub(super) dispute: Option<SealedDispute>,
    /// How many turns its journal has safely; none without one.
    pub(super) journaled_turns: Option<u64>,
    /// Whether it has a journal that doesn't hold the match yet, and soon will.
    pub(super) is_journal_due: bool,
}

impl Context {
    pub(super) fn new(connection: Connection, setup: Setup) -> Self {
        Self {
            connection,
            setup,
            allegiance: Allegiance::default(),
            tasks: VecDeque::new(),
            events: VecDeque::new(),
            dispute: None,
            journaled_turns: None,
            is_journal_due: false,
        }
    }

    /// Keeps the first dispute that it hears of.
    pub(super) fn note_dispute(&mut self, sealed: SealedDispute) -> Result<(), InvalidValue> {
        sealed.dispute.check()?;
        self.dispute.get_or_insert(sealed);
        Ok(())
    }

    /// Queues a task of which the relay could ask any number.
    pub(super) fn assign(&mut self, task: PeerTask) -> Result<(), InvalidValue> {
        ensure(self.tasks.len() < MAX_TASKS, || "it asks for too much at once".into())?;
        self.tasks.push_back(task);
        Ok(())
    }

    /// Queues an event of which the relay could cause any number.
    pub(super) fn notify(&mut self, event: PeerEvent) {
        if self.events.len() < MAX_EVENTS {
            self.events.push_back(event);
        }
    }

    pub(super) fn check_invariants(&mut self) -> Result<(), Violation> {
        let is_assigned = |task: &&PeerTask| {
            matches!(task, PeerTask::Rerun { .. } | PeerTask::Repair(_) | PeerTask::Compare(..))
        };
        let tasks = self.tasks.iter().filter(is_assigned).count();
        invariant!(tasks <= MAX_TASKS, "{tasks} tasks from the relay wait at a peer");
        let is_notice = |event: &&PeerEvent| {
            !matches!(event, PeerEvent::Turn { .. } | PeerEvent::CommandRan { .. })
        };
        let events = self.events.iter().filter(is_notice).count();
        invariant!(events <= MAX_EVENTS, "{events} messages wait at a peer");
        self.connection.check_invariants()
    }
}
