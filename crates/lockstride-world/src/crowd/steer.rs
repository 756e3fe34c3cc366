//! The first pass: where each unit wants to go.

use super::buckets::{Buckets, PATCH_SHIFT};
use super::contact::coarse_reach;
use super::record::{Record, Records};
use super::{Event, Events};
use crate::nav::{self, FieldView};
use crate::orders::{Target, Way};
use crate::scale::{
    CELL, COARSE_SHIFT, DIRECTION_SHIFT, DISTANCE_SHIFT, OFFSET_SHIFT, Point, RADIUS_SHIFT,
    packed_radius, widen,
};
use crate::simd::{Backend, Kernel, LANES, Lanes, pack, set_bits};
use crate::state::State;
use crate::units::{NONE, flag};

/// The distance of a unit that doesn't know its way.
pub(super) const UNKNOWN: i32 = 1 << 30;

/// Within this distance (1/256 cell) of a field's target, its cells are too coarse to steer by.
const HOMING_DISTANCE: u32 = 3 * 256;
/// A unit keeps its place in a formation while the dot product of its own flow and that at the
/// formation's centre is at least this: 35°.
const SAME_FLOW: i32 = 210 << (2 * DIRECTION_SHIFT - 8);
/// What the distance to a waypoint is lengthened by, so that it isn't taken for the goal.
const MORE_TO_COME: i32 = 64 * CELL;

/// The pass over the slots from `first` on, for which `directions` and `distances` are the output.
pub(super) struct Steer<'a> {
    pub(super) state: &'a State,
    pub(super) first: usize,
    pub(super) directions: &'a mut [i32],
    pub(super) distances: &'a mut [i32],
    pub(super) buckets: &'a mut Buckets,
    pub(super) events: &'a mut Events,
}

/// One unit's wish.
enum Heading {
    /// Straight to a point, stopping `short` of it. If that is negative, the way goes on from there.
    To { point: Point, short: i32 },
    /// In a direction, with a distance to go.
    Along { direction: i32, distance: i32 },
}

const STAND: Heading = Heading::Along { direction: 0, distance: 0 };

/// What a route's units share, looked up once for a run of them.
#[derive(Clone, Copy)]
struct Guide<'a> {
    route: u32,
    order: u32,
    /// None if the leader has been removed.
    goal: Option<Point>,
    /// How far short of their leader's edge followers stop; None for an order to a point.
    gap: Option<i32>,
    way: Way,
    field: Option<(FieldView<'a>, Point)>,
}

impl Kernel for Steer<'_> {
    #[inline(always)]
    fn run<B: Backend>(mut self) {
        let state = self.state;
        let mut guide = Guide::new(state, NONE);
        for at in (0..self.directions.len()).step_by(LANES) {
            let flags = Lanes::<B>::load(&state.units.flags, self.first + at);
            let awake = flags.has(flag::AWAKE).bits();
            if awake != 0 {
                self.steer::<B>(at, awake, flags, &mut guide);
            }
        }
    }
}

