//! The moves of a game in which they are the same at each position: a vector subtraction game.

/// The moves that take `start` plus any multiple of `step`, wherever that leaves no coordinate negative.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ray {
    /// It is not all 0.
    pub start: Vec<u64>,
    /// All 0 for a single move.
    pub step: Vec<u64>,
}

/// All moves of such a game, as far as some table needs them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Rays {
    /// In any order.
    pub rays: Vec<Ray>,
    /// Single moves on the last coordinate, ascending from 1 up. They may be millions.
    pub takes: Vec<u64>,
}
