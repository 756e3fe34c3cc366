//! The second pass: what two units that are near each other do to each other.
//!
//! Both sides of a pair go through the same function with opposite normals, so it can't matter which
//! of them found the other. Lengths are in 1/1,024 cell, normals are 2¹⁰ long and directions 2¹⁴.
//! Speeds and pushes are in 1/16,384 cell a step, and below 2¹⁵, so that their products fit.

use super::steer::PACE_SHIFT;
use super::tuning::{
    ALARM_LOSS, BRAKING, COURTESY, DAMPING, STEP_ASIDE, STIFFNESS, TURN_LOSS, TURN_STEP,
};
use crate::broadphase::{
    Effects, Encounter, LONG_STEP, Model, Record, Side, are_enemies, mass, side,
};
use crate::movement::state::State;
use crate::movement::traffic::touch;
use crate::movement::units::{flag, gait};
use crate::scale::{COARSE_SHIFT, DIRECTION_SHIFT, Point, RADIUS_SHIFT};
use crate::simd::{Backend, Lanes, pack};
use crate::teams::Alliances;
use crate::tiles::{Bin, Tiles};

/// Two directions with a smaller dot product than this are more than 75° apart,
const CROSSING: i32 = 1 << 26;
/// and with a smaller one than this, more than 105°.
const ONCOMING: i32 = -CROSSING;

/// The share of a push, of 128, that each of two equals takes.
const HALF: i32 = 64;

#[derive(Clone, Copy)]
pub(super) struct Forces<'a> {
    state: &'a State,
    directions: &'a [i32],
    /// Of this step in its tick.
    number: u8,
    /// Whether every unit that is awake takes this step.
    all_take_part: bool,
    /// A bit for each team of which some may coast.
    coasting: u64,

    /// None if every team is on its own.
    alliances: Option<&'a Alliances>,
}

impl<'a> Forces<'a> {
    pub(super) fn new(
        state: &'a State,
        directions: &'a [i32],
        number: u8,
        all_take_part: bool,
        coasting: u64,
    ) -> Self {
        let alliances = state.alliances.any().then_some(&state.alliances);
        Self { state, directions, number, all_take_part, coasting, alliances }
    }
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
        bin.sleepers > 0 || !self.all_take_part || bin.teams & self.coasting != 0
    }

    #[inline]
    fn bystander(&self, slot: usize) -> Option<Point> {
        let units = &self.state.units;
        (units.coasts(slot, self.state.ticks)
            || !units.has(slot, flag::AWAKE)
            || !self.all_take_part && units.steps[slot] <= self.number)
            .then(|| units.position(slot))
    }

    #[inline]
    fn record(&self, slot: usize) -> Record {
        let units = &self.state.units;
        let [x, y] = units.position(slot);
        let layers = if units.has(slot, flag::EVICTED) { 0 } else { units.layers[slot] };
        let tags = [units.flags[slot] as u8, units.team[slot], layers, units.mask[slot]];
        let (mut velocity, mut direction) = (0, 0);
        if units.has(slot, flag::AWAKE) {
            // As it would be if its way in this tick were spread over as many steps as have been taken.
            let (own, taken) = (i32::from(units.steps[slot]), i32::from(self.number) + 1);
            velocity = pack(units.vx[slot] / 4 * own / taken, units.vy[slot] / 4 * own / taken);
            // It may have arrived since its last step.
            direction = match (units.walks(slot), units.coasts(slot, self.state.ticks)) {
                (false, _) => 0,
                (true, false) => self.directions[slot],
                // Its last step was in the tick before, whose buffers are no part of the state.
                (true, true) => roughly_towards([x, y], units.aim(slot)),
            };
        }
        let turn = i32::from(units.turn[slot]) | i32::from(units.speed[slot]) >> PACE_SHIFT << 8;
        Record {
            motion: [
                pack(x >> RADIUS_SHIFT, y >> RADIUS_SHIFT),
                velocity,
                direction,
                units.party(slot) as i32,
            ],
            body: [
                pack(
                    i32::from(units.radius[slot])
                        | if units.gait[slot] & gait::LONG == 0 { 0 } else { LONG_STEP },
                    turn,
                ),
                i32::from_le_bytes(tags),
                slot as i32,
                pack(x >> COARSE_SHIFT, y >> COARSE_SHIFT),
            ],
        }
    }

    #[inline(always)]
    fn effects<B: Backend>(&self, encounter: &Encounter<B>, rows: &mut Effects) {
        if !are_fellows(encounter) {
            self.resolve::<B, false, false>(encounter, rows);
        } else if are_alike(encounter) {
            self.resolve::<B, true, true>(encounter, rows);
        } else {
            self.resolve::<B, true, false>(encounter, rows);
        }
    }
}

