//! What players may do outside the simulation: chat, lobby settings, kick, pause and speed.

use super::context::Context;
use super::member::Readiness;
use super::play::Play;
use super::policy;
use super::seating::Seating;
use crate::ids::MemberId;
use crate::refusal::Limited;
use crate::seat::{Seat, SeatSet, SeatStatus};
use crate::text::{InvalidValue, ensure};
use crate::wire::{
    BlobInfo, Claim, Control, Message, Opening, RelayMessage, Removal, RoomInfo, Target, Tempo,
};

/// The parts of a room that one member's control may touch.
pub(super) struct Controls<'a> {
    pub(super) context: &'a mut Context,
    pub(super) info: &'a mut RoomInfo,
    pub(super) seating: &'a mut Seating,
    /// None in the lobby.
    pub(super) play: Option<&'a mut Play>,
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
            Control::Kick(target) => self.kick(target),
            Control::Ban(target) => self.ban(target),
            Control::Adopt(seat) => self.adopt(seat),
            Control::Pause(true) => self.pause(),
            Control::Pause(false) => self.resume(),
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
        // A player with a ticket keeps the name that it came in with.
        let info = &self.seating.roster().seats[seat.index()].info;
        let name = if info.identity.is_some() { &info.name } else { &claim.name };
        self.seating.describe(seat, &Claim { name: name.clone(), ..claim.clone() });
        Ok(Effect::LobbyChanged)
    }

    fn set_setup(&mut self, setup: BlobInfo) -> Outcome {
        self.by_owner("change the setup")?;
        self.in_lobby("change the setup")?;
        self.replace_setup(setup, Opening::at_start(self.info.options.tick_rate), Vec::new())
    }

    pub(super) fn replace_setup(
        &mut self,
        setup: BlobInfo,
        opening: Opening,
        saved_names: Vec<String>,
    ) -> Outcome {
        ensure(setup.bytes > 0, || "the setup is empty".into())?;
        Limited::SnapshotBytes
            .check(setup.bytes, self.context.limits.blob_bytes())
            .map_err(|refusal| InvalidValue::new(refusal.to_string()))?;
        if self.info.setup == setup {
            return Ok(Effect::LobbyChanged);
        }
        let info = RoomInfo { setup, opening, saved_names, ..self.info.clone() };
        info.check()?;
        *self.info = info;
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

    fn kick(&mut self, target: Target) -> Outcome {
        self.by_owner("kick")?;
        let id = self.find(target)?;
        let whom = match target {
            Target::Seat(seat) => seat.to_string(),
            Target::Spectator(_) => "a spectator".into(),
        };
        self.context.log(&self.info.name, format!("{whom} was kicked"));
        self.seating.remove_for_good(self.context, id, Removal::Kicked);
        Ok(Effect::LobbyChanged)
    }

    fn ban(&mut self, target: Target) -> Outcome {
        self.by_owner("kick")?;
        let member = self.seating.members.get(&self.find(target)?);
        let Some(address) = member.and_then(|member| member.address) else {
            return Err(InvalidValue::new("the relay doesn't know that player's address"));
        };
        self.kick(target)?;
        self.seating.ban(self.context, self.info.id, address);
        Ok(Effect::LobbyChanged)
    }

    /// An adopted seat stands for the player that it was adopted from.
    fn find(&self, target: Target) -> Result<MemberId, InvalidValue> {
        match target {
            Target::Seat(seat) => {
                let roster = self.seating.roster();
                let players = [roster.holder(seat), roster.lender(seat)].into_iter().flatten();
                let other = players.map(|player| player.member).find(|&id| id != self.sender);
                other.ok_or_else(|| InvalidValue::new(format!("no other player has {seat}")))
            }
            Target::Spectator(spectator) => match self.seating.members.get(&spectator.0) {
                Some(member) if member.is_spectator() => Ok(member.id()),
                _ => Err(InvalidValue::new("that spectator is not in the room")),
            },
        }
    }

    fn adopt(&mut self, seat: Seat) -> Outcome {
        self.by_owner("take over a seat")?;
        let Some(record) = self.seating.roster().seats.get(seat.index()) else {
            return Err(InvalidValue::new(format!("the room has no {seat}")));
        };
        if let Some(player) = record.holder.and_then(|it| self.seating.members.get(&it.member))
            && player.id() != self.sender
        {
            let may_lend = policy::may_lend(player, record.info.status, self.context.now);
            ensure(may_lend, || format!("{seat} has a player"))?;
            self.seating.lend(self.context, seat);
        }
        self.seating.hand_over(seat, self.sender);
        Ok(Effect::LobbyChanged)
    }

    fn pause(&mut self) -> Outcome {
        self.may_pause()?;
        let (seats, roster) = (self.seats(), self.seating.roster());
        let playing = seats.iter().find(|&seat| roster.status(seat) == SeatStatus::Playing);
        let by = playing.or(seats.first()).expect("only a player may pause");
        let play = self.play.as_deref_mut().ok_or_else(not_started)?;
        play.pauses.begin(self.context.now, by, self.seating, &mut play.sealer)?;
        Ok(Effect::None)
    }

    fn resume(&mut self) -> Outcome {
        let now = self.context.now;
        let (members, roster) = (&self.seating.members, self.seating.roster());
        let by = self.play.as_ref().and_then(|play| play.sealer.paused_by());
        let pauser = by.and_then(|seat| members.get(&roster.holder(seat)?.member));
        let is_abandoned = by.is_some()
            && members.get(&self.sender).is_some_and(|sender| {
                policy::may_end_pause_of(sender, pauser, roster, &self.info.options, now)
            });
        if !is_abandoned {
            self.may_pause()?;
        }
        let play = self.play.as_deref_mut().ok_or_else(not_started)?;
        play.pauses.end(now, self.seating, &mut play.sealer);
        Ok(Effect::None)
    }

    fn may_pause(&mut self) -> Result<(), InvalidValue> {
        self.in_match()?;
        let (roster, options) = (self.seating.roster(), &self.info.options);
        let may_pause = self.seating.members.get(&self.sender).is_some_and(|sender| {
            let is_alone = sender.is_player() && self.seating.roster().has_one_peer();
            is_alone || policy::may_pause(sender, roster, options)
        });
        ensure(may_pause, || match (options.players_may_pause, options.owner_powers) {
            (true, _) => "only those who play can pause or resume".into(),
            (false, true) => "only the room's owner can pause or resume".into(),
            (false, false) => "nobody can pause or resume in this room".into(),
        })
    }

    fn set_speed(&mut self, percent: u32) -> Outcome {
        self.by_owner("set the speed")?;
        Tempo::check_speed(percent)?;
        self.in_match()?.sealer.set_speed(percent);
        Ok(Effect::None)
    }

    /// The sender's.
    fn seats(&self) -> SeatSet {
        self.seating.roster().seats_of(self.sender)
    }

    fn by_owner(&self, what: &str) -> Result<(), InvalidValue> {
        ensure(self.info.options.owner_powers, || format!("nobody can {what} in this room"))?;
        ensure(self.seating.is_owner(self.sender), || format!("only the room's owner can {what}"))
    }

    fn in_lobby(&self, what: &str) -> Result<(), InvalidValue> {
        ensure(self.play.is_none(), || format!("it is too late to {what}: the match has started"))
    }

    fn in_match(&mut self) -> Result<&mut Play, InvalidValue> {
        self.play.as_deref_mut().ok_or_else(not_started)
    }
}

fn not_started() -> InvalidValue {
    InvalidValue::new("the match has not started")
}
