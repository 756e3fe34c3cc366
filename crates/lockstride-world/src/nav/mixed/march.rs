//! Fast marching over a [`PaceGrid`]: the time from every node to the nearest seed, at any angle.
//!
//! A node is solved again whenever a neighbour is taken, as a slow one may be passed by a quicker
//! way. Every node but a seed has a neighbour with a lower time, so following the times always ends.

use super::grid::PaceGrid;
use super::queue::BucketQueue;
use crate::nav::geometry::Cell;

/// The distance from one node to the next, and its time at full speed.
pub(crate) const STEP: u32 = 256;

pub(crate) const UNSEEN: u32 = u32::MAX - 1;
pub(crate) const NO_ROOM: u32 = u32::MAX;
/// A field ends here, before its times overflow.
const LATEST: u32 = UNSEEN - (1 << 16);

/// By how much a node is farther than the nearer of two neighbours, given their difference `d`: the
/// root of `r² + (r - d)² = STEP²`, which is the eikonal equation on a grid.
pub(crate) static RISES: [u16; STEP as usize + 1] = {
    let (mut rises, mut d) = ([0; STEP as usize + 1], 0);
    while d <= STEP {
        rises[d as usize] = (d + (2 * STEP * STEP - d * d).isqrt()).div_ceil(2) as u16;
        d += 1;
    }
    rises
};

/// Both are by node, row by row, with the grid's border.
pub(crate) struct Arrivals {
    /// Or `UNSEEN`, or `NO_ROOM`.
    pub(crate) times: Vec<u32>,
    /// Of the quickest way, where there is one.
    pub(crate) lengths: Vec<u32>,
}

impl Arrivals {
    /// The `seeds` lie in the grid's window, and count as having room.
    pub(crate) fn march(grid: &PaceGrid, seeds: &[Cell]) -> Self {
        let (paces, row) = (&grid.paces[..], grid.row());
        let mut times: Vec<_> =
            paces.iter().map(|&it| if it == 0 { NO_ROOM } else { UNSEEN }).collect();
        // A node has a length once it has been taken.
        let mut lengths = vec![UNSEEN; paces.len()];
        let (mut queue, shift) = (BucketQueue::default(), grid.least.ilog2() - 3);
        queue.begin(0, shift, 2 * u32::from(grid.most));
        for seed in seeds.iter().map(|&seed| grid.index(seed)) {
            times[seed] = 0;
            queue.push(0, seed as u64);
        }
        while let Some(node) = queue.pop().map(|it| it as usize) {
            if lengths[node] != UNSEEN {
                continue;
            }
            let own = times[node];
            lengths[node] = length_at(&times, &lengths, node, row);
            if own > LATEST {
                continue;
            }
            let sides = [(node - 1, row), (node + 1, row), (node - row, 1), (node + row, 1)];
            for (next, across) in sides {
                let (known, pace) = (times[next], u32::from(paces[next]));
                if pace == 0 || lengths[next] != UNSEEN {
                    continue;
                }
                let other = times[next - across].min(times[next + across]);
                let lag = own.abs_diff(other).min(pace) * STEP / pace;
                let time = own.min(other) + u32::from(RISES[lag as usize]) * pace / STEP;
                if time < known {
                    times[next] = time;
                    if time >> shift != known >> shift {
                        queue.push(time, next as u64);
                    }
                }
            }
        }
        Self { times, lengths }
    }
}

/// The lengths at the neighbours that the way leads between, plus the step from there.
#[inline]
fn length_at(times: &[u32], lengths: &[u32], node: usize, row: usize) -> u32 {
    let [(x, along_x), (y, along_y)] = [1, row].map(|gap| {
        let side = if times[node - gap] < times[node + gap] { node - gap } else { node + gap };
        let drop =
            if lengths[side] == UNSEEN { 0 } else { times[node].saturating_sub(times[side]) };
        (u64::from(drop), u64::from(lengths[side]))
    });
    if x + y == 0 {
        return 0;
    }
    let step = (x * x + y * y).isqrt() * u64::from(STEP);
    ((x * along_x + y * along_y + step + (x + y) / 2) / (x + y)).min(LATEST.into()) as u32
}
