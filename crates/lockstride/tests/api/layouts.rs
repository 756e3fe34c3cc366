//! A file knows the layout of the game's types, so a forgotten `VERSION` is an error and no misread.

use std::marker::PhantomData;
use std::time::Duration;

use lockstride::{Game, Replay, Save, Session, SetupError, Start, Tick};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const GOLDEN: &[u8] = include_bytes!("../../../lockstride-replay/golden/format-2.lockstride");

trait Part: Clone + Serialize + DeserializeOwned + 'static {}
impl<T: Clone + Serialize + DeserializeOwned + 'static> Part for T {}

/// Every build of it has one version.
#[derive(Clone, Serialize, Deserialize)]
struct Town<Stock, Order = ()> {
    stores: Vec<Stock>,
    orders: PhantomData<Order>,
}

impl<Stock: Part, Order: Part> Game for Town<Stock, Order> {
    const NAME: &str = "town";
    const VERSION: u32 = 1;
    type Setup = (u32, u32);
    type SeatSettings = ();
    type Command = Order;
    type Event = ();
    type Outcome = ();

    fn start(start: &Start<Self>) -> Result<Self, SetupError> {
        let bytes = lockstride::state::snapshot::to_vec(start.setup())?;
        Ok(Self { stores: vec![lockstride::state::snapshot::read(&bytes)?], orders: PhantomData })
    }

    fn step(&mut self, _: &mut Tick<Self>) {}
}

#[derive(Clone, Serialize, Deserialize)]
struct Stock {
    gold: u32,
    wood: u32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Swapped {
    wood: u32,
    gold: u32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Renamed {
    coins: u32,
    wood: u32,
}

fn save() -> Save {
    let mut session = Session::<Town<Stock>>::builder().seed(1).solo((5, 7)).unwrap();
    session.update(Duration::ZERO).unwrap();
    session.save().unwrap()
}

fn load<G: Game>(save: &Save) -> Result<G, String> {
    let resumed = Session::<G>::builder().load(save).map_err(|error| error.to_string())?;
    Ok(resumed.solo().unwrap().update(Duration::ZERO).unwrap().current().unwrap().clone())
}

#[test]
fn a_save_whose_fields_are_swapped_is_refused_and_one_whose_field_is_renamed_loads() {
    for save in [save(), Save::from_bytes(GOLDEN).unwrap()] {
        assert_eq!(
            load::<Town<Swapped>>(&save).err().unwrap(),
            "the save has another layout than this build gives version 1 (`wood` has moved, in \
             state.stores[..]): raise VERSION when the layout changes"
        );
        let Renamed { coins, wood } = load::<Town<Renamed>>(&save).unwrap().stores[0];
        assert_eq!((coins, wood), (5, 7));
    }
}

#[test]
fn a_replay_whose_commands_have_another_layout_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match");
    let recorded = Session::<Town<Stock, Stock>>::builder().record(&path).solo((5, 7));
    recorded.unwrap().update(Duration::ZERO).unwrap();
    let replay = Replay::read(&path).unwrap();
    Session::<Town<Stock, Renamed>>::builder().replay(&replay).unwrap();
    let error = Session::<Town<Stock, Swapped>>::builder().replay(&replay).unwrap_err();
    assert!(error.to_string().contains("(`wood` has moved, in command)"), "{error}");
}

#[cfg(feature = "net")]
#[test]
fn a_lobby_refuses_a_build_of_another_layout() {
    use lockstride::game_loop::{Clock, SystemClock};
    use lockstride::{Refusal, SessionError, Status};

    fn join<G: Game>(
        host: &mut Session<Town<Stock>>,
        clock: &SystemClock,
    ) -> Result<(), SessionError> {
        let mut guest = Session::<G>::builder().join(host.invite().unwrap())?;
        while guest.update(clock.now())?.status() == Status::Connecting {
            host.update(clock.now()).unwrap();
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(())
    }
    let clock = SystemClock::new();
    let mut host = Session::builder().seats(3).host("127.0.0.1:0", (5, 7)).unwrap();
    while host.update(clock.now()).unwrap().status() == Status::Connecting {
        std::thread::sleep(Duration::from_millis(2));
    }
    let refused = Err(SessionError::Refused(Refusal::Layout));
    assert_eq!(join::<Town<Swapped>>(&mut host, &clock), refused);
    assert_eq!(join::<Town<Stock>>(&mut host, &clock), Ok(()));
}

/// Otherwise the next rules revision would refuse every game's files.
#[cfg(feature = "world")]
#[test]
fn a_layout_holds_nothing_of_a_world() {
    use lockstride::state::Layout;
    use lockstride::world::{Visibility, World, map::Map};
    for layout in [Layout::of::<World>(), Layout::of::<Map>(), Layout::of::<Visibility>()] {
        assert_eq!(layout.to_bytes(), [2, 0, 1, 0]);
    }
}
