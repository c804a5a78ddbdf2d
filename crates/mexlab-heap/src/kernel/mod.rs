//! The vector kernel for sparse games. `docs/algorithm.md` explains it.
//!
//! Each round finds the candidates of a chunk of heaps, while other threads certify the chunk
//! before it. A candidate that fails is a new rare heap, and all that followed it is taken back.

mod band;
mod candidates;
mod certify;
mod clusters;
mod cover;
mod crew;
mod form;
mod near;
mod nibbles;
mod one_hots;
mod pairing;
mod planes;
mod products;
mod rounds;
mod scalar;
mod tuning;
mod witness;

pub(crate) use self::form::Form;
pub(crate) use self::rounds::{Kernel, Setup};
