//! What players may do outside the simulation: chat, lobby settings, kick, pause and speed.

use super::context::Context;
use super::member::Readiness;
use super::policy;
use super::sealer::Sealer;
use super::seating::Seating;
use crate::ids::MemberId;
use crate::refusal::Limited;
use crate::seat::{Seat, SeatSet, SeatStatus};
use crate::text::{InvalidValue, ensure};
use crate::wire::{
    BlobInfo, Claim, Control, Message, Opening, RelayMessage, Removal, RoomInfo, Tempo,
};

/// The parts of a room that one member's control may touch.
pub(super) struct Controls<'a> {
    pub(super) context: &'a mut Context,
    pub(super) info: &'a mut RoomInfo,
    pub(super) seating: &'a mut Seating,
    /// None in the lobby.
    pub(super) sealer: Option<&'a mut Sealer>,
    pub(super) sender: MemberId,
}

/// What is left for the room to do.
pub(super) enum Effect {
    None,
    LobbyChanged,
    SetupChanged,
    Start,
}

/// An error tells the sender why not.
type Outcome = Result<Effect, InvalidValue>;

impl Controls<'_> {
    pub(super) fn carry_out(mut self, control: Control) -> Outcome {
        match control {
            Control::Say(message) => self.say(message),
            Control::Describe(claim) => self.describe(&claim),
            Control::SetSetup(setup) => self.set_setup(setup),
            Control::Start => self.start(),
            Control::Kick(seat) => self.kick(seat),
            Control::Adopt(seat) => self.adopt(seat),
            Control::Pause(paused) => self.pause(paused),
            Control::Speed(percent) => self.set_speed(percent),
        }
    }

    fn say(&mut self, mut message: Message) -> Outcome {
        message.check()?;
        let seats = self.seats();
        if !message.from.is_some_and(|seat| seats.contains(seat)) {
            message.from = seats.first();
        }
        let to = message.to;
        let message = RelayMessage::Message(message);
        for member in self.seating.members.values_mut() {
            if member.id() == self.sender || policy::may_hear(member, to, !seats.is_empty()) {
                member.send(self.context, &message);
            }
        }
        Ok(Effect::None)
    }

    fn describe(&mut self, claim: &Claim) -> Outcome {
        self.in_lobby("change a seat")?;
        let Some(seat) = claim.seat.filter(|&seat| self.seats().contains(seat)) else {
            return Err(InvalidValue::new("that seat is not yours"));
        };
        claim.check()?;
        self.seating.describe(seat, claim);
        Ok(Effect::LobbyChanged)
    }

    fn set_setup(&mut self, setup: BlobInfo) -> Outcome {
        self.by_owner("change the setup")?;
        self.in_lobby("change the setup")?;
        ensure(setup.bytes > 0, || "the setup is empty".into())?;
        Limited::SnapshotBytes
            .check(setup.bytes, self.context.limits.blob_bytes())
            .map_err(|refusal| InvalidValue::new(refusal.to_string()))?;
        if self.info.setup == setup {
            return Ok(Effect::LobbyChanged);
        }
        self.info.setup = setup;
        self.info.opening = Opening::at_start(self.info.options.tick_rate);
        for member in self.seating.members.values_mut() {
            member.readiness = Readiness::NoSetup;
        }
        Ok(Effect::SetupChanged)
    }

    fn start(&self) -> Outcome {
        self.by_owner("start the match")?;
        self.in_lobby("start the match")?;
        // Asking to start says that the owner is ready.
        let mut ready = self.seating.ready_seats();
        ready.extend(self.seats().iter());
        match self.seating.roster().taken_seats().iter().find(|&seat| !ready.contains(seat)) {
            Some(seat) => Err(InvalidValue::new(format!("{seat} is not ready"))),
            None => Ok(Effect::Start),
        }
    }

    fn kick(&mut self, seat: Seat) -> Outcome {
        self.by_owner("kick")?;
        let holder = self.seating.roster().holder(seat);
        let Some(target) = holder.filter(|holder| holder.member != self.sender) else {
            return Err(InvalidValue::new(format!("no other player has {seat}")));
        };
        self.context.log(&self.info.name, format!("{seat} was kicked"));
        self.seating.remove_for_good(self.context, target.member, Removal::Kicked);
        Ok(Effect::LobbyChanged)
    }

    fn adopt(&mut self, seat: Seat) -> Outcome {
        self.by_owner("take over a seat")?;
        let Some(record) = self.seating.roster().seats.get(seat.index()) else {
            return Err(InvalidValue::new(format!("the room has no {seat}")));
        };
        if let Some(holder) = record.holder
            && holder.member != self.sender
        {
            ensure(record.info.status == SeatStatus::Dropped, || format!("{seat} has a player"))?;
            self.seating.remove_for_good(self.context, holder.member, Removal::Replaced);
        }
        self.seating.hand_over(seat, self.sender);
        Ok(Effect::LobbyChanged)
    }

    fn pause(&mut self, paused: bool) -> Outcome {
        let sender = self.seating.members.get(&self.sender);
        if !sender
            .is_some_and(|it| policy::may_pause(it, self.seating.roster(), &self.info.options))
        {
            self.by_owner("pause or resume")?;
        }
        let by = if paused { self.seats().first() } else { None };
        let now = self.context.now;
        self.in_match()?.set_paused(by, now);
        Ok(Effect::None)
    }

    fn set_speed(&mut self, percent: u32) -> Outcome {
        self.by_owner("set the speed")?;
        Tempo::check_speed(percent)?;
        self.in_match()?.set_speed(percent);
        Ok(Effect::None)
    }

    /// The sender's.
    fn seats(&self) -> SeatSet {
        self.seating.roster().seats_of(self.sender)
    }

    fn by_owner(&self, what: &str) -> Result<(), InvalidValue> {
        ensure(self.seating.is_owner(self.sender), || format!("only the room's owner can {what}"))
    }

    fn in_lobby(&self, what: &str) -> Result<(), InvalidValue> {
        ensure(self.sealer.is_none(), || format!("it is too late to {what}: the match has started"))
    }

    fn in_match(&mut self) -> Result<&mut Sealer, InvalidValue> {
        self.sealer.as_deref_mut().ok_or_else(|| InvalidValue::new("the match has not started"))
    }
}
