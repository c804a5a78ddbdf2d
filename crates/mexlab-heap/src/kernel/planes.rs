//! Distant exclusions, for a block of heaps at once, by byte planes.
//!
//! Byte n of plane j is the one-hot code of heap n's index if that lies in `8j..8j + 8`. A tap
//! with index g excludes, in plane j, the bytes of plane `j ^ (g >> 3)` at its distance, with bit
//! i moved to `i ^ (g & 7)`. The few heaps beyond the source planes are applied one by one.

use super::pairing::{Layer, Load, MAX_GAP, add_layers};
use super::{NO_INDEX, Planes, STEP, Tap};
use crate::bitset::members;
use crate::simd::{Aligned, LANES, Simd};

/// The span of distances that share planes.
const CLUSTER_SPAN: usize = 40 << 10;
/// The bytes that all layers of one plane of a cluster may take. With more, the cache misses cost
/// what the layers save, so only the narrow clusters of the serial path get any.
const LAYER_BYTES: usize = 12 << 10;
/// The values of `g & 7` in Gray order: one swap of bits leads from each to the next (Horner's rule).
const GRAY: [u8; 8] = [4, 5, 7, 6, 2, 3, 1, 0];

/// The loads that make one target plane.
#[derive(Default)]
struct Pass {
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
    /// Each tap's offset in the window, ascending, and its index.
    taps: Vec<(u32, u8)>,
    /// For each vector of the window, how many of `taps` lie before it.
    taps_before: Vec<u32>,
    loads: Vec<Load>,
    layers: Vec<Layer>,
    passes: Vec<Pass>,
    /// A row of `row` bytes for each layer of each source plane.
    rows: Aligned,
    row: usize,
    /// Where the window ends in each row, or 0 if it must be built afresh.
    end: usize,
}

impl Cluster {
    fn new(taps: &[Tap], block: usize) -> Self {
        let (nearest, farthest) = (taps[0].distance, taps[taps.len() - 1].distance);
        let span = farthest - nearest;
        let taps: Vec<_> =
            taps.iter().rev().map(|tap| ((farthest - tap.distance) as u32, tap.index)).collect();
        let before = |vector| taps.partition_point(|&(offset, _)| (offset as usize) < vector * LANES) as u32;
        Self {
            nearest,
            span,
            taps_before: (0..=(span + block).div_ceil(LANES)).map(before).collect(),
            loads: taps
                .iter()
                .map(|&(offset, index)| Load { index, offset: offset as usize, layer: 0 })
                .collect(),
            taps,
            layers: Vec::new(),
            passes: Vec::new(),
            rows: Aligned::default(),
            // Room to slide by the span. An odd number of cache lines spreads the rows over the cache's sets.
            row: (MAX_GAP + 2 * span + 4 * block).next_multiple_of(2 * LANES) + LANES,
            end: 0,
        }
    }

    fn plan(&mut self, planes: Planes) {
        let pass = |target: usize| {
            let mut pass = Pass::default();
            for (group, low) in GRAY.into_iter().enumerate() {
                for load in self.loads.iter().filter(|load| load.index % 8 == low) {
                    let source = target ^ usize::from(load.index / 8);
                    let row = source * (1 + self.layers.len()) + load.layer;
                    pass.offsets
                        .extend((source < planes.sources).then_some((row * self.row + load.offset) as u32));
                }
                pass.ends[group] = pass.offsets.len();
            }
            pass
        };
        self.passes = (0..planes.targets).map(pass).collect();
    }

