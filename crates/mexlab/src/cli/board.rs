//! The position of a game in progress, and its moves.

use itertools::Itertools;
use mexlab_core::{Monitor, Play, Result, bad_input, heap_label, nim};
use mexlab_heap::{Step, SumOptions};
use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

use super::typed_move::{on_board, on_list};
use crate::commands::solve::held::Held;
use crate::commands::solve::mixed::solve_sum;
use crate::commands::solve::moves::Move;
use crate::input::number;

pub(super) enum Board<'a> {
    Sum(Vec<Held<'a>>, Play),
    Mum(mexlab_mum::Game, Vec<BigUint>),
}

fn any_option(index: usize, term: &Held, monitor: &dyn Monitor) -> Result<Option<Step>> {
    if let Some(steps) = term.steps(index, monitor) {
        return Ok(steps?.into_iter().next());
    }
    let heap = term.term().words()?;
    Ok(term.summand.game.rules.any_option(&heap, monitor)?.map(|option| Step::new(index, &heap, &option)))
}

/// The heaps that `step` leaves, if the rules allow it. Empty heaps need not be typed.
fn heaps_left(term: &Held, step: &Step, monitor: &dyn Monitor) -> Result<Option<Vec<Vec<BigUint>>>> {
    if let Some(steps) = term.steps(step.term, monitor) {
        return Ok(steps?.contains(step).then(|| step.to.clone()));
    }
    let summand = term.summand;
    let typed = step.clone().without_empty_heaps().to;
    let heap = term.term().words()?;
    let Some(parts) = typed.iter().flatten().map(ToPrimitive::to_u64).collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    if let Some(is_allowed) = summand.game.rules.allows(&heap, &parts) {
        return Ok(is_allowed.then_some(typed));
    }
    let mut found = None;
    summand.game.rules.options(&heap, monitor, &mut |option| {
        let option = Step::new(step.term, &heap, option);
        if found.is_none() && option.clone().without_empty_heaps().to == typed {
            found = Some(option.to);
        }
    })?;
    Ok(found)
}

/// Drops the empty heaps from which there is no move.
pub(super) fn drop_empty_heaps(sum: &mut Vec<Held>, monitor: &dyn Monitor) {
    let is_empty = |term: &Held| term.is_heap() && matches!(&term.heap[..], [size] if size.is_zero());
    sum.retain(|term| !is_empty(term) || any_option(0, term, monitor) != Ok(None));
}

/// Its line, and for a board its picture or its free cells.
fn show(place: usize, term: &Held) -> String {
    let mut lines = term.picture(None);
    let free = term.free();
    match free.first() {
        Some(first) if !lines.is_empty() => {
            lines.push(format!("The first free cell is {}.", heap_label(first)))
        }
        Some(_) => lines.push(format!("Free: {}", free.iter().map(|cell| heap_label(cell)).join(" "))),
        None => {}
    }
    let heading = format!("  heap {}: {} ({})", place + 1, term.shown(&term.heap), term.summand.game.name);
    [heading].into_iter().chain(lines).join("\n    ") + "\n"
}

