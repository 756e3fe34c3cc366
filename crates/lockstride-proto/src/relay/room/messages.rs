//! Hands what a room's members send to the part that it is for.

use std::time::Duration;

use super::{Room, Stage};
use crate::ids::MemberId;
use crate::lane::Malformed;
use crate::lane::Urgency;
use crate::refusal::Refusal;
use crate::relay::context::Context;
use crate::relay::controls::{Controls, Effect};
use crate::relay::feeding;
use crate::relay::line::Line;
use crate::relay::member::{Event, Member, Readiness};
use crate::relay::sealer::History;
use crate::transport::ConnectionId;
use crate::wire::{
    self, BlobKind, Control, Ledger, MAX_FALLBACKS, OwnState, PeerMessage, RelayFrame,
    RelayMessage, Removal, Site, Support,
};

impl Room {
    pub(in crate::relay) fn receive_message(
        &mut self,
        context: &mut Context,
        connection: ConnectionId,
        bytes: &[u8],
    ) -> Result<(), Refusal> {
        let Some((id, line)) = self.hear(context.now, connection, bytes) else { return Ok(()) };
        let message = wire::decode(bytes).ok_or(Malformed)?;
        if matches!(
            message,
            PeerMessage::Control(_)
                | PeerMessage::Fetch { .. }
                | PeerMessage::Support(Support::Vote { .. } | Support::Means(_))
        ) {
            line.spend_control(context.now)?;
        }
        self.take_message(context, id, message)
    }

    /// Says how soon the room has to advance because of it. Most datagrams only acknowledge turns,
    /// or bring what can wait for the next.
    pub(in crate::relay) fn receive_datagram(
        &mut self,
        context: &mut Context,
        connection: ConnectionId,
        bytes: &[u8],
    ) -> Result<Duration, Refusal> {
        let now = context.now;
        let Some((id, line)) = self.hear(now, connection, bytes) else { return Ok(now) };
        let holds_turns_back = line.lane.backlog() >= feeding::LANE_BYTES;
        line.lane.receive(now, bytes)?;
        let mut due = if holds_turns_back { now } else { line.lane.next_wake() };
        // A frame may get its own sender removed.
        while let Some(line) = self.seating.members.get_mut(&id).and_then(Member::line_mut)
            && let Some(frame) = line.lane.next_frame()?
        {
            if let Stage::Playing(play) = &mut self.stage {
                if !play.can_wait_for_turn(&frame) {
                    due = now;
                }
                play.take_frame(context, &mut self.seating, id, frame)?;
            }
        }
        Ok(due)
    }

    fn hear(
        &mut self,
        now: Duration,
        connection: ConnectionId,
        bytes: &[u8],
    ) -> Option<(MemberId, &mut Line)> {
        let id = *self.connections.get(&connection)?;
        let member = self.seating.members.get_mut(&id)?;
        member.heard_at = now;
        let line = member.line_mut()?;
        line.bytes_up += bytes.len() as u64;
        Some((id, line))
    }

    fn take_message(
        &mut self,
        context: &mut Context,
        id: MemberId,
        message: PeerMessage,
    ) -> Result<(), Refusal> {
        let now = context.now;
        let started = self.has_started();
        let members = &mut self.seating.members;
        let Some(member) = members.get_mut(&id) else { return Ok(()) };
        match message {
            PeerMessage::Control(control) => self.take_control(context, id, control),
            PeerMessage::Ready { setup, ready } => {
                let before = member.readiness;
                member.readiness = Readiness::of(setup == self.info.setup.digest, ready);
                if member.readiness != Readiness::NoSetup {
                    self.transfers.cancel_setup(id);
                }
                if member.is_player() && member.readiness != before {
                    self.note_lobby_changed(now);
                }
            }
            PeerMessage::Fetch { kind, damaged, own } => {
                if kind == BlobKind::State && started {
                    let is_sound = matches!(own, Some(OwnState::Sound { .. }));
                    member.on(if is_sound { Event::OutOfReach } else { Event::NeedsState });
                    member.asking_since.get_or_insert(now);
                    member.progress.has_fetched = true;
                    member.progress.is_outvoted = matches!(own, Some(OwnState::Outvoted { .. }));
                    member.is_copy = false;
                }
                if let (BlobKind::State, None, Stage::Playing(play)) = (kind, own, &self.stage)
                    && let Some(first) = play.sealer.first_ledger().filter(|_| member.is_referee())
                {
                    member.send(context, &RelayMessage::Start(Box::new(first.clone())));
                    return Ok(());
                }
                // Otherwise any player could turn every history down, and so have a dispute.
                let has_lost = member.lost_votes(now).next().is_some();
                let own = own.filter(|own| has_lost || matches!(own, OwnState::Sound { .. }));
                self.transfers.fetch(now, id, kind, damaged, own);
            }
            PeerMessage::ChunkAck { blob, chunks } => {
                self.transfers.take_ack(now, members, id, blob, chunks);
            }
            PeerMessage::Offer(blob, info) => self.transfers.take_offer(id, blob, info),
            PeerMessage::Decline(blob) => self.transfers.take_decline(id, blob),
            PeerMessage::Ping => member.send(context, &RelayMessage::Pong),
            PeerMessage::Chunk { blob, index, packed } => {
                member.send(context, &RelayMessage::Pong);
                self.transfers.forward_chunk(context, members, id, blob, index, packed)?;
            }
            PeerMessage::HashLog(kept, log) => {
                self.transfers.take_hash_log(now, members, id, kept, log)?
            }
            PeerMessage::Input(input) => {
                if let Stage::Playing(play) = &mut self.stage {
                    play.take_input(now, &self.seating, id, input)?;
                }
            }
            // A room never loses its referee, or the players' vote would count again.
            PeerMessage::Away | PeerMessage::Leave if member.is_referee() => {
                go_away(context, member, started)
            }
            PeerMessage::Away => go_away(context, member, started),
            PeerMessage::Leave => {
                if let Stage::Playing(play) = &mut self.stage {
                    play.steward.strike(context, member);
                }
                member.on(Event::Left);
                if let Some(line) = member.line() {
                    context.close(line.connection);
                }
                // In a match, it goes once its last commands are sealed.
                if !started && member.is_player() {
                    self.seating.remove_for_good(context, id, Removal::Left);
                    self.note_lobby_changed(now);
                }
            }
            PeerMessage::Support(support) => self.take_support(context, id, support)?,
            PeerMessage::Ledger(ledger) => self.take_appeal(context, id, *ledger),
            // Late answers to a rebuild that has ended.
            PeerMessage::PastTurn(_) | PeerMessage::Lobby(_) | PeerMessage::HandedBack => {}
        }
        Ok(())
    }

