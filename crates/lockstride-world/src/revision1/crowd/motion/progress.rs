//! Whether a unit is getting anywhere, and whether it has arrived.

use super::{Block, Motion};
use crate::revision1::crowd::Event;
use crate::revision1::crowd::steer::{UNKNOWN, UNMEASURED};
use crate::revision1::crowd::touch;
use crate::revision1::orders::Target;
use crate::revision1::units::flag;
use crate::scale::{DISTANCE_SHIFT, RADIUS_SHIFT, is_within, packed_radius, widen};
use crate::simd::{Backend, Lanes, set_bits};

/// `waited` counts no further, so that its product with a step fits.
const LONGEST_WAIT: i32 = (1 << 14) - 1;
/// A field's distance jumps by up to this (in 1/64 cell) as a unit trembles on a cell's edge.
const FIELD_GRAIN: i32 = 2 * 64;
/// A stalled unit has its way checked once in this many steps.
const STALL_PERIOD: u32 = 32;

impl Motion<'_> {
    #[inline(always)]
    pub(super) fn check_progress<B: Backend>(&mut self, block: &Block<B>, walking: Lanes<B>) {
        let Block { at, near_wall, .. } = *block;
        let (tuning, touches) = (self.rules.tuning, block.touches);
        let (mark, waited) = (Lanes::<B>::load(self.mark, at), Lanes::<B>::load(self.waited, at));
        let (now, measured) =
            ((block.distance >> 6) & 0xffff, walking & block.distance.lt(UNMEASURED));
        // A distance that has grown counts too: the way has changed, or the unit was carried off.
        let (gained, enough) = ((mark - now).low(), block.radius >> 3);
        let changed = measured & (gained.gt(enough) | gained.lt(-enough - FIELD_GRAIN));
        let restarts = changed | block.distance.eq(UNKNOWN);
        let waited = !restarts & (waited - walking).min(LONGEST_WAIT);
        changed.select(now, mark).store_u16(self.mark, at);
        waited.store_u16(self.waited, at);

        let tried = walking & (waited * block.step) >> RADIUS_SHIFT;
        let stalled = tried.gt(block.radius.dot(i32::from(tuning.stall_radii)));
        let stuck = tried.gt(block.radius.dot(i32::from(tuning.stuck_radii)));
        let disordered = stalled | block.turn.gt(i32::from(tuning.turn_disorder));
        if disordered.any() {
            let [x, y] = [self.rules.offset_x, self.rules.offset_y];
            let offset =
                Lanes::<B>::load(x, self.first + at) | Lanes::<B>::load(y, self.first + at);
            self.push_all(at, (disordered & !offset.eq(0)).bits(), Event::BrokeRanks);
            if self.rules.steps.is_multiple_of(STALL_PERIOD) {
                let alone = touches.lacks(touch::BLOCKED_LEFT | touch::BLOCKED_RIGHT);
                self.push_all(at, (stalled & alone).bits(), Event::Stalled);
            }
        }
        // A queue that ends at enemies stands still.
        let barred = touches.has(touch::BARRIER);
        let in_arch = tried.gt(block.radius.dot(i32::from(tuning.wedge_radii)))
            & near_wall
            & touches.has(touch::LOCKED);
        let in_throng =
            stalled & touches.has(touch::IDLE_ALLY) & touches.lacks(touch::ARRIVED_MATE);
        let wedged = (in_arch | in_throng) & !barred;
        let found = (stuck & barred & i32::from(flag::PINNED)) | (wedged & i32::from(flag::WEDGED));
        (Lanes::<B>::load(self.flags, at) | found).store_u16(self.flags, at);

        let radius = block.radius << (RADIUS_SHIFT - DISTANCE_SHIFT);
        let close = block.distance.lt(radius << 2);
        // Others, with orders of their own, have filled the ground around its goal.
        let crowded_out = stuck & touches.has(touch::IDLE_ALLY) & block.distance.lt(radius << 5);
        let may_stop = measured
            & (close
                | crowded_out
                | touches.has(touch::ARRIVED_MATE)
                | block.flags.has(flag::QUEUED))
            & block.flags.lacks(flag::FOLLOWING);
        if may_stop.any() {
            let despairs = tried.gt(block.radius.dot(i32::from(tuning.patience_radii)));
            let gives_up = ((stalled & close) | despairs).bits();
            let (steps, touches) = (block.step.to_array(), touches.to_array());
            for lane in set_bits(may_stop.bits()) {
                if self.has_arrived(
                    at + lane,
                    steps[lane],
                    touches[lane],
                    gives_up >> lane & 1 == 1,
                ) {
                    self.events.push(self.first + at + lane, Event::Arrived);
                }
            }
        }
    }

    /// Decides for a unit that is near its goal, or touches a mate that has arrived, or has waypoints.
    #[inline(never)]
    fn has_arrived(&self, at: usize, step: i32, touches: i32, gives_up: bool) -> bool {
        let (rules, slot) = (&self.rules, self.first + at);
        let Some(order) = rules.book.order_of(rules.route[slot]) else { return false };
        let distance = rules.distances[slot].min(1 << 26) << DISTANCE_SHIFT;
        let radius = widen(rules.radius[slot]);
        let in_formation = (rules.offset_x[slot], rules.offset_y[slot]) != (0, 0);
        if self.flags[at] & flag::QUEUED != 0 {
            let passing =
                if in_formation { 0 } else { rules.book.passing_distance(rules.itinerary[slot]) };
            return distance <= passing.max(radius)
                || gives_up && distance <= 2 * passing + 4 * radius;
        }
        let is_blocked = touches & (touch::BLOCKED_LEFT | touch::BLOCKED_RIGHT) != 0;
        let has_company = order.tally.area > u64::from(rules.radius[slot]).pow(2);
        if distance <= step || gives_up || is_blocked && has_company && distance <= 2 * radius {
            return true;
        }
        if touches & touch::ARRIVED_MATE == 0 {
            return false;
        }
        let loosely = |area| {
            let packed = packed_radius(area);
            packed + packed / 256 * i32::from(rules.tuning.looseness)
        };
        match order.target {
            Target::Point(goal) if in_formation => {
                distance <= 2 * radius
                    || is_within([self.x[at], self.y[at]], goal, loosely(order.tally.area))
            }
            _ => distance <= loosely(order.tally.arrived_area) + radius,
        }
    }
}
