//! `table --over`: a table whose positions are lists or graphs.

use std::fmt;
use std::sync::Arc;

use mexlab_core::{Allowance, Measure, Monitor, Outcome, Play, Result, bad_input};
use mexlab_script::Shape;
use mexlab_table::{Cell, Column, Format, Kind};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use super::alone::Need;
use super::domain::{Domain, Only};
use super::members::Members;
use super::positions::{Entry, Positions};
use crate::games::Game;
use crate::job::answer::{Answer, Finding};
use crate::job::blame::Blamed;
use crate::job::settings::{Estimate, Settings, with_given};
use crate::job::task::Task;
use crate::rows::flow::Rows;
use crate::rows::query::Query;
use crate::shapes::{Shaped, Written};
use crate::show;

/// The positions that are solved together.
const CHUNK: usize = 1 << 11;

pub(super) struct Over {
    pub(super) members: Members,
    pub(super) positions: Positions,
    /// The largest size. Only a file needs none.
    pub(super) to: Option<u64>,
    pub(super) misere: bool,
    pub(super) only: Option<Only>,
    pub(super) holds: Option<String>,
    /// What is found in normal play. It is the outcome where only P-positions are rows.
    pub(super) measure: Measure,
}

#[derive(Serialize)]
struct Tabulated {
    #[serde(flatten)]
    game: Game,
    over: String,
    to: Option<u64>,
}

impl Finding for Tabulated {}

impl fmt::Display for Tabulated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.game.heading())
    }
}

impl Over {
    /// The task, unless its game does not suit its positions.
    pub(super) fn checked(self) -> Result<Box<dyn Task>, Blamed> {
        let game = &self.members.first.game;
        let is_file = matches!(self.positions, Positions::File(..));
        match game.shaped.as_ref().map(|shaped| shaped.shape()) {
            Some(Shape::Graph) if !is_file => {
                bad_input!("{} is played on graphs; give --over a file of them", game.name)
            }
            None | Some(Shape::Board) => bad_input!(
                "--over needs rules with moves(list) or board(graph), but {}",
                game.shape_in_words()
            ),
            _ if !is_file && self.to.is_none() => {
                bad_input!("--over {} needs --to, the largest size", self.positions.name())
            }
            _ if self.members.is_family() && self.positions.name() == "-" => {
                bad_input!("each game of a family reads the positions, so save them in a file")
            }
            _ => Ok(Box::new(self)),
        }
    }

    fn has_graphs(&self) -> bool {
        self.members.first.game.shaped.as_ref().is_some_and(|shaped| shaped.shape() == Shape::Graph)
    }

    fn write(
        &self,
        game: &Shaped,
        wanted: &[(Play, Measure)],
        rows: &mut Rows,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        let total = self.positions.count(self.to.unwrap_or(0))? as u64;
        let share = &Allowance::of(monitor).memory(
            monitor.memory_limit() / if self.has_graphs() { rayon::current_num_threads() as u64 } else { 1 },
        );
        let measures = |(written, _, line): &Entry| {
            let found = game.piece(written, share).and_then(|piece| {
                let all = wanted
                    .iter()
                    .map(|&(play, measure)| piece.measure(&piece.position(), play, measure, false, share));
                piece.is_legal(share)?.then(|| all.collect::<Result<Vec<_>>>()).transpose()
            });
            found.map_err(|error| {
                line.iter()
                    .fold(error, |error, line| error.at(format!("{}, line {line}", self.positions.name())))
            })
        };
        let mut entries = self.positions.entries(self.to.unwrap_or(u64::MAX), self.has_graphs())?;
        let mut read = || entries.by_ref().take(CHUNK).collect::<Result<Vec<_>>>();
        let (mut done, mut chunk) = (0, read()?);
        let mut solved = Vec::<(Result<Option<_>>, Entry)>::new();
        while !(chunk.is_empty() && solved.is_empty()) {
            monitor.check()?;
            monitor.progress(done, if total > 0 { total.max(done) } else { 0 });
            done += chunk.len() as u64;
            // One chunk is solved while the one before it is written, and the next is read.
            let before = std::mem::take(&mut solved);
            chunk = rayon::in_place_scope(|scope| {
                scope.spawn(|_| {
                    solved = chunk.into_par_iter().map(|entry| (measures(&entry), entry)).collect()
                });
                for (found, entry) in before {
                    found?.iter().try_for_each(|found: &Vec<_>| self.push(&entry, found, rows))?;
                }
                read()
            })?;
        }
        Ok(())
    }

