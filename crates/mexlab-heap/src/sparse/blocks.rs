//! One block after another: the far splits on all threads, then the near ones in order.

use std::cell::RefCell;

use mexlab_core::Result;
use rayon::prelude::*;

use super::group::{Group, Known, Split};
use super::taps::{SIZES, Scratch, Taps};
use super::tuning::{DEFERRED_AT, GROUP, GROUPS};
use crate::bitset::BitSet;
use crate::horizon::unwitnessed;
use crate::mask::Mask;
use crate::rules::Ruleset;
use crate::sieve::Sieve;
use crate::simd::{LANES, Level, Simd, Task};
use crate::store::Store;

thread_local! {
    /// It is too large to make for each group.
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

pub(crate) struct Sparse {
    rules: Ruleset,
    splits: Vec<Split>,
    level: Level,
    /// That of the horizon, if there is one.
    depth: Option<usize>,
    sieve: Sieve,
    taps: Taps,
    /// For each value, how much more often a long search was wasted than not, as a near split had the value. Such a value is
    /// left until the near splits are known, or a game whose witnesses are all near would take quadratic time.
    wasted: Vec<i8>,
    /// Whether the next value has more than 16 bits.
    pub(crate) is_stuck: bool,
}

impl Sparse {
    /// The bytes that a heap takes as the solver starts.
    pub(crate) const BYTES: usize = 12;

    /// The fewest values that it can continue: each split of a block must have a part before the block.
    fn least_len(rules: &Ruleset) -> usize {
        2 * (GROUPS * GROUP + 2 * LANES + rules.last_place() as usize)
    }

    /// A solver that continues `store`, unless its values are too few or too large.
    pub(crate) fn new(
        rules: Ruleset,
        mask: Mask,
        store: &Store,
        level: Level,
        depth: Option<usize>,
    ) -> Option<Self> {
        if store.len() < Self::least_len(&rules) {
            return None;
        }
        let mut sparse = Self {
            splits: Split::all_of(&rules),
            rules,
            level,
            depth,
            sieve: Sieve::new(level),
            taps: Taps::new(mask),
            wasted: Vec::new(),
            is_stuck: false,
        };
        for value in store.iter(0..store.len()) {
            sparse.push(value.try_into().ok()?);
        }
        Some(sparse)
    }

    pub(crate) fn len(&self) -> usize {
        self.sieve.values().len()
    }

    #[inline]
    fn push(&mut self, value: u16) {
        self.sieve.push(value.into());
        self.taps.push(value);
    }

    /// The mask, and the number of its rare heaps among the `last` ones.
    pub(crate) fn recent_rare(&self, last: usize) -> (Mask, usize) {
        (self.taps.mask, self.taps.count_from(self.len().saturating_sub(last)))
    }

    /// The values of the heaps after `store`: `count` or a few more, but none from heap `end` on, and fewer if they
    /// outgrow the method.
    pub(crate) fn next(&mut self, store: &Store, count: usize, end: usize) -> Result<Vec<u32>> {
        let start = store.len();
        debug_assert_eq!(start, self.len());
        let heaps = GROUPS * self.lanes();
        for block in (start..start + count).step_by(heaps) {
            let groups = self.prepare(heaps.min(end - block));
            SCRATCH.with_borrow_mut(|scratch| {
                self.level.run_with_wide_lookups(Finish { sparse: self, store, groups, scratch })
            })?;
            if self.is_stuck {
                break;
            }
        }
        Ok(self.sieve.values()[start..].to_vec())
    }

    /// The heaps of a group, so that the sizes that they leave come out even.
    fn lanes(&self) -> usize {
        GROUP - (self.splits[self.splits.len() - 1].place - self.splits[0].place) % SIZES
    }

    fn known(&self) -> Known<'_> {
        Known {
            sieve: &self.sieve,
            splits: &self.splits,
            taps: &self.taps,
            depth: self.depth.unwrap_or(usize::MAX),
        }
    }

    /// The groups of the next `count` heaps, tested against their far splits.
    fn prepare(&mut self, count: usize) -> Vec<Group> {
        self.taps.widen(self.sieve.words());
        self.wasted.resize(64 * self.sieve.words(), 0);
        let mut deferred = BitSet::default();
        (0..)
            .zip(&self.wasted)
            .filter(|&(_, &wasted)| wasted > DEFERRED_AT)
            .for_each(|(value, _)| deferred.insert(value));
        let prepare = |offset: usize| {
            let mut group = Group::new(self.known(), self.len() + offset, self.lanes().min(count - offset));
            SCRATCH.with_borrow_mut(|scratch| {
                self.level.run_with_wide_lookups(Prepare {
                    group: &mut group,
                    known: self.known(),
                    deferred: &deferred,
                    scratch,
                });
            });
            group
        };
        (0..count).into_par_iter().step_by(self.lanes()).with_max_len(1).map(prepare).collect()
    }

    /// Whether a near split of `heap`, or a move that needs no search, has `value`.
    #[inline(always)]
    fn has_near<S: Simd>(&self, simd: S, heap: usize, near: usize, value: usize) -> bool {
        let value = value as u32;
        let mut found = false;
        for &(place, digit) in &self.rules.places {
            let earlier = |part| self.sieve.values()[part as usize];
            digit.direct_values(heap as u64 - place, earlier, |option| found |= option == value);
        }
        for split in &self.splits {
            found = found || self.sieve.has(simd, heap - split.place, 1..near + 1, value);
        }
        found
    }

    /// The value of the next heap, which is in `lane` of `group`.
    #[inline(always)]
    fn mex<S: Simd>(&mut self, simd: S, group: &mut Group, lane: usize, scratch: &mut Scratch) -> usize {
        let heap = self.len();
        if let Some(deep) = group.deep[lane].map(usize::from) {
            let is_near = self.has_near(simd, heap, group.near(lane), deep);
            self.wasted[deep] = self.wasted[deep].saturating_add(if is_near { 1 } else { -1 });
        }
        let mut value = group.next_open(lane, 0);
        loop {
            let is_near = self.has_near(simd, heap, group.near(lane), value);
            if !group.is_absent(lane, value) {
                if self.wasted[value] > 0 {
                    self.wasted[value] = self.wasted[value].saturating_add(if is_near { 1 } else { -1 });
                }
                if !is_near {
                    group.search(simd, self.known(), lane, value..value + 1, &BitSet::default(), scratch);
                }
            }
            if !is_near && group.is_absent(lane, value) {
                return value;
            }
            value = group.next_open(lane, value + 1);
        }
    }
}

struct Prepare<'a> {
    group: &'a mut Group,
    known: Known<'a>,
    deferred: &'a BitSet,
    scratch: &'a mut Scratch,
}

impl Task for Prepare<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        self.group.prepare(simd, self.known, self.deferred, self.scratch);
    }
}

/// The serial step.
struct Finish<'a> {
    sparse: &'a mut Sparse,
    store: &'a Store,
    groups: Vec<Group>,
    scratch: &'a mut Scratch,
}

impl Task for Finish<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> Result<()> {
        let Self { sparse, store, groups, scratch } = self;
        for mut group in groups {
            for lane in 0..group.lanes {
                let heap = group.first + lane;
                let Ok(value) = u16::try_from(sparse.mex(simd, &mut group, lane, scratch)) else {
                    sparse.is_stuck = true;
                    return Ok(());
                };
                if sparse.depth.is_some() && sparse.taps.mask.is_rare(value.into(), heap) {
                    return Err(unwitnessed(store, heap, value.into()));
                }
                sparse.push(value);
            }
        }
        Ok(())
    }
}
