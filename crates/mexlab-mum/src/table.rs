//! Backward induction over all positions of k heaps, in a dense table.
//!
//! Positions are ranked in colex order, so that options come first. Fix all heaps but one, and the
//! positions form a *line*. A position's options are a window on each of its lines, so each line keeps
//! a count and a bit per value, and a position costs about k updates however many options it has.
//!
//! The heaps are cut into bands. A *tile* is the positions whose two largest heaps lie in two given bands. Its lines stay
//! in the cache, and the tiles whose bands' numbers have one sum share no line, so threads fill those at once.

use std::ops::Range;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use bytemuck::zeroed_vec;
use mexlab_core::{Monitor, Result, too_large};
use rayon::prelude::*;

use crate::board::{BIG, Board, REPORT_EVERY};
use crate::lines::Lines;

/// The most heaps in a band, for positions of two heaps and of more.
const PAIR_BAND: usize = 512;
const BAND: usize = 16;
/// A smaller table is left to one thread.
const SHARED_CELLS: usize = 1 << 21;

/// The number of multisets of `k` among `n` things.
pub(crate) fn multisets(n: f64, k: usize) -> f64 {
    (0..k).fold(1.0, |count, i| count * (n + i as f64) / (i + 1) as f64).round()
}

/// Moves ascending `places` below `limit` to the next multiset in colex order.
/// Returns false at the end.
#[inline]
pub(crate) fn advance(places: &mut [usize], limit: usize) -> bool {
    let last = places.len() - 1;
    let i = (0..last).find(|&i| places[i] < places[i + 1]).unwrap_or(last);
    places[i] += 1;
    (0..i).for_each(|j| places[j] = 0);
    places[last] < limit
}

/// The values of all positions of k heaps.
pub(crate) struct Table {
    /// `steps[j * limit + x]` is what place x adds to a rank as the heap numbered j.
    steps: Vec<usize>,
    limit: usize,
    /// By rank, each position's value when a move reaches it. `BIG` stands for any that no mex reaches.
    cells: Vec<AtomicU16>,
    /// The values of the small positions before they merge, where a start differs from a move.
    unmerged: Vec<AtomicU16>,
}

impl Table {
    /// The bytes that a table takes while it is solved, for `heaps` legal heaps and values below `values`.
    pub(crate) fn memory(heaps: f64, k: usize, values: f64) -> f64 {
        if k < 2 {
            0.0
        } else {
            2.0 * multisets(heaps, k)
                + multisets(heaps, k - 1) * ((values / 64.0).ceil() * 136.0 + (values / 4096.0).ceil() * 8.0)
        }
    }

    /// Solves the positions of `k` heaps, and tells `report` of each batch of them.
    pub(crate) fn new(board: &Board, k: usize, monitor: &dyn Monitor, report: &(dyn Fn(u64) + Sync)) -> Result<Self> {
        let limit = board.heaps.len();
        let mut steps: Vec<_> = (0..if k < 2 { 0 } else { limit }).collect();
        let mut table = Self { steps: Vec::new(), limit, cells: Vec::new(), unmerged: Vec::new() };
        if k < 2 || limit == 0 {
            return Ok(table);
        }
        // Values seldom pass the number of units. When one does, the search starts again with more room.
        for words in (0..).map(|doublings| board.units.list.len().min(k * limit).div_ceil(64) << doublings) {
            let what = format!(
                "a search of {} positions of {k} heaps in {}",
                multisets(limit as f64, k),
                board.game.algebra
            );
            monitor.require_memory(Self::memory(limit as f64, k, 64.0 * words as f64), &what, "")?;
            if limit >= BIG.into() || 64 * words >= BIG.into() {
                too_large!("{what} is too large: it may have at most {} legal heaps and values", BIG - 1);
            }
            monitor.draw_memory(2.0 * multisets(limit as f64, k), &what)?;
            for at in steps.len()..k * limit {
                steps.push(if at % limit == 0 { 0 } else { steps[at - 1] + steps[at - limit] });
            }
            table.steps.clone_from(&steps);
            if table.fill(board, k, words, monitor, report)? {
                break;
            }
        }
        Ok(table)
    }

    #[inline(always)]
    fn step(&self, j: usize, place: usize) -> usize {
        self.steps[j * self.limit + place]
    }

    #[inline]
    pub(crate) fn rank(&self, places: &[usize]) -> usize {
        if let [only] = *places {
            only
        } else {
            places.iter().enumerate().map(|(j, &place)| self.step(j, place)).sum()
        }
    }

