//! The position of a game in progress, and its moves.

use mexlab_core::{Monitor, Play, Result, bad_input, nim};
use mexlab_heap::{Step, SumOptions, solve_terms};
use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

use crate::commands::solve::moves::{Heap, Move};
use crate::games::Game;
use crate::input::number;
use crate::input::sums::Summand;

pub(super) enum Board {
    Sum(Vec<Summand>, Play),
    Mum(mexlab_mum::Game, Vec<BigUint>),
}

fn any_option(index: usize, summand: &Summand, monitor: &dyn Monitor) -> Result<Option<Step>> {
    let heap = summand.term().words()?;
    Ok(summand.game.rules.any_option(&heap, monitor)?.map(|option| Step::new(index, &heap, &option)))
}

/// The heaps that `step` leaves, if the rules allow it. Empty heaps need not be typed.
fn heaps_left(summand: &Summand, step: &Step, monitor: &dyn Monitor) -> Result<Option<Vec<Vec<BigUint>>>> {
    let typed = step.clone().without_empty_heaps().to;
    let heap = summand.term().words()?;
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
pub(super) fn drop_empty_heaps(sum: &mut Vec<Summand>, monitor: &dyn Monitor) {
    let is_empty = |summand: &Summand| matches!(&summand.heap[..], [size] if size.is_zero());
    sum.retain(|summand| !is_empty(summand) || any_option(0, summand, monitor) != Ok(None));
}

impl Board {
    pub(super) fn rules(&self) -> String {
        match self {
            Self::Sum(sum, play) => {
                let mut games: Vec<_> = sum.iter().map(|summand| summand.game.heading()).collect();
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

    fn game(&self, heap: usize) -> Option<&Game> {
        if let Self::Sum(sum, _) = self { Some(&sum[heap].game) } else { None }
    }

    pub(super) fn describe(&self, step: Step) -> Move {
        let game = self.game(step.term);
        Move::in_game(step, game)
    }

    /// How to type a move.
    pub(super) fn help(&self) -> String {
        let moves = match self {
            Self::Mum(..) => "'2 1' turns heap 2 into 1 token.",
            _ if self.heaps().iter().any(|heap| heap.len() > 1) => {
                "'1 3 5' turns heap 1 into (3, 5). For a split, list the\nnumbers of each part in turn."
            }
            _ => "'2 1' turns heap 2 into 1 token, '2 0' removes it,\nand '2 4 5' splits it into 4 and 5.",
        };
        format!("Type a heap's number and what you leave of it: {moves} Or type hint, help or quit.")
    }

    /// A line for each heap.
    pub(super) fn show(&self) -> String {
        let game = |i| self.game(i).map_or_else(String::new, |game| format!(" ({})", game.name));
        self.heaps()
            .iter()
            .enumerate()
            .map(|(i, heap)| format!("  heap {}: {}{}\n", i + 1, Heap::new(heap, self.game(i)), game(i)))
            .collect()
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
                let solution =
                    solve_terms(&sum.iter().map(Summand::term).collect::<Vec<_>>(), &options, monitor)?;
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
                let game = sum[step.term].game.clone();
                let Some(left) = heaps_left(&sum[step.term], step, monitor)? else {
                    bad_input!("the rules are: {}", game.words)
                };
                sum.splice(
                    step.term..=step.term,
                    left.into_iter().map(|heap| Summand { game: game.clone(), heap, written: None }),
                );
                drop_empty_heaps(sum, monitor);
            }
            Self::Mum(game, heaps) => match &step.clone().without_empty_heaps().to[..] {
                [to] => *heaps = game.play(heaps, step.term, &to[0])?,
                _ => bad_input!("a move leaves one heap, of at least 1 token"),
            },
        }
        Ok(())
    }

    pub(super) fn read_move(&self, line: &str) -> Result<Step> {
        let numbers = number::heaps(&[line.replace("->", " ").replace(['→', '+', ':', '(', ')'], " ")])?;
        let heaps = self.heaps();
        match numbers.split_first().map(|(i, left)| (i.to_usize(), left)) {
            Some((Some(i), left @ [_, ..])) if (1..=heaps.len()).contains(&i) => {
                let from = heaps[i - 1].clone();
                let part = |numbers: &[_]| {
                    self.game(i - 1)
                        .map_or_else(|| Ok(numbers.to_vec()), |game| game.position(numbers.to_vec()))
                };
                let mut to: Vec<_> = left.chunks(from.len()).map(part).collect::<Result<_>>()?;
                to.sort();
                Ok(Step { term: i - 1, from, to })
            }
            _ => bad_input!("give a heap's number, from 1 to {}, and what you leave of it", heaps.len()),
        }
    }
}
