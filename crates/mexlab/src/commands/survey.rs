//! `mexlab survey`

use std::fmt;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use clap::Args;
use mexlab_core::{Error, Monitor, Needs, Result, Share, schedule_all};
use mexlab_mum::Verdict;
use mexlab_table::Column;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::answer::{Answer, Finding};
use crate::command::Arguments;
use crate::conjecture::{Conjecture, Tally};
use crate::error::{Blame, Blamed, refuse};
use crate::games::Games;
use crate::input::number;
use crate::parts::Parts;
use crate::periods::pattern;
use crate::rows::Rows;
use crate::rows::row_object;
use crate::show::{counted, grouped};
use crate::source::{Played, names_file};
use crate::survey::{Budget, Examined, MAX_GAMES, Row, members};
use crate::task::{Estimate, Settings, Task};

const DEFAULT_TO: u64 = 10_000;
/// Games between writes: enough to keep all threads busy, though their costs differ widely.
const CHUNK: usize = 4096;

#[derive(Default, Args, Deserialize)]
#[serde(default)]
pub(super) struct Options {
    /// A pattern ('0.???' octal, '0.##' hexadecimal), sub:K:S (all sets of K numbers up to S; * is any K),
    /// ranges of parameters ('mine.rhai(R=1..5)', 'sub{A,B,A+B}(A=1..9,B=A+1..9)'), a file of games, or a game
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

struct Survey {
    /// The family as typed, with each file replaced by its games.
    family: Vec<String>,
    members: Vec<String>,
    games: Games,
    /// The last member, whose cost stands for that of each.
    typical: Played,
    budget: Budget,
    outcomes: bool,
    holds: Option<String>,
}

fn conjecture(text: &str) -> Result<Conjecture> {
    Conjecture::new(text, Row::variables(), None)
}

fn duration(text: &str) -> Result<Duration> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or_else(|| Error::Input("--seconds takes a number of seconds, such as 2.5".into()))
}

impl Arguments for Options {
    const NAME: &str = "survey";
    const ABOUT: &str = "Periods and statistics over a family of games";
    const INPUTS: &[&str] = &["family"];

    fn task(self, games: &Games) -> Result<impl Task + 'static, Blamed> {
        let mut family = Vec::new();
        let mut all = Vec::new();
        for text in &self.family {
            let members = members(text, games).blame("family")?;
            family.extend_from_slice(if names_file(text) { &members } else { std::slice::from_ref(text) });
            all.extend(members);
            if all.len() > MAX_GAMES {
                refuse!("a survey may have at most {MAX_GAMES} games; split it");
            }
        }
        let Some(last) = all.last() else { refuse!("the family has no games") };
        let typical = Played::new(games.read(last).blame("family")?);
        self.holds.as_deref().map(conjecture).transpose().blame("holds")?;
        let budget = Budget {
            pattern: pattern(self.outcomes),
            time: self.seconds.as_deref().map(duration).transpose().blame("seconds")?,
            to: number::option("to", self.to.as_deref())?.unwrap_or(DEFAULT_TO),
        };
        Ok(Survey {
            family,
            members: all,
            games: games.clone(),
            typical,
            budget,
            outcomes: self.outcomes,
            holds: self.holds,
        })
    }
}

/// How a conjecture has fared.
#[derive(Default, Serialize)]
struct Trial {
    verdict: String,
    #[serde(flatten)]
    tally: Tally,
    /// Rows without a period, when the conjecture is about one.
    undecided: u64,
    counterexample: Option<Value>,
    #[serde(skip)]
    counterexample_words: String,
}

impl Trial {
    fn add(&mut self, conjecture: &mut Conjecture, game: &str, found: &Examined, row: &Row) -> Result<()> {
        // Only a conjecture that asks for the status can be meant for a period that is not proved.
        let needs_proof =
            conjecture.uses(&["period", "preperiod", "saltus"]) && !conjecture.uses(&["status"]);
        if needs_proof && found.status != "proved" {
            self.undecided += 1;
            return Ok(());
        }
        let holds = conjecture.holds(row)?;
        self.tally.record(holds);
        if !holds && self.counterexample.is_none() {
            self.counterexample = Some(row_object(&Row::columns(), &row.cells).into());
            self.counterexample_words = format!("{game}. {}", found.words);
        }
        Ok(())
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let checked = counted(self.tally.checked, "game");
        match self.tally.verdict() {
            Verdict::Holds => writeln!(f, "The conjecture holds for the {checked} checked")?,
            Verdict::Refuted => {
                let failures = grouped(self.tally.failures);
                writeln!(
                    f,
                    "The conjecture is REFUTED by {failures} of {checked}. The first is {}",
                    self.counterexample_words
                )?;
            }
            _ => writeln!(f, "The conjecture could not be checked on any game")?,
        }
        if self.undecided > 0 {
            writeln!(f, "It was not checked on {} without a proved period", counted(self.undecided, "game"))?;
        }
        Ok(())
    }
}

