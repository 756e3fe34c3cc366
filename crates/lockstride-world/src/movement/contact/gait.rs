//! How many ticks a unit's step lasts.
//!
//! Units in a throng hardly move against each other, so they take *long steps*: one step of contact
//! sets a velocity for two ticks, and they *coast* on it in the second. Even teams step in even ticks
//! and odd teams in odd ones. Gaits are given out tile by tile, as a unit that steps while its
//! neighbours coast has to gather them all the same.

use crate::movement::state::State;
use crate::movement::units::{Guide, Units, flag, gait};
use crate::scale::RADIUS_SHIFT;
use crate::simd::{Backend, Kernel, LANES, Lanes, set_bits};
use crate::teams::Alliances;
use crate::tiles::Tiles;

/// The ticks for which gaits are given out.
const ROUND: u32 = 4;
/// With fewer awake in the teams whose tick it is, all their steps stay short.
const FEWEST_AWAKE: usize = 2048;
/// With more in shocks, short steps there would cost all that the long ones save.
const MOST_IN_SHOCKS: i32 = 8192;
/// So many in a tile are a throng.
const THRONG: i32 = 4;
/// Speeds, in 256ths of a radius a tick, at which a tile runs into the next, and at enemies.
const SHOCK: i32 = 5;
const CHARGE: i32 = 20;
/// The speed at which two in one tile walk against each other. Their mean doesn't show that.
const OPPOSED: i32 = 48;

/// The mask of those in the second half of a long step, if they are awake.
#[inline(always)]
pub(super) fn coasts<B: Backend>(gait: Lanes<B>, team: Lanes<B>, ticks: u32) -> Lanes<B> {
    (gait & (team ^ ticks as i32)).has(gait::LONG)
}

/// A bit for each team whose long steps are in their second half.
pub(super) fn coasting_teams(ticks: u32) -> u64 {
    const EVEN: u64 = u64::MAX / 3;
    if ticks.is_multiple_of(2) { !EVEN } else { EVEN }
}

/// Buffers that a tick fills and no later tick reads.
#[derive(Default)]
pub(super) struct Gaits {
    vectors: Vec<Vector>,
    /// By bin.
    tallies: Vec<Tally>,
}

/// Eight slots, with a bit for each that is awake in a team whose tick it is, and for each that may
/// take long steps.
struct Vector {
    at: u32,
    awake: u8,
    may: u8,
}

/// Those of one tile.
#[derive(Clone, Copy, Default)]
struct Tally {
    count: i32,
    /// In 256ths of a radius a tick: their sum, and then their mean.
    velocity: [i32; 2],
    /// For each way along an axis, whether one goes it at the speed [`OPPOSED`].
    ways: [bool; 4],
    is_in_shock: bool,
}

/// Gives out the gaits of the teams whose tick it is.
pub(super) struct Round<'a> {
    pub(super) state: &'a mut State,
    pub(super) gaits: &'a mut Gaits,
}

impl Round<'_> {
    pub(super) fn is_due(ticks: u32) -> bool {
        ticks % ROUND < 2
    }
}

impl Kernel for Round<'_> {
    #[inline(always)]
    fn run<B: Backend>(self) {
        let Self { state: State { units, tiles, alliances, ticks, .. }, gaits } = self;
        let is_busy = gaits.muster::<B>(units, *ticks) >= FEWEST_AWAKE;
        if is_busy {
            gaits.tally::<B>(units, tiles);
            gaits.find_shocks(tiles, alliances);
        }
        for &Vector { at, awake, may } in &gaits.vectors {
            for lane in set_bits(awake.into()) {
                let slot = at as usize + lane;
                let is_calm = |tally: Tally| tally.count >= THRONG && !tally.is_in_shock;
                let is_long = is_busy
                    && may >> lane & 1 == 1
                    && is_calm(gaits.tallies[tiles.bin_number(slot)]);
                units.gait[slot] = if is_long { gait::LONG } else { 0 };
            }
        }
    }
}

impl Gaits {
    /// Gives how many are awake in the teams whose tick it is.
    #[inline(always)]
    fn muster<B: Backend>(&mut self, units: &Units, ticks: u32) -> usize {
        self.vectors.clear();
        for at in (0..units.flags.len()).step_by(LANES) {
            let flags = Lanes::<B>::load(&units.flags, at);
            if !flags.has(flag::AWAKE).any() {
                continue;
            }
            let awake = flags.has(flag::AWAKE)
                & (Lanes::<B>::load(&units.team, at) ^ ticks as i32).lacks(1);
            if awake.any() {
                let may = flags.lacks(flag::KNOCKED | flag::EVICTED)
                    & Lanes::<B>::load(&units.steps, at).eq(1)
                    & Lanes::<B>::load(&units.guide, at).lt(Guide::Detour as i32);
                self.vectors.push(Vector {
                    at: at as u32,
                    awake: awake.bits() as u8,
                    may: may.bits() as u8,
                });
            }
        }
        self.vectors.iter().map(|it| it.awake.count_ones() as usize).sum()
    }

    #[inline(always)]
    fn tally<B: Backend>(&mut self, units: &Units, tiles: &Tiles) {
        self.tallies.clear();
        self.tallies.resize(tiles.bin_count(), Tally::default());
        for &Vector { at, awake, .. } in &self.vectors {
            let at = at as usize;
            let radius = Lanes::<B>::load(&units.radius, at).max(1);
            let vx =
                (Lanes::<B>::load(&units.vx, at) << (8 - RADIUS_SHIFT)).div(radius).within(256);
            let vy =
                (Lanes::<B>::load(&units.vy, at) << (8 - RADIUS_SHIFT)).div(radius).within(256);
            let (vx, vy) = (vx.to_array(), vy.to_array());
            for lane in set_bits(awake.into()) {
                let Tally { count, velocity: [x, y], ways, .. } =
                    &mut self.tallies[tiles.bin_number(at + lane)];
                (*count, *x, *y) = (*count + 1, *x + vx[lane], *y + vy[lane]);
                for (way, speed) in ways.iter_mut().zip([vx[lane], -vx[lane], vy[lane], -vy[lane]])
                {
                    *way |= speed > OPPOSED;
                }
            }
        }
        for tally in &mut self.tallies {
            tally.velocity = tally.velocity.map(|sum| sum / tally.count.max(1));
        }
    }

    /// Marks the tiles where a crowd runs into another, as long steps would take it too deep.
    fn find_shocks(&mut self, tiles: &Tiles, alliances: &Alliances) {
        let mut in_shocks = 0;

        for number in 0..self.tallies.len() {
            let Tally { count, velocity, ways, .. } = self.tallies[number];
            let is_opposed = matches!(ways, [true, true, ..] | [.., true, true]);
            let meets = |(axis, sign): (usize, i32)| {
                let beside = tiles.number_beside(number, axis, sign).map(|it| self.tallies[it]);
                beside.is_some_and(|it| (velocity[axis] - it.velocity[axis]) * sign > SHOCK)
            };
            let charges = || {
                velocity.iter().any(|it| it.abs() > CHARGE)
                    && tiles.is_near_enemies(number, alliances)
            };
            if count >= THRONG
                && (is_opposed
                    || [(0, -1), (0, 1), (1, -1), (1, 1)].into_iter().any(meets)
                    || charges())
            {
                self.tallies[number].is_in_shock = true;
                in_shocks += count;
            }
            if in_shocks > MOST_IN_SHOCKS {
                return self.tallies.iter_mut().for_each(|tally| tally.is_in_shock = false);
            }
        }
    }
}
