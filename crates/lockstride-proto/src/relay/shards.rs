//! One relay as several, each with some of the rooms, so that threads can run them side by side.
//!
//! The shards share the limits and the rooms' names. A connection starts on any, and moves to the
//! one that has the room that it asks for.

use std::time::Duration;

use super::Relay;
use super::admission::Admission;
use super::connections::Connections;
use super::guest::{Credential, Guest};
use super::matching;
use super::room::Room;
use super::shared::Shard;
use crate::refusal::Refusal;
use crate::transport::{Address, ConnectionId};
use crate::wire::{Answer, Greeting, Hello, Question, RelayMessage};

#[doc(hidden)]
impl Relay {
    /// Splits a relay that has had no connection yet. All its shards must be given the same clock.
    pub fn into_shards(mut self, count: usize) -> Vec<Self> {
        assert!(count > 0 && !self.context.duty.is_hosting(), "such a relay can't be split");
        self.context.shard = Shard { index: 0, count };
        let sibling = |index| Self {
            context: self.context.for_shard(index),
            connections: Connections::default(),
            rooms: self.rooms.for_shard(),
            sweep_at: self.sweep_at,
        };
        let mut shards: Vec<_> = (1..count).map(sibling).collect();
        shards.insert(0, self);
        shards
    }

    /// Whether this connection's stream messages are for [`Relay::greet_among`].
    pub fn is_in_no_room(&mut self, id: ConnectionId) -> bool {
        self.connections.get_mut(id).is_some_and(|connection| connection.room.is_none())
    }

    /// Takes a stream message of a connection that is in no room, and belongs to `shards[at]`. Says
    /// which shard has the connection now. Any of them may have output.
    pub fn greet_among(
        shards: &mut [&mut Self],
        mut at: usize,
        now: Duration,
        id: ConnectionId,
        message: &[u8],
    ) -> usize {
        shards.iter_mut().for_each(|shard| shard.context.set_time(now));
        if let Err(refusal) = greet(shards, &mut at, id, message) {
            shards[at].context.refuse(id, refusal);
        }
        shards[at].forget_closed();
        at
    }
}

/// Answers a question, or leads a hello to its room. `at` follows the connection.
fn greet(
    shards: &mut [&mut Relay],
    at: &mut usize,
    id: ConnectionId,
    message: &[u8],
) -> Result<(), Refusal> {
    let Relay { context, connections, .. } = &mut *shards[*at];
    let Some(connection) = connections.get_mut(id) else { return Ok(()) };
    context.metrics.bytes_received += message.len() as u64;
    connection.hear(context.now, message)?;
    let greeting = Greeting::decode(message)?;
    connection.spend_question(context.now)?;
    let address = connection.address;

    match greeting {
        Greeting::Ask(question) => {
            // Hellos are told apart by this, and one may follow long after its connection was made.
            connection.connected_at = context.now;
            let answer = answer(shards, address, question);
            shards[*at].context.send_message(id, &RelayMessage::Answer(answer));
            Ok(())
        }
        Greeting::Hello(mut hello) => {
            hello.datagram_bytes = hello.datagram_bytes.min(connection.datagram_bytes);
            let mut guest = Guest {
                connection: id,
                address,
                connected_at: connection.connected_at,
                admission: Admission::of(context, &mut hello)?,
                credential: Credential::of(context, &hello)?,
                hello: *hello,
            };
            let found = matching::best_fit(listed(shards), &shards[*at].context, &guest);
            matching::settle(&mut shards[*at].context, &mut guest, found);
            let home = shard_for(shards, &guest.hello);
            if let Some(connection) = shards[*at].connections.take(id) {
                shards[home].connections.put(id, connection);
            }
            *at = home;
            let Relay { context, connections, rooms, .. } = &mut *shards[home];
            rooms.greet(context, connections, guest)
        }
    }
}

fn answer(shards: &mut [&mut Relay], from: Address, question: Question) -> Answer {
    let Relay { context, rooms, .. } = &*shards[0];
    match question {
        Question::Where { room, member, term, lead } => {
            let home = context.shard.home_of(room.family());
            let Relay { context, rooms, .. } = &mut *shards[home];
            rooms.answer(context, from, (room, member, term), lead)
        }
        Question::Rooms(search) => Answer::Rooms(matching::page(listed(shards), &search)),
        Question::Ping => Answer::Pong { refusal: rooms.refusal_of_new_rooms(context) },
    }
}

fn listed<'a>(shards: &'a [&mut Relay]) -> impl Iterator<Item = &'a Room> {
    shards.iter().flat_map(|shard| shard.rooms.listed(&shard.context))
}

/// The shard that has the hello's room, or is to make it: the one with the fewest rooms.
fn shard_for(shards: &[&mut Relay], hello: &Hello) -> usize {
    let Relay { context, rooms, .. } = &*shards[0];
    let family = match hello.visit {
        Some(visit) => Some(visit.room.family()),
        None => rooms.family_named(context, &hello.room),
    };
    match family {
        Some(family) => context.shard.home_of(family),
        None => (0..shards.len()).min_by_key(|&shard| shards[shard].rooms.count()).unwrap_or(0),
    }
}
