//! Teams, and who is allied with whom.

use lockstride_state::Column;
use serde::{Deserialize, Serialize};

/// One of 64 teams. Teams are enemies until they are [allied](crate::World::set_allied).
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(from = "u8", into = "u8")]
pub struct Team(u8);

impl Team {
    /// The number of teams.
    pub const COUNT: u8 = 64;

    /// The team with this number, clamped to 63.
    pub const fn new(number: u8) -> Self {
        Self(if number < Self::COUNT { number } else { Self::COUNT - 1 })
    }

    /// The team's number.
    pub const fn number(self) -> u8 {
        self.0
    }
}

impl From<u8> for Team {
    fn from(number: u8) -> Self {
        Self::new(number)
    }
}

impl From<Team> for u8 {
    fn from(team: Team) -> Self {
        team.0
    }
}

/// Each team's allies, one bit for each.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Alliances(Column<u64>);

impl Alliances {
    pub(crate) fn new() -> Self {
        Self((0..Team::COUNT).map(|team| 1 << team).collect())
    }

    #[inline]
    pub(crate) fn of(&self, team: u8) -> u64 {
        self.0[usize::from(team)]
    }

    pub(crate) fn set(&mut self, a: Team, b: Team, allied: bool) {
        if a != b {
            for (team, other) in [(a, b), (b, a)] {
                let allies = &mut self.0[usize::from(team.0)];
                *allies = *allies & !(1 << other.0) | u64::from(allied) << other.0;
            }
        }
    }

    /// Whether any two different teams are allies.
    pub(crate) fn any(&self) -> bool {
        self.0.iter().any(|allies| allies.count_ones() > 1)
    }

    pub(crate) fn is_valid(&self) -> bool {
        let allied = |a, b| self.of(a) >> b & 1 == 1;
        self.0.len() == usize::from(Team::COUNT)
            && (0..Team::COUNT)
                .all(|a| allied(a, a) && (0..a).all(|b| allied(a, b) == allied(b, a)))
    }
}
