//! A relay's life against a model of Agones, on virtual time.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::authority;
use super::life::{Life, Load, Next};
use super::sidecar::{Counter, GameServer, Sidecar, State};

const WAIT_SECONDS: u64 = 60;

#[derive(Default)]
struct Model {
    server: RefCell<GameServer>,
    counter: Cell<Counter>,
    readies: Cell<u32>,
    /// Calls fail.
    is_down: Cell<bool>,
    /// Changes are taken and then lost, as by a sidecar that restarts.
    is_forgetful: Cell<bool>,
}

struct Fleet {
    agones: Model,
    life: Life,
    load: Load,
    now: Duration,
}

impl Model {
    fn change(&self, change: impl FnOnce(&mut GameServer, &mut Counter)) -> Result<()> {
        let mut counter = self.counter()?;
        if !self.is_forgetful.get() {
            change(&mut self.server.borrow_mut(), &mut counter);
            counter.count = counter.count.min(counter.capacity);
            self.counter.set(counter);
        }
        Ok(())
    }
}

impl Sidecar for Model {
    fn health(&self) -> Result<()> {
        ensure!(!self.is_down.get(), "connection refused");
        Ok(())
    }

    fn ready(&self) -> Result<()> {
        self.readies.set(self.readies.get() + 1);
        assert!(self.server.borrow().url.is_some(), "an allocation would have no URL");
        self.change(|server, _| server.state = State::Waiting)
    }

    fn shutdown(&self) -> Result<()> {
        self.change(|server, _| server.state = State::Ending)
    }

    fn game_server(&self) -> Result<GameServer> {
        self.health().map(|()| self.server.borrow().clone())
    }

    fn publish_url(&self, url: &str) -> Result<()> {
        self.change(|server, _| server.url = Some(url.into()))
    }

    fn counter(&self) -> Result<Counter> {
        self.health().map(|()| self.counter.get())
    }

    fn add_to_count(&self, difference: i64) -> Result<()> {
        self.change(|_, counter| {
            counter.count = (i64::from(counter.count) + difference).try_into().unwrap();
            assert!(counter.count <= counter.capacity);
        })
    }

    fn remove_capacity(&self) -> Result<()> {
        self.change(|_, counter| counter.capacity = 0)
    }
}

impl Fleet {
    fn starting() -> Self {
        let agones = Model::default();
        agones.server.borrow_mut().has_counter = true;
        agones.counter.set(Counter { count: 0, capacity: 4 });
        let life = Life::new("https://relay.test".into(), Duration::from_secs(WAIT_SECONDS));
        Self { agones, life, load: Load { rooms: 0, is_draining: false }, now: Duration::ZERO }
    }

    fn ready() -> Self {
        let mut fleet = Self::starting();
        fleet.serves(3);
        assert_eq!(fleet.agones.server.borrow().state, State::Waiting);
        fleet
    }

    fn allocate(&mut self) {
        let mut server = self.agones.server.borrow_mut();
        server.state = State::Allocated;
        server.last_allocated = Some(format!("{:?}", self.now));
        let Counter { count, capacity } = self.agones.counter.get();
        self.agones.counter.set(Counter { count: (count + 1).min(capacity), capacity });
    }

    /// The second in which it is told to drain, if it is within this many.
    fn run(&mut self, seconds: u64) -> Option<u64> {
        (0..seconds).find(|_| {
            self.now += Duration::from_secs(1);
            matches!(self.life.round(self.now, &self.agones, self.load), Ok(Next::Drain))
        })
    }

    /// The count after that long.
    #[track_caller]
    fn serves(&mut self, seconds: u64) -> u32 {
        assert_eq!(self.run(seconds), None);
        self.agones.counter.get().count
    }

    fn capacity(&self) -> u32 {
        self.agones.counter.get().capacity
    }
}

#[test]
fn a_ready_relay_waits_for_ever_and_says_so_once() {
    let mut fleet = Fleet::ready();
    assert_eq!(fleet.serves(1000), 0);
    assert_eq!((fleet.agones.readies.get(), fleet.capacity()), (1, 4));
}

