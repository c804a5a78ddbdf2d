//! A table of nim-values at about a byte each, in memory or in a checkpoint.

use std::ops::Range;

use mexlab_core::{Result, too_large};

use crate::checkpoint::Checkpoint;
use crate::wide::{WIDE, count_wide, narrow};

/// Heaps per entry of the rank directory: it costs under 1% of the table, and a short scan.
const PAGE: usize = 1024;

enum Bytes {
    Memory(Vec<u8>),
    Disk(Checkpoint),
}

pub(crate) struct Store {
    bytes: Bytes,
    /// The values of the wide heaps, in order.
    wide: Vec<u32>,
    /// For each page, the number of wide heaps before it.
    ranks: Vec<usize>,
}

impl Store {
    pub(crate) fn in_memory() -> Self {
        Self { bytes: Bytes::Memory(Vec::new()), wide: Vec::new(), ranks: vec![0] }
    }

    pub(crate) fn on_disk(checkpoint: Checkpoint, wide: Vec<u32>) -> Self {
        let mut store = Self { bytes: Bytes::Disk(checkpoint), wide, ranks: vec![0] };
        store.extend_ranks();
        store
    }

    pub(crate) fn checkpoint(&self) -> Option<&Checkpoint> {
        match &self.bytes {
            Bytes::Memory(_) => None,
            Bytes::Disk(checkpoint) => Some(checkpoint),
        }
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        match &self.bytes {
            Bytes::Memory(bytes) => bytes,
            Bytes::Disk(checkpoint) => checkpoint.bytes(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.bytes().len()
    }

    /// The number of wide heaps below `heap`.
    fn rank(&self, heap: usize) -> usize {
        let page = heap / PAGE;
        let before = self.ranks[page];
        match self.ranks.get(page + 1).map(|after| after - before) {
            Some(0) => before,
            Some(PAGE) => before + heap % PAGE,
            _ => before + count_wide(&self.bytes()[page * PAGE..heap]),
        }
    }

    /// The values of the wide heaps among `heaps`.
    pub(crate) fn wide_values(&self, heaps: Range<usize>) -> &[u32] {
        &self.wide[self.rank(heaps.start)..self.rank(heaps.end)]
    }

    /// The wide heaps among the first `len`, with their values.
    pub(crate) fn wide_heaps(&self, len: usize) -> Vec<(usize, u32)> {
        let pages = (0..len).step_by(PAGE).map(|start| start..len.min(start + PAGE));
        let heaps = pages.filter(|page| !self.wide_values(page.clone()).is_empty()).flatten();
        let bytes = self.bytes();
        heaps.filter(|&heap| bytes[heap] == WIDE).zip(self.wide.iter().copied()).collect()
    }

    #[inline]
    pub(crate) fn get(&self, heap: usize) -> u32 {
        match self.bytes()[heap] {
            WIDE => self.wide[self.rank(heap)],
            byte => byte.into(),
        }
    }

    pub(crate) fn iter(&self, heaps: Range<usize>) -> impl DoubleEndedIterator<Item = u32> + '_ {
        Values { wide: self.wide_values(heaps.clone()).iter(), bytes: self.bytes()[heaps].iter() }
    }

    /// Replaces the contents of `out` by the values of `heaps`.
    pub(crate) fn read(&self, heaps: Range<usize>, out: &mut Vec<u32>) {
        out.clear();
        if self.wide_values(heaps.clone()).is_empty() {
            out.extend(self.bytes()[heaps].iter().map(|&byte| u32::from(byte)));
        } else {
            out.extend(self.iter(heaps));
        }
    }

    /// Makes room for `len` values, so that growth does not overshoot.
    pub(crate) fn reserve(&mut self, len: usize) -> Result<()> {
        if let Bytes::Memory(bytes) = &mut self.bytes
            && bytes.try_reserve_exact(len.saturating_sub(bytes.len())).is_err()
        {
            too_large!("the system refused memory for {len} values");
        }
        Ok(())
    }

    pub(crate) fn append(&mut self, values: &[u32]) -> Result<()> {
        let bytes: Vec<u8> = values.iter().map(|&value| narrow(value)).collect();
        self.append_bytes(&bytes, values.iter().copied().filter(|&value| value >= WIDE.into()))
    }

    /// Appends `bytes`, with one of `wide` for each [`WIDE`] among them.
    pub(crate) fn append_bytes(&mut self, bytes: &[u8], wide: impl IntoIterator<Item = u32>) -> Result<()> {
        match &mut self.bytes {
            Bytes::Memory(stored) => stored.extend_from_slice(bytes),
            Bytes::Disk(checkpoint) => checkpoint.append(bytes)?,
        }
        self.wide.extend(wide);
        self.extend_ranks();
        Ok(())
    }

    fn extend_ranks(&mut self) {
        for page in self.ranks.len() - 1..self.len() / PAGE {
            self.ranks.push(self.ranks[page] + count_wide(&self.bytes()[page * PAGE..][..PAGE]));
        }
    }

    /// Drops the values from `len` on, which must not have been saved.
    pub(crate) fn truncate(&mut self, len: usize) {
        self.wide.truncate(self.rank(len));
        self.ranks.truncate(len / PAGE + 1);
        match &mut self.bytes {
            Bytes::Memory(bytes) => bytes.truncate(len),
            Bytes::Disk(checkpoint) => checkpoint.truncate(len),
        }
    }

    /// Records in the checkpoint, if any, that the first `len` values are proved.
    pub(crate) fn save(&mut self, len: usize) -> Result<()> {
        let wide = self.rank(len);
        match &mut self.bytes {
            Bytes::Memory(_) => Ok(()),
            Bytes::Disk(checkpoint) => checkpoint.commit(len, &self.wide[..wide]),
        }
    }
}

struct Values<'a> {
    bytes: std::slice::Iter<'a, u8>,
    wide: std::slice::Iter<'a, u32>,
}

impl Iterator for Values<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        match *self.bytes.next()? {
            WIDE => self.wide.next().copied(),
            byte => Some(byte.into()),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.bytes.size_hint()
    }
}

impl DoubleEndedIterator for Values<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<u32> {
        match *self.bytes.next_back()? {
            WIDE => self.wide.next_back().copied(),
            byte => Some(byte.into()),
        }
    }
}
