//! The vector kernel as an engine. It alone stores values before they are proved.

use mexlab_core::{Monitor, Result};

use super::kernel::Kernel;
use super::round::{Beside, Engine, Status};
use crate::store::Store;

impl Engine for Kernel {
    fn round(&mut self, store: &mut Store, end: usize, _: &dyn Monitor, beside: Beside) -> Result<()> {
        self.advance(store, end, beside)?
    }

    fn status(&self, store: &Store) -> Status {
        if self.is_stuck(store) {
            Status::Stuck
        } else if self.certified == store.len() {
            Status::Settled { rare: self.rare_count(), rollbacks: self.rollbacks }
        } else {
            Status::Steady
        }
    }

    fn growth(&self) -> Option<f64> {
        Some(0.0)
    }

    fn slide(&mut self, dropped: usize) -> bool {
        self.renumber(dropped);
        true
    }

    fn certified(&self, _: &Store) -> usize {
        self.certified
    }
}