#[derive(Default, Serialize)]
struct Surveyed {
    games: u64,
    to: u64,
    proved: u64,
    apparent: u64,
    none: u64,
    #[serde(flatten)]
    trial: Option<Trial>,
}

impl Surveyed {
    fn count(&mut self, found: &Examined) {
        self.games += 1;
        match &*found.status {
            "proved" => self.proved += 1,
            "apparent" => self.apparent += 1,
            _ => self.none += 1,
        }
    }
}

impl Finding for Surveyed {
    fn verdict(&self) -> Option<Verdict> {
        self.trial.as_ref().map(|trial| trial.tally.verdict())
    }
}

impl fmt::Display for Surveyed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { games, to, proved, apparent, none, .. } = *self;
        let games = counted(games, "game");
        writeln!(
            f,
            "{games} up to heap {}: {proved} with a proved period, {apparent} apparent, {none} none",
            grouped(to)
        )?;
        self.trial.iter().try_for_each(|trial| trial.fmt(f))
    }
}

impl Survey {
    fn examine_all(
        &self,
        members: &[String],
        parts: &Parts,
        settings: &Settings,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Examined>> {
        // The sets of a game that splits in three may outgrow the estimate, so each game gets a thread's share.
        let share = monitor.memory_limit() / rayon::current_num_threads() as u64;
        let memory = self.estimate().memory.max(share as f64);
        schedule_all(&vec![Needs { memory, weight: 1, turn: None }; members.len()], monitor, |i, monitor| {
            let examine = || {
                self.budget.examine(&self.games.read(&members[i])?, settings.portable, memory as u64, monitor)
            };
            parts.get(&members[i].escape_debug().to_string(), examine)
        })
    }
}

impl Task for Survey {
    fn describe(&self) -> Value {
        let seconds = self.budget.time.map(|time| time.as_secs_f64());
        json!({"command": "survey", "family": self.family, "to": self.budget.to, "seconds": seconds, "outcomes": self.outcomes, "holds": self.holds})
    }

    fn columns(&self) -> Vec<Column> {
        Row::columns()
    }

    fn makes_table(&self) -> bool {
        true
    }

    fn has_verdict(&self) -> bool {
        self.holds.is_some()
    }

    fn way_out(&self) -> Option<String> {
        Some("lower --to".into())
    }

    fn estimate(&self) -> Estimate {
        let each = self.typical.estimate(self.budget.to);
        let seconds = each.seconds.min(self.budget.time.map_or(f64::MAX, |time| time.as_secs_f64()));
        let rows = self.members.len() as f64;
        Estimate { seconds: rows * seconds, memory: each.memory, rows, checkpoint: 0.0 }
    }

    fn check(&self, monitor: &dyn Monitor) -> Result<()> {
        monitor.require_memory(
            self.estimate().memory,
            &format!("a game's values up to heap {}", self.budget.to),
            "",
        )
    }

    fn run(&self, settings: &Settings, monitor: &dyn Monitor, rows: &mut Rows) -> Result<Answer> {
        let mut conjecture = self.holds.as_deref().map(conjecture).transpose()?;
        let mut trial = Trial::default();
        let mut surveyed = Surveyed { to: self.budget.to, ..Surveyed::default() };
        let parts = Parts::of(settings);
        let done = AtomicU64::new(0);
        for members in self.members.chunks(CHUNK) {
            let share = Share::new(monitor, &done, self.members.len() as u64, members.len() as u64);
            for (game, found) in members.iter().zip(self.examine_all(members, &parts, settings, &share)?) {
                let row = Row::new(game, &found, &self.games);
                rows.push(&row.cells)?;
                surveyed.count(&found);
                if let Some(conjecture) = &mut conjecture {
                    trial.add(conjecture, game, &found, &row)?;
                }
            }
        }
        surveyed.trial = conjecture.map(|_| Trial { verdict: trial.tally.verdict().to_string(), ..trial });
        Ok(Answer::of(&surveyed).with_notes(self.typical.game.note.clone()))
    }
}
