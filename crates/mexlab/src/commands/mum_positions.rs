//! `mexlab mum positions`

use clap::Args;
use mexlab_core::{Monitor, Outcome};
use mexlab_mum::{Algebra, Search};
use mexlab_table::{Cell, Column, Kind};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::show;
use crate::error::{Result, refuse};
use crate::input::algebra::{SearchArgs, Searches};
use crate::parts::Parts;
use crate::task::{Answer, Estimate, Rows, Settings, Task};

#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Arguments {
    #[command(flatten)]
    #[serde(flatten)]
    search: SearchArgs,
    /// Only the positions of one kind: p, n or stranded
    #[arg(long, value_name = "KIND")]
    only: Option<String>,
    /// Only the number of positions of each kind, for each algebra
    #[arg(long)]
    count: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Only {
    P,
    N,
    Stranded,
}

pub(crate) struct Positions {
    searches: Searches,
    only: Option<Only>,
    count: bool,
}

impl Arguments {
    pub(crate) fn task(&self) -> Result<Positions> {
        let Ok(only) = serde_json::from_value(self.only.as_deref().map(str::to_lowercase).into()) else {
            refuse!("--only takes p, n or stranded, not '{}'", self.only.as_deref().unwrap_or_default());
        };
        Ok(Positions { searches: self.search.searches()?, only, count: self.count })
    }
}

/// What solving `searches` takes, at `seconds` for each position.
pub(crate) fn estimate(searches: &[Search], seconds: f64) -> Estimate {
    let rows: f64 = searches.iter().map(Search::size).sum();
    Estimate {
        seconds: seconds * rows,
        memory: searches.iter().map(Search::memory_needed).fold(0.0, f64::max),
        rows,
        checkpoint: 0.0,
    }
}

impl Positions {
    fn most_heaps(&self) -> usize {
        self.searches.heaps().iter().copied().max().unwrap_or(0)
    }

    fn list(&self, monitor: &dyn Monitor, rows: &mut Rows) -> mexlab_core::Result<()> {
        let (mut named, most) = (None::<(Algebra, String)>, self.most_heaps());
        Search::visit_all(&self.searches.all, monitor, |position| {
            let wanted = match self.only {
                None => true,
                Some(Only::Stranded) => position.is_stranded(),
                Some(only) => (only == Only::P) == (position.outcome() == Outcome::P),
            };
            if !wanted {
                return Ok(());
            }
            let algebra = position.algebra();
            named.take_if(|(known, _)| known != algebra);
            let (_, name) = named.get_or_insert_with(|| (algebra.clone(), algebra.to_string()));
            let mut row = Vec::with_capacity(most + 7);
            row.extend(
                [Cell::Text(name), Cell::Int(algebra.order())]
                    .into_iter()
                    .chain(position.heaps().map(Cell::Int)),
            );
            row.resize(2 + most, Cell::Null);
            row.extend([
                Cell::Int(position.product()),
                position.mumber().into(),
                Cell::Int(position.grundy()),
            ]);
            row.extend([Cell::Text(position.outcome().as_str()), Cell::Bool(position.is_stranded())]);
            rows.push(&row)
        })
    }
}

impl Task for Positions {
    fn describe(&self) -> Value {
        show::merge(
            json!({"command": "mum positions", "only": self.only, "count": self.count}),
            self.searches.describe(),
        )
    }

    fn columns(&self) -> Vec<Column> {
        use Kind::{Bool, Text, U64};
        let mut columns = show::columns(&[("algebra", Text), ("order", U64)]);
        if self.count {
            columns.extend(show::columns(&[
                ("positions", U64),
                ("p_positions", U64),
                ("n_positions", U64),
                ("stranded", U64),
            ]));
        } else {
            columns.extend((1..=self.most_heaps()).map(|i| Column::new(format!("h{i}"), U64)));
            columns.extend(show::columns(&[
                ("product", U64),
                ("mumber", U64),
                ("grundy", U64),
                ("outcome", Text),
                ("stranded", Bool),
            ]));
        }
        columns
    }

    fn makes_table(&self) -> bool {
        true
    }

    fn estimate(&self) -> Estimate {
        let all = &self.searches.all;
        let share = |search: &Search| search.size() / search.game().algebra().unit_count() as f64;
        match (self.count, self.only) {
            (true, _) => Estimate { rows: all.len() as f64, ..estimate(all, 1e-7) },
            (_, Some(Only::P | Only::Stranded)) => {
                Estimate { rows: all.iter().map(share).sum(), ..estimate(all, 1e-7) }
            }
            _ => estimate(all, 4e-7),
        }
    }

    fn check(&self, monitor: &dyn Monitor) -> Result<()> {
        Ok(self.searches.all.iter().rev().try_for_each(|search| search.check_limits(monitor))?)
    }

    fn run(&self, settings: &Settings, monitor: &dyn Monitor, rows: &mut Rows) -> Result<Answer> {
        if self.count {
            let parts = Parts::of(self, settings);
            let counts = Search::map_all(&self.searches.all, monitor, |search, monitor| {
                let count =
                    || search.count(monitor).map(|own| [own.positions, own.p_positions, own.stranded]);
                parts.get(&search.game().algebra().to_string(), count)
            })?;
            for (search, [positions, p_positions, stranded]) in self.searches.all.iter().zip(counts) {
                let algebra = search.game().algebra();
                let cells = [algebra.order(), positions, p_positions, positions - p_positions, stranded];
                rows.push(&[&[Cell::Text(&algebra.to_string())], &cells.map(Cell::Int)[..]].concat())?;
            }
        } else {
            self.list(monitor, rows)?;
        }
        Ok(Answer::new(
            json!({"search": self.searches.describe()}),
            format!("MuM: {}\n", self.searches.in_words()),
        ))
    }
}
