//! `mexlab compare`

use std::path::Path;

use clap::Args;
use mexlab_core::Monitor;
use mexlab_heap::{Options, Ruleset, Sequence};
use mexlab_table::read_sequence;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::game;
use super::show::{counted, grouped};
use crate::error::{Result, refuse};
use crate::input::{family, number};
use crate::task::{Answer, Rows, Settings, Task};

/// How far two games are compared, unless told.
const DEFAULT_TO: u64 = 10_000;
/// The most values of a game that are computed ahead of the comparison.
const MAX_AHEAD: u64 = 1 << 22;

#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Arguments {
    /// A game, or a file: b-file, CSV, JSON Lines or Parquet
    a: String,
    /// Another
    b: String,
    /// The last heap of A to compare [default: the end of a file, or 10^4 for two games]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    to: Option<String>,
    /// Compare heap n of A with heap n + K of B. K may be negative
    #[arg(long, value_name = "K", allow_hyphen_values = true)]
    shift: Option<String>,
}

enum Side {
    Game(Ruleset),
    File(String),
}

pub(crate) struct Compare {
    sides: [Side; 2],
    to: Option<u64>,
    shift: i128,
}

impl Arguments {
    pub(crate) fn task(&self) -> Result<Compare> {
        let [a, b] = [&self.a, &self.b].map(|text| {
            if family::names_file(text) { Ok(Side::File(text.clone())) } else { text.parse().map(Side::Game) }
        });
        let (sides, shift) = ([a?, b?], self.shift.as_deref().unwrap_or("0").trim().trim_start_matches('+'));
        let size =
            number::small(shift.strip_prefix('-').unwrap_or(shift)).map_err(|error| error.at("--shift"))?;
        let default = matches!(sides, [Side::Game(_), Side::Game(_)]).then_some(DEFAULT_TO);
        let to = number::option("--to", self.to.as_deref())?.or(default);
        Ok(Compare { sides, to, shift: if shift.starts_with('-') { -i128::from(size) } else { size.into() } })
    }
}

/// A side's rows, read forwards.
enum Cursor {
    File(Box<dyn Iterator<Item = mexlab_table::Result<(u64, u64)>>>, Option<(u64, u64)>),
    /// A window of values, and its first heap.
    Game(Box<Sequence>, Vec<u32>, u64),
}

impl Cursor {
    fn open(side: &Side, settings: &Settings) -> Result<Self> {
        let mut options = Options::default();
        options.portable = settings.portable;
        Ok(match side {
            Side::File(path) => Self::File(Box::new(read_sequence(Path::new(path))?), None),
            Side::Game(rules) => {
                Self::Game(Box::new(Sequence::with_options(rules.clone(), &options)?), Vec::new(), 0)
            }
        })
    }

    /// The first row from `heap` on. No row after `last` will be asked for.
    fn seek(&mut self, heap: u64, last: u64, monitor: &dyn Monitor) -> Result<Option<(u64, u64)>> {
        match self {
            Self::File(rows, current) => {
                while current.is_none_or(|(own, _)| own < heap) {
                    let Some(row) = rows.next().transpose()? else { return Ok(None) };
                    *current = Some(row);
                }
                Ok(*current)
            }
            Self::Game(sequence, window, start) => {
                if heap - *start >= window.len() as u64 {
                    // Windows grow, so that an early difference is found early.
                    let end = heap
                        .saturating_add((window.len() as u64 * 3 / 2).clamp(256, MAX_AHEAD))
                        .min(last.max(heap));
                    (*start, *window) = (heap, Vec::new());
                    let keep = |_, values: &[u32]| {
                        window.extend_from_slice(values);
                        Ok(())
                    };
                    if heap <= 2 * sequence.known() {
                        sequence.stream(heap, end, monitor, keep)
                    } else {
                        sequence.stream_from(heap, end, None, monitor, keep)
                    }?;
                }
                Ok(Some((heap, window[(heap - *start) as usize].into())))
            }
        }
    }
}

impl Compare {
    fn names(&self) -> [String; 2] {
        self.sides.each_ref().map(|side| match side {
            Side::Game(rules) => game::name(rules),
            Side::File(path) => path.clone(),
        })
    }
}

impl Task for Compare {
    fn describe(&self) -> Value {
        let [a, b] = self.names();
        json!({"command": "compare", "a": a, "b": b, "to": self.to, "shift": super::show::number(self.shift)})
    }

    fn check(&self, monitor: &dyn Monitor) -> Result<()> {
        if let ([Side::Game(a), Side::Game(b)], Some(to)) = (&self.sides, self.to) {
            [a, b]
                .into_iter()
                .try_for_each(|rules| Sequence::check_limits(rules, to, &Options::default(), monitor))?;
        }
        Ok(())
    }

    fn run(&self, settings: &Settings, monitor: &dyn Monitor, _: &mut Rows) -> Result<Answer> {
        let mut cursors = [Cursor::open(&self.sides[0], settings)?, Cursor::open(&self.sides[1], settings)?];
        // Heaps are counted as in A. A file goes first, so that a game computes only what is needed.
        let (offsets, order) =
            ([0, self.shift], if matches!(self.sides[0], Side::Game(_)) { [1, 0] } else { [0, 1] });
        let last = i128::from(self.to.unwrap_or(u64::MAX)).min(i128::from(u64::MAX) - self.shift.max(0));
        let (mut heap, mut compared, mut span, mut difference) = ((-self.shift).max(0), 0u64, None, None);
        'heaps: while heap <= last && difference.is_none() {
            let mut values = [0; 2];
            for i in order {
                let Some((own, value)) =
                    cursors[i].seek((heap + offsets[i]) as u64, (last + offsets[i]) as u64, monitor)?
                else {
                    break 'heaps;
                };
                if i128::from(own) > heap + offsets[i] {
                    heap = i128::from(own) - offsets[i];
                    continue 'heaps;
                }
                values[i] = value;
            }
            span = Some((span.map_or(heap as u64, |(first, _)| first), heap as u64));
            difference = (values[0] != values[1]).then_some((heap as u64, values));
            (heap, compared) = (heap + 1, compared + 1);
            if compared % (1 << 16) == 0 {
                monitor.check()?;
            }
        }
        let [a, b] = self.names();
        let Some((first, end)) = span else {
            refuse!("{a} and {b} have no heap in common, so nothing was compared; check --to and --shift")
        };
        let shifted =
            if self.shift == 0 { String::new() } else { format!(" (heap n against heap n{:+})", self.shift) };
        let text = match difference {
            Some((heap, [x, y])) => {
                format!("{a} and {b} first differ at heap {heap}{shifted}: {x} against {y}\n")
            }
            None => format!(
                "{a} and {b} agree{shifted} on the {} compared, from {} to {}\n",
                counted(compared, "heap"),
                grouped(first),
                grouped(end)
            ),
        };
        let json = json!({
            "a": a, "b": b, "equal": difference.is_none(), "compared": compared, "from": first, "to": end,
            "first_difference": difference.map(|(heap, _)| heap), "values": difference.map(|(_, values)| values),
        });
        Ok(Answer { refuted: difference.is_some(), ..Answer::new(json, text) })
    }
}
