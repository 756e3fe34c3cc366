//! What one seat has.

use std::collections::VecDeque;

use lockstride::world::{UnitId, Visibility};
use lockstride::{Fx, Vec2};
use serde::{Deserialize, Serialize};

use crate::{Kind, Tally};

/// One seat's keep, gold and counts.
#[derive(Debug, Serialize, Deserialize)]
pub struct Side {
    pub(crate) keep: Option<UnitId>,
    /// The keep's centre.
    pub(crate) site: Vec2,
    /// Open ground beside the keep, where its soldiers appear.
    pub(crate) gate: Vec2,
    pub(crate) gold: Fx,
    pub(crate) training: VecDeque<(Kind, u32)>,
    pub(crate) soldiers: u32,
    pub(crate) walls: u32,
    pub(crate) losses: u32,
    /// What its recent orders have cost to carry out.
    pub(crate) effort: u32,
    pub(crate) tally: Tally,
    pub(crate) fog: Option<Visibility>,
}

impl Clone for Side {
    fn clone(&self) -> Self {
        Self {
            training: self.training.clone(),
            tally: self.tally.clone(),
            fog: self.fog.clone(),
            ..*self
        }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { keep, site, gate, gold, training, soldiers, walls, losses, effort, tally, fog } =
            source;
        (self.keep, self.site, self.gate, self.gold) = (*keep, *site, *gate, *gold);
        (self.soldiers, self.walls, self.losses, self.effort) =
            (*soldiers, *walls, *losses, *effort);
        self.training.clone_from(training);
        self.tally.clone_from(tally);
        self.fog.clone_from(fog);
    }
}

impl Side {
    /// Its keep, while that stands.
    pub fn keep(&self) -> Option<UnitId> {
        self.keep
    }

    /// Where its keep stands or stood.
    pub fn site(&self) -> Vec2 {
        self.site
    }

    /// Its gold.
    pub fn gold(&self) -> Fx {
        self.gold
    }

    /// The soldiers that it has paid for and not yet got, in the order that they come.
    pub fn training(&self) -> impl Iterator<Item = (Kind, u32)> + '_ {
        self.training.iter().copied()
    }

    /// How many soldiers it has.
    pub fn soldiers(&self) -> u32 {
        self.soldiers
    }

    /// How many soldiers it has lost.
    pub fn losses(&self) -> u32 {
        self.losses
    }

    /// Which of its commands have run.
    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    /// What it sees and has seen, in a match with fog.
    pub fn fog(&self) -> Option<&Visibility> {
        self.fog.as_ref()
    }

    /// Whether it sees what is at `point`.
    pub fn sees(&self, point: Vec2) -> bool {
        self.fog.as_ref().is_none_or(|fog| fog.is_visible(point))
    }

    pub(crate) fn new(site: Vec2, gate: Vec2) -> Self {
        Self {
            keep: None,
            site,
            gate,
            gold: Fx::ZERO,
            training: VecDeque::new(),
            soldiers: 0,
            walls: 0,
            losses: 0,
            effort: 0,
            tally: Tally::default(),
            fog: None,
        }
    }

    /// Pays for up to `count` of a kind that has a price, and says for how many.
    pub(crate) fn buy(&mut self, kind: Kind, count: u32) -> u32 {
        let cost = kind.traits().cost;
        let bought = count.min(self.gold.to_int().max(0) as u32 / cost);
        self.gold -= Fx::from_int((bought * cost) as i32);
        bought
    }
}
