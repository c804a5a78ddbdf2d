//! Take-and-break games: rules, nim-value sequences, periods, sums and misère play.
//!
//! Parse a [`Ruleset`], and extend its [`Sequence`]. [`Sequence::open`] takes any other
//! [`HeapGame`](mexlab_core::HeapGame). The solvers run on rayon's current pool.

// Digests and bitmaps read words as bytes.
#[cfg(target_endian = "big")]
compile_error!("mexlab needs a little-endian target");

mod bitset;
mod checkpoint;
mod counting;
mod digest;
mod engine;
mod horizon;
mod kernel;
mod listed;
mod log;
mod mask;
mod notation;
mod period;
mod rules;
mod sequence;
mod sieve;
mod simd;
mod small_sets;
mod sparse;
mod stats;
mod store;
mod sum;
mod tally;
#[cfg(test)]
mod tests;
mod wide;

pub use checkpoint::{CheckpointInfo, check_folder, guard_mapped_files};
pub use counting::count_sums;
pub use listed::Listed;
pub use mexlab_misere::Genus;
#[doc(hidden)]
pub use mexlab_misere::quotient;
pub use period::{Pattern, Period, Periodicity, Theorem};
pub use rules::Ruleset;
pub use sequence::{Cost, DEFAULT_PERIOD_LIMIT, Method, Options, Sequence};
pub use small_sets::SmallSets;
pub use stats::{Occurrence, Stats};
pub use sum::{
    Component, MAX_MISERE_HEAP, Misere, Solution, Step, SumOptions, SumSolution, Term, genera, misere_genera,
    misere_quotient, misere_values, solve_sum, solve_terms,
};
pub use tally::Tally;

/// The vector instructions that the solvers use on this machine: `"avx512"`, `"avx2"`, `"neon"` or `"portable"`.
pub fn vector_level() -> &'static str {
    simd::Level::best().name()
}
