//! Tables of nim-values for any game whose heaps are a few numbers.
//!
//! This crate serves mexlab's others, and may change. `mexlab_heap::Sequence` and `mexlab::Job` are its public form.

mod fill;
mod grid;
mod outside;
mod shape;

pub use grid::{Grid, Setup};
pub use shape::Shape;
