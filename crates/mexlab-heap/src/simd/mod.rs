//! A 64-byte vector with four back ends. Each algorithm is written once, over [`Simd`].
//!
//! The back ends use `std::arch` because the portable SIMD crates leave AVX-512 unused on Skylake
//! servers, and the kernel is bound by the width of its vectors.

mod level;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
#[cfg(test)]
mod tests;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use self::level::Level;
pub(crate) use self::vector::{Aligned, LANES, Simd, Task};
