//! The battle that is measured.

use std::time::Duration;

use anyhow::{Context, Result};
use archers_rules::{Battle, Command, Landscape, Setup, UnitView, bot};
use lockstride::world::map::Map;
use lockstride::{Rng, Seat, Session};

pub(crate) const OWN: Seat = Seat::new(0);
const TICK_RATE: u64 = 20;

/// Two bots at war. Its ticks don't copy the state, as those of a window do.
pub(crate) struct War {
    pub(crate) session: Session<Battle>,
    rng: Rng,
}

impl War {
    pub(crate) fn new(soldiers: u32) -> Result<Self> {
        Self::on(Landscape::Meadow.map(Landscape::side_for(soldiers))?, soldiers)
    }

    pub(crate) fn on(map: Map, soldiers: u32) -> Result<Self> {
        let setup = Setup::new(map, soldiers);
        let mut session = Session::builder().seats(2).seed(1).keep_previous(false).solo(setup)?;
        session.update(Duration::ZERO)?;
        Ok(Self { session, rng: Rng::new(1) })
    }

    pub(crate) fn battle(&self) -> &Battle {
        self.session.current().expect("the match has started")
    }

    pub(crate) fn army(&self) -> Vec<UnitView> {
        self.battle().units().filter(|unit| unit.seat == OWN && unit.kind.is_soldier()).collect()
    }

    pub(crate) fn tick(&mut self) {
        self.session.single_step().expect("a solo match can be stepped");
        self.session.update(Duration::ZERO).expect("a solo match doesn't fail");
    }

    pub(crate) fn play_until(&mut self, seconds: u64) -> Result<()> {
        while self.battle().now().as_secs() < seconds && self.session.outcome().is_none() {
            let order =
                bot::decide(self.session.current().context("no state")?, OWN, &mut self.rng);
            self.session.send(Command { sequence: 0, order })?;
            (0..TICK_RATE).for_each(|_| self.tick());
        }
        Ok(())
    }
}
