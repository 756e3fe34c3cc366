//! What a set of ids names, and how many bytes it takes.

use std::collections::BTreeSet;

use lockstride_math::Rng;
use lockstride_state::{Id, IdSet, Ids, snapshot};

use crate::{damaged, reread};

/// `count` live ids of many generations, as a long battle leaves them.
fn veterans(count: u32) -> Ids<()> {
    let (mut ids, mut rng) = (Ids::new(), Rng::new(1));
    for _ in 0..count {
        ids.insert();
    }
    for _ in 0..3 * count {
        ids.remove(ids.id_at(rng.range(0..count)).unwrap());
        ids.insert();
    }
    ids
}

fn scattered(ids: &Ids<()>, count: usize) -> Vec<Id<()>> {
    let mut all: Vec<_> = ids.iter().collect();
    Rng::new(2).shuffle(&mut all);
    all[..count].to_vec()
}

fn sent_bytes(ids: &Ids<()>, members: impl IntoIterator<Item = Id<()>>) -> usize {
    let members = BTreeSet::from_iter(members);
    let bytes = snapshot::to_vec(&IdSet::new(ids, members.clone())).unwrap();
    let received: IdSet<()> = snapshot::read(&bytes).unwrap();
    assert_eq!(received.len(), members.len());
    assert!(received.iter(ids).eq(members));
    bytes.len()
}

#[test]
fn large_orders_are_small() {
    let [few, army, host, horde] = [300, 10_000, 15_000, 100_000].map(veterans);
    let far_apart = horde.iter().filter(|id| !(75..99_925).contains(&id.index()));
    let cases = [
        (sent_bytes(&army, scattered(&army, 5000)), 1300),
        (sent_bytes(&host, scattered(&host, 5000)), 1900),
        (sent_bytes(&horde, horde.iter().skip(777).take(5000)), 16),
        (sent_bytes(&army, army.iter().skip(777).take(100)), 12),
        (sent_bytes(&few, scattered(&few, 100)), 48),
        (sent_bytes(&army, scattered(&army, 100)), 128),
        (sent_bytes(&horde, far_apart.step_by(2)), 36),
        (sent_bytes(&army, []), 1),
    ];
    assert!(cases.iter().all(|(bytes, limit)| bytes <= limit), "{cases:?}");
}

#[test]
fn a_set_names_its_surviving_members_and_never_a_successor() {
    let (mut ids, mut rng) = (Ids::<()>::new(), Rng::new(3));
    let (mut given, mut sets) = (Vec::new(), Vec::new());
    for _ in 0..400 {
        for _ in 0..rng.range(0..4) {
            given.push(ids.insert());
        }
        for _ in 0..rng.range(0..4) {
            ids.remove(ids.id_at(rng.range(0..30)).unwrap_or_default());
        }
        // A player's selection may hold units that died long ago, and hold a unit twice.
        let picked: Vec<_> = (0..40).filter_map(|_| rng.choose(&given).copied()).collect();
        let set: IdSet<()> = reread(&IdSet::new(&ids, picked.clone())).unwrap();
        sets.push((set, BTreeSet::from_iter(picked)));
        for (set, picked) in sets.iter().rev().take(20) {
            assert!(set.iter(&ids).eq(picked.iter().copied().filter(|&id| ids.contains(id))));
            assert!(ids.iter().all(|id| set.contains(&ids, id) == picked.contains(&id)));
        }
    }
    assert!(ids.slot_count() < given.len() / 2, "slots were reused");
}

#[test]
fn a_few_bytes_that_claim_billions_cost_nothing() {
    // Generation 2, one run from slot 0, whose length escapes to a gamma code of 31 bits.
    let bytes = [10, 0b1_1110, 0, 0, 0, 0, 0b1_0000, 0, 0, 0, 0];
    let set: IdSet<()> = snapshot::read(&bytes).unwrap();
    assert!(set.len() > 1 << 31);
    let mut ids = Ids::new();
    let only = ids.insert();
    assert_eq!(set.to_vec(&ids), [only]);
}

#[test]
fn damaged_sets_are_refused_or_harmless() {
    let ids = veterans(300);
    let bytes = snapshot::to_vec(&IdSet::new(&ids, scattered(&ids, 12))).unwrap();
    let sets: Vec<IdSet<()>> = damaged(&bytes, 10_000).flat_map(|it| snapshot::read(&it)).collect();
    assert!((100..9000).contains(&sets.len()));
    for set in sets {
        assert!(set.iter(&ids).is_sorted_by(|a, b| a < b));
        assert_eq!(reread::<IdSet<()>>(&set).unwrap(), set);
    }
}
