//! What the MuM commands share.

mod algebras;
mod expression;
mod report;
mod scope;
mod searches;
mod subject;
mod working;

pub(crate) use self::algebras::{GameOptions, fields};
#[cfg(test)]
pub(crate) use self::expression::InOrder;
pub(crate) use self::report::{ClaimReport, Verified};
pub(crate) use self::scope::Scope;
pub(crate) use self::searches::{Extent, SearchOptions, Searches, WAY_OUT, reach_of};
pub(crate) use self::subject::{conjecture, reads_sizes};
pub(crate) use self::working::{Reply, example_text};
