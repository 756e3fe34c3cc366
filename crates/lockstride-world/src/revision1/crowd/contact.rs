//! What two units that are near each other do to each other.
//!
//! Both sides of a pair go through the same function with opposite normals, so it can't matter which
//! of them found the other.

use super::{Tuning, touch};
use crate::broadphase::{
    Contact, Effects, Encounter, Model, Record, Side, are_enemies, mass, side,
};
use crate::revision1::state::State;
use crate::revision1::units::{NONE, flag};
use crate::scale::{COARSE_SHIFT, Point, RADIUS_SHIFT};
use crate::simd::{Backend, LANES, Lanes, pack};
use crate::teams::Alliances;
use crate::tiles::{Bin, Tiles};

/// Two directions with a smaller dot product than this are more than 105° apart.
const ONCOMING: i32 = -(1 << 26);

/// What is the same for both sides of eight pairs. Masks are clear where a pair isn't near.
#[derive(Clone, Copy)]
struct Meeting<B> {
    near: Lanes<B>,
    touching: Lanes<B>,
    /// Those that both get.
    touches: Lanes<B>,
    enemies: Lanes<B>,
    mates: Lanes<B>,
    oncoming: Lanes<B>,
    overlap: Lanes<B>,
    /// At the scale of velocities, as is `push`.
    closing: Lanes<B>,
    push: Lanes<B>,
    any_unequal: bool,
    any_stand: bool,
    any_pinned: bool,
    any_turn: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Forces<'a> {
    pub(super) state: &'a State,
    pub(super) tuning: Tuning,
    /// None if every team is on its own.
    pub(super) alliances: Option<&'a Alliances>,
}

impl Model for Forces<'_> {
    const WAKES: i32 = touch::DISTURBED;

    fn tiles(&self) -> &Tiles {
        &self.state.tiles
    }

    fn largest_radius(&self) -> u16 {
        self.state.largest_radius
    }

    fn has_bystanders(&self, bin: &Bin) -> bool {
        bin.sleepers > 0
    }

    #[inline]
    fn bystander(&self, slot: usize) -> Option<Point> {
        (!self.state.units.has(slot, flag::AWAKE)).then(|| self.state.units.position(slot))
    }

    /// The record of a unit that is asleep, and so has no velocity, direction or turn.
    fn record(&self, slot: usize) -> Record {
        let state = self.state;
        let units = &state.units;
        let [x, y] = units.position(slot);
        let order = state.book.route(units.route[slot]).map_or(NONE, |route| route.order);
        let tags =
            [units.flags[slot] as u8, units.team[slot], units.layers[slot], units.mask[slot]];
        let coarse = pack(x >> COARSE_SHIFT, y >> COARSE_SHIFT);
        Record {
            motion: [pack(x >> RADIUS_SHIFT, y >> RADIUS_SHIFT), 0, 0, order as i32],
            body: [units.radius[slot].into(), i32::from_le_bytes(tags), slot as i32, coarse],
        }
    }

    #[inline(always)]
    fn effects<B: Backend>(&self, encounter: &Encounter<B>, rows: &mut Effects) {
        if is_plain(encounter) {
            resolve::<B, true>(encounter, &self.tuning, self.alliances, rows);
        } else {
            resolve::<B, false>(encounter, &self.tuning, self.alliances, rows);
        }
    }
}

/// With `PLAIN`, this is compiled without all that [`is_plain`] rules out.
#[inline(always)]
fn resolve<B: Backend, const PLAIN: bool>(
    encounter: &Encounter<B>,
    tuning: &Tuning,
    alliances: Option<&Alliances>,
    rows: &mut [[Contact; LANES]; 2],
) {
    let (meeting, a, b) = meet::<B, PLAIN>(encounter, tuning, alliances);
    rows[0] = Lanes::to_rows(effect(&meeting, &a, &b, tuning));
    rows[1] = Lanes::to_rows(effect(&meeting, &b, &a, tuning));
}

/// Whether all pairs are of two walkers of one team and kind that go the same way, as most are.
#[inline(always)]
fn is_plain<B: Backend>(&Encounter { a, b, .. }: &Encounter<B>) -> bool {
    let differences = ((a.tags ^ b.tags) >> 8) | (a.radius ^ b.radius) | a.turn | b.turn;
    let collide = ((a.tags >> 8) & (a.tags >> 16)).has(0xff00);
    (differences.eq(0) & collide & a.direction.dot(b.direction).gt(0)).bits() == 0xff
}

