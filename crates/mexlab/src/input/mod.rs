//! Input as people type it.

pub(crate) mod algebras;
pub(crate) mod limits;
pub(crate) mod number;
pub(crate) mod range;
pub(crate) mod sums;
#[cfg(test)]
mod tests;
mod words;

pub(crate) use self::words::{choice, nearest, shard};
