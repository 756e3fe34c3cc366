//! Tells the rules of a large selection as soon as it is made, so that its orders are short.

use archers_picture::Scene;
use archers_rules::Order;
use lockstride::world::UnitId;

/// Orders wait at most so many seconds for an announcement to run, as the match may be paused.
const PATIENCE: f64 = 1.0;

#[derive(Default)]
pub(super) struct Announcer {
    /// What goes out before any order that waits.
    ready: Vec<Order>,
    awaited: Option<Awaited>,
}

/// An announcement that has not run yet. On a narrow link, waiting for it is quicker than sending
/// an order in full.
struct Awaited {
    units: Vec<UnitId>,
    since: f64,
    tick: u64,
}

impl Announcer {
    /// `selected` is the selection, if the player has changed it in this frame.
    pub(super) fn update(
        &mut self,
        scene: &Scene,
        selected: Option<&[UnitId]>,
        orders: &mut Vec<Order>,
        now: f64,
    ) {
        let announce = |units: &[UnitId]| scene.confirmed.announce(scene.seat?, units);
        if let Some(units) = selected {
            self.ready.append(orders);
            self.awaited = announce(units).map(|order| {
                self.ready.push(order);
                Awaited { units: units.into(), since: now, tick: scene.confirmed_tick }
            });
        }
        self.awaited.take_if(|Awaited { units, since, tick }| {
            let is_news = !orders.is_empty()
                && std::mem::replace(tick, scene.confirmed_tick) != scene.confirmed_tick;
            now - *since > PATIENCE || is_news && announce(units).is_none()
        });
    }

    /// What may be sent now.
    pub(super) fn release(&mut self, orders: &mut Vec<Order>) -> Vec<Order> {
        if self.awaited.is_none() {
            self.ready.append(orders);
        }
        std::mem::take(&mut self.ready)
    }
}
