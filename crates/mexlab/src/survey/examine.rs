//! One game of a survey: the search for its period, and its row.

use std::time::{Duration, Instant};

use mexlab_core::{Error, Monitor, Result};
use mexlab_grid::{Grid, Setup, Shape};
use mexlab_heap::{Options, Pattern, Ruleset, Sequence};
use mexlab_table::{Cell, Column, Kind};
use num_integer::Roots;
use serde::{Deserialize, Serialize};

use crate::conjecture::{Subject, Type, Value, Variable};
use crate::games::{Game, Games};
use crate::{periods, show};

/// The most positions that are valued of a game with several coordinates.
const TABLE_POSITIONS: u64 = 1 << 16;

/// What each game may take.
pub(crate) struct Budget {
    pub(crate) pattern: Pattern,
    pub(crate) to: u64,
    pub(crate) time: Option<Duration>,
}

/// One game's share of the survey's monitor.
struct Allowance<'a> {
    survey: &'a dyn Monitor,
    deadline: Option<Instant>,
    memory: u64,
}

impl Monitor for Allowance<'_> {
    fn should_stop(&self) -> bool {
        self.survey.should_stop() || self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }

    fn memory_limit(&self) -> u64 {
        self.memory
    }
}

/// What is known of one game. A batch keeps it among a job's finished parts.
#[derive(Serialize, Deserialize)]
pub(crate) struct Examined {
    pub(crate) status: String,
    /// With its preperiod and saltus.
    period: Option<[u64; 3]>,
    max: u32,
    computed_to: u64,
    pub(crate) words: String,
}

impl Budget {
    /// A game of several coordinates has no period. Its row gives the greatest value in a small table.
    fn examine_table(&self, game: &Game, monitor: &dyn Monitor) -> Result<Examined> {
        let size = game.rules.coordinates().len();
        let last = self.to.min(TABLE_POSITIONS.nth_root(size as u32) - 1);
        let mut grid = Grid::new(
            &game.rules,
            Shape::up_to(&vec![last; size])?,
            Setup::default(),
            [].into_iter(),
            monitor,
        )?;
        let positions = grid.shape().heaps();
        grid.fill(positions, monitor)?;
        Ok(Examined {
            status: "not-applicable".into(),
            period: None,
            max: grid.values(0..positions).max().unwrap_or(0),
            computed_to: last,
            words: format!("It has no period, as {}", game.shape_in_words()),
        })
    }

    pub(crate) fn examine(
        &self,
        game: &Game,
        portable: bool,
        memory: u64,
        survey: &dyn Monitor,
    ) -> Result<Examined> {
        if game.rules.coordinates().len() > 1 {
            return self.examine_table(game, &Allowance { survey, deadline: None, memory });
        }
        let mut options = Options::default();
        options.portable = portable;
        let mut sequence = Sequence::open(game.rules.clone(), &options)?;
        let deadline = self.time.and_then(|time| Instant::now().checked_add(time));
        let found = match sequence.find_period(
            self.pattern,
            Some(self.to),
            &Allowance { survey, deadline, memory },
        ) {
            // Its time is up, so the values so far must do.
            Err(Error::Interrupted) if !survey.should_stop() => {
                let last = sequence.known().saturating_sub(1);
                sequence.find_period(self.pattern, Some(last), &Allowance { survey, deadline: None, memory })
            }
            found => found,
        }?;
        Ok(Examined {
            status: found.status().into(),
            period: periods::numbers(&found),
            max: sequence.values(0..=found.computed_to).max().unwrap_or(0),
            computed_to: found.computed_to,
            words: periods::in_words(&found),
        })
    }
}

pub(crate) struct Row<'a> {
    game: &'a str,
    games: &'a Games,
    pub(crate) cells: Vec<Cell<'a>>,
}

impl<'a> Row<'a> {
    pub(crate) fn columns() -> Vec<Column> {
        show::columns(&[&periods::COLUMNS[..], &[("max", Kind::U32), ("computed_to", Kind::U64)]].concat())
    }

    /// What a conjecture may use.
    pub(crate) fn variables() -> Vec<Variable> {
        Self::columns().iter().map(Variable::from).chain([Variable::new("set", Type::List)]).collect()
    }

    pub(crate) fn new(game: &'a str, found: &'a Examined, games: &'a Games) -> Self {
        let mut cells = periods::cells(game, &found.status, found.period).to_vec();
        cells.extend([Cell::Int(found.max.into()), Cell::Int(found.computed_to)]);
        Self { game, games, cells }
    }

    /// The numbers of tokens that the game's moves remove, if it has a code.
    fn set(&self) -> Option<Vec<u64>> {
        Some(Ruleset::of(&*self.games.read(self.game).ok()?.rules)?.removals().collect())
    }
}

impl Subject for Row<'_> {
    fn value(&self, place: usize) -> Value<'_> {
        self.cells.get(place).map_or_else(|| self.set().map_or(Value::Null, Value::List), |&cell| cell.into())
    }

    fn label(&self) -> String {
        self.game.into()
    }
}
