//! Take-and-break games: rules, nim-value sequences, periods, sums and misère play.
//!
//! Parse a [`Ruleset`], and extend its [`Sequence`]. The solvers run on rayon's current pool.

// Digests and bitmaps read words as bytes.
#[cfg(target_endian = "big")]
compile_error!("mexlab needs a little-endian target");

mod bitset;
mod checkpoint;
mod kernel;
mod mask;
mod misere;
mod naive;
mod notation;
mod period;
mod plain;
mod rules;
mod sequence;
mod sieve;
mod simd;
mod sparse;
mod splits;
mod stats;
mod store;
mod sum;
#[cfg(test)]
mod tests;

pub use checkpoint::CheckpointInfo;
pub use misere::{Genus, MAX_MISERE_HEAP, genera};
pub use period::{DEFAULT_PERIOD_LIMIT, Pattern, Period, Periodicity, Theorem};
pub use rules::Ruleset;
pub use sequence::{Method, Options, Sequence};
pub use stats::{Occurrence, Stats};
pub use sum::{Component, SumOptions, SumSolution, solve_sum};

/// The vector instructions that the solvers use on this machine: `"avx512"`, `"avx2"` or `"portable"`.
pub fn vector_level() -> &'static str {
    simd::Level::best().name()
}
