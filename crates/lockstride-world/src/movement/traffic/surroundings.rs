//! What the contact layer tells traffic about a unit.

/// A unit's stall has risen by a *level* each time that it has tried to walk this far, in 256ths of
/// its radius, without gaining one radius. So every step of traffic's rules scales with the unit.
pub(crate) const LEVEL: u16 = 4 * 256;
/// A stall is counted no higher.
pub(crate) const LAST_LEVEL: u16 = 63;

/// The bits that say whom a unit meets. *Ahead* is within 75° of where it wants to go.
pub(crate) mod touch {
    /// Somebody is ahead, on that side. A unit that stands has all that it touches ahead.
    pub(crate) const LEFT: i32 = 1;
    pub(crate) const RIGHT: i32 = 1 << 1;
    pub(crate) const AHEAD: i32 = LEFT | RIGHT;
    /// Somebody ahead stands, or is slower, and is to be stepped round.
    pub(crate) const OBSTACLE: i32 = 1 << 2;
    /// It touches a mate that has arrived,
    pub(crate) const ARRIVED_MATE: i32 = 1 << 3;
    /// or one that is blocked, and no larger.
    pub(crate) const BLOCKED_MATE: i32 = 1 << 4;
    /// It stands, and is pushed by a unit that moves.
    pub(crate) const DISTURBED: i32 = 1 << 5;
    /// It is overlapped more deeply than walking ever causes.
    pub(crate) const CRUSHED: i32 = 1 << 6;
    /// Somebody ahead won't give way: an enemy, a holder, or a mate at their target.
    pub(crate) const BARRIER: i32 = 1 << 7;
    /// That is an enemy who walks.
    pub(crate) const OPPOSED: i32 = 1 << 8;
    /// An ally ahead is going the other way,
    pub(crate) const ONCOMING: i32 = 1 << 9;
    /// or any way that is over 75° from its own. Neither is a mate.
    pub(crate) const CROSSING: i32 = 1 << 10;
    /// The unit and an ally are each ahead of the other.
    pub(crate) const LOCKED: i32 = 1 << 11;
    /// An ally ahead stands, and can be pushed.
    pub(crate) const STANDING_ALLY: i32 = 1 << 12;
    /// An ally ahead goes the same way, but slower.
    pub(crate) const SLOWER: i32 = 1 << 14;
    /// It stands, and is pushed by a unit that walks.
    pub(crate) const JOSTLED: i32 = 1 << 15;
    /// It is passing through an ally.
    pub(crate) const SLIPPED: i32 = 1 << 13;
}