impl<'a> Steer<'a> {
    #[inline(always)]
    fn steer<B: Backend>(&mut self, at: usize, awake: u32, flags: Lanes<B>, guide: &mut Guide<'a>) {
        let (state, first) = (self.state, self.first + at);
        let units = &state.units;
        let (x, y) = (Lanes::<B>::load(&units.x, first), Lanes::<B>::load(&units.y, first));

        // Rows of: the point or the direction, what is short or the distance, 1 for a point, the order.
        let mut wishes = [[0; 4]; LANES];
        let mut orders = [0; LANES];
        let plain =
            flags.lacks(flag::PAUSED | flag::CHASING | flag::FOLLOWING) & flags.has(flag::ORDERED);
        let same_route =
            Lanes::<B>::from(routes(&units.route[first..first + LANES])).eq(guide.route as i32);
        let ([a, b, short, is_point], order) = match guide.goal {
            // An army on open ground needs nothing looked up.
            Some(goal) if guide.way == Way::Straight && (plain & same_route).bits() == 0xff => {
                let offset_x = Lanes::<B>::load(&units.offset_x, first) << OFFSET_SHIFT;
                let offset_y = Lanes::<B>::load(&units.offset_y, first) << OFFSET_SHIFT;
                (
                    [offset_x + goal[0], offset_y + goal[1], 0.into(), 1.into()],
                    (guide.order as i32).into(),
                )
            }
            _ => {
                for lane in set_bits(awake) {
                    let slot = first + lane;
                    if units.route[slot] != guide.route {
                        *guide = Guide::new(state, units.route[slot]);
                    }
                    orders[lane] = guide.order as i32;
                    wishes[lane] = match heading(state, guide, slot, self.events) {
                        Heading::To { point, short } => [point[0], point[1], short, 1],
                        Heading::Along { direction, distance } => [direction, distance, 0, 0],
                    };
                }
                (Lanes::<B>::from_rows(wishes.each_ref()), Lanes::from(orders))
            }
        };
        let (mut direction, mut distance) = (a, b);
        let is_point = is_point.eq(1);
        if is_point.any() {
            let (towards, length) = normalise(is_point & (a - x), is_point & (b - y));
            let remaining = (length - (short >> DISTANCE_SHIFT)).max(0);
            direction = is_point.select(towards & remaining.gt(0), a);
            distance = is_point.select(remaining, b);
        }
        direction.store(self.directions, at);
        distance.store(self.distances, at);

        let tags = (flags & 0xff)
            | Lanes::<B>::load(&units.team, first) << 8
            | Lanes::<B>::load(&units.layers, first) << 16
            | Lanes::<B>::load(&units.mask, first) << 24;
        let (vx, vy) = (Lanes::<B>::load(&units.vx, first), Lanes::<B>::load(&units.vy, first));
        let records = Records {
            position: (x >> RADIUS_SHIFT).pack(y >> RADIUS_SHIFT),
            velocity: vx.round_shift(2).pack(vy.round_shift(2)),
            direction,
            order,
            radius: Lanes::load(&units.radius, first),
            turn: Lanes::load(&units.turn, first),
            tags,
            slot: Lanes::from([0, 1, 2, 3, 4, 5, 6, 7]) + first as i32,
        };
        self.file(awake, records, x >> COARSE_SHIFT, y >> COARSE_SHIFT);
    }

    #[inline(always)]
    fn file<B: Backend>(&mut self, awake: u32, records: Records<B>, x: Lanes<B>, y: Lanes<B>) {
        let largest = i32::from(self.state.largest_radius);
        let reach = coarse_reach(2 * largest);
        let crossed = ((x - reach) ^ (x + reach)) | ((y - reach) ^ (y + reach));
        let near_edge = !(crossed >> PATCH_SHIFT).eq(0);
        let [motions, bodies] = records.to_rows(x.pack(y));
        for lane in set_bits(awake) {
            self.buckets.file(Record { motion: motions[lane], body: bodies[lane] });
        }
        for lane in set_bits(awake & near_edge.bits()) {
            let record = Record { motion: motions[lane], body: bodies[lane] };
            self.buckets.file_around(&record, coarse_reach(record.radius() + largest));
        }
    }
}

#[inline(always)]
fn routes(column: &[u32]) -> [i32; LANES] {
    std::array::from_fn(|lane| column[lane] as i32)
}

/// The direction and the length of vectors at the scale of positions.
#[inline(always)]
fn normalise<B: Backend>(x: Lanes<B>, y: Lanes<B>) -> (Lanes<B>, Lanes<B>) {
    // Each is brought below 2^14, where squares and quotients are exact.
    let size = x.abs().max(y.abs());
    let (is_short, is_middling) = (size.lt(15 << 14), size.lt(15 << 19));
    let x =
        is_short.select(x.round_shift(4), is_middling.select(x.round_shift(9), x.round_shift(15)));
    let y =
        is_short.select(y.round_shift(4), is_middling.select(y.round_shift(9), y.round_shift(15)));
    let pair = x.pack(y);
    let length = pair.dot(pair).sqrt();
    let (x, y) = ((x << 10).div(length.max(1)), (y << 10).div(length.max(1)));
    let distance = is_short.select(length, is_middling.select(length << 5, length << 11));
    ((x << (DIRECTION_SHIFT - 10)).pack(y << (DIRECTION_SHIFT - 10)), distance)
}

