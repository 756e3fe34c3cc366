//! The first pass: where each unit wants to go.
//!
//! Looking up the way is dear and can't be done in lanes, so a unit keeps its *course* for a few steps.

use super::Events;
use super::heading::{self, Heading};
use crate::broadphase::{Buckets, Records};
use crate::revision1::orders::Way;
use crate::revision1::state::State;
use crate::revision1::units::{NONE, flag};
use crate::scale::{COARSE_SHIFT, DISTANCE_SHIFT, OFFSET_SHIFT, RADIUS_SHIFT};
use crate::simd::{Backend, Kernel, LANES, Lanes, STAGE, normalise, set_bits};

/// The distance of a unit that doesn't know its way.
pub(super) const UNKNOWN: i32 = 1 << 30;
/// The distance of a unit that keeps its course, and so hasn't looked.
pub(super) const UNMEASURED: i32 = UNKNOWN - 1;

/// A course is a direction, or 0 for none, or this for straight to the unit's place at its route's end.
const HOMING: i32 = 1;
/// A unit looks up its way once in this many steps.
const LOOK_PERIOD: usize = 4;

/// What the pass needs to know of a route: its order, the x and y of its end, and whether its units
/// are all [`HOMING`] (-1), can keep a course (1), or must look on every step (0).
pub(super) type Signpost = [i32; 4];

const NO_ROUTE: Signpost = [NONE as i32, 0, 0, 0];

/// The pass over the slots from `first` on, where its mutable columns start.
pub(super) struct Steer<'a> {
    pub(super) state: &'a State,
    pub(super) signposts: &'a [Signpost],
    pub(super) first: usize,
    pub(super) courses: &'a mut [i32],
    pub(super) directions: &'a mut [i32],
    pub(super) distances: &'a mut [i32],
    pub(super) buckets: &'a mut Buckets,
    pub(super) events: &'a mut Events,
}

/// Where eight units want to go.
#[derive(Clone, Copy)]
struct Aim<B> {
    at: usize,
    order: Lanes<B>,
    /// Whether `a` and `b` are a point to stop `short` of, or a direction and a distance.
    is_point: Lanes<B>,
    a: Lanes<B>,
    b: Lanes<B>,
    short: Lanes<B>,
}

/// Lists every route's signpost at its index.
pub(super) fn put_up_signposts(state: &State, signposts: &mut Vec<Signpost>) {
    signposts.clear();
    for (index, route, order) in state.book.routes() {
        let (end, kind) = match (order.target.point(), route.way) {
            (Some(goal), Way::Straight) => (goal, -1),
            (Some(_), Way::Field(id)) => {
                state.nav.field(id).target().map_or(([0; 2], 0), |end| (end, 1))
            }
            _ => ([0; 2], 0),
        };
        signposts.resize(index as usize, NO_ROUTE);
        signposts.push([route.order as i32, end[0], end[1], kind]);
    }
}

impl Kernel for Steer<'_> {
    #[inline(always)]
    fn run<B: Backend>(mut self) {
        let mut stage = [Aim {
            at: 0,
            order: Lanes::<B>::splat(0),
            is_point: 0.into(),
            a: 0.into(),
            b: 0.into(),
            short: 0.into(),
        }; STAGE];
        let mut at = 0;
        while at < self.directions.len() {
            let mut len = 0;
            while at < self.directions.len() && len < STAGE {
                let flags = Lanes::<B>::load(&self.state.units.flags, self.first + at);
                if flags.has(flag::AWAKE).any() {
                    stage[len] = self.aim(at, flags);
                    len += 1;
                }
                at += LANES;
            }
            for aim in &stage[..len] {
                self.steer(aim);
            }
            for aim in &stage[..len] {
                self.record(aim.at, aim.order);
            }
        }
    }
}

