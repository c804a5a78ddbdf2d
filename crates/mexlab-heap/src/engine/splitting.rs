//! The sparse method as an engine.

use mexlab_core::Result;

use super::round::{Method, Request, Status, calm_heaps};
use crate::sparse::Sparse;
use crate::store::Store;

impl Method for Sparse {
    /// It makes way for the kernel only between rounds.
    const MOST: usize = 1 << 13;

    fn next(&mut self, Request { store, count, end, monitor, .. }: Request) -> Result<Vec<u32>> {
        let what = format!("the splits beyond heap {}", store.heap(store.len()));
        monitor.require_memory((store.len() * Self::BYTES) as f64, &what, "")?;
        self.next(store, count, end)
    }

    fn status(&self, store: &Store) -> Status {
        let (mask, recent_rare) = self.recent_rare(calm_heaps(store.len()));
        if self.is_stuck { Status::Stuck } else { Status::Sparse { mask, recent_rare } }
    }
}
