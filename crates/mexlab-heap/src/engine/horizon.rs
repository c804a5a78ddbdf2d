//! What the solvers of a game that splits must keep to, once a window no longer holds all values.

use mexlab_core::{Error, Result};

use super::mask::Mask;
use crate::store::Store;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Horizon {
    /// All heaps from here on are common, and only splits with a part below this can be read.
    pub(crate) depth: usize,
    /// It cannot change, as the values that are gone were proved common under no other.
    pub(crate) mask: Mask,
}

impl Horizon {
    /// That of a `store` without a gap, unless it has a rare heap from `depth` on.
    pub(crate) fn new(store: &Store, mask: Mask, depth: usize) -> Result<Self> {
        debug_assert!(store.gap().is_empty());
        match mask.rare_heaps(store, store.len()).last() {
            Some(&(heap, value)) if heap >= depth => Err(Error::Failed(format!(
                "heap {heap} has the rare value {value}, and lies beyond the window, so the heaps from {} on cannot be \
                 proved within it; use a wider window",
                store.len()
            ))),
            _ => Ok(Self { depth, mask }),
        }
    }
}

/// The end of a run in which the heap at `place` has no option of the rare `value` within the horizon.
pub(crate) fn unwitnessed(store: &Store, place: usize, value: u32) -> Error {
    Error::Failed(format!(
        "heap {} has no witness for the value {value} within the window, so it may be a new rare heap; all before it are \
         proved; use a wider window",
        store.heap(place)
    ))
}
