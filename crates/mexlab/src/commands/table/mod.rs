//! `mexlab sequence` and `mexlab table`. A sequence is a table of one coordinate, with faster engines behind it.
//!
//! `members` says which games a table has, `domain` which of their positions are rows, and `valuation` what each row has.
//! The `tabulation` is the task that joins them, and `filling` its way to the rows.

mod domain;
mod filling;
mod members;
mod tabulation;
mod valuation;

use clap::Args;
use mexlab_core::{Result, bad_input};
use serde::Deserialize;

use self::domain::{Domain, Only};
use self::filling::Contents;
use self::members::Members;
use self::tabulation::Tabulation;
use self::valuation::Valuation;
use crate::games::{Game, Games};
use crate::input::{choice, number, range};
use crate::job::blame::{Blame, Blamed};
use crate::job::command::Arguments;
use crate::job::task::Task;
use crate::source::{DrawOptions, SourceOptions, WindowOption};

#[derive(Default, Args, Deserialize)]
#[serde(default)]
struct Shared {
    #[command(flatten)]
    #[serde(flatten)]
    source: SourceOptions,
    /// Add each position's misère value and outcome, and in a sequence its genus
    #[arg(long)]
    misere: bool,
    /// List only the P-positions, the N-positions or the draws; with --misere, those of misère play
    #[arg(long, value_name = "p|n|d")]
    only: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    draws: DrawOptions,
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
    /// The largest value of every coordinate, or of each in turn. Several, for a game on one heap, give its sums
    #[arg(long, value_name = "N[,N...]", allow_hyphen_values = true)]
    to: String,
    /// List only the positions whose coordinates never fall
    #[arg(long)]
    ascending: bool,
    /// For two coordinates: write this column as an array, or as a b-file by antidiagonals
    #[arg(long, value_name = "COLUMN")]
    matrix: Option<String>,
}

impl Shared {
    fn members(&mut self, games: &Games, suits: fn(Game) -> Result<Game>) -> Result<Members, Blamed> {
        Members::read(std::mem::take(&mut self.source), games, suits)
    }

    fn tabulation(
        self,
        members: Members,
        mut domain: Domain,
        is_sequence: bool,
    ) -> Result<Tabulation, Blamed> {
        domain.only =
            choice("only", self.only.as_deref(), &[("p", Only::P), ("n", Only::N), ("d", Only::D)])?;
        let explore = self.draws.explore(&members.first.game, &domain.last)?;
        if domain.only == Some(Only::D) && explore.is_none() {
            bad_input!("--only d lists draws, which need --draws");
        }
        let valuation = Valuation { is_sequence, misere: self.misere, explore };
        Ok(Tabulation { contents: Contents { members, domain, valuation }, holds: self.holds, matrix: None })
    }
}

impl Arguments for SequenceOptions {
    const NAME: &str = "sequence";
    const ABOUT: &str = "The nim-values of a game's heaps, as a table";

    fn task(mut self, games: &Games) -> Result<Box<dyn Task>, Blamed> {
        let mut members = self.shared.members(games, Game::with_one_coordinate)?;
        self.window.apply(Some(&mut members.first))?;
        let to = number::small(&self.to).at_flag("to")?;
        let domain = Domain {
            names: vec!["n".into()],
            last: vec![to],
            from: range::first_heap(self.from.as_deref(), Some(to))?,
            period_to: number::option("period-to", self.period_to.as_deref())?,
            ..Domain::default()
        };
        self.shared.tabulation(members, domain, true)?.checked()
    }
}

impl Arguments for TableOptions {
    const NAME: &str = "table";
    const ABOUT: &str = "The nim-values and outcomes of positions of one or more numbers";

    fn task(mut self, games: &Games) -> Result<Box<dyn Task>, Blamed> {
        let mut members = self.shared.members(games, Game::with_table)?;
        let last = members.first.game.read_limits(&self.to).at_flag("to")?;
        let names = members.first.game.rules.coordinates();
        let domain = Domain { names, last, ascending: self.ascending, ..Domain::default() };
        Tabulation { matrix: self.matrix, ..self.shared.tabulation(members, domain, false)? }.checked()
    }
}