#[test]
fn the_count_is_the_open_rooms_and_those_that_may_still_open() {
    let mut fleet = Fleet::ready();
    (0..3).for_each(|_| fleet.allocate());
    assert_eq!(fleet.serves(10), 3);
    fleet.load.rooms = 2;
    assert_eq!(fleet.serves(10), 3);
    fleet.load.rooms = 1;
    assert_eq!(fleet.serves(1), 2, "a room has closed");
    assert_eq!(fleet.serves(WAIT_SECONDS), 1, "nobody has come for the third");
    fleet.load.rooms = 9;
    assert_eq!(fleet.serves(1), 4, "rooms that nobody allocated fill it");
    fleet.load.rooms = 1;
    assert_eq!(fleet.serves(1), 1);
}

#[test]
fn an_emptied_relay_closes_before_it_drains() {
    let mut fleet = Fleet::ready();
    fleet.allocate();
    fleet.load.rooms = 1;
    fleet.serves(600);
    fleet.load.rooms = 0;
    fleet.serves(1);
    assert_eq!(fleet.capacity(), 0);
    assert_eq!(fleet.run(10), Some(4));
}

#[test]
fn an_allocation_that_crosses_the_closing_is_served() {
    let mut fleet = Fleet::ready();
    fleet.allocate();
    fleet.serves(WAIT_SECONDS + 2);
    assert_eq!(fleet.capacity(), 0);
    fleet.allocate();
    fleet.serves(WAIT_SECONDS - 1);
    fleet.load.rooms = 1;
    fleet.serves(600);
    fleet.load.rooms = 0;
    assert_eq!(fleet.run(1), Some(0));
}

#[test]
fn without_a_counter_it_still_ends_once_it_is_empty() {
    let mut fleet = Fleet::ready();
    fleet.agones.server.borrow_mut().has_counter = false;
    fleet.allocate();
    assert_eq!(fleet.run(100), Some(WAIT_SECONDS + 5));
    assert_eq!(fleet.capacity(), 4);
}

#[test]
fn a_drain_takes_the_capacity_away_and_a_deletion_starts_one() {
    let mut fleet = Fleet::ready();
    fleet.load = Load { rooms: 1, is_draining: true };
    fleet.run(1);
    assert_eq!(fleet.capacity(), 0);

    let mut fleet = Fleet::ready();
    fleet.agones.shutdown().unwrap();
    assert_eq!(fleet.run(1), Some(0));
}

#[test]
fn what_an_outage_or_a_restart_of_the_sidecar_loses_is_made_up() {
    let mut fleet = Fleet::starting();
    fleet.serves(1);
    fleet.agones.is_forgetful.set(true);
    fleet.serves(3);
    fleet.agones.is_forgetful.set(false);
    fleet.serves(5);
    assert_eq!(
        (fleet.agones.server.borrow().state, fleet.agones.readies.get()),
        (State::Waiting, 2)
    );

    fleet.allocate();
    fleet.load.rooms = 3;
    assert_eq!(fleet.serves(1), 3);
    fleet.agones.is_down.set(true);
    fleet.load.rooms = 2;
    assert_eq!(fleet.serves(600), 3);
    fleet.agones.is_down.set(false);
    assert_eq!(fleet.serves(1), 2);
}

#[test]
fn a_relay_that_restarts_in_an_allocated_pod_does_not_undo_the_allocation() {
    let mut fleet = Fleet::starting();
    fleet.allocate();
    assert_eq!(fleet.serves(30), 1);
    assert_eq!(fleet.agones.readies.get(), 0);
}

#[test]
fn what_is_advertised_wins_over_the_game_servers_address() {
    for (advertised, address, expected) in [
        (None, "203.0.113.9", "203.0.113.9:7003"),
        (None, "2001:db8::1", "[2001:db8::1]:7003"),
        (Some("relay.test"), "203.0.113.9", "relay.test:7003"),
        (Some("[::1]"), "203.0.113.9", "[::1]:7003"),
        (Some("relay.test:443"), "203.0.113.9", "relay.test:443"),
    ] {
        assert_eq!(authority(advertised, address, Some(7003)), expected);
    }
}
