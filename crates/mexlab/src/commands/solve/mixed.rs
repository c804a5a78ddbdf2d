//! A sum whose terms may be lists, boards or graphs, as well as heaps.

use std::rc::Rc;
use std::sync::Arc;

use mexlab_core::{Measure, Memo, Monitor, Outcome, Play, Result};
use mexlab_heap::{Misere, Ruleset, Solution, Step, SumOptions, Term, solve_terms};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::held::{Held, small};
use crate::shapes::{Moves, Piece, Sums};

/// The value of the sum of these `parts` of the game of `piece`.
fn value(piece: &Piece, parts: &[Vec<BigUint>], is_large: bool, monitor: &dyn Monitor) -> Result<u32> {
    parts.iter().try_fold(0, |sum, part| {
        Ok(sum ^ piece.measure(&small(part), Play::Normal, Measure::Mex, is_large, monitor)?)
    })
}

/// Whether they add up to `wanted`.
fn adds_up(piece: &Piece, parts: &[Vec<BigUint>], wanted: &BigUint, monitor: &dyn Monitor) -> Result<bool> {
    match (wanted.to_u32(), parts.split_last()) {
        (Some(wanted), Some((last, others))) => {
            piece.has_value(&small(last), wanted ^ value(piece, others, false, monitor)?, monitor)
        }
        (wanted, _) => Ok(wanted == Some(0)),
    }
}

/// In normal play. To the heaps beside it, a list or a board is a heap of Nim, whose moves then give way to its own.
fn in_normal_play(terms: &[Held], options: &SumOptions, monitor: &dyn Monitor) -> Result<Solution> {
    let nim = Arc::new("nim".parse::<Ruleset>()?);
    let stand_in = |term: &Held| match &term.piece {
        Some(piece) => {
            let value = value(piece, std::slice::from_ref(&term.heap), true, monitor)?;
            Ok(Term { game: nim.clone(), heap: vec![value.into()] })
        }
        None => Ok(term.term()),
    };
    let stand_ins = terms.iter().map(stand_in).collect::<Result<Vec<_>>>()?;
    let mut for_heaps = options.clone();
    let spare_moves = stand_ins
        .iter()
        .zip(terms)
        .filter(|(_, term)| !term.is_heap())
        .map(|(nim, _)| 1 + small(&nim.heap)[0] as usize);
    (for_heaps.play, for_heaps.max_moves) = (Play::Normal, options.max_moves + spare_moves.sum::<usize>());
    let mut solution = solve_terms(&stand_ins, &for_heaps, monitor)?;
    let Solution { winning_moves, moves, values, grundy, outcome, .. } = &mut solution;
    winning_moves.retain(|step| terms[step.term].is_heap());
    moves.retain(|(step, ..)| terms[step.term].is_heap());

    let wants_wins = *outcome == Outcome::N && options.play == Play::Normal && options.max_moves > 0;
    for (place, term) in terms.iter().enumerate() {
        let Some(piece) = &term.piece else { continue };
        let others = &values[place] ^ &*grundy;
        let mut wins = winning_moves.iter().filter(|step| step.term < place).count();
        for (listed, step) in term.steps_by(piece, place, monitor)?.into_iter().enumerate() {
            if options.all_moves && listed <= options.max_moves {
                moves.push((
                    step.clone(),
                    &others ^ BigUint::from(value(piece, &step.to, false, monitor)?),
                    None,
                ));
            }
            if wants_wins && wins <= options.max_moves && adds_up(piece, &step.to, &others, monitor)? {
                wins += 1;
                winning_moves.push(step);
            }
        }
    }
    winning_moves.sort_by_key(|step| step.term);
    moves.sort_by_key(|(step, ..)| step.term);
    moves.truncate(options.max_moves + 1);
    Ok(solution)
}

/// Turns the `solution` of normal play into that of misère play. Values do not add there, so the whole is searched.
fn in_misere_play<'a>(
    terms: &[Held<'a>],
    most: usize,
    solution: &mut Solution,
    monitor: &dyn Monitor,
) -> Result<()> {
    let piece = |term: &Held<'a>| match &term.piece {
        Some(piece) => Ok(piece.clone()),
        None => term.term().words().map(|heap| Rc::new(Piece::Heap(&*term.summand.game.rules, heap))),
    };
    let pieces = terms.iter().map(piece).collect::<Result<Vec<_>>>()?;
    let sums = Sums { games: pieces.iter().map(|piece| &**piece as &dyn Moves).collect(), monitor };
    let memo = Memo::default();
    let value = |step: Option<&Step>| {
        let kept = terms
            .iter()
            .map(|term| &term.heap)
            .enumerate()
            .filter(|&(place, _)| step.is_none_or(|step| step.term != place));
        let left = step.into_iter().flat_map(|step| step.to.iter().map(|part| (step.term, part)));
        let parts: Vec<_> = kept.chain(left).map(|(place, part)| (place, small(part))).collect();
        let parts = parts.iter().map(|(place, part)| (*place, &part[..])).collect();
        sums.measure(parts, Play::Misere, Measure::Mex, &memo, step.is_none())
    };
    let whole = value(None)?;
    (solution.outcome, solution.misere_grundy) = (Outcome::of_zero(whole == 0), Some(whole.into()));
    (solution.winning_moves, solution.more_moves) = (Vec::new(), Some(false));
    for (place, (term, piece)) in terms.iter().zip(&pieces).enumerate() {
        for step in term.steps_by(piece, place, monitor)? {
            if solution.winning_moves.len() <= most && value(Some(&step))? == 0 {
                solution.winning_moves.push(step);
            }
        }
    }
    for (step, _, misere) in &mut solution.moves {
        let after = value(Some(step))?;
        *misere = Some(Misere { outcome: Outcome::of_zero(after == 0), value: Some(after.into()) });
    }
    Ok(())
}

pub(crate) fn solve_sum(terms: &[Held], options: &SumOptions, monitor: &dyn Monitor) -> Result<Solution> {
    if terms.iter().all(Held::is_heap) {
        return solve_terms(&Vec::from_iter(terms.iter().map(Held::term)), options, monitor);
    }
    let mut solution = in_normal_play(terms, options, monitor)?;
    if options.play == Play::Misere {
        in_misere_play(terms, options.max_moves, &mut solution, monitor)?;
    }
    if solution.winning_moves.len() > options.max_moves || options.max_moves == 0 {
        solution.more_moves = Some(solution.outcome == Outcome::N);
    }
    solution.winning_moves.truncate(options.max_moves);
    Ok(solution)
}
