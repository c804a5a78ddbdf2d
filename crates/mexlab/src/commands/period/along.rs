//! The period of each line of a table, along one of its coordinates.

use std::fmt;

use mexlab_core::{Evidence, ILLEGAL, Monitor, Play, Result, bad_input};
use mexlab_grid::{Grid, Shape};
use mexlab_heap::{Listed, Pattern};
use mexlab_table::{Cell, Column, Kind};
use serde::Serialize;
use serde_json::{Value, json};

use super::words;
use crate::games::Game;
use crate::input::nearest;
use crate::job::answer::{Answer, Finding};
use crate::job::blame::{Blame, Blamed};
use crate::job::settings::{Estimate, Settings};
use crate::job::task::Task;
use crate::rows::flow::Rows;
use crate::show::{self, counted, grouped};
use crate::source::Played;

pub(super) struct Along {
    played: Played,
    last: Vec<u64>,
    axis: usize,
    outcomes: bool,
    misere: bool,
}

#[derive(Serialize)]
struct Lines<'a> {
    #[serde(flatten)]
    game: &'a Game,
    along: &'a str,
    to: &'a [u64],
    apparent: u64,
    none: u64,
    #[serde(skip)]
    length: u64,
}

impl Finding for Lines<'_> {}

impl fmt::Display for Lines<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = counted(self.apparent + self.none, "line");
        let [to, apparent] = [self.length, self.apparent].map(grouped);
        writeln!(
            f,
            "{}{lines} up to {} = {to}: {apparent} with an apparent period, which is not proved",
            self.game.heading(),
            self.along
        )
    }
}

impl Along {
    pub(super) fn new(
        mut played: Played,
        name: &str,
        to: Option<&str>,
        outcomes: bool,
        misere: bool,
    ) -> Result<Self, Blamed> {
        let Some(to) = to else {
            bad_input!("--along needs 'to', a limit for each coordinate, as in --to 8,5000")
        };
        let last = played.game.read_limits(to).at_flag("to")?;
        let names = played.game.rules.coordinates();
        let Some(axis) = names.iter().position(|known| known == name) else {
            bad_input!(
                "--along: there is no coordinate '{name}'{}",
                nearest(name, names.iter().map(String::as_str))
            )
        };
        if played.options.checkpoint.is_some() || misere && played.game.rules.may_split() {
            bad_input!("--along takes no --checkpoint, and --misere only for a game that never splits");
        }
        if let Some((name, _)) =
            words::COLUMNS[1..].iter().find(|(column, _)| names.iter().any(|name| name == column))
        {
            bad_input!("--along has a column '{name}' of its own; give that coordinate another name");
        }
        Ok(Self { played, last, axis, outcomes, misere })
    }

    fn positions(&self) -> f64 {
        self.last.iter().map(|&last| last as f64 + 1.0).product()
    }
}

impl Task for Along {
    fn describe(&self) -> Value {
        let along = &self.played.game.rules.coordinates()[self.axis];
        json!({"command": "period", "game": self.played.game.name, "to": self.last, "outcomes": self.outcomes, "misere": self.misere, "along": along})
    }

    fn columns(&self) -> Vec<Column> {
        let mut names = self.played.game.rules.coordinates();
        names.remove(self.axis);
        names
            .into_iter()
            .map(|name| Column::new(name, Kind::Int))
            .chain(show::columns(&words::COLUMNS[1..]))
            .collect()
    }

    fn parameters(&self) -> Vec<(String, bool)> {
        self.played.game.parameters.iter().map(|(name, _)| (name.clone(), false)).collect()
    }

    fn makes_table(&self) -> bool {
        true
    }

    fn way_out(&self) -> Option<String> {
        Some("lower --to".into())
    }

    fn estimate(&self) -> Estimate {
        let positions = self.positions();
        let rows = positions / (self.last[self.axis] as f64 + 1.0);
        Estimate { seconds: 1e-7 * positions, memory: Grid::memory_needed(positions), rows, checkpoint: 0.0 }
    }

    fn check(&self, monitor: &dyn Monitor) -> Result<()> {
        monitor.require_memory(
            self.estimate().memory,
            &format!("a table of {} positions", self.positions()),
            "",
        )
    }

    fn run(&self, _: &Settings, monitor: &dyn Monitor, rows: &mut Rows) -> Result<Answer> {
        let Self { played, last, axis, .. } = self;
        let play = if self.misere { Play::Misere } else { Play::Normal };
        let values = played.table(last, play, self.outcomes, monitor)?;
        let shape = Shape::up_to(last)?;
        let stride = last[axis + 1..].iter().map(|&last| last as usize + 1).product::<usize>();
        let length = last[*axis] as usize + 1;
        let along = &played.game.rules.coordinates()[*axis];
        let mut lines =
            Lines { game: &played.game, along, to: last, apparent: 0, none: 0, length: last[*axis] };
        rows.begin_game(played.game.parameters.iter().map(|&(_, value)| value));
        for start in (0..values.len()).filter(|place| (place / stride).is_multiple_of(length)) {
            let line = values[start..].iter().step_by(stride).take(length);
            // A gap counts as one more value, so a period holds of the gaps too.
            let line: Vec<_> = line
                .map(|&value| if self.outcomes && value != ILLEGAL { value.min(1) } else { value })
                .collect();
            let Some(first) = line.iter().position(|&value| value != ILLEGAL) else { continue };
            let mut listed = Listed::new(first as u64);
            listed.append(&line[first..], monitor)?;
            let found = listed.period(Pattern::Values, monitor)?;
            *(if found.evidence() == Evidence::None { &mut lines.none } else { &mut lines.apparent }) += 1;
            let mut cells: Vec<_> = shape.heap(start).into_iter().map(Cell::Int).collect();
            cells.remove(*axis);
            cells.extend(&words::cells("", found.evidence().name(), words::numbers(&found))[1..]);
            rows.push(&cells)?;
        }
        Ok(Answer::of(&lines))
    }
}
