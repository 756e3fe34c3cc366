//! What hides things from sight and stops rays, besides walls.

use super::rules::Rules;
use crate::World;
use crate::nav::Terrain;
use crate::relief::Relief;

impl World {
    /// Has what grows on a kind of ground stand `height` above it, as a forest does. With 0 it is bare.
    ///
    /// A cell whose ground or cover is higher than a viewer's eyes hides what is behind it, unless
    /// that is high enough to show above it. This holds for [`ray`](Self::ray), [`sweep`](Self::sweep)
    /// and [`line_of_sight`](Self::line_of_sight), and for a `Visibility` that is
    /// [blocked by terrain](crate::Visibility::blocked_by_terrain).
    pub fn set_cover(&mut self, kind: u8, height: u8) {
        if let Rules::Second(state) = &mut self.rules {
            state.relief.edit().set_cover(kind, height);
        }
    }

    /// Sets how far above the ground all eyes are. It is 0 at first, so that one step up hides all
    /// but its edge. On a map with smooth hills, make it a few steps.
    pub fn set_eye_height(&mut self, height: u8) {
        if let Rules::Second(state) = &mut self.rules {
            state.relief.edit().eye_height = height;
        }
    }

    /// None under rules that know of no heights.
    #[inline]
    pub(crate) fn relief(&self) -> Option<&Relief> {
        match &self.rules {
            Rules::First(_) => None,
            Rules::Second(state) => {
                Some(&*state.relief).filter(|it| !it.hides_nothing(state.terrain()))
            }
        }
    }

    /// The terrain of the map alone, if it has been edited.
    pub(crate) fn unedited_terrain(&self) -> Option<&Terrain> {
        match &self.rules {
            Rules::First(_) => None,
            Rules::Second(state) => state.unedited_terrain(),
        }
    }
}
