//! Nimbers, impartial games, a parallel memoised solver, and Nim.
//!
//! To solve a game of your own, implement [`ImpartialGame`] and hand it to a [`Solver`]. A game on heaps
//! implements [`HeapGame`], which every command of mexlab takes.

mod account;
mod error;
mod forecast;
mod game;
mod lock;
mod monitor;
pub mod nim;
mod nimber;
pub mod notation;
mod pages;
mod schedule;
mod search;
mod solver;

#[doc(hidden)]
pub use account::{Account, human_bytes};
pub use error::{Error, Result};
#[doc(hidden)]
pub use forecast::Forecast;
pub use game::{
    HeapGame, ImpartialGame, MAX_COORDINATES, ROUNDS_DOWN, Shortcut, ShortcutUse, UNKNOWN, heap_label,
};
#[doc(hidden)]
pub use lock::Lock;
pub use monitor::{Enough, Monitor, Share, Unmonitored};
pub use nimber::{Nimber, Outcome, Play, mex};
#[doc(hidden)]
pub use pages::prefer_huge_pages;
#[doc(hidden)]
pub use schedule::{Needs, schedule, schedule_all};
#[doc(hidden)]
pub use search::{Memo, Search};
pub use solver::Solver;