#[inline(always)]
fn meet<B: Backend, const PLAIN: bool>(
    &Encounter { a, b, distance, normal }: &Encounter<B>,
    tuning: &Tuning,
    alliances: Option<&Alliances>,
) -> (Meeting<B>, Side<B>, Side<B>) {
    let radii = a.radius + b.radius;
    let gap = distance - radii;
    let apart_in_layers =
        ((a.tags >> 8) & b.tags >> 16).lacks(0xff00) | ((b.tags >> 8) & a.tags >> 16).lacks(0xff00);
    let (mut near, mut enemies) = (gap.lt(radii >> 2), Lanes::splat(0));
    if !PLAIN {
        (near, enemies) = (near & !apart_in_layers, (a.tags ^ b.tags).has(0xff00));
    }
    if let Some(alliances) = alliances
        && !PLAIN
        && enemies.any()
    {
        enemies = are_enemies(alliances, a.tags, b.tags, enemies);
    }
    let same_order = a.order.eq(b.order);

    let (a, b) = (side(a, normal), side(b, Lanes::splat(0).sub_pairs(normal)));
    let overlap = (-gap).max(0);
    // A gap excuses as much closing speed as would use it up in four steps.
    let closing =
        near & (a.approach + b.approach - (gap.max(0) << 2)).max(0).min(i32::from(i16::MAX));
    let push = (overlap.dot(i32::from(tuning.stiffness) << 4)
        + closing.dot(i32::from(tuning.damping)))
        >> 8;
    let oncoming =
        near & !(enemies | same_order) & a.unit.direction.dot(b.unit.direction).lt(ONCOMING);
    let both_walk = if PLAIN { Lanes::splat(-1) } else { !(a.stands | b.stands) };
    let meeting = Meeting {
        any_unequal: !PLAIN && (!a.unit.radius.eq(b.unit.radius)).any(),
        any_stand: !PLAIN && (a.stands | b.stands).any(),
        any_pinned: (a.unit.tags | b.unit.tags).has(flag::PINNED).any(),
        any_turn: !PLAIN && (oncoming | (a.unit.turn | b.unit.turn).gt(0)).any(),
        near,
        touching: near & gap.lt(radii >> 4),
        touches: near
            & (((overlap + (overlap << 1)).gt(radii) & touch::CRUSHED)
                | (a.faces & b.faces & touch::LOCKED)
                | (both_walk & touch::WALKER)),
        enemies,
        mates: near & same_order & a.unit.order.gt(NONE as i32),
        oncoming,
        overlap,
        closing,
        push: near & push.min(i32::from(i16::MAX)),
    };
    (meeting, a, b)
}

/// The [`Contact`] that `other` gives `own`.
#[inline(always)]
fn effect<B: Backend>(
    meeting: &Meeting<B>,
    own: &Side<B>,
    other: &Side<B>,
    tuning: &Tuning,
) -> [Lanes<B>; 4] {
    let ahead = meeting.near & own.faces;
    let rightwards = (-own.unit.direction.high()).pack(own.unit.direction);
    let side = Lanes::splat(touch::BLOCKED_LEFT) - rightwards.dot(own.normal).gt(0);
    let mut touches = meeting.touches | (ahead & meeting.enemies & touch::BARRIER);
    let (mut blocked, mut share) = (ahead, Lanes::splat(64));

    // Most pairs are two walkers of one size, and skip what follows.
    if meeting.any_unequal {
        // The lighter unit gives way more.
        let (own, other) = (mass(own.unit.radius), mass(other.unit.radius));
        share = (other << 7).div(own + other);
    }
    if meeting.any_stand {
        // However heavy, one that stands makes way for an ally that walks.
        let least = i32::from(tuning.idle_share);
        share = share.max(own.stands & !other.stands & least);
        share = share.min(Lanes::splat(128) - (other.stands & !own.stands & least));
        // One that holds doesn't give way, nor one that stands to an enemy.
        let other_holds = other.unit.tags.has(flag::HOLDING);
        let own_firm =
            own.unit.tags.has(flag::HOLDING) | (meeting.enemies & own.stands & !other.stands);
        let other_firm = other_holds | (meeting.enemies & other.stands & !own.stands);
        share = !own_firm & share.max(other_firm & 128);
        blocked = blocked | (own.stands & meeting.touching);
        let is_idle = meeting.touching & other.unit.tags.lacks(flag::ORDERED);
        touches = touches
            | (ahead & ((other.stands & touch::OBSTACLE) | (other_holds & touch::BARRIER)))
            | (is_idle & meeting.mates & touch::ARRIVED_MATE)
            | (is_idle & ahead & !meeting.enemies & touch::IDLE_ALLY);
    }
    let brake = meeting.closing.min(own.approach.max(0)).dot(i32::from(tuning.braking)) >> 8;
    let strength = ((meeting.push.dot(share) >> 7) + brake).min(i32::from(i16::MAX));
    if meeting.any_stand {
        let is_active = other.unit.tags.has(flag::STIRRED) | !other.stands;
        touches = touches | (own.stands & is_active & strength.gt(0) & touch::DISTURBED);
    }
    if meeting.any_pinned {
        // Two that are ahead of each other must not keep each other pinned.
        let leads = other.unit.tags.has(flag::PINNED) & other.unit.direction.dot(own.normal).gt(0);
        touches = touches | (ahead & leads & touch::BARRIER);
    }
    let mut deepest_and_turn = blocked & meeting.overlap;
    if meeting.any_turn {
        let own_turn = meeting.oncoming & (own.unit.turn + i32::from(tuning.turn_rise));
        let passed_on = meeting.mates & (other.unit.turn - i32::from(tuning.turn_loss));
        deepest_and_turn = deepest_and_turn | (ahead & own_turn.max(passed_on).max(0)) << 16;
        touches = touches | (ahead & meeting.oncoming & touch::ONCOMING);
    }
    [
        other.normal.dot(strength),
        other.normal.dot(strength << 16),
        touches | (blocked & side),
        deepest_and_turn,
    ]
}
