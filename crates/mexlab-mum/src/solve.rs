//! Solving one position, with heaps of any size.

use mexlab_core::nim::Move;
use mexlab_core::{ImpartialGame, Monitor, Outcome, Result, Solver, bad_input, too_large};
use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

use crate::board::Board;
use crate::lone::Lone;
use crate::table::Table;
use crate::units::{MAX_ORDER, Units};
use crate::{Fold, Game, Reach, Rules, Search};

/// The most winning moves, or options, that are listed.
pub const MAX_MOVES: usize = 1000;
/// A search of more positions than this gives way to a fold, or else to the theorem.
const THEOREM_FROM: f64 = 2e7;
/// A look-up of the memoised solver costs about as much as this many positions of a table.
const LOOK_UP_COST: f64 = 8.0;
/// The most work, in positions of a table, that the memoised solver is given.
const MAX_WORK: f64 = 2e9;

/// What an answer rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Basis {
    /// Backward induction from the rules.
    Search,
    /// The theorem that the mumber equals the product, for a position too large to search.
    Theorem,
    /// A search of a finite box, which proves that larger heaps have the values of smaller ones.
    Fold,
}

/// A move, and where it leads.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// The move.
    pub play: Move,
    /// The heaps after it, ascending.
    pub heaps: Vec<BigUint>,
    /// The heap that they then merge into, if they do.
    pub merged: Option<BigUint>,
    /// The value of that position, under the game's convention.
    pub grundy: BigUint,
    /// Its mumber.
    pub mumber: Option<u64>,
}

/// The solution of a position.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// The heaps that the moves refer to: as given, or the one that they merge into at the start.
    pub heaps: Vec<BigUint>,
    /// Who wins.
    pub outcome: Outcome,
    /// The product of the heaps' elements.
    pub product: u64,
    /// The least unit that is not the mumber of an option, if there is one.
    pub mumber: Option<u64>,
    /// The Sprague-Grundy value, or in misère play the misère value.
    pub grundy: BigUint,
    /// Whether the product is not 1, and no move on the unmerged heaps makes it 1.
    pub stranded: bool,
    /// The winning moves, at most [`MAX_MOVES`].
    pub winning_moves: Vec<Reply>,
    /// Whether there are others.
    pub more_moves: bool,
    /// The options, if they were asked for: at most one more than [`MAX_MOVES`].
    pub moves: Vec<Reply>,
    /// What the answer rests on.
    pub basis: Basis,
}

/// The rules, with each lone heap replaced by the nim-heap of its value, which keeps merged heaps small.
struct Shortcut<'a> {
    game: &'a Game,
    units: Units,
    lone: Lone,
    /// No mex reaches this, so larger values need not be told apart.
    cap: u32,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum State {
    Heaps(Vec<BigUint>),
    Nim(u32),
}

impl ImpartialGame for Shortcut<'_> {
    type Position = State;

    fn options(&self, state: &State) -> Result<Vec<State>> {
        let state_of = |heaps: Vec<BigUint>| match &heaps[..] {
            [heap] => {
                let value = self.lone.big_value(&self.units, heap).to_u32().unwrap_or(self.cap).min(self.cap);
                // In misère play the nim-heaps of 0 and 1 have each other's value.
                State::Nim(value ^ u32::from(self.game.is_misere() && value < 2))
            }
            _ => State::Heaps(heaps),
        };
        Ok(match state {
            State::Nim(size) => (0..*size).map(State::Nim).collect(),
            State::Heaps(heaps) => self.game.options(heaps)?.into_iter().map(state_of).collect(),
        })
    }

    fn size_of(&self, state: &State) -> usize {
        if let State::Heaps(heaps) = state { self.game.size_of(heaps) } else { size_of::<State>() }
    }
}

/// The way in which positions get their values.
enum Oracle<'a> {
    Lone(Units, Lone),
    /// With a fold, the table stands for heaps of every size.
    Table(Board, Table, Option<Fold>),
    Memo(Solver<'a, Shortcut<'a>>),
    Theorem,
}

