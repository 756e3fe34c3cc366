//! This machine's instruction set against the integers that define it.

use lockstride_math::Rng;

use super::scalar::Scalar;
use super::{Backend, Kernel, LANES, Lanes, Simd};

struct Roots;

impl Kernel for Roots {
    #[inline(always)]
    fn run<B: Backend>(self) {
        // Both roots only ever rise, so agreeing around every square is agreeing everywhere.
        for root in 1..=i32::MAX.isqrt() {
            let square = root * root;
            let values = [square - 1, square, square + 1, 0, i32::MAX, root, root + 1, root - 1];
            assert_eq!(Lanes::<B>::from(values).sqrt().to_array(), values.map(i32::isqrt));
            let values = values.map(|value| value.min(square + 1));
            assert_eq!(Lanes::<B>::from(values).short_sqrt().to_array(), values.map(i32::isqrt));
        }
    }
}

#[test]
fn square_roots_are_exact_for_every_input() {
    Simd::fastest().run(Roots);
}

struct Quotients;

impl Kernel for Quotients {
    #[inline(always)]
    fn run<B: Backend>(self) {
        // Rounding could carry a quotient over a whole number where it is large and just below one.
        const TOP: i32 = (1 << 24) - 1;
        for divisor in (1..1 << 18).chain((1 << 18..=TOP).step_by(1021)) {
            let multiple = TOP / divisor * divisor;
            let half = [multiple, multiple - 1, TOP, (multiple - divisor - 1).max(0)];
            let values: [i32; LANES] =
                std::array::from_fn(|lane| if lane < 4 { half[lane] } else { -half[lane - 4] });
            let quotients = Lanes::<B>::from(values).div(divisor).to_array();
            assert_eq!(quotients, values.map(|value| value / divisor));
        }
    }
}

#[test]
fn division_is_exact_where_rounding_is_closest() {
    Simd::fastest().run(Quotients);
}

struct Everything;

#[inline(always)]
fn results<B: Backend>(rows: &[[i32; 4]; LANES]) -> (Vec<[i32; LANES]>, u32, [i32; 4]) {
    let [a, b, c, d] = Lanes::<B>::from_rows(rows.each_ref());
    assert_eq!(&Lanes::to_rows([a, b, c, d]), rows);
    let mut total = rows[0];
    B::accumulate(&mut total, &rows[1]);
    let arithmetic = [a + b, a - b, a * b, a.min(b), a.max(b), a.sub_pairs(b), a.dot(b)];
    let logic = [a & b, a | b, a ^ b, a.gt(b), a.eq(b), a.gt(b).select(c, d), c << 7, d >> 9];
    (arithmetic.into_iter().chain(logic).map(Lanes::to_array).collect(), c.gt(d).bits(), total)
}

impl Kernel for Everything {
    #[inline(always)]
    fn run<B: Backend>(self) {
        const EDGES: [i32; 6] = [0, -1, i32::MIN, i32::MAX, 0x7fff_8000, i32::MIN | 0x8000];
        let mut rng = Rng::new(1);
        for _ in 0..2000 {
            let mut rows = [[0; 4]; LANES];
            for word in rows.as_flattened_mut() {
                let random = rng.next_u32() as i32;
                *word = EDGES.get(rng.range(0..12_u32) as usize).copied().unwrap_or(random);
            }
            assert_eq!(results::<B>(&rows), results::<Scalar>(&rows));
        }
    }
}

#[test]
fn every_operation_matches_the_scalar_reference() {
    Simd::fastest().run(Everything);
}
