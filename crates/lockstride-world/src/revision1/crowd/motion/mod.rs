//! The third pass: each unit's new velocity and position, and whether it stops.

mod drive;
mod progress;

use super::steer::UNKNOWN;
use super::walls::{self, Outcome};
use super::{Event, Events, FASTEST_STEP, LONGEST_STEP, Tuning, touch};
use crate::broadphase::SharedContact;
use crate::nav::Terrain;
use crate::revision1::orders::{Book, Way};
use crate::revision1::state::State;
use crate::revision1::units::flag;
use crate::scale::{Point, RADIUS_SHIFT, is_within, widen};
use crate::simd::{Backend, Kernel, LANES, Lanes, STAGE, set_bits};
use crate::tiles::TILE_SHIFT;

/// The pass over the slots from `first` on. Every column starts there.
pub(super) struct Motion<'a> {
    rules: Rules<'a>,
    first: usize,
    x: &'a mut [i32],
    y: &'a mut [i32],
    vx: &'a mut [i32],
    vy: &'a mut [i32],
    flags: &'a mut [u16],
    turn: &'a mut [u16],
    mark: &'a mut [u16],
    waited: &'a mut [u16],
    contacts: &'a mut [SharedContact],
    events: &'a mut Events,
}

/// What every job reads. Its columns are whole.
#[derive(Clone, Copy)]
struct Rules<'a> {
    tuning: Tuning,
    steps: u32,
    steps_per_second: i32,
    /// The gain that stops a knocked unit in about a quarter of a second.
    knock_gain: i32,
    last_point: Point,
    terrain: &'a Terrain,
    book: &'a Book,
    radius: &'a [u16],
    speed: &'a [u16],
    route: &'a [u32],
    itinerary: &'a [u32],
    offset_x: &'a [i16],
    offset_y: &'a [i16],
    directions: &'a [i32],
    distances: &'a [i32],
}

/// Eight units on their way through the pass.
#[derive(Clone, Copy)]
struct Block<B> {
    /// Where they are in the job's columns.
    at: usize,
    flags: Lanes<B>,
    radius: Lanes<B>,
    /// How far each walks in a step.
    step: Lanes<B>,
    /// Before the step.
    position: [Lanes<B>; 2],
    velocity: [Lanes<B>; 2],
    /// The mask of those that a knock still carries.
    sliding: Lanes<B>,
    near_wall: Lanes<B>,
    direction: Lanes<B>,
    distance: Lanes<B>,
    push: [Lanes<B>; 2],
    touches: Lanes<B>,
    deepest: Lanes<B>,
    turn: Lanes<B>,
}

impl<'a> Motion<'a> {
    /// One job for each `share` of slots.
    pub(super) fn divide(
        state: &'a mut State,
        share: usize,
        directions: &'a [i32],
        distances: &'a [i32],
        mut contacts: &'a mut [SharedContact],
        events: &'a mut [Events],
    ) -> impl Iterator<Item = Self> {
        let last_point = state.last_point();
        let units = &mut state.units;
        let rules = Rules {
            tuning: state.tuning,
            steps: state.steps,
            steps_per_second: state.steps_per_second as i32,
            knock_gain: (4 * 256 / state.steps_per_second).clamp(1, 256) as i32,
            last_point,
            terrain: state.nav.terrain(),
            book: &state.book,
            radius: &units.radius,
            speed: &units.speed,
            route: &units.route,
            itinerary: &units.itinerary,
            offset_x: &units.offset_x,
            offset_y: &units.offset_y,
            directions,
            distances,
        };
        let mut wide = [&mut units.x, &mut units.y, &mut units.vx, &mut units.vy]
            .map(|it| it.chunks_mut(share));
        let mut narrow = [&mut units.flags, &mut units.turn, &mut units.mark, &mut units.waited]
            .map(|it| it.chunks_mut(share));
        events.iter_mut().enumerate().map_while(move |(index, events)| {
            let [x, y, vx, vy] = wide.each_mut().map(|chunks| chunks.next().unwrap_or_default());
            let [flags, turn, mark, waited] =
                narrow.each_mut().map(|chunks| chunks.next().unwrap_or_default());
            let contacts = contacts.split_off_mut(..x.len()).filter(|it| !it.is_empty())?;
            Some(Self {
                rules,
                first: index * share,
                x,
                y,
                vx,
                vy,
                flags,
                turn,
                mark,
                waited,
                contacts,
                events,
            })
        })
    }
}