impl<'a> Guide<'a> {
    #[inline]
    fn new(state: &'a State, index: u32) -> Self {
        let mut guide = Self {
            route: index,
            order: NONE,
            goal: None,
            gap: None,
            way: Way::Unplanned,
            field: None,
        };
        let Some((route, order)) = state.book.route_and_order(index) else { return guide };
        (guide.order, guide.way) = (route.order, route.way);
        guide.goal = order.target.position(&state.units);
        if let Target::Unit(leader) = order.target
            && let Some(leader) = state.units.ids.index_of(leader)
        {
            // Room for all of them on one side of it.
            guide.gap =
                Some(widen(state.units.radius[leader]) + packed_radius(order.tally.area) * 7 / 4);
        }
        if let Way::Field(id) = route.way {
            let field = state.nav.field(id);
            guide.field = field.target().map(|target| (field, target));
        }
        guide
    }
}

#[inline(always)]
fn heading(state: &State, guide: &Guide<'_>, slot: usize, events: &mut Events) -> Heading {
    let units = &state.units;
    let flags = units.flags[slot];
    if flags & (flag::ORDERED | flag::PAUSED | flag::CHASING) != flag::ORDERED {
        return if flags & flag::CHASING == 0 { STAND } else { chase(state, slot, events) };
    }
    let Some(goal) = guide.goal else {
        events.push(slot, Event::Arrived);
        return STAND;
    };
    let offset =
        [units.offset_x[slot], units.offset_y[slot]].map(|it| i32::from(it) << OFFSET_SHIFT);
    let short = guide.gap.map_or(0, |gap| gap + widen(units.radius[slot]));
    let spot = |[x, y]: Point| Heading::To { point: [x + offset[0], y + offset[1]], short };
    let at = units.position(slot);

    if let Some((field, target)) = guide.field
        && let Some(mut flow) = field.sample(at)
    {
        let mut homing = flow.distance < HOMING_DISTANCE || guide.gap.is_some();
        if offset != [0; 2] {
            // A formation goes where its centre would, for as long as that suits the unit too.
            match field.sample([at[0] - offset[0], at[1] - offset[1]]) {
                Some(centre) if centre.in_sight && flow.in_sight => homing = true,
                Some(centre) if dot(centre.direction, flow.direction) >= SAME_FLOW => {
                    flow.direction = centre.direction
                }
                Some(_) => events.push(slot, Event::BrokeRanks),
                None if flow.in_sight => events.push(slot, Event::BrokeRanks),
                None => {}
            }
        }
        if homing && flow.in_sight {
            return spot(if guide.gap.is_some() { goal } else { target });
        }
        let direction = pack(flow.direction[0].into(), flow.direction[1].into());
        return Heading::Along { direction, distance: (flow.distance.min(1 << 25) << 4) as i32 };
    }
    match guide.way {
        Way::Straight => return spot(goal),
        Way::Path { id, next, .. } => {
            if let nav::Route::Ready(points) | nav::Route::Outdated(points) = state.nav.path(id) {
                return match points.get(next as usize..).unwrap_or_default() {
                    [] => Heading::To { point: at, short },
                    [_] if guide.gap.is_some() => Heading::To { point: goal, short },
                    &[point] => Heading::To { point, short },
                    &[point, ..] => Heading::To { point, short: -MORE_TO_COME },
                };
            }
        }
        Way::Unplanned | Way::Field(_) => events.push(slot, Event::Unguided),
    }
    drift(state, slot, goal)
}

/// Until it is shown the way, a unit that has just set out heads for the goal, and others carry on.
fn drift(state: &State, slot: usize, goal: Point) -> Heading {
    let units = &state.units;
    let (at, fresh) = (units.position(slot), units.has(slot, flag::FRESH));
    let [x, y] =
        if fresh { [goal[0] - at[0], goal[1] - at[1]] } else { [units.vx[slot], units.vy[slot]] }
            .map(i64::from);
    let length = (x * x + y * y).isqrt().max(1);
    let [x, y] = [x, y].map(|it| ((it << DIRECTION_SHIFT) / length) as i32);
    Heading::Along { direction: pack(x, y), distance: UNKNOWN }
}

#[inline]
fn chase(state: &State, slot: usize, events: &mut Events) -> Heading {
    let units = &state.units;
    let Some(prey) = units.ids.index_of(units.prey[slot]) else {
        events.push(slot, Event::LostPrey);
        return STAND;
    };
    let touching = widen(units.radius[slot]) + widen(units.radius[prey]);
    Heading::To { point: units.position(prey), short: touching + touching / 16 }
}

#[inline(always)]
fn dot(a: [i16; 2], b: [i16; 2]) -> i32 {
    (i32::from(a[0]) * i32::from(b[0])).wrapping_add(i32::from(a[1]) * i32::from(b[1]))
}
