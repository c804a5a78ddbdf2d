//! The serial step: near exclusions, and the choice of each heap's candidate index.
//!
//! Here a set of indices is one 128-bit word per heap, so that a heap's candidate is a count of
//! trailing ones.

use super::planes::Tap;
use super::tuning::{NEAR_BLOCK as BLOCK, STEP};
use crate::simd::{Aligned, LANES, Simd, Task};

/// Taps at least this far away are applied to this many heaps at once.
const RUN: usize = 16;
/// Bytes in a set of indices.
const SET: usize = 16;
/// Sets in a vector.
const QUAD: usize = LANES / SET;

/// `1 << index`, and zero past the 128 indices of a set.
static ONE_HOT: [[u8; SET]; 256] = {
    let mut table = [[0; SET]; 256];
    let mut index = 0;
    while index < 8 * SET {
        table[index][index / 8] = 1 << (index % 8);
        index += 1;
    }
    table
};

pub(super) struct Near {
    /// For each index, what a heap that has it excludes at each distance, by the taps nearer than a run.
    pushes: Box<[Pushes; 256]>,
    /// The other taps by index, as byte offsets into `history` from a block before the run.
    groups: Vec<(u8, Vec<usize>)>,
    /// The one-hot sets of this step, and of the block before it.
    history: Aligned,
}

type Pushes = [[u8; SET]; RUN + QUAD];

impl Near {
    /// `taps` are sorted by distance, and have indices below 128.
    pub(super) fn new(taps: &[Tap]) -> Self {
        debug_assert!(taps.is_sorted() && taps.iter().all(|tap| tap.distance < BLOCK && !tap.is_large()));
        let (serial, others) = taps.split_at(taps.partition_point(|tap| tap.distance < RUN));
        let mut pushes = vec![Pushes::default(); 256];
        for tap in serial {
            for (index, pushed) in pushes[..8 * SET].iter_mut().enumerate() {
                let target = index ^ usize::from(tap.index);
                pushed[tap.distance][target / 8] |= 1 << (target % 8);
            }
        }
        let mut others = others.to_vec();
        others.sort_by_key(|tap| tap.index);
        // The nearest last, as their sets are the last to be known.
        let offsets = |taps: &[Tap]| taps.iter().rev().map(|tap| (BLOCK - tap.distance) * SET).collect();
        Self {
            pushes: pushes.try_into().expect("there is a row for each index"),
            groups: others
                .chunk_by(|a, b| a.index == b.index)
                .map(|taps| (taps[0].index, offsets(taps)))
                .collect(),
            history: Aligned::default(),
        }
    }
}

/// Fills `indices[at..at + BLOCK]`, given the exclusions of all distant taps as planes. The calls for
/// one step come in order, from `at` = `STEP`.
pub(super) struct Choose<'a, F> {
    pub(super) near: &'a mut Near,
    pub(super) indices: &'a mut [u8],
    pub(super) at: usize,
    pub(super) excluded: &'a [u8],
    pub(super) planes: usize,
    /// Heaps before this place in `indices` go to `scalar` in any case.
    pub(super) scalar_until: usize,
    /// Finds the candidate at the end of some indices, when the planes do not reach it.
    pub(super) scalar: F,
}

