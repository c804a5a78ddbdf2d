//! What is asked of a task's rows, and their way to a table.

pub(crate) mod conjecture;
pub(crate) mod flow;
pub(crate) mod query;
