//! The sparse method as an engine.

use mexlab_core::Result;

use super::round::{Method, Request, Status, calm_heaps};
use super::sparse::Sparse;
use crate::store::Store;

impl Method for Sparse {
    /// It makes way for the kernel only between rounds.
    const MOST: usize = 1 << 13;

    fn next(&mut self, Request { store, count, end, .. }: Request) -> Result<Vec<u32>> {
        self.next(store, count, end)
    }

    /// The cost follows the rare heaps, whose growth mostly dies down. Half of its latest rate fits the open octal games.
    fn growth(&self) -> Option<f64> {
        let (_, all) = self.recent_rare(self.len());
        let (_, later) = self.recent_rare(self.len() / 2);
        Some(((all + 1) as f64 / (all - later + 1) as f64).log2().min(1.0) / 2.0)
    }

    fn status(&self, store: &Store) -> Status {
        let (mask, recent_rare) = self.recent_rare(calm_heaps(store.len()));
        if self.is_stuck { Status::Stuck } else { Status::Sparse { mask, recent_rare } }
    }
}
