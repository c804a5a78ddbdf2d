//! Games in which a move needs some free cells and removes them, with some others: on boards and on graphs.
//!
//! A [`Board`] is its list of moves. The [`Solver`] knows no game: it finds the parts of a position and the symmetries of the
//! board from those moves. `docs/positions.md` has the method.

mod bits;
mod board;
mod layout;
mod memory;
mod search;
mod solver;
mod symmetry;
#[cfg(test)]
mod tests;

pub use board::{Board, Cell, Cells, MAX_CELLS, Move, Placement};
pub use solver::Solver;
