//! A game's `check` sees every setup, wherever it comes from.

use std::time::Duration;

use lockstride::testing::{Link, Rig};
use lockstride::{Game, Session, SessionError, SetupError, Start, Tick};
use serde::{Deserialize, Serialize};

/// A cheater's build doesn't check.
#[derive(Clone, Serialize, Deserialize)]
struct Road<const CHECKS: bool>;

impl<const CHECKS: bool> Game for Road<CHECKS> {
    const NAME: &str = "road";
    const VERSION: u32 = 1;
    type Setup = Vec<u8>;
    type SeatSettings = ();
    type Command = ();
    type Event = ();
    type Outcome = ();

    fn check(road: &Vec<u8>) -> Result<(), SetupError> {
        if CHECKS && road.is_empty() { Err(SetupError::new("the road is empty")) } else { Ok(()) }
    }

    fn start(_: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self)
    }

    fn step(&mut self, _: &mut Tick<Self>) {}
}

fn refusal() -> Option<SessionError> {
    Some(SessionError::Setup("the road is empty".into()))
}

#[test]
fn a_bad_setup_opens_no_session() {
    assert_eq!(Session::<Road<true>>::builder().solo(Vec::new()).err(), refusal());
    assert!(Session::<Road<true>>::builder().solo(vec![1]).is_ok());
}

#[test]
fn a_guest_refuses_a_bad_setup_in_the_lobby() {
    let mut rig = Rig::<Road<false>>::new(1);
    rig.add(Link::default(), |builder, room| builder.seats(3).create(room, Vec::new())).unwrap();
    rig.run_for(Duration::from_secs(1));
    let mut guest = Session::<Road<true>>::builder().join(rig.route(Link::default())).unwrap();
    let mut frames = (0..100).map(|_| {
        rig.run_for(Duration::from_millis(20));
        guest.update(rig.now()).err()
    });
    assert_eq!(frames.find_map(|error| error), refusal());
}

#[test]
fn a_save_with_a_bad_setup_is_refused_though_it_never_starts() {
    let mut cheater = Session::<Road<false>>::builder().solo(Vec::new()).unwrap();
    cheater.update(Duration::ZERO).unwrap();
    let saved = Session::<Road<true>>::builder().load(&cheater.save().unwrap()).unwrap();
    assert_eq!(saved.solo().unwrap().update(Duration::ZERO).err(), refusal());
}
