//! Backward induction over all positions of k heaps, in a dense table.
//!
//! Positions are ranked in colex order, so that options come first. Fix all heaps but one, and the
//! positions form a *line*. A position's options are a window on each of its lines, so each line keeps
//! a count and a bit per value, and a position costs about k updates however many options it has.

use mexlab_core::{Monitor, Result, too_large};

use crate::board::{BIG, Board, REPORT_EVERY};
use crate::lines::Lines;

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
    cells: Vec<u16>,
    /// The values of the small positions before they merge, where a start differs from a move.
    unmerged: Vec<u16>,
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
    pub(crate) fn new(board: &Board, k: usize, monitor: &dyn Monitor, report: &dyn Fn(u64)) -> Result<Self> {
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

    /// The cell of the position at `rank` with heap `i` lowered to `to`.
    #[inline(always)]
    fn option(&self, places: &[usize], rank: usize, i: usize, to: usize) -> u16 {
        self.cells[self.option_rank(places, rank, i, to)]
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
        report: &dyn Fn(u64),
    ) -> Result<bool> {
        let mut places = vec![0; k];
        let mut through = Vec::new();
        let last = vec![self.limit - 1; k];
        let mut lines = Lines::new(self.rank(&last[1..]) + 1, words);
        (self.cells, self.unmerged) = (Vec::with_capacity(self.rank(&last) + 1), Vec::new());
        let has_synonyms = board.heaps.iter().any(|heap| heap.synonym.is_some());
        let mut reported = 0;
        loop {
            let is_unmerged_start =
                board.is_small(&places) && board.game.merges(false) && !board.game.merges(true);
            if !has_synonyms && !is_unmerged_start && places[0] < places[1] {
                self.find_lines(&places, &mut through);
                if self.fill_run(board, &mut places, &through, &mut lines).is_none() {
                    return Ok(false);
                }
            }
            self.find_lines(&places, &mut through);
            if self.fill_one(board, &places, &through, &mut lines).is_none() {
                return Ok(false);
            }
            if self.cells.len() - reported >= REPORT_EVERY {
                monitor.check()?;
                report((self.cells.len() - std::mem::replace(&mut reported, self.cells.len())) as u64);
            }
            if !advance(&mut places, self.limit) {
                return Ok(true);
            }
        }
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

    /// Values the next position, under any rules.
    #[inline]
    fn fill_one(
        &mut self,
        board: &Board,
        places: &[usize],
        through: &[(usize, usize)],
        lines: &mut Lines,
    ) -> Option<()> {
        let rank = self.cells.len();
        for &(i, line) in through {
            board.heaps[places[i]].lost().for_each(|to| lines.remove(line, self.option(places, rank, i, to)));
        }
        let merged = board.game.merges(false) && board.is_small(places);
        let mut value = 0;
        if !(merged && board.game.merges(true)) {
            let on_synonyms = |lines: &mut Lines, change: fn(&mut Lines, usize, u16)| {
                for &(i, line) in through {
                    let heap = &board.heaps[places[i]];
                    let chain = std::iter::successors(heap.synonym, |&place| board.heaps[place].synonym);
                    chain
                        .take_while(|&to| to >= heap.first)
                        .for_each(|to| change(lines, line, self.option(places, rank, i, to)));
                }
            };
            on_synonyms(lines, Lines::remove);
            value = board.value_of(places, lines.mex(through.iter().map(|&(_, line)| line))?);
            on_synonyms(lines, Lines::add);
            self.unmerged.extend(merged.then_some(value));
        }
        if merged {
            value = board.merged_cell(places);
        }
        self.cells.push(value);
        through.iter().for_each(|&(_, line)| lines.add(line, value));
        Some(())
    }

    /// Values the positions from `places` on whose smallest heap is below the next, when there are no synonyms.
    /// They share one line, and their others are neighbours, so the work on those goes in tight loops.
    #[inline]
    fn fill_run(
        &mut self,
        board: &Board,
        places: &mut [usize],
        through: &[(usize, usize)],
        lines: &mut Lines,
    ) -> Option<()> {
        let start = self.cells.len();
        let count = places[1];
        let (&(_, shared), others) = through.split_first()?;
        for &(i, line) in others {
            for to in board.heaps[places[i]].lost() {
                // While the smallest heap is at most `to`, the options are neighbours too. Then it is the second smallest.
                let first = self.option_rank(places, start, i, to);
                let low = count.min(to + 1);
                (line..)
                    .zip(&self.cells[first..first + low])
                    .for_each(|(line, &value)| lines.remove(line, value));
                (low..count).for_each(|place| {
                    lines
                        .remove(line + place, self.cells[first + to + self.step(1, place) - self.step(1, to)])
                });
            }
        }
        let merged = board.game.merges(false) && board.is_small(places);
        for (place, heap) in board.heaps[..count].iter().enumerate() {
            heap.lost().for_each(|to| lines.remove(shared, self.cells[start + to]));
            let value = match *others {
                _ if merged => board.merged_cell(places),
                // The usual numbers of lines get code without a loop.
                [(_, a)] => board.value_of(places, lines.mex([shared, a + place].into_iter())?),
                [(_, a), (_, b)] => {
                    board.value_of(places, lines.mex([shared, a + place, b + place].into_iter())?)
                }
                _ => board.value_of(
                    places,
                    lines.mex(others.iter().map(|&(_, line)| line + place).chain([shared]))?,
                ),
            };
            self.cells.push(value);
            lines.add(shared, value);
            places[0] += 1;
        }
        for &(_, line) in others {
            (line..).zip(&self.cells[start..]).for_each(|(line, &value)| lines.add(line, value));
        }
        Some(())
    }

    /// The value of the starting position at ascending `places` and their `rank`.
    #[inline(always)]
    pub(crate) fn value(&self, board: &Board, places: &[usize], rank: usize) -> u64 {
        if let [only] = *places {
            return board.lone.value(&board.units, board.heaps[only].size, board.heaps[only].element);
        }
        match *self.unmerged.get(rank).unwrap_or(&self.cells[rank]) {
            BIG => board.merged_value(places),
            value => value.into(),
        }
    }
}
