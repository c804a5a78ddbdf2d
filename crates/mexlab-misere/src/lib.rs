//! Misère play of any heap game, by search on the memoised solver, and by quotients.
//!
//! Values do not add in misère play, so a position is a whole multiset of heaps. Two exact facts keep
//! the search small (Conway, On Numbers and Games, chapter 12): a heap whose options are all nim-heaps,
//! one of them of size 0 or 1, is itself a nim-heap in every sum; and `*1 + *n = *(n xor 1)`.
//!
//! Apart from [`Genus`], this crate serves mexlab's others, and may change. `mexlab-heap` has its public form.

mod breadth;
mod genus;
mod heaps;
pub mod quotient;
mod sums;

pub use breadth::breadth;
pub use genus::Genera;
pub use genus::Genus;
pub use heaps::{Heaps, require_few};
pub use sums::{Part, Position, Sums, position};
