//! `mexlab period`

use std::fmt;

use clap::Args;
use mexlab_core::{Monitor, Result};
use mexlab_heap::{DEFAULT_PERIOD_LIMIT, Listed, Method, Pattern, Periodicity, Sequence};
use mexlab_table::{Cell, Column, Kind};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::answer::{Answer, Finding};
use crate::command::Arguments;
use crate::error::{Blamed, refuse};
use crate::games::{Game, Games};
use crate::input::number;
use crate::period_rows::PeriodRows;
use crate::periods::{self, pattern};
use crate::quotients::{self, Summary};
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
    /// Look at the elements of the misère quotient, for at most 60 seconds [default --to: 10^5]
    #[arg(long)]
    misere: bool,
}

struct Search {
    source: Source,
    to: Option<u64>,
    outcomes: bool,
    show: bool,
    misere: bool,
}

impl Arguments for Options {
    const NAME: &str = "period";
    const ABOUT: &str =
        "Find the least period of the values of a game or a file, and prove it if a theorem can";
    const INPUTS: &[&str] = &["game"];

    fn task(self, games: &Games) -> Result<impl Task + 'static, Blamed> {
        let source = self.source.source(self.file, games)?;
        if self.misere {
            let Some(Played { options, .. }) = source.played() else {
                refuse!("--misere needs the rules of a game, and not a file")
            };
            if self.outcomes || self.show || options.checkpoint.is_some() || options.method != Method::Auto {
                refuse!(
                    "--misere takes none of --outcomes, --show, --method and --checkpoint; `mexlab quotient` shows Φ in rows"
                );
            }
        }
        Ok(Search {
            misere: self.misere,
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
    #[serde(flatten)]
    quotient: Option<Size>,
    #[serde(skip)]
    words: String,
}

/// Of a misère quotient.
#[derive(Serialize)]
struct Size {
    misere: bool,
    order: u64,
    p_portion: u64,
}

impl<'a> Found<'a> {
    fn new(search: &'a Search, periodicity: &Periodicity) -> Self {
        let period = periodicity.period;
        let subject = if search.outcomes { "Outcomes. " } else { "" };
        Self {
            source: &search.source,
            status: periodicity.status(),
            period: period.map(|found| found.period),
            preperiod: period.map(|found| found.preperiod),
            saltus: period.map(|found| found.saltus),
            computed_to: periodicity.computed_to,
            theorem: period.and_then(|found| found.theorem).map(|theorem| theorem.name()),
            outcomes: search.outcomes,
            rows: None,
            quotient: None,
            words: format!("{subject}{}", periods::in_words(periodicity)),
        }
    }
}

impl Search {
    fn of_values(&self, settings: &Settings, monitor: &dyn Monitor) -> Result<(Found<'_>, Vec<String>)> {
        let (mut values, notes) = self.source.open(self.to, settings, monitor)?;
        let periodicity = values.period(pattern(self.outcomes), self.to, monitor)?;
        let in_rows =
            |period| PeriodRows::new(&mut *values, period, periodicity.computed_to, self.outcomes, monitor);
        let rows = periodicity.period.filter(|_| self.show).map(in_rows).transpose()?;
        Ok((Found { rows, ..Found::new(self, &periodicity) }, notes))
    }

    fn of_quotient(&self, game: &Game, monitor: &dyn Monitor) -> Result<(Found<'_>, Vec<String>)> {
        let to = self.to.unwrap_or(quotients::DEFAULT_TO);
        let quotient = quotients::find(&*game.rules, to, quotients::DEFAULT_TIME, monitor)?;
        let summary = Summary::of(&quotient);
        let mut phi = Listed::new(1);
        phi.append(&quotient.phi[0][1..].iter().map(|&x| x.into()).collect::<Vec<_>>(), monitor)?;
        let mut apparent = phi.period(Pattern::Values, monitor)?;
        // Elements are no numbers, so they have no saltus.
        apparent.period = apparent.period.filter(|period| period.saltus == 0);
        apparent.computed_to = summary.heap;
        let mut found = Found::new(self, &apparent);
        found.quotient = Some(Size { misere: true, order: summary.order, p_portion: summary.p_portion });
        found.words = format!("{summary}\n{}", found.words);
        if summary.period.is_some() {
            (found.status, found.theorem) = ("proved", Some("misere-quotient"));
            (found.period, found.preperiod, found.saltus) = (summary.period, summary.preperiod, Some(0));
            found.words = summary.to_string();
        }
        found.words.extend(quotients::stop_in_words(&quotient).map(|stop| format!("\n{stop}")));
        Ok((found, game.note.iter().cloned().collect()))
    }
}

impl Finding for Found<'_> {}

impl fmt::Display for Found<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}{}", self.source.heading(), self.words)?;
        self.rows.iter().try_for_each(|rows| rows.fmt(f))
    }
}

impl Task for Search {
    fn describe(&self) -> Value {
        let job = json!({"command": "period", "game": self.source.name(), "to": self.to, "outcomes": self.outcomes});
        self.source.describe(with_given(job, json!({"show": self.show, "misere": self.misere})))
    }

    fn columns(&self) -> Vec<Column> {
        show::columns(
            &[&periods::COLUMNS[..], &[("computed_to", Kind::U64), ("theorem", Kind::Text)]].concat(),
        )
    }

    fn checkpointed(&self) -> Option<Checkpointed> {
        self.source.played().filter(|_| !self.misere).map(Played::checkpointed)
    }

    fn way_out(&self) -> Option<String> {
        (!self.misere).then(|| self.source.way_out())
    }

    fn estimate(&self) -> Estimate {
        if self.misere {
            return Estimate { seconds: quotients::DEFAULT_TIME.as_secs_f64(), ..Estimate::default() };
        }
        self.source
            .played()
            .map(|played| played.estimate(self.to.unwrap_or(DEFAULT_PERIOD_LIMIT)))
            .unwrap_or_default()
    }

    fn check(&self, monitor: &dyn Monitor) -> Result<()> {
        let (Some(played), Some(to)) = (self.source.played(), self.to) else { return Ok(()) };
        if self.misere {
            return quotients::require_within_limit(to).map(drop);
        }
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
        let (found, notes) = match self.source.played().filter(|_| self.misere) {
            Some(played) => self.of_quotient(&played.game, monitor)?,
            None => self.of_values(settings, monitor)?,
        };
        let numbers = found
            .period
            .zip(found.preperiod)
            .zip(found.saltus)
            .map(|((period, from), saltus)| [period, from, saltus]);
        let shared = periods::cells(self.source.name(), found.status, numbers);
        let rest = [Cell::Int(found.computed_to), found.theorem.map_or(Cell::Null, Cell::Text)];
        rows.push(&[&shared[..], &rest].concat())?;
        Ok(Answer::of(&found).with_notes(notes))
    }
}
