//! `mexlab survey`

use std::time::{Duration, Instant};

use clap::Args;
use mexlab_core::Monitor;
use mexlab_heap::{Options, Pattern, Ruleset, Sequence};
use mexlab_table::{Cell, Column, Kind};
use rayon::prelude::*;
use rhai::Dynamic;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::period;
use super::show::{self, counted, grouped};
use crate::conjecture::{Conjecture, integer};
use crate::error::{Result, refuse};
use crate::input::{family, number};
use crate::parts::Parts;
use crate::task::{Answer, Estimate, Rows, Settings, Task, row_object};

const DEFAULT_TO: u64 = 10_000;
/// Games between writes: enough to keep all threads busy, though their costs differ widely.
const CHUNK: usize = 4096;

#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Arguments {
    /// A pattern ('0.???' octal, '0.##' hexadecimal), sub:K:S (all sets of K numbers up to S), a file of games, or a game
    #[arg(required = true)]
    family: Vec<String>,
    /// Each game's budget: give up at this heap [default: 10^4]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    to: Option<String>,
    /// Also give up on a game after this many seconds, which makes the table depend on the machine
    #[arg(long, value_name = "S")]
    seconds: Option<String>,
    /// Look at the pattern of P- and N-positions, not the values
    #[arg(long)]
    outcomes: bool,
    /// A conjecture over the rows, such as 'status != "proved" || period < 100'
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    holds: Option<String>,
}

pub(crate) struct Survey {
    /// The family as typed, with each file replaced by its games.
    family: Vec<String>,
    games: Vec<String>,
    to: u64,
    budget: Option<Duration>,
    outcomes: bool,
    holds: Option<String>,
}

fn columns() -> Vec<Column> {
    show::columns(&[&period::COLUMNS[..], &[("max", Kind::U32), ("computed_to", Kind::U64)]].concat())
}

fn conjecture(text: &str) -> Result<Conjecture> {
    let names: Vec<_> = columns().iter().map(Column::name).chain(["set"]).map(String::from).collect();
    Ok(Conjecture::new(text, &names, None)?)
}

impl Arguments {
    pub(crate) fn task(&self) -> Result<Survey> {
        let (mut family, mut games) = (Vec::new(), Vec::new());
        for text in &self.family {
            let own = family::games(text)?;
            family.extend_from_slice(if family::names_file(text) {
                &own
            } else {
                std::slice::from_ref(text)
            });
            games.extend(own);
            if games.len() > family::MAX_GAMES {
                refuse!("a survey may have at most {} games; split it", family::MAX_GAMES);
            }
        }
        self.holds.as_deref().map(conjecture).transpose()?;
        let budget = match self
            .seconds
            .as_deref()
            .map(|text| text.parse().ok().and_then(|own| Duration::try_from_secs_f64(own).ok()))
        {
            Some(None) => refuse!("--seconds takes a number of seconds, such as 2.5"),
            budget => budget.flatten(),
        };
        let to = number::option("--to", self.to.as_deref())?.unwrap_or(DEFAULT_TO);
        Ok(Survey { family, games, to, budget, outcomes: self.outcomes, holds: self.holds.clone() })
    }
}

/// One game's share of the survey's monitor.
struct Budget<'a> {
    survey: &'a dyn Monitor,
    deadline: Option<Instant>,
}

impl Monitor for Budget<'_> {
    fn should_stop(&self) -> bool {
        self.survey.should_stop() || self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }

    fn memory_limit(&self) -> u64 {
        self.survey.memory_limit() / rayon::current_num_threads() as u64
    }
}

/// What is known of one game.
#[derive(Serialize, Deserialize)]
struct Finding {
    status: String,
    /// With its preperiod and saltus.
    period: Option<[u64; 3]>,
    max: u32,
    computed_to: u64,
    words: String,
}

impl Survey {
    fn examine(&self, game: &str, settings: &Settings, survey: &dyn Monitor) -> mexlab_core::Result<Finding> {
        let (rules, mut options) = (game.parse::<Ruleset>()?, Options::default());
        options.portable = settings.portable;
        let mut sequence = Sequence::with_options(rules, &options)?;
        let pattern = if self.outcomes { Pattern::Outcomes } else { Pattern::Values };
        let budget =
            Budget { survey, deadline: self.budget.and_then(|budget| Instant::now().checked_add(budget)) };
        let found = match sequence.find_period(pattern, Some(self.to), &budget) {
            Err(mexlab_core::Error::Interrupted) if !survey.should_stop() => sequence.find_period(
                pattern,
                Some(sequence.known().saturating_sub(1)),
                &Budget { survey, deadline: None },
            ),
            found => found,
        }?;
        let max = sequence.values(0..=found.computed_to).max().unwrap_or(0);
        Ok(Finding {
            status: found.status().into(),
            period: period::numbers(&found),
            max,
            computed_to: found.computed_to,
            words: period::in_words(&found),
        })
    }
}

/// The rows' verdict on a conjecture.
#[derive(Default)]
struct Tally {
    checked: u64,
    failures: u64,
    /// Rows without a period, when the conjecture is about one.
    undecided: u64,
    first: Option<(Value, String)>,
}

