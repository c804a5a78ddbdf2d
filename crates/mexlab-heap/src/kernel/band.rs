//! A tier of distant taps, in the form that suits the CPU.

use super::planes::Clusters;
use super::products::Products;
use super::{MAX_PLANES, NO_INDEX, Planes, Tap};
use crate::simd::{Level, Simd, Task};

/// A target plane costs as much as finding one candidate in this many by the scalar method.
const TARGET_PAYS_AT: usize = 150;
/// The same for two planes of products.
const PAIR_PAYS_AT: usize = 300;
/// A source plane costs as much as applying one heap in this many on its own.
const SOURCE_PAYS_AT: usize = 400;

impl Planes {
    /// The cheapest planes for indices like the `recent` ones.
    pub(super) fn suiting(recent: &[u8], level: Level) -> Self {
        let mut per_plane = [0; 32];
        recent
            .iter()
            .filter(|&&index| index != NO_INDEX)
            .for_each(|&index| per_plane[usize::from(index / 8)] += 1);
        let cheapest = |most: usize, step: usize, pays_at: usize| {
            let cost = |&planes: &usize| {
                planes / step * recent.len() + pays_at * per_plane[planes..].iter().sum::<usize>()
            };
            (step..=most).step_by(step).min_by_key(cost).unwrap_or(most)
        };
        let (step, pays_at) = if level.has_ternary_logic() { (2, PAIR_PAYS_AT) } else { (1, TARGET_PAYS_AT) };
        // The last plane would hold `NO_INDEX`.
        Self {
            sources: cheapest(per_plane.len() - 1, 1, SOURCE_PAYS_AT),
            targets: cheapest(MAX_PLANES, step, pays_at),
        }
    }
}

enum Form {
    Planes(Clusters),
    Products(Products),
}

/// A set of taps, all at least a block away.
pub(super) struct Band {
    form: Form,
    block: usize,
    targets: usize,
}

impl Band {
    /// `taps` are sorted by distance. They will be applied `block` heaps at a time.
    pub(super) fn new(taps: &[Tap], block: usize, level: Level) -> Self {
        let form = match level.has_ternary_logic() {
            true => Form::Products(Products::new(taps)),
            false => Form::Planes(Clusters::new(taps, block)),
        };
        Self { form, block, targets: 0 }
    }

    /// Prepares for a run of consecutive blocks, which may be `long`.
    pub(super) fn start(&mut self, planes: Planes, long: bool) {
        self.targets = planes.targets;
        if let Form::Planes(clusters) = &mut self.form {
            clusters.start(planes, long);
        }
    }
}

/// ORs a band's exclusions for its next block into the target planes.
pub(super) struct Exclude<'a> {
    pub(super) band: &'a mut Band,
    /// The indices of earlier heaps, and where the block starts among them (which may be past their end).
    pub(super) indices: &'a [u8],
    pub(super) at: usize,
    /// Target plane j starts at `j * STEP`.
    pub(super) targets: &'a mut [u8],
}

impl Task for Exclude<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self { band, indices, at, targets } = self;
        match &mut band.form {
            Form::Planes(clusters) => clusters.exclude(simd, indices, at, targets),
            Form::Products(products) => {
                products.exclude(simd, indices, at, band.block, band.targets, targets)
            }
        }
    }
}
