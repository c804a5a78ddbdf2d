//! The user's own conjectures, as Rhai expressions with limits.

mod expression;
mod functions;
mod subject;

pub(crate) use self::expression::Conjecture;
pub(crate) use self::subject::{Subject, Tally, Type, Value, Variable};
