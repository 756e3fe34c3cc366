//! Which room each name leads to.

use std::collections::BTreeMap;
use std::time::Duration;

use super::shared::Shard;
use crate::ids::RoomId;

/// For so long after its start, a relay may have lost rooms whose peers are on their way back. Later,
/// a room that is handed back may well be last week's, and takes no name from another.
const RECOVERY_TIME: Duration = Duration::from_secs(15 * 60);

#[derive(Default)]
pub(super) struct Names {
    /// For each name, the rooms that have it. It leads to the first.
    rooms: BTreeMap<String, Vec<(RoomId, Origin)>>,
    /// When the first room came, which is about when the relay started.
    since: Option<Duration>,
    /// Rooms that have lost their names to others, until their own shards take them.
    displaced: Vec<RoomId>,
}

/// Of two rooms with one name, the later kind here has the better claim.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    Made,
    ReopenedLobby,
    RebuiltMatch,
}

impl Names {
    pub(super) fn find(&self, name: &str) -> Option<RoomId> {
        self.rooms.get(name)?.first().map(|&(id, _)| id)
    }

    /// It may displace another room. A room that doesn't get its name is reached by tokens, until
    /// the name is free.
    pub(super) fn add(&mut self, now: Duration, name: &str, id: RoomId, origin: Origin) {
        let is_recovering = now.saturating_sub(*self.since.get_or_insert(now)) < RECOVERY_TIME;
        let rooms = self.rooms.entry(name.to_owned()).or_default();
        match rooms.first() {
            Some(&(newcomer, weaker)) if is_recovering && weaker < origin => {
                rooms.insert(0, (id, origin));
                self.displaced.push(newcomer);
            }
            _ => rooms.push((id, origin)),
        }
    }

    pub(super) fn take_displaced(&mut self, shard: Shard) -> Vec<RoomId> {
        self.displaced.extract_if(.., |id| shard.is_home_of(id.family())).collect()
    }

    pub(super) fn remove(&mut self, name: &str, id: RoomId) {
        self.displaced.retain(|&room| room != id);
        let Some(rooms) = self.rooms.get_mut(name) else { return };
        rooms.retain(|&(room, _)| room != id);
        if rooms.is_empty() {
            self.rooms.remove(name);
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, RoomId)> {
        self.rooms.iter().flat_map(|(name, rooms)| rooms.iter().map(|&(id, _)| (name.as_str(), id)))
    }
}
