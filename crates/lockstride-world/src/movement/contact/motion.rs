//! The third pass: each unit's new velocity and position.

use super::block::Block;
use super::drive::{self, Time};
use super::events::{Event, Events};
use super::footing::Footing;
use super::gait::coasts;
use super::progress::{SAMPLE, Stalls, are_near, are_wedged};
use super::steer::{Crew, TOGETHER_SHIFT, takes_part};
use super::tuning::{CALMING, DISORDER, TURN_STEP};
use crate::broadphase::SharedContact;
use crate::movement::route::Body;
use crate::movement::state::State;
use crate::movement::traffic::touch;
use crate::movement::units::{FASTEST_STEP, flag, gait};
use crate::nav::Terrain;
use crate::scale::{Point, RADIUS_SHIFT, is_within, widen};
use crate::simd::{Backend, Kernel, LANES, Lanes, STAGE, set_bits};
use crate::tiles::TILE_SHIFT;
use crate::walls::push_out;

/// A unit with none of these is idle, and has a post.
const BUSY: u16 = flag::ORDERED | flag::CHASING | flag::STANDS;

/// The pass over the slots from `first` on. Every column starts there.
pub(super) struct Motion<'a> {
    shared: Shared<'a>,
    first: usize,
    vectors: &'a [u32],
    position: [&'a mut [i32]; 2],
    velocity: [&'a mut [i32]; 2],
    aim: [&'a mut [i32]; 2],
    flags: &'a mut [u16],
    turn: &'a mut [u8],
    gait: &'a mut [u8],
    stalls: Stalls<'a>,
    contacts: &'a mut [SharedContact],
    events: &'a mut Events,
}

/// What every job reads. Its columns are whole.
#[derive(Clone, Copy)]
struct Shared<'a> {
    time: Time,
    /// Of this step in its tick.
    number: u8,
    /// Says whose turn it is to have this step counted.
    phase: usize,
    /// What an idle unit's alarm loses in this step.
    calming: i32,
    last_point: Point,
    terrain: &'a Terrain,
    footing: Footing<'a>,
    is_same_for_all: bool,
    has_slow_ground: bool,
    radius: &'a [u16],
    guide: &'a [u8],
    steps: &'a [u8],
    step: &'a [i32],
    offset: [&'a [i16]; 2],
    directions: &'a [i32],
    distances: &'a [i32],
}

impl<'a> Motion<'a> {
    /// One job for each `share` of slots that has units in this step.
    pub(super) fn divide(
        state: &'a mut State,
        number: u8,
        share: usize,
        [directions, distances]: [&'a [i32]; 2],
        contacts: &'a mut [SharedContact],
        crews: &'a [Crew],
        events: &'a mut [Events],
    ) -> impl Iterator<Item = Self> {
        let (units, terrain) = (&mut state.units, state.ground.terrain());
        let shared = Shared {
            time: Time { ticks: state.ticks, rate: state.rate },
            number,
            phase: (state.ticks % SAMPLE as u32) as usize + usize::from(number),
            calming: if number == 0 { (CALMING / state.rate).max(1) as i32 } else { 0 },
            last_point: terrain.last_point(),
            terrain,
            footing: Footing { ground: &state.ground, class: &units.class, team: &units.team },
            is_same_for_all: state.ground.is_same_for_all(),
            has_slow_ground: state.ground.has_slow_ground(),
            radius: &units.radius,
            guide: &units.guide,
            steps: &units.steps,
            step: &units.step,
            offset: [&units.offset_x, &units.offset_y],
            directions,
            distances,
        };
        let mut wide = [
            &mut units.x,
            &mut units.y,
            &mut units.vx,
            &mut units.vy,
            &mut units.aim_x,
            &mut units.aim_y,
        ]
        .map(|column| column.chunks_mut(share));
        let (mut flags, mut turn) = (units.flags.chunks_mut(share), units.turn.chunks_mut(share));
        let (mut gained, mut tried) =
            (units.gained.chunks_mut(share), units.tried.chunks_mut(share));
        let (mut haunt, mut laps) = (units.haunt.chunks_mut(share), units.laps.chunks_mut(share));
        let mut gaits = units.gait.chunks_mut(share);
        let own = contacts.chunks_mut(share).zip(crews.iter().zip(events)).enumerate();
        let jobs = own.map_while(move |(index, (contacts, (crew, events)))| {
            let [x, y, vx, vy, aim_x, aim_y] = wide.each_mut().map(Iterator::next);
            Some(Self {
                shared,
                first: index * share,
                vectors: &crew.vectors,
                position: [x?, y?],
                velocity: [vx?, vy?],
                aim: [aim_x?, aim_y?],
                flags: flags.next()?,
                turn: turn.next()?,
                gait: gaits.next()?,
                stalls: Stalls {
                    gained: gained.next()?,
                    tried: tried.next()?,
                    haunt: haunt.next()?,
                    laps: laps.next()?,
                },
                contacts,
                events,
            })
        });
        jobs.filter(|job| !job.vectors.is_empty())
    }
}

impl Kernel for Motion<'_> {
    #[inline(always)]
    fn run<B: Backend>(mut self) {
        // What is read from a copy can be kept in registers.
        let shared = &{ self.shared };
        let mut stage = [self.load::<B>(shared, 0); STAGE];
        for vectors in self.vectors.chunks(STAGE) {
            let blocks = &mut stage[..vectors.len()];
            for (block, &at) in blocks.iter_mut().zip(vectors) {
                *block = self.load(shared, at as usize);
            }
            for block in &mut *blocks {
                block.velocity = drive::accelerate(block, self.first + block.at, shared.time);
            }
            for block in &mut *blocks {
                self.advance(shared, block);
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
    fn load<B: Backend>(&mut self, shared: &Shared<'_>, at: usize) -> Block<B> {
        let (flags, slot) = (Lanes::<B>::load(self.flags, at), self.first + at);
        let steps = Lanes::<B>::load(shared.steps, slot);
        let gait = Lanes::<B>::load(self.gait, at);
        let coasts = coasts(gait, Lanes::load(shared.footing.team, slot), shared.time.ticks);
        let takes_part = takes_part(flags, steps, shared.number) & !coasts;
        let is_long = takes_part & gait.has(gait::LONG);
        let mut rows = [[0; 4]; LANES];
        for (row, contact) in rows.iter_mut().zip(&mut self.contacts[at..at + LANES]) {
            *row = contact.get();
        }
        // What the buffers hold for the others is left over from earlier steps.
        let [push_x, push_y, touches, pair] = Lanes::<B>::from_rows(rows.each_ref());
        let (direction, pair) =
            (takes_part & Lanes::load(shared.directions, slot), takes_part & pair);
        let is_idle = flags.lacks(BUSY);
        let fading = Lanes::<B>::load(self.turn, at)
            - is_idle.select((is_long & shared.calming) + shared.calming, TURN_STEP);

        let mut step = Lanes::<B>::load(shared.step, slot);
        if shared.has_slow_ground {
            let position = [&self.position[0][at..], &self.position[1][at..]];
            // A step has up to 17 bits, so the product has to do with 14 of the share's 15.
            let share = Lanes::<B>::from(shared.footing.shares(slot, position)) >> 1;
            step = flags.has(flag::FLYING).select(step, (step * share + ((1 << 14) - 1)) >> 14);
        }

        Block {
            at,
            takes_part,
            flags,
            guide: Lanes::load(shared.guide, slot),
            radius: Lanes::load(shared.radius, slot),
            step,
            steps,
            is_long,
            position: [Lanes::load(self.position[0], at), Lanes::load(self.position[1], at)],
            velocity: [Lanes::load(self.velocity[0], at), Lanes::load(self.velocity[1], at)],
            sliding: Lanes::splat(0),
            near_wall: Lanes::splat(0),
            direction,
            distance: Lanes::load(shared.distances, slot),
            push: [push_x.round_shift(8), push_y.round_shift(8)],
            touches: takes_part & touches,
            deepest: pair & 0xffff,
            tried: Lanes::load(self.stalls.tried, at),
            turn: (is_idle | !direction.eq(0)) & fading.max(pair.high()).min(255),
        }
    }

    #[inline(always)]
    fn advance<B: Backend>(&mut self, shared: &Shared<'_>, block: &mut Block<B>) {
        let Block { at, takes_part, flags, position: old, .. } = *block;
        let (velocity, sliding) = drive::restrain(block);
        block.sliding = sliding;
        let moves = takes_part & flags.lacks(flag::FIRM | flag::EVICTED);
        for axis in 0..2 {
            let new = (old[axis] + (moves & velocity[axis])).max(0).min(shared.last_point[axis]);
            new.store(self.position[axis], at);
            let kept = Lanes::<B>::load(self.velocity[axis], at);
            takes_part.select(new - old[axis], kept).store(self.velocity[axis], at);
        }
        let turn = takes_part.select(block.turn, Lanes::load(self.turn, at));
        turn.store_narrow(self.turn, at, |it| it as u8);
    }

    /// The mask of discs that may reach a wall.
    #[inline(always)]
    fn near_wall<B: Backend>(&mut self, block: &Block<B>) -> Lanes<B> {
        let (terrain, Block { at, flags, radius, is_long, .. }) = (self.shared.terrain, *block);
        let (x, y) =
            (Lanes::<B>::load(self.position[0], at), Lanes::<B>::load(self.position[1], at));
        let mut cells = ((y >> 16).dot(terrain.width() as i32) + (x >> 16)).to_array();
        let on_foot = block.takes_part & flags.lacks(flag::FLYING | flag::EVICTED);
        if self.shared.is_same_for_all {
            let clearance = terrain.clearance();
            for cell in &mut cells {
                *cell = clearance[*cell as u32 as usize].into();
            }
        } else {
            self.shared.footing.clearances(self.first + at, on_foot.bits(), &mut cells);
        }
        let room = (Lanes::<B>::from(cells) - 1) << (16 - RADIUS_SHIFT);

        if is_long.any() {
            let grazes = on_foot & room.lt(radius << 1) & i32::from(gait::GRAZES);
            let gaits = is_long.select(grazes | i32::from(gait::LONG), Lanes::load(self.gait, at));
            gaits.store_narrow(self.gait, at, |it| it as u8);
        }
        room.lt(radius) & on_foot
    }

    #[inline(always)]
    fn finish<B: Backend>(&mut self, block: &Block<B>) {
        let Block { at, takes_part, flags, position: old, touches, turn, .. } = *block;
        let slot = self.first + at;
        for lane in set_bits(block.near_wall.bits()) {
            self.avoid_walls(at + lane, touches.to_array()[lane]);
        }
        let new = [Lanes::<B>::load(self.position[0], at), Lanes::<B>::load(self.position[1], at)];
        let change = (new[0] ^ old[0]) | (new[1] ^ old[1]);
        self.events.push_all(slot, (change >> TILE_SHIFT).gt(0), Event::ChangedTile);

        // An idle unit that has been pushed remembers where it stood.
        let is_displaced = takes_part & flags.lacks(BUSY | flag::DISPLACED) & turn.gt(0);
        if is_displaced.any() {
            for (aim, post) in self.aim.iter_mut().zip(old) {
                is_displaced.select(post, Lanes::load(aim, at)).store(aim, at);
            }
        }
        let is_busy = flags.has(flag::ORDERED | flag::CHASING);
        let returns = flags.has(flag::DISPLACED) & turn.eq(0);
        let walks = takes_part & flags.lacks(flag::STANDS) & (is_busy | returns);
        if self.shared.has_slow_ground {
            let enters_cell = (walks & (change >> 16).gt(0) & flags.lacks(flag::FLYING)).bits();
            if enters_cell != 0 {
                let (old, new) = (
                    [old[0].to_array(), old[1].to_array()],
                    [&self.position[0][at..], &self.position[1][at..]],
                );
                for lane in set_bits(self.shared.footing.slowed(slot, enters_cell, old, new)) {
                    self.events.push(slot + lane, Event::Slowed);
                }
            }
        }
        let (moved, wedged) = (!change.eq(0), are_wedged(block, walks));
        let mut stalled = Lanes::splat(0);
        if (self.shared.phase + (slot >> TOGETHER_SHIFT)).is_multiple_of(SAMPLE as usize) {
            stalled = self.count(block, walks, moved);
        }
        let near = are_near(block, walks);
        if (stalled | near).any() {
            let (touches, stalled) = (touches.to_array(), stalled.bits());
            for lane in set_bits(stalled | near.bits()) {
                let event = if stalled >> lane & 1 == 1 { Event::Stalled } else { Event::Near };
                self.events.push(slot + lane, event(touches[lane]));
            }
        }

        let slips = !block.direction.eq(0) & touches.has(touch::SLIPPED);
        let ended = (!block.sliding & i32::from(flag::KNOCKED))
            | i32::from(flag::MOVED | flag::WEDGED | flag::SLIPPING | flag::FRESH);
        let begun = (moved & i32::from(flag::MOVED))
            | (wedged & i32::from(flag::WEDGED))
            | (slips & i32::from(flag::SLIPPING))
            | (is_displaced & i32::from(flag::DISPLACED));
        takes_part.select((flags & !ended) | begun, flags).store_u16(self.flags, at);

        let calm = !(moved | walks) & (touches & touch::DISTURBED | turn).eq(0);
        self.events.push_all(slot, takes_part & calm, Event::Rested);
    }

    /// Gives the mask of the walkers whose stalls call for a decision.
    #[inline(always)]
    fn count<B: Backend>(
        &mut self,
        block: &Block<B>,
        walks: Lanes<B>,
        moved: Lanes<B>,
    ) -> Lanes<B> {
        let (at, slot) = (block.at, self.first + block.at);
        let velocity = [Lanes::<B>::load(self.velocity[0], at), Lanes::load(self.velocity[1], at)];
        let stalled = self.stalls.count(block, velocity, walks, self.shared.time.rate);
        let [x, y] = self.shared.offset;
        let in_formation = !(Lanes::<B>::load(x, slot) | Lanes::<B>::load(y, slot)).eq(0);
        self.events.push_all(
            slot,
            walks & in_formation & block.turn.gt(DISORDER),
            Event::Disordered,
        );
        let is_restless = block.takes_part & !walks & (moved | block.turn.gt(0));
        if is_restless.any() {
            self.stalls.count_unrest(block, is_restless, self.shared.time.rate);
        }
        stalled
    }

    /// Checks a step of at most a radius, which therefore can't have crossed a wall.
    #[inline(never)]
    fn avoid_walls(&mut self, at: usize, touches: i32) {
        let (shared, slot) = (&self.shared, self.first + at);
        let to = [self.position[0][at], self.position[1][at]];
        let from = [to[0] - self.velocity[0][at], to[1] - self.velocity[1][at]];
        let (radius, direction) = (Body::snug(widen(shared.radius[slot])), shared.directions[slot]);
        let terrain = shared.footing.terrain(slot);
        let end = match push_out(terrain, to, radius) {
            Some(end) if end == to => return,
            // One that is pushed into a corner must come to rest there, not tremble.
            Some(end) if direction == 0 && is_within(from, end, radius / 128) && from != to => from,
            Some(end) => [0, 1].map(|axis| end[axis].clamp(0, shared.last_point[axis])),
            None => {
                if push_out(terrain, from, radius) != Some(from) {
                    self.events.push(slot, Event::InWall);
                }
                from
            }
        };
        for axis in 0..2 {
            self.position[axis][at] = end[axis];
            self.velocity[axis][at] = (end[axis] - from[axis]).clamp(-FASTEST_STEP, FASTEST_STEP);
        }
        let [x, y] = [i64::from(direction as i16), i64::from(direction >> 16)];
        if x * i64::from(end[0] - to[0]) + y * i64::from(end[1] - to[1]) < 0 {
            self.events.push(slot, Event::Bumped(touches));
        }
    }
}