impl Oracle<'_> {
    fn lone(&self) -> Option<(&Units, &Lone)> {
        match self {
            Self::Lone(units, lone) => Some((units, lone)),
            Self::Table(board, ..) => Some((&board.units, &board.lone)),
            Self::Memo(solver) => Some((&solver.game().units, &solver.game().lone)),
            Self::Theorem => None,
        }
    }

    /// The value and the mumber of ascending `heaps`, which are not to be merged.
    fn value(&self, game: &Game, heaps: &[BigUint]) -> Result<(BigUint, Option<u64>)> {
        let Some((units, lone)) = self.lone() else {
            let product = game.product(heaps);
            return Ok((game.algebra.units_below(product).into(), Some(product)));
        };
        let value = match self {
            Self::Table(board, table, fold) if heaps.len() > 1 => {
                let size = |heap: &BigUint| fold.map_or(heap.to_u64(), |fold| Some(fold.of(heap)));
                let place = |heap| board.heaps.partition_point(|legal| Some(legal.size) < size(heap));
                let mut places: Vec<_> = heaps.iter().map(place).collect();
                places.sort_unstable();
                table.value(board, &places, table.rank(&places)).into()
            }
            Self::Memo(solver) if heaps.len() > 1 => solver.value(&State::Heaps(heaps.into()))?.0.into(),
            _ => lone.big_value(units, &heaps[0]),
        };
        let mumber = value.to_usize().and_then(|rank| units.list.get(rank)).map(|&unit| unit.into());
        Ok((value, mumber.filter(|_| !game.is_misere())))
    }
}

