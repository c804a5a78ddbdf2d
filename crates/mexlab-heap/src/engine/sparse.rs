//! The sparse-space method where the kernel cannot run: rare heaps come often, or values are large.
//!
//! The splits with a rare part mark the common values. Each rare value that is left is then searched
//! for among all splits, 32 at a time. Splits into two heaps before a block are independent of it, so
//! threads do them for the whole block, and a short serial step adds the others.

use std::ops::Range;

use mexlab_core::Result;
use rayon::prelude::*;

use super::round::{CALM_HEAPS, Method, Request, Status};
use crate::mask::Mask;
use crate::rules::Ruleset;
use crate::simd::{LANES, Level, Simd, Task};
use crate::store::Store;

/// Heaps per block. The serial step costs about this many marks a heap.
const BLOCK: usize = 64;
/// Unmarked values that are settled ahead of the serial step, which may exclude the first few.
const SURVIVORS: usize = 2;
/// Values must stay below this, so that a block's worth of growth still fits 16 bits.
const MAX_VALUE: u32 = 1 << 14;
/// Values in a vector.
const WORDS: usize = LANES / 2;

pub(super) struct Sparse {
    rules: Ruleset,
    level: Level,
    values: Vec<u16>,
    /// The values again, from the end backwards, so that both parts of a split are read forwards.
    reversed: Vec<u16>,
    top: u16,
    mask: Mask,
    rare: Vec<(usize, u32)>,
}

/// What the splits into heaps before the block exclude for one heap.
struct Marks {
    heap: usize,
    seen: Vec<bool>,
    /// Below this value, `seen` is exact for those splits.
    settled: usize,
    /// For each place that splits: the tokens left, and the smaller parts not yet marked.
    unmarked: Vec<(usize, Range<usize>)>,
}

impl Sparse {
    /// A solver that continues `store`, unless its values are too large.
    pub(super) fn new(rules: Ruleset, mask: Mask, store: &Store, level: Level) -> Option<Self> {
        let len = store.len();
        if store.wide_values(0..len).iter().any(|&value| value >= MAX_VALUE) {
            return None;
        }
        let mut sparse =
            Self { rules, level, values: Vec::new(), reversed: Vec::new(), top: 0, mask, rare: Vec::new() };
        store.iter(0..len).for_each(|value| sparse.push(value as u16));
        Some(sparse)
    }

    fn is_stuck(&self) -> bool {
        u32::from(self.top) >= MAX_VALUE
    }

    fn push(&mut self, value: u16) {
        let heap = self.values.len();
        if heap == self.reversed.len() {
            self.reversed = [vec![0; heap + BLOCK], std::mem::take(&mut self.reversed)].concat();
        }
        let end = self.reversed.len();
        self.reversed[end - 1 - heap] = value;
        self.values.push(value);
        self.top = self.top.max(value);
        self.rare.extend((heap > 0 && self.mask.is_rare(value.into(), heap)).then_some((heap, value.into())));
    }

    /// For each place that splits: the tokens left, and the smaller parts whose partner is before `block`.
    fn earlier_splits(
        rules: &Ruleset,
        heap: usize,
        block: usize,
    ) -> impl Iterator<Item = (usize, Range<usize>)> {
        let places =
            rules.places.iter().filter(move |&&(place, digit)| digit.splits(2) && place < heap as u64);
        places.map(move |&(place, digit)| {
            let rest = heap - place as usize;
            let end = (rest - digit.gap() as usize) / 2 + 1;
            (rest, (rest + 1).saturating_sub(block).clamp(1, end)..end)
        })
    }

    fn mark(&self, seen: &mut [bool], rest: usize, parts: Range<usize>) {
        if !parts.is_empty() {
            let partners = &self.reversed[self.reversed.len() - 1 - (rest - parts.start)..];
            self.values[parts].iter().zip(partners).for_each(|(a, b)| seen[usize::from(a ^ b)] = true);
        }
    }

    fn bound(&self) -> usize {
        (usize::from(self.top) + 1).next_power_of_two()
    }

