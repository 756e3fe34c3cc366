//! A panic in the rules names its tick, leaves a replay that repeats it, and is never saved.

use std::time::Duration;

use lockstride::testing::{Link, Rig};
use lockstride::{Game, Replay, Session, SessionError, SetupError, Start, Tick};
use serde::{Deserialize, Serialize};

/// A command pays for something, and panics halfway if that is too dear.
#[derive(Clone, Serialize, Deserialize)]
struct Shop {
    gold: u32,
    goods: u32,
}

impl Game for Shop {
    const NAME: &str = "shop";
    const VERSION: u32 = 1;
    type Setup = ();
    type SeatSettings = ();
    type Command = u32;
    type Event = ();
    type Outcome = ();

    fn start(_: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self { gold: 10, goods: 0 })
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        for (_, price) in tick.commands() {
            self.goods += 1;
            self.gold = self.gold.checked_sub(*price).expect("out of\ngold");
        }
    }
}

fn step(session: &mut Session<Shop>) -> Result<(), SessionError> {
    session.single_step().unwrap();
    session.update(Duration::ZERO).map(drop)
}

#[test]
fn a_panic_names_its_tick_is_never_saved_and_is_repeated_by_the_replay() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("crash");
    let mut session = Session::<Shop>::builder().record(&path).solo(()).unwrap();
    session.update(Duration::ZERO).unwrap();
    let error = std::iter::repeat_with(|| {
        session.send(3).unwrap();
        step(&mut session)
    });
    let error = error.take(9).find_map(Result::err).unwrap();
    assert_eq!(error.to_string(), "the game panicked at tick 3: out of gold");
    assert_eq!(session.update(Duration::from_secs(1)).err(), Some(error.clone()));
    assert!(session.save().unwrap_err().to_string().starts_with("tick 3 failed halfway"));

    let replay = Replay::read(&path).unwrap();
    assert!(!replay.is_complete());
    let mut again = Session::<Shop>::builder().replay(&replay).unwrap();
    again.update(Duration::ZERO).unwrap();
    (0..3).for_each(|_| step(&mut again).unwrap());
    assert_eq!(again.save().unwrap().tick(), 3);
    assert_eq!(step(&mut again), Err(error));
}

#[test]
#[should_panic = "the game panicked at tick"]
fn a_panic_in_a_rig_fails_the_test() {
    let mut rig = Rig::<Shop>::new(0);
    let peer = rig.add(Link::default(), |builder, _| builder.solo(())).unwrap();
    rig.run_for(Duration::from_secs(1));
    rig.session_mut(peer).unwrap().send(11).unwrap();
    rig.run_for(Duration::from_secs(1));
}