/// The direction from one point to another, up to an eighth too long.
#[inline]
fn roughly_towards(from: Point, to: Point) -> i32 {
    let [x, y] = [0, 1].map(|axis| i64::from(to[axis] - from[axis]));
    let scale = (1 << 46) / (x.abs().max(y.abs()) + x.abs().min(y.abs()) / 4).max(1);
    let [x, y] = [x, y].map(|it| (it * scale / (1 << (46 - DIRECTION_SHIFT))) as i32);
    pack(x, y)
}

/// What is the same for both sides of eight pairs. Masks are clear where a pair isn't near.
#[derive(Clone, Copy)]
struct Meeting<B> {
    near: Lanes<B>,
    touching: Lanes<B>,
    /// Pairs that pass through each other, and so aren't near.
    slipping: Lanes<B>,
    /// Those that both get. One that slips has all who come head on do so too, and so a gate that
    /// is used both ways stays open.
    touches: Lanes<B>,
    enemies: Lanes<B>,
    mates: Lanes<B>,
    /// Allies that walk other ways, and those of them that aren't mates and come head on.
    crossing: Lanes<B>,
    oncoming: Lanes<B>,
    overlap: Lanes<B>,
    closing: Lanes<B>,
    push: Lanes<B>,
    // Most vectors have no pair of these kinds, and skip the work for them.
    any_unequal: bool,
    any_enemies: bool,
    any_idle: bool,
    any_turn: bool,
    any_faster: bool,
}

/// Whether all pairs are of two walkers of one team that go the same way, as most are.
#[inline(always)]
fn are_fellows<B: Backend>(&Encounter { a, b, .. }: &Encounter<B>) -> bool {
    let unusual = (a.tags | b.tags) & i32::from(flag::SLIPPING | flag::DISPLACED);

    let collide = ((a.tags >> 8) & (a.tags >> 16)).has(0xff00);
    let are_usual = (((a.tags ^ b.tags) >> 8) | unusual).eq(0);
    (are_usual & collide & a.direction.dot(b.direction).gt(CROSSING)).bits() == 0xff
}

/// Whether all pairs are of one size and pace, and none has been turned from its way.
#[inline(always)]
fn are_alike<B: Backend>(&Encounter { a, b, .. }: &Encounter<B>) -> bool {
    ((a.radius ^ b.radius) | (a.turn ^ b.turn) | (a.turn & 0xff)).eq(0).bits() == 0xff
}

