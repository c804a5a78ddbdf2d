//! What a sequence is expected to take, and the refusal of one past a limit.

use std::path::PathBuf;

use mexlab_core::{Monitor, Result, too_large};

use super::{Method, Options, Sequence};
use crate::Ruleset;

/// The memory of a run besides its values.
const FIXED_MEMORY: f64 = 32e6;

impl Sequence {
    /// The bytes of memory that the values of `rules` up to heap `to` are expected to take.
    pub fn memory_needed(rules: &Ruleset, to: u64, options: &Options) -> f64 {
        let table = if options.checkpoint.is_some() { 0.02 } else { 1.04 };
        // With a tail the values grow with the heap, and are all wide.
        let wide = if rules.tail.is_empty() { 0.0 } else { 4.0 + rules.tail.len() as f64 / 4.0 };
        let copy = if options.method != Method::Auto || !rules.tail.is_empty() && rules.splits(2) {
            4.0
        } else {
            0.0
        };
        let sets = if rules.splits(3) { 256.0 } else { 0.0 };
        FIXED_MEMORY + (to as f64 + 1.0) * (table + wide + copy + sets)
    }

    /// A guess at the CPU seconds that the values up to heap `to` take. For a code that splits in two it
    /// assumes a sparse game: a dense one takes far longer, and a periodic one far less.
    #[doc(hidden)]
    pub fn seconds_needed(rules: &Ruleset, to: u64, options: &Options) -> f64 {
        let n = to as f64;
        match (rules.splits(3), rules.splits(2)) {
            (true, _) => 5e-9 * n * n,
            (_, true) if options.method == Method::Naive || !rules.is_finite() => 5e-10 * n * n,
            (_, true) if options.method == Method::Textbook => 1e-5 * n,
            (_, true) => 2e-7 * n,
            _ if rules.family.is_some() => 2e-9 * n.powf(1.5),
            _ => 2e-8 * n,
        }
    }

    /// Refuses to go up to heap `to` if that is past a limit.
    pub fn check_limits(rules: &Ruleset, to: u64, options: &Options, monitor: &dyn Monitor) -> Result<()> {
        let way_out = if options.checkpoint.is_some() {
            "lower --to"
        } else {
            "lower --to, or keep them on disk with --checkpoint DIR"
        };
        monitor.require_memory(
            Self::memory_needed(rules, to, options),
            &format!("the values of {rules} up to heap {to}"),
            way_out,
        )?;
        if to >= 1 << 48 || !rules.tail.is_empty() && to >= 1 << 31 {
            too_large!("the values of {rules} up to heap {to} are past the limit of a table; lower --to");
        }
        Ok(())
    }

    pub(crate) fn require(&self, to: u64, monitor: &dyn Monitor) -> Result<()> {
        let options = Options {
            method: self.method,
            checkpoint: self.store.checkpoint().map(|_| PathBuf::new()),
            portable: false,
        };
        Self::check_limits(&self.rules, to, &options, monitor)
    }
}
