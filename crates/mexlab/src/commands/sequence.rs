//! `mexlab sequence`

use clap::Args;
use mexlab_core::{Monitor, Outcome};
use mexlab_heap::{MAX_MISERE_HEAP, Method, genera};
use mexlab_table::{Cell, Column, Kind};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::game::{self, SequenceArgs, Source};
use super::show;
use crate::error::{Result, refuse};
use crate::input::number;
use crate::task::{Answer, Estimate, Rows, Settings, Task};

#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Arguments {
    #[command(flatten)]
    #[serde(flatten)]
    game: SequenceArgs,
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
}

pub(crate) struct Values {
    source: Source,
    from: u64,
    to: u64,
    period_to: Option<u64>,
    misere: bool,
}

impl Arguments {
    pub(crate) fn task(&self) -> Result<Values> {
        let (source, to) = (self.game.source()?, number::small(&self.to).map_err(|error| error.at("--to"))?);
        let from = number::option("--from", self.from.as_deref())?.unwrap_or(0);
        if from > to {
            refuse!("the range is empty: --from {from} is after --to {to}");
        }
        if self.misere && source.options.checkpoint.is_some() {
            refuse!("misère values are found by a search that has no checkpoint; leave out --checkpoint");
        }
        Ok(Values {
            source,
            from,
            to,
            period_to: number::option("--period-to", self.period_to.as_deref())?,
            misere: self.misere,
        })
    }
}

impl Values {
    /// The last heap that must be computed. A period may give distant rows, but then their number stands for the work.
    fn reach(&self) -> u64 {
        if self.source.options.method == Method::Auto && self.from > self.to - self.from {
            self.to - self.from
        } else {
            self.to
        }
    }
}

impl Task for Values {
    fn describe(&self) -> Value {
        json!({"command": "sequence", "game": game::name(&self.source.rules), "from": self.from, "to": self.to, "misere": self.misere})
    }

    fn columns(&self) -> Vec<Column> {
        let all = [
            ("n", Kind::U64),
            ("grundy", Kind::U32),
            ("misere_grundy", Kind::U32),
            ("misere_outcome", Kind::Text),
            ("genus", Kind::Text),
        ];
        show::columns(&all[..if self.misere { 5 } else { 2 }])
    }

    fn makes_table(&self) -> bool {
        true
    }

    fn estimate(&self) -> Estimate {
        Estimate { rows: (self.to - self.from) as f64 + 1.0, ..self.source.estimate(self.reach()) }
    }

    fn check(&self, monitor: &dyn Monitor) -> Result<()> {
        if self.misere && self.to > MAX_MISERE_HEAP {
            refuse!("misère play is solved by search, for heaps up to {MAX_MISERE_HEAP}; lower --to");
        }
        self.source.check(self.reach(), monitor)
    }

    fn run(&self, settings: &Settings, monitor: &dyn Monitor, rows: &mut Rows) -> Result<Answer> {
        let Self { source, from, to, .. } = self;
        let json = show::merge(game::identity(&source.rules), json!({"from": from, "to": to}));
        let answer = Answer::new(json, game::heading(&source.rules));
        if !self.misere {
            return source.with(settings, |sequence| {
                sequence.stream_from(*from, *to, self.period_to, monitor, |start, values| {
                    rows.push_sequence(start, values)
                })?;
                Ok(answer)
            });
        }
        for (heap, genus) in (0..).zip(genera(&source.rules, *to, monitor)?).skip(*from as usize) {
            let (value, text) = (genus.exponents[0], genus.to_string());
            let outcome = Cell::Text(Outcome::of_zero(value == 0).as_str());
            rows.push(&[
                Cell::Int(heap),
                Cell::Int(genus.grundy.into()),
                Cell::Int(value.into()),
                outcome,
                Cell::Text(&text),
            ])?;
        }
        Ok(answer)
    }
}
