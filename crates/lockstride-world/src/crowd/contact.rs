//! What two units that are near each other do to each other.
//!
//! Both sides of a pair go through the same function with opposite normals, so it can't matter which
//! of them found the other.

use super::pairs::Pairs;
use super::record::{Contact, Record, Records, touch};
use super::{STAGE, Tuning};
use crate::scale::{COARSE_SHIFT, RADIUS_SHIFT};
use crate::simd::{Backend, Kernel, LANES, Lanes, set_bits};
use crate::teams::Alliances;
use crate::units::{NONE, flag};

/// The length of a normal.
const NORMAL_SHIFT: i32 = 10;
/// A direction and a normal with a larger dot product than this are less than 75° apart.
const AHEAD: i32 = 1 << 22;
/// Two directions with a smaller dot product than this are more than 105° apart.
const ONCOMING: i32 = -(1 << 26);

/// How near units must be to feel each other, given the sum of their radii.
#[inline(always)]
pub(super) fn reach(radii: i32) -> i32 {
    radii + (radii >> 2)
}

/// The most that such units' coarse positions differ by.
#[inline(always)]
pub(super) fn coarse_reach(radii: i32) -> i32 {
    const SHIFT: i32 = COARSE_SHIFT - RADIUS_SHIFT;
    (reach(radii) + (1 << SHIFT) - 1) >> SHIFT
}

/// Adds the effects of `pairs` to `totals`.
pub(super) struct Contacts<'a> {
    pub(super) records: &'a [Record],
    pub(super) pairs: &'a Pairs,
    pub(super) tuning: &'a Tuning,
    /// None if every team is on its own.
    pub(super) alliances: Option<&'a Alliances>,
    pub(super) totals: &'a mut [Contact],
}

/// Eight pairs, and how they lie.
#[derive(Clone, Copy)]
struct Encounter<B> {
    a: Records<B>,
    b: Records<B>,
    distance: Lanes<B>,
    /// From `a` to `b`, as a pair.
    normal: Lanes<B>,
}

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

/// One side of eight pairs.
#[derive(Clone, Copy)]
struct Side<B> {
    unit: Records<B>,
    /// Towards the other, as a pair.
    normal: Lanes<B>,
    /// Its speed towards the other.
    approach: Lanes<B>,
    stands: Lanes<B>,
    /// Whether the other is ahead.
    faces: Lanes<B>,
}

impl Kernel for Contacts<'_> {
    #[inline(always)]
    fn run<B: Backend>(self) {
        let Self { records, pairs, tuning, alliances, totals } = self;
        let (totals, tuning) = (&mut totals[..records.len()], &{ *tuning });

        let mut encounters = [Encounter::<B>::zero(); STAGE];
        let mut effects = [[[[0; 4]; LANES]; 2]; STAGE];
        let (firsts, seconds) = pairs.vectors();
        for (firsts, seconds) in firsts.chunks(STAGE).zip(seconds.chunks(STAGE)) {
            for ((first, second), encounter) in firsts.iter().zip(seconds).zip(&mut encounters) {
                encounter.a = Records::gather(records, first);
                encounter.b = Records::gather(records, second);
            }
            for encounter in &mut encounters[..firsts.len()] {
                encounter.measure();
            }
            for (encounter, rows) in encounters[..firsts.len()].iter().zip(&mut effects) {
                if encounter.is_plain() {
                    resolve::<B, true>(encounter, tuning, alliances, rows);
                } else {
                    resolve::<B, false>(encounter, tuning, alliances, rows);
                }
            }
            for ((first, second), [on_a, on_b]) in firsts.iter().zip(seconds).zip(&effects) {
                accumulate::<B>(totals, *first, on_a);
                accumulate::<B>(totals, *second, on_b);
            }
        }
    }
}

/// With `PLAIN`, this is compiled without all that [`Encounter::is_plain`] rules out.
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

#[inline(always)]
fn accumulate<B: Backend>(totals: &mut [Contact], units: [i32; LANES], rows: &[Contact; LANES]) {
    for (unit, row) in units.into_iter().zip(rows) {
        B::accumulate(&mut totals[unit as u32 as usize], row);
    }
}

impl<B: Backend> Encounter<B> {
    #[inline(always)]
    fn zero() -> Self {
        let (zero, nobody) = (Lanes::splat(0), Records::gather(&[Record::default()], &[0; LANES]));
        Self { a: nobody, b: nobody, distance: zero, normal: zero }
    }

    /// Whether all pairs are of two walkers of one team and kind that go the same way, as most are.
    #[inline(always)]
    fn is_plain(&self) -> bool {
        let Self { a, b, .. } = *self;
        let differences = ((a.tags ^ b.tags) >> 8) | (a.radius ^ b.radius) | a.turn | b.turn;
        let collide = ((a.tags >> 8) & (a.tags >> 16)).has(0xff00);
        (differences.eq(0) & collide & a.direction.dot(b.direction).gt(0)).bits() == 0xff
    }

    #[inline(always)]
    fn measure(&mut self) {
        let mut apart = self.b.position.sub_pairs(self.a.position);
        let coincide = apart.eq(0);
        if coincide.any() {
            apart = coincide.select(scatter(self.a.slot, self.b.slot), apart);
        }
        self.distance = apart.dot(apart).short_sqrt();
        let x = (apart.low() << NORMAL_SHIFT).div(self.distance);
        let y = (apart.high() << NORMAL_SHIFT).div(self.distance);
        self.normal = x.pack(y);
    }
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

#[inline(always)]
fn side<B: Backend>(unit: Records<B>, normal: Lanes<B>) -> Side<B> {
    let approach = unit.velocity.dot(normal) >> NORMAL_SHIFT;
    Side {
        unit,
        normal,
        approach,
        stands: unit.direction.eq(0),
        faces: unit.direction.dot(normal).gt(AHEAD),
    }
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

#[inline(always)]
fn mass<B: Backend>(radius: Lanes<B>) -> Lanes<B> {
    (radius >> 4).dot(radius >> 4) + 1
}

/// A small vector between units on the same spot, which is opposite if they are swapped.
#[inline(always)]
fn scatter<B: Backend>(a: Lanes<B>, b: Lanes<B>) -> Lanes<B> {
    let apart = (b.scramble() & 0x001f_001f).sub_pairs(a.scramble() & 0x001f_001f);
    apart.eq(0).select(b.gt(a).select(1, 0xffff), apart)
}

#[inline(always)]
fn are_enemies<B: Backend>(
    alliances: &Alliances,
    a: Lanes<B>,
    b: Lanes<B>,
    differ: Lanes<B>,
) -> Lanes<B> {
    let (a, b) = (((a >> 8) & 0xff).to_array(), ((b >> 8) & 0xff).to_array());
    let mut enemies = [0; LANES];
    for lane in set_bits(differ.bits()) {
        enemies[lane] = (alliances.of(a[lane] as u8) >> b[lane] & 1) as i32 - 1;
    }
    enemies.into()
}
