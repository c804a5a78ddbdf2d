//! Distant exclusions, for a block of heaps at once, from stored source planes.
//!
//! Byte n of plane j is the one-hot code of heap n's index if that lies in `8j..8j + 8`. A tap
//! with index g excludes, in plane j, the bytes of plane `j ^ (g >> 3)` at its distance, with bit
//! i moved to `i ^ (g & 7)`. The few heaps beyond the source planes are applied one by one.

use super::band::{LAYER, ROW};
use super::{NO_INDEX, Planes, Tap};
use crate::bitset::members;
use crate::simd::{Aligned, LANES, Simd};

/// The span of distances that share planes.
const CLUSTER_SPAN: usize = 40 << 10;
/// The values of `g & 7` in Gray order: one swap of bits leads from each to the next (Horner's rule).
const GRAY: [u8; 8] = [4, 5, 7, 6, 2, 3, 1, 0];

/// The loads that make one plane of a layer.
#[derive(Default)]
struct Pass {
    /// Where the plane starts in the sums.
    target: usize,
    /// Byte offsets from the window's start, in the order of `GRAY`.
    offsets: Vec<u32>,
    /// Where each group ends.
    ends: [usize; 8],
}

/// Taps at similar distances, and a sliding window of the planes that they read.
struct Cluster {
    nearest: usize,
    /// The farthest tap's distance less the nearest's.
    span: usize,
    /// Each tap's offset in the window, ascending, its index and its layer.
    taps: Vec<(u32, u8, usize)>,
    /// For each vector of the window, how many of `taps` lie before it.
    taps_before: Vec<u32>,
    passes: Vec<Pass>,
    /// A row of `row` bytes for each source plane.
    rows: Aligned,
    row: usize,
    /// Where the window ends in each row, or 0 if it must be built afresh.
    end: usize,
}

impl Cluster {
    fn new(taps: &[(Tap, usize)], block: usize) -> Self {
        let (nearest, farthest) = (taps[0].0.distance, taps[taps.len() - 1].0.distance);
        let span = farthest - nearest;
        let taps: Vec<_> = taps
            .iter()
            .rev()
            .map(|&(tap, layer)| ((farthest - tap.distance) as u32, tap.index, layer))
            .collect();
        let before = |vector| taps.partition_point(|&(offset, ..)| (offset as usize) < vector * LANES) as u32;
        Self {
            nearest,
            span,
            taps_before: (0..=(span + block).div_ceil(LANES)).map(before).collect(),
            taps,
            passes: Vec::new(),
            rows: Aligned::default(),
            // Room to slide by the span. An odd number of cache lines spreads the rows over the cache's sets.
            row: (2 * span + 4 * block).next_multiple_of(2 * LANES) + LANES,
            end: 0,
        }
    }

    fn plan(&mut self, planes: Planes) {
        let mut taps = self.taps.clone();
        taps.sort_by_key(|&(.., layer)| layer);
        let pass = |taps: &[(u32, u8, usize)], target: usize| {
            let mut pass = Pass { target: taps[0].2 * LAYER + target * ROW, ..Pass::default() };
            for (group, low) in GRAY.into_iter().enumerate() {
                for &(offset, index, _) in taps.iter().filter(|(_, index, _)| index % 8 == low) {
                    let source = target ^ usize::from(index / 8);
                    pass.offsets
                        .extend((source < planes.sources).then_some((source * self.row) as u32 + offset));
                }
                pass.ends[group] = pass.offsets.len();
            }
            pass
        };
        let passes = (0..planes.targets)
            .flat_map(|target| taps.chunk_by(|a, b| a.2 == b.2).map(move |taps| pass(taps, target)));
        self.passes = passes.filter(|pass| !pass.offsets.is_empty()).collect();
    }

    /// Moves the window on by a block, to cover `indices`. Returns the rows from the window's start.
    #[inline(always)]
    fn slide<S: Simd>(&mut self, simd: S, indices: &[u8], sources: usize) -> (&[u8], &[Pass]) {
        let (row, home) = (self.row, self.span.next_multiple_of(LANES));
        let rows = self.rows.get(sources * row);
        let fresh = if self.end == 0 { indices } else { &indices[self.span..] };
        let block = indices.len() - self.span;
        if self.end + block > row {
            rows.chunks_mut(row).for_each(|row| row.copy_within(self.end - home..self.end, 0));
        }
        self.end = block + if self.end == 0 || self.end + block > row { home } else { self.end };
        let start = self.end - fresh.len();
        for (plane, row) in rows.chunks_mut(row).enumerate() {
            let first = simd.splat(8 * plane as u8);
            simd.store(simd.one_hot(simd.xor(simd.load(fresh, 0), first)), row, start);
            for (from, to) in fresh.as_rchunks().1.iter().zip(row[start..self.end].as_rchunks_mut().1) {
                simd.write(simd.one_hot(simd.xor(simd.read(from), first)), to);
            }
        }
        (&rows[self.end - indices.len()..], &self.passes)
    }

