//! The pass for those in the middle of a long step: they keep their velocity, and mind only walls.

use super::events::{Event, Events};
use super::footing::Footing;
use super::gait::coasts;
use crate::movement::route::Body;
use crate::movement::state::State;
use crate::movement::units::{FASTEST_STEP, flag, gait};
use crate::scale::{Point, widen};
use crate::simd::{Backend, Kernel, LANES, Lanes, set_bits};
use crate::tiles::TILE_SHIFT;
use crate::walls::push_out;

/// The pass over the slots from `first` on, where its mutable columns start.
pub(super) struct Coast<'a> {
    first: usize,
    last_point: Point,
    footing: Footing<'a>,
    ticks: u32,
    flags: &'a [u16],
    gait: &'a [u8],
    radius: &'a [u16],
    position: [&'a mut [i32]; 2],
    velocity: [&'a mut [i32]; 2],
    events: &'a mut Events,
}

impl<'a> Coast<'a> {
    /// One job for each `share` of slots.
    pub(super) fn divide(
        state: &'a mut State,
        share: usize,
        events: &'a mut [Events],
    ) -> impl Iterator<Item = Self> {
        let (units, last_point) = (&mut state.units, state.ground.terrain().last_point());
        let footing = Footing { ground: &state.ground, class: &units.class, team: &units.team };
        let (ticks, flags, gait, radius) = (state.ticks, &units.flags, &units.gait, &units.radius);
        let mut wide = [&mut units.x, &mut units.y, &mut units.vx, &mut units.vy]
            .map(|column| column.chunks_mut(share));
        events.iter_mut().enumerate().map_while(move |(index, events)| {
            let [x, y, vx, vy] = wide.each_mut().map(Iterator::next);
            let (first, position, velocity) = (index * share, [x?, y?], [vx?, vy?]);
            Some(Self {
                first,
                last_point,
                footing,
                ticks,
                flags,
                gait,
                radius,
                position,
                velocity,
                events,
            })
        })
    }

    /// Checks a step of at most a radius, which therefore can't have crossed a wall.
    #[inline(never)]
    fn avoid_walls(&mut self, at: usize, from: Point) {
        let (slot, to) = (self.first + at, [self.position[0][at], self.position[1][at]]);
        let radius = Body::snug(widen(self.radius[slot]));
        let end = push_out(self.footing.terrain(slot), to, radius).unwrap_or(from);
        for axis in 0..2 {
            let end = end[axis].clamp(0, self.last_point[axis]);
            self.position[axis][at] = end;
            self.velocity[axis][at] = (end - from[axis]).clamp(-FASTEST_STEP, FASTEST_STEP);
        }
    }
}

impl Kernel for Coast<'_> {
    #[inline(always)]
    fn run<B: Backend>(mut self) {
        for at in (0..self.position[0].len()).step_by(LANES) {
            let slot = self.first + at;
            let (gaits, flags) =
                (Lanes::<B>::load(self.gait, slot), Lanes::<B>::load(self.flags, slot));
            let moves = coasts(gaits, Lanes::load(self.footing.team, slot), self.ticks)
                & flags.has(flag::AWAKE)
                & flags.lacks(flag::FIRM | flag::EVICTED);
            if !moves.any() {
                continue;
            }
            let old = [Lanes::<B>::load(self.position[0], at), Lanes::load(self.position[1], at)];
            for (axis, old) in old.into_iter().enumerate() {
                let new = old + (moves & Lanes::load(self.velocity[axis], at));
                new.max(0).min(self.last_point[axis]).store(self.position[axis], at);
            }
            for lane in set_bits((moves & gaits.has(gait::GRAZES)).bits()) {
                self.avoid_walls(at + lane, [old[0].to_array()[lane], old[1].to_array()[lane]]);
            }
            let new = [Lanes::<B>::load(self.position[0], at), Lanes::load(self.position[1], at)];
            let change = (new[0] ^ old[0]) | (new[1] ^ old[1]);
            self.events.push_all(slot, (change >> TILE_SHIFT).gt(0), Event::ChangedTile);
        }
    }
}
