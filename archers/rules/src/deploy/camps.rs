//! Setting out on a map that says where each seat starts: its keep stands there, and its army in front.

use lockstride::world::map::Map;
use lockstride::{Seat, SetupError};

use super::ground::{Cell, Grid, distance_squared, neighbours};
use crate::keeps::HALF_SIDE;

/// A camp takes up to so many cells for each soldier, of which the army picks the best.
const CELLS_PER_SOLDIER: usize = 3;

/// A seat's keep, and a cell for each of its soldiers.
pub(super) struct Camp {
    pub(super) site: Cell,
    pub(super) cells: Vec<Cell>,
}

/// Each seat has its start and the size of its army. They all face `middle`.
pub(super) fn pitch(
    map: &Map,
    seats: &[(Cell, usize)],
    middle: Cell,
) -> Result<Vec<Camp>, SetupError> {
    let mut is_taken = Grid::new(map, false);
    let mut camps = Vec::new();
    for (seat, &(site @ [x, y], _)) in (0..).map(Seat::new).zip(seats) {
        // The keep, and a way round it.
        let half = HALF_SIDE as i16 + 1;
        let yard = (-half..half).flat_map(|down| (-half..half).map(move |right| [right, down]));
        let mut cells = Vec::new();
        for offset in yard {
            let cell = [x + offset[0], y + offset[1]];
            if !map.is_open(cell[0].into(), cell[1].into())
                || std::mem::replace(is_taken.at(cell), true)
            {
                let side = 2 * half;
                return Err(SetupError::new(format!(
                    "the start of {seat}, at {x},{y}, needs {side} x {side} open cells of its own"
                )));
            }
            cells.extend(offset.iter().any(|&it| it == -half || it == half - 1).then_some(cell));
        }
        camps.push(Camp { site, cells });
    }

    // They spread by turns, so that neighbours share the ground between them.
    let most = seats.iter().map(|seat| seat.1).max().unwrap_or(0) * CELLS_PER_SOLDIER;
    let mut spreading: Vec<_> = camps.iter_mut().map(|camp| &mut camp.cells).collect();
    for next in 0..most {
        spreading.retain(|cells| next < cells.len());
        for cells in &mut spreading {
            let around = neighbours(map, cells[next]);
            cells.extend(around.filter(|&cell| !std::mem::replace(is_taken.at(cell), true)));
        }
    }

    for ((seat, camp), &(_, army)) in (0..).map(Seat::new).zip(&mut camps).zip(seats) {
        if camp.cells.len() < army {
            let room = camp.cells.len();
            return Err(SetupError::new(format!(
                "{army} units a side don't fit: the start of {seat} has room for {room}"
            )));
        }
        let ahead = (army.isqrt() as i32 / 2 + 2 * HALF_SIDE) as i64;
        let length = i64::from(distance_squared(camp.site, middle).isqrt()).max(ahead);
        let muster = [0, 1].map(|it| {
            camp.site[it] + (i64::from(middle[it] - camp.site[it]) * ahead / length) as i16
        });
        camp.cells.sort_by_cached_key(|&cell| distance_squared(cell, muster));
        camp.cells.truncate(army);
    }
    Ok(camps)
}