    /// Applies the heap at `place` in the window, whose index is `source`, to the targets below `limit`.
    #[inline(always)]
    fn push(&self, place: usize, source: u8, block: usize, targets: &mut [u8], limit: usize) {
        let first = self.taps_before[place.saturating_sub(block) / LANES] as usize;
        for &(offset, index, layer) in &self.taps[first..self.taps_before[place / LANES + 1] as usize] {
            let (heap, target) = (place.wrapping_sub(offset as usize), usize::from(source ^ index));
            // A miss ORs zero into some other byte: a branch here would be taken at random.
            let hits = (target < limit) & (heap < block);
            let at = std::hint::select_unpredictable(
                hits,
                (layer * LAYER + target / 8 * ROW).wrapping_add(heap),
                index.into(),
            );
            targets[at] |= u8::from(hits) << (target % 8);
        }
    }
}

pub(super) struct Clusters {
    clusters: Vec<Cluster>,
    block: usize,
    planes: Planes,
}

impl Clusters {
    /// `taps` are sorted by distance, each with its layer. They will be applied `block` heaps at a time.
    pub(super) fn new(taps: &[(Tap, usize)], block: usize) -> Self {
        let runs = taps.chunk_by(|a, b| b.0.distance - a.0.distance <= CLUSTER_SPAN / 4);
        let clusters = runs.flat_map(|run| {
            let cluster = move |(tap, _): &(Tap, usize)| (tap.distance - run[0].0.distance) / CLUSTER_SPAN;
            run.chunk_by(move |a, b| cluster(a) == cluster(b))
        });
        let clusters = clusters.map(|taps| Cluster::new(taps, block)).collect();
        Self { clusters, block, planes: Planes { sources: 0, targets: 0 } }
    }

    /// Prepares for a run of consecutive blocks.
    pub(super) fn start(&mut self, planes: Planes) {
        for cluster in &mut self.clusters {
            if planes != self.planes {
                cluster.plan(planes);
            }
            cluster.end = 0;
        }
        self.planes = planes;
    }

    /// ORs the exclusions of the block at `at` into the target planes.
    #[inline(always)]
    pub(super) fn exclude<S: Simd>(&mut self, simd: S, indices: &[u8], at: usize, targets: &mut [u8]) {
        match S::REGISTERS {
            4.. => self.tiled::<S, 4>(simd, indices, at, targets),
            _ => self.tiled::<S, 2>(simd, indices, at, targets),
        }
    }

    /// Works in tiles of N vectors, whose sums stay in registers.
    #[inline(always)]
    fn tiled<S: Simd, const N: usize>(&mut self, simd: S, indices: &[u8], at: usize, targets: &mut [u8]) {
        let Self { block, planes, .. } = *self;
        for cluster in &mut self.clusters {
            let window = &indices[at - cluster.nearest - cluster.span..][..cluster.span + block];
            let (rows, passes) = cluster.slide(simd, window, planes.sources);
            for pass in passes {
                for tile in (0..block).step_by(N * LANES) {
                    apply::<S, N>(simd, pass, &rows[tile..], &mut targets[pass.target + tile..]);
                }
            }
            // The last vector overlaps the one before, which does no harm.
            let (last, end) = (simd.splat(8 * planes.sources as u8 - 1), window.len() - LANES);
            for at in (0..end + LANES).step_by(LANES).map(|at| at.min(end)) {
                let indices = simd.load(window, at);
                let beyond = simd.gt(indices, last);
                if beyond != 0 {
                    for lane in members(&[beyond & !simd.eq(indices, simd.splat(NO_INDEX))]) {
                        cluster.push(at + lane, window[at + lane], block, targets, 8 * planes.targets);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn apply<S: Simd, const N: usize>(simd: S, pass: &Pass, rows: &[u8], target: &mut [u8]) {
    let (mut sums, mut start) = ([simd.splat(0); N], 0);
    for (group, &end) in pass.ends.iter().enumerate() {
        if start > 0 {
            simd.xor_bits(&mut sums, GRAY[group - 1] ^ GRAY[group]);
        }
        for &offset in &pass.offsets[start..end] {
            simd.accumulate(&mut sums, rows, offset as usize);
        }
        start = end;
    }
    simd.accumulate(&mut sums, target, 0);
    for (sum, out) in sums.iter().zip(target.as_chunks_mut().0) {
        simd.write(*sum, out);
    }
}
