//! The way from a domain and a valuation to rows.

use std::fmt;
use std::sync::Arc;

use mexlab_core::{Monitor, Outcome, Play, Result, bad_input};
use mexlab_grid::Grid;
use mexlab_heap::{MAX_MISERE_HEAP, Method};
use mexlab_script::LookUp;
use mexlab_table::Column;
use serde::Serialize;
use serde_json::{Value, json};

use super::domain::Domain;
use super::valuation::{Extras, Valuation};
use crate::games::Game;
use crate::job::answer::{Answer, Finding};
use crate::job::blame::Blamed;
use crate::job::settings::{Estimate, Settings, with_given};
use crate::job::task::Task;
use crate::rows::flow::Rows;
use crate::source::Played;

/// The rows that are made at once. They stay in the cache.
const CHUNK: usize = 1 << 11;

pub(super) struct Tabulation {
    pub(super) played: Played,
    pub(super) domain: Domain,
    pub(super) valuation: Valuation,
    pub(super) holds: Option<String>,
}

#[derive(Serialize)]
struct Tabulated<'a> {
    #[serde(flatten)]
    game: &'a Game,
    #[serde(flatten)]
    extent: Extent<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Extent<'a> {
    Sequence { from: u64, to: u64 },
    Table { coordinates: &'a [String], to: &'a [u64] },
}

impl Finding for Tabulated<'_> {}

impl fmt::Display for Tabulated<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.game.heading())
    }
}

impl Tabulation {
    /// The task, unless its options do not go together.
    pub(super) fn checked(self) -> Result<Box<dyn Task>, Blamed> {
        let Self { played, domain, valuation, .. } = &self;
        if let Some(column) =
            valuation.columns().find(|column| domain.names.iter().any(|name| name == column.name()))
        {
            bad_input!(
                "a table has a column '{}' of its own; give that coordinate another name",
                column.name()
            );
        }
        if played.options.checkpoint.is_some() && (domain.last.len() > 1 || valuation.misere) {
            bad_input!(
                "a checkpoint holds the normal-play values of a game with one coordinate; leave out --checkpoint"
            );
        }
        if valuation.misere && played.options.window.is_some() {
            bad_input!("misère values are found by a search that needs all heaps; leave out --window");
        }
        Ok(Box::new(self))
    }

    /// Whether the rows are so few and so far that a period may give them.
    fn is_distant(&self) -> bool {
        self.played.options.method == Method::Auto
            && self.domain.from > self.domain.last[0] - self.domain.from
    }

    /// The last heap that must be computed, if there is a sequence. For distant rows, their number stands for the work.
    fn reach(&self) -> Option<u64> {
        self.domain.last_heap().map(|to| if self.is_distant() { to - self.domain.from } else { to })
    }

    /// Adds the rows of the positions from the place `start`, which have these nim-`values`.
    fn push(
        &self,
        start: u64,
        values: &[u32],
        extras: &Extras,
        rows: &mut Rows,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        for (number, values) in values.chunks(CHUNK).enumerate() {
            monitor.check()?;
            let start = start + (number * CHUNK) as u64;
            if self.valuation.is_sequence && !self.valuation.misere {
                rows.push_sequence(start, values)?;
                continue;
            }
            let mut columns = self.domain.coordinates(start, values.len())?;
            columns.extend(self.valuation.stretches(start, values, extras));
            self.domain.select(
                &mut columns,
                extras
                    .misere
                    .get(start as usize..)
                    .filter(|misere| !misere.is_empty())
                    .map_or(values, |misere| &misere[..values.len()]),
            );
            rows.push_stretches(&columns)?;
        }
        Ok(())
    }
}

impl Task for Tabulation {
    fn describe(&self) -> Value {
        let Domain { last, from, only, ascending, .. } = &self.domain;
        let game = &self.played.game.name;
        let misere = self.valuation.misere;
        let job = if self.valuation.is_sequence {
            json!({"command": "sequence", "game": game, "from": from, "to": last[0], "misere": misere})
        } else {
            let only = only.map(Outcome::as_str);
            json!({"command": "table", "game": game, "to": last, "only": only, "ascending": ascending, "misere": misere})
        };
        with_given(job, json!({"holds": self.holds}))
    }

    fn columns(&self) -> Vec<Column> {
        self.domain.columns().chain(self.valuation.columns()).collect()
    }

    fn last_position(&self) -> Option<Vec<u64>> {
        Some(self.domain.last.clone())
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

    fn played(&self) -> Option<&Played> {
        self.reach().and(Some(&self.played))
    }

    fn last_heap(&self) -> Option<u64> {
        if self.valuation.misere { None } else { self.reach() }
    }

    fn way_out(&self) -> Option<String> {
        Some(if self.valuation.misere || !self.valuation.is_sequence {
            "lower --to".into()
        } else if self.is_distant() {
            "--period-to N looks further for a period, and `mexlab solve` gives values of any size".into()
        } else {
            self.played.way_out_or_window()
        })
    }

    fn estimate(&self) -> Estimate {
        let positions = self.domain.positions();
        let longest = self.domain.last.iter().fold(0, |longest, &last| last.max(longest)) as f64 + 1.0;
        let mut estimate = match self.reach() {
            Some(last) => self.played.estimate(last),
            None => Estimate {
                seconds: 1e-9 * positions * longest,
                memory: Grid::memory_needed(positions),
                ..Estimate::default()
            },
        };
        estimate.memory += if self.valuation.misere { 4.0 * positions } else { 0.0 };
        // A line of a table seldom has more than one P-position.
        estimate.rows = if self.domain.only == Some(Outcome::P) { positions / longest } else { positions };
        estimate
    }

    fn check(&self, monitor: &dyn Monitor) -> Result<()> {
        let positions = self.domain.positions();
        if self.valuation.searches_sums(&self.played)
            && positions + self.domain.from as f64 > MAX_MISERE_HEAP as f64 + 1.0
        {
            bad_input!("misère play is solved by search, for up to {MAX_MISERE_HEAP} positions; lower --to");
        }
        self.reach().map_or(Ok(()), |last| self.played.check(last, monitor))?;
        monitor.require_memory(self.estimate().memory, &format!("a table of {positions} positions"), "")
    }

    fn run(&self, settings: &Settings, monitor: &dyn Monitor, rows: &mut Rows) -> Result<Answer> {
        let Self { played, domain: Domain { names, last, from, period_to, .. }, valuation, .. } = self;
        let extras = &valuation.extras(played, last, monitor)?;
        if rows.query.looks_up() {
            let values =
                Arc::new(LookUp { last: last.clone(), all: played.all_values(last, settings, monitor)? });
            rows.provide(&values);
            self.push(*from, &values.all[*from as usize..], extras, rows, monitor)?;
        } else if let [to] = last[..] {
            let sink = |start, values: &[u32]| self.push(start, values, extras, rows, monitor);
            played.open(settings, monitor)?.stream_from(*from, to, *period_to, monitor, sink)?;
        } else {
            let sink = |start, values: &[u32]| self.push(start as u64, values, extras, rows, monitor);
            played.grid(last, Play::Normal, monitor)?.stream(monitor, sink)?;
        }
        let extent = match valuation.is_sequence {
            true => Extent::Sequence { from: *from, to: last[0] },
            false => Extent::Table { coordinates: names, to: last },
        };
        Ok(Answer::of(&Tabulated { game: &played.game, extent }))
    }
}
