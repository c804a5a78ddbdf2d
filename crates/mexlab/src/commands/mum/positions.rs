//! `mexlab mum positions`

use std::fmt;

use clap::Args;
use mexlab_core::{Monitor, Outcome, Play, Result, bad_input};
use mexlab_mum::{Algebra, Search};
use mexlab_table::{Cell, Column, Kind};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::searches::{Extent, SearchOptions, Searches, WAY_OUT, reach_of};
use crate::games::Games;
use crate::input::choice;
use crate::job::answer::{Answer, Finding};
use crate::job::blame::Blamed;
use crate::job::command::Arguments;
use crate::job::parts::Parts;
use crate::job::settings::{Estimate, Settings, with_given};
use crate::job::task::Task;
use crate::rows::flow::Rows;
use crate::rows::query::Query;
use crate::show;

#[derive(Default, Args, Deserialize)]
#[serde(default)]
pub(crate) struct Options {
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
            bad_input!("--by k divides the rows of --count");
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

/// The columns of the winning moves under each convention.
const MOVES: [(Play, [&str; 2]); 2] = [
    (Play::Normal, ["winning_moves", "best_move"]),
    (Play::Misere, ["misere_winning_moves", "misere_best_move"]),
];

impl Positions {
    fn plays(&self) -> &'static [(Play, [&'static str; 2])] {
        &MOVES[..1 + usize::from(self.searches.is_misere())]
    }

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
                    .chain(reach_of(search.game(), rows.query).as_deref().map(Cell::Text))
                    .collect::<Vec<_>>(),
            )?;
        }
        Ok(())
    }

    fn list(&self, monitor: &dyn Monitor, rows: &mut Rows) -> Result<()> {
        let mut named = None::<(Algebra, String, Option<String>)>;
        let most = self.searches.most_heaps();
        let plays: Vec<_> =
            self.plays().iter().map(|(play, names)| (*play, rows.query.wants(names))).collect();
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
            named.take_if(|(known, ..)| known != algebra);
            let (_, name, reach) = named.get_or_insert_with(|| {
                (algebra.clone(), algebra.to_string(), reach_of(position.game(), rows.query))
            });
            let moves = [0, 1].map(|place| {
                let &(play, is_wanted) = plays.get(place)?;
                let moves = if is_wanted { position.winning_moves(play) } else { Vec::new() };
                Some((moves.len() as u64, moves.first().map(|[from, to]| format!("{from} → {to}"))))
            });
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
            row.push(Cell::Int(position.heaps().len() as u64));
            for (count, best) in moves.iter().flatten() {
                row.extend([Cell::Int(*count), best.as_deref().map_or(Cell::Null, Cell::Text)]);
            }
            row.extend(reach.as_deref().map(Cell::Text));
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
        use Kind::{Bool, Int, Text};
        let mut columns = show::columns(&[("algebra", Text), ("order", Int)]);
        if self.count {
            columns.extend(self.by_heaps.then(|| Column::new("k", Int)));
            columns.extend(show::columns(&[
                ("positions", Int),
                ("p_positions", Int),
                ("n_positions", Int),
                ("stranded", Int),
            ]));
        } else {
            columns.extend((1..=self.searches.most_heaps()).map(|i| Column::new(format!("h{i}"), Int)));
            columns.extend(show::columns(&[
                ("product", Int),
                ("mumber", Int),
                ("grundy", Int),
                ("outcome", Text),
                ("stranded", Bool),
            ]));
            if self.searches.is_misere() {
                columns.extend(show::columns(&[("misere_grundy", Int), ("misere_outcome", Text)]));
            }
        }
        columns
    }

    fn extra_columns(&self) -> Vec<Column> {
        let mut extra = Vec::new();
        if !self.count {
            extra.push(Column::new("k", Kind::Int));
            for &(_, [count, best]) in self.plays() {
                extra.extend(show::columns(&[(count, Kind::Int), (best, Kind::Text)]));
            }
        }
        extra.extend(self.searches.reach_column());
        extra
    }

    fn is_revised(&self, query: &Query) -> bool {
        self.searches.is_revised() || self.searches.is_misere() && query.wants(&MOVES[0].1)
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
