//! `mexlab table`

use std::fmt;
use std::sync::Arc;

use clap::Args;
use mexlab_core::{Monitor, Outcome, Play, Result, notation};
use mexlab_grid::{Grid, Setup, Shape};
use mexlab_heap::{MAX_MISERE_HEAP, Method, misere_values};
use mexlab_script::Values;
use mexlab_table::{Column, Kind, Run};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::answer::{Answer, Finding};
use crate::command::Arguments;
use crate::error::{Blame, Blamed, refuse};
use crate::games::{Game, Games};
use crate::input::{choice, number};
use crate::rows::Rows;
use crate::show;
use crate::source::{Played, SourceOptions};
use crate::task::{Checkpointed, Estimate, Settings, Task, with_given};

const VALUES: [(&str, Kind); 4] = [
    ("grundy", Kind::Int),
    ("outcome", Kind::Text),
    ("misere_grundy", Kind::Int),
    ("misere_outcome", Kind::Text),
];

/// The rows that are made at once. They stay in the cache.
const CHUNK: usize = 1 << 11;

#[derive(Default, Args, Deserialize)]
#[serde(default)]
pub(super) struct Options {
    #[command(flatten)]
    #[serde(flatten)]
    source: SourceOptions,
    /// The largest value of every coordinate, or of each in turn
    #[arg(long, value_name = "N[,N...]", allow_hyphen_values = true)]
    to: String,
    /// List only the P-positions or the N-positions; with --misere, those of misère play
    #[arg(long, value_name = "p|n")]
    only: Option<String>,
    /// List only the positions whose coordinates never fall
    #[arg(long)]
    ascending: bool,
    /// Add each position's misère value and outcome
    #[arg(long)]
    misere: bool,
    /// Check a conjecture on each row, such as 'grundy == G(b, a)', and answer in the place of the table
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    holds: Option<String>,
}

struct Tabulation {
    played: Played,
    last: Vec<u64>,
    shape: Shape,
    only: Option<Outcome>,
    ascending: bool,
    misere: bool,
    holds: Option<String>,
}

/// The last position of a table of `game`.
fn last_position(text: &str, game: &Game) -> Result<Vec<u64>> {
    let names = game.rules.coordinates();
    if names.len() == 1 && !text.contains(['(', '[']) {
        return number::small(text).map(|last| vec![last]);
    }
    let last: Vec<_> =
        notation::items(text)?.iter().map(|item| number::small(item)).collect::<Result<_>>()?;
    match last[..] {
        [each] => Ok(vec![each; names.len()]),
        _ if last.len() == names.len() => Ok(last),
        _ => refuse!("{}; give one limit for all, or one for each", game.shape_in_words()),
    }
}

impl Arguments for Options {
    const NAME: &str = "table";
    const ABOUT: &str = "The nim-values and outcomes of positions of one or more numbers";

    fn task(self, games: &Games) -> Result<Box<dyn Task>, Blamed> {
        let played = self.source.played_if(games, Game::with_table)?;
        let names = played.game.rules.coordinates();
        if let Some(name) = names.iter().find(|&name| VALUES.iter().any(|(column, _)| column == name)) {
            refuse!("a table has a column '{name}' of its own; give that coordinate another name");
        }
        if played.options.checkpoint.is_some() && (names.len() > 1 || self.misere) {
            refuse!(
                "a checkpoint holds the normal-play values of a game with one coordinate; leave out --checkpoint"
            );
        }
        let last = last_position(&self.to, &played.game).at_flag("to")?;
        let only = choice("only", self.only.as_deref(), &[("p", Outcome::P), ("n", Outcome::N)])?;
        Ok(Box::new(Tabulation {
            shape: Shape::up_to(&last).blame("to")?,
            played,
            last,
            only,
            ascending: self.ascending,
            misere: self.misere,
            holds: self.holds,
        }))
    }
}

#[derive(Serialize)]
struct Tabulated<'a> {
    #[serde(flatten)]
    game: &'a Game,
    coordinates: Vec<String>,
    to: &'a [u64],
}

impl Finding for Tabulated<'_> {}

impl fmt::Display for Tabulated<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.game.heading())
    }
}

impl Tabulation {
    fn grid(&self, play: Play, monitor: &dyn Monitor) -> Result<Grid> {
        let setup = Setup { play, naive: self.played.options.method != Method::Auto };
        Grid::new(&self.played.game.rules, self.shape.clone(), setup, [].into_iter(), monitor)
    }

    /// Misère values do not add, so a game that splits needs a search over sums.
    fn misere_values(&self, monitor: &dyn Monitor) -> Result<Vec<u32>> {
        let game = &*self.played.game.rules;
        let places = 0..self.shape.heaps();
        if game.may_split() {
            return misere_values(game, places.map(|place| self.shape.heap(place)), monitor);
        }
        self.all_values(Play::Misere, monitor)
    }

    fn all_values(&self, play: Play, monitor: &dyn Monitor) -> Result<Vec<u32>> {
        let mut grid = self.grid(play, monitor)?;
        grid.stream(monitor, |_, _| Ok(()))?;
        Ok(grid.values(0..self.shape.heaps()).collect())
    }

