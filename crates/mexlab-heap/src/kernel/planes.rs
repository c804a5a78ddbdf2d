//! Distant exclusions, for a block of heaps at once, by byte planes.
//!
//! Byte n of plane j is the one-hot code of heap n's index if that lies in `8j..8j + 8`. A tap
//! with index g excludes, in plane j, the bytes of plane `j ^ (g >> 3)` at its distance, with bit
//! i moved to `i ^ (g & 7)`. A source plane is built just before its use, so it stays in L1.

use super::{NO_INDEX, Tap};
use crate::simd::{Aligned, LANES, Simd, Task};

/// The planes that hold the indices 0 to 255.
const SOURCE_PLANES: usize = 32;
/// The span of distances that share a source plane. With a block it fills two thirds of a 32 KB L1 cache.
const CLUSTER_SPAN: usize = 20 << 10;

/// Taps of one index: where they read in the source plane.
struct Group {
    /// The bit permutation that takes the running sums from the last group's frame to this one's.
    turn: u8,
    offsets: Vec<u32>,
}

/// The taps that lead from a source plane to one target plane.
struct Pass {
    /// Source plane XOR target plane.
    plane: usize,
    groups: Vec<Group>,
    /// The permutation that takes the sums from the last group's frame to the target's.
    last_turn: u8,
}

/// Taps at similar distances.
struct Cluster {
    nearest: usize,
    farthest: usize,
    passes: Vec<Pass>,
}

impl Cluster {
    fn new(taps: &[Tap]) -> Self {
        let (nearest, farthest) = (taps[0].distance, taps[taps.len() - 1].distance);
        let pass = |plane: usize| {
            let (mut groups, mut frame) = (Vec::new(), 0);
            // In Gray order, one swap of bits leads from each group to the next (Horner's rule).
            for low in [4, 5, 7, 6, 2, 3, 1, 0] {
                let own = taps.iter().filter(|tap| usize::from(tap.index) == 8 * plane + usize::from(low));
                let offsets: Vec<_> = own.map(|tap| (farthest - tap.distance) as u32).collect();
                if !offsets.is_empty() {
                    groups.push(Group { turn: if groups.is_empty() { 0 } else { frame ^ low }, offsets });
                    frame = low;
                }
            }
            (!groups.is_empty()).then_some(Pass { plane, groups, last_turn: frame })
        };
        Self { nearest, farthest, passes: (0..SOURCE_PLANES).filter_map(pass).collect() }
    }
}

/// A set of taps, all at least a block away.
pub(super) struct Band {
    clusters: Vec<Cluster>,
    source: Aligned,
}

impl Band {
    /// `taps` are sorted by distance. They will be applied `block` heaps at a time.
    pub(super) fn new(taps: &[Tap], block: usize) -> Self {
        let runs = taps.chunk_by(|a, b| b.distance - a.distance <= 2 * block);
        let clusters = runs.flat_map(|run| {
            run.chunk_by(move |a, b| (a.distance - run[0].distance) / CLUSTER_SPAN == (b.distance - run[0].distance) / CLUSTER_SPAN)
        });
        Self { clusters: clusters.map(Cluster::new).collect(), source: Aligned::default() }
    }
}

/// ORs a band's exclusions into `block` bytes of each target plane.
pub(super) struct Exclude<'a> {
    pub(super) band: &'a mut Band,
    /// The indices of earlier heaps, and where the block starts among them (which may be past their end).
    pub(super) indices: &'a [u8],
    pub(super) at: usize,
    pub(super) block: usize,
    /// Bit j is set if source plane j may be non-zero.
    pub(super) sources: u32,
    /// Target plane j starts at `j * stride`.
    pub(super) targets: &'a mut [u8],
    pub(super) stride: usize,
    pub(super) planes: usize,
}

impl Task for Exclude<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        match S::REGISTERS.min(self.block / LANES) {
            16 => self.tiled::<S, 16>(simd),
            4.. => self.tiled::<S, 4>(simd),
            _ => self.tiled::<S, 2>(simd),
        }
    }
}

impl Exclude<'_> {
    /// Works in tiles of N vectors, whose sums stay in registers.
    #[inline(always)]
    fn tiled<S: Simd, const N: usize>(self, simd: S) {
        for cluster in &self.band.clusters {
            let window = &self.indices[self.at - cluster.farthest..self.at + self.block - cluster.nearest];
            let source = self.band.source.get(window.len());
            for plane in (0..SOURCE_PLANES).filter(|plane| self.sources >> plane & 1 == 1) {
                let mut passes = cluster.passes.iter().filter(|pass| pass.plane ^ plane < self.planes).peekable();
                if passes.peek().is_none() {
                    continue;
                }
                build_plane(simd, window, plane, source);
                for pass in passes {
                    let target = &mut self.targets[(pass.plane ^ plane) * self.stride..][..self.block];
                    for tile in (0..self.block).step_by(N * LANES) {
                        apply::<S, N>(simd, pass, &source[tile..], &mut target[tile..]);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn build_plane<S: Simd>(simd: S, indices: &[u8], plane: usize, out: &mut [u8]) {
    let first = simd.splat(8 * plane as u8);
    let keep = simd.splat(if plane == usize::from(NO_INDEX) / 8 { 0x7f } else { 0xff });
    for (from, to) in indices.as_chunks().0.iter().zip(out.as_chunks_mut().0) {
        simd.write(simd.and(simd.one_hot(simd.xor(simd.read(from), first)), keep), to);
    }
    let last = indices.len() - LANES;
    simd.store(simd.and(simd.one_hot(simd.xor(simd.load(indices, last), first)), keep), out, last);
}

#[inline(always)]
fn apply<S: Simd, const N: usize>(simd: S, pass: &Pass, source: &[u8], target: &mut [u8]) {
    let mut sums = [simd.splat(0); N];
    for group in &pass.groups {
        simd.xor_bits(&mut sums, group.turn);
        for &offset in &group.offsets {
            simd.accumulate(&mut sums, source, offset as usize);
        }
    }
    simd.xor_bits(&mut sums, pass.last_turn);
    simd.accumulate(&mut sums, target, 0);
    for (sum, out) in sums.iter().zip(target.as_chunks_mut().0) {
        simd.write(*sum, out);
    }
}
