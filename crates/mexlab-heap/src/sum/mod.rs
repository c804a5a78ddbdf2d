//! Sums of heaps from different games.

mod codes;
mod misere;
mod misere_quotient;
mod misere_search;
mod solve;
mod terms;
mod valued;

pub use self::misere_quotient::misere_quotient;
pub use self::misere_search::{MAX_MISERE_HEAP, misere_genera, misere_values};
pub use self::solve::solve_terms;
pub use self::terms::{Misere, Solution, Step, SumOptions, Term};
