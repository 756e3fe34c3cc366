//! A game whose types and rules have all changed plays its old replays, and migrates its old saves.

use std::time::Duration;

use lockstride::{
    Game, OldGame, OldVersion, Replay, Session, SessionError, SetupError, Start, Status, Tick,
};
use serde::{Deserialize, Serialize};

/// The game as it was released.
#[derive(Clone, Serialize, Deserialize)]
struct OldMill {
    flour: u8,
}

#[derive(Serialize, Deserialize)]
struct OldSetup(u8);
#[derive(Default, Serialize, Deserialize)]
struct OldSettings(u8);
#[derive(Serialize, Deserialize)]
struct OldCommand(u8);
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct OldOutcome(u8);

impl Game for OldMill {
    const NAME: &str = "mill";
    const VERSION: u32 = 1;
    type Setup = OldSetup;
    type SeatSettings = OldSettings;
    type Command = OldCommand;
    type Event = ();
    type Outcome = OldOutcome;

    fn start(start: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self { flour: start.players()[0].settings.0 })
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        self.flour += tick.commands().map(|(_, sacks)| sacks.0).sum::<u8>();
        if self.flour >= tick.setup().0 {
            tick.finish(OldOutcome(self.flour));
        }
    }
}

/// Version 2 doubles every delivery and starts with bran. One that `FORGETS` does so in replays too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Mill<const FORGETS: bool = false> {
    bran: u32,
    flour: u32,
}

/// Today's setup, settings, command and outcome all have this other layout.
type Amount = Option<u32>;

impl<const FORGETS: bool> Game for Mill<FORGETS> {
    const NAME: &str = "mill";
    const VERSION: u32 = 2;
    type Setup = Amount;
    type SeatSettings = Amount;
    type Command = Amount;
    type Event = ();
    type Outcome = Amount;

    fn start(start: &Start<Self>) -> Result<Self, SetupError> {
        let bran = if start.version() == 1 { 0 } else { 7 };
        Ok(Self { bran, flour: start.players()[0].settings.unwrap_or(0) })
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        let factor = if tick.version() == 1 && !FORGETS { 1 } else { 2 };
        self.flour += factor * tick.commands().filter_map(|(_, sacks)| *sacks).sum::<u32>();
        if tick.setup().is_some_and(|goal| self.flour >= goal) {
            tick.finish(Some(self.flour));
        }
    }

    fn old_version(version: u32) -> Option<OldVersion<Self>> {
        (version == 1).then(OldVersion::of::<First<FORGETS>>)
    }
}

#[derive(Serialize, Deserialize)]
struct First<const FORGETS: bool> {
    flour: u8,
}

impl<const FORGETS: bool> OldGame for First<FORGETS> {
    type Today = Mill<FORGETS>;
    type Setup = OldSetup;
    type SeatSettings = OldSettings;
    type Command = OldCommand;
    type Outcome = OldOutcome;

    fn upgrade(self) -> Self::Today {
        Mill { bran: 0, flour: self.flour.into() }
    }

    fn downgrade(mill: &Self::Today) -> Self {
        Self { flour: mill.flour as u8 }
    }
}

macro_rules! amounts {
    ($($old:ty),*) => {$(
        impl From<$old> for Amount {
            fn from(old: $old) -> Self {
                Some(old.0.into())
            }
        }
    )*};
}
amounts!(OldSetup, OldSettings, OldCommand, OldOutcome);

impl TryFrom<Amount> for OldOutcome {
    type Error = ();

    fn try_from(amount: Amount) -> Result<Self, ()> {
        amount.map(|it| Self(it as u8)).ok_or(())
    }
}

fn step<G: Game>(session: &mut Session<G>, command: G::Command) {
    session.update(Duration::ZERO).unwrap();
    session.send(command).unwrap();
    session.single_step().unwrap();
    session.update(Duration::ZERO).unwrap();
}

/// It starts with 3 sacks, gets 5 in each of 4 ticks, and gives its final hash too.
fn old_replay() -> (Replay, u64) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mill.lockstride");
    let builder = Session::<OldMill>::builder().settings(OldSettings(3)).record(&path);
    let mut session = builder.solo(OldSetup(20)).unwrap();
    (0..4).for_each(|_| step(&mut session, OldCommand(5)));
    assert_eq!(session.outcome(), Some(&OldOutcome(23)));
    let hash = session.hash();
    drop(session);
    (Replay::read(path).unwrap(), hash)
}

fn play<G: Game>(replay: &Replay, tick: u64) -> Result<Session<G>, SessionError> {
    let mut session = Session::builder().replay(replay)?;
    session.play_to(tick).unwrap();
    while matches!(session.update(Duration::ZERO)?.status(), Status::Seeking { .. }) {}
    Ok(session)
}

#[test]
fn an_old_replay_plays_to_its_old_hashes_in_todays_types() {
    let (replay, hash) = old_replay();
    let session = play::<Mill>(&replay, u64::MAX).unwrap();
    assert_eq!((session.hash(), session.outcome()), (hash, Some(&Some(23))));
    assert_eq!(session.current(), Some(&Mill { bran: 0, flour: 23 }));
    assert_eq!((session.setup(), session.seats()[0].settings), (Some(&Some(20)), Some(3)));
}

#[test]
fn rules_that_ignore_the_version_fail_at_the_first_tick_that_differs() {
    let error = play::<Mill<true>>(&old_replay().0, u64::MAX).unwrap_err();
    assert!(matches!(error, SessionError::Mismatch { tick: 0, .. }), "{error}");
}

#[test]
fn a_save_from_an_old_replay_is_of_that_version_and_plays_on_under_todays_rules() {
    let replay = old_replay().0;
    let save = play::<Mill>(&replay, 2).unwrap().save().unwrap();
    assert_eq!(save.version(), 1);
    let mut then = Session::<OldMill>::builder().load(&save).unwrap().solo().unwrap();
    step(&mut then, OldCommand(1));
    assert_eq!(then.current().unwrap().flour, 14);

    let mut today = Session::<Mill>::builder().load(&save).unwrap().solo().unwrap();
    step(&mut today, Some(1));
    assert_eq!(today.current(), Some(&Mill { bran: 0, flour: 15 }));
    assert_eq!(today.save().unwrap().version(), 2);
}

#[test]
fn old_types_that_would_misread_the_file_are_refused() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Other {
        flour: i8,
    }

    impl Game for Other {
        const NAME: &str = "mill";
        const VERSION: u32 = 1;
        type Setup = OldSetup;
        type SeatSettings = OldSettings;
        type Command = OldCommand;
        type Event = ();
        type Outcome = OldOutcome;

        fn start(_: &Start<Self>) -> Result<Self, SetupError> {
            Ok(Self { flour: -1 })
        }

        fn step(&mut self, _: &mut Tick<Self>) {}
    }

    let mut session = Session::<Other>::builder().solo(OldSetup(1)).unwrap();
    session.update(Duration::ZERO).unwrap();
    let error = Session::<Mill>::builder().load(&session.save().unwrap()).unwrap_err();
    assert!(error.to_string().contains("state.flour"), "{error}");
}
