//! `mexlab period`

use std::fmt;

use clap::Args;
use mexlab_core::{Monitor, Result};
use mexlab_heap::{DEFAULT_PERIOD_LIMIT, Periodicity, Sequence};
use mexlab_table::{Cell, Column, Kind};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::answer::{Answer, Finding};
use crate::command::Arguments;
use crate::error::Blamed;
use crate::games::Games;
use crate::input::number;
use crate::period_rows::PeriodRows;
use crate::periods::{self, pattern};
use crate::rows::Rows;
use crate::show;
use crate::source::{FileOptions, Played, Source, SourceOptions};
use crate::task::{Checkpointed, Estimate, Settings, Task, with_given};

/// How far a search goes before one with too large a limit is refused.
const PROBE: u64 = 4096;

#[derive(Default, Args, Deserialize)]
#[serde(default)]
pub(super) struct Options {
    #[command(flatten)]
    #[serde(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    #[serde(flatten)]
    file: FileOptions,
    /// Give up at this heap [default: 10^6, or less where that may be too slow; 10^4 for rule files]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    to: Option<String>,
    /// Look at the pattern of P- and N-positions, not the values
    #[arg(long)]
    outcomes: bool,
    /// Print the values in rows of one period, with the exceptions marked
    #[arg(long)]
    show: bool,
}

struct Search {
    source: Source,
    to: Option<u64>,
    outcomes: bool,
    show: bool,
}

impl Arguments for Options {
    const NAME: &str = "period";
    const ABOUT: &str =
        "Find the least period of the values of a game or a file, and prove it if a theorem can";
    const INPUTS: &[&str] = &["game"];

    fn task(self, games: &Games) -> Result<impl Task + 'static, Blamed> {
        let source = self.source.source(self.file, games)?;
        Ok(Search {
            source,
            to: number::option("to", self.to.as_deref())?,
            outcomes: self.outcomes,
            show: self.show,
        })
    }
}

#[derive(Serialize)]
struct Found<'a> {
    #[serde(flatten)]
    source: &'a Source,
    status: &'static str,
    period: Option<u64>,
    preperiod: Option<u64>,
    saltus: Option<u64>,
    computed_to: u64,
    theorem: Option<&'static str>,
    outcomes: bool,
    #[serde(flatten)]
    rows: Option<PeriodRows>,
    #[serde(skip)]
    periodicity: Periodicity,
}

impl Finding for Found<'_> {}

impl fmt::Display for Found<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = if self.outcomes { "Outcomes. " } else { "" };
        writeln!(f, "{}{subject}{}", self.source.heading(), periods::in_words(&self.periodicity))?;
        self.rows.iter().try_for_each(|rows| rows.fmt(f))
    }
}

impl Task for Search {
    fn describe(&self) -> Value {
        let job = json!({"command": "period", "game": self.source.name(), "to": self.to, "outcomes": self.outcomes});
        self.source.describe(with_given(job, json!({"show": self.show})))
    }

    fn columns(&self) -> Vec<Column> {
        show::columns(
            &[&periods::COLUMNS[..], &[("computed_to", Kind::U64), ("theorem", Kind::Text)]].concat(),
        )
    }

    fn checkpointed(&self) -> Option<Checkpointed> {
        self.source.played().map(Played::checkpointed)
    }

    fn way_out(&self) -> Option<String> {
        Some(self.source.way_out())
    }

    fn estimate(&self) -> Estimate {
        self.source
            .played()
            .map(|played| played.estimate(self.to.unwrap_or(DEFAULT_PERIOD_LIMIT)))
            .unwrap_or_default()
    }

    fn check(&self, monitor: &dyn Monitor) -> Result<()> {
        let (Some(played), Some(to)) = (self.source.played(), self.to) else { return Ok(()) };
        // A limit that memory could not hold does no harm if the period is proved long before it.
        played.check(to, monitor).or_else(|refusal| {
            let mut sequence = Sequence::open(played.game.rules.clone(), &Default::default())?;
            sequence
                .find_period(pattern(self.outcomes), Some(PROBE), monitor)?
                .proved()
                .map(drop)
                .ok_or(refusal)
        })
    }

    fn run(&self, settings: &Settings, monitor: &dyn Monitor, rows: &mut Rows) -> Result<Answer> {
        let (mut values, notes) = self.source.open(self.to, settings, monitor)?;
        let periodicity = values.period(pattern(self.outcomes), self.to, monitor)?;
        let period = periodicity.period;
        let in_rows =
            |period| PeriodRows::new(&mut *values, period, periodicity.computed_to, self.outcomes, monitor);
        let found = Found {
            rows: period.filter(|_| self.show).map(in_rows).transpose()?,
            source: &self.source,
            status: periodicity.status(),
            period: period.map(|found| found.period),
            preperiod: period.map(|found| found.preperiod),
            saltus: period.map(|found| found.saltus),
            computed_to: periodicity.computed_to,
            theorem: period.and_then(|found| found.theorem).map(|theorem| theorem.name()),
            outcomes: self.outcomes,
            periodicity,
        };
        let shared = periods::cells(self.source.name(), found.status, periods::numbers(&periodicity));
        let rest = [Cell::Int(found.computed_to), found.theorem.map_or(Cell::Null, Cell::Text)];
        rows.push(&[&shared[..], &rest].concat())?;
        Ok(Answer::of(&found).with_notes(notes))
    }
}
