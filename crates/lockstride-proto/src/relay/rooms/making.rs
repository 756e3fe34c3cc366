//! The room of a newcomer, who names it: found, or made.

use super::{Rooms, Slot};
use crate::ids::{RoomFamily, RoomId};
use crate::refusal::{Limited, Refusal};
use crate::relay::context::Context;
use crate::relay::guest::Guest;
use crate::relay::names::Origin;
use crate::relay::room::Room;
use crate::transport::Address;
use crate::wire::{Hello, Intent, MAX_COMMAND_BYTES, RoomInfo, RoomSpec};

impl Rooms {
    pub(super) fn find_or_make(
        &mut self,
        context: &mut Context,
        guest: &Guest,
    ) -> Result<RoomId, Refusal> {
        let &Guest { ref hello, address, .. } = guest;
        let found = self.names.lock().find(&hello.room);
        if found.is_none() {
            guest.admission.allows_newcomer(hello)?;
        }
        match (&hello.intent, found) {
            (Intent::Create(_), Some(_)) => Err(Refusal::RoomExists),
            (_, Some(id)) => Ok(id),
            (Intent::Join, None) => Err(Refusal::NoSuchRoom),
            // A player's machine makes no room for a stranger.
            (_, None) if context.duty.is_hosting() && address != Address::OWN => {
                Err(Refusal::NoSuchRoom)
            }
            (_, None) if self.refuses_new_rooms => Err(Refusal::Draining),
            (
                Intent::Create(spec) | Intent::JoinOrCreate(spec) | Intent::QuickMatch(spec),
                None,
            ) => {
                let family = self.new_family(context, &hello.room);
                let info = describe_room(context, family, hello, spec)?;
                let id = info.id;
                let room = Room::new(info, context.now);
                self.add(context, id, Slot::Open(Box::new(room)), address)?;
                self.names.lock().add(context.now, &hello.room, id, Origin::Made);
                context.log(&hello.room, format!("made for {:?}", hello.identity.game));
                Ok(id)
            }
        }
    }

    /// The start of a new room's id: the one that a host's name spells out, or any that is free.
    fn new_family(&self, context: &mut Context, name: &str) -> RoomFamily {
        loop {
            let random = RoomFamily::new(context.random(), context.signer.key());
            if context.shard.is_home_of(random) && self.entries.range(random.ids()).next().is_none()
            {
                return context.secret.family_named(name).unwrap_or(random);
            }
        }
    }
}

fn describe_room(
    context: &mut Context,
    family: RoomFamily,
    hello: &Hello,
    spec: &RoomSpec,
) -> Result<RoomInfo, Refusal> {
    Limited::Players.check(spec.options.seats.into(), context.limits.players_per_room)?;
    Limited::SnapshotBytes.check(spec.setup.bytes, context.limits.blob_bytes())?;
    let id = RoomId::new(family, context.random());
    let info = RoomInfo {
        id,
        name: hello.room.clone(),
        identity: hello.identity.clone(),
        options: spec.options.clone(),
        seed: spec.seed.unwrap_or_else(|| u64::from_le_bytes(context.random())),
        setup: spec.setup,
        opening: spec.opening,
        saved_names: spec.saved_names.clone(),
        command_bytes: context.limits.command_bytes.min(MAX_COMMAND_BYTES),
        password: hello.password.as_ref().map(|text| RoomInfo::hash_password(id, text)),
    };
    info.check()?;
    Ok(info)
}
