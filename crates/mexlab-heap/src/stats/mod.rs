//! What the values of a sequence add up to.

mod counting;
mod digest;
mod summary;
mod tally;

pub use self::counting::count_sums;
pub(crate) use self::summary::VALUE_BYTES;
pub use self::summary::{Occurrence, Stats};
pub use self::tally::Tally;