    #[inline(always)]
    fn cell(&self, rank: usize) -> u16 {
        self.cells[rank].load(Relaxed)
    }

    /// The cell of the position at `rank` with heap `i` lowered to `to`.
    #[inline(always)]
    fn option(&self, places: &[usize], rank: usize, i: usize, to: usize) -> u16 {
        self.cell(self.option_rank(places, rank, i, to))
    }

    #[inline(always)]
    fn option_rank(&self, places: &[usize], rank: usize, i: usize, to: usize) -> usize {
        let mut rank = rank - self.step(i, places[i]);
        let mut j = i;
        while j > 0 && places[j - 1] > to {
            rank += self.step(j, places[j - 1]) - self.step(j - 1, places[j - 1]);
            j -= 1;
        }
        rank + self.step(j, to)
    }

    /// Fills the table, unless a value needs more than `words` words of bits.
    fn fill(
        &mut self,
        board: &Board,
        k: usize,
        words: usize,
        monitor: &dyn Monitor,
        report: &(dyn Fn(u64) + Sync),
    ) -> Result<bool> {
        let count = |k: usize, limit: usize| limit.checked_sub(1).map_or(0, |last| self.rank(&vec![last; k]) + 1);
        let has_unmerged = board.game.merges(false) && !board.game.merges(true);
        let small = if has_unmerged { board.units.list.len().min(self.limit) } else { 0 };
        let lines = Lines::new(count(k - 1, self.limit), words);
        (self.cells, self.unmerged) = (zeroed_vec(count(k, self.limit)), zeroed_vec(count(k, small)));

        let width = self.limit.div_ceil(3).min(if k == 2 { PAIR_BAND } else { BAND });
        let bands = self.limit.div_ceil(width);
        let band = |number: usize| number * width..self.limit.min((number + 1) * width);
        let has_synonyms = board.heaps.iter().any(|heap| heap.synonym.is_some());
        let filler = Filler { table: self, board, lines: &lines, k, has_synonyms, monitor, report };
        for sum in 0..2 * bands - 1 {
            let tiles = (sum.saturating_sub(bands - 1)..sum / 2 + 1).into_par_iter().rev();
            let tiles = tiles.with_min_len(if self.cells.len() < SHARED_CELLS { bands } else { 1 }).with_max_len(1);
            let filled = tiles.map(|second| filler.fill_tile(band(second), band(sum - second)));
            if !filled.try_reduce(|| true, |a, b| Ok(a && b))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

/// Lists the lines through a position, each with the number of the heap that is free on it. Equal heaps share one.
    #[inline]
    fn find_lines(&self, places: &[usize], through: &mut Vec<(usize, usize)>) {
        let mut line: usize = (1..places.len()).map(|j| self.step(j - 1, places[j])).sum();
        through.clear();
        through.push((0, line));
        for i in (1..places.len()).filter(|&i| places[i - 1] != places[i]) {
            line = line + self.step(i - 1, places[i - 1]) - self.step(i - 1, places[i]);
            through.push((i, line));
        }
    }

    /// The value of the starting position at ascending `places` and their `rank`.
    #[inline(always)]
    pub(crate) fn value(&self, board: &Board, places: &[usize], rank: usize) -> u64 {
        if let [only] = *places {
            return board.lone.value(&board.units, board.heaps[only].size, board.heaps[only].element);
        }
        match self.unmerged.get(rank).unwrap_or(&self.cells[rank]).load(Relaxed) {
            BIG => board.merged_value(places),
            value => value.into(),
        }
    }
}

/// What the threads that fill a table share.
struct Filler<'a> {
    table: &'a Table,
    board: &'a Board,
    lines: &'a Lines,
    k: usize,
    has_synonyms: bool,
    monitor: &'a dyn Monitor,
    report: &'a (dyn Fn(u64) + Sync),
}

impl Filler<'_> {
    /// Values the positions whose two largest heaps are among `seconds` and `largest`. Tells whether all values fit the lines.
    fn fill_tile(&self, seconds: Range<usize>, largest: Range<usize>) -> Result<bool> {
        let Self { table, board, k, .. } = *self;
        let mut places = vec![0; k];
        let mut through = Vec::new();
        let mut unreported = 0;
        for last in largest {
            let end = seconds.end.min(last + 1);
            places.fill(0);
            places[k - 2..].copy_from_slice(&[seconds.start, last]);
            let mut rank = table.rank(&places);
            let mut more = true;
            while more {
                let is_unmerged_start = rank < table.unmerged.len();
                let run_end = places[1].min(end);
                let is_run = !self.has_synonyms && !is_unmerged_start && places[0] < run_end;
                let count = if is_run { run_end - places[0] } else { 1 };
                table.find_lines(&places, &mut through);
                let filled = match is_run {
                    true => fill_run(table, board, self.lines, &mut places, rank..rank + count, &through),
                    false => self.fill_one(&places, rank, &through),
                };
                if filled.is_none() {
                    return Ok(false);
                }
                rank += count;
                unreported += count;
                more = advance(&mut places[..k - 1], end);
                if unreported >= REPORT_EVERY {
                    self.monitor.check()?;
                    (self.report)(std::mem::take(&mut unreported) as u64);
                }
            }
        }
        (self.report)(unreported as u64);
        self.monitor.check().map(|()| true)
    }