impl Board<'_> {
    pub(super) fn rules(&self) -> String {
        match self {
            Self::Sum(sum, play) => {
                let mut games: Vec<_> = sum.iter().map(|term| term.summand.game.heading()).collect();
                games.dedup();
                let last_mover = if *play == Play::Misere { "loses" } else { "wins" };
                format!("{}Who makes the last move {last_mover}.", games.concat())
            }
            Self::Mum(game, _) => {
                let last_mover = if game.is_misere() { "loses" } else { "wins" };
                format!("MuM in {game}: lower a heap to another unit. Who makes the last move {last_mover}.")
            }
        }
    }

    fn heaps(&self) -> Vec<Vec<BigUint>> {
        match self {
            Self::Sum(sum, _) => sum.iter().map(|summand| summand.heap.clone()).collect(),
            Self::Mum(_, heaps) => heaps.iter().map(|heap| vec![heap.clone()]).collect(),
        }
    }

    fn term(&self, place: usize) -> Option<&Held<'_>> {
        if let Self::Sum(sum, _) = self { Some(&sum[place]) } else { None }
    }

    pub(super) fn describe(&self, step: &Step) -> Move {
        self.term(step.term).map_or_else(|| Move::new(step.clone()), |term| term.describe(step))
    }

    /// `step` without the empty heaps that it leaves. The list `[0]` is none.
    pub(super) fn tidied(&self, step: Step) -> Step {
        if self.term(step.term).is_none_or(Held::is_heap) { step.without_empty_heaps() } else { step }
    }

    /// How to type a move.
    pub(super) fn help(&self) -> String {
        let moves = match self {
            Self::Mum(..) => "'2 1' turns heap 2 into 1 token.",
            Self::Sum(sum, _) if !sum.iter().all(Held::is_heap) => {
                "'1 [3,1]' for a list, '1 [2] [1]' for a split, and '1 4'\nfor a heap. On a board, give the cells that you play on: '1 (1,1) (1,2)'."
            }
            _ if self.heaps().iter().any(|heap| heap.len() > 1) => {
                "'1 3 5' turns heap 1 into (3, 5). For a split, list the\nnumbers of each part in turn."
            }
            _ => "'2 1' turns heap 2 into 1 token, '2 0' removes it,\nand '2 4 5' splits it into 4 and 5.",
        };
        format!("Type a heap's number and what you leave of it: {moves} Or type hint, help or quit.")
    }

    /// A line for each heap.
    pub(super) fn show(&self) -> String {
        match self {
            Self::Sum(sum, _) => sum.iter().enumerate().map(|(place, term)| show(place, term)).collect(),
            Self::Mum(_, heaps) => {
                (1..).zip(heaps).map(|(number, heap)| format!("  heap {number}: {heap}\n")).collect()
            }
        }
    }

    /// A winning move, if there is one. At the start this also merges MuM's heaps, if the rules say so.
    pub(super) fn winning_move(&mut self, monitor: &dyn Monitor) -> Result<Option<Step>> {
        match self {
            Self::Sum(sum, play) => {
                let mut options = SumOptions::default();
                options.play = *play;
                options.max_moves = 1;
                // A player needs no value.
                options.patience = 1e5;
                let solution = solve_sum(sum, &options, monitor)?;
                if solution.winning_moves.is_empty() && solution.more_moves.is_none() {
                    bad_input!("these heaps are too large to find a winning move in; choose smaller ones");
                }
                Ok(solution.winning_moves.into_iter().next())
            }
            Self::Mum(game, heaps) => {
                let solution = game.solve(heaps, monitor)?;
                *heaps = solution.heaps;
                Ok(solution.winning_moves.into_iter().next().map(|reply| reply.play.into()))
            }
        }
    }

    pub(super) fn any_move(&self, monitor: &dyn Monitor) -> Result<Option<Step>> {
        match self {
            Self::Sum(sum, _) => sum
                .iter()
                .enumerate()
                .find_map(|(i, summand)| any_option(i, summand, monitor).transpose())
                .transpose(),
            Self::Mum(game, heaps) => {
                Ok(game.any_move(heaps).map(|(i, to)| nim::Move::new(i, heaps[i].clone(), [to]).into()))
            }
        }
    }

    pub(super) fn apply(&mut self, step: &Step, monitor: &dyn Monitor) -> Result<()> {
        match self {
            Self::Sum(sum, _) => {
                let term = sum[step.term].clone();
                let Some(left) = heaps_left(&term, step, monitor)? else {
                    bad_input!("the rules are: {}", term.summand.game.words)
                };
                sum.splice(step.term..=step.term, left.into_iter().map(|heap| term.with(heap)));
                drop_empty_heaps(sum, monitor);
            }
            Self::Mum(game, heaps) => match &step.clone().without_empty_heaps().to[..] {
                [to] => *heaps = game.play(heaps, step.term, &to[0])?,
                _ => bad_input!("a move leaves one heap, of at least 1 token"),
            },
        }
        Ok(())
    }

    pub(super) fn read_move(&self, line: &str, monitor: &dyn Monitor) -> Result<Step> {
        if let (Self::Sum(sum, _), Some((number, rest))) = (self, line.split_once([' ', ':']))
            && let Some(place) = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1))
            && let Some(term) = sum.get(place).filter(|term| !term.is_heap())
        {
            return if term.board().is_some() {
                on_board(place, term, rest)
            } else {
                on_list(place, term, rest, monitor)
            };
        }
        let numbers = number::heaps(&[line.replace("->", " ").replace(['→', '+', ':', '(', ')'], " ")])?;
        let heaps = self.heaps();
        match numbers.split_first().map(|(i, left)| (i.to_usize(), left)) {
            Some((Some(i), left @ [_, ..]))
                if (1..=heaps.len()).contains(&i) && self.term(i - 1).is_none_or(Held::is_heap) =>
            {
                let from = heaps[i - 1].clone();
                let part = |numbers: &[_]| {
                    self.term(i - 1).map_or_else(
                        || Ok(numbers.to_vec()),
                        |term| term.summand.game.position(numbers.to_vec()),
                    )
                };
                let mut to: Vec<_> = left.chunks(from.len()).map(part).collect::<Result<_>>()?;
                to.sort();
                Ok(Step { term: i - 1, from, to })
            }
            _ => bad_input!("give a heap's number, from 1 to {}, and what you leave of it", heaps.len()),
        }
    }
}
