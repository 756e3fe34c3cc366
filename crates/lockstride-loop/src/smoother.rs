//! Hides the jumps that rollbacks make, by drawing a unit where it was and letting it glide over.

use core::time::Duration;

use crate::Blend;

/// An offset below this part of the snapping distance is over.
const NEGLIGIBLE: f32 = 1e-4;

/// When a frame is drawn. A session's frame has one, and it can be carried to a render thread.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DrawTime {
    /// How many ticks the newer of the two drawn states has run.
    pub tick: u64,
    /// How far to draw from the older (0) towards the newer (1).
    pub alpha: f32,
    /// The time since any fixed origin.
    pub now: Duration,
    /// How many rollbacks there have been.
    pub rollbacks: u64,
}

impl DrawTime {
    /// From its fields.
    pub fn new(tick: u64, alpha: f32, now: Duration, rollbacks: u64) -> Self {
        Self { tick, alpha, now, rollbacks }
    }
}

/// Interpolates positions of `N` axes between ticks, and smooths their corrections.
///
/// When a rollback moves a unit, it is drawn on from where it was, and the difference fades. Motion
/// that is no correction isn't delayed. It serves one hero or a crowd, and allocates only to grow.
///
/// ```
/// use std::time::Duration;
/// use lockstride_loop::{DrawTime, Smoother};
///
/// let mut smoother = Smoother::new(Duration::from_millis(50), 5.0);
/// let mut draw = |tick: u64, rollbacks, previous, current| {
///     smoother.begin_frame(DrawTime::new(tick, 1.0, Duration::from_millis(50 * tick), rollbacks));
///     smoother.place(0, "hero", [previous], [current])
/// };
/// assert_eq!(draw(1, 0, 0.0, 1.0), [1.0]);
/// assert_eq!(draw(2, 1, 0.0, 0.0), [1.0]); // He never left: half of the way from 2 is made up.
/// assert_eq!(draw(3, 1, 0.0, 0.0), [0.5]);
/// ```
#[derive(Clone, Debug)]
pub struct Smoother<Id, const N: usize = 2> {
    half_life: Duration,
    snap_distance: f32,
    tracks: Vec<Option<Track<Id, N>>>,
    time: DrawTime,
    frame: u64,
    /// How much of an offset this frame keeps.
    kept: f32,
    /// The ticks since the last frame, if there has been a rollback since.
    corrected_over: Option<f32>,
}

#[derive(Clone, Copy, Debug)]
struct Track<Id, const N: usize> {
    id: Id,
    frame: u64,
    /// Where its states put it, and how far they move it in a tick.
    at: [f32; N],
    step: [f32; N],
    offset: [f32; N],
}

impl<Id: PartialEq, const N: usize> Smoother<Id, N> {
    /// Half of a correction is made up in each `half_life`. One beyond `snap_distance` is a jump.
    pub fn new(half_life: Duration, snap_distance: f32) -> Self {
        let (tracks, time) = Default::default();
        Self { half_life, snap_distance, tracks, time, frame: 0, kept: 0.0, corrected_over: None }
    }

    /// Call it once in each frame, before [`place`](Self::place).
    pub fn begin_frame(&mut self, time: DrawTime) {
        let last = core::mem::replace(&mut self.time, time);
        let halvings = time.now.saturating_sub(last.now).div_duration_f32(self.half_life);
        self.kept = if self.half_life.is_zero() { 0.0 } else { (-halvings).exp2() };
        let ticks = time.tick.wrapping_sub(last.tick) as i64 as f32 + time.alpha - last.alpha;
        self.corrected_over = (time.rollbacks != last.rollbacks).then_some(ticks);
        self.frame += 1;
    }

    /// Where to draw a unit, from its positions in the two drawn states.
    ///
    /// `index` is a small number that no other unit has now, such as its id's index. A unit that
    /// wasn't placed in the last frame, or whose index another `id` had, is drawn where it is.
    pub fn place(
        &mut self,
        index: usize,
        id: Id,
        previous: [f32; N],
        current: [f32; N],
    ) -> [f32; N] {
        use core::array::from_fn;

        if index >= self.tracks.len() {
            self.tracks.resize_with(index + 1, || None);
        }
        let at = Blend::new(self.time.alpha).value(&previous, &current);
        let offset = match &self.tracks[index] {
            Some(track) if track.id == id && track.frame == self.frame => track.offset,
            Some(track) if track.id == id && track.frame + 1 == self.frame => {
                let jump = |axis: usize| {
                    let ticks = self.corrected_over;
                    ticks.map_or(0.0, |ticks| track.at[axis] + track.step[axis] * ticks - at[axis])
                };
                let offset: [f32; N] = from_fn(|axis| track.offset[axis] + jump(axis));
                let squared: f32 = offset.iter().map(|axis| axis * axis).sum();
                let smoothed =
                    (NEGLIGIBLE * self.snap_distance).powi(2)..self.snap_distance.powi(2);
                if smoothed.contains(&squared) {
                    offset.map(|axis| axis * self.kept)
                } else {
                    [0.0; N]
                }
            }
            _ => [0.0; N],
        };
        let step = from_fn(|axis| current[axis] - previous[axis]);
        self.tracks[index] = Some(Track { id, frame: self.frame, at, step, offset });
        from_fn(|axis| at[axis] + offset[axis])
    }
}