    /// The columns for `values`, of which the first is at `start`. `misere` has all values of misère play, or none.
    fn runs(&self, start: usize, values: &[u32], misere: &[u32]) -> Vec<Run> {
        let places = start..start + values.len();
        let integers = |codes| Run { codes, texts: &[] };
        let mut runs: Vec<_> =
            (0..self.last.len()).map(|axis| integers(self.shape.coordinate(axis, places.clone()))).collect();
        for values in [values].into_iter().chain(misere.get(places)) {
            runs.push(integers(values.iter().map(|&value| value.into()).collect()));
            runs.push(Run {
                codes: values.iter().map(|&value| (value != 0).into()).collect(),
                texts: &["P", "N"],
            });
        }
        runs
    }

    fn push(
        &self,
        start: usize,
        values: &[u32],
        misere: &[u32],
        rows: &mut Rows,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        for (start, values) in (start..).step_by(CHUNK).zip(values.chunks(CHUNK)) {
            monitor.check()?;
            let mut runs = self.runs(start, values, misere);
            if self.only.is_some() || self.ascending {
                let outcomes = &runs[runs.len() - 1].codes;
                let has_outcome =
                    |&row: &usize| self.only.is_none_or(|only| only == Outcome::of_zero(outcomes[row] == 0));
                let is_in_order = |&row: &usize| {
                    !self.ascending || runs[..self.last.len()].is_sorted_by_key(|run| run.codes[row])
                };
                let kept: Vec<_> = (0..values.len()).filter(has_outcome).filter(is_in_order).collect();
                runs.iter_mut().for_each(|run| run.codes = kept.iter().map(|&row| run.codes[row]).collect());
            }
            rows.push_runs(&runs)?;
        }
        Ok(())
    }
}

impl Task for Tabulation {
    fn describe(&self) -> Value {
        let only = self.only.map(Outcome::as_str);
        with_given(
            json!({"command": "table", "game": self.played.game.name, "to": self.last, "only": only, "ascending": self.ascending, "misere": self.misere}),
            json!({"holds": self.holds}),
        )
    }

    fn columns(&self) -> Vec<Column> {
        let coordinates =
            self.played.game.rules.coordinates().into_iter().map(|name| Column::new(name, Kind::Int));
        coordinates.chain(show::columns(&VALUES[..if self.misere { 4 } else { 2 }])).collect()
    }

    fn last_position(&self) -> Option<Vec<u64>> {
        Some(self.last.clone())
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
        (self.last.len() == 1).then(|| self.played.checkpointed())
    }

    fn last_heap(&self) -> Option<u64> {
        (self.last.len() == 1 && !self.misere).then(|| self.last[0])
    }

    fn way_out(&self) -> Option<String> {
        Some("lower --to".into())
    }

    fn estimate(&self) -> Estimate {
        let positions = self.shape.heaps() as f64;
        let longest = self.last.iter().fold(0, |longest, &last| last.max(longest)) as f64 + 1.0;
        let mut estimate = match self.last[..] {
            [last] => self.played.estimate(last),
            _ => Estimate {
                seconds: 1e-9 * positions * longest,
                memory: Grid::memory_needed(&self.shape),
                ..Estimate::default()
            },
        };
        estimate.memory += if self.misere { 4.0 * positions } else { 0.0 };
        // A line of a table seldom has more than one P-position.
        estimate.rows = if self.only == Some(Outcome::P) { positions / longest } else { positions };
        estimate
    }

    fn check(&self, monitor: &dyn Monitor) -> Result<()> {
        if self.misere
            && self.played.game.rules.may_split()
            && self.shape.heaps() as u64 > MAX_MISERE_HEAP + 1
        {
            refuse!(
                "misère play of this game is solved by search, for up to {MAX_MISERE_HEAP} positions; lower --to"
            );
        }
        if let [last] = self.last[..] {
            self.played.check(last, monitor)?;
        }
        monitor.require_memory(
            self.estimate().memory,
            &format!("a table of {} positions", self.shape.heaps()),
            "",
        )
    }

    fn run(&self, settings: &Settings, monitor: &dyn Monitor, rows: &mut Rows) -> Result<Answer> {
        let game = &self.played.game;
        let answer = Answer::of(&Tabulated { game, coordinates: game.rules.coordinates(), to: &self.last });
        let misere = if self.misere { self.misere_values(monitor)? } else { Vec::new() };
        if rows.query.looks_up() {
            let all = match self.last[..] {
                [last] => self.played.all_values(last, settings, monitor)?,
                _ => self.all_values(Play::Normal, monitor)?,
            };
            let values = Arc::new(Values { last: self.last.clone(), all });
            rows.provide(&values);
            self.push(0, &values.all, &misere, rows, monitor)?;
            return Ok(answer);
        }
        if let [last] = self.last[..] {
            let mut sequence = self.played.open(settings, monitor)?;
            sequence.stream(0, last, monitor, |start, values| {
                self.push(start as usize, values, &misere, rows, monitor)
            })?;
            return Ok(answer);
        }
        self.grid(Play::Normal, monitor)?
            .stream(monitor, |start, values| self.push(start, values, &misere, rows, monitor))?;
        Ok(answer)
    }
}
