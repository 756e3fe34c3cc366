//! The levels of a stall from which a unit does each thing.

/// It joins the wait of a blocked mate, and suspects a wall if nobody is in its way.
pub(super) const DOUBTS: u16 = 2;
/// It weighs its queue against other gates, and again so many levels later.
pub(crate) const WEIGHS: u16 = 3;
pub(crate) const WEIGHS_AGAIN: u16 = 8;
pub(crate) const BREAKS_RANKS: u16 = 5;
/// One with few mates slips: it has no column behind it to make room by its weight.
pub(super) const FEW_SLIP: u16 = 4;
/// It slips through allies that stand, or that it is locked with in a gate.
pub(super) const WEDGED_SLIP: u16 = 8;
/// It stops trying for its post, or for a place among its mates.
pub(super) const LOSES_HOPE: u16 = 12;

/// It slips in a gate where smaller ones keep getting ahead of it, or if it is locked on its own path.
pub(super) const STARVED_SLIP: u16 = 20;
/// One that is in range is no longer jostled at all. Once out of it, it goes on from this level.
pub(crate) const JOSTLED: u16 = 32;
/// Any unit slips, in a jam where nobody moves.
pub(super) const ALL_SLIP: u16 = 40;
pub(super) const GIVES_UP: u16 = 56;
