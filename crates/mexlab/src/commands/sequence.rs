//! `mexlab sequence`

use std::fmt;
use std::sync::Arc;

use clap::Args;
use mexlab_core::{Monitor, Outcome, Result};
use mexlab_heap::{MAX_MISERE_HEAP, Method, misere_genera};
use mexlab_script::Values;
use mexlab_table::{Cell, Column, Kind};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::answer::{Answer, Finding};
use crate::command::Arguments;
use crate::error::{Blame, Blamed, refuse};
use crate::games::Game;
use crate::games::Games;
use crate::input::number;
use crate::rows::Rows;
use crate::show;
use crate::source::{Played, SourceOptions, WindowOption};
use crate::task::{Checkpointed, Estimate, Settings, Task, with_given};

/// Rows between looks at the monitor.
const BLOCK: usize = 1 << 14;

#[derive(Default, Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct Options {
    #[command(flatten)]
    #[serde(flatten)]
    source: SourceOptions,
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
    /// Add each heap's misère value, misère outcome and genus
    #[arg(long)]
    misere: bool,
    /// Check a conjecture on each row, such as 'g != G(n - 1)', and answer in the place of the table
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    holds: Option<String>,
}

struct Listing {
    played: Played,
    from: u64,
    to: u64,
    period_to: Option<u64>,
    misere: bool,
    holds: Option<String>,
}

impl Arguments for Options {
    const NAME: &str = "sequence";
    const ABOUT: &str = "The nim-values of a game's heaps, as a table";

    fn task(self, games: &Games) -> Result<Box<dyn Task>, Blamed> {
        let mut played = self.source.played(games)?;
        self.window.apply(Some(&mut played))?;
        let to = number::small(&self.to).at_flag("to")?;
        let from = number::option("from", self.from.as_deref())?.unwrap_or(0);
        if from > to {
            refuse!("the range is empty: --from {from} is after --to {to}");
        }
        if self.misere && played.options.checkpoint.is_some() {
            refuse!("misère values are found by a search that has no checkpoint; leave out --checkpoint");
        }
        if self.misere && played.options.window.is_some() {
            refuse!("misère values are found by a search that needs all heaps; leave out --window");
        }
        let period_to = number::option("period-to", self.period_to.as_deref())?;
        Ok(Box::new(Listing { played, from, to, period_to, misere: self.misere, holds: self.holds }))
    }
}

#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    game: &'a Game,
    from: u64,
    to: u64,
}

impl Finding for Listed<'_> {}

impl fmt::Display for Listed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.game.heading())
    }
}

impl Listing {
    /// Whether the rows are so few and so far that a period may give them.
    fn is_distant(&self) -> bool {
        self.played.options.method == Method::Auto && self.from > self.to - self.from
    }

    /// The last heap that must be computed. For distant rows, their number stands for the work.
    fn reach(&self) -> u64 {
        if self.is_distant() { self.to - self.from } else { self.to }
    }

    fn list_genera(&self, monitor: &dyn Monitor, rows: &mut Rows) -> Result<()> {
        let genera = misere_genera(self.played.game.rules.clone(), self.to, monitor)?;
        (0..).zip(genera).skip(self.from as usize).try_for_each(|(heap, genus)| {
            let value = genus.exponents[0];
            rows.push(&[
                Cell::Int(heap),
                Cell::Int(genus.grundy.into()),
                Cell::Int(value.into()),
                Cell::Text(Outcome::of_zero(value == 0).as_str()),
                Cell::Text(&genus.to_string()),
            ])
        })
    }
}

impl Task for Listing {
    fn describe(&self) -> Value {
        with_given(
            json!({"command": "sequence", "game": self.played.game.name, "from": self.from, "to": self.to, "misere": self.misere}),
            json!({"holds": self.holds}),
        )
    }

    fn columns(&self) -> Vec<Column> {
        let all = [
            ("n", Kind::up_to(self.to)),
            ("grundy", Kind::Int),
            ("misere_grundy", Kind::Int),
            ("misere_outcome", Kind::Text),
            ("genus", Kind::Text),
        ];
        show::columns(&all[..if self.misere { 5 } else { 2 }])
    }

    fn last_position(&self) -> Option<Vec<u64>> {
        Some(vec![self.to])
    }

    fn holds(&self) -> Option<&str> {
        self.holds.as_deref()
    }

    fn makes_table(&self) -> bool {
        self.holds.is_none()
    }

    fn extension(&self) -> &'static str {
        if self.makes_table() { "parquet" } else { "json" }
    }

    fn checkpointed(&self) -> Option<Checkpointed> {
        Some(self.played.checkpointed())
    }

    fn last_heap(&self) -> Option<u64> {
        (!self.misere).then(|| self.reach())
    }

    fn way_out(&self) -> Option<String> {
        Some(match (self.misere, self.is_distant()) {
            (true, _) => "lower --to".into(),
            (_, true) => {
                "--period-to N looks further for a period, and `mexlab solve` gives values of any size".into()
            }
            _ => self.played.way_out_or_window(),
        })
    }

    fn estimate(&self) -> Estimate {
        Estimate { rows: (self.to - self.from) as f64 + 1.0, ..self.played.estimate(self.reach()) }
    }

    fn check(&self, monitor: &dyn Monitor) -> Result<()> {
        if self.misere && self.to > MAX_MISERE_HEAP {
            refuse!("misère play is solved by search, for heaps up to {MAX_MISERE_HEAP}; lower --to");
        }
        self.played.check(self.reach(), monitor)
    }

    fn run(&self, settings: &Settings, monitor: &dyn Monitor, rows: &mut Rows) -> Result<Answer> {
        let Self { ref played, from, to, period_to, misere, .. } = *self;
        let answer = Answer::of(&Listed { game: &played.game, from, to });
        if rows.query.looks_up() {
            let all = played.all_values(to, settings, monitor)?;
            let values = Arc::new(Values { last: vec![to], all });
            rows.provide(&values);
            if !misere {
                for (start, block) in (from..).step_by(BLOCK).zip(values.all[from as usize..].chunks(BLOCK)) {
                    monitor.check()?;
                    rows.push_sequence(start, block)?;
                }
                return Ok(answer);
            }
        }
        if misere {
            self.list_genera(monitor, rows)?;
            return Ok(answer);
        }
        let mut sequence = played.open(settings, monitor)?;
        sequence
            .stream_from(from, to, period_to, monitor, |start, values| rows.push_sequence(start, values))?;
        Ok(answer)
    }
}
