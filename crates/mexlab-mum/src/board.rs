//! A game's legal heaps, their options, and what they merge into.

use std::ops::Range;

use mexlab_core::{Monitor, Result};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::lone::Lone;
use crate::units::Units;
use crate::{Game, Synonyms};

/// Positions between reports to the monitor.
pub(crate) const REPORT_EVERY: usize = 1 << 16;
/// In a table, any value that no mex reaches.
pub(crate) const BIG: u16 = u16::MAX;

/// A legal heap, and its options as places among the legal heaps.
pub(crate) struct Heap {
    pub(crate) size: u64,
    pub(crate) element: u32,
    /// The options lie in `first..` up to the heap's own place.
    pub(crate) first: usize,
    /// The `first` of the heap before.
    first_before: usize,
    /// The nearest smaller heap with the same element, if that rules it out as an option.
    pub(crate) synonym: Option<usize>,
    /// Whether it has no move.
    is_stuck: bool,
}

impl Heap {
    /// The options of the heap before that are out of this one's reach.
    #[inline(always)]
    pub(crate) fn lost(&self) -> Range<usize> {
        self.first_before..self.first
    }
}

/// A game's legal heaps up to a size, and their values alone.
pub(crate) struct Board {
    pub(crate) game: Game,
    pub(crate) units: Units,
    pub(crate) heaps: Vec<Heap>,
    pub(crate) lone: Lone,
}

impl Board {
    /// For positions of `most_heaps` at most.
    pub(crate) fn new(game: &Game, max_heap: u64, most_heaps: usize, monitor: &dyn Monitor) -> Result<Self> {
        let units = Units::up_to(&game.algebra, if most_heaps == 1 { max_heap } else { u64::MAX })?;
        let mut heaps = Vec::<Heap>::new();
        let mut latest = vec![None; units.ranks.len()];
        let mut first = 0;
        // The last heap before the run of those that have the latest one's element.
        let mut unlike = None;
        for (size, element) in units.heaps().take_while(|&(size, _)| size <= max_heap) {
            if heaps.len().is_multiple_of(REPORT_EVERY) {
                monitor.check()?;
            }
            let first_before = first;
            first += heaps[first..].iter().take_while(|heap| !game.reaches(size - heap.size)).count();
            let synonym = latest[element as usize].replace(heaps.len());
            let synonym = synonym.filter(|&place| game.synonyms == Synonyms::Exclude && place >= first);
            if synonym.is_none_or(|place| place + 1 < heaps.len()) {
                unlike = heaps.len().checked_sub(1);
            }
            let is_stuck = unlike.is_none_or(|place| place < first);
            heaps.push(Heap { size, element, first, first_before, synonym, is_stuck });
        }
        let lone = Lone::new(game, &units, max_heap.max(game.largest_merged(max_heap, most_heaps)), monitor)?;
        Ok(Self { lone, game: game.clone(), units, heaps })
    }

    /// The value of the position at `places`, given the mex of its options.
    #[inline(always)]
    pub(crate) fn value_of(&self, places: &[usize], mex: u16) -> u16 {
        if self.game.is_misere() && places.iter().all(|&place| self.heaps[place].is_stuck) { 1 } else { mex }
    }

    /// The value of the heap at `place` alone. In Nim that follows from the place, which spares counting the legal heaps below it.
    #[inline]
    pub(crate) fn lone_value(&self, place: usize) -> u64 {
        let Heap { size, element, .. } = self.heaps[place];
        match self.game.is_nim() {
            true => self.lone.nim_value(place as u64),
            false => self.lone.value(&self.units, size, element),
        }
    }

    /// Whether the heaps at these ascending places are all below the order.
    #[inline]
    pub(crate) fn is_small(&self, places: &[usize]) -> bool {
        places[places.len() - 1] < self.units.list.len()
    }

    /// [`merged_value`](Self::merged_value) as a table holds it.
    #[inline]
    pub(crate) fn merged_cell(&self, places: &[usize]) -> u16 {
        self.merged_value(places).min(BIG.into()) as u16
    }

    /// The value of the heap that small heaps merge into, saturated. This is the solver's only use of a product.
    #[inline]
    pub(crate) fn merged_value(&self, places: &[usize]) -> u64 {
        let mut sizes = places.iter().map(|&place| self.heaps[place].size);
        if self.game.algebra.is_polynomial() {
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
