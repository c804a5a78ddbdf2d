//! The typed tree as native code, by Cranelift.

mod code;
mod control;
mod emitter;
mod interval;
mod lines;
mod listing;
mod marking;
mod operations;

pub(crate) use self::listing::Listing;
pub(crate) use self::marking::{Marking, Marks, Segment, Segments, Stop};