impl Kernel for Motion<'_> {
    #[inline(always)]
    fn run<B: Backend>(mut self) {
        // A speed times this, shifted, is a step. Both are as large as an `i32` allows.
        let extra = self.rules.steps_per_second.ilog2().min(14) as i32;
        let per_step =
            ((1 << (16 + extra)) / self.rules.steps_per_second, 16 + extra - RADIUS_SHIFT);
        // What is read from a copy can be kept in registers.
        let rules = &{ self.rules };
        let mut stage = [self.load::<B>(rules, 0, per_step); STAGE];
        let mut at = 0;
        while at < self.x.len() {
            let mut len = 0;
            while at < self.x.len() && len < STAGE {
                if Lanes::<B>::load(self.flags, at).has(flag::AWAKE).any() {
                    stage[len] = self.load(rules, at, per_step);
                    len += 1;
                }
                at += LANES;
            }
            let blocks = &mut stage[..len];
            for block in &mut *blocks {
                block.velocity =
                    drive::accelerate(rules, block, self.first + block.at, self.waited);
            }
            for block in &mut *blocks {
                self.advance(rules, block);
            }
            for block in &mut *blocks {
                block.near_wall = self.near_wall(block);
            }
            for block in &*blocks {
                self.finish(block);
            }
        }
    }
}

