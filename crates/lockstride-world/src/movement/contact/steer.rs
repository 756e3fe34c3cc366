//! The first pass: where each unit wants to go.
//!
//! Looking at a field is dear and can't be done in lanes, so a unit keeps its aim for a few steps.

use super::events::{Event, Events};
use super::gait::coasts;
use super::tuning::SQUEEZE;
use crate::broadphase::{Buckets, Records};
use crate::movement::route::FAR_AIM;
use crate::movement::state::State;
use crate::movement::traffic::LEVEL;
use crate::movement::units::{Guide, HUNTING_PARTY, PREY_SLOT, flag, gait, note};
use crate::scale::{CELL, COARSE_SHIFT, DISTANCE_SHIFT, RADIUS_SHIFT};
use crate::simd::{Backend, Kernel, LANES, Lanes, STAGE, normalise, set_bits};

/// A unit looks at its way once in so many steps, and thoroughly once in so many. One that is held
/// up looks a quarter as often. 64 slots in a row, which share cache lines, look in the same step.
const LOOK_PERIOD: i32 = 4;
const THOROUGH_PERIOD: i32 = 16;
pub(super) const TOGETHER_SHIFT: i32 = 6;

/// From a speed as it is stored to the byte of it that neighbours see.
pub(super) const PACE_SHIFT: i32 = 7;

/// Which units of one share of the slots take part.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Crew {
    /// Where the vectors start that have any unit in this step, from its first slot.
    pub(super) vectors: Vec<u32>,
    /// Of those that were awake when the tick began.
    pub(super) fewest_steps: u8,
    pub(super) most_steps: u8,
    pub(super) has_coasters: bool,
}

impl Crew {
    pub(super) fn clear(&mut self) {
        self.vectors.clear();
        (self.fewest_steps, self.most_steps) = (u8::MAX, 0);
        self.has_coasters = false;
    }
}

/// The mask of the units that take the step with this `number`, unless they coast.
#[inline(always)]
pub(super) fn takes_part<B: Backend>(flags: Lanes<B>, steps: Lanes<B>, number: u8) -> Lanes<B> {
    flags.has(flag::AWAKE) & steps.gt(i32::from(number))
}

/// The pass over the slots from `first` on, where its mutable columns start.
pub(super) struct Steer<'a> {
    pub(super) state: &'a State,
    pub(super) number: u8,
    pub(super) first: usize,
    pub(super) aim: [&'a mut [i32]; 2],
    pub(super) directions: &'a mut [i32],
    pub(super) distances: &'a mut [i32],
    pub(super) crew: &'a mut Crew,
    pub(super) buckets: &'a mut Buckets,
    pub(super) events: &'a mut Events,
}

/// Where eight units want to go.
#[derive(Clone, Copy)]
struct Aim<B> {
    at: usize,
    takes_part: Lanes<B>,
    walks: Lanes<B>,
    /// How far short of their aims they stop.
    short: Lanes<B>,
}

impl Kernel for Steer<'_> {
    #[inline(always)]
    fn run<B: Backend>(mut self) {
        self.muster::<B>();
        let (vectors, zero) = (std::mem::take(&mut self.crew.vectors), Lanes::<B>::splat(0));
        let mut stage = [Aim { at: 0, takes_part: zero, walks: zero, short: zero }; STAGE];
        for vectors in vectors.chunks(STAGE) {
            for (aim, &at) in stage.iter_mut().zip(vectors) {
                *aim = self.aim(at as usize);
            }
            for aim in &stage[..vectors.len()] {
                self.steer(aim);
            }
            for aim in &stage[..vectors.len()] {
                self.record(aim);
            }
        }
        self.crew.vectors = vectors;
    }
}

