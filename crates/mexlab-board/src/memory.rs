//! What is known of positions, in a table that threads share without locks. At its limit it forgets the smallest of them.

use std::array::from_fn;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize, fence};

use bytemuck::Zeroable;
use mexlab_core::{Monitor, Result, prefer_huge_pages};

use crate::bits::Bits;

/// The entries among which a key is sought.
const WAYS: usize = 4;
/// The values of which it can be kept that a position does not have them.
pub(crate) const EXCLUDABLE: u32 = 22;
/// Added to a state when a change of key begins, and again when it ends.
const VERSION: u64 = 1 << 32;

/// What is known of a position: a bit for each value that it does not have, then its value plus 1, then whether it is busy.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Knowledge(u32);

impl Knowledge {
    const BUSY: u32 = 1 << 31;

    #[inline]
    pub(crate) fn value(self) -> Option<u32> {
        (self.with_busy(false).0 >> EXCLUDABLE).checked_sub(1)
    }

    #[inline]
    pub(crate) fn excludes(self, value: u32) -> bool {
        value < EXCLUDABLE && self.0 >> value & 1 == 1
    }

    #[inline]
    pub(crate) fn exclude(&mut self, value: u32) {
        self.0 |= u32::from(value < EXCLUDABLE) << (value % 32);
    }

    /// How many values it is known not to have.
    #[inline]
    pub(crate) fn exclusions(self) -> u32 {
        (self.0 % (1 << EXCLUDABLE)).count_ones()
    }

    /// No position has a value above its number of cells.
    pub(crate) fn of(value: u32) -> Self {
        Self((value + 1) << EXCLUDABLE)
    }

    /// Whether a thread is at work on it.
    pub(crate) fn is_busy(self) -> bool {
        self.0 & Self::BUSY != 0
    }

    #[inline]
    pub(crate) fn with_busy(self, is_busy: bool) -> Self {
        Self(if is_busy { self.0 | Self::BUSY } else { self.0 & !Self::BUSY })
    }
}

/// A sequence lock: the state is a version, which is odd while the key changes, and the knowledge. An empty key is free.
#[derive(Zeroable)]
struct Entry<const W: usize> {
    state: AtomicU64,
    key: [AtomicU64; W],
}

impl<const W: usize> Entry<W> {
    /// It may be a mixture of two keys.
    #[inline]
    fn glimpse(&self) -> Bits<W> {
        Bits(from_fn(|word| self.key[word].load(Relaxed)))
    }

    /// Its state, if it is that of `key`.
    #[inline]
    fn state_of(&self, key: Bits<W>) -> Option<u64> {
        let state = self.state.load(Acquire);
        let is_it = self.glimpse() == key;
        fence(Acquire);
        (is_it & (state & VERSION == 0) & ((self.state.load(Relaxed) ^ state) < VERSION)).then_some(state)
    }

    /// It does nothing if another thread is in the way, as forgetting is always safe.
    fn replace(&self, key: Bits<W>, news: Knowledge) {
        let state = self.state.load(Relaxed) & !VERSION;
        if self.state.compare_exchange(state, state | VERSION, Acquire, Relaxed).is_ok() {
            fence(Release);
            self.key.iter().zip(key.0).for_each(|(own, word)| own.store(word, Relaxed));
            self.state.store(state.wrapping_add(2 * VERSION) & !(VERSION - 1) | u64::from(news.0), Release);
        }
    }
}

pub(crate) struct Memory<const W: usize> {
    /// Those before `first` only bring the buckets to the start of a cache line.
    entries: Vec<Entry<W>>,
    first: usize,
    buckets: usize,
    most_buckets: usize,
    /// How many entries have been added, as far as the threads have told.
    added: AtomicUsize,
}

impl<const W: usize> Memory<W> {
    fn with(buckets: usize, most_buckets: usize) -> Self {
        let mut entries: Vec<Entry<W>> = bytemuck::zeroed_vec((buckets + 1) * WAYS);
        prefer_huge_pages(&mut entries);
        let first = entries.as_ptr().align_offset(64) % WAYS;
        Self { entries, first, buckets, most_buckets, added: 0.into() }
    }

    /// One for a board of so many `cells`, which grows to at most `bytes`.
    pub(crate) fn new(cells: usize, bytes: u64) -> Self {
        let most_buckets = (bytes as usize / (WAYS * size_of::<Entry<W>>())).max(1);
        Self::with(most_buckets.min(4 << (cells / 3).min(12)), most_buckets)
    }

    #[inline]
    fn bucket(&self, key: Bits<W>) -> &[Entry<W>] {
        let bucket = (u128::from(key.hash()) * self.buckets as u128) >> 64;
        &self.entries[self.first + bucket as usize * WAYS..][..WAYS]
    }

    #[inline]
    pub(crate) fn prefetch(&self, key: Bits<W>) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 has the instruction, which reads nothing.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(self.bucket(key).as_ptr().cast());
        }
        _ = key;
    }

    /// The entry that has `key`, if any has. Which one that is cannot be predicted, so it takes no branch.
    #[inline]
    fn likeliest(&self, key: Bits<W>) -> &Entry<W> {
        let bucket = self.bucket(key);
        let pick = |found, entry| std::hint::select_unpredictable(Entry::glimpse(entry) == key, entry, found);
        bucket[1..].iter().fold(&bucket[0], pick)
    }

    #[inline]
    pub(crate) fn get(&self, key: Bits<W>) -> Knowledge {
        Knowledge(self.likeliest(key).state_of(key).unwrap_or(0) as u32)
    }

    /// Joins `news` to what is known of `key`, and tells whether that took a new entry.
    pub(crate) fn add(&self, key: Bits<W>, news: Knowledge) -> bool {
        let entry = self.likeliest(key);
        let Some(state) = entry.state_of(key) else {
            let cheapest = self.bucket(key).iter().min_by_key(|entry| entry.glimpse().count());
            cheapest.expect("a bucket has entries").replace(key, news);
            return true;
        };
        let joined = state & !u64::from(Knowledge::BUSY) | u64::from(news.0);
        _ = entry.state.compare_exchange(state, joined, Relaxed, Relaxed);
        false
    }

    /// Takes note of so many `new` entries, and gives the number of all so far.
    pub(crate) fn count(&self, new: usize) -> usize {
        self.added.fetch_add(new, Relaxed) + new
    }

    /// Whether it should grow. Few buckets overflow until then.
    pub(crate) fn is_crowded(&self) -> bool {
        self.added.load(Relaxed) > self.buckets * 3 / 2 && self.buckets < self.most_buckets
    }

    /// Moves all that it knows to a larger table, while no thread is at work.
    pub(crate) fn grow(&mut self, monitor: &dyn Monitor) -> Result<()> {
        let buckets = if 8 * self.buckets > self.most_buckets { self.most_buckets } else { 4 * self.buckets };
        let larger =
            Self { added: self.added.load(Relaxed).into(), ..Self::with(buckets, self.most_buckets) };
        for entries in self.entries.chunks(1 << 16) {
            monitor.check()?;
            for entry in entries.iter().filter(|entry| !entry.glimpse().is_empty()) {
                larger.add(entry.glimpse(), Knowledge(entry.state.load(Relaxed) as u32).with_busy(false));
            }
        }
        *self = larger;
        Ok(())
    }
}
