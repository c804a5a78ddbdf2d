//! `mexlab solve`

use clap::Args;
use mexlab_core::{Monitor, Play};
use mexlab_heap::{Component, Ruleset, SumOptions, solve_sum};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::game;
use super::show::{self, number};
use crate::error::{Result, refuse};
use crate::input::number::{self as input};
use crate::task::{Answer, Rows, Settings, Task};

const MAX_MOVES: u64 = 1_000_000;

#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Arguments {
    /// The heaps of each game, such as nim:5 kayles:11,3 0.137:10^18
    #[arg(required = true, value_name = "GAME:HEAP[,HEAP...]")]
    heaps: Vec<String>,
    /// Who makes the last move loses
    #[arg(long)]
    misere: bool,
    /// The most winning moves to list [default: 1000]
    #[arg(long, value_name = "N")]
    max_moves: Option<String>,
    /// How far to look for a period when a heap is too large to compute [default: 10^6]
    #[arg(long, value_name = "N")]
    period_to: Option<String>,
}

pub(crate) struct Sum {
    components: Vec<Component>,
    options: SumOptions,
}

/// The heaps of `GAME:HEAP,HEAP ...`. A heap without a game belongs to the game before it, or to `game`.
pub(crate) fn components(arguments: &[String], mut game: Option<Ruleset>) -> Result<Vec<Component>> {
    // Spaces separate the terms only outside brackets.
    let (text, mut depth) = (arguments.join(" "), 0);
    let terms = text.split(|c| {
        depth += i32::from("{(".contains(c)) - i32::from("})".contains(c));
        c == ' ' && depth == 0
    });
    let mut components = Vec::new();
    for term in terms.filter(|term| !term.is_empty() && *term != "+") {
        let heaps = match term.split_once(':') {
            Some((_, "")) => refuse!("'{term}' has no heap; write it like kayles:11"),
            Some((name, heaps)) => {
                game = Some(name.parse()?);
                heaps
            }
            None => term,
        };
        let Some(rules) = &game else {
            refuse!(
                "'{term}' is not GAME:HEAP; write it like kayles:11, and put a set such as 'sub{{1,3}}:9' in quotes"
            )
        };
        components.extend(
            input::heaps(&[heaps.into()])?.into_iter().map(|heap| Component { rules: rules.clone(), heap }),
        );
    }
    if components.is_empty() {
        refuse!("give at least one heap, as in kayles:11");
    }
    Ok(components)
}

impl Arguments {
    pub(crate) fn task(&self) -> Result<Sum> {
        let mut options = SumOptions::default();
        options.play = if self.misere { Play::Misere } else { Play::Normal };
        options.period_to = input::option("--period-to", self.period_to.as_deref())?;
        match input::option("--max-moves", self.max_moves.as_deref())? {
            Some(most @ 1..=MAX_MOVES) => options.max_moves = most as usize,
            Some(_) => refuse!("--max-moves must be from 1 to {MAX_MOVES}"),
            None => {}
        }
        Ok(Sum { components: components(&self.heaps, None)?, options })
    }
}

impl Task for Sum {
    fn describe(&self) -> Value {
        let heaps: Vec<_> =
            self.components.iter().map(|own| format!("{}:{}", game::name(&own.rules), own.heap)).collect();
        json!({"command": "solve", "heaps": heaps, "misere": self.options.play == Play::Misere, "max-moves": self.options.max_moves})
    }

    fn run(&self, settings: &Settings, monitor: &dyn Monitor, _: &mut Rows) -> Result<Answer> {
        let mut options = self.options.clone();
        options.portable = settings.portable;
        let solution = solve_sum(&self.components, &options, monitor)?;
        let valued = || self.components.iter().zip(&solution.values);
        let component = |(own, value): (&Component, _)| {
            show::merge(
                game::identity(&own.rules),
                json!({"heap": number(&own.heap), "grundy": number(value)}),
            )
        };
        let json = json!({
            "components": valued().map(component).collect::<Value>(),
            "misere": solution.misere_grundy.is_some(),
            "outcome": solution.outcome.as_str(),
            "grundy": number(&solution.grundy),
            "misere_grundy": solution.misere_grundy.as_ref().map(number),
            "winning_moves": solution.winning_moves.iter().map(show::move_json).collect::<Value>(),
            "more_moves": solution.more_moves,
        });
        let mut text = String::new();
        for (i, (own, value)) in valued().enumerate() {
            if i == 0 || self.components[i - 1].rules != own.rules {
                text += &game::heading(&own.rules);
            }
            text += &format!("  heap {}: {} has value {value}\n", i + 1, own.heap);
        }
        text += &match &solution.misere_grundy {
            Some(value) => format!("Misère value {value} (in normal play {}). ", solution.grundy),
            None => format!("Value {}. ", solution.grundy),
        };
        let moves: Vec<_> = solution.winning_moves.iter().map(show::move_text).collect();
        text += &format!(
            "{}\n{}",
            show::outcome(solution.outcome),
            show::moves_text(&moves, solution.more_moves, show::SHOWN)
        );
        Ok(Answer::new(json, text))
    }
}
