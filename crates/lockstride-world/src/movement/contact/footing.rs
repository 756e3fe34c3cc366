//! What the ground under eight units does to them, where that differs from one unit to the next.

use crate::movement::route::{Ground, Mover};
use crate::nav::Terrain;
use crate::simd::{LANES, set_bits};

/// Its columns are whole.
#[derive(Clone, Copy)]
pub(super) struct Footing<'a> {
    pub(super) ground: &'a Ground,
    pub(super) class: &'a [u8],
    pub(super) team: &'a [u8],
}

impl<'a> Footing<'a> {
    /// As a unit that doesn't fly finds it.
    #[inline]
    pub(super) fn terrain(&self, slot: usize) -> &'a Terrain {
        &self.ground.walls_of(self.mover(slot)).terrain
    }

    /// The share of its speed, out of 32,768, at which each unit from `first` on walks, unless it flies.
    #[inline(never)]
    pub(super) fn shares(&self, first: usize, position: [&[i32]; 2]) -> [i32; LANES] {
        let ([x, y], class) = (position.map(|it| &it[..LANES]), &self.class[first..][..LANES]);
        let kinds: [_; LANES] =
            self.ground.terrain().kinds().gather(|lane| [x[lane] >> 16, y[lane] >> 16]);
        let shares = self.ground.shares();
        std::array::from_fn(|lane| {
            shares[usize::from(class[lane])][usize::from(kinds[lane])].into()
        })
    }

    /// A bit for each unit that is on slower ground at `new` than it was at `old`.
    #[inline(never)]
    pub(super) fn slowed(
        &self,
        first: usize,
        lanes: u32,
        old: [[i32; LANES]; 2],
        new: [&[i32]; 2],
    ) -> u32 {
        let is_slowed = |&lane: &usize| {
            let share = |at| self.ground.share(self.class[first + lane], at);
            share(new.map(|it| it[lane])) < share([old[0][lane], old[1][lane]])
        };
        set_bits(lanes).filter(is_slowed).fold(0, |all, lane| all | 1 << lane)
    }

    /// Replaces the index of each unit's cell with the clearance that it has there.
    #[inline(never)]
    pub(super) fn clearances(&self, first: usize, lanes: u32, cells: &mut [i32; LANES]) {
        let is_uniform = |column: &[u8]| column[first..][..LANES] == [column[first]; LANES];
        // Units that were spawned together are mostly alike.
        if is_uniform(self.class) && is_uniform(self.team) && lanes != 0 {
            let clearance = self.terrain(first).clearance();
            return *cells = cells.map(|cell| clearance[cell as u32 as usize].into());
        }
        for lane in set_bits(lanes) {
            cells[lane] =
                self.terrain(first + lane).clearance()[cells[lane] as u32 as usize].into();
        }
    }

    #[inline]
    fn mover(&self, slot: usize) -> Mover {
        Mover { class: self.class[slot], team: self.team[slot] }
    }
}
