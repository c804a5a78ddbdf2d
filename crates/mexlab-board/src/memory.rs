//! What is known of positions, in a table that threads share. At its limit it forgets the smallest of them.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::bits::Bits;

/// The entries among which a key is sought.
const WAYS: usize = 4;

/// What is known of a position's value.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Knowledge {
    /// A bit for each of the first values that it is not.
    excluded: u32,
    /// One more than it, or 0.
    found: u16,
    /// Whether a thread is at work on it.
    pub(crate) is_busy: bool,
}

impl Knowledge {
    #[inline]
    pub(crate) fn value(self) -> Option<u32> {
        u32::from(self.found).checked_sub(1)
    }

    /// Whether it is `value`, if that is known.
    #[inline]
    pub(crate) fn tells(self, value: u32) -> Option<bool> {
        self.value()
            .map(|own| own == value)
            .or((value < 32 && self.excluded >> value & 1 == 1).then_some(false))
    }

    #[inline]
    pub(crate) fn learn(&mut self, value: u32, is_it: bool) {
        match is_it {
            true => self.found = value as u16 + 1,
            false => self.excluded |= 1u32.checked_shl(value).unwrap_or(0),
        }
    }

    #[inline]
    pub(crate) fn join(&mut self, other: Self) {
        *self = Self {
            excluded: self.excluded | other.excluded,
            found: self.found.max(other.found),
            is_busy: other.is_busy,
        };
    }
}

/// An empty key marks a free entry.
type Bucket<const W: usize> = [(Bits<W>, Knowledge); WAYS];

#[repr(align(64))]
struct Shard<const W: usize> {
    buckets: Vec<Bucket<W>>,
    entries: usize,
}

pub(crate) struct Memory<const W: usize> {
    shards: Vec<Mutex<Shard<W>>>,
    /// Of each shard.
    most_buckets: usize,
}

impl<const W: usize> Shard<W> {
    fn new(buckets: usize) -> Self {
        Self { buckets: vec![[(Bits::NONE, Knowledge::default()); WAYS]; buckets], entries: 0 }
    }

    #[inline]
    fn bucket(&mut self, hash: u64) -> &mut Bucket<W> {
        let place = hash as usize & (self.buckets.len() - 1);
        &mut self.buckets[place]
    }

    fn add(&mut self, key: Bits<W>, news: Knowledge) {
        let bucket = self.bucket(key.hash());
        if let Some((_, known)) = bucket.iter_mut().find(|(own, _)| *own == key) {
            return known.join(news);
        }
        let cheapest = bucket.iter_mut().min_by_key(|(own, _)| own.count()).expect("a bucket has entries");
        let (before, _) = std::mem::replace(cheapest, (key, news));
        self.entries += usize::from(before.is_empty());
    }
}

impl<const W: usize> Memory<W> {
    /// Of so many `shards`, a power of 2, which take at most about `bytes` together.
    pub(crate) fn new(shards: usize, bytes: u64) -> Self {
        let most_buckets = 1 << (bytes as usize / shards / size_of::<Bucket<W>>()).max(1).ilog2();
        Self { shards: (0..shards).map(|_| Shard::new(16).into()).collect(), most_buckets }
    }

    #[inline]
    fn shard(&self, hash: u64) -> MutexGuard<'_, Shard<W>> {
        self.shards[(hash >> 48) as usize & (self.shards.len() - 1)]
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub(crate) fn get(&self, key: Bits<W>) -> Knowledge {
        let hash = key.hash();
        self.shard(hash)
            .bucket(hash)
            .iter()
            .find(|(own, _)| *own == key)
            .map(|&(_, known)| known)
            .unwrap_or_default()
    }

    pub(crate) fn add(&self, key: Bits<W>, news: Knowledge) {
        let mut shard = self.shard(key.hash());
        // Few buckets overflow while so few entries are taken.
        if shard.entries > shard.buckets.len() * 3 / 2 && shard.buckets.len() < self.most_buckets {
            let larger = Shard::new(2 * shard.buckets.len());
            let entries = std::mem::replace(&mut *shard, larger).buckets.into_iter().flatten();
            entries.filter(|(key, _)| !key.is_empty()).for_each(|(key, known)| shard.add(key, known));
        }
        shard.add(key, news);
    }
}
