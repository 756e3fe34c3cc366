//! Where units are drawn: between two ticks, and gliding over to where a rollback has put them.

use std::time::Duration;

use lockstride::world::UnitId;
use lockstride::{Smoother, Vec2};

use crate::Scene;

const HALF_LIFE: Duration = Duration::from_millis(60);
/// A correction of more cells is a jump. A charge that is learnt of late is shorter.
const SNAP: f32 = 8.0;

pub(super) struct Places(Smoother<UnitId>);

impl Default for Places {
    fn default() -> Self {
        Self(Smoother::new(HALF_LIFE, SNAP))
    }
}

impl Places {
    pub(super) fn begin_frame(&mut self, scene: &Scene) {
        // A frame without prediction counts too, so that no track outlives it.
        self.0.begin_frame(scene.prediction.unwrap_or_default());
    }

    #[inline]
    pub(super) fn of(&mut self, scene: &Scene, id: UnitId, at: Vec2) -> [f32; 2] {
        let (place, step) = scene.motion(id, at);
        let Some(time) = scene.prediction else { return place };
        // The smoother always interpolates, so it gets a step that passes `place` at this moment.
        let [from, to] = [-time.alpha, 1.0 - time.alpha]
            .map(|ticks| [place[0] + step[0] * ticks, place[1] + step[1] * ticks]);
        self.0.place(id.index() as usize, id, from, to)
    }
}
