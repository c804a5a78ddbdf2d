//! `mexlab stats`

use clap::Args;
use mexlab_core::Monitor;
use mexlab_heap::Stats;
use mexlab_table::{Cell, Column, Kind, hex};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::game::{self, SequenceArgs, Source};
use super::show::{self, grouped, number};
use crate::error::{Result, refuse};
use crate::task::{Answer, Estimate, Rows, Settings, Task};

#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Arguments {
    #[command(flatten)]
    #[serde(flatten)]
    game: SequenceArgs,
    /// The last heap: 1000000, 1e6, 2^20 or 1M
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    to: String,
    /// summary, or a table: records, rare, zeros or histogram [default: summary]
    #[arg(long, value_name = "WHAT")]
    show: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Show {
    Summary,
    Records,
    Rare,
    Zeros,
    Histogram,
}

pub(crate) struct Statistics {
    source: Source,
    to: u64,
    show: Show,
}

impl Arguments {
    pub(crate) fn task(&self) -> Result<Statistics> {
        let name = self.show.as_deref().unwrap_or("summary");
        let Ok(show) = serde_json::from_value(name.to_lowercase().into()) else {
            refuse!("--show takes summary, records, rare, zeros or histogram, not '{name}'");
        };
        Ok(Statistics {
            source: self.game.source()?,
            to: crate::input::number::small(&self.to).map_err(|error| error.at("--to"))?,
            show,
        })
    }
}

impl Task for Statistics {
    fn describe(&self) -> Value {
        json!({"command": "stats", "game": game::name(&self.source.rules), "to": self.to, "show": self.show})
    }

    fn columns(&self) -> Vec<Column> {
        use Kind::{Bool, Text, U32, U64};
        show::columns(match self.show {
            Show::Summary => &[
                ("to", U64),
                ("last", U32),
                ("sum", U64),
                ("max", U32),
                ("max_at", U64),
                ("zeros", U64),
                ("mask", U32),
                ("rare", U64),
                ("last_rare", U64),
                ("sha256", Text),
            ],
            Show::Histogram => {
                &[("grundy", U32), ("count", U64), ("first", U64), ("last", U64), ("rare", Bool)]
            }
            _ => &[("n", U64), ("grundy", U32)],
        })
    }

    fn makes_table(&self) -> bool {
        self.show != Show::Summary
    }

    fn estimate(&self) -> Estimate {
        Estimate {
            memory: Stats::memory_needed(&self.source.rules, self.to, &self.source.options),
            ..self.source.estimate(self.to)
        }
    }

    fn check(&self, monitor: &dyn Monitor) -> Result<()> {
        self.source.check(self.to, monitor)
    }

    fn run(&self, settings: &Settings, monitor: &dyn Monitor, rows: &mut Rows) -> Result<Answer> {
        self.source.with(settings, |sequence| {
            let stats = sequence.stats(self.to, monitor)?;
            let (max, zeros, sha256) = (stats.max(), stats.zeros(), hex(&stats.sha256));
            let (rare, last_rare) = stats.rare().fold((0, 0), |(count, last), own| (count + own.count, own.last.max(last)));
            let mut listed = |last: u64, wanted: &(dyn Fn(u32) -> bool + Sync)| {
                sequence.stream(0, last, monitor, |start, values| {
                    let mut heaps = (start..).zip(values).filter(|&(_, &value)| wanted(value));
                    heaps.try_for_each(|(heap, &value)| rows.push(&[Cell::Int(heap), Cell::Int(value.into())]))
                })
            };
            match self.show {
                Show::Rare => listed(last_rare, &|value| stats.is_rare(value)),
                Show::Zeros => listed(zeros.last, &|value| value == 0),
                Show::Records => stats.records().iter().try_for_each(|own| rows.push(&[Cell::Int(own.first), Cell::Int(own.value.into())])),
                Show::Histogram => stats.histogram.iter().try_for_each(|own| {
                    let [value, count, first, last] = [own.value.into(), own.count, own.first, own.last].map(Cell::Int);
                    rows.push(&[value, count, first, last, Cell::Bool(stats.is_rare(own.value))])
                }),
                Show::Summary => {
                    let (head, sum) = ([self.to, stats.last.into()].map(Cell::Int), u64::try_from(stats.sum()).ok().into());
                    let rest = [max.value.into(), max.first, zeros.count, stats.mask.into(), rare, last_rare].map(Cell::Int);
                    rows.push(&[&head[..], &[sum], &rest, &[Cell::Text(&sha256)]].concat())
                }
            }?;
            let json = json!({
                "to": self.to, "last": stats.last, "sum": number(stats.sum()), "max": max.value, "max_at": max.first,
                "zeros": zeros.count, "last_zero": zeros.last, "mask": stats.mask, "rare": rare, "last_rare": last_rare, "sha256": sha256,
            });
            let text = [
                format!("Heaps 0 to {}, each value proved from the rules", grouped(self.to)),
                format!("  last value   {}", stats.last),
                format!("  largest      {}, first at heap {}", max.value, grouped(max.first)),
                format!("  sum          {} (mean {:.2})", grouped(stats.sum()), stats.sum() as f64 / (self.to as f64 + 1.0)),
                format!("  zeros        {}, the last so far at heap {}", grouped(zeros.count), grouped(zeros.last)),
                format!("  rare heaps   {} under mask {:#b}, the last so far at heap {}", grouped(rare), stats.mask, grouped(last_rare)),
                format!("  SHA-256      {sha256}\n"),
            ];
            let body = if self.makes_table() { String::new() } else { text.join("\n") };
            Ok(Answer::new(show::merge(game::identity(&self.source.rules), json), game::heading(&self.source.rules) + body.as_str()))
        })
    }
}
