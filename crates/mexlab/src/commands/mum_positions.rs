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
use crate::error::{Blamed, refuse};
use crate::games::Games;
use crate::input::choice;
use crate::mum::{Extent, SearchOptions, Searches, WAY_OUT};
use crate::parts::Parts;
use crate::rows::Rows;
use crate::show;
use crate::task::{Estimate, Settings, Task, with_given};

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
    /// With --count: k, for a row for each number of heaps too
    #[arg(long, value_name = "k")]
    by: Option<String>,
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
    by_heaps: bool,
}

impl Arguments for Options {
    const NAME: &str = "mum positions";
    const ABOUT: &str = "List or count the positions of many algebras";

    fn task(self, _: &Games) -> Result<Box<dyn Task>, Blamed> {
        let only = choice(
            "only",
            self.only.as_deref(),
            &[("p", Only::P), ("n", Only::N), ("stranded", Only::Stranded)],
        )?;
        let by_heaps = choice("by", self.by.as_deref(), &[("k", ())])?.is_some();
        if by_heaps && !self.count {
            refuse!("--by k divides the rows of --count");
        }
        Ok(Box::new(Positions { searches: self.search.searches()?, only, count: self.count, by_heaps }))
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
        let mut searches = Vec::new();
        for search in &self.searches.all {
            for heaps in search.heaps().chunks(if self.by_heaps { 1 } else { usize::MAX }) {
                searches.push(Search::new(search.game().clone(), heaps, search.max_heap())?);
            }
        }
        let k = |search: &Search| self.by_heaps.then(|| search.heaps()[0] as u64);
        let counts = Search::map_all(&searches, monitor, |search, monitor| {
            let count = || {
                search.count(monitor).map(|counts| [counts.positions, counts.p_positions, counts.stranded])
            };
            parts.get(
                &format!(
                    "{}{}",
                    search.game().algebra(),
                    k(search).map_or_else(String::new, |k| format!(" with {k}"))
                ),
                count,
            )
        })?;
        for (search, [positions, p_positions, stranded]) in searches.iter().zip(counts) {
            let algebra = search.game().algebra();
            let numbers = [algebra.order()].into_iter().chain(k(search)).chain([
                positions,
                p_positions,
                positions - p_positions,
                stranded,
            ]);
            rows.push(
                &[Cell::Text(&algebra.to_string())]
                    .into_iter()
                    .chain(numbers.map(Cell::Int))
                    .collect::<Vec<_>>(),
            )?;
        }
        Ok(())
    }

    fn list(&self, monitor: &dyn Monitor, rows: &mut Rows) -> Result<()> {
        let mut named = None::<(Algebra, String)>;
        let most = self.searches.most_heaps();
        let wants_moves = rows.query.wants(&["winning_moves", "best_move"]);
        Search::visit_all(&self.searches.all, monitor, |position| {
            let wanted = match self.only {
                None => true,
                Some(Only::Stranded) => position.is_stranded(),
                Some(only) => (only == Only::P) == position.is_lost(),
            };
            if !wanted {
                return Ok(());
            }
            let algebra = position.algebra();
            named.take_if(|(known, _)| known != algebra);
            let (_, name) = named.get_or_insert_with(|| (algebra.clone(), algebra.to_string()));
            let moves = if wants_moves { position.winning_moves() } else { Vec::new() };
            let best = moves.first().map(|[from, to]| format!("{from} → {to}"));
            let mut row = Vec::with_capacity(most + 10);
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
            if let Some(value) = position.misere_grundy() {
                row.extend([Cell::Int(value), Cell::Text(Outcome::of_zero(value == 0).as_str())]);
            }
            row.extend([position.heaps().len(), moves.len()].map(|count| Cell::Int(count as u64)));
            row.push(best.as_deref().map_or(Cell::Null, Cell::Text));
            rows.push(&row)
        })
    }
}

impl Task for Positions {
    fn describe(&self) -> Value {
        let job = json!({"command": "mum positions", "only": self.only, "count": self.count});
        self.searches.describe(with_given(job, json!({"by": self.by_heaps.then_some("k")})))
    }

    fn columns(&self) -> Vec<Column> {
        use Kind::{Bool, Text, U64};
        let mut columns = show::columns(&[("algebra", Text), ("order", U64)]);
        if self.count {
            columns.extend(self.by_heaps.then(|| Column::new("k", U64)));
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
            if self.searches.is_misere() {
                columns.extend(show::columns(&[("misere_grundy", U64), ("misere_outcome", Text)]));
            }
        }
        columns
    }

    fn extra_columns(&self) -> Vec<Column> {
        let extra = [("k", Kind::U64), ("winning_moves", Kind::U64), ("best_move", Kind::Text)];
        show::columns(if self.count { &[] } else { &extra })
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
