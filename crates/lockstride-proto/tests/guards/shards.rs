//! A relay that is split into shards is still one relay.

use std::time::Duration;

use lockstride_proto::{
    Address, ConnectionId, Limited, ListenerEvent, Peer, PeerConfig, PeerError, PeerOutput,
    Refusal, Relay, RelayLimits, RelayMetrics, RelayOutput, RelaySecret, TransportEvent,
};

use crate::player;
use crate::stage::{limits, seats};

const SHARDS: usize = 3;
const NOW: Duration = Duration::ZERO;

struct Split {
    shards: Vec<Relay>,
    connections: u64,
}

impl Split {
    fn new(limits: RelayLimits) -> Self {
        let relay = Relay::new(RelaySecret::from_bytes([1; 32]), [0; 32], limits);
        Self { shards: relay.into_shards(SHARDS), connections: 0 }
    }

    /// Has a new peer join or make this room, and says on which shard it is then. Each connection
    /// starts on another shard than the last.
    fn enter(&mut self, room: &str, address: u128) -> Result<usize, Refusal> {
        self.connections += 1;
        let (id, mut at) = (ConnectionId(self.connections), self.connections as usize % SHARDS);
        let config = PeerConfig { room: room.into(), ..player::config(&seats(8)) };
        let mut peer = Peer::new(config).unwrap();
        peer.advance(NOW);
        peer.handle(NOW, TransportEvent::Connected);
        self.shards[at].handle(NOW, ListenerEvent::Connected(id, Address(address)));
        while let Some(output) = peer.poll_output() {
            if let PeerOutput::Send(_, hello) = output {
                let mut shards: Vec<_> = self.shards.iter_mut().collect();
                at = Relay::greet_among(&mut shards, at, NOW, id, &hello);
            }
        }
        for shard in &mut self.shards {
            shard.check_invariants().unwrap();
            while let Some(output) = shard.poll_output() {
                if let RelayOutput::Send { channel, message, .. } = output {
                    peer.handle(NOW, TransportEvent::Message(channel, message));
                }
            }
        }
        if let Some(PeerError::Refused(refusal)) = peer.error() {
            return Err(refusal.clone());
        }
        assert!(peer.was_let_in());
        Ok(at)
    }

    fn rooms_and_connections(&self) -> (u64, u64) {
        let total = RelayMetrics::total(self.shards.iter().map(Relay::metrics));
        (total.rooms, total.connections)
    }
}

#[test]
fn rooms_are_spread_evenly_and_a_name_leads_to_its_room_from_every_shard() {
    let mut relay = Split::new(RelayLimits::default());
    let names = ["a", "b", "c", "d", "e", "f"];
    let homes = names.map(|name| relay.enter(name, 1).unwrap());
    assert_eq!(homes, [0, 1, 2, 0, 1, 2]);
    for (name, home) in names.into_iter().zip(homes) {
        for _ in 0..SHARDS {
            assert_eq!(relay.enter(name, 2), Ok(home));
        }
    }
    assert_eq!(relay.rooms_and_connections(), (6, 24));
}

#[test]
fn the_limits_count_all_shards_together() {
    let mut relay = Split::new(limits(|limits| {
        (limits.rooms, limits.rooms_per_address) = (3, 2);
        (limits.connections, limits.connections_per_address) = (5, 3);
    }));
    let over = |what, limit| Some(Refusal::Limit { what, limit });
    for (room, address, refusal) in [
        ("a", 1, None),
        ("b", 1, None),
        ("c", 1, over(Limited::RoomsPerAddress, 2)),
        ("c", 2, None),
        ("d", 3, over(Limited::Rooms, 3)),
        ("c", 1, None),
        ("a", 1, over(Limited::ConnectionsPerAddress, 3)),
        ("a", 3, None),
        ("b", 4, over(Limited::Connections, 5)),
    ] {
        assert_eq!(relay.enter(room, address).err(), refusal, "{room} from {address}");
    }
    assert_eq!(relay.rooms_and_connections(), (3, 5));
}