    /// Adds the row of a position. What is `found` is its value under each convention, and then any remoteness.
    fn push(&self, (written, size, _): &Entry, found: &[u32], rows: &mut Rows) -> Result<()> {
        let (values, remoteness) = found.split_at(1 + usize::from(self.misere));
        if self.only.is_some_and(|only| (only == Only::P) != (values[values.len() - 1] == 0)) {
            return Ok(());
        }
        let text = written.to_string();
        let mut cells = vec![Cell::Text(&text), Cell::Int(*size)];
        cells.extend(
            values.iter().flat_map(|&value| {
                [Cell::Int(value.into()), Cell::Text(Outcome::of_zero(value == 0).as_str())]
            }),
        );
        cells.push(remoteness.first().map(|&moves| u64::from(moves)).into());
        let numbers = match written {
            Written::Graph(_, neighbours) => neighbours
                .iter()
                .flat_map(|list| [list.len() as u64].into_iter().chain(list.iter().copied()))
                .collect(),
            Written::List(numbers) | Written::Numbers(numbers) => numbers.clone(),
        };
        rows.push_with(&cells, &numbers)
    }
}

impl Task for Over {
    fn describe(&self) -> Value {
        let job = json!({"command": "table", "game": self.members.name(), "over": self.positions.name(), "to": self.to, "misere": self.misere});
        with_given(job, json!({"holds": self.holds, "only": self.only}))
    }

    fn columns(&self) -> Vec<Column> {
        let all = [
            ("position", Kind::Text),
            ("size", Kind::Int),
            ("grundy", Kind::Int),
            ("outcome", Kind::Text),
            ("misere_grundy", Kind::Int),
            ("misere_outcome", Kind::Text),
        ];
        show::columns(&all[..if self.misere { 6 } else { 4 }])
    }

    fn extra_columns(&self) -> Vec<Column> {
        show::columns(&[("remoteness", Kind::Int)])
    }

    fn parameters(&self) -> Vec<(String, bool)> {
        self.members.parameters()
    }

    fn refine(&mut self, query: &mut Query, _: Option<Format>) -> Result<(), Blamed> {
        let [own, other] = if self.has_graphs() { ["graph", "list"] } else { ["list", "graph"] };
        if query.wants(&[other]) && query.place(other).is_err() {
            bad_input!("a position here is called {own}, and not {other}");
        }
        if query.wants(&["remoteness"])
            && self.members.first.game.shaped.as_ref().is_some_and(|shaped| shaped.splits())
        {
            bad_input!("remoteness is not for a game with split");
        }
        let domain = Domain { only: self.only, ..Domain::default() };
        if !self.misere && Need::of(query, &domain, Play::Normal, true) == Need::PPositions {
            self.measure = Measure::Outcome;
        }
        Ok(())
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

    fn way_out(&self) -> Option<String> {
        Some("lower --to".into())
    }

    fn estimate(&self) -> Estimate {
        let rows = self.positions.count(self.to.unwrap_or(0)).unwrap_or(0.0) * self.members.count() as f64;
        Estimate {
            seconds: 1e-5 * rows,
            rows: if self.only.is_some() { 0.0 } else { rows },
            ..Estimate::default()
        }
    }

    fn check(&self, _: &dyn Monitor) -> Result<()> {
        self.positions.count(self.to.unwrap_or(0)).map(drop)
    }

    fn run(&self, _: &Settings, monitor: &dyn Monitor, rows: &mut Rows) -> Result<Answer> {
        let play = if self.misere { Play::Misere } else { Play::Normal };
        let mut wanted = vec![(Play::Normal, self.measure)];
        wanted.extend(self.misere.then_some((play, Measure::Mex)));
        wanted.extend(rows.query.wants(&["remoteness"]).then_some((play, Measure::Remoteness)));
        for place in 0..self.members.count() {
            let played = self.members.get(place..place + 1)?.remove(0);
            let shaped = played.game.shaped.clone().expect("the members of a family have one shape");
            let shaped = if played.options.method == mexlab_heap::Method::Auto {
                shaped
            } else {
                Arc::new(shaped.plain())
            };
            rows.begin_game(
                self.members.parameters().iter().filter_map(|(name, _)| played.game.parameter(name)),
            );
            self.write(&shaped, &wanted, rows, monitor)?;
        }
        Ok(Answer::of(&Tabulated { game: self.members.whole(), over: self.positions.name(), to: self.to }))
    }
}
