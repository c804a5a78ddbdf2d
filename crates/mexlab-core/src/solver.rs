//! Backward induction over any finite impartial game.

use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use dashmap::DashMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::{Monitor, Nimber, Outcome, Play, Result, Unmonitored, bad_input, mex, too_large};

/// The rules of a game in which both players have the same moves, and all play ends.
///
/// In Wythoff's game a move takes from one of two heaps, or equally from both:
///
/// ```
/// use mexlab_core::{ImpartialGame, Outcome, Result, Solver};
///
/// struct Wythoff;
///
/// impl ImpartialGame for Wythoff {
///     type Position = (u32, u32);
///
///     fn options(&self, &(a, b): &(u32, u32)) -> Result<Vec<(u32, u32)>> {
///         let left = (0..a).map(|x| (x, b));
///         let right = (0..b).map(|y| (a, y));
///         let both = (1..=a.min(b)).map(|k| (a - k, b - k));
///         Ok(left.chain(right).chain(both).collect())
///     }
/// }
///
/// let solver = Solver::new(Wythoff);
/// assert_eq!(solver.outcome(&(6, 10))?, Outcome::P);
/// assert_eq!(solver.winning_moves(&(4, 9))?, [(4, 7)]);
/// # Ok::<(), mexlab_core::Error>(())
/// ```
pub trait ImpartialGame: Sync {
    /// A state of the game. The more equivalent states compare equal, the smaller the search.
    type Position: Clone + Eq + Hash + Send + Sync;

    /// The positions that one move can reach. An error ends the search.
    fn options(&self, position: &Self::Position) -> Result<Vec<Self::Position>>;

    /// Roughly the bytes that a position occupies, with what it points to. It serves the memory limit.
    fn size_of(&self, _position: &Self::Position) -> usize {
        size_of::<Self::Position>()
    }
}

/// A parallel memoised solver. It keeps its own stack, so a game may be as deep as memory allows.
pub struct Solver<'a, G: ImpartialGame> {
    game: G,
    play: Play,
    monitor: &'a dyn Monitor,
    memo: DashMap<G::Position, u32, FxBuildHasher>,
    memo_bytes: AtomicU64,
}

/// A position whose options are being valued.
struct Frame<P> {
    position: P,
    options: Vec<P>,
    values: Vec<u32>,
    bytes: u64,
}

impl<'a, G: ImpartialGame> Solver<'a, G> {
    /// A solver for normal play.
    pub fn new(game: G) -> Self {
        let (memo, memo_bytes) = Default::default();
        Self { game, play: Play::Normal, monitor: &Unmonitored, memo, memo_bytes }
    }

    /// Sets the winning convention, and forgets all values.
    #[must_use]
    pub fn with_play(self, play: Play) -> Self {
        Self { play, monitor: self.monitor, ..Self::new(self.game) }
    }

    /// Sets the monitor that limits and stops the search.
    #[must_use]
    pub fn with_monitor(self, monitor: &'a dyn Monitor) -> Self {
        Self { monitor, ..self }
    }

    /// The game being solved.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// How many positions have been valued.
    pub fn positions(&self) -> usize {
        self.memo.len()
    }

    /// The mex of the options' values. Without options it is 0 in normal play, and 1 in misère play.
    pub fn value(&self, position: &G::Position) -> Result<Nimber> {
        if let Some(value) = self.known(position) {
            return Ok(Nimber(value));
        }
        self.game.options(position)?.par_iter().try_for_each(|option| self.search(option).map(drop))?;
        self.search(position).map(Nimber)
    }

    /// Who wins `position`.
    pub fn outcome(&self, position: &G::Position) -> Result<Outcome> {
        Ok(Outcome::of_zero(self.value(position)? == Nimber(0)))
    }

    /// The options of `position` that are P-positions, in the game's order.
    pub fn winning_moves(&self, position: &G::Position) -> Result<Vec<G::Position>> {
        self.value(position)?;
        let mut options = self.game.options(position)?;
        options.retain(|option| self.known(option) == Some(0));
        Ok(options)
    }

    fn known(&self, position: &G::Position) -> Option<u32> {
        self.memo.get(position).map(|value| *value)
    }

    /// Depth-first search on one thread. Threads share only finished values, so none waits for another.
    fn search(&self, root: &G::Position) -> Result<u32> {
        if let Some(value) = self.known(root) {
            return Ok(value);
        }
        let mut path = FxHashSet::from_iter([root.clone()]);
        let mut frame = self.open(root.clone(), 0)?;
        let mut stack = Vec::new();
        loop {
            if let Some(option) = frame.options.pop() {
                if let Some(value) = self.known(&option) {
                    frame.values.push(value);
                } else if path.insert(option.clone()) {
                    let child = self.open(option, frame.bytes)?;
                    stack.push(std::mem::replace(&mut frame, child));
                } else {
                    bad_input!("the rules allow endless play: a position can be reached from itself");
                }
                continue;
            }
            let value = if frame.values.is_empty() {
                u32::from(self.play == Play::Misere)
            } else {
                mex(frame.values)
            };
            path.remove(&frame.position);
            // A hash table may be half empty, and doubles as it grows.
            let bytes = self.game.size_of(&frame.position) + 2 * size_of::<(G::Position, u32)>();
            if self.memo.insert(frame.position, value).is_none() {
                self.memo_bytes.fetch_add(bytes as u64, Relaxed);
            }
            let Some(parent) = stack.pop() else { return Ok(value) };
            frame = parent;
            frame.values.push(value);
        }
    }

    /// A frame for `position`, on a stack that holds `below` bytes.
    fn open(&self, position: G::Position, below: u64) -> Result<Frame<G::Position>> {
        self.monitor.check()?;
        let options = self.game.options(&position)?;
        let own =
            (options.len() + 2) * (self.game.size_of(&position) + 4) + 2 * size_of::<Frame<G::Position>>();
        let bytes = below + own as u64;
        let limit = self.monitor.memory_limit();
        if self.memo_bytes.load(Relaxed) + bytes * rayon::current_num_threads() as u64 > limit {
            too_large!(
                "the search passed its memory limit of {} with {} positions solved; try a smaller position",
                crate::human_bytes(limit as f64),
                self.memo.len()
            );
        }
        Ok(Frame { position, values: Vec::with_capacity(options.len()), options, bytes })
    }
}
