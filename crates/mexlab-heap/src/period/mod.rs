//! Finding the period of a sequence, and proving it. `docs/periods.md` has the theorems.

mod found;
mod search;
mod small_sets;
mod theorems;

pub use self::found::{Pattern, Period, Periodicity, Theorem};
pub(crate) use self::search::{apparent_period, is_convincing};
pub use self::small_sets::SmallSets;
pub(crate) use self::theorems::{examine, prove};
