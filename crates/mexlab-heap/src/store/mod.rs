//! The values of a sequence, in memory or on disk.

pub(crate) mod checkpoint;
mod values;
pub(crate) mod wide;

pub(crate) use self::values::{PAGE, Store};
