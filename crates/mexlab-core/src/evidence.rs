//! How far an answer can be trusted.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a pattern, such as a period, rests on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    /// It holds for all positions. A quotient is then called complete.
    #[serde(alias = "complete")]
    Proved,
    /// It holds as far as it was computed, and may still break.
    Apparent,
    /// None was found. A quotient is then called partial.
    #[default]
    #[serde(alias = "partial")]
    None,
    /// The game can have no such pattern.
    NotApplicable,
}

impl Evidence {
    /// The `status` of answers and tables.
    pub fn name(self) -> &'static str {
        ["proved", "apparent", "none", "not-applicable"][self as usize]
    }

    /// The `status` of a misère quotient.
    pub fn of_quotient(self) -> &'static str {
        ["complete", "partial", "partial", "not-applicable"][self as usize]
    }
}

/// What a check of a claim found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Nothing that was checked fails. It says nothing of other positions.
    Holds,
    /// There is a counterexample.
    Refuted,
    /// Nothing was checked.
    NotApplicable,
}

impl Verdict {
    /// Each that there is.
    pub const ALL: [Self; 3] = [Self::Holds, Self::Refuted, Self::NotApplicable];
    /// That of so many `failures` among the positions `checked`.
    pub fn of(checked: u64, failures: u64) -> Self {
        match (checked, failures) {
            (0, _) => Self::NotApplicable,
            (_, 0) => Self::Holds,
            _ => Self::Refuted,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
