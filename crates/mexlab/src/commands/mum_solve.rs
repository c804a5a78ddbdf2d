//! `mexlab mum solve`

use clap::Args;
use mexlab_core::Monitor;
use mexlab_mum::{Basis, Game, Reply};
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::show::{self, number, numbers, tuple};
use crate::error::Result;
use crate::input::algebra::GameArgs;
use crate::task::{Answer, Rows, Settings, Task};

#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Arguments {
    #[command(flatten)]
    #[serde(flatten)]
    game: GameArgs,
    /// The heaps, of any size: 3 3 5, or 0x53,0xCA
    #[arg(required = true, value_name = "HEAP", allow_negative_numbers = true)]
    heaps: Vec<String>,
}

pub(crate) struct Position {
    game: Game,
    heaps: Vec<BigUint>,
}

impl Arguments {
    pub(crate) fn task(&self) -> Result<Position> {
        Ok(Position { game: self.game.one_game()?, heaps: crate::input::number::heaps(&self.heaps)? })
    }
}

pub(crate) fn reply_json(reply: &Reply) -> Value {
    let result = json!({"heaps": numbers(&reply.heaps), "merged": reply.merged.as_ref().map(number), "mumber": reply.mumber, "grundy": number(&reply.grundy)});
    show::merge(show::move_json(&reply.play), result)
}

pub(crate) fn reply_text(reply: &Reply) -> String {
    let merged =
        reply.merged.as_ref().map_or_else(String::new, |heap| format!(", which merges into ({heap})"));
    format!("{} gives {}{merged}", show::move_text(&reply.play), tuple(&reply.heaps))
}

impl Task for Position {
    fn describe(&self) -> Value {
        json!({"command": "mum solve", "game": self.game.to_string(), "heaps": numbers(&self.heaps)})
    }

    fn run(&self, _: &Settings, monitor: &dyn Monitor, _: &mut Rows) -> Result<Answer> {
        let (solution, algebra) = (self.game.solve(&self.heaps, monitor)?, self.game.algebra());
        let (product, (reach, synonyms, consolidation)) = (solution.product, self.game.rules());
        let (inverse, by_theorem) = (algebra.inverse(product), solution.basis == Basis::Theorem);
        let factors = algebra.prime_powers();
        let polynomials: Option<Vec<_>> = self.heaps.iter().map(|heap| algebra.polynomial(heap)).collect();
        let json = json!({
            "algebra": algebra.to_string(), "order": algebra.order(), "polynomial": algebra.reducing_polynomial(),
            "reach": reach.to_string(), "synonyms": synonyms.to_string(), "consolidation": consolidation.to_string(),
            "given": numbers(&self.heaps), "heaps": numbers(&solution.heaps), "polynomials": polynomials,
            "outcome": solution.outcome.as_str(), "grundy": number(&solution.grundy), "mumber": solution.mumber,
            "product": product, "inverse": inverse, "stranded": solution.stranded,
            "factors": (!algebra.is_field()).then(|| factors.iter().map(|q| json!({"modulus": q, "product": product % q})).collect::<Value>()),
            "basis": if by_theorem { "theorem" } else { "search" },
            "winning_moves": solution.winning_moves.iter().map(reply_json).collect::<Value>(),
            "more_moves": solution.more_moves,
        });

        let in_field = |element: u64| {
            algebra
                .polynomial(&element.into())
                .map_or_else(String::new, |polynomial| format!(" = {polynomial}"))
        };
        let mut lines = vec![format!("MuM in {}", self.game), format!("  position  {}", tuple(&self.heaps))];
        if solution.heaps != self.heaps {
            lines[1] += &format!(", which merges into {}", tuple(&solution.heaps));
        }
        if let (Some(polynomials), Some(modulus)) = (polynomials, algebra.reducing_polynomial()) {
            lines.push(format!("  that is   {} modulo {modulus}", tuple(polynomials)));
        }
        lines.push(format!(
            "  product   {product}{}{}",
            in_field(product),
            if solution.stranded { " (stranded)" } else { "" }
        ));
        if factors.len() > 1 {
            lines.push(format!(
                "  by factor {}",
                show::join(factors.iter().map(|q| format!("{} mod {q}", product % q)), ", ")
            ));
        }
        lines.extend(
            inverse
                .filter(|_| algebra.is_field())
                .map(|inverse| format!("  inverse   {inverse}{}", in_field(inverse))),
        );
        lines.push(format!("  mumber    {}", show::or_none(solution.mumber)));
        lines.push(format!("  grundy    {}", solution.grundy));
        let basis = if by_theorem {
            "by the theorem that the mumber equals the product: too large to search"
        } else {
            "by backward induction"
        };
        lines.push(format!("{} ({basis})", show::outcome(solution.outcome)));
        let moves: Vec<_> = solution.winning_moves.iter().map(reply_text).collect();
        lines.push(show::moves_text(&moves, Some(solution.more_moves), show::SHOWN));
        Ok(Answer::new(json, lines.join("\n")))
    }
}
