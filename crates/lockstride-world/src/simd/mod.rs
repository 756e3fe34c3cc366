//! Eight integer lanes, so that each kernel is written once for every instruction set.
//!
//! `scalar` defines what each operation means; the others must give the same bits.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod lanes;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod neon;
#[cfg(any(
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
    all(target_arch = "wasm32", target_feature = "simd128")
))]
mod quads;
mod scalar;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod simd128;
#[cfg(test)]
mod tests;
mod vectors;

use std::fmt;
use std::sync::OnceLock;

pub(crate) use lanes::{Backend, Kernel, LANES, Lanes, pack, set_bits};
pub(crate) use vectors::{normalise, rotate};

/// A kernel takes so many vectors through one stage before the next. Done a vector at a time, its
/// work would be a chain too long for the processor to overlap with the next one.
pub(crate) const STAGE: usize = 8;

/// An instruction set that the kernels run on. All give the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Simd {
    /// Plain integer code: the reference.
    Scalar,
    /// AVX2, on x86-64 processors that have it.
    Avx2,
    /// NEON, on 64-bit ARM.
    Neon,
    /// WebAssembly's SIMD, in builds with `-C target-feature=+simd128`.
    Simd128,
}

impl Simd {
    /// What a world uses unless told otherwise: the fastest that this machine has, or
    /// [`Scalar`](Self::Scalar) if the environment has `LOCKSTRIDE_SIMD=scalar`.
    pub fn active() -> Self {
        static ACTIVE: OnceLock<Simd> = OnceLock::new();
        *ACTIVE.get_or_init(|| match std::env::var("LOCKSTRIDE_SIMD") {
            Ok(name) if name.trim().eq_ignore_ascii_case("scalar") => Self::Scalar,
            _ => Self::fastest(),
        })
    }

    /// `"scalar"`, `"avx2"`, `"neon"` or `"simd128"`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Avx2 => "avx2",
            Self::Neon => "neon",
            Self::Simd128 => "simd128",
        }
    }

    pub(crate) fn fastest() -> Self {
        #[cfg(target_arch = "x86_64")]
        if avx2::is_available() {
            return Self::Avx2;
        }
        if cfg!(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")) {
            Self::Neon
        } else if cfg!(all(target_arch = "wasm32", target_feature = "simd128")) {
            Self::Simd128
        } else {
            Self::Scalar
        }
    }

    pub(crate) fn run(self, kernel: impl Kernel) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => avx2::run(kernel),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
            Self::Neon => kernel.run::<neon::Neon>(),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Self::Simd128 => kernel.run::<simd128::Simd128>(),
            _ => kernel.run::<scalar::Scalar>(),
        }
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
