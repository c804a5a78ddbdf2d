//! The commands about Multiplicative Modular Nim: `positions`, `solve` and `verify`, and what they share.

pub(crate) mod algebras;
mod counts;
pub(crate) mod expression;
pub(crate) mod positions;
mod report;
mod scope;
mod searches;
pub(crate) mod solve;
mod subject;
pub(crate) mod verify;
mod working;
