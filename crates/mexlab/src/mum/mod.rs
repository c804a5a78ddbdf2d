//! What the MuM commands share.

mod algebras;
mod report;
mod searches;
mod subject;
mod working;

pub(crate) use self::algebras::{GameOptions, fields};
pub(crate) use self::report::{ClaimReport, Verified};
#[cfg(test)]
pub(crate) use self::searches::MaxHeap;
pub(crate) use self::searches::{Extent, SearchOptions, Searches, WAY_OUT};
pub(crate) use self::subject::conjecture;
pub(crate) use self::working::{Reply, example_text};