impl Forces<'_> {
    /// This is compiled without all that [`are_fellows`] and [`are_alike`] have ruled out.
    #[inline(always)]
    fn resolve<B: Backend, const FELLOWS: bool, const ALIKE: bool>(
        &self,
        encounter: &Encounter<B>,
        rows: &mut Effects,
    ) {
        let (meeting, a, b) = self.meet::<B, FELLOWS, ALIKE>(encounter);
        rows[0] = Lanes::to_rows(effect(&meeting, &a, &b));
        rows[1] = Lanes::to_rows(effect(&meeting, &b, &a));
    }

    #[inline(always)]
    fn meet<B: Backend, const FELLOWS: bool, const ALIKE: bool>(
        &self,
        &Encounter { a, b, distance, normal }: &Encounter<B>,
    ) -> (Meeting<B>, Side<B>, Side<B>) {
        let (radii, tags, none) = (a.radius + b.radius, a.tags | b.tags, Lanes::splat(0));
        let gap = distance - radii;
        let (mut near, mut enemies, mut mates) = (gap.lt(radii >> 2), none, none);
        let (mut crossing, mut oncoming, mut slipping, mut sweeping) = (none, none, none, none);
        let (own, other) = (side(a, normal), side(b, none.sub_pairs(normal)));
        let locked = own.faces & other.faces;
        if FELLOWS && !ALIKE {
            mates = a.order.eq(b.order) & a.order.gt(-1);
        }
        if !FELLOWS {
            near = near
                & ((a.tags >> 8) & b.tags >> 16).has(0xff00)
                & ((b.tags >> 8) & a.tags >> 16).has(0xff00);
            enemies = near & (a.tags ^ b.tags).has(0xff00);
            if let Some(alliances) = self.alliances
                && enemies.any()
            {
                enemies = are_enemies(alliances, a.tags, b.tags, enemies);
            }
            mates = !enemies & a.order.eq(b.order) & a.order.gt(-1);
            let alignment = a.direction.dot(b.direction);
            if tags.has(flag::SLIPPING).any() {
                let may_slip = (a.tags.has(flag::SLIPPING) & !own.stands)
                    | (b.tags.has(flag::SLIPPING) & !other.stands);
                let slips = near
                    & may_slip
                    & !enemies
                    & tags.lacks(flag::FIRM)
                    & (alignment.lt(CROSSING) | locked);
                slipping = slips & (gap.lt(0) | own.faces | other.faces);
                sweeping = slipping & !mates & alignment.lt(ONCOMING);
                near = near & !slips;
            }
            crossing = near & !(enemies | own.stands | other.stands) & alignment.lt(CROSSING);
            oncoming = crossing & !mates & tags.lacks(flag::DISPLACED) & alignment.lt(ONCOMING);
        }
        let overlap = (-gap).max(0);
        // A velocity that lasts two ticks takes up twice as much of an overlap or a gap.
        let is_long = a.is_long | b.is_long;

        // A gap excuses as much closing speed as would use it up in four steps.
        let closing = near
            & (own.approach + other.approach - gap.max(0).dot(is_long.select(2, 4)))
                .max(0)
                .min(i32::from(i16::MAX));
        let push = (overlap.dot(is_long.select(STIFFNESS << 3, STIFFNESS << 4))
            + closing.dot(DAMPING))
            >> 8;
        let is_crushed = (overlap + (overlap << 1)).gt(radii);
        let meeting = Meeting {
            any_unequal: !ALIKE && (FELLOWS || (!a.radius.eq(b.radius)).any()),
            any_enemies: !FELLOWS && enemies.any(),
            any_idle: !FELLOWS && (own.stands | other.stands | tags.has(flag::DISPLACED)).any(),
            any_turn: !ALIKE && (FELLOWS || (crossing | (a.turn | b.turn).has(0xff)).any()),
            any_faster: !ALIKE && (a.turn ^ b.turn).has(0xff00).any(),
            near,
            touching: near & gap.lt(radii >> 4),
            touches: (sweeping & touch::SLIPPED)
                | (near & ((is_crushed & touch::CRUSHED) | (locked & !enemies & touch::LOCKED))),
            slipping,
            enemies,
            mates: (near | slipping) & mates,
            crossing,
            oncoming,
            overlap,
            closing,
            push: near & push.min(i32::from(i16::MAX)),
        };
        (meeting, own, other)
    }
}