    /// Moves the window on by a block, to cover `indices`. Returns the rows from the window's start.
    #[inline(always)]
    fn slide<S: Simd>(&mut self, simd: S, indices: &[u8], sources: usize) -> (&[u8], &[Pass]) {
        let (depth, row) = (1 + self.layers.len(), self.row);
        let rows = self.rows.get(sources * depth * row);
        let home = MAX_GAP + self.span.next_multiple_of(LANES);
        let fresh = if self.end == 0 { indices } else { &indices[self.span..] };
        let block = indices.len() - self.span;
        if self.end + block > row {
            rows.chunks_mut(row)
                .for_each(|row| row.copy_within(self.end - home + MAX_GAP..self.end, MAX_GAP));
        }
        self.end = block + if self.end == 0 || self.end + block > row { home } else { self.end };
        let (start, aligned) = (self.end - fresh.len(), (self.end - fresh.len()) / LANES * LANES);
        for (plane, rows) in rows.chunks_mut(depth * row).enumerate() {
            let first = simd.splat(8 * plane as u8);
            simd.store(simd.one_hot(simd.xor(simd.load(fresh, 0), first)), rows, start);
            for (from, to) in fresh.as_rchunks().1.iter().zip(rows[start..self.end].as_rchunks_mut().1) {
                simd.write(simd.one_hot(simd.xor(simd.read(from), first)), to);
            }
            for (i, layer) in self.layers.iter().enumerate() {
                let (built, own) = rows.split_at_mut((i + 1) * row);
                let earlier = built[layer.earlier * row + aligned - layer.gap..].as_chunks().0;
                let later = built[layer.later * row + aligned..].as_chunks().0;
                for ((a, b), out) in earlier.iter().zip(later).zip(own[aligned..self.end].as_chunks_mut().0) {
                    simd.write(simd.or(simd.read(a), simd.read(b)), out);
                }
            }
        }
        (&rows[self.end - indices.len()..], &self.passes)
    }

    /// Applies the heap at `place` in the window, whose index is `source`, to the targets below `limit`.
    #[inline(always)]
    fn push(&self, place: usize, source: u8, block: usize, targets: &mut [u8], limit: usize) {
        let first = self.taps_before[place.saturating_sub(block) / LANES] as usize;
        for &(offset, index) in &self.taps[first..self.taps_before[place / LANES + 1] as usize] {
            let (heap, target) = (place.wrapping_sub(offset as usize), usize::from(source ^ index));
            // A miss ORs zero into some other byte: a branch here would be taken at random.
            let hits = (target < limit) & (heap < block);
            let at =
                std::hint::select_unpredictable(hits, (target / 8 * STEP).wrapping_add(heap), index.into());
            targets[at] |= u8::from(hits) << (target % 8);
        }
    }
}

pub(super) struct Clusters {
    clusters: Vec<Cluster>,
    block: usize,
    planes: Planes,
    paired: bool,
}

impl Clusters {
    /// `taps` are sorted by distance. They will be applied `block` heaps at a time.
    pub(super) fn new(taps: &[Tap], block: usize) -> Self {
        let runs = taps.chunk_by(|a, b| b.distance - a.distance <= CLUSTER_SPAN / 4);
        let clusters = runs.flat_map(|run| {
            let cluster = move |tap: &Tap| (tap.distance - run[0].distance) / CLUSTER_SPAN;
            run.chunk_by(move |a, b| cluster(a) == cluster(b))
        });
        let clusters = clusters.map(|taps| Cluster::new(taps, block)).collect();
        Self { clusters, block, planes: Planes { sources: 0, targets: 0 }, paired: false }
    }

    /// Prepares for a run of consecutive blocks. Only a `long` one repays the search for layers.
    pub(super) fn start(&mut self, planes: Planes, long: bool) {
        let pair = long && !self.paired;
        for cluster in &mut self.clusters {
            if pair {
                cluster.layers = add_layers(
                    &mut cluster.loads,
                    (LAYER_BYTES / (cluster.span + self.block)).saturating_sub(1),
                );
            }
            if pair || planes != self.planes {
                cluster.plan(planes);
            }
            cluster.end = 0;
        }
        (self.planes, self.paired) = (planes, self.paired || pair);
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
            for (pass, target) in
                passes.iter().zip(targets.chunks_mut(STEP)).filter(|(pass, _)| !pass.offsets.is_empty())
            {
                for tile in (0..block).step_by(N * LANES) {
                    apply::<S, N>(simd, pass, &rows[tile..], &mut target[tile..]);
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
