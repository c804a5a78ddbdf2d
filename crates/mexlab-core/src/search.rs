//! Depth-first backward induction, on a stack of its own.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::{Error, ImpartialGame, Measure, Monitor, Play, Result, bad_input, human_bytes, too_large};

/// The positions of a cycle that its refusal lists.
const SHOWN: usize = 12;
/// The depth of the first look for a cycle among the options that wait.
const DEEP: usize = 1024;
/// A search that has opened so many positions keeps so many recent values to itself, where they need no lock and stay in the cache.
const LONG: usize = 1 << 10;
const RECENT: usize = 1 << 15;

/// The values that searches have found. Threads share only finished values, so none waits for another.
pub struct Memo<P> {
    values: DashMap<P, u32, FxBuildHasher>,
    bytes: AtomicU64,
}

impl<P: Eq + Hash> Default for Memo<P> {
    fn default() -> Self {
        Self { values: DashMap::default(), bytes: AtomicU64::new(0) }
    }
}

impl<P: Eq + Hash> Memo<P> {
    /// The value of `position`, if it has been found.
    pub fn get(&self, position: &P) -> Option<u32> {
        self.values.get(position).map(|value| *value)
    }

    /// Visits each position that has a value, in no order.
    pub fn for_each_position(&self, mut visit: impl FnMut(&P)) {
        self.values.iter().for_each(|entry| visit(entry.key()));
    }

    pub(crate) fn count(&self) -> usize {
        self.values.len()
    }
}

/// A search on one thread.
pub struct Search<'a, G: ImpartialGame> {
    /// The rules.
    pub game: &'a G,
    /// The winning convention.
    pub play: Play,
    /// What it finds.
    pub measure: Measure,
    /// What limits and stops it.
    pub monitor: &'a dyn Monitor,
    /// Where it keeps values.
    pub memo: &'a Memo<G::Position>,
    /// Values that are kept elsewhere, such as in a table.
    pub given: &'a dyn Fn(&G::Position) -> Option<u32>,
    /// The bytes of stack at which play counts as never ending.
    pub deepest: u64,
    /// What the refusal of a cycle ends with.
    pub on_cycle: &'static str,
}

/// Values by the hashes of their positions. Each takes the place of an earlier one.
struct Recent<P>(Vec<Option<(P, u32)>>);

impl<P: Clone + Eq + Hash> Recent<P> {
    #[inline]
    fn get_or(&mut self, position: &P, otherwise: impl FnOnce() -> Option<u32>) -> Option<u32> {
        match self.0.get_mut(FxBuildHasher.hash_one(position) as usize % RECENT) {
            Some(Some((own, value))) if own == position => Some(*value),
            Some(slot) => otherwise().inspect(|&value| *slot = Some((position.clone(), value))),
            None => otherwise(),
        }
    }
}

/// A position whose options, or whose parts, are being valued.
struct Frame<P> {
    position: P,
    is_sum: bool,
    waiting: Vec<P>,
    values: Vec<u32>,
    /// Of this frame and all below it.
    stack_bytes: u64,
}