/// The contact that `other` gives `own`.
#[inline(always)]
fn effect<B: Backend>(meeting: &Meeting<B>, own: &Side<B>, other: &Side<B>) -> [Lanes<B>; 4] {
    let ahead = meeting.near & own.faces;
    let side = Lanes::splat(touch::LEFT) - rightwards(own.unit.direction).dot(own.normal).gt(0);
    let (mut touches, mut hindered, mut share) = (meeting.touches, ahead, Lanes::splat(HALF));
    let (mut own_firm, mut other_firm) = (Lanes::splat(0), Lanes::splat(0));
    let (mut steps_aside, mut turn) = (Lanes::splat(0), Lanes::splat(0));

    touches = touches | (meeting.slipping & own.unit.tags.has(flag::SLIPPING) & touch::SLIPPED);
    if meeting.any_unequal {
        // The lighter unit gives way more.
        let (own, other) = (mass(own.unit.radius), mass(other.unit.radius));
        share = (other << 7).div(own + other);
    }
    if meeting.any_enemies {
        share = meeting.enemies.select(HALF, share);
        own_firm = meeting.enemies & stands_firm(own, other);
        other_firm = meeting.enemies & stands_firm(other, own);
        let is_opposed = !other.stands & touch::OPPOSED;
        touches = touches | (ahead & meeting.enemies & (is_opposed | touch::BARRIER));
    }
    if meeting.any_faster {
        let alongside =
            meeting.near & !(meeting.crossing | meeting.enemies | own.stands | other.stands);
        touches = touches | (alongside & overtakes(own, other) & (touch::OBSTACLE | touch::SLOWER));
        steps_aside = alongside & overtakes(other, own);
    }
    if meeting.any_turn {
        let (own_turn, other_turn) = (own.unit.turn & 0xff, other.unit.turn & 0xff);
        let leads = meeting.mates & other.unit.tags.lacks(flag::DISPLACED);
        turn = ahead
            & (meeting.oncoming & (own_turn + TURN_STEP)).max(leads & (other_turn - TURN_LOSS));
        touches = touches
            | (ahead
                & ((meeting.oncoming & touch::ONCOMING)
                    | (meeting.crossing & !meeting.mates & touch::CROSSING)));
    }
    if meeting.any_idle {
        let (tags, other_tags) = (own.unit.tags, other.unit.tags);
        let (yields, other_yields) = (own.stands & !other.stands, other.stands & !own.stands);
        // However heavy, one that stands makes way for an ally that walks.
        let most = meeting.mates.select(HALF, COURTESY);
        share = share.max(yields & most).min(Lanes::splat(128) - (other_yields & most));
        // But it keeps its place at their target from a mate.
        let closes = meeting.mates & (tags & other_tags).has(flag::CLOSING);
        let is_crushed = meeting.touches.has(touch::CRUSHED);
        let keeps_place = closes & has_place(own, other, is_crushed);
        let other_keeps_place = closes & has_place(other, own, is_crushed);
        // Between two that stand, the heavy take enough of a deep push to set the light free.
        let is_deep = meeting.overlap.gt((own.unit.radius + other.unit.radius) >> 4);
        share = share.max(own.stands & other.stands & is_deep & (HALF / 2));
        // And one with an order keeps its place from one that only goes back to its post.
        own_firm =
            own_firm | tags.has(flag::FIRM) | keeps_place | (yields & outranks(tags, other_tags));
        other_firm = other_firm
            | other_tags.has(flag::FIRM)
            | other_keeps_place
            | (other_yields & outranks(other_tags, tags));
        hindered = hindered | (own.stands & meeting.touching);

        let is_larger = other.unit.radius.gt(own.unit.radius + (own.unit.radius >> 3));
        let is_settled = (meeting.touching | meeting.slipping) & meeting.mates & !closes;
        let is_idle = other.stands | other_tags.has(flag::DISPLACED);
        let stander = other_firm.select(touch::BARRIER, touch::STANDING_ALLY);
        touches = touches
            | (ahead & ((is_idle & touch::OBSTACLE) | (other.stands & stander)))
            | (is_settled & other_tags.lacks(flag::ORDERED) & touch::ARRIVED_MATE)
            | (meeting.near
                & meeting.mates
                & other_tags.has(flag::BLOCKED)
                & !is_larger
                & touch::BLOCKED_MATE);
        // Arrived mates are packed in. Other allies step aside, and aren't carried along.
        let is_waiting = tags.has(flag::ORDERED) & tags.lacks(flag::BLOCKED);
        steps_aside = steps_aside
            | (meeting.near
                & yields
                & other.faces
                & !meeting.enemies
                & (!meeting.mates | is_waiting));
    }
    let mut away = other.normal;
    if (meeting.any_idle || meeting.any_faster) && steps_aside.any() {
        away = steps_aside.select(aside(other), away);
    }
    share = !own_firm & share.max(other_firm & 128);
    let brake = meeting.closing.min(own.approach.max(0)).dot(BRAKING) >> 8;
    if meeting.any_idle || meeting.any_enemies {
        // No weight of allies presses a unit far into an enemy or a holder.
        let is_rigid = meeting.enemies | other.unit.tags.has(flag::FIRM);
        share = share + (is_rigid & meeting.touches.has(touch::CRUSHED) & share << 2);
    }
    let strength = ((meeting.push.dot(share) >> 7) + brake).min(i32::from(i16::MAX));
    if meeting.any_idle {
        let (is_displaced, tags) = (own.unit.tags.has(flag::DISPLACED), other.unit.tags);
        let is_pushed = own.stands & strength.gt(0);
        touches = touches
            | (is_pushed & tags.has(flag::MOVED) & touch::DISTURBED)
            | (is_pushed & !other.stands & (touch::DISTURBED | touch::JOSTLED));
        // Only a unit with an order raises the alarm, which then dies out. So two that go back to
        // their posts can't keep each other from them.
        let passed_on = ((other.unit.turn & 0xff) - ALARM_LOSS).max(0);
        let alarm = tags.has(flag::DISPLACED).select(passed_on, !other.stands & 0xff);
        let is_alarmed =
            (is_pushed | (is_displaced & meeting.touching)) & !(meeting.enemies | meeting.mates);
        turn = (own.stands | is_displaced).select(is_alarmed & alarm, turn);
    }
    [
        away.dot(strength),
        away.dot(strength << 16),
        touches | (hindered & side),
        (hindered & meeting.overlap) | turn.max(0) << 16,
    ]
}

