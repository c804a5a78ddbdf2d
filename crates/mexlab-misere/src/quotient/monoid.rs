//! A finite commutative monoid with a P-portion, and the element of each heap.
//!
//! Positions are ordered by their largest heaps first, so options come earlier. Elements are numbered
//! in the order of their least positions, so those that the heaps up to some heap generate come first.

use std::cell::OnceCell;
use std::iter::successors;

use fixedbitset::FixedBitSet;

use super::roster::{Heap, Left};

/// An element of a quotient. The identity is 0.
pub type Element = u16;

/// Heaps in descending order, so that lists compare as positions do.
pub(super) type Position = Vec<Heap>;

/// An element's least position is that of `parent`, and the heap of `generator` as its largest.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Origin {
    pub(super) parent: u32,
    pub(super) generator: u32,
}

/// A candidate for the quotient, as the checker is given it.
#[derive(Debug, Clone)]
pub(super) struct Tables {
    /// For each generator, its product with each element.
    pub(super) products: Vec<Vec<Element>>,
    pub(super) is_p: Vec<bool>,
    /// The element of each heap.
    pub(super) phi: Vec<Element>,
}

impl Tables {
    /// The quotient of no heaps.
    pub(super) fn trivial() -> Self {
        Self { products: Vec::new(), is_p: vec![false], phi: Vec::new() }
    }
}

pub(super) struct Monoid {
    pub(super) tables: Tables,
    /// The heap of each generator, ascending.
    generators: Vec<Heap>,
    origins: Vec<Origin>,
    /// Most candidates fall after a few of their rows have been read.
    rows: Vec<OnceCell<Box<[Element]>>>,
    p_multipliers: Vec<OnceCell<FixedBitSet>>,
}

impl Monoid {
    pub(super) fn new(tables: Tables, generators: Vec<Heap>, origins: Vec<Origin>) -> Self {
        let order = origins.len();
        Self {
            tables,
            generators,
            origins,
            rows: vec![OnceCell::new(); order],
            p_multipliers: vec![OnceCell::new(); order],
        }
    }

    pub(super) fn trivial() -> Self {
        Self::new(Tables::trivial(), Vec::new(), vec![Origin::default()])
    }

    pub(super) fn order(&self) -> usize {
        self.origins.len()
    }

    /// The products of `x` with each element.
    #[inline]
    pub(super) fn row(&self, x: Element) -> &[Element] {
        self.rows[usize::from(x)].get_or_init(|| {
            let mut row = vec![x; self.order()];
            for (z, origin) in self.origins.iter().enumerate().skip(1) {
                row[z] =
                    self.tables.products[origin.generator as usize][usize::from(row[origin.parent as usize])];
            }
            row.into()
        })
    }

    /// The elements whose product with `x` is in P.
    pub(super) fn p_multipliers(&self, x: Element) -> &FixedBitSet {
        self.p_multipliers[usize::from(x)].get_or_init(|| {
            let block = |products: &[Element]| {
                products
                    .iter()
                    .rev()
                    .fold(0, |bits, &y| bits << 1 | usize::from(self.tables.is_p[usize::from(y)]))
            };
            FixedBitSet::with_capacity_and_blocks(
                self.order(),
                self.row(x).chunks(usize::BITS as usize).map(block),
            )
        })
    }

    #[inline]
    pub(super) fn element_of(&self, left: Left) -> Element {
        let elements = left.heaps().map(|heap| self.tables.phi[heap]);
        elements.reduce(|x, y| self.row(x)[usize::from(y)]).unwrap_or(0)
    }

    pub(super) fn least_position(&self, x: Element) -> impl Iterator<Item = Heap> {
        successors(Some(usize::from(x)), |&x| Some(self.origins[x].parent as usize))
            .take_while(|&x| x != 0)
            .map(|x| self.generators[self.origins[x].generator as usize])
    }

    /// The number of elements that the heaps up to `heap` generate.
    pub(super) fn span(&self, heap: Heap) -> usize {
        1 + self.origins[1..].partition_point(|origin| self.generators[origin.generator as usize] <= heap)
    }

    /// The least index i and period p with x^(i + p) = x^i.
    pub(super) fn cycle(&self, x: Element) -> (usize, usize) {
        let mut exponents = vec![None; self.order()];
        let powers = successors(Some(0), |&power| Some(usize::from(self.row(x)[power])));
        let repeat = |(exponent, power): (usize, usize)| {
            exponents[power].replace(exponent).map(|index| (index, exponent - index))
        };
        powers.enumerate().find_map(repeat).expect("the powers of an element recur")
    }
}
