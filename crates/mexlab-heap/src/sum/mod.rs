//! Sums of heaps from different games.

mod codes;
mod misere;
mod solve;
mod terms;
mod valued;

pub use self::misere::{MAX_MISERE_HEAP, genera, misere_genera, misere_values};
pub use self::solve::{solve_sum, solve_terms};
pub use self::terms::{Component, Solution, Step, SumOptions, SumSolution, Term};