/// Whether `own` takes none of the push between it and an enemy. One that stands gives way only if
/// it has just been moved against the other.
#[inline(always)]
fn stands_firm<B: Backend>(own: &Side<B>, other: &Side<B>) -> Lanes<B> {
    own.stands & !(own.unit.tags.has(flag::MOVED) & (other.stands | own.approach.gt(0)))
}

/// The same between mates at their target. Of two that stand, the one that came last gives way.
#[inline(always)]
fn has_place<B: Backend>(own: &Side<B>, other: &Side<B>, is_crushed: Lanes<B>) -> Lanes<B> {
    let tags = own.unit.tags;
    let is_newcomer =
        (tags.has(flag::MOVED) & other.stands) | (is_crushed & tags.has(flag::ORDERED));
    own.stands & tags.lacks(flag::BLOCKED) & !is_newcomer
}

#[inline(always)]
fn outranks<B: Backend>(tags: Lanes<B>, walker: Lanes<B>) -> Lanes<B> {
    tags.has(flag::ORDERED | flag::CLOSING) & walker.has(flag::DISPLACED)
}

/// Whether `other` is ahead of `own`, and slower by an eighth.
#[inline(always)]
fn overtakes<B: Backend>(own: &Side<B>, other: &Side<B>) -> Lanes<B> {
    let (pace, other_pace) = ((own.unit.turn >> 8) & 0xff, (other.unit.turn >> 8) & 0xff);
    own.faces & (pace - (pace >> 3)).gt(other_pace)
}

/// The normal of `walker`, with most of its forward part turned to the side that it leans to.
#[inline(always)]
fn aside<B: Backend>(walker: &Side<B>) -> Lanes<B> {
    let (forwards, normal) = (walker.unit.direction, walker.normal);
    let turned = ((forwards.dot(normal) >> DIRECTION_SHIFT) * STEP_ASIDE) >> 8;
    let sideways = rightwards(forwards).dot(normal).gt(0).select(turned, -turned);
    let (x, y) = (forwards.low(), forwards.high());
    let change = [-(x * turned + y * sideways), x * sideways - y * turned];
    (normal.low() + change[0].round_shift(DIRECTION_SHIFT))
        .pack(normal.high() + change[1].round_shift(DIRECTION_SHIFT))
}

#[inline(always)]
fn rightwards<B: Backend>(direction: Lanes<B>) -> Lanes<B> {
    (-direction.high()).pack(direction)
}
