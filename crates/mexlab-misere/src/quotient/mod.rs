//! Misère quotients, after Plambeck and Siegel. docs/quotients.md has the method.
//!
//! A heuristic search proposes a quotient, and a separate checker verifies it. Only what that holds is reported.

mod checker;
mod failure;
mod find;
mod monoid;
mod period;
mod presentation;
mod product;
mod roster;
mod search;
#[cfg(test)]
mod tests;

pub use self::find::{Ending, Quotient, find};
pub use self::monoid::Element;
pub use self::period::{Period, Theorem};
pub use self::presentation::Presentation;
pub use self::roster::{Goal, MAX_HEAP};
