//! Input as people type it.

pub(crate) mod number;
pub(crate) mod range;
#[cfg(test)]
mod tests;
mod words;

pub(crate) use self::words::{choice, nearest, shard};