    fn take_support(
        &mut self,
        context: &Context,
        id: MemberId,
        support: Support,
    ) -> Result<(), Refusal> {
        let Some(member) = self.seating.members.get_mut(&id) else { return Ok(()) };
        match (support, &mut self.stage) {
            (Support::Pledge(pledge), _) => member.backing.pledge = pledge,
            (Support::Means(mut means), _) => {
                means.site.iter().try_for_each(Site::check)?;
                means.reaches.truncate(MAX_FALLBACKS);
                means.reaches.shrink_to_fit();
                member.backing.means = means;
            }
            (Support::Vote { term, signature }, Stage::Playing(play)) => {
                play.steward.take_vote(context, member, term, signature);
                play.steward.note_change();
            }
            (Support::Handover(handover), Stage::Playing(play))
                if member.is_player() && play.steward.is_fork() =>
            {
                play.steward.take_handover(member, *handover)?;
            }
            (Support::Charter(charter), Stage::Playing(play))
                if member.is_player() && play.steward.is_fork() =>
            {
                play.steward.take_lineage(member, charter)?;
            }
            // Late answers to a rebuild that has ended.
            _ => {}
        }
        Ok(())
    }

    /// A player who slept through its removal may have been alone with a restarted relay. The match
    /// is then rebuilt once more, from the history of one who knows better.
    fn take_appeal(&mut self, context: &mut Context, sender: MemberId, ledger: Ledger) {
        let Stage::Playing(play) = &self.stage else { return };
        let Some(accused) =
            play.sealer.rebuilt_by().filter(|&id| ledger.roster.removal_of(id).is_some())
        else {
            return;
        };
        let is_of_this_history = self.seating.roster().removal_of(accused).is_some()
            && ledger.epoch >= play.sealer.ledger().epoch;
        let Some(member) = self.seating.members.get_mut(&sender).filter(|it| !it.has_state())
        else {
            return;
        };
        let is_upheld = !is_of_this_history
            && !play.steward.is_chartered()
            && !ledger.roster.seats_of(sender).is_empty()
            && ledger.room == self.info
            && context.secret.signed(&ledger);
        if !is_upheld {
            member.push(context.now, &RelayFrame::Resync { mismatch: None }, Urgency::Pressing);
        } else {
            let last_epoch = ledger.epoch.max(play.sealer.ledger().epoch);
            self.connections().for_each(|connection| context.close(connection));
            let history = History { last_epoch, ..History::new(context, ledger, sender) };
            *self = Self::rebuild(context, history, None, context.now);
        }
    }

    fn take_control(&mut self, context: &mut Context, sender: MemberId, control: Control) {
        let play = match &mut self.stage {
            Stage::Lobby { .. } => None,
            Stage::Playing(play) => Some(&mut **play),
        };
        let Self { info, seating, .. } = self;
        match (Controls { context, info, seating, play, sender }).carry_out(control) {
            Ok(Effect::None) => {}
            Ok(Effect::LobbyChanged) => self.note_lobby_changed(context.now),
            Ok(Effect::SetupChanged) => {
                self.transfers.restart_downloads(context.now);
                self.note_lobby_changed(context.now);
            }
            Ok(Effect::Start) => self.start(context, "the owner starts it"),
            Err(reason) => {
                if let Some(member) = self.seating.members.get_mut(&sender) {
                    member.send(context, &RelayMessage::Denied(reason.to_string()));
                }
            }
        }
    }
}

fn go_away(context: &mut Context, member: &mut Member, has_started: bool) {
    if has_started {
        member.on(Event::NeedsState);
    }
    if let Some(line) = member.line() {
        context.close(line.connection);
    }
}
