//! `mexlab nim`

use clap::Args;
use mexlab_core::{Monitor, Play, nim};
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::show::{self, number, numbers};
use crate::error::{Result, refuse};
use crate::task::{Answer, Rows, Settings, Task};

#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Arguments {
    /// The heaps, of any size: 3 4 5, or 3,4,5
    #[arg(required = true, value_name = "HEAP", allow_negative_numbers = true)]
    heaps: Vec<String>,
    /// Who takes the last token loses
    #[arg(long)]
    misere: bool,
}

pub(crate) struct Nim {
    heaps: Vec<BigUint>,
    misere: bool,
}

impl Arguments {
    pub(crate) fn task(&self) -> Result<Nim> {
        let heaps = crate::input::number::heaps(&self.heaps)?;
        if heaps.is_empty() {
            refuse!("give at least one heap, as in: mexlab nim 3 4 5");
        }
        Ok(Nim { heaps, misere: self.misere })
    }
}

impl Nim {
    /// The heaps in binary above their XOR, with its top bit marked.
    fn breakdown(&self, nim_sum: &BigUint) -> String {
        let largest = self.heaps.iter().chain([nim_sum]).max().unwrap_or(nim_sum);
        let (bits, digits) = (largest.bits().max(1) as usize, largest.to_string().len());
        let label = format!("heap {}", self.heaps.len()).len();
        let pad = |text: String, width: usize, fill: &str| {
            fill.repeat(width.saturating_sub(text.len())) + text.as_str()
        };
        let line = |name: String, value: &BigUint| {
            format!(
                "  {name:label$}  {}  {}\n",
                pad(value.to_string(), digits, " "),
                pad(value.to_str_radix(2), bits, "0")
            )
        };
        let heaps: String =
            self.heaps.iter().zip(1..).map(|(heap, i)| line(format!("heap {i}"), heap)).collect();
        let pivot = nim_sum.bits().checked_sub(1).map(|bit| {
            format!("{}^ pivot bit {bit}\n", " ".repeat(label + digits + bits + 5 - bit as usize))
        });
        [heaps, line("XOR".into(), nim_sum), pivot.unwrap_or_default()].concat()
    }
}

impl Task for Nim {
    fn describe(&self) -> Value {
        json!({"command": "nim", "heaps": numbers(&self.heaps), "misere": self.misere})
    }

    fn run(&self, _: &Settings, _: &dyn Monitor, _: &mut Rows) -> Result<Answer> {
        let solution = nim::solve(&self.heaps, if self.misere { Play::Misere } else { Play::Normal });
        let json = json!({
            "heaps": numbers(&self.heaps),
            "misere": self.misere,
            "outcome": solution.outcome.as_str(),
            "grundy": number(&solution.nim_sum),
            "misere_grundy": self.misere.then(|| number(&solution.value)),
            "pivot_bit": solution.nim_sum.bits().checked_sub(1),
            "winning_moves": solution.winning_moves.iter().map(show::move_json).collect::<Value>(),
            "more_moves": false,
        });
        let moves: Vec<_> = solution.winning_moves.iter().map(show::move_text).collect();
        let text = format!(
            "Nim: remove any number of tokens from one heap; who takes the last {}\n{}{}\n{}",
            if self.misere { "loses" } else { "wins" },
            self.breakdown(&solution.nim_sum),
            show::outcome(solution.outcome),
            show::moves_text(&moves, Some(false), usize::MAX),
        );
        Ok(Answer::new(json, text))
    }
}
