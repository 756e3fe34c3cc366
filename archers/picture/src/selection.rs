//! What the selected units add up to.

use archers_rules::{Battle, Kind};
use lockstride::world::UnitId;

/// The selected units of one kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Company {
    /// What they are.
    pub kind: Kind,
    /// How many there are.
    pub count: u32,
    /// The share of their health that they have left, from 0 to 1.
    pub health: f32,
}

/// Drops the dead from `selected`, and counts the rest by kind.
pub fn muster(battle: &Battle, selected: &mut Vec<UnitId>) -> Vec<Company> {
    let mut sums = [(0, 0); Kind::ALL.len()];
    selected.retain(|&id| {
        let Some(unit) = battle.unit(id) else { return false };
        let (count, health) = &mut sums[unit.kind as usize];
        (*count, *health) = (*count + 1, unit.health.raw().saturating_add(*health));
        true
    });
    let present = Kind::ALL.into_iter().zip(sums).filter(|(_, (count, _))| *count > 0);
    present
        .map(|(kind, (count, health))| {
            let whole = kind.traits().health.raw() as f32 * count as f32;
            Company { kind, count, health: health as f32 / whole }
        })
        .collect()
}