impl<F: FnMut(&[u8]) -> u8> Task for Choose<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) {
        debug_assert!(self.at >= STEP && self.at.is_multiple_of(BLOCK) && self.planes <= SET);
        let Near { pushes, groups, history } = self.near;
        let history = &mut history.get((BLOCK + STEP) * SET)[(self.at - STEP) * SET..];
        let before = &self.indices[self.at - BLOCK..self.at];
        if self.at == STEP {
            for (set, &index) in history.as_chunks_mut().0.iter_mut().zip(before) {
                *set = ONE_HOT[usize::from(index)];
            }
        }
        // What the heaps so far exclude in the next quads.
        let mut pushed = [simd.splat(0); RUN / QUAD];
        for quad in before[BLOCK - RUN..].as_chunks().0 {
            push(simd, pushes, *quad, &mut pushed);
        }
        let mut distant = [0; LANES * SET];
        for start in (0..BLOCK).step_by(RUN) {
            if start % LANES == 0 {
                transpose(simd, &self.excluded[start..], self.planes, &mut distant);
            }
            let mut excluded = [0; RUN * SET];
            exclude_run(simd, groups, &history[start * SET..], &mut excluded);
            let limit = if self.at + start < self.scalar_until { 0 } else { 8 * self.planes as u32 };
            for first in (0..RUN).step_by(QUAD) {
                let mut sets = [0; LANES];
                simd.write(simd.or(pushed[0], simd.load(&excluded, first * SET)), &mut sets);
                // In integer registers, as each heap waits for the one before.
                let at = self.at + start + first;
                let mut quad = [0; QUAD];
                let mut sets: [u128; QUAD] = bytemuck::cast(sets);
                for i in 0..QUAD {
                    let place = QUAD * (first + i) + start % LANES / RUN;
                    let least = (sets[i] | u128::from_le_bytes(distant.as_chunks().0[place])).trailing_ones();
                    quad[i] =
                        if least < limit { least as u8 } else { (self.scalar)(&self.indices[..at + i]) };
                    self.indices[at + i] = quad[i];
                    for later in i + 1..QUAD {
                        sets[later] |= u128::from_le_bytes(pushes[usize::from(quad[i])][later - i]);
                    }
                    history.as_chunks_mut().0[BLOCK + start + first + i] = ONE_HOT[usize::from(quad[i])];
                }
                push(simd, pushes, quad, &mut pushed);
            }
        }
    }
}

/// Moves `pushed` on past the heaps of `quad`, and adds what they exclude.
#[inline(always)]
fn push<S: Simd>(simd: S, pushes: &[Pushes; 256], quad: [u8; QUAD], pushed: &mut [S::V; RUN / QUAD]) {
    *pushed = [pushed[1], pushed[2], pushed[3], simd.splat(0)];
    for (i, index) in quad.into_iter().enumerate() {
        simd.accumulate(pushed, pushes[usize::from(index)].as_flattened(), (QUAD - i) * SET);
    }
}

#[inline(always)]
fn exclude_run<S: Simd>(simd: S, groups: &[(u8, Vec<usize>)], history: &[u8], out: &mut [u8; RUN * SET]) {
    let mut sums = [simd.splat(0); RUN * SET / LANES];
    let mut frame = 0;
    // By falling index, so that the last frame is mostly 0 and needs no turn.
    for (i, (index, offsets)) in groups.iter().rev().enumerate() {
        if i > 0 {
            turn(simd, &mut sums, frame ^ index);
        }
        frame = *index;
        for &offset in offsets {
            simd.accumulate(&mut sums, history, offset);
        }
    }
    turn(simd, &mut sums, frame);
    for (sum, out) in sums.iter().zip(out.as_chunks_mut().0) {
        simd.write(*sum, out);
    }
}

/// Moves member i of each set to `i ^ k`.
#[inline(always)]
fn turn<S: Simd, const N: usize>(simd: S, sets: &mut [S::V; N], k: u8) {
    simd.xor_bits(sets, k % 8);
    if k >= 8 {
        for vector in sets {
            *vector = simd.xor_bytes(*vector, k / 8);
        }
    }
}

/// Turns 64 heaps of planes into sets. The set of heap `16 * run + i` lands at place `4 * i + run`.
#[inline(always)]
fn transpose<S: Simd>(simd: S, excluded: &[u8], planes: usize, out: &mut [u8; LANES * SET]) {
    let mut rows = [simd.splat(0); SET];
    for (plane, row) in rows.iter_mut().enumerate() {
        if plane < planes {
            *row = simd.load(excluded, plane * STEP);
        }
    }
    simd.transpose(&mut rows);
    for (row, out) in rows.iter().zip(out.as_chunks_mut().0) {
        simd.write(*row, out);
    }
}
