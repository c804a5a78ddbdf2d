//! Solving one position, with heaps of any size.

use mexlab_core::nim::Move;
use mexlab_core::{ImpartialGame, Monitor, Outcome, Result, Solver, bad_input, too_large};
use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

use crate::board::Board;
use crate::lone::Lone;
use crate::table::Table;
use crate::units::{MAX_ORDER, Units};
use crate::{Game, Reach, Rules, Search};

/// The most winning moves, or options, that are listed.
pub const MAX_MOVES: usize = 1000;
/// Under the default rules, a search of more positions than this gives way to the theorem.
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
    /// The value of that position.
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
    /// The Sprague-Grundy value.
    pub grundy: BigUint,
    /// Whether the product is not 1, and no move on the unmerged heaps makes it 1.
    pub stranded: bool,
    /// The winning moves, at most [`MAX_MOVES`].
    pub winning_moves: Vec<Reply>,
    /// Whether there are others.
    pub more_moves: bool,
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
                State::Nim(self.lone.big_value(&self.units, heap).to_u32().unwrap_or(self.cap).min(self.cap))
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
    Table(Board, Table),
    Memo(Solver<'a, Shortcut<'a>>),
    Theorem,
}

impl Oracle<'_> {
    fn lone(&self) -> Option<(&Units, &Lone)> {
        match self {
            Self::Lone(units, lone) => Some((units, lone)),
            Self::Table(board, _) => Some((&board.units, &board.lone)),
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
            Self::Table(board, table) if heaps.len() > 1 => {
                let place =
                    |heap: &BigUint| board.heaps.partition_point(|legal| BigUint::from(legal.size) < *heap);
                let places: Vec<_> = heaps.iter().map(place).collect();
                table.value(board, &places, table.rank(&places)).into()
            }
            Self::Memo(solver) if heaps.len() > 1 => solver.value(&State::Heaps(heaps.into()))?.0.into(),
            _ => lone.big_value(units, &heaps[0]),
        };
        let mumber = value.to_usize().and_then(|rank| units.list.get(rank)).map(|&unit| unit.into());
        Ok((value, mumber))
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
        let may_cite = may_cite && *self == Self::new(self.algebra.clone(), Rules::default());
        // Tables of a field's units are slow to build.
        if may_cite && order > if self.algebra.is_field() { MAX_ORDER / 64 } else { MAX_ORDER } {
            return Ok(Oracle::Theorem);
        }
        let lone = || {
            Units::new(&self.algebra)
                .and_then(|units| Ok((Lone::new(self, &units, largest, monitor)?, units)))
        };
        if k == 1 {
            return lone().map(|(lone, units)| Oracle::Lone(units, lone));
        }
        let search = Search { game: self.clone(), heaps: vec![k], max_heap: largest };
        let sizes = heaps.iter().map(|heap| {
            Search { max_heap: heap.to_u64().unwrap_or(u64::MAX), ..search.clone() }.legal_heaps()
        });
        let reach = if self.reach == Reach::Bounded { order as f64 } else { f64::INFINITY };
        let options: f64 = sizes.clone().map(|size| size.min(reach)).sum();
        let memo_work = sizes.product::<f64>().min(search.size()) * options * LOOK_UP_COST;
        let fits =
            search.memory_needed() <= monitor.memory_limit() as f64 && search.legal_heaps() < u16::MAX.into();
        // Each smaller synonym of a heap is one more step.
        let synonyms =
            if self.reach == Reach::Any && !self.is_nim() { (largest / order / 2) as f64 } else { 0.0 };
        let table_work =
            if fits { search.size() * (1.0 + synonyms) * (k as f64 / 3.0) } else { f64::INFINITY };
        if may_cite && table_work.min(memo_work) > THEOREM_FROM {
            Ok(Oracle::Theorem)
        } else if memo_work < table_work && memo_work <= MAX_WORK {
            let (lone, units) = lone()?;
            Ok(Oracle::Memo(
                Solver::new(Shortcut { game: self, units, lone, cap: options as u32 + 1 })
                    .with_monitor(monitor),
            ))
        } else if fits {
            let board = Board::new(self, largest, monitor)?;
            let table = Table::new(&board, k, monitor, &|_| ())?;
            Ok(Oracle::Table(board, table))
        } else {
            too_large!(
                "a search of {:.2e} positions in {self} is too large, and the theorem covers only the default rules; choose smaller heaps",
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
        smaller.take_while(move |left| self.reach == Reach::Any || heap - left < order.into())
    }

    /// The moves that make the product 1, when it is not.
    fn repairs<'a>(&'a self, heaps: &'a [BigUint]) -> impl Iterator<Item = (usize, BigUint)> + 'a {
        let inverse = self.algebra.inverse(self.product(heaps)).filter(|&inverse| inverse != 1);
        heaps.iter().enumerate().zip(inverse.into_iter().cycle()).flat_map(|((i, heap), inverse)| {
            self.moves_to(heap, self.algebra.multiply(self.algebra.element(heap), inverse))
                .map(move |to| (i, to))
        })
    }

    /// Solves a position. Under the default rules only, one too large to search is solved by the theorem.
    pub fn solve(&self, given: &[BigUint], monitor: &dyn Monitor) -> Result<Solution> {
        let heaps = self.checked(given)?;
        let start = self.start(given);
        let oracle = self.oracle(&start, true, monitor)?;
        let (grundy, mumber) = oracle.value(self, &start)?;
        let candidates: Box<dyn Iterator<Item = (usize, BigUint)>> = match &oracle {
            _ if grundy.is_zero() => Box::new(std::iter::empty()),
            Oracle::Theorem => Box::new(self.repairs(&heaps)),
            // A lone heap may have too many moves to try. In Nim only the move to 1 wins.
            Oracle::Lone(..) if self.is_nim() => Box::new(std::iter::once((0, 1u32.into()))),
            Oracle::Lone(units, lone) if self.reach == Reach::Any => Box::new(
                lone.zero_ranks()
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
            basis: if matches!(oracle, Oracle::Theorem) { Basis::Theorem } else { Basis::Search },
            heaps,
            product,
            mumber,
            grundy,
            winning_moves,
            more_moves,
        })
    }

    /// The value and the mumber of a position, and its first [`MAX_MOVES`] options, by search alone.
    #[doc(hidden)]
    pub fn analyse(
        &self,
        given: &[BigUint],
        monitor: &dyn Monitor,
    ) -> Result<(BigUint, Option<u64>, Vec<Reply>)> {
        let heaps = self.checked(given)?;
        let start = self.start(given);
        let oracle = self.oracle(&start, false, monitor)?;
        let (grundy, mumber) = oracle.value(self, &start)?;
        let distinct = heaps.iter().enumerate().filter(|&(i, heap)| !heaps[..i].contains(heap));
        let moves = distinct.flat_map(|(i, heap)| self.moves(heap).map(move |to| (i, to))).take(MAX_MOVES);
        Ok((grundy, mumber, moves.map(|(i, to)| self.reply(&oracle, &heaps, i, to)).collect::<Result<_>>()?))
    }

    /// The heaps after the one numbered `i` moves to `to`, merged if the rules say so; or why it may not.
    pub fn play(&self, heaps: &[BigUint], i: usize, to: &BigUint) -> Result<Vec<BigUint>> {
        let Some(heap) = heaps.get(i).filter(|&heap| to < heap) else {
            bad_input!("a move must make a heap smaller")
        };
        let order = self.algebra.order();
        if self.reach == Reach::Bounded && heap - to >= order.into() {
            bad_input!("a move must remove fewer than {order} tokens");
        }
        if self.algebra.unit(to)? == self.algebra.element(heap) && self.synonyms == crate::Synonyms::Exclude {
            bad_input!("{to} is a synonym of {heap}: they stand for the same element");
        }
        let after = [&heaps[..i], std::slice::from_ref(to), &heaps[i + 1..]].concat();
        Ok(self.merged(&after, false).map_or(after, |merged| vec![merged]))
    }

    /// Some legal move, as a heap's number and its new size, unless the game is over.
    #[doc(hidden)]
    pub fn any_move(&self, heaps: &[BigUint]) -> Option<(usize, BigUint)> {
        // With one unit every smaller heap is a synonym, and there may be too many to try.
        let frozen = self.algebra.unit_count() == 1 && !self.is_nim();
        heaps.iter().enumerate().filter(|_| !frozen).find_map(|(i, heap)| Some((i, self.moves(heap).next()?)))
    }
}
