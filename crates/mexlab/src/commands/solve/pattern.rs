//! One position of any size, from a proved pattern.

use std::fmt;

use mexlab_core::{Monitor, Outcome, Play, Result, bad_input};
use mexlab_heap::{Step, SumOptions};
use mexlab_pattern::trusted::{Claim, Effort, Formula, Linear, Var};
use num_bigint::BigUint;
use serde::Serialize;

use super::moves::{Component, Heap, Move};
use crate::input::sums::Summand;
use crate::job::answer::{Answer, Finding};
use crate::proof::{Checker, Proof, QUICK_STEPS, Search, within};
use crate::show::{self, Number, as_text, number};

#[derive(Serialize)]
struct Solved<'a> {
    components: [Component<'a, Option<Number>>; 1],
    misere: bool,
    #[serde(serialize_with = "as_text")]
    outcome: Outcome,
    grundy: Option<Number>,
    misere_grundy: Option<Number>,
    basis: &'static str,
    winning_moves: Vec<Move>,
    more_moves: bool,
}

impl Finding for Solved<'_> {}

impl fmt::Display for Solved<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [Component { game, heap, .. }] = &self.components;
        let play = if self.misere { "misère " } else { "" };
        let value = self
            .grundy
            .as_ref()
            .or(self.misere_grundy.as_ref())
            .map(|value| format!(" has {play}value {value}"));
        writeln!(f, "{}  heap 1: {heap}{}", game.heading(), value.unwrap_or_default())?;
        writeln!(f, "By a proved {play}pattern. {}", show::outcome(self.outcome))?;
        f.write_str(&show::moves_text(&self.winning_moves, Some(self.more_moves), show::SHOWN))
    }
}

/// So many at `most` of the options of `position` that are P-positions.
fn winning_options(
    proof: &Proof,
    position: &[BigUint],
    most: usize,
    effort: &Effort,
) -> Result<Vec<Vec<BigUint>>> {
    let logic = proof.checker().logic();
    let tracks: Vec<_> = (0..2 * logic.coordinates as Var).collect();
    let option: Vec<_> = tracks[logic.coordinates..].iter().copied().map(Linear::of).collect();
    let wins = logic.moves.iter().map(|play| {
        let arrives = play.to.iter().zip(&option).map(|(to, option)| to.equals(option));
        let facts = play.when.iter().cloned().chain(arrives).chain([proof.claim().member(option.clone())]);
        Formula::exists(facts.collect(), |variable| tracks.contains(&variable))
    });
    let mut options = proof
        .decider(effort)?
        .set(&Formula::Any(wins.collect()), &tracks)?
        .completions(position, most, effort)?;
    options.sort_unstable();
    Ok(options)
}

fn answer(
    Summand { game, heap, .. }: &Summand,
    options: &SumOptions,
    effort: &Effort,
) -> Result<Option<Answer>> {
    let misere = options.play == Play::Misere;
    let prove = |of_values| {
        Search::new(game, Claim { of_values, misere }, None)
            .run(effort, effort.monitor)
            .map(|sought| sought.proof)
    };
    let Some(proof) = prove(false)? else { return Ok(None) };
    let logic = proof.checker().logic();
    if !proof.decider(effort)?.set(&logic.legal, &logic.tracks(proof.claim()))?.contains(heap) {
        bad_input!("{} is not a legal position of {}", Heap::new(heap, Some(game)), game.name);
    }
    let mut moves = winning_options(&proof, heap, options.max_moves + 1, effort)?;
    let more_moves = moves.len() > options.max_moves;
    moves.truncate(options.max_moves);
    let mut value = proof.value(heap, effort)?;
    let outcome = if value.is_some() { Outcome::P } else { Outcome::N };
    // Values seldom have a pattern, and one that they have shows soon.
    if value.is_none()
        && let Some(values) = effort.lend(QUICK_STEPS / 8, || prove(true))?
    {
        value = values.value(heap, effort)?;
    }
    let [grundy, misere_grundy] =
        [!misere, misere].map(|is_known| value.as_ref().filter(|_| is_known).map(number));
    let to = |option| Move::in_game(Step { term: 0, from: heap.clone(), to: vec![option] }, Some(game));
    Ok(Some(Answer::of(&Solved {
        components: [Component { game, heap: Heap::new(heap, Some(game)), grundy: grundy.clone() }],
        misere,
        outcome,
        grundy,
        misere_grundy,
        basis: "pattern",
        winning_moves: moves.into_iter().map(to).collect(),
        more_moves,
    })))
}

/// The answer, if a pattern is proved within a fixed number of steps.
pub(super) fn solve(
    summand: &Summand,
    options: &SumOptions,
    monitor: &dyn Monitor,
) -> Result<Option<Answer>> {
    let effort = Effort::new(QUICK_STEPS, monitor);
    if !matches!(within(monitor, Checker::new(&summand.game, &effort))?, Ok(Ok(_))) {
        return Ok(None);
    }
    Ok(within(monitor, answer(summand, options, &effort))?.unwrap_or_default())
}
