//! Files of another game or version are refused by name, unless the game accepts or migrates them.

use std::time::Duration;

use lockstride::{Game, OldSave, RULES_REVISION, Replay, Save, Session, SetupError, Start, Tick};
use serde::{Deserialize, Serialize};

/// Version 2 changed only the menus. Version 4 hasn't been thought of.
#[derive(Clone, Serialize, Deserialize)]
struct Farm<const VERSION: u32> {
    wheat: u32,
}

impl<const VERSION: u32> Game for Farm<VERSION> {
    const NAME: &str = if VERSION == 0 { "mine" } else { "farm" };
    const VERSION: u32 = VERSION;
    type Setup = u32;
    type SeatSettings = ();
    type Command = ();
    type Event = ();
    type Outcome = ();

    fn start(_: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self { wheat: 0 })
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        self.wheat += tick.setup();
    }

    fn accepts(_: u32) -> bool {
        VERSION == 2
    }
}

/// Version 3 has added a field to the state and one to the setup.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct FarmWithCows {
    cows: u8,
    wheat: u32,
}

impl Game for FarmWithCows {
    const NAME: &str = "farm";
    const VERSION: u32 = 3;
    type Setup = (u32, u8);
    type SeatSettings = ();
    type Command = ();
    type Event = ();
    type Outcome = ();

    fn start(_: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self { cows: 0, wheat: 0 })
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        self.wheat += tick.setup().0;
        self.cows += tick.setup().1;
    }

    fn migrate(old: &OldSave<'_>) -> Result<Option<(Self::Setup, Self)>, SetupError> {
        if old.version() == 1 {
            old.state::<(u32, u32)>()?;
        }
        let Farm::<2> { wheat } = old.state()?;
        Ok(Some(((old.setup()?, 1), Self { cows: 10, wheat })))
    }
}

/// A save after four ticks, which is also a replay.
fn save<const VERSION: u32>() -> (Save, Replay) {
    let mut session = Session::<Farm<VERSION>>::builder().solo(5).unwrap();
    [0, 200].iter().for_each(|&ms| drop(session.update(Duration::from_millis(ms))));
    let save = session.save().unwrap();
    let replay = Replay::from_bytes(save.as_bytes()).unwrap();
    (save, replay)
}

/// The state two ticks after resuming.
fn resume<G: Game>(save: &Save) -> Result<G, String> {
    let resumed = Session::<G>::builder().load(save).and_then(|resumed| resumed.solo());
    let mut session = resumed.map_err(|error| error.to_string())?;
    [0, 100].iter().for_each(|&ms| drop(session.update(Duration::from_millis(ms))));
    assert_eq!(session.tick(), 6);
    Ok(session.current().unwrap().clone())
}

#[test]
fn another_game_or_version_is_refused_by_name() {
    let refusal = |save: Save| resume::<Farm<4>>(&save).err().unwrap();
    assert_eq!(refusal(save::<0>().0), r#"the save is of the game "mine", and this is "farm""#);
    assert_eq!(
        refusal(save::<1>().0),
        "the save is of version 1 of the game, and this is version 4"
    );
    assert!(
        Session::<Farm<4>>::builder()
            .replay(&save::<1>().1)
            .unwrap_err()
            .to_string()
            .contains("version 1")
    );
}

#[test]
fn another_rules_revision_is_refused_by_name() {
    let (_, replay) = save::<1>();
    let (file, mut header) = (replay.file(), replay.header().clone());
    header.identity.rules_revision = RULES_REVISION + 1;
    let mut draft = lockstride_replay::Draft::new(&header, &file.setup().unwrap());
    let (keyframe, snapshot) = file.keyframe(file.segments()[0].first_entry()).unwrap();
    draft.keyframe(&keyframe, &snapshot);
    let bytes = draft.into_bytes().unwrap();
    let refusal = format!(
        "the save has rules revision {}, and this game has revision {RULES_REVISION}",
        RULES_REVISION + 1
    );
    assert_eq!(
        resume::<Farm<1>>(&Save::from_bytes(bytes.clone()).unwrap()).err().unwrap(),
        refusal
    );
    let played = Session::<Farm<1>>::builder().replay(&Replay::from_bytes(bytes).unwrap());
    assert_eq!(played.unwrap_err().to_string(), refusal);
}

#[test]
fn an_older_version_that_the_game_accepts_plays_as_it_is_and_a_newer_never_does() {
    assert_eq!(resume::<Farm<2>>(&save::<1>().0).unwrap().wheat, 30);
    Session::<Farm<2>>::builder().replay(&save::<1>().1).unwrap();
    assert!(resume::<Farm<2>>(&save::<4>().0).is_err());
    assert!(resume::<FarmWithCows>(&save::<4>().0).unwrap_err().contains("version 4"));
}

#[test]
fn a_save_is_migrated_to_a_version_that_has_added_a_field() {
    assert_eq!(resume(&save::<2>().0), Ok(FarmWithCows { cows: 12, wheat: 30 }));
    assert!(
        resume::<FarmWithCows>(&save::<1>().0)
            .unwrap_err()
            .starts_with("can't migrate the save of version 1: ")
    );
    assert!(Session::<FarmWithCows>::builder().replay(&save::<2>().1).is_err());
}
