//! How the two units of a pair lie to each other.

use super::record::{Record, Records};
use crate::simd::{Backend, LANES, Lanes, set_bits};
use crate::teams::Alliances;

/// The length of a normal.
const NORMAL_SHIFT: i32 = 10;
/// A direction and a normal with a larger dot product than this are less than 75° apart.
const AHEAD: i32 = 1 << 22;
/// Eight pairs, and how they lie.
#[derive(Clone, Copy)]
pub(crate) struct Encounter<B> {
    pub(crate) a: Records<B>,
    pub(crate) b: Records<B>,
    pub(crate) distance: Lanes<B>,
    /// From `a` to `b`, as a pair.
    pub(crate) normal: Lanes<B>,
}

/// One side of eight pairs.
#[derive(Clone, Copy)]
pub(crate) struct Side<B> {
    pub(crate) unit: Records<B>,
    /// Towards the other, as a pair.
    pub(crate) normal: Lanes<B>,
    /// Its speed towards the other.
    pub(crate) approach: Lanes<B>,
    pub(crate) stands: Lanes<B>,
    /// Whether the other is ahead.
    pub(crate) faces: Lanes<B>,
}

impl<B: Backend> Encounter<B> {
    #[inline(always)]
    pub(crate) fn zero() -> Self {
        let (zero, nobody) = (Lanes::splat(0), Records::gather(&[Record::default()], &[0; LANES]));
        Self { a: nobody, b: nobody, distance: zero, normal: zero }
    }

    #[inline(always)]
    pub(crate) fn measure(&mut self) {
        let mut apart = self.b.position.sub_pairs(self.a.position);
        let coincide = apart.eq(0);
        if coincide.any() {
            apart = coincide.select(scatter(self.a.slot, self.b.slot), apart);
        }
        self.distance = apart.dot(apart).short_sqrt();
        let x = (apart.low() << NORMAL_SHIFT).div(self.distance);
        let y = (apart.high() << NORMAL_SHIFT).div(self.distance);
        self.normal = x.pack(y);
    }
}

#[inline(always)]
pub(crate) fn side<B: Backend>(unit: Records<B>, normal: Lanes<B>) -> Side<B> {
    let approach = unit.velocity.dot(normal) >> NORMAL_SHIFT;
    Side {
        unit,
        normal,
        approach,
        stands: unit.direction.eq(0),
        faces: unit.direction.dot(normal).gt(AHEAD),
    }
}

#[inline(always)]
pub(crate) fn mass<B: Backend>(radius: Lanes<B>) -> Lanes<B> {
    (radius >> 4).dot(radius >> 4) + 1
}

/// A small vector between units on the same spot, which is opposite if they are swapped.
#[inline(always)]
fn scatter<B: Backend>(a: Lanes<B>, b: Lanes<B>) -> Lanes<B> {
    let apart = (b.scramble() & 0x001f_001f).sub_pairs(a.scramble() & 0x001f_001f);
    apart.eq(0).select(b.gt(a).select(1, 0xffff), apart)
}

#[inline(always)]
pub(crate) fn are_enemies<B: Backend>(
    alliances: &Alliances,
    a: Lanes<B>,
    b: Lanes<B>,
    differ: Lanes<B>,
) -> Lanes<B> {
    let (a, b) = (((a >> 8) & 0xff).to_array(), ((b >> 8) & 0xff).to_array());
    let mut enemies = [0; LANES];
    for lane in set_bits(differ.bits()) {
        enemies[lane] = (alliances.of(a[lane] as u8) >> b[lane] & 1) as i32 - 1;
    }
    enemies.into()
}
