//! One group after another: its far splits on any thread, then the near ones in order.

use std::cell::RefCell;
use std::sync::Mutex;

use mexlab_core::Result;

use super::group::{Group, Known, Split};
use super::relay::Relay;
use super::taps::{SIZES, Scratch, Taps};
use super::tuning::{AHEAD, DEFERRED_AT, GROUP};
use crate::bitset::BitSet;
use crate::engine::horizon::unwitnessed;
use crate::engine::mask::Mask;
use crate::engine::sieve::Sieve;
use crate::rules::Ruleset;
use crate::simd::{LANES, Level, Simd, Task};
use crate::store::Store;

thread_local! {
    /// It is too large to make for each group.
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

pub(crate) struct Sparse {
    rules: Ruleset,
    level: Level,
    has_horizon: bool,
    known: Known,
    /// For each value, how much more often a long search was wasted than not, as a near split had the value. Such a value is
    /// left until the near splits are known, or a game whose witnesses are all near would take quadratic time.
    wasted: Vec<i8>,
    /// Whether the next value has more than 16 bits.
    pub(crate) is_stuck: bool,
}

impl Sparse {
    /// The bytes that a heap takes as the solver starts.
    pub(crate) const BYTES: usize = 12;

    /// The fewest values that it can continue: each split of a group must have a known part.
    fn least_len(rules: &Ruleset) -> usize {
        2 * (AHEAD * GROUP + 2 * LANES + rules.last_place() as usize)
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
        let known = Known {
            sieve: Sieve::new(level),
            splits: Split::all_of(&rules),
            taps: Taps::new(mask),
            deferred: BitSet::default(),
            depth: depth.unwrap_or(usize::MAX),
        };
        let mut sparse =
            Self { rules, level, has_horizon: depth.is_some(), known, wasted: Vec::new(), is_stuck: false };
        sparse.reserve(2 * store.len());
        for value in store.iter(0..store.len()) {
            sparse.push(value.try_into().ok()?);
        }
        Some(sparse)
    }

    pub(crate) fn len(&self) -> usize {
        self.known.len()
    }

    /// While nothing is shared, the lists can grow one at a time.
    fn reserve(&mut self, heaps: usize) {
        self.known.sieve.reserve(heaps);
        self.known.taps.reserve(heaps);
    }

    #[inline]
    fn push(&mut self, value: u16) {
        self.known.sieve.push(value.into());
        self.known.taps.push(value);
    }

    /// The mask, and the number of its rare heaps among the `last` ones.
    pub(crate) fn recent_rare(&self, last: usize) -> (Mask, usize) {
        (self.known.taps.mask, self.known.taps.count_from(self.len().saturating_sub(last)))
    }

    /// The values of the heaps after `store`: `count` or a few more, but none from heap `end` on, and fewer if they
    /// outgrow the method.
    pub(crate) fn next(&mut self, store: &Store, count: usize, end: usize) -> Result<Vec<u32>> {
        let start = store.len();
        debug_assert_eq!(start, self.len());
        let level = self.level;
        let lanes = self.lanes();
        let count = count.next_multiple_of(AHEAD * lanes).min(end - start);
        self.reserve(count);
        let relay = Relay::new(self.share(), lanes, start + count);
        let serial = Mutex::new((&mut *self, Ok(())));
        let prepare = |group: &mut Group, known: &Known| {
            SCRATCH.with_borrow_mut(|scratch| level.run_with_wide_lookups(Prepare { group, known, scratch }));
        };
        relay.run(prepare, |group| {
            let (sparse, result) = &mut *serial.lock().ok()?;
            *result = SCRATCH.with_borrow_mut(|scratch| {
                level.run_with_wide_lookups(Finish { sparse, store, group, scratch })
            });
            (result.is_ok() && !sparse.is_stuck).then(|| sparse.share())
        });
        serial.into_inner().expect("a panic does not get this far").1?;
        Ok(self.known.sieve.values()[start..].to_vec())
    }

    /// The heaps of a group, so that the sizes that they leave come out even.
    fn lanes(&self) -> usize {
        let splits = &self.known.splits;
        GROUP - (splits[splits.len() - 1].place - splits[0].place) % SIZES
    }

    /// What is known now, for the groups that begin next.
    fn share(&mut self) -> Known {
        let words = self.known.sieve.words();
        self.known.taps.widen(words);
        self.wasted.resize(64 * words, 0);
        self.known.clone()
    }

    /// Takes note of a long search for `value`.
    fn count_search(&mut self, value: usize, is_wasted: bool) {
        self.wasted[value] = self.wasted[value].saturating_add(if is_wasted { 1 } else { -1 });
        match self.wasted[value] > DEFERRED_AT {
            true => self.known.deferred.insert(value as u32),
            false => self.known.deferred.remove(value as u32),
        }
    }

    /// Whether a near split of `heap`, or a move that needs no search, has `value`.
    #[inline(always)]
    fn has_near<S: Simd>(&self, simd: S, heap: usize, near: usize, value: usize) -> bool {
        let value = value as u32;
        let mut found = false;
        for &(place, digit) in &self.rules.places {
            let earlier = |part| self.known.sieve.values()[part as usize];
            digit.direct_values(heap as u64 - place, earlier, |option| found |= option == value);
        }
        for split in &self.known.splits {
            found = found || self.known.sieve.has(simd, heap - split.place, 1..near + 1, value);
        }
        found
    }

    /// The value of the next heap, which is in `lane` of `group`.
    #[inline(always)]
    fn mex<S: Simd>(&mut self, simd: S, group: &mut Group, lane: usize, scratch: &mut Scratch) -> usize {
        let heap = self.len();
        if let Some(deep) = group.deep[lane].map(usize::from) {
            let is_near = self.has_near(simd, heap, group.near(lane), deep);
            self.count_search(deep, is_near);
        }
        let mut value = group.next_open(lane, 0);
        loop {
            let is_near = self.has_near(simd, heap, group.near(lane), value);
            if !group.is_absent(lane, value) {
                if self.wasted[value] > 0 {
                    self.count_search(value, is_near);
                }
                if !is_near {
                    group.search(simd, &self.known, lane, value..value + 1, &BitSet::default(), scratch);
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
    known: &'a Known,
    scratch: &'a mut Scratch,
}

impl Task for Prepare<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        self.group.prepare(simd, self.known, self.scratch);
    }
}

/// The serial step.
struct Finish<'a> {
    sparse: &'a mut Sparse,
    store: &'a Store,
    group: Group,
    scratch: &'a mut Scratch,
}

impl Task for Finish<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> Result<()> {
        let Self { sparse, store, mut group, scratch } = self;
        for lane in 0..group.lanes {
            let heap = group.first + lane;
            let Ok(value) = u16::try_from(sparse.mex(simd, &mut group, lane, scratch)) else {
                sparse.is_stuck = true;
                return Ok(());
            };
            if sparse.has_horizon && sparse.known.taps.mask.is_rare(value.into(), heap) {
                return Err(unwitnessed(store, heap, value.into()));
            }
            sparse.push(value);
        }
        Ok(())
    }
}
