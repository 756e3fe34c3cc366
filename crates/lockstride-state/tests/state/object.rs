//! The order of game objects' calls, and when their changes take effect.

use lockstride_state::{Arena, Id, Object, Progress, Scope};
use serde::{Deserialize, Serialize};

use crate::reread;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Thing {
    Fuse { ticks: u8 },
    Splitter { depth: u8 },
    Killer { victim: Id<Thing> },
    Extender { fuse: Id<Thing> },
}

/// The context is the slots that were called.
impl Object<Vec<u32>> for Thing {
    fn tick(&mut self, calls: &mut Vec<u32>, scope: &mut Scope<'_, Self>) -> Progress {
        calls.push(scope.id().index());
        assert_eq!(scope.get(scope.id()), None);
        match *self {
            Self::Fuse { ticks: 0 } | Self::Splitter { depth: 0 } => {}
            Self::Fuse { ref mut ticks } => {
                *ticks -= 1;
                return Progress::Running;
            }
            Self::Splitter { depth } => {
                let child = scope.insert(Self::Splitter { depth: depth - 1 });
                assert_eq!(scope.get(child), None);
                scope.insert(Self::Fuse { ticks: depth });
                scope.insert(Self::Splitter { depth: depth / 2 });
            }
            Self::Killer { victim } => {
                scope.remove(victim);
                assert!(scope.get(victim).is_some());
            }
            Self::Extender { fuse } => *scope.get_mut(fuse).unwrap() = Self::Fuse { ticks: 9 },
        }
        Progress::Finished
    }
}

fn calls(things: &mut Arena<Thing>) -> Vec<u32> {
    let mut calls = Vec::new();
    things.tick(&mut calls);
    calls
}

#[test]
fn objects_are_called_in_order_until_they_finish() {
    let mut things = Arena::from_iter([2, 0, 1].map(|ticks| Thing::Fuse { ticks }));
    assert_eq!([(); 4].map(|()| calls(&mut things)), [&[0, 1, 2][..], &[0, 2], &[0], &[]]);
}

#[test]
fn a_new_object_is_first_called_on_the_next_tick() {
    let mut things = Arena::from_iter([Thing::Splitter { depth: 1 }, Thing::Fuse { ticks: 0 }]);
    things.remove(things.id_at(1).unwrap());
    assert_eq!([(); 2].map(|()| calls(&mut things)), [&[0][..], &[1, 2, 3]]);
}

#[test]
fn a_removed_object_gets_its_call_whichever_comes_first() {
    let killer = Thing::Killer { victim: Id::new(1, 1) };
    let mut things = Arena::from_iter([killer.clone(), Thing::Fuse { ticks: 5 }, killer]);
    assert_eq!(calls(&mut things), [0, 1, 2]);
    assert!(things.is_empty());
}

#[test]
fn an_object_can_change_those_before_and_after_it() {
    let [first, last] = [0, 3].map(|slot| Thing::Extender { fuse: Id::new(slot, 1) });
    let fuse = |ticks| Thing::Fuse { ticks };
    let mut things = Arena::from_iter([fuse(1), first, last, fuse(1)]);
    calls(&mut things);
    assert!(things.values().eq(&[fuse(9), fuse(8)]));
}

#[test]
fn objects_restored_on_every_tick_act_the_same() {
    let mut things = Arena::from_iter([Thing::Splitter { depth: 9 }]);
    let mut restored = things.clone();
    while !things.is_empty() {
        restored = reread(&restored).unwrap();
        assert_eq!(calls(&mut restored), calls(&mut things));
        assert_eq!(restored, things);
    }
}
