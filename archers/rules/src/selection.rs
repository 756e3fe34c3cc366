//! Naming the units of an order in few bytes.

use lockstride::Seat;
use lockstride::state::snapshot;
use lockstride::world::{Activity, Filter, Region, UnitId};

use crate::kind::team_of;
use crate::{Battle, Kind, Order, Selection, UnitView};

/// A region's number has a bit for each [`Kind`] that it means, and perhaps these.
pub(crate) mod only {
    use super::Kind;

    pub(crate) const SOLDIERS: u32 = (1 << Kind::SOLDIERS.len()) - 1;
    pub(crate) const IDLE: u32 = 1 << 8;
    /// Not on their way to a tower.
    pub(crate) const FREE: u32 = 1 << 9;
}

/// An order that names its units in so many bytes is short enough for any link.
const SHORT_BYTES: usize = 200;

impl Battle {
    /// Names units for an order, one by one.
    pub fn select(&self, units: impl IntoIterator<Item = UnitId>) -> Selection {
        Selection::new(&self.world, units)
    }

    /// What to send when a seat has selected these units, so that its orders for them can be
    /// [short](Self::shorten). None if they will be anyway, or if no box holds about these units.
    pub fn announce(&self, seat: Seat, units: &[UnitId]) -> Option<Order> {
        let groups = self.groups.get(seat.index()).filter(|_| !self.is_short(seat, units))?;
        let views = units.iter().filter_map(|&id| self.unit(id));
        let (low, high, kinds) = views.map(|it| (it.at, it.at, 1 << it.kind as u32)).reduce(
            |(low, high, kinds), (at, _, kind)| (low.min(at), high.max(at), kinds | kind),
        )?;
        let mut boxed = Vec::new();
        self.world.units_in_box(low, high, Filter::ANY.team(team_of(seat)), &mut boxed);
        boxed.retain(|&id| self.is_meant(seat, id, kinds));
        let gathered = groups.gather([(Region::Box(low, high), kinds)]);
        (boxed.len() < units.len() + units.len() / 4).then_some(Order::Select { units: gathered })
    }

    /// The same order for the same units, in as few bytes as the seat's earlier selections allow.
    /// Ask a confirmed state, just before sending it.
    pub fn shorten(&self, seat: Seat, mut order: Order) -> Order {
        if let (Some(groups), Some(units)) = (self.groups.get(seat.index()), order.selection_mut())
            && let Some(listed) = units.listed()
        {
            *units = groups.pick(&self.world, listed.to_vec(&self.world));
        }
        order
    }

    fn is_short(&self, seat: Seat, units: &[UnitId]) -> bool {
        let bytes = |order: &Order| snapshot::to_vec(order).map_or(0, |it| it.len());
        let whole = Order::Select { units: self.select(units.iter().copied()) };
        let whole_bytes = bytes(&whole);
        whole_bytes <= SHORT_BYTES
            || bytes(&self.shorten(seat, whole)) <= SHORT_BYTES.max(whole_bytes / 3)
    }

    /// The units of a selection, and how often a region held one.
    pub(crate) fn resolve(&mut self, seat: Seat, selection: &Selection) -> (Vec<UnitId>, usize) {
        let (mut groups, mut looked_at) = (std::mem::take(&mut self.groups[seat.index()]), 0);
        let units = groups.resolve(&self.world, selection, |id, number| {
            looked_at += 1;
            self.is_meant(seat, id, number)
        });
        self.groups[seat.index()] = groups;
        (units, looked_at)
    }

    fn is_meant(&self, seat: Seat, id: UnitId, number: u32) -> bool {
        self.owner(id) == Some(seat)
            && number >> self.units.kind(id) as u32 & 1 == 1
            && (number & only::IDLE == 0 || self.is_idle(id))
            && (number & only::FREE == 0 || self.is_free(id))
    }

    pub(crate) fn is_idle(&self, id: UnitId) -> bool {
        matches!(self.world.activity(id), Some(Activity::Idle | Activity::Holding))
            && self.unit(id).is_some_and(|UnitView { target, .. }| target.is_none())
    }

    /// Whether a soldier is on its way to no tower.
    pub(crate) fn is_free(&self, id: UnitId) -> bool {
        self.units.kind(id) != Kind::Archer
            || !self.garrisons.iter().any(|it| it.coming.contains(&id))
    }
}
