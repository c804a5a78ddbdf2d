//! Backward induction over all positions of k heaps, in a dense table.
//!
//! Positions are ranked in colex order, so that options come first. Fix all heaps but one, and the
//! positions form a *line*. A position's options are a window on each of its lines, so each line keeps
//! a count and a bit per value, and a position costs about k updates however many options it has.

use mexlab_core::{Monitor, Result, too_large};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::lone::Lone;
use crate::units::Units;
use crate::{Game, Reach, Synonyms};

/// Positions between reports to the monitor.
pub(crate) const REPORT_EVERY: usize = 1 << 16;

/// A legal heap, and its options as places among the legal heaps.
pub(crate) struct Heap {
    pub(crate) size: u64,
    pub(crate) element: u32,
    /// The options lie in `first..` up to the heap's own place.
    pub(crate) first: usize,
    /// The `first` of the heap before.
    first_before: usize,
    /// The nearest smaller heap with the same element, if that rules it out as an option.
    synonym: Option<usize>,
}

/// A game's legal heaps up to a size, and their values alone.
pub(crate) struct Board {
    pub(crate) game: Game,
    pub(crate) units: Units,
    pub(crate) heaps: Vec<Heap>,
    pub(crate) lone: Lone,
}

/// The number of multisets of `k` among `n` things.
pub(crate) fn multisets(n: f64, k: usize) -> f64 {
    (0..k).fold(1.0, |count, i| count * (n + i as f64) / (i + 1) as f64).round()
}

impl Board {
    pub(crate) fn new(game: &Game, max_heap: u64, monitor: &dyn Monitor) -> Result<Self> {
        let (units, mut heaps) = (Units::new(&game.algebra)?, Vec::<Heap>::new());
        let (order, mut latest, mut first) = (game.algebra.order(), vec![None; units.ranks.len()], 0);
        for (size, element) in units.heaps().take_while(|&(size, _)| size <= max_heap) {
            if heaps.len() % REPORT_EVERY == 0 {
                monitor.check()?;
            }
            let first_before = first;
            while game.reach == Reach::Bounded
                && heaps.get(first).is_some_and(|earlier| size - earlier.size >= order)
            {
                first += 1;
            }
            let synonym = latest[element as usize].replace(heaps.len());
            let synonym = synonym.filter(|&place| game.synonyms == Synonyms::Exclude && place >= first);
            heaps.push(Heap { size, element, first, first_before, synonym });
        }
        Ok(Self { lone: Lone::new(game, &units, max_heap, monitor)?, game: game.clone(), units, heaps })
    }

    /// Whether the heaps at these ascending places are all below the order.
    #[inline]
    fn is_small(&self, places: &[usize]) -> bool {
        places[places.len() - 1] < self.units.list.len()
    }

    /// The value of the heap that small heaps merge into, saturated. This is the solver's only use of a product.
    #[inline]
    fn merged_value(&self, places: &[usize]) -> u64 {
        let mut sizes = places.iter().map(|&place| self.heaps[place].size);
        if self.game.algebra.is_field() {
            let product = sizes.fold(1, |product, size| self.units.multiply(product, size as u32));
            return self.lone.value(&self.units, product.into(), product);
        }
        match sizes.clone().try_fold(1u64, u64::checked_mul) {
            Some(heap) => self.lone.value(&self.units, heap, self.units.divide(heap).1),
            None => self
                .lone
                .big_value(&self.units, &sizes.by_ref().map(BigUint::from).product())
                .to_u64()
                .unwrap_or(u64::MAX),
        }
    }
}

