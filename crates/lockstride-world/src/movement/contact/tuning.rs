//! The numbers that give a crowd its feel. None decides whether a unit gets to its goal: the traffic
//! layer sees to that. Each is a fraction of 256 unless it says otherwise, and applies per step.

/// The share of an overlap that turns into a push.
pub(super) const STIFFNESS: i32 = 230;
/// The share of a closing speed that turns into a push on both units.
pub(super) const DAMPING: i32 = 32;
/// The share of a closing speed that brakes the unit that walks in.
pub(super) const BRAKING: i32 = 48;
/// The overlap, as a share of the radius, at which a unit stops pressing on.
pub(super) const GIVE: i32 = 32;
/// The least share of a push, of 128, that one who stands takes from an ally on another errand.
pub(super) const COURTESY: i32 = 96;
/// The share of a walker's forward push that an ally who stands takes sideways instead.
pub(super) const STEP_ASIDE: i32 = 224;

/// How much of the way to its wanted velocity a unit goes when nobody is ahead,
pub(super) const FREE_GAIN: i32 = 128;
/// when it steps round somebody,
pub(super) const DODGING_GAIN: i32 = 64;
/// when it makes its way through allies that stand, or is one of those,
pub(super) const SHOVING_GAIN: i32 = 32;
/// when somebody is near ahead,
pub(super) const LOOSE_GAIN: i32 = 16;
/// and when it presses on them, or wants to stand among others.
pub(super) const PRESSED_GAIN: i32 = 5;
/// The same in a long step, where those ahead push back more softly.
pub(super) const LONG_PRESSED_GAIN: i32 = 1;
/// What is added to the gain of a hindered unit that still moves at full speed, or at full turn.
pub(super) const FLOW_GAIN: i32 = 20;

/// What a step against oncoming allies adds to a unit's turn, of 255, and what any step takes from it.
pub(super) const TURN_STEP: i32 = 8;
/// What a turn loses in passing back to a mate.
pub(super) const TURN_LOSS: i32 = 2;
/// The turn at which a unit leaves its formation.
pub(super) const DISORDER: i32 = 64;
/// Angles, as the tangent of their half in 64ths: of a full turn (105°),
pub(super) const TURN_ANGLE: i32 = 84;
/// of the first step aside from an oncoming ally (53°),
pub(super) const SIDESTEP_ANGLE: i32 = 32;
/// and of a step round somebody (64°).
pub(super) const DODGE_ANGLE: i32 = 40;

/// An idle unit that a walker pushes has a turn of 255, and goes back to its post when that is down
/// to 0. It loses this much in a second,
pub(super) const CALMING: u32 = 200;
/// and this much in passing to an idle unit that is pushed in turn.
pub(super) const ALARM_LOSS: i32 = 24;

/// The share of its step below which a unit that stands doesn't move.
pub(super) const FRICTION: i32 = 3;
/// The share of its step, in 1024ths, by which a wedged unit shakes,
pub(super) const SHAKE: i32 = 144;
/// and that of its radius by which it draws itself in.
pub(super) const SQUEEZE: i32 = 20;
