//! Random numbers whose sequence never changes.

use lockstride::{Fx, Rng};

use crate::error::{Failure, Fallible, LsResult, guard};
use crate::memory::{array, input, output, outputs};
use crate::{LsBool, LsFx};

/// A random number generator: xoshiro256**. Every peer can predict it, so it keeps no secret.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LsRng {
    /// Its state, which is never all 0.
    pub words: [u64; 4],
}

/// Makes one of many independent generators for a seed. The match's own is in `LsRequest.rng`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rng_init(rng: *mut LsRng, seed: u64, stream: u64) -> LsResult {
    guard(|| {
        output("the generator", rng)?.write((&Rng::stream(seed, stream)).into());
        Ok(())
    })
}

/// Draws 64 random bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rng_next(rng: *mut LsRng, bits: *mut u64) -> LsResult {
    draw(rng, bits, Rng::next_u64)
}

/// Draws a whole number or an `LsFx` from `low` to `high`, both included, each equally likely. If
/// `high` is below `low` it gives `low`, and draws nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rng_range(
    rng: *mut LsRng,
    low: i64,
    high: i64,
    value: *mut i64,
) -> LsResult {
    draw(rng, value, |rng| rng.range(low..=high))
}

/// Draws true with this probability, from 0 to `LS_FX_ONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rng_chance(
    rng: *mut LsRng,
    probability: LsFx,
    happens: *mut LsBool,
) -> LsResult {
    draw(rng, happens, |rng| rng.chance(Fx::from_raw(probability)).into())
}

/// Draws an index below `count`, each as likely as its share of the weights; -1 if they add up to 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rng_choose_weighted(
    rng: *mut LsRng,
    weights: *const u32,
    count: usize,
    index: *mut i64,
) -> LsResult {
    match array("the weights", weights, count) {
        Err(failure) => guard(|| Err(failure)),
        Ok(weights) => draw(rng, index, |rng| {
            let chosen = rng.choose_weighted(weights, |&weight| weight);
            let place = chosen.and_then(|it| weights.iter().position(|at| std::ptr::eq(at, it)));
            place.map_or(-1, |place| place as i64)
        }),
    }
}

/// Gives the numbers below `count` in a random order, each equally likely, to shuffle by.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rng_shuffle(rng: *mut LsRng, order: *mut u32, count: u32) -> LsResult {
    guard(|| {
        let mut state = input("the generator", rng)?.checked()?;
        let order = outputs("the order", order, count as usize)?;
        order.iter_mut().zip(0..count).for_each(|(place, index)| _ = place.write(index));
        state.shuffle(order);
        output("the generator", rng)?.write((&state).into());
        Ok(())
    })
}

unsafe fn draw<T>(state: *mut LsRng, out: *mut T, draw: impl FnOnce(&mut Rng) -> T) -> LsResult {
    guard(|| {
        let mut rng = input("the generator", state)?.checked()?;
        output("the place for the value", out)?.write(draw(&mut rng));
        output("the generator", state)?.write((&rng).into());
        Ok(())
    })
}

impl LsRng {
    pub(crate) fn checked(self) -> Fallible<Rng> {
        Rng::from_words(self.words)
            .ok_or_else(|| Failure::argument("the generator is all 0: make it with ls_rng_init"))
    }
}

impl From<&Rng> for LsRng {
    fn from(rng: &Rng) -> Self {
        Self { words: rng.to_words() }
    }
}
