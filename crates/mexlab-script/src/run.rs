//! One run of the rules on one position, whether compiled or interpreted.

use mexlab_core::{Error, Monitor, Result, heap_label};

/// The turns of all loops at one position, past which they count as never ending.
pub(crate) const MAX_TURNS: u64 = 1_000_000_000;
/// Turns between looks at the monitor.
const CHECK_EVERY: u64 = 1 << 12;

/// Tells whether a position exists.
pub(crate) type Legal<'a> = &'a dyn Fn(&[i64]) -> Result<bool>;

pub(crate) struct Run<'a> {
    /// What messages call the rules.
    pub(crate) name: &'a str,
    pub(crate) heap: &'a [i64],
    pub(crate) legal: Option<Legal<'a>>,
    pub(crate) monitor: &'a dyn Monitor,
    pub(crate) visit: &'a mut dyn FnMut(&[u64]),
    pub(crate) turns_left: u64,
    pub(crate) max_turns: u64,
    /// The option being handed on.
    pub(crate) option: Vec<u64>,
}

impl Run<'_> {
    pub(crate) fn failure(&self, line: u32, cause: impl std::fmt::Display) -> Error {
        let line = if line == 0 { String::new() } else { format!(", line {line}") };
        Error::Input(format!("{}{line}, at position {}: {cause}", self.name, heap_label(self.heap)))
    }

    /// Counts a turn of the loop at `line`.
    #[inline]
    pub(crate) fn turn(&mut self, line: u32) -> Result<()> {
        let Some(left) = self.turns_left.checked_sub(1) else {
            return Err(
                self.failure(line, format!("a loop never ends, or takes over {} turns", self.max_turns))
            );
        };
        self.turns_left = left;
        if left % CHECK_EVERY == 0 { self.monitor.check() } else { Ok(()) }
    }

    /// Hands on an option, given the coordinates of its parts.
    #[inline]
    pub(crate) fn offer(&mut self, line: u32, coordinates: &[i64]) -> Result<()> {
        if let Some(legal) = self.legal {
            for part in coordinates.chunks(self.heap.len()) {
                if !legal(part)? {
                    return Ok(());
                }
            }
        }
        if let Some(negative) = coordinates.iter().find(|&&x| x < 0) {
            return Err(self.failure(line, format!("an option has the negative coordinate {negative}")));
        }
        self.option.clear();
        self.option.extend(coordinates.iter().map(|&x| x as u64));
        (self.visit)(&self.option);
        Ok(())
    }
}
