//! What players may do outside the simulation: chat, lobby settings, kick, pause and speed.

use super::context::Context;
use super::room::Room;
use crate::refusal::Limited;
use crate::seat::{Seat, SeatSet, SeatStatus};
use crate::text::{InvalidValue, ensure};
use crate::wire::{
    Audience, Bar, BlobInfo, Claim, Control, MemberId, Message, Opening, Reply, Tempo,
};

type Verdict = Result<(), InvalidValue>;

impl Room {
    /// Carries out a control, or tells its sender why not.
    pub(super) fn obey(&mut self, context: &mut Context, id: MemberId, control: Control) {
        let seats = self.seating.roster.seats_of(id);
        let changes_lobby = !matches!(control, Control::Say(_));
        let verdict = match control {
            Control::Say(message) => self.pass_on(context, id, seats, message),
            Control::Describe(claim) => self.describe(seats, claim),
            Control::SetSetup(setup) => self.set_setup(context, id, setup),
            Control::Start => self.start_by_hand(context, id),
            Control::Kick(seat) => self.kick(context, id, seat),
            Control::Adopt(seat) => self.adopt(context, id, seat),
            Control::Pause(paused) => self.pause(context, id, seats, paused),
            Control::Speed(percent) => self.set_speed(id, percent),
        };
        match (verdict, self.seating.members.get_mut(&id)) {
            (Err(reason), Some(member)) => {
                member.reply(context, &Reply::Denied(reason.to_string()))
            }
            _ if changes_lobby => self.touch_lobby(context.now),
            _ => {}
        }
    }

    fn pass_on(
        &mut self,
        context: &mut Context,
        sender: MemberId,
        seats: SeatSet,
        mut message: Message,
    ) -> Verdict {
        message.check()?;
        message.from = message.from.filter(|&seat| seats.contains(seat)).or(seats.first());
        let (to, is_from_player) = (message.to, message.from.is_some());
        let reply = Reply::Message(message);
        for member in self.seating.members.values_mut() {
            // Spectators see the whole map, so players never hear from them.
            let hears = match to {
                Audience::Everyone => is_from_player || !member.is_player(),
                Audience::Seats(seats) => is_from_player && member.seats.intersects(seats),
            };
            if hears || member.id() == sender {
                member.reply(context, &reply);
            }
        }
        Ok(())
    }

    fn describe(&mut self, held: SeatSet, claim: Claim) -> Verdict {
        self.in_lobby("change a seat")?;
        let seat = claim.seat.filter(|&seat| held.contains(seat));
        let seat = seat.ok_or_else(|| InvalidValue::new("that seat is not yours"))?;
        claim.check()?;
        let info = &mut self.seating.roster.seats[seat.index()].info;
        (info.name, info.settings) = (claim.name, claim.settings);
        Ok(())
    }

    fn set_setup(&mut self, context: &Context, id: MemberId, setup: BlobInfo) -> Verdict {
        self.by_owner(id, "change the setup")?;
        self.in_lobby("change the setup")?;
        let fits = Limited::SnapshotBytes.check(setup.bytes, context.limits.blob_bytes());
        ensure(setup.bytes > 0, || "the setup is empty".into())?;
        fits.map_err(|refusal| InvalidValue::new(refusal.to_string()))?;
        if self.charter.setup != setup {
            self.charter.setup = setup;
            self.charter.opening = Opening::at_start(self.charter.options.tick_rate);
            self.seating.members.values_mut().for_each(|member| member.has_setup = false);
            self.transfers.restart(context.now);
        }
        Ok(())
    }

    fn start_by_hand(&mut self, context: &mut Context, id: MemberId) -> Verdict {
        self.by_owner(id, "start the match")?;
        self.in_lobby("start the match")?;
        let ready = self.ready_seats();
        // Asking to start says that the owner is ready.
        let is_owners =
            |seat| self.seating.roster.holder(seat).is_some_and(|held| held.member == id);
        let waited_for = self
            .seating
            .taken_seats()
            .iter()
            .find(|&seat| !ready.contains(seat) && !is_owners(seat));
        if let Some(seat) = waited_for {
            return Err(InvalidValue::new(format!("{seat} is not ready")));
        }
        self.start(context);
        Ok(())
    }

    fn kick(&mut self, context: &mut Context, id: MemberId, seat: Seat) -> Verdict {
        self.by_owner(id, "kick")?;
        let target = self.seating.roster.holder(seat).map(|holder| holder.member);
        let target = target.filter(|&target| target != id);
        let target =
            target.ok_or_else(|| InvalidValue::new(format!("no other player has {seat}")))?;
        context.log(self.name(), format!("{seat} was kicked"));
        self.seating.remove(context, target, Some(Bar::Kicked));
        Ok(())
    }

    fn adopt(&mut self, context: &mut Context, id: MemberId, seat: Seat) -> Verdict {
        self.by_owner(id, "take over a seat")?;
        let record = self.seating.roster.seats.get(seat.index());
        let record = record.ok_or_else(|| InvalidValue::new(format!("the room has no {seat}")))?;
        match record.holder {
            Some(holder) if holder.member == id => return Ok(()),
            Some(holder) => {
                ensure(record.info.status == SeatStatus::Dropped, || {
                    format!("{seat} has a player")
                })?;
                self.seating.remove(context, holder.member, Some(Bar::Replaced));
            }
            None => {}
        }
        self.seating.hand_over(seat, id);
        Ok(())
    }

    fn pause(&mut self, context: &Context, id: MemberId, seats: SeatSet, paused: bool) -> Verdict {
        let playing = self.seating.roster.seats_with(SeatStatus::Playing);
        if !(self.charter.options.players_may_pause && seats.intersects(playing)) {
            self.by_owner(id, "pause or resume")?;
        }
        let play = self.play.as_mut().ok_or_else(not_started)?;
        play.set_paused(seats.first().filter(|_| paused), context.now);
        Ok(())
    }

    fn set_speed(&mut self, id: MemberId, percent: u32) -> Verdict {
        self.by_owner(id, "set the speed")?;
        Tempo::check_speed(percent)?;
        self.play.as_mut().ok_or_else(not_started)?.set_speed(percent);
        Ok(())
    }

    fn by_owner(&self, id: MemberId, what: &str) -> Verdict {
        ensure(self.seating.is_owner(id), || format!("only the room's owner can {what}"))
    }

    fn in_lobby(&self, what: &str) -> Verdict {
        ensure(!self.has_started(), || format!("it is too late to {what}: the match has started"))
    }
}

fn not_started() -> InvalidValue {
    InvalidValue::new("the match has not started")
}
