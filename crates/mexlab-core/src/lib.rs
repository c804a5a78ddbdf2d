//! Nimbers, impartial games, a parallel memoised solver, and Nim.
//!
//! To solve a game of your own, implement [`ImpartialGame`] and hand it to a [`Solver`].

mod error;
mod monitor;
pub mod nim;
mod nimber;
mod solver;

pub use error::{Error, Result};
pub use monitor::{Monitor, Share, Unmonitored, human_bytes};
pub use nimber::{Nimber, Outcome, Play, mex};
pub use solver::{ImpartialGame, Solver};