impl Motion<'_> {
    #[inline(always)]
    fn load<B: Backend>(
        &mut self,
        rules: &Rules<'_>,
        at: usize,
        (factor, shift): (i32, i32),
    ) -> Block<B> {
        let flags = Lanes::<B>::load(self.flags, at);
        let (slot, awake) = (self.first + at, flags.has(flag::AWAKE));
        let mut rows = [[0; 4]; LANES];
        for (row, contact) in rows.iter_mut().zip(&mut self.contacts[at..at + LANES]) {
            *row = contact.get();
        }
        // What the buffers hold for sleepers is left over from other steps.
        let [push_x, push_y, touches, pair] = Lanes::<B>::from_rows(rows.each_ref());
        let (direction, pair) = (awake & Lanes::load(rules.directions, slot), awake & pair);
        let radius = Lanes::<B>::load(rules.radius, slot);
        let longest =
            (radius.dot(i32::from(rules.tuning.stride)) >> (8 - RADIUS_SHIFT)).min(LONGEST_STEP);
        let step = ((Lanes::<B>::load(rules.speed, slot) * factor) >> shift).min(longest);
        let velocity = [Lanes::<B>::load(self.vx, at), Lanes::<B>::load(self.vy, at)];
        let fading = Lanes::<B>::load(self.turn, at) - i32::from(rules.tuning.turn_fade);

        Block {
            at,
            flags,
            radius,
            step,
            position: [Lanes::load(self.x, at), Lanes::load(self.y, at)],
            velocity,
            sliding: Lanes::splat(0),
            near_wall: Lanes::splat(0),
            direction,
            distance: awake & Lanes::load(rules.distances, slot),
            push: [awake & push_x.round_shift(8), awake & push_y.round_shift(8)],
            touches: awake & touches,
            deepest: pair & 0xffff,
            turn: !direction.eq(0) & fading.max(pair.high()).min(255),
        }
    }

    #[inline(always)]
    fn advance<B: Backend>(&mut self, rules: &Rules<'_>, block: &mut Block<B>) {
        let Block { at, flags, position: old, .. } = *block;
        let ([vx, vy], sliding) = drive::restrain(&rules.tuning, block);
        block.sliding = sliding;
        let moves = flags.has(flag::AWAKE) & flags.lacks(flag::HOLDING);
        let x = (old[0] + (moves & vx)).max(0).min(rules.last_point[0]);
        let y = (old[1] + (moves & vy)).max(0).min(rules.last_point[1]);
        x.store(self.x, at);
        y.store(self.y, at);
        (x - old[0]).store(self.vx, at);
        (y - old[1]).store(self.vy, at);
        block.turn.store_u16(self.turn, at);
    }

    /// The mask of discs that may reach a wall.
    #[inline(always)]
    fn near_wall<B: Backend>(&self, block: &Block<B>) -> Lanes<B> {
        let (terrain, Block { at, flags, radius, .. }) = (self.rules.terrain, *block);
        let (x, y) = (Lanes::<B>::load(self.x, at), Lanes::<B>::load(self.y, at));
        let mut cells = ((y >> 16).dot(terrain.width() as i32) + (x >> 16)).to_array();
        let clearance = terrain.clearance();
        for cell in &mut cells {
            *cell = clearance[*cell as u32 as usize].into();
        }
        let near = ((Lanes::<B>::from(cells) - 1) << (16 - RADIUS_SHIFT)).lt(radius);
        near & flags.has(flag::AWAKE) & flags.lacks(flag::FLYING)
    }

    #[inline(always)]
    fn finish<B: Backend>(&mut self, block: &Block<B>) {
        let Block { at, flags, position: old, sliding, near_wall, .. } = *block;
        let awake = flags.has(flag::AWAKE);
        for lane in set_bits(near_wall.bits()) {
            self.avoid_walls(at + lane);
        }

        let [dx, dy] =
            [Lanes::<B>::load(self.x, at) ^ old[0], Lanes::<B>::load(self.y, at) ^ old[1]];
        let moved = !(dx | dy).eq(0);
        let guided = block.distance.lt(UNKNOWN) & !block.direction.eq(0);
        let ended = (guided & i32::from(flag::FRESH))
            | (!sliding & i32::from(flag::KNOCKED))
            | i32::from(flag::STIRRED | flag::PINNED | flag::WEDGED);
        ((flags & !ended) | (moved & i32::from(flag::STIRRED))).store_u16(self.flags, at);

        self.push_all(at, ((dx | dy) >> TILE_SHIFT).gt(0).bits(), Event::ChangedTile);
        let walking = awake
            & (flags & i32::from(flag::ORDERED | flag::PAUSED | flag::CHASING))
                .eq(i32::from(flag::ORDERED));
        let calm =
            !(moved | walking) & flags.lacks(flag::CHASING) & block.touches.lacks(touch::DISTURBED);
        self.push_all(at, (awake & calm & block.turn.eq(0)).bits(), Event::Rested);
        if walking.any() {
            self.check_progress(block, walking);
        }
    }

    #[inline(always)]
    fn push_all(&mut self, at: usize, lanes: u32, event: Event) {
        for lane in set_bits(lanes) {
            self.events.push(self.first + at + lane, event);
        }
    }

    #[inline(never)]
    fn avoid_walls(&mut self, at: usize) {
        let (rules, slot) = (&self.rules, self.first + at);
        let to = [self.x[at], self.y[at]];
        let from = [to[0] - self.vx[at], to[1] - self.vy[at]];
        let (radius, stands) = (widen(rules.radius[slot]), rules.directions[slot] == 0);
        let (end, keeps_velocity) = match walls::settle(rules.terrain, from, to, radius) {
            Outcome::Clear => return,
            // One that is pushed into a corner must come to rest there, not tremble.
            Outcome::Deflected(end) if stands && is_within(from, end, radius / 128) => (from, true),
            Outcome::Deflected(end) => (end, true),
            Outcome::Evicted(end) => (end, false),
        };
        let end = [0, 1].map(|axis| end[axis].clamp(0, rules.last_point[axis]));
        [self.x[at], self.y[at]] = end;
        [self.vx[at], self.vy[at]] = [0, 1].map(|axis| {
            if keeps_velocity {
                (end[axis] - from[axis]).clamp(-FASTEST_STEP, FASTEST_STEP)
            } else {
                0
            }
        });

        let direction =
            [i64::from(rules.directions[slot] as i16), i64::from(rules.directions[slot] >> 16)];
        let walked_in =
            direction[0] * i64::from(end[0] - to[0]) + direction[1] * i64::from(end[1] - to[1]) < 0;
        if walked_in && self.flags[at] & flag::CHASING == 0 {
            if (rules.offset_x[slot], rules.offset_y[slot]) != (0, 0) {
                self.events.push(slot, Event::BrokeRanks);
            }
            if rules
                .book
                .route(rules.route[slot])
                .is_some_and(|it| matches!(it.way, Way::Straight | Way::Path { .. }))
            {
                self.events.push(slot, Event::Bumped);
            }
        }
    }
}
