//! The value of one position from a table: compiled marks, and a sliding window on each line that a loop walks along.

mod solver;
mod value_set;
mod window;
mod windows;

pub(crate) use self::solver::Compiled;