impl Game {
    /// Chooses how to value ascending `heaps` and the positions below them.
    fn oracle<'a>(
        &'a self,
        heaps: &[BigUint],
        may_cite: bool,
        monitor: &'a dyn Monitor,
    ) -> Result<Oracle<'a>> {
        let order = self.algebra.order();
        let k = heaps.len();
        let largest = heaps[heaps.len() - 1].to_u64().unwrap_or(u64::MAX);
        let is_ring = self.algebra.is_polynomial() && !self.algebra.is_field();
        let is_covered = !is_ring && *self == Self::new(self.algebra.clone(), Rules::default());
        let may_cite = may_cite && is_covered;
        // Tables of a field's units are slow to build.
        if may_cite && order > if self.algebra.is_polynomial() { MAX_ORDER / 64 } else { MAX_ORDER } {
            return Ok(Oracle::Theorem);
        }
        let lone = || {
            Units::new(&self.algebra).and_then(|units| {
                Ok((Lone::new(self, &units, largest.max(self.largest_merged(largest, k)), monitor)?, units))
            })
        };
        if k == 1 {
            return lone().map(|(lone, units)| Oracle::Lone(units, lone));
        }
        let search = Search { game: self.clone(), heaps: vec![k], max_heap: largest };
        let sizes = heaps.iter().map(|heap| {
            Search { max_heap: heap.to_u64().unwrap_or(u64::MAX), ..search.clone() }.legal_heaps()
        });
        let reach = self.most_removed().map_or(f64::INFINITY, |most| most as f64 + 1.0);
        let options: f64 = sizes.clone().map(|size| size.min(reach)).sum();
        let memo_work = sizes.product::<f64>().min(search.size()) * options * LOOK_UP_COST;
        let fits =
            search.memory_needed() <= monitor.memory_limit() as f64 && search.legal_heaps() < u16::MAX.into();
        // Each smaller synonym of a heap is one more step.
        let synonyms =
            if self.reach == Reach::Any && !self.is_nim() { (largest / order / 2) as f64 } else { 0.0 };
        let table_work =
            if fits { search.size() * (1.0 + synonyms) * (k as f64 / 3.0) } else { f64::INFINITY };
        let table = |max_heap, fold| {
            let board = Board::new(self, max_heap, k, monitor)?;
            Table::new(&board, k, monitor, &|_| ()).map(|table| Oracle::Table(board, table, fold))
        };
        let is_slow = table_work.min(memo_work) > THEOREM_FROM;
        // A fold must be the quicker way, also where the theorem is the other.
        let most = if may_cite { THEOREM_FROM } else { table_work.min(memo_work).min(MAX_WORK) / 4.0 };
        let folds = is_slow && search.least_box().is_some_and(|least| least.size() <= most);
        if let Some(Ok(fold)) = folds.then(|| search.find_fold(&[], monitor)).transpose()? {
            table(fold.start + fold.period, Some(fold))
        } else if may_cite && is_slow {
            Ok(Oracle::Theorem)
        } else if memo_work < table_work && memo_work <= MAX_WORK {
            let (lone, units) = lone()?;
            Ok(Oracle::Memo(
                Solver::new(Shortcut { game: self, units, lone, cap: options as u32 + 1 })
                    .with_play(self.play)
                    .with_monitor(monitor),
            ))
        } else if fits {
            table(largest, None)
        } else {
            too_large!(
                "a search of {:.2e} positions in {self} is too large, no fold was found, and the theorem covers only the default rules; choose smaller heaps",
                search.size()
            )
        }
    }

    /// Checks `heaps`, and returns them as play starts, in their order.
    pub(crate) fn checked(&self, heaps: &[BigUint]) -> Result<Vec<BigUint>> {
        if heaps.is_empty() {
            bad_input!("a position needs at least 1 heap");
        }
        heaps.iter().try_for_each(|heap| self.algebra.unit(heap).map(drop))?;
        Ok(self.merged(heaps, true).map_or_else(|| heaps.to_vec(), |merged| vec![merged]))
    }

    fn reply(&self, oracle: &Oracle, heaps: &[BigUint], i: usize, to: BigUint) -> Result<Reply> {
        let after = Self::after(heaps, i, &to);
        let merged = self.merged(&after, false);
        let (grundy, mumber) = oracle.value(self, merged.as_ref().map_or(&after, std::slice::from_ref))?;
        Ok(Reply { play: Move::new(i, heaps[i].clone(), [to]), heaps: after, merged, grundy, mumber })
    }

    /// The heaps in reach of `heap` that stand for `element`, which is not its own, from the largest down.
    fn moves_to<'a>(&'a self, heap: &'a BigUint, element: u64) -> impl Iterator<Item = BigUint> + 'a {
        let order = self.algebra.order();
        let starts = std::iter::successors(Some(heap - heap % order), move |start| {
            (!start.is_zero()).then(|| start - order)
        });
        let smaller = starts
            .map(move |start| self.algebra.heap_in_block(&start, element))
            .filter(move |left| left < heap);
        smaller.take_while(move |left| self.most_removed().is_none_or(|most| heap - left <= most.into()))
    }

    /// The moves that make the product 1, when it is not.
    fn repairs<'a>(&'a self, heaps: &'a [BigUint]) -> impl Iterator<Item = (usize, BigUint)> + 'a {
        let inverse = self.algebra.inverse(self.product(heaps)).filter(|&inverse| inverse != 1);
        heaps.iter().enumerate().zip(inverse.into_iter().cycle()).flat_map(|((i, heap), inverse)| {
            self.moves_to(heap, self.algebra.multiply(self.algebra.element(heap), inverse))
                .map(move |to| (i, to))
        })
    }

    /// Solves a position. One too large to search is folded, or under the default rules solved by the theorem.
    pub fn solve(&self, given: &[BigUint], monitor: &dyn Monitor) -> Result<Solution> {
        self.solve_with(given, false, monitor)
    }

    /// The same `replies` from the position `given`, with their values in this game.
    pub fn revalue(&self, given: &[BigUint], replies: &[Reply], monitor: &dyn Monitor) -> Result<Vec<Reply>> {
        let heaps = self.checked(given)?;
        let oracle = self.oracle(&self.start(given), true, monitor)?;
        replies
            .iter()
            .map(|reply| self.reply(&oracle, &heaps, reply.play.heap, reply.play.to[0].clone()))
            .collect()
    }

    /// The first so many options of `heaps`, each once.
    fn replies(&self, oracle: &Oracle, heaps: &[BigUint], most: usize) -> Result<Vec<Reply>> {
        let distinct =
            heaps.iter().enumerate().filter(|&(i, heap)| !self.is_frozen() && !heaps[..i].contains(heap));
        let moves = distinct.flat_map(|(i, heap)| self.moves(heap).map(move |to| (i, to)));
        moves.take(most).map(|(i, to)| self.reply(oracle, heaps, i, to)).collect()
    }

    /// Whether no heap has a move. With one unit every smaller heap is a synonym, and there may be too many to try.
    fn is_frozen(&self) -> bool {
        self.algebra.unit_count() == 1 && self.synonyms == crate::Synonyms::Exclude
    }

    /// As [`solve`](Self::solve), perhaps with `all_moves`.
    pub fn solve_with(&self, given: &[BigUint], all_moves: bool, monitor: &dyn Monitor) -> Result<Solution> {
        let heaps = self.checked(given)?;
        let start = self.start(given);
        let oracle = self.oracle(&start, true, monitor)?;
        let (grundy, mumber) = oracle.value(self, &start)?;
        let candidates: Box<dyn Iterator<Item = (usize, BigUint)>> = match &oracle {
            _ if grundy.is_zero() || self.is_frozen() => Box::new(std::iter::empty()),
            Oracle::Theorem => Box::new(self.repairs(&heaps)),
            // A lone heap may have too many moves to try. In Nim only one to the least two heaps can win.
            Oracle::Lone(units, _) if self.is_nim() => {
                let least = units.heaps().take(2).map(|(to, _)| BigUint::from(to));
                Box::new(least.filter(|to| *to < heaps[0]).map(|to| (0, to)))
            }
            Oracle::Lone(units, lone) if self.reach == Reach::Any => Box::new(
                lone.zero_ranks()
                    .filter(|&rank| u64::from(units.list[rank]) != self.product(&heaps))
                    .flat_map(|rank| self.moves_to(&heaps[0], units.list[rank].into()))
                    .map(|to| (0, to)),
            ),
            _ => Box::new(
                heaps.iter().enumerate().flat_map(|(i, heap)| self.moves(heap).map(move |to| (i, to))),
            ),
        };
        let replies =
            candidates.map(|(i, to)| monitor.check().and_then(|()| self.reply(&oracle, &heaps, i, to)));
        let winning = replies.filter(|reply| reply.as_ref().map_or(true, |reply| reply.grundy.is_zero()));
        let mut winning_moves: Vec<_> = winning.take(MAX_MOVES + 1).collect::<Result<_>>()?;
        let more_moves = winning_moves.len() > MAX_MOVES;
        winning_moves.truncate(MAX_MOVES);
        let product = self.product(given);
        Ok(Solution {
            outcome: Outcome::of_zero(grundy.is_zero()),
            stranded: product != 1 && self.repairs(given).next().is_none(),
            basis: match oracle {
                Oracle::Theorem => Basis::Theorem,
                Oracle::Table(_, _, Some(_)) => Basis::Fold,
                _ => Basis::Search,
            },
            moves: self.replies(&oracle, &heaps, if all_moves { MAX_MOVES + 1 } else { 0 })?,
            heaps,
            product,
            mumber,
            grundy,
            winning_moves,
            more_moves,
        })
    }

    /// The value and the mumber of a position, and its first [`MAX_MOVES`] options, by search alone.
    pub fn analyse(
        &self,
        given: &[BigUint],
        monitor: &dyn Monitor,
    ) -> Result<(BigUint, Option<u64>, Vec<Reply>)> {
        let heaps = self.checked(given)?;
        let start = self.start(given);
        let oracle = self.oracle(&start, false, monitor)?;
        let (grundy, mumber) = oracle.value(self, &start)?;
        Ok((grundy, mumber, self.replies(&oracle, &heaps, MAX_MOVES)?))
    }

    /// The heaps after the one numbered `i` moves to `to`, merged if the rules say so; or why it may not.
    pub fn play(&self, heaps: &[BigUint], i: usize, to: &BigUint) -> Result<Vec<BigUint>> {
        let Some(heap) = heaps.get(i).filter(|&heap| to < heap) else {
            bad_input!("a move must make a heap smaller")
        };
        if let Some(most) = self.most_removed().filter(|&most| heap - to > most.into()) {
            bad_input!("a move must remove fewer than {} tokens", u128::from(most) + 1);
        }
        if self.algebra.unit(to)? == self.algebra.element(heap) && self.synonyms == crate::Synonyms::Exclude {
            bad_input!("{to} is a synonym of {heap}: they stand for the same element");
        }
        let after = [&heaps[..i], std::slice::from_ref(to), &heaps[i + 1..]].concat();
        Ok(self.merged(&after, false).map_or(after, |merged| vec![merged]))
    }

    /// Some legal move, as a heap's number and its new size, unless the game is over.
    pub fn any_move(&self, heaps: &[BigUint]) -> Option<(usize, BigUint)> {
        heaps
            .iter()
            .enumerate()
            .filter(|_| !self.is_frozen())
            .find_map(|(i, heap)| Some((i, self.moves(heap).next()?)))
    }
}
