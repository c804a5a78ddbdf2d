//! How far a check in one algebra reaches.

use mexlab_mum::Fold;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Scope {
    /// Only as far as it was searched, as nothing more was asked, or it does not hold there.
    #[default]
    Bounded,
    /// Bounded, and why no proof goes further.
    Unproved(String),
    AllSizes {
        start: u64,
        period: u64,
        max_heap: u64,
    },
}

impl From<Fold> for Scope {
    fn from(Fold { start, period, max_heap }: Fold) -> Self {
        Self::AllSizes { start, period, max_heap }
    }
}

impl Scope {
    pub(crate) fn is_proved(&self) -> bool {
        matches!(self, Self::AllSizes { .. })
    }

    pub(crate) fn name(is_proved: bool) -> &'static str {
        if is_proved { "all-sizes" } else { "bounded" }
    }
}