impl Steer<'_> {
    #[inline(always)]
    fn aim<B: Backend>(&mut self, at: usize, flags: Lanes<B>) -> Aim<B> {
        let (units, first) = (&self.state.units, self.first + at);
        let [order, end_x, end_y, kind] = self.read_signposts::<B>(first);

        let awake = flags.has(flag::AWAKE);
        let walks = awake & flags.has(flag::ORDERED) & flags.lacks(flag::PAUSED | flag::CHASING);
        let is_due =
            (first / LANES + self.state.steps as usize % LOOK_PERIOD).is_multiple_of(LOOK_PERIOD);
        let kept = kind.gt(i32::from(is_due)) & Lanes::load(self.courses, at);
        let course = walks & kind.lt(0).select(HOMING, kept);

        let mut is_point = course.eq(HOMING);
        let mut a = is_point
            .select(end_x + (Lanes::<B>::load(&units.offset_x, first) << OFFSET_SHIFT), course);
        let mut b = is_point.select(
            end_y + (Lanes::<B>::load(&units.offset_y, first) << OFFSET_SHIFT),
            walks & UNMEASURED,
        );
        let mut short = Lanes::splat(0);
        let looks = (walks & course.eq(0)) | (awake & flags.has(flag::CHASING));
        if looks.any() {
            let found = self.look(at, looks.bits());
            let found = Lanes::<B>::from_rows(found.each_ref());
            (a, b) = (looks.select(found[0], a), looks.select(found[1], b));
            (short, is_point) = (found[2], is_point | found[3]);
        }
        Aim { at, order, is_point, a, b, short }
    }

    #[inline(always)]
    fn steer<B: Backend>(&mut self, &Aim { at, is_point, a, b, short, .. }: &Aim<B>) {
        let (units, first) = (&self.state.units, self.first + at);
        let (mut direction, mut distance) = (a, b);
        if is_point.any() {
            let (x, y) = (Lanes::<B>::load(&units.x, first), Lanes::<B>::load(&units.y, first));
            let (towards, length) = normalise(is_point & (a - x), is_point & (b - y));
            let remaining = (length - (short >> DISTANCE_SHIFT)).max(0);
            direction = is_point.select(towards & remaining.gt(0), a);
            distance = is_point.select(remaining, b);
        }
        direction.store(self.directions, at);
        distance.store(self.distances, at);
    }

    #[inline(always)]
    fn record<B: Backend>(&mut self, at: usize, order: Lanes<B>) {
        let (units, first) = (&self.state.units, self.first + at);
        let flags = Lanes::<B>::load(&units.flags, first);
        let (x, y) = (Lanes::<B>::load(&units.x, first), Lanes::<B>::load(&units.y, first));
        let tags = (flags & 0xff)
            | Lanes::<B>::load(&units.team, first) << 8
            | Lanes::<B>::load(&units.layers, first) << 16
            | Lanes::<B>::load(&units.mask, first) << 24;
        let (vx, vy) = (Lanes::<B>::load(&units.vx, first), Lanes::<B>::load(&units.vy, first));
        let radius = Lanes::<B>::load(&units.radius, first);
        let squeeze = radius.dot(i32::from(self.state.tuning.squeeze)) >> 8;
        let records = Records {
            position: (x >> RADIUS_SHIFT).pack(y >> RADIUS_SHIFT),
            velocity: vx.round_shift(2).pack(vy.round_shift(2)),
            direction: Lanes::load(self.directions, at),
            order,
            radius: radius - (flags.has(flag::WEDGED) & squeeze),
            turn: Lanes::load(&units.turn, first),
            is_long: Lanes::splat(0),
            tags,
            slot: Lanes::from([0, 1, 2, 3, 4, 5, 6, 7]) + first as i32,
        };
        let (awake, largest) = (flags.has(flag::AWAKE).bits(), self.state.largest_radius);
        self.buckets.file(awake, records, [x >> COARSE_SHIFT, y >> COARSE_SHIFT], largest);
    }

    #[inline(always)]
    fn read_signposts<B: Backend>(&self, first: usize) -> [Lanes<B>; 4] {
        let mut routes = [0; LANES];
        for (route, &index) in routes.iter_mut().zip(&self.state.units.route[first..][..LANES]) {
            *route = index as i32;
        }
        let signpost = |route: i32| self.signposts.get(route as u32 as usize).unwrap_or(&NO_ROUTE);
        if Lanes::<B>::from(routes).eq(routes[0]).bits() == 0xff {
            let &[order, x, y, kind] = signpost(routes[0]);
            return [order.into(), x.into(), y.into(), kind.into()];
        }
        let mut rows = [&NO_ROUTE; LANES];
        for (row, route) in rows.iter_mut().zip(routes) {
            *row = signpost(route);
        }
        Lanes::from_rows(rows)
    }

    /// Looks up the way for some lanes, and sets their courses. A row ends in -1 if it holds a point.
    #[inline(never)]
    fn look(&mut self, at: usize, lanes: u32) -> [[i32; 4]; LANES] {
        let mut rows = [[0; 4]; LANES];
        let mut guide = None;
        for lane in set_bits(lanes) {
            (rows[lane], self.courses[at + lane]) =
                match heading::find(self.state, &mut guide, self.first + at + lane, self.events) {
                    Heading::Home([x, y]) => ([x, y, 0, -1], HOMING),
                    Heading::To { point: [x, y], short } => ([x, y, short, -1], 0),
                    Heading::Along { direction, distance } => {
                        ([direction, distance, 0, 0], direction)
                    }
                    Heading::Unsure { direction } => ([direction, UNKNOWN, 0, 0], 0),
                };
        }
        rows
    }
}