    /// Values one position, under any rules.
    #[inline]
    fn fill_one(&self, places: &[usize], rank: usize, through: &[(usize, usize)]) -> Option<()> {
        let Self { table, board, lines, .. } = *self;
        for &(i, line) in through {
            board.heaps[places[i]].lost().for_each(|to| lines.remove(line, table.option(places, rank, i, to)));
        }
        let merged = board.game.merges(false) && board.is_small(places);
        let mut value = 0;
        if !(merged && board.game.merges(true)) {
            let on_synonyms = |change: fn(&Lines, usize, u16)| {
                for &(i, line) in through {
                    let heap = &board.heaps[places[i]];
                    let chain = std::iter::successors(heap.synonym, |&place| board.heaps[place].synonym);
                    chain.take_while(|&to| to >= heap.first).for_each(|to| change(lines, line, table.option(places, rank, i, to)));
                }
            };
            on_synonyms(Lines::remove);
            value = board.value_of(places, lines.mex(through.iter().map(|&(_, line)| line))?);
            on_synonyms(Lines::add);
        }
        if merged {
            table.unmerged.get(rank).inspect(|unmerged| unmerged.store(value, Relaxed));
            value = board.merged_cell(places);
        }
        table.cells[rank].store(value, Relaxed);
        through.iter().for_each(|&(_, line)| lines.add(line, value));
        Some(())
    }
}

/// Values the positions at `ranks`, from `places` on, whose smallest heap is below the next, when there are no synonyms.
/// They share one line, and their others are neighbours, so the work on those goes in tight loops. It leaves `places` at the last.
#[inline(never)]
fn fill_run(table: &Table, board: &Board, lines: &Lines, places: &mut [usize], ranks: Range<usize>, through: &[(usize, usize)]) -> Option<()> {
    let (&(_, shared), others) = through.split_first()?;
    let run = places[0]..places[0] + ranks.len();
    // The rank that the smallest heap adds its place to.
    let start = ranks.start - run.start;
    places[0] = 0;
    for &(i, line) in others {
        for to in board.heaps[places[i]].lost() {
            // While the smallest heap is at most `to`, the options are neighbours too. Then it is the second smallest.
            let first = table.option_rank(places, start, i, to);
            let middle = (to + 1).clamp(run.start, run.end);
            let neighbours = table.cells[first + run.start..first + middle].iter();
            (line..).zip(neighbours).for_each(|(line, value)| lines.remove(line, value.load(Relaxed)));
            let column = (middle..run.end).map(|place| table.cell(first + to + table.step(1, place) - table.step(1, to)));
            (line + middle - run.start..).zip(column).for_each(|(line, value)| lines.remove(line, value));
        }
    }
    let merged = board.game.merges(false) && board.is_small(places);
    let cells = &table.cells[ranks];
    for (step, (heap, cell)) in board.heaps[run.clone()].iter().zip(cells).enumerate() {
        places[0] = run.start + step;
        heap.lost().for_each(|to| lines.remove(shared, table.cell(start + to)));
        let value = match *others {
            _ if merged => board.merged_cell(places),
            // The usual numbers of lines get code without a loop.
            [(_, a)] => board.value_of(places, lines.mex([shared, a + step].into_iter())?),
            [(_, a), (_, b)] => board.value_of(places, lines.mex([shared, a + step, b + step].into_iter())?),
            _ => board.value_of(places, lines.mex(others.iter().map(|&(_, line)| line + step).chain([shared]))?),
        };
        cell.store(value, Relaxed);
        lines.add(shared, value);
    }
    for &(_, line) in others {
        (line..).zip(cells).for_each(|(line, value)| lines.add(line, value.load(Relaxed)));
    }
    Some(())
}
