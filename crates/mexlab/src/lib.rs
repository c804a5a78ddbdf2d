//! A research toolkit for impartial games: jobs, batches of them, and the command line.
//!
//! A command line, a plan entry and a Python call each make the same [`Job`].
//!
//! ```
//! use mexlab::{Job, Settings, Unmonitored};
//!
//! let job = Job::new("period", [("game", "0.77")])?;
//! let answer = job.run(&Settings::default(), &Unmonitored)?;
//! assert_eq!(answer.json["period"], 12);
//! # Ok::<(), mexlab::Error>(())
//! ```

mod answer;
mod batch;
pub mod cli;
mod command;
mod commands;
mod conjecture;
mod error;
mod games;
mod guard;
mod input;
mod job;
mod machine;
mod manifest;
mod moves;
mod mum;
mod parts;
mod period_rows;
mod periods;
mod prepared;
mod query;
mod quotients;
mod rows;
mod show;
mod source;
mod sums;
mod survey;
mod task;
mod watch;

pub use answer::Answer;
pub use batch::{Batch, Report};
pub use error::{Error, Result};
pub use job::Job;
pub use machine::{default_memory_limit, memory_size, thread_pool};
pub use mexlab_core::{HeapGame, Monitor, Unmonitored};
pub use mexlab_table::{Format, Frame, Target};
#[doc(hidden)]
pub use source::names_file;
pub use task::Settings;
#[doc(hidden)]
pub use {job::command_name, prepared::guarded_draft, show::printable};
