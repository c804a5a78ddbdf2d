//! `mexlab mum solve`

use std::fmt;

use clap::Args;
use mexlab_core::{Monitor, Outcome, Result};
use mexlab_mum::{Basis, Game};
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::answer::{Answer, Finding};
use crate::command::Arguments;
use crate::error::{Blame, Blamed};
use crate::games::Games;
use crate::input;
use crate::mum::{GameOptions, Reply};
use crate::rows::Rows;
use crate::show::{self, Number, as_text, number, numbers, tuple};
use crate::task::{Settings, Task};

#[derive(Default, Args, Deserialize)]
#[serde(default)]
pub(super) struct Options {
    #[command(flatten)]
    #[serde(flatten)]
    game: GameOptions,
    /// The heaps, of any size: 3 3 5, or 0x53,0xCA
    #[arg(required = true, value_name = "HEAP", allow_negative_numbers = true)]
    heaps: Vec<String>,
}

struct Position {
    game: Game,
    heaps: Vec<BigUint>,
}

impl Arguments for Options {
    const NAME: &str = "mum solve";
    const ABOUT: &str = "Solve a position";

    fn task(self, _: &Games) -> Result<impl Task + 'static, Blamed> {
        Ok(Position { game: self.game.one_game()?, heaps: input::number::heaps(&self.heaps).blame("heaps")? })
    }
}

#[derive(Serialize)]
struct Factor {
    modulus: u64,
    product: u64,
}

#[derive(Serialize)]
struct Solved<'a> {
    algebra: String,
    order: u64,
    polynomial: Option<String>,
    reach: String,
    synonyms: String,
    consolidation: String,
    given: Vec<Number>,
    heaps: Vec<Number>,
    polynomials: Option<Vec<String>>,
    #[serde(serialize_with = "as_text")]
    outcome: Outcome,
    grundy: Number,
    mumber: Option<u64>,
    product: u64,
    inverse: Option<u64>,
    stranded: bool,
    factors: Option<Vec<Factor>>,
    #[serde(serialize_with = "basis_name")]
    basis: Basis,
    winning_moves: Vec<Reply>,
    more_moves: bool,
    #[serde(skip)]
    game: &'a Game,
}

fn basis_name<S: serde::Serializer>(basis: &Basis, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(if *basis == Basis::Theorem { "theorem" } else { "search" })
}

impl Finding for Solved<'_> {}

impl Solved<'_> {
    /// An element, and in a field its polynomial.
    fn element(&self, element: u64) -> String {
        let polynomial = self.game.algebra().polynomial(&element.into());
        polynomial.map_or_else(|| element.to_string(), |polynomial| format!("{element} = {polynomial}"))
    }
}

impl fmt::Display for Solved<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "MuM in {}", self.game)?;
        write!(f, "  position  {}", tuple(&self.given))?;
        if self.heaps != self.given {
            write!(f, ", which merges into {}", tuple(&self.heaps))?;
        }
        writeln!(f)?;
        if let (Some(polynomials), Some(modulus)) = (&self.polynomials, &self.polynomial) {
            writeln!(f, "  that is   {} modulo {modulus}", tuple(polynomials))?;
        }
        writeln!(
            f,
            "  product   {}{}",
            self.element(self.product),
            if self.stranded { " (stranded)" } else { "" }
        )?;
        if let Some(factors) = self.factors.as_ref().filter(|factors| factors.len() > 1) {
            let residues =
                factors.iter().map(|Factor { modulus, product }| format!("{product} mod {modulus}"));
            writeln!(f, "  by factor {}", show::join(residues, ", "))?;
        }
        if let Some(inverse) = self.inverse.filter(|_| self.game.algebra().is_field()) {
            writeln!(f, "  inverse   {}", self.element(inverse))?;
        }
        writeln!(f, "  mumber    {}", show::or_none(self.mumber))?;
        writeln!(f, "  grundy    {}", self.grundy)?;
        let basis = match self.basis {
            Basis::Theorem => "by the theorem that the mumber equals the product: too large to search",
            _ => "by backward induction",
        };
        writeln!(f, "{} ({basis})", show::outcome(self.outcome))?;
        f.write_str(&show::moves_text(&self.winning_moves, Some(self.more_moves), show::SHOWN))
    }
}

impl Task for Position {
    fn describe(&self) -> Value {
        json!({"command": "mum solve", "game": self.game.to_string(), "heaps": numbers(&self.heaps)})
    }

    fn run(&self, _: &Settings, monitor: &dyn Monitor, _: &mut Rows) -> Result<Answer> {
        let solution = self.game.solve(&self.heaps, monitor)?;
        let algebra = self.game.algebra();
        let product = solution.product;
        let (reach, synonyms, consolidation) = self.game.rules();
        let factors =
            algebra.prime_powers().into_iter().map(|modulus| Factor { modulus, product: product % modulus });
        Ok(Answer::of(&Solved {
            algebra: algebra.to_string(),
            order: algebra.order(),
            polynomial: algebra.reducing_polynomial(),
            reach: reach.to_string(),
            synonyms: synonyms.to_string(),
            consolidation: consolidation.to_string(),
            given: numbers(&self.heaps),
            heaps: numbers(&solution.heaps),
            polynomials: self.heaps.iter().map(|heap| algebra.polynomial(heap)).collect(),
            outcome: solution.outcome,
            grundy: number(&solution.grundy),
            mumber: solution.mumber,
            product,
            inverse: algebra.inverse(product),
            stranded: solution.stranded,
            factors: (!algebra.is_field()).then(|| factors.collect()),
            basis: solution.basis,
            winning_moves: solution.winning_moves.into_iter().map(Reply::new).collect(),
            more_moves: solution.more_moves,
            game: &self.game,
        }))
    }
}