    fn mark_earlier(&self, heap: usize) -> Marks {
        let mut marks = Marks { heap, seen: vec![false; self.bound()], settled: 0, unmarked: Vec::new() };
        for (rest, parts) in
            Self::earlier_splits(&self.rules, heap, self.values.len()).filter(|(_, parts)| !parts.is_empty())
        {
            let first = self.rare.partition_point(|&(part, _)| part < parts.start);
            let last = self.rare.partition_point(|&(part, _)| part <= rest - parts.start);
            for &(part, value) in &self.rare[first..last] {
                if 2 * part != rest || part < parts.end {
                    marks.seen[value as usize ^ usize::from(self.values[rest - part])] = true;
                }
            }
            // A sample of the other splits spares most searches.
            let sampled = parts.end.min(parts.start + self.bound());
            self.mark(&mut marks.seen, rest, parts.start..sampled);
            marks.unmarked.push((rest, sampled..parts.end));
        }
        for _ in 0..SURVIVORS {
            self.level.run(Settle { sparse: self, marks: &mut marks });
        }
        marks
    }

    fn finish(&self, block: usize, mut marks: Marks) -> u16 {
        let heap = marks.heap;
        marks.seen.resize(self.bound(), false);
        for (rest, earlier) in Self::earlier_splits(&self.rules, heap, block) {
            self.mark(&mut marks.seen, rest, 1..earlier.start);
        }
        for &(place, digit) in self.rules.places.iter().filter(|&&(place, _)| place <= heap as u64) {
            let value = |part| self.values[part as usize].into();
            digit.direct_values(heap as u64 - place, value, |value| marks.seen[value as usize] = true);
        }
        let settled = marks.settled.min(marks.seen.len());
        let least = marks.seen[..settled].iter().position(|&seen| !seen);
        least.unwrap_or_else(|| self.level.run(Settle { sparse: self, marks: &mut marks })) as u16
    }
}

impl Method for Sparse {
    /// It makes way for the kernel only between rounds.
    const MOST: usize = CALM_HEAPS;

    /// The next `count` values, or fewer if they outgrow the method.
    fn next(&mut self, Request { count, .. }: Request) -> Result<Vec<u32>> {
        let start = self.values.len();
        for block in (start..start + count).step_by(BLOCK) {
            // Small heaps are not worth handing to another thread.
            let heaps = (block..(block + BLOCK).min(start + count))
                .into_par_iter()
                .with_min_len(1 + (1 << 16) / (block + 1));
            let marks: Vec<_> = heaps.map(|heap| self.mark_earlier(heap)).collect();
            for marks in marks {
                if self.is_stuck() {
                    break;
                }
                let value = self.finish(block, marks);
                self.push(value);
            }
            if self.is_stuck() {
                break;
            }
        }
        Ok(self.values[start..].iter().map(|&value| value.into()).collect())
    }

    fn status(&self) -> Status {
        let recent = self.rare.iter().rev().take_while(|&&(heap, _)| heap + CALM_HEAPS >= self.values.len());
        if self.is_stuck() {
            Status::Stuck
        } else {
            Status::Sparse { mask: self.mask, recent_rare: recent.count() }
        }
    }
}

/// Settles values up to the next one that no split has, and returns that.
struct Settle<'a> {
    sparse: &'a Sparse,
    marks: &'a mut Marks,
}

impl Task for Settle<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> usize {
        let Self { sparse, marks } = self;
        'values: while let Some(skip) = marks.seen[marks.settled..].iter().position(|&seen| !seen) {
            let value = marks.settled + skip;
            marks.settled = value + 1;
            if !sparse.mask.is_rare(value as u32, marks.heap) {
                return value;
            }
            for (rest, parts) in marks.unmarked.iter().filter(|(_, parts)| !parts.is_empty()) {
                let partners =
                    &sparse.reversed[sparse.reversed.len() - 1 - (rest - parts.start)..][..parts.len()];
                if any_xor(simd, &sparse.values[parts.clone()], partners, value as u16) {
                    marks.seen[value] = true;
                    continue 'values;
                }
            }
            return value;
        }
        marks.settled = marks.seen.len();
        marks.settled
    }
}

/// Whether `a[i] ^ b[i]` is `value` for some i.
#[inline(always)]
fn any_xor<S: Simd>(simd: S, a: &[u16], b: &[u16], value: u16) -> bool {
    let (a, a_rest) = a.as_chunks::<{ 4 * WORDS }>();
    let (b, b_rest) = b.as_chunks::<{ 4 * WORDS }>();
    let wanted = simd.splat16(value);
    for (a, b) in a.iter().zip(b) {
        let a = bytemuck::cast_slice(a);
        let b = bytemuck::cast_slice(b);
        let mut any = false;
        for i in 0..4 {
            any |= simd.any_eq16(simd.xor(simd.load(a, i * LANES), wanted), simd.load(b, i * LANES));
        }
        if any {
            return true;
        }
    }
    a_rest.iter().zip(b_rest).fold(false, |any, (a, b)| any | (a ^ b == value))
}
