//! What a conjecture can be about, and the count of its verdicts.

use std::borrow::Cow;

use mexlab_mum::{Check, Verdict};
use mexlab_table::{Cell, Column, Kind};
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Type {
    Integer,
    Boolean,
    Text,
    /// Of integers.
    List,
}

pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) kind: Type,
}

impl Variable {
    pub(crate) fn new(name: impl Into<String>, kind: Type) -> Self {
        Self { name: name.into(), kind }
    }
}

impl From<&Column> for Variable {
    fn from(column: &Column) -> Self {
        let kind = match column.kind() {
            Kind::Bool => Type::Boolean,
            Kind::Text => Type::Text,
            _ => Type::Integer,
        };
        Self::new(column.name(), kind)
    }
}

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
                | (Self::Text(_), Type::Text)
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
}

impl Tally {
    pub(crate) fn record(&mut self, holds: bool) {
        self.checked += 1;
        self.failures += u64::from(!holds);
    }

    pub(crate) fn verdict(self) -> Verdict {
        let mut check = Check::default();
        check.checked = self.checked;
        check.failures = self.failures;
        check.verdict()
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        let add =
            |a: Self, b: Self| Self { checked: a.checked + b.checked, failures: a.failures + b.failures };
        tallies.fold(Self::default(), add)
    }
}
