//! `mexlab sequence` and `mexlab table`. A sequence is a table of one coordinate, with faster engines behind it.
//!
//! A `domain` says which positions are rows, and a `valuation` what each row has. The `tabulation` joins them.

mod domain;
mod tabulation;
mod valuation;

use clap::Args;
use mexlab_core::{Outcome, Result};
use serde::Deserialize;

use self::domain::Domain;
use self::tabulation::Tabulation;
use self::valuation::Valuation;
use crate::games::{Game, Games};
use crate::input::{choice, number, range};
use crate::job::blame::{Blame, Blamed};
use crate::job::command::Arguments;
use crate::job::task::Task;
use crate::source::{SourceOptions, WindowOption};

#[derive(Default, Args, Deserialize)]
#[serde(default)]
struct Shared {
    #[command(flatten)]
    #[serde(flatten)]
    source: SourceOptions,
    /// Add each position's misère value and outcome, and in a sequence its genus
    #[arg(long)]
    misere: bool,
    /// Check a conjecture on each row, such as 'g != G(n - 1)', and answer in the place of the table
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    holds: Option<String>,
}

#[derive(Default, Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct SequenceOptions {
    #[command(flatten)]
    #[serde(flatten)]
    shared: Shared,
    #[command(flatten)]
    #[serde(flatten)]
    window: WindowOption,
    /// The last heap: 1000000, 1e6, 2^20 or 1M
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    to: String,
    /// The first heap. With a proved period it may be far beyond any table [default: 0]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    from: Option<String>,
    /// How far to look for a period when the heaps are too large to compute [default: 10^6]
    #[arg(long, value_name = "N")]
    period_to: Option<String>,
}

#[derive(Default, Args, Deserialize)]
#[serde(default)]
pub(super) struct TableOptions {
    #[command(flatten)]
    #[serde(flatten)]
    shared: Shared,
    /// The largest value of every coordinate, or of each in turn
    #[arg(long, value_name = "N[,N...]", allow_hyphen_values = true)]
    to: String,
    /// List only the P-positions or the N-positions; with --misere, those of misère play
    #[arg(long, value_name = "p|n")]
    only: Option<String>,
    /// List only the positions whose coordinates never fall
    #[arg(long)]
    ascending: bool,
}

impl Arguments for SequenceOptions {
    const NAME: &str = "sequence";
    const ABOUT: &str = "The nim-values of a game's heaps, as a table";

    fn task(self, games: &Games) -> Result<Box<dyn Task>, Blamed> {
        let Shared { source, misere, holds } = self.shared;
        let mut played = source.played(games)?;
        self.window.apply(Some(&mut played))?;
        let to = number::small(&self.to).at_flag("to")?;
        let domain = Domain {
            from: range::first_heap(self.from.as_deref(), Some(to))?,
            period_to: number::option("period-to", self.period_to.as_deref())?,
            ..Domain::heaps(to)
        };
        Tabulation { played, domain, valuation: Valuation { is_sequence: true, misere }, holds }.checked()
    }
}

impl Arguments for TableOptions {
    const NAME: &str = "table";
    const ABOUT: &str = "The nim-values and outcomes of positions of one or more numbers";

    fn task(self, games: &Games) -> Result<Box<dyn Task>, Blamed> {
        let Shared { source, misere, holds } = self.shared;
        let played = source.played_if(games, Game::with_table)?;
        let domain = Domain {
            only: choice("only", self.only.as_deref(), &[("p", Outcome::P), ("n", Outcome::N)])?,
            ascending: self.ascending,
            ..Domain::read(&self.to, &played.game).at_flag("to")?
        };
        Tabulation { played, domain, valuation: Valuation { is_sequence: false, misere }, holds }.checked()
    }
}
