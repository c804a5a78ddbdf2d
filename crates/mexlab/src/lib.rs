//! A research toolkit for impartial games: jobs, batches of them, and the command line.
//!
//! A command line, a plan entry and a Python call each make the same [`Job`].
//!
//! ```
//! use mexlab::{Job, Settings};
//! use mexlab_core::Unmonitored;
//!
//! let job = Job::new("period", [("game", "0.77")])?;
//! let answer = job.run(&Settings::default(), &Unmonitored)?;
//! assert_eq!(answer.json["period"], 12);
//! # Ok::<(), mexlab::Error>(())
//! ```

mod batch;
pub mod cli;
mod commands;
mod conjecture;
mod error;
mod input;
mod job;
mod machine;
mod parts;
mod task;

pub use batch::{Batch, Report};
pub use error::{Error, Result};
pub use job::Job;
pub use machine::{default_memory_limit, thread_pool};
pub use task::{Answer, Settings};