impl Steer<'_> {
    /// Lists the vectors that take part. After the first step, only those that did are looked at.
    #[inline(always)]
    fn muster<B: Backend>(&mut self) {
        let (units, crew) = (&self.state.units, &mut *self.crew);
        if self.number > 0 {
            let mut kept = 0;
            for index in 0..crew.vectors.len() {
                let slot = self.first + crew.vectors[index] as usize;
                let (flags, steps) =
                    (Lanes::<B>::load(&units.flags, slot), Lanes::load(&units.steps, slot));
                crew.vectors[kept] = crew.vectors[index];
                kept += usize::from(takes_part(flags, steps, self.number).any());
            }
            return crew.vectors.truncate(kept);
        }
        let (mut fewest, mut most) = (Lanes::<B>::splat(u8::MAX.into()), Lanes::<B>::splat(0));

        for at in (0..self.directions.len()).step_by(LANES) {
            let awake = Lanes::<B>::load(&units.flags, self.first + at).has(flag::AWAKE);
            if awake.any() {
                let steps = Lanes::<B>::load(&units.steps, self.first + at);
                (fewest, most) = (fewest.min(awake.select(steps, fewest)), most.max(awake & steps));
                let gait = Lanes::<B>::load(&units.gait, self.first + at);
                let coasts = awake
                    & coasts(gait, Lanes::load(&units.team, self.first + at), self.state.ticks);
                crew.has_coasters |= coasts.any();
                if (awake & !coasts).any() {
                    crew.vectors.push(at as u32);
                }
            }
        }

        crew.fewest_steps = fewest.to_array().into_iter().min().unwrap_or(0) as u8;
        crew.most_steps = most.to_array().into_iter().max().unwrap_or(0) as u8;
    }

    #[inline(always)]
    fn aim<B: Backend>(&mut self, at: usize) -> Aim<B> {
        let (units, first) = (&self.state.units, self.first + at);
        let (flags, steps) =
            (Lanes::<B>::load(&units.flags, first), Lanes::load(&units.steps, first));
        let gait = Lanes::<B>::load(&units.gait, first);
        let coasts = coasts(gait, Lanes::load(&units.team, first), self.state.ticks);
        let takes_part = takes_part(flags, steps, self.number) & !coasts;
        let returns = flags.has(flag::DISPLACED) & Lanes::load(&units.turn, first).eq(0);
        let mut walks = takes_part
            & flags.lacks(flag::STANDS)
            & (flags.has(flag::ORDERED | flag::CHASING) | returns);

        let guide = Lanes::<B>::load(&units.guide, first);
        let is_queued = Lanes::<B>::load(&units.notes, first).has(note::QUEUED);
        let mut short = Lanes::splat(0);
        if (walks & (guide.gt(0) | is_queued)).any() {
            let slots = Lanes::<B>::from([0, 1, 2, 3, 4, 5, 6, 7]) + first as i32;
            let taken = steps * self.state.ticks as i32 + i32::from(self.number);
            let count = gait.has(gait::LONG).select((self.state.ticks / 2) as i32, taken)
                + (slots >> TOGETHER_SHIFT);
            let is_due = walks & (count.lacks(LOOK_PERIOD - 1) | flags.has(flag::FRESH));
            let (on_leg, pursues) = (guide.eq(Guide::Leg as i32), guide.eq(Guide::Pursuit as i32));
            if (is_due & on_leg).any() {
                let x = Lanes::<B>::load(self.aim[0], at) - Lanes::load(&units.x, first);
                let y = Lanes::<B>::load(self.aim[1], at) - Lanes::load(&units.y, first);
                let speed = Lanes::<B>::load(&units.vx, first)
                    .abs()
                    .max(Lanes::<B>::load(&units.vy, first).abs());
                let is_held_up = (speed << 2).lt(Lanes::load(&units.step, first))
                    & Lanes::<B>::load(&units.tried, first).gt(i32::from(LEVEL / 2));

                let is_thorough =
                    (count & is_held_up.select(4 * THOROUGH_PERIOD - 1, THOROUGH_PERIOD - 1)).eq(0);
                let is_near = x.abs().max(y.abs()).lt(FAR_AIM * CELL / 16 * 9);
                let looks = is_due
                    & on_leg
                    & (count.lacks(THOROUGH_PERIOD - 1)
                        | (is_near & !is_held_up)
                        | flags.has(flag::FRESH));
                if looks.any() {
                    self.look(at, looks.bits(), is_thorough.bits());
                }
            }
            if (walks & pursues).any() {
                short = self.pursue(at, (walks & pursues).bits()).into();
                walks = walks & short.gt(-1);
            }
            let is_reviewed =
                !(on_leg | pursues | guide.eq(Guide::Led as i32)) & (guide.gt(0) | is_queued);
            self.events.push_all(first, is_due & is_reviewed, Event::Review);
        }
        Aim { at, takes_part, walks, short }
    }

    #[inline(never)]
    fn look(&mut self, at: usize, lanes: u32, thorough: u32) {
        for lane in set_bits(lanes) {
            let slot = self.first + at + lane;
            let look = self.state.look(slot, thorough >> lane & 1 == 1);
            if let Some(aim) = look.aim {
                [self.aim[0][at + lane], self.aim[1][at + lane]] = aim;
            }
            if look.wants_review {
                self.events.push(slot, Event::Review);
            }
        }
    }

    /// Aims at the targets. Gives how far short of them to stop, or -1 for a target that is gone.
    #[inline(never)]
    fn pursue(&mut self, at: usize, lanes: u32) -> [i32; LANES] {
        let mut shorts = [0; LANES];
        for lane in set_bits(lanes) {
            let slot = self.first + at + lane;
            if let Some((aim, short)) = self.state.pursuit(slot) {
                [self.aim[0][at + lane], self.aim[1][at + lane]] = aim;
                shorts[lane] = short;
            } else {
                self.events.push(slot, Event::Review);
                shorts[lane] = -1;
            }
        }
        shorts
    }

    #[inline(always)]
    fn steer<B: Backend>(&mut self, &Aim { at, takes_part, walks, short }: &Aim<B>) {
        let (units, first) = (&self.state.units, self.first + at);
        let (mut direction, mut distance) = (Lanes::<B>::splat(0), Lanes::<B>::splat(0));
        if walks.any() {
            let x = Lanes::<B>::load(self.aim[0], at) - Lanes::load(&units.x, first);
            let y = Lanes::<B>::load(self.aim[1], at) - Lanes::load(&units.y, first);
            let (towards, length) = normalise(walks & x, walks & y);
            distance = (length - (short >> DISTANCE_SHIFT)).max(0);
            direction = towards & distance.gt(0);
        }
        // Those who have no more steps in this tick are still seen to face the way that they did.
        if self.number > 0 {
            direction = takes_part.select(direction, Lanes::load(self.directions, at));
        }
        direction.store(self.directions, at);
        distance.store(self.distances, at);
    }

    #[inline(always)]
    fn record<B: Backend>(&mut self, &Aim { at, takes_part, .. }: &Aim<B>) {
        let (units, first) = (&self.state.units, self.first + at);
        let flags = Lanes::<B>::load(&units.flags, first);
        let (x, y) = (Lanes::<B>::load(&units.x, first), Lanes::<B>::load(&units.y, first));
        let layers = flags.lacks(flag::EVICTED) & Lanes::load(&units.layers, first);
        let tags = (flags & 0xff)
            | Lanes::<B>::load(&units.team, first) << 8
            | layers << 16
            | Lanes::<B>::load(&units.mask, first) << 24;
        let (vx, vy) = (Lanes::<B>::load(&units.vx, first), Lanes::<B>::load(&units.vy, first));
        let radius = Lanes::<B>::load(&units.radius, first);
        let prey = Lanes::<B>::load_bits(&units.prey, first);
        let hunting_party = (prey & PREY_SLOT as i32) | HUNTING_PARTY as i32;
        let pace = Lanes::<B>::load(&units.speed, first) >> PACE_SHIFT;
        let records = Records {
            position: (x >> RADIUS_SHIFT).pack(y >> RADIUS_SHIFT),
            velocity: vx.round_shift(2).pack(vy.round_shift(2)),
            direction: Lanes::load(self.directions, at),
            order: prey.lt(0).select(Lanes::load_bits(&units.order, first), hunting_party),
            radius: radius - (flags.has(flag::WEDGED) & (radius.dot(SQUEEZE) >> 8)),
            turn: Lanes::<B>::load(&units.turn, first) | pace << 8,
            is_long: Lanes::<B>::load(&units.gait, first).has(gait::LONG),
            tags,
            slot: Lanes::from([0, 1, 2, 3, 4, 5, 6, 7]) + first as i32,
        };
        let coarse = [x >> COARSE_SHIFT, y >> COARSE_SHIFT];
        self.buckets.file(takes_part.bits(), records, coarse, self.state.largest_radius);
    }
}
