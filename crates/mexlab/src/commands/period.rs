//! `mexlab period`

use clap::Args;
use mexlab_core::Monitor;
use mexlab_heap::{DEFAULT_PERIOD_LIMIT, Pattern, Periodicity, Sequence};
use mexlab_table::{Cell, Column, Kind};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::game::{self, SequenceArgs, Source};
use super::show::{self, grouped};
use crate::error::Result;
use crate::input::number;
use crate::task::{Answer, Estimate, Rows, Settings, Task, row_object};

/// How far a search goes before one with too large a limit is refused.
const PROBE: u64 = 4096;

#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Arguments {
    #[command(flatten)]
    #[serde(flatten)]
    game: SequenceArgs,
    /// Give up at this heap [default: 10^6, or less where splits in three or in a tail make that too slow]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    to: Option<String>,
    /// Look at the pattern of P- and N-positions, not the values
    #[arg(long)]
    outcomes: bool,
}

pub(crate) struct Search {
    source: Source,
    to: Option<u64>,
    outcomes: bool,
}

impl Arguments {
    pub(crate) fn task(&self) -> Result<Search> {
        Ok(Search {
            source: self.game.source()?,
            to: number::option("--to", self.to.as_deref())?,
            outcomes: self.outcomes,
        })
    }
}

/// The columns that `period` and `survey` share, and their cells.
pub(crate) const COLUMNS: [(&str, Kind); 5] = [
    ("game", Kind::Text),
    ("status", Kind::Text),
    ("period", Kind::U64),
    ("preperiod", Kind::U64),
    ("saltus", Kind::U64),
];

pub(crate) fn cells<'a>(game: &'a str, status: &'a str, numbers: Option<[u64; 3]>) -> [Cell<'a>; 5] {
    let [period, preperiod, saltus] = numbers.map_or([Cell::Null; 3], |own| own.map(Cell::Int));
    [Cell::Text(game), Cell::Text(status), period, preperiod, saltus]
}

pub(crate) fn numbers(found: &Periodicity) -> Option<[u64; 3]> {
    found.period.map(|own| [own.period, own.preperiod, own.saltus])
}

pub(crate) fn in_words(found: &Periodicity) -> String {
    let to = grouped(found.computed_to);
    let Some(period) = found.period else { return format!("No period found up to heap {to}") };
    let saltus = if period.saltus == 0 { String::new() } else { format!(" with saltus {}", period.saltus) };
    let pattern =
        format!("period {}{saltus}, from heap {}", grouped(period.period), grouped(period.preperiod));
    match period.theorem {
        Some(theorem) => format!("Proved: {pattern} (theorem {}, on the heaps up to {to})", theorem.name()),
        None => format!("Apparent, not proved: {pattern} (checked up to heap {to})"),
    }
}

impl Search {
    fn pattern(&self) -> Pattern {
        if self.outcomes { Pattern::Outcomes } else { Pattern::Values }
    }
}

impl Task for Search {
    fn describe(&self) -> Value {
        json!({"command": "period", "game": game::name(&self.source.rules), "to": self.to, "outcomes": self.outcomes})
    }

    fn columns(&self) -> Vec<Column> {
        show::columns(&[&COLUMNS[..], &[("computed_to", Kind::U64), ("theorem", Kind::Text)]].concat())
    }

    fn estimate(&self) -> Estimate {
        self.source.estimate(self.to.unwrap_or(DEFAULT_PERIOD_LIMIT))
    }

    fn check(&self, monitor: &dyn Monitor) -> Result<()> {
        // A limit that memory could not hold does no harm if the period is proved long before it.
        self.to.map_or(Ok(()), |to| self.source.check(to, monitor)).or_else(|refusal| {
            let found =
                Sequence::new(self.source.rules.clone()).find_period(self.pattern(), Some(PROBE), monitor)?;
            found.proved().map(drop).ok_or(refusal)
        })
    }

    fn run(&self, settings: &Settings, monitor: &dyn Monitor, rows: &mut Rows) -> Result<Answer> {
        self.source.with(settings, |sequence| {
            let found = sequence.find_period(self.pattern(), self.to, monitor)?;
            let (name, theorem) =
                (game::name(&self.source.rules), found.period.and_then(|period| period.theorem));
            let rest = [
                Cell::Int(found.computed_to),
                theorem.map_or(Cell::Null, |theorem| Cell::Text(theorem.name())),
            ];
            let row = [&cells(&name, found.status(), numbers(&found))[..], &rest].concat();
            rows.push(&row)?;
            let mut json =
                show::merge(game::identity(&self.source.rules), row_object(&self.columns(), &row).into());
            json["outcomes"] = self.outcomes.into();
            let subject = if self.outcomes { "Outcomes. " } else { "" };
            Ok(Answer::new(
                json,
                format!("{}{subject}{}\n", game::heading(&self.source.rules), in_words(&found)),
            ))
        })
    }
}
