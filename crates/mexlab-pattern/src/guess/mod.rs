//! Guesses, which need no trust: an automaton that fits a table, a formula that does, and a measure that falls.

mod automata;
mod clauses;
mod measures;
mod table;
mod terms;

pub use self::automata::{fits, learn};
pub use self::clauses::{Sample, formula};
pub use self::measures::measures;
pub use self::table::Table;
pub use self::terms::beatty_pairs;
