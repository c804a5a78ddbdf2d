//! Sums of heaps from different games.

mod codes;
mod misere;
mod misere_quotient;
mod misere_search;
mod solve;
mod terms;
mod valued;

pub use self::misere_quotient::misere_quotient;
pub use self::misere_search::{MAX_MISERE_HEAP, genera, misere_genera, misere_values};
pub use self::solve::{solve_sum, solve_terms};
pub use self::terms::{Component, Misere, Solution, Step, SumOptions, SumSolution, Term};
