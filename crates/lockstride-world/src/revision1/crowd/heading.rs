//! Looks up one unit's way: in its field, on its path, or to whom it chases or follows.

use super::{Event, Events};
use crate::nav::field::FieldView;
use crate::revision1::nav;
use crate::revision1::orders::{Target, Way};
use crate::revision1::state::State;
use crate::revision1::units::{Units, flag};
use crate::scale::{CELL, DIRECTION_SHIFT, OFFSET_SHIFT, Point, length, packed_radius, widen};
use crate::simd::pack;

/// Within this distance (1/256 cell) of a field's target, its cells are too coarse to steer by.
const HOMING_DISTANCE: u32 = 3 * 256;
/// A unit keeps its place in a formation while the dot product of its own flow and that at the
/// formation's centre is at least this: 35°.
const SAME_FLOW: i32 = 210 << (2 * DIRECTION_SHIFT - 8);
/// What the distance to a waypoint is lengthened by, so that it isn't taken for the goal.
const MORE_TO_COME: i32 = 64 * CELL;

/// Where a unit wants to go. Directions are pairs of `i16`.
pub(super) enum Heading {
    /// Straight to its place at the end of its field.
    Home(Point),
    /// Straight to a point, stopping `short` of it. If that is negative, the way goes on from there.
    To { point: Point, short: i32 },
    /// With its field.
    Along { direction: i32, distance: i32 },
    /// Some way, until it is shown the right one.
    Unsure { direction: i32 },
}

/// What a route's units share, looked up once for a run of them.
pub(super) struct Guide<'a> {
    route: u32,
    goal: Point,
    /// How far short of their leader's edge followers stop; None for an order to a point.
    gap: Option<i32>,
    way: Way,
    field: Option<(FieldView<'a>, Point)>,
}

/// The heading of a unit that chases, or walks its route. `guide` is that of an earlier unit.
#[inline]
pub(super) fn find<'a>(
    state: &'a State,
    guide: &mut Option<Guide<'a>>,
    slot: usize,
    events: &mut Events,
) -> Heading {
    let units = &state.units;
    if units.has(slot, flag::CHASING) {
        return chase(units, slot, events);
    }
    if guide.as_ref().is_none_or(|guide| guide.route != units.route[slot]) {
        *guide = Guide::new(state, units.route[slot]);
    }
    let Some(guide) = guide else {
        events.push(slot, Event::Arrived);
        return Heading::Unsure { direction: 0 };
    };
    let short = guide.gap.map_or(0, |gap| gap + widen(units.radius[slot]));
    if let Some(heading) = guide.flow(units, slot, short, events) {
        return heading;
    }
    match guide.way {
        Way::Straight => return Heading::To { point: guide.goal, short },
        Way::Path { id, next, .. } => {
            if let nav::Route::Ready(points) | nav::Route::Outdated(points) = state.nav.path(id) {
                return match *points.get(next as usize..).unwrap_or_default() {
                    [] => Heading::To { point: units.position(slot), short },
                    [_] if guide.gap.is_some() => Heading::To { point: guide.goal, short },
                    [point] => Heading::To { point, short },
                    [point, ..] => Heading::To { point, short: -MORE_TO_COME },
                };
            }
        }
        Way::Unplanned | Way::Field(_) => events.push(slot, Event::Unguided),
    }
    drift(units, slot, guide.goal)
}

impl<'a> Guide<'a> {
    /// None if the leader has been removed.
    #[inline]
    fn new(state: &'a State, index: u32) -> Option<Self> {
        let (units, (route, order)) = (&state.units, state.book.route_and_order(index)?);
        let gap = match order.target {
            // There must be room for all of them on one side of it.
            Target::Unit(leader) => Some(
                widen(units.radius[units.ids.index_of(leader)?])
                    + packed_radius(order.tally.area) / 4 * 7,
            ),
            Target::Point(_) => None,
        };
        let field = match route.way {
            Way::Field(id) => {
                Some(state.nav.field(id)).and_then(|field| Some((field, field.target()?)))
            }
            _ => None,
        };
        Some(Self { route: index, goal: order.target.position(units)?, gap, way: route.way, field })
    }

    /// None unless there is a field, and it has grown to the unit.
    #[inline]
    fn flow(&self, units: &Units, slot: usize, short: i32, events: &mut Events) -> Option<Heading> {
        let ((field, target), at) = (self.field.as_ref()?, units.position(slot));
        let mut flow = field.sample(at)?;
        if flow.in_sight && self.gap.is_some() {
            return Some(Heading::To { point: self.goal, short });
        }
        let offset =
            [units.offset_x[slot], units.offset_y[slot]].map(|it| i32::from(it) << OFFSET_SHIFT);
        let mut homing = flow.distance < HOMING_DISTANCE + u32::from(units.radius[slot]);
        if offset != [0; 2] {
            // A formation goes where its centre would, for as long as that suits the unit too.
            match field.sample([at[0] - offset[0], at[1] - offset[1]]) {
                Some(centre) if centre.in_sight && flow.in_sight => homing = true,
                Some(centre) if dot(centre.direction, flow.direction) >= SAME_FLOW => {
                    flow.direction = centre.direction
                }
                None if !flow.in_sight => {}
                _ => events.push(slot, Event::BrokeRanks),
            }
        }
        Some(if homing && flow.in_sight {
            Heading::Home([target[0] + offset[0], target[1] + offset[1]])
        } else {
            let direction = pack(flow.direction[0].into(), flow.direction[1].into());
            Heading::Along { direction, distance: (flow.distance.min(1 << 25) << 4) as i32 }
        })
    }
}

/// Until it is shown the way, a unit that has just set out heads for the goal, and others carry on.
fn drift(units: &Units, slot: usize, goal: Point) -> Heading {
    let (at, is_fresh) = (units.position(slot), units.has(slot, flag::FRESH));
    let way = if is_fresh {
        [goal[0] - at[0], goal[1] - at[1]]
    } else {
        [units.vx[slot], units.vy[slot]]
    };
    let length = length(way).max(1);
    let [x, y] = way.map(|it| ((i64::from(it) << DIRECTION_SHIFT) / length) as i32);
    Heading::Unsure { direction: pack(x, y) }
}

#[inline]
fn chase(units: &Units, slot: usize, events: &mut Events) -> Heading {
    let Some(prey) = units.ids.index_of(units.prey[slot]) else {
        events.push(slot, Event::LostPrey);
        return Heading::Unsure { direction: 0 };
    };
    let touching = widen(units.radius[slot]) + widen(units.radius[prey]);
    Heading::To { point: units.position(prey), short: touching + touching / 16 }
}

#[inline]
fn dot(a: [i16; 2], b: [i16; 2]) -> i32 {
    (i32::from(a[0]) * i32::from(b[0])).wrapping_add(i32::from(a[1]) * i32::from(b[1]))
}
