//! The vector kernel for sparse games. `docs/algorithm.md` explains it.
//!
//! ```text
//! for each chunk of heaps:                                                        rounds
//!     for each block of the chunk:                                                candidates
//!         exclude the indices that distant rare heaps give, in tiers              band
//!         for each heap: exclude those of near ones, and take the least left      near
//!     meanwhile, for the chunk before it:                                         certify
//!         for each rare value below a candidate, find an option that has it       cover, stretches, witness
//!         where there is none, that heap is rare: take back all that followed it
//! ```
//!
//! | File | Its part |
//! |---|---|
//! | `planes` | Taps, and the planes of bits that they write to |
//! | `form` | Which of `products`, `nibbles` and `one_hots` applies a distant tap on this CPU |
//! | `clusters`, `pairing` | Work that taps share |
//! | `learning`, `lessons` | The early heaps that `cover` uses, and how long it keeps them |
//! | `scalar` | Candidates beyond the planes |
//! | `crew`, `growing` | Tasks that idle threads take over, and the indices that they read |
//! | `tuning` | Constants, none of which changes a value |
//! | `clock` | How much of the time is off the serial path |

mod band;
mod candidates;
mod certify;
mod clock;
mod clusters;
mod cover;
mod crew;
mod form;
mod growing;
mod learning;
mod lessons;
mod near;
mod nibbles;
mod one_hots;
mod pairing;
mod planes;
mod products;
mod rounds;
mod scalar;
mod stretches;
mod tuning;
mod witness;

pub use self::clock::shared_time;
pub(crate) use self::form::Form;
pub(crate) use self::rounds::{Kernel, Setup};