/// Moves ascending `places` below `limit` to the next multiset in colex order.
/// Returns the last place that changed, or `None` at the end.
#[inline]
pub(crate) fn advance(places: &mut [usize], limit: usize) -> Option<usize> {
    let last = places.len() - 1;
    let i = (0..last).find(|&i| places[i] < places[i + 1]).unwrap_or(last);
    places[i] += 1;
    (0..i).for_each(|j| places[j] = 0);
    (places[last] < limit).then_some(i)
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

const BIG: u16 = u16::MAX;

/// The state of every line.
struct Lines {
    /// Words of bits per line. Larger values are not tracked.
    words: usize,
    bits: Vec<u64>,
    counts: Vec<u16>,
}

impl Lines {
    #[inline(always)]
    fn add(&mut self, line: usize, value: u16) {
        if usize::from(value) < 64 * self.words {
            let at = 64 * self.words * line + usize::from(value);
            self.counts[at] += 1;
            self.bits[at / 64] |= 1 << (at % 64);
        }
    }

    #[inline(always)]
    fn remove(&mut self, line: usize, value: u16) {
        if usize::from(value) < 64 * self.words {
            let at = 64 * self.words * line + usize::from(value);
            self.counts[at] -= 1;
            self.bits[at / 64] ^= u64::from(self.counts[at] == 0) << (at % 64);
        }
    }
}

impl Table {
    /// The bytes that a table takes while it is solved, for `heaps` legal heaps and values below `values`.
    pub(crate) fn memory(heaps: f64, k: usize, values: f64) -> f64 {
        if k < 2 {
            0.0
        } else {
            2.0 * multisets(heaps, k) + multisets(heaps, k - 1) * (values / 64.0).ceil() * 136.0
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
            monitor.require_memory(
                Self::memory(limit as f64, k, 64.0 * words as f64),
                &what,
                "lower --heaps or --max-heap",
            )?;
            if limit >= BIG.into() || 64 * words >= BIG.into() {
                too_large!("{what} is too large: it may have at most {} legal heaps and values", BIG - 1);
            }
            for at in steps.len()..k * limit {
                steps.push(if at % limit == 0 { 0 } else { steps[at - 1] + steps[at - limit] });
            }
            table.steps.clone_from(&steps);
            // Fixed sizes let the compiler unroll the loops over the heaps.
            let done = match k {
                2 => table.fill(board, [0; 2], [0; 2], words, monitor, report),
                3 => table.fill(board, [0; 3], [0; 3], words, monitor, report),
                4 => table.fill(board, [0; 4], [0; 4], words, monitor, report),
                _ => table.fill(board, vec![0; k], vec![0; k], words, monitor, report),
            };
            if done? {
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
        let (mut rank, mut j) = (rank - self.step(i, places[i]), i);
        while j > 0 && places[j - 1] > to {
            rank += self.step(j, places[j - 1]) - self.step(j - 1, places[j - 1]);
            j -= 1;
        }
        self.cells[rank + self.step(j, to)]
    }

    /// Fills the table, unless a value needs more than `words` words of bits.
    fn fill<A>(
        &mut self,
        board: &Board,
        mut places: A,
        mut own_lines: A,
        words: usize,
        monitor: &dyn Monitor,
        report: &dyn Fn(u64),
    ) -> Result<bool>
    where
        A: AsMut<[usize]>,
    {
        let (places, own_lines) = (places.as_mut(), own_lines.as_mut());
        let (k, last) = (places.len(), vec![self.limit - 1; places.len()]);
        let line_count = self.rank(&last[1..]) + 1;
        let mut lines =
            Lines { words, bits: vec![0; line_count * words], counts: vec![0; line_count * words * 64] };
        (self.cells, self.unmerged) = (Vec::with_capacity(self.rank(&last) + 1), Vec::new());
        let (merges, merges_at_start) = (board.game.merges(false), board.game.merges(true));
        let has_synonyms = board.heaps.iter().any(|heap| heap.synonym.is_some());
        // Equal heaps share a line.
        let is_distinct = |places: &[usize], i: usize| i == 0 || places[i - 1] != places[i];
        for rank in 0.. {
            let mut line: usize = (1..k).map(|j| self.step(j - 1, places[j])).sum();
            for i in 0..k {
                if i > 0 {
                    line = line + self.step(i - 1, places[i - 1]) - self.step(i - 1, places[i]);
                }
                own_lines[i] = line;
                let heap = &board.heaps[places[i]];
                if is_distinct(places, i) {
                    (heap.first_before..heap.first)
                        .for_each(|to| lines.remove(line, self.option(places, rank, i, to)));
                }
            }
            let merged = merges && board.is_small(places);
            let mut value = 0;
            if !(merged && merges_at_start) {
                let on_synonyms = |lines: &mut Lines, change: fn(&mut Lines, usize, u16)| {
                    for i in (0..k).filter(|&i| has_synonyms && is_distinct(places, i)) {
                        let heap = &board.heaps[places[i]];
                        let chain = std::iter::successors(heap.synonym, |&place| board.heaps[place].synonym);
                        chain
                            .take_while(|&to| to >= heap.first)
                            .for_each(|to| change(lines, own_lines[i], self.option(places, rank, i, to)));
                    }
                };
                if has_synonyms {
                    on_synonyms(&mut lines, Lines::remove);
                }
                // From the top down and without a branch, since the word that holds the mex is unpredictable.
                let mex = (0..words).rev().fold(usize::MAX, |mex, word| {
                    let seen = own_lines.iter().fold(0, |seen, line| seen | lines.bits[line * words + word]);
                    std::hint::select_unpredictable(
                        seen == u64::MAX,
                        mex,
                        64 * word + seen.trailing_ones() as usize,
                    )
                });
                if has_synonyms {
                    on_synonyms(&mut lines, Lines::add);
                }
                let Ok(mex) = u16::try_from(mex) else { return Ok(false) };
                value = mex;
                if merged {
                    self.unmerged.push(value);
                }
            }
            if merged {
                value = board.merged_value(places).min(BIG.into()) as u16;
            }
            self.cells.push(value);
            (0..k).filter(|&i| is_distinct(places, i)).for_each(|i| lines.add(own_lines[i], value));
            if rank % REPORT_EVERY == REPORT_EVERY - 1 {
                monitor.check()?;
                report(REPORT_EVERY as u64);
            }
            if advance(places, self.limit).is_none() {
                break;
            }
        }
        Ok(true)
    }

    /// The value of the position at ascending `places` and their `rank`, at the start or after a move.
    #[inline]
    pub(crate) fn value(&self, board: &Board, places: &[usize], rank: usize, at_start: bool) -> u64 {
        if let [only] = *places {
            return board.lone.value(&board.units, board.heaps[only].size, board.heaps[only].element);
        }
        match self.unmerged.get(rank).filter(|_| at_start).unwrap_or(&self.cells[rank]) {
            &BIG => board.merged_value(places),
            &value => value.into(),
        }
    }
}
