//! How members enter a room, and lose their connections.

use super::{Room, Stage};
use crate::ids::MemberId;
use crate::refusal::Refusal;
use crate::relay::context::Context;
use crate::relay::controls::{Controls, Effect};
use crate::relay::guest::{Credential, Guest};
use crate::relay::line::Line;
use crate::relay::member::{Event, Member};
use crate::relay::policy;
use crate::transport::ConnectionId;
use crate::wire::{Intent, RelayMessage, Welcome};

impl Room {
    pub(in crate::relay) fn admit(
        &mut self,
        context: &mut Context,
        guest: &Guest,
    ) -> Result<(), Refusal> {
        let &Guest { connection, address, connected_at, ref hello, credential, .. } = guest;
        let now = context.now;
        let started = self.has_started();
        // A system goes on sending the hello of a process that has died, and it can arrive after its heir's.
        let is_resumed = hello.visit.is_some_and(|visit| visit.incarnation.is_some());
        let newcomer = guest.member_in(self.info.id).filter(|_| !is_resumed);
        let heir = newcomer.and_then(|id| self.seating.members.get(&id));
        if heir.is_some_and(|heir| heir.connected_at > connected_at) {
            return Err(Refusal::Replaced);
        }
        self.check_role(guest)?;
        let (holder, is_new_process) = self.seating.admit(context, &self.info, guest)?;
        if !self.seating.members[&holder.member].is_spectator() {
            self.note_lobby_changed(now);
        }
        if is_new_process && !started {
            self.restore_setup(context, holder.member, &hello.intent);
        }
        let token = (credential != Credential::Key)
            .then(|| context.secret.token(self.info.id, holder.member));
        let (relay, is_hosted) = (context.signer.key(), context.duty.is_hosting());
        let lobby = self.lobby(context);
        let welcome =
            Welcome { token, relay, is_hosted, incarnation: holder.incarnation, lobby, started };
        let spectators: Vec<_> =
            self.seating.members.values().filter_map(Member::as_spectator).collect();

        let member = self.seating.members.get_mut(&holder.member).expect("it was just admitted");
        member.connected_at = connected_at;
        member.backing.renew(hello.visit.map(|visit| visit.pledge).unwrap_or_default());
        if let Stage::Playing(play) = &mut self.stage {
            play.steward.note_change();
        }
        let line = Line::new(connection, hello.datagram_bytes as usize, now);
        if let Some(older) = member.connect(line, address, now) {
            self.connections.remove(&older.connection);
            if is_new_process {
                context.refuse(older.connection, Refusal::Replaced);
            } else {
                context.close(older.connection);
            }
        }
        if is_new_process && started {
            member.asking_since = None;
            member.on(Event::NeedsState);
        }
        member.may_send_hash_log = !is_new_process && member.is_player();
        member.is_copy = false;
        member.send(context, &RelayMessage::Welcome(Box::new(welcome)));
        for spectator in spectators {
            member.send(context, &RelayMessage::SpectatorCame(spectator));
        }
        let seatless = if member.is_referee() { "the referee" } else { "a spectator" };
        let place = member.seats.first().map_or(seatless.into(), |seat| seat.to_string());
        context.log(&self.info.name, format!("connection {connection} is {place}"));
        self.connections.insert(connection, holder.member);
        // A peer may be back before its old connection is seen to have ended.
        self.transfers.connection_lost(holder.member);
        Ok(())
    }

    /// Refuses a guest that may not be the referee, and would become that.
    fn check_role(&self, guest: &Guest) -> Result<(), Refusal> {
        let (roster, visit) = (self.seating.roster(), guest.hello.visit);
        let member = guest.member_in(self.info.id).and_then(|id| self.seating.members.get(&id));
        if let Some(member) = member {
            // A player may have been given the referee's identity, and so be the same member.
            let is_other =
                guest.ticket().is_some() && member.is_referee() != guest.hello.is_referee;
            return if is_other { Err(Refusal::NotReferee) } else { Ok(()) };
        }
        if !guest.hello.is_referee {
            return Ok(());
        }
        let is_maker = self.seating.members.is_empty()
            && !self.has_started()
            && guest.hello.intent != Intent::Join;
        if !policy::may_referee(guest, is_maker) {
            return Err(Refusal::NotReferee);
        }
        // Any later state rests on the players' word. One that has been here before has its own.
        match &self.stage {
            Stage::Playing(play)
                if roster.referee.is_none()
                    && visit.is_none()
                    && play.sealer.first_ledger().is_none() =>
            {
                Err(Refusal::TooLateToReferee)
            }
            _ => Ok(()),
        }
    }

    /// Only peers hold the setup. If it went with the owner's last process, the one that the new
    /// process brings takes its place.
    fn restore_setup(&mut self, context: &mut Context, sender: MemberId, intent: &Intent) {
        let Some(spec) = intent.spec() else { return };
        let may_hold_it = |it: &Member| it.id() != sender && !self.transfers.lacks_setup(it.id());
        let mut holders = self.seating.players().chain(self.seating.referee());
        let is_lost = !holders.any(may_hold_it);
        drop(holders);
        if self.seating.is_owner(sender) && is_lost {
            let Self { info, seating, .. } = self;
            let mut controls = Controls { context, info, seating, play: None, sender };
            let replaced =
                controls.replace_setup(spec.setup, spec.opening, spec.saved_names.clone());
            if let Ok(Effect::SetupChanged) = replaced {
                self.transfers.restart_downloads(context.now);
            }
        }
    }

    pub(in crate::relay) fn connection_lost(
        &mut self,
        context: &mut Context,
        connection: ConnectionId,
    ) {
        let Some(id) = self.connections.remove(&connection) else { return };
        let Some(member) = self.seating.members.get_mut(&id) else { return };
        member.connection_lost();
        self.transfers.connection_lost(id);
        if member.is_spectator() {
            self.seating.remove(context, id);
        } else if !self.has_started() {
            self.seating.remove_absent(context, self.info.options.drop_timeout());
            self.note_lobby_changed(context.now);
        }
    }
}
