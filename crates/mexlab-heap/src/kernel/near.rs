//! The serial step: near exclusions, and the choice of each heap's candidate index.
//!
//! Here a set of indices is one 128-bit word per heap, so that a heap's candidate is a count of
//! trailing ones.

use super::{NO_INDEX, STEP, Tap};
use crate::simd::{Aligned, LANES, Simd, Task};

/// The heaps of one call. Taps nearer than this belong to this module.
pub(super) const BLOCK: usize = 256;
/// Taps at least this far away are applied to this many heaps at once.
const RUN: usize = 16;
/// Bytes in a set of indices.
const SET: usize = 16;

/// `1 << index`, and zero past the 128 indices of a set.
static ONE_HOT: [[u8; SET]; 256] = {
    let (mut table, mut index) = ([[0; SET]; 256], 0);
    while index < 8 * SET {
        table[index][index / 8] = 1 << (index % 8);
        index += 1;
    }
    table
};

pub(super) struct Near {
    /// Taps nearer than a run, farthest first so that the latest heap is needed last.
    serial: Vec<(u8, u8)>,
    /// The same for the taps of index 0, which can read the earlier heap's set as it is.
    plain: Vec<u8>,
    /// The other taps by index, as byte offsets into `history` from a block before the run.
    groups: Vec<(u8, Vec<usize>)>,
    /// The one-hot sets of the last block and this one.
    history: Aligned,
}

impl Near {
    /// `taps` are sorted by distance, and have indices below 128.
    pub(super) fn new(taps: &[Tap]) -> Self {
        let (serial, others) = taps.split_at(taps.partition_point(|tap| tap.distance < RUN));
        let serial = serial.iter().rev().map(|tap| ((RUN - tap.distance) as u8, tap.index));
        let mut others = others.to_vec();
        others.sort_by_key(|tap| tap.index);
        let offsets = |taps: &[Tap]| taps.iter().map(|tap| (BLOCK - tap.distance) * SET).collect();
        Self {
            serial: serial.clone().filter(|&(_, index)| index != 0).collect(),
            plain: serial.filter(|&(_, index)| index == 0).map(|(back, _)| back).collect(),
            groups: others
                .chunk_by(|a, b| a.index == b.index)
                .map(|taps| (taps[0].index, offsets(taps)))
                .collect(),
            history: Aligned::default(),
        }
    }
}

/// Fills `indices[at..at + BLOCK]`, given the exclusions of all distant taps as planes.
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
        let history = self.near.history.get(2 * BLOCK * SET);
        for (set, &index) in history.as_chunks_mut().0.iter_mut().zip(&self.indices[self.at - BLOCK..self.at])
        {
            *set = ONE_HOT[usize::from(index)];
        }
        let mut distant = [0; LANES * SET];
        for start in (0..BLOCK).step_by(RUN) {
            if start % LANES == 0 {
                transpose(simd, &self.excluded[start..], self.planes, &mut distant);
            }
            let mut excluded = [0; RUN * SET];
            exclude_run(simd, &self.near.groups, &history[start * SET..], &mut excluded);

            let at = self.at + start;
            let limit = if at < self.scalar_until { 0 } else { 8 * self.planes as u32 };
            // The indices of the last run and this one.
            let mut recent = [NO_INDEX; 2 * RUN];
            recent[..RUN].copy_from_slice(&self.indices[at - RUN..at]);
            let sets = &mut history.as_chunks_mut().0[BLOCK + start - RUN..][..2 * RUN];
            for i in 0..RUN {
                let mut set = excluded.as_chunks::<SET>().0[i];
                or_into(&mut set, &distant.as_chunks().0[4 * i + start % LANES / RUN]);
                for &(back, index) in &self.near.serial {
                    or_into(&mut set, &ONE_HOT[usize::from(recent[i + usize::from(back) % RUN] ^ index)]);
                }
                for &back in &self.near.plain {
                    or_into(&mut set, &sets[i + usize::from(back) % RUN]);
                }
                let least = u128::from_le_bytes(set).trailing_ones();
                recent[RUN + i] = if least < limit {
                    least as u8
                } else {
                    self.indices[at..at + RUN].copy_from_slice(&recent[RUN..]);
                    (self.scalar)(&self.indices[..at + i])
                };
                sets[RUN + i] = ONE_HOT[usize::from(recent[RUN + i])];
            }
            self.indices[at..at + RUN].copy_from_slice(&recent[RUN..]);
        }
    }
}

#[inline(always)]
fn or_into(set: &mut [u8; SET], other: &[u8; SET]) {
    for i in 0..SET {
        set[i] |= other[i];
    }
}

#[inline(always)]
fn exclude_run<S: Simd>(simd: S, groups: &[(u8, Vec<usize>)], history: &[u8], out: &mut [u8; RUN * SET]) {
    let (mut sums, mut frame) = ([simd.splat(0); RUN * SET / LANES], 0);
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
    for _ in 0..SET.ilog2() {
        let last = rows;
        for i in 0..SET / 2 {
            (rows[2 * i], rows[2 * i + 1]) = simd.zip(last[i], last[i + SET / 2]);
        }
    }
    for (row, out) in rows.iter().zip(out.as_chunks_mut().0) {
        simd.write(*row, out);
    }
}
