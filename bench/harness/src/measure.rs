//! Timing in the calling thread's CPU time, with the rivals taking turns so that they share the noise.

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ThreadTime;

/// What one round of the same work costs us and the peer.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    /// Our median round.
    pub ours: Duration,
    /// The peer's median round.
    pub peer: Duration,
}

impl Costs {
    /// The peer's cost divided by ours.
    pub fn speedup(self) -> f64 {
        self.peer.div_duration_f64(self.ours)
    }

    /// Our cost divided by the peer's.
    pub fn slowdown(self) -> f64 {
        self.ours.div_duration_f64(self.peer)
    }
}

/// Times `ours` and `peer` in turn, `rounds` times each. A round should take a millisecond or more.
pub fn compare<A, B>(
    rounds: usize,
    mut ours: impl FnMut() -> A,
    mut peer: impl FnMut() -> B,
) -> Costs {
    let [ours, peer] =
        interleave(rounds, [&mut || cpu_time(&mut ours), &mut || cpu_time(&mut peer)]);
    Costs { ours, peer }
}

/// Calls the rivals in turn, `rounds` times each, and gives each one's median.
///
/// A rival times itself with [`cpu_time()`], so it can leave out its set-up. Who goes first rotates.
///
/// # Panics
/// If `rounds` is zero.
pub fn interleave<const N: usize>(
    rounds: usize,
    rivals: [&mut dyn FnMut() -> Duration; N],
) -> [Duration; N] {
    assert!(rounds > 0, "a median needs a round");
    let mut times = [(); N].map(|()| Vec::with_capacity(rounds));
    for round in 0..rounds {
        for rival in (0..N).map(|place| (round + place) % N) {
            times[rival].push(rivals[rival]());
        }
    }
    times.map(|mut times| *times.select_nth_unstable(rounds / 2).1)
}

/// The CPU time that this thread spends in `work`, whose result is kept from the optimiser.
pub fn cpu_time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = ThreadTime::now();
    let _result = black_box(work());
    start.elapsed()
}

/// Nanoseconds for each of `count` items that took `time` in all.
pub fn ns_each(time: Duration, count: usize) -> f64 {
    time.as_nanos() as f64 / count as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rival_gets_its_own_median() {
        let mut first = [9, 1, 5].map(Duration::from_secs).into_iter();
        let mut second = [20, 700, 30].map(Duration::from_secs).into_iter();
        let medians =
            interleave(3, [&mut || first.next().unwrap(), &mut || second.next().unwrap()]);
        assert_eq!(medians, [5, 30].map(Duration::from_secs));
    }
}