impl<G: ImpartialGame> Search<'_, G> {
    /// The measure of `root`.
    pub fn value(&self, root: &G::Position) -> Result<u32> {
        if let Some(value) = (self.given)(root).or_else(|| self.memo.get(root)) {
            return Ok(value);
        }
        let mut path = FxHashSet::from_iter([root.clone()]);
        let mut stack = vec![self.open(root.clone(), &[])?];
        let mut deep = DEEP;
        let (mut recent, mut opened) = (Recent(Vec::new()), 0);
        while let Some(frame) = stack.last_mut() {
            if let Some(next) = frame.waiting.pop() {
                match (self.given)(&next).or_else(|| recent.get_or(&next, || self.memo.get(&next))) {
                    Some(value) => frame.values.push(value),
                    None if path.insert(next.clone()) => {
                        opened += 1;
                        if opened % LONG == 0 {
                            self.monitor.progress(self.memo.count() as u64, 0);
                            // The copies of large positions would take memory that nothing counts.
                            if self.game.size_of(&next) <= 64 {
                                recent.0.resize(RECENT, None);
                            }
                        }
                        let frame = self.open(next, &stack);
                        // A dive that never ends, or ends in an overflow, would not come back to an option that closes a cycle.
                        if stack.len() >= deep || matches!(frame, Err(Error::Input(_))) {
                            self.refuse_waiting_cycle(&stack)?;
                            deep *= 2;
                        }
                        stack.push(frame?);
                    }
                    None => return Err(self.cycle(&stack, &next)),
                }
            } else if let Some(frame) = stack.pop() {
                path.remove(&frame.position);
                let value = self.close(frame);
                match stack.last_mut() {
                    Some(parent) => parent.values.push(value),
                    None => return Ok(value),
                }
            }
        }
        unreachable!("closing the root returns")
    }

    fn open(&self, position: G::Position, stack: &[Frame<G::Position>]) -> Result<Frame<G::Position>> {
        self.monitor
            .check()
            .map_err(|error| error.after(format_args!("with {} positions solved", self.memo.count())))?;
        let parts = (self.play == Play::Normal).then(|| self.game.parts(&position)).flatten();
        let is_sum = parts.is_some();
        let waiting = parts.map_or_else(|| self.game.options(&position), Ok)?;

        let frame_bytes =
            (waiting.len() + 2) * (self.game.size_of(&position) + 4) + 2 * size_of::<Frame<G::Position>>();
        let stack_bytes = stack.last().map_or(0, |frame| frame.stack_bytes) + frame_bytes as u64;
        if stack_bytes > self.deepest {
            let label = |position| self.game.label(position).unwrap_or_else(|| "a position".into());
            bad_input!(
                "play may never end: from {} it reaches {} after {} moves, and goes on; make each move lead towards the end, or if play is only long, raise --memory or start lower",
                label(stack.first().map_or(&position, |frame| &frame.position)),
                label(&position),
                stack.len()
            );
        }
        let limit = self.monitor.memory_limit();
        if self.memo.bytes.load(Relaxed) + stack_bytes * rayon::current_num_threads() as u64 > limit {
            too_large!(
                "the search ran out of its {} of memory, with {} positions solved; try a smaller position",
                human_bytes(limit as f64),
                self.memo.count()
            );
        }
        Ok(Frame { position, is_sum, values: Vec::with_capacity(waiting.len()), waiting, stack_bytes })
    }

    /// The value of a frame that waits for nothing. A sum is not kept, as its parts give it again at once.
    fn close(&self, frame: Frame<G::Position>) -> u32 {
        if frame.is_sum {
            return frame.values.iter().fold(0, |sum, value| sum ^ value);
        }
        let value = self.measure.of(&frame.values, self.play);
        // A hash table may be half empty, and doubles as it grows.
        let bytes = self.game.size_of(&frame.position) + 2 * size_of::<(G::Position, u32)>();
        if self.memo.values.insert(frame.position, value).is_none() {
            self.memo.bytes.fetch_add(bytes as u64, Relaxed);
        }
        value
    }

    fn refuse_waiting_cycle(&self, stack: &[Frame<G::Position>]) -> Result<()> {
        let mut path = FxHashSet::default();
        for (depth, frame) in stack.iter().enumerate() {
            path.insert(&frame.position);
            if let Some(again) = frame.waiting.iter().find(|option| path.contains(option)) {
                return Err(self.cycle(&stack[..=depth], again));
            }
        }
        Ok(())
    }

    fn cycle(&self, stack: &[Frame<G::Position>], again: &G::Position) -> Error {
        let frames = stack.iter().skip_while(|frame| frame.position != *again);
        let positions: Vec<_> = frames.map(|frame| &frame.position).collect();
        let shown = positions.iter().copied().take(SHOWN).chain([again]);
        let labels: Option<Vec<_>> = shown.map(|position| self.game.label(position)).collect();
        let cycle = labels.map_or_else(String::new, |mut labels| {
            if positions.len() > SHOWN {
                labels.insert(SHOWN, format!("({} more)", positions.len() - SHOWN));
            }
            format!(": {}", labels.join(" → "))
        });
        Error::Input(format!(
            "the rules allow endless play: a position can be reached from itself{cycle}{}",
            self.on_cycle
        ))
    }
}
