//! What serde would read back as something else, or not at all, is refused when it is first written.

use std::marker::PhantomData;
use std::time::Duration;

use lockstride::{Game, Session, SetupError, Start, Tick};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

trait Part: Clone + Default + Serialize + DeserializeOwned + 'static {}
impl<T: Clone + Default + Serialize + DeserializeOwned + 'static> Part for T {}

/// Its state gains an `S` on tick 3, and it ends on tick 6. Its other types are `T`.
#[derive(Clone, Serialize, Deserialize)]
struct Camp<S, T> {
    orders: Vec<S>,
    others: PhantomData<T>,
}

impl<S: Part, T: Part> Game for Camp<S, T> {
    const NAME: &str = "camp";
    const VERSION: u32 = 1;
    type Setup = Option<T>;
    type SeatSettings = Option<T>;
    type Command = T;
    type Event = ();
    type Outcome = T;

    fn start(_: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self { orders: Vec::new(), others: PhantomData })
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        match tick.number() {
            3 => self.orders.push(S::default()),
            6 => tick.finish(T::default()),
            _ => {}
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
enum Act {
    #[serde(skip)]
    _Local,
    Move(u8),
    Attack(u8),
    Sell(u8),
}

impl Default for Act {
    fn default() -> Self {
        Self::Move(3)
    }
}

const MISREAD: &str = "the variant `Move` would be read back as `Attack`: \
                       a variant with #[serde(skip)] must come after all others";

/// The session after so many ticks, or after its error.
fn played<S: Part, T: Part>(ticks: u64) -> Session<Camp<S, T>> {
    let mut session = Session::builder().solo(None).unwrap();
    (0..=ticks).for_each(|tick| drop(session.update(Duration::from_millis(50 * tick))));
    session
}

#[test]
fn a_command_a_setup_settings_and_an_outcome_that_would_be_misread_are_refused() {
    let builder = Session::<Camp<(), Act>>::builder;
    let errors = [
        ("command", played::<(), Act>(1).send(Act::Move(3)).unwrap_err().to_string()),
        ("setup", builder().solo(Some(Act::Move(3))).unwrap_err().to_string()),
        ("settings", builder().settings(Some(Act::Move(3))).solo(None).unwrap_err().to_string()),
        ("outcome", played::<(), Act>(9).error().unwrap().to_string()),
    ];
    for (what, error) in errors {
        assert!(error.ends_with(&format!("{what}: {MISREAD}")), "{error}");
    }
}

#[test]
fn a_state_that_would_be_misread_is_refused_on_the_tick_that_makes_it_and_is_never_saved() {
    let session = played::<Act, ()>(9);
    let refusal = format!("can't save the state: {MISREAD}, in orders[0]");
    assert_eq!((session.tick(), session.error().unwrap().to_string()), (4, refusal.clone()));
    assert_eq!(session.save().unwrap_err().to_string(), refusal);
}

#[test]
fn a_state_that_could_never_be_read_is_refused_before_the_first_tick() {
    #[derive(Clone, Default, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged {
        #[default]
        Idle,
    }
    let error = played::<Tagged, ()>(0).error().unwrap().to_string();
    assert!(error.ends_with("(tag) or (flatten), in orders[..]"), "{error}");
}

#[test]
fn a_save_that_would_not_load_is_refused() {
    #[derive(Clone, Default, Serialize, Deserialize)]
    #[serde(try_from = "u8")]
    struct Level(u8);
    impl TryFrom<u8> for Level {
        type Error = &'static str;
        fn try_from(level: u8) -> Result<Self, Self::Error> {
            if level == 0 { Err("levels start at 1") } else { Ok(Self(level)) }
        }
    }
    assert_eq!(
        played::<Level, ()>(5).save().unwrap_err().to_string(),
        "can't save the state: it doesn't read back: levels start at 1, in orders[0]"
    );
}
