//! `mexlab mum positions`

use std::fmt;

use clap::Args;
use mexlab_core::{Monitor, Outcome, Result};
use mexlab_mum::{Algebra, Search};
use mexlab_table::{Cell, Column, Kind};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::answer::{Answer, Finding};
use crate::command::Arguments;
use crate::error::Blamed;
use crate::games::Games;
use crate::input::choice;
use crate::mum::{Extent, SearchOptions, Searches, WAY_OUT};
use crate::parts::Parts;
use crate::rows::Rows;
use crate::show;
use crate::task::{Estimate, Settings, Task};

#[derive(Default, Args, Deserialize)]
#[serde(default)]
pub(super) struct Options {
    #[command(flatten)]
    #[serde(flatten)]
    search: SearchOptions,
    /// Only the positions of one kind: p, n or stranded
    #[arg(long, value_name = "KIND")]
    only: Option<String>,
    /// Only the number of positions of each kind, for each algebra
    #[arg(long)]
    count: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Only {
    P,
    N,
    Stranded,
}

struct Positions {
    searches: Searches,
    only: Option<Only>,
    count: bool,
}

impl Arguments for Options {
    const NAME: &str = "mum positions";
    const ABOUT: &str = "List or count the positions of many algebras";

    fn task(self, _: &Games) -> Result<impl Task + 'static, Blamed> {
        let only = choice(
            "only",
            self.only.as_deref(),
            &[("p", Only::P), ("n", Only::N), ("stranded", Only::Stranded)],
        )?;
        Ok(Positions { searches: self.search.searches()?, only, count: self.count })
    }
}

#[derive(Serialize)]
struct Listed {
    search: Extent,
}

impl Finding for Listed {}

impl fmt::Display for Listed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "MuM: {}", self.search)
    }
}

impl Positions {
    fn write_counts(&self, settings: &Settings, monitor: &dyn Monitor, rows: &mut Rows) -> Result<()> {
        let parts = Parts::of(settings);
        let counts = Search::map_all(&self.searches.all, monitor, |search, monitor| {
            let count = || {
                search.count(monitor).map(|counts| [counts.positions, counts.p_positions, counts.stranded])
            };
            parts.get(&search.game().algebra().to_string(), count)
        })?;
        for (search, [positions, p_positions, stranded]) in self.searches.all.iter().zip(counts) {
            let algebra = search.game().algebra();
            let cells = [algebra.order(), positions, p_positions, positions - p_positions, stranded];
            rows.push(&[&[Cell::Text(&algebra.to_string())], &cells.map(Cell::Int)[..]].concat())?;
        }
        Ok(())
    }

    fn list(&self, monitor: &dyn Monitor, rows: &mut Rows) -> Result<()> {
        let mut named = None::<(Algebra, String)>;
        let most = self.searches.most_heaps();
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
        self.searches.describe(json!({"command": "mum positions", "only": self.only, "count": self.count}))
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
            columns.extend((1..=self.searches.most_heaps()).map(|i| Column::new(format!("h{i}"), U64)));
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

    fn extension(&self) -> &'static str {
        "parquet"
    }

    fn way_out(&self) -> Option<String> {
        Some(WAY_OUT.into())
    }

    fn estimate(&self) -> Estimate {
        let all = &self.searches.all;
        let share = |search: &Search| search.size() / search.game().algebra().unit_count() as f64;
        match (self.count, self.only) {
            (true, _) => Estimate { rows: all.len() as f64, ..self.searches.estimate(1e-7) },
            (_, Some(Only::P | Only::Stranded)) => {
                Estimate { rows: all.iter().map(share).sum(), ..self.searches.estimate(1e-7) }
            }
            _ => self.searches.estimate(4e-7),
        }
    }

    fn check(&self, monitor: &dyn Monitor) -> Result<()> {
        self.searches.check(monitor)
    }

    fn run(&self, settings: &Settings, monitor: &dyn Monitor, rows: &mut Rows) -> Result<Answer> {
        if self.count { self.write_counts(settings, monitor, rows) } else { self.list(monitor, rows) }?;
        Ok(Answer::of(&Listed { search: self.searches.extent() }))
    }
}