impl Tally {
    fn add(&mut self, conjecture: &mut Conjecture, game: &str, found: &Finding, row: &[Cell]) -> Result<()> {
        // Only a conjecture that asks for the status can be meant for a period that is not proved.
        if found.status != "proved"
            && conjecture.uses(&["period", "preperiod", "saltus"])
            && !conjecture.uses(&["status"])
        {
            self.undecided += 1;
            return Ok(());
        }
        let rules: Ruleset = game.parse()?;
        let holds = conjecture.holds(|place| match row.get(place) {
            Some(Cell::Text(text)) => (*text).into(),
            Some(&Cell::Int(value)) => integer(Some(value)),
            Some(_) => Dynamic::UNIT,
            None => Dynamic::from_array(rules.removals().map(Some).map(integer).collect()),
        });
        self.checked += 1;
        if !holds.map_err(|cause| crate::Error::Input(format!("the expression fails at {game}: {cause}")))? {
            self.failures += 1;
            self.first.get_or_insert_with(|| {
                (row_object(&columns(), row).into(), format!("{game}. {}", found.words))
            });
        }
        Ok(())
    }

    fn conclude(self, answer: &mut Answer) {
        let (checked, failures) = (counted(self.checked, "game"), grouped(self.failures));
        let (verdict, words) = match &self.first {
            Some((_, first)) => {
                ("refuted", format!("is REFUTED by {failures} of {checked}. The first is {first}"))
            }
            None if self.checked == 0 => ("not-applicable", "could not be checked on any game".into()),
            None => ("holds", format!("holds for the {checked} checked")),
        };
        answer.text += &format!("The conjecture {words}\n");
        if self.undecided > 0 {
            answer.text += &format!(
                "It was not checked on {} without a proved period\n",
                counted(self.undecided, "game")
            );
        }
        answer.refuted = self.first.is_some();
        let counts = json!({"verdict": verdict, "checked": self.checked, "failures": self.failures, "undecided": self.undecided});
        answer.json = show::merge(answer.json.take(), counts);
        answer.json["counterexample"] = self.first.map(|(row, _)| row).into();
    }
}

impl Task for Survey {
    fn describe(&self) -> Value {
        let seconds = self.budget.map(|budget| budget.as_secs_f64());
        json!({"command": "survey", "family": self.family, "to": self.to, "seconds": seconds, "outcomes": self.outcomes, "holds": self.holds})
    }

    fn columns(&self) -> Vec<Column> {
        columns()
    }

    fn makes_table(&self) -> bool {
        true
    }

    fn estimate(&self) -> Estimate {
        let (rules, options, rows) = (
            self.games[self.games.len() - 1].parse().unwrap_or_default(),
            Options::default(),
            self.games.len() as f64,
        );
        let seconds = Sequence::seconds_needed(&rules, self.to, &options)
            .min(self.budget.map_or(f64::MAX, |budget| budget.as_secs_f64()));
        Estimate {
            seconds: rows * seconds,
            memory: Sequence::memory_needed(&rules, self.to, &options),
            rows,
            checkpoint: 0.0,
        }
    }

    fn check(&self, monitor: &dyn Monitor) -> Result<()> {
        Ok(monitor.require_memory(
            self.estimate().memory,
            &format!("a game's values up to heap {}", self.to),
            "lower --to",
        )?)
    }

    fn run(&self, settings: &Settings, monitor: &dyn Monitor, rows: &mut Rows) -> Result<Answer> {
        let (mut conjecture, mut tally) =
            (self.holds.as_deref().map(conjecture).transpose()?, Tally::default());
        let (done, mut statuses) = (std::sync::atomic::AtomicU64::new(0), Vec::new());
        let parts = Parts::of(self, settings);
        for games in self.games.chunks(CHUNK) {
            let examine = |(i, game): (usize, &String)| {
                let name = game.escape_debug().to_string();
                let result = parts.get(&name, || self.examine(game, settings, monitor))?;
                monitor.progress(
                    1 + done.fetch_add(1, std::sync::atomic::Ordering::Relaxed),
                    self.games.len() as u64,
                );
                Ok((i, result))
            };
            let mut results: Vec<_> =
                games.iter().enumerate().par_bridge().map(examine).collect::<Result<_>>()?;
            results.sort_by_key(|&(i, _)| i);
            for (game, (_, found)) in games.iter().zip(results) {
                let row = [
                    &period::cells(game, &found.status, found.period)[..],
                    &[Cell::Int(found.max.into()), Cell::Int(found.computed_to)],
                ]
                .concat();
                rows.push(&row)?;
                conjecture
                    .as_mut()
                    .map(|conjecture| tally.add(conjecture, game, &found, &row))
                    .transpose()?;
                statuses.push(found.status);
            }
        }
        let [proved, apparent, none] =
            ["proved", "apparent", "none"].map(|status| statuses.iter().filter(|&own| own == status).count());
        let json = json!({"games": self.games.len(), "to": self.to, "proved": proved, "apparent": apparent, "none": none});
        let games = counted(self.games.len() as u64, "game");
        let text = format!(
            "{games} up to heap {}: {proved} with a proved period, {apparent} apparent, {none} none\n",
            grouped(self.to)
        );
        let mut answer = Answer::new(json, text);
        if conjecture.is_some() {
            tally.conclude(&mut answer);
        }
        Ok(answer)
    }
}
