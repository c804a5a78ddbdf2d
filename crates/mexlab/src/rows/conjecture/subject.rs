//! What a conjecture can be about, and the count of its verdicts.

use std::borrow::Cow;

use mexlab_core::Verdict;
use mexlab_script::Type;
use mexlab_table::Cell;
use serde::Serialize;

pub(crate) const OUTCOMES: &[&str] = &["P", "N"];

pub(crate) enum Value<'a> {
    Null,
    Integer(u64),
    Boolean(bool),
    Text(Cow<'a, str>),
    List(Vec<u64>),
}

impl Value<'_> {
    pub(super) fn fits(&self, kind: Type) -> bool {
        matches!(
            (self, kind),
            (Self::Null, _)
                | (Self::Integer(_), Type::Integer)
                | (Self::Boolean(_), Type::Boolean)
                | (Self::Text(_), Type::Text(_))
                | (Self::List(_), Type::List)
        )
    }
}

impl<'a> From<Cell<'a>> for Value<'a> {
    fn from(cell: Cell<'a>) -> Self {
        match cell {
            Cell::Int(value) => Self::Integer(value),
            Cell::Bool(value) => Self::Boolean(value),
            Cell::Text(text) => Self::Text(text.into()),
            _ => Self::Null,
        }
    }
}

/// One thing that a conjecture is tried on, such as a position or a survey's row.
pub(crate) trait Subject {
    /// The value of the variable at `place` among those that the conjecture was given.
    fn value(&self, place: usize) -> Value<'_>;

    /// Which one it is, for a message.
    fn label(&self) -> String;
}

/// How a claim or a conjecture has fared.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub(crate) struct Tally {
    pub(crate) checked: u64,
    pub(crate) failures: u64,
    /// Those that could not be checked.
    pub(crate) skipped: u64,
}

impl Tally {
    pub(crate) fn record(&mut self, holds: bool) {
        self.checked += 1;
        self.failures += u64::from(!holds);
    }

    pub(crate) fn verdict(self) -> Verdict {
        Verdict::of(self.checked, self.failures)
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        let add = |a: Self, b: Self| Self {
            checked: a.checked + b.checked,
            failures: a.failures + b.failures,
            skipped: a.skipped + b.skipped,
        };
        tallies.fold(Self::default(), add)
    }
}
