//! One game of a survey: the search for its period or its quotient, and its row.

use std::time::{Duration, Instant};

use mexlab_core::{Error, Monitor, Result};
use mexlab_grid::{Grid, Setup, Shape};
use mexlab_heap::{Options, Pattern, Ruleset, Sequence};
use mexlab_table::{Cell, Column, Kind};
use num_integer::Roots;
use serde::{Deserialize, Serialize};

use crate::games::{Game, recorded_game};
use crate::quotients::{self, Summary};
use crate::{periods, show};

/// The most positions that are valued of a game with several coordinates.
const TABLE_POSITIONS: u64 = 1 << 16;

/// What each game may take.
pub(crate) struct Budget {
    pub(crate) pattern: Pattern,
    pub(crate) to: u64,
    pub(crate) time: Option<Duration>,
    /// Whether it is spent on a misère quotient.
    pub(crate) misere: bool,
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

    fn outer(&self) -> Option<&dyn Monitor> {
        Some(self.survey)
    }

    fn memory_limit(&self) -> u64 {
        self.memory
    }
}

/// What is known of one game. A batch keeps it among a job's finished parts.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Examined {
    pub(crate) status: String,
    /// With its preperiod and saltus.
    period: Option<[u64; 3]>,
    max: u32,
    computed_to: u64,
    pub(crate) words: String,
    /// Only in misère play.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    quotient: Option<Quotient>,
}

#[derive(Serialize, Deserialize)]
enum Quotient {
    Found(Summary),
    NotApplicable,
}

impl Budget {
    fn examine_misere(&self, game: &Game, monitor: &dyn Monitor) -> Result<Examined> {
        let (status, words, quotient) = if game.rules.coordinates().len() > 1 {
            (
                "not-applicable",
                format!("It has no quotient, as {}", game.shape_in_words()),
                Quotient::NotApplicable,
            )
        } else {
            let summary = Summary::of(&quotients::find(
                &*game.rules,
                self.to,
                self.time.unwrap_or(Duration::MAX),
                monitor,
            )?);
            (summary.status(), summary.to_string(), Quotient::Found(summary))
        };
        Ok(Examined { status: status.into(), words, quotient: Some(quotient), ..Examined::default() })
    }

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
            quotient: None,
        })
    }

    pub(crate) fn examine(
        &self,
        game: &Game,
        portable: bool,
        memory: u64,
        survey: &dyn Monitor,
    ) -> Result<Examined> {
        if self.misere {
            return self.examine_misere(game, &Allowance { survey, deadline: None, memory });
        }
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
            quotient: None,
        })
    }
}

/// A game's row.
pub(crate) struct Entry {
    pub(super) game: String,
    pub(super) found: Examined,
    /// The numbers of tokens that its moves remove, if they are finitely many and were asked for.
    pub(super) set: Option<Vec<u64>>,
    moves: String,
    pub(super) holds: Option<bool>,
}

impl Entry {
    pub(crate) fn columns(misere: bool) -> Vec<Column> {
        if misere {
            return show::columns(&quotients::COLUMNS);
        }
        show::columns(&[&periods::COLUMNS[..], &[("max", Kind::Int), ("computed_to", Kind::Int)]].concat())
    }

    /// With those that are written only on request.
    pub(crate) fn all_columns(misere: bool) -> Vec<Column> {
        let extra =
            [("moves", Kind::Text), ("size", Kind::Int), ("largest", Kind::Int), ("holds", Kind::Bool)];
        [Self::columns(misere), show::columns(&extra)].concat()
    }

    /// The set is that of `game`, if it is given.
    pub(crate) fn new(name: &str, game: Option<&Game>, found: Examined) -> Self {
        let set = game
            .and_then(|game| Ruleset::of(&*game.rules).map_or_else(|| game.set.clone(), Ruleset::removals));
        Self {
            game: recorded_game(name),
            found,
            moves: show::join(set.iter().flatten(), ","),
            set,
            holds: None,
        }
    }

    pub(super) fn is_proved(&self) -> bool {
        ["proved", "complete"].contains(&&*self.found.status)
    }

    pub(super) fn cells(&self) -> Vec<Cell<'_>> {
        let set = self.set.as_ref();
        let found = &self.found;
        let mut cells = vec![Cell::Text(&self.game), Cell::Text(&found.status)];
        match &found.quotient {
            Some(Quotient::Found(summary)) => cells.extend(summary.cells()),
            Some(Quotient::NotApplicable) => cells.resize(quotients::COLUMNS.len(), Cell::Null),
            None => {
                cells = periods::cells(&self.game, &found.status, found.period).to_vec();
                cells.extend([Cell::Int(found.max.into()), Cell::Int(found.computed_to)]);
            }
        }
        cells.extend([
            set.map_or(Cell::Null, |_| Cell::Text(&self.moves)),
            set.map(|set| set.len() as u64).into(),
            set.and_then(|set| set.last().copied()).into(),
            self.holds.map_or(Cell::Null, Cell::Bool),
        ]);
        cells
    }
}
