//! From a hello to a room: finding it, making it, or starting to gather it.

use super::gathering::Gathering;
use super::room::Room;
use super::{Relay, Stage};
use crate::refusal::{Limited, Refusal};
use crate::transport::{Address, ConnectionId};
use crate::wire::{Charter, Hello, Intent, MAX_COMMAND_BYTES, RoomId, RoomSpec};

impl Relay {
    pub(super) fn greet(
        &mut self,
        id: ConnectionId,
        address: Address,
        message: &[u8],
    ) -> Result<(), Refusal> {
        let hello = Hello::decode(message)?;
        let room = self.room_for(&hello, address)?;
        self.enter(room, id, address, hello)
    }

    /// Opens the room that was handed back, and lets in everyone who waited for it.
    pub(super) fn end_gathering(&mut self, id: RoomId) {
        let Some(site) = self.remove_site(id) else { return };
        let Stage::Gathering(gathering) = site.stage else { return };
        let (room, guests) = gathering.finish(&mut self.context);
        let opened = room
            .ok_or(Refusal::MatchGone)
            .and_then(|room| self.add_site(id, Stage::Open(Box::new(room)), site.maker));
        for (connection, address, hello) in guests {
            let entered = opened.clone().and_then(|()| self.enter(id, connection, address, hello));
            if let Err(refusal) = entered {
                self.context.refuse(connection, refusal);
            }
        }
    }

    fn room_for(&mut self, hello: &Hello, address: Address) -> Result<RoomId, Refusal> {
        if let Some(visit) = hello.visit {
            let token = visit.token;
            if !self.context.secret.made_token(&token) {
                return Err(Refusal::WrongToken);
            }
            if !self.sites.contains_key(&token.room) {
                let gathering = Gathering::new(token.room, self.context.now);
                self.add_site(token.room, Stage::Gathering(Box::new(gathering)), address)?;
            }
            return Ok(token.room);
        }
        match (&hello.intent, self.names.get(&hello.room)) {
            (Intent::Create(_), Some(_)) => Err(Refusal::RoomExists),
            (_, Some(&room)) => Ok(room),
            (Intent::Join, None) => Err(Refusal::NoSuchRoom),
            (Intent::Create(spec) | Intent::JoinOrCreate(spec), None) => {
                self.create(hello, spec, address)
            }
        }
    }

    fn create(
        &mut self,
        hello: &Hello,
        spec: &RoomSpec,
        maker: Address,
    ) -> Result<RoomId, Refusal> {
        if self.draining {
            return Err(Refusal::Draining);
        }
        let context = &mut self.context;
        Limited::Players.check(spec.options.seats.into(), context.limits.players_per_room)?;
        Limited::SnapshotBytes.check(spec.setup.bytes, context.limits.blob_bytes())?;
        let room = RoomId(context.random());
        let charter = Charter {
            room,
            name: hello.room.clone(),
            identity: hello.identity.clone(),
            options: spec.options.clone(),
            seed: spec.seed.unwrap_or_else(|| u64::from_le_bytes(context.random())),
            setup: spec.setup,
            opening: spec.opening,
            command_bytes: context.limits.command_bytes.min(MAX_COMMAND_BYTES),
            password: hello.password.as_ref().map(|text| context.secret.password(room, text)),
        };
        charter.check()?;
        let lobby = Room::new(charter, context.now);
        self.add_site(room, Stage::Open(Box::new(lobby)), maker)?;
        self.context.log(&hello.room, format!("made for {:?}", hello.identity.game));
        Ok(room)
    }

    fn enter(
        &mut self,
        room: RoomId,
        id: ConnectionId,
        address: Address,
        hello: Hello,
    ) -> Result<(), Refusal> {
        let now = self.context.now;
        self.wake_at(room, now);
        match &mut self.sites.get_mut(&room).ok_or(Refusal::NoSuchRoom)?.stage {
            Stage::Gathering(gathering) => gathering.add(&mut self.context, id, address, hello)?,
            Stage::Open(room) => {
                room.check_identity(&hello.identity)?;
                // A token shows that its holder once knew the password.
                if let (Some(expected), None) = (room.password(), hello.visit) {
                    let given = hello.password.as_deref().unwrap_or_default();
                    let is_right = self.context.secret.is_password(room.id(), given, &expected);
                    self.gate.try_password(address, is_right, now, &self.context.limits)?;
                }
                room.admit(&mut self.context, id, hello)?;
            }
        }
        if let Some(connection) = self.connections.get_mut(&id) {
            (connection.room, connection.heard_at) = (Some(room), now);
        }
        Ok(())
    }
}
