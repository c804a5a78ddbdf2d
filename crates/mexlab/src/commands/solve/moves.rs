//! Moves as answers list them.

use std::fmt;

use mexlab_heap::Step;
use num_bigint::{BigInt, BigUint};
use serde::Serialize;

use crate::games::Game;
use crate::show::{Number, counted, join, number, numbers, tuple};

/// A heap of one number, or of several.
#[derive(Clone, Serialize)]
#[serde(untagged)]
pub(crate) enum Heap {
    Size(Number),
    Coordinates(Vec<Number>),
}

impl Heap {
    pub(crate) fn new(coordinates: &[BigUint], game: Option<&Game>) -> Self {
        match coordinates {
            [size] => Self::Size(number(size)),
            _ if game.is_some_and(|game| game.is_padded) => Self::Coordinates(
                coordinates.iter().filter(|&size| *size != BigUint::ZERO).map(number).collect(),
            ),
            _ => Self::Coordinates(numbers(coordinates)),
        }
    }
}

impl fmt::Display for Heap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Size(size) => size.fmt(f),
            Self::Coordinates(coordinates) => f.write_str(&tuple(coordinates)),
        }
    }
}

/// A term of a sum, with its value.
#[derive(Serialize)]
pub(super) struct Component<'a, V = Number> {
    #[serde(flatten)]
    pub(super) game: &'a Game,
    pub(super) heap: Heap,
    pub(super) grundy: V,
}

#[derive(Clone, Serialize)]
pub(crate) struct Move {
    /// From 1.
    heap: usize,
    from: Heap,
    to: Vec<Heap>,
    /// By how much the numbers' sum falls. Under a user's rules it may rise.
    remove: Number,
    /// Whether that is a number of tokens.
    #[serde(skip)]
    removes_tokens: bool,
}

impl Move {
    pub(crate) fn new(step: impl Into<Step>) -> Self {
        Self::in_game(step.into(), None)
    }

    pub(crate) fn in_game(Step { term, from, to }: Step, game: Option<&Game>) -> Self {
        let before: BigUint = from.iter().sum();
        let after: BigUint = to.iter().flatten().sum();
        Self {
            heap: term + 1,
            removes_tokens: from.len() == 1 && before >= after,
            from: Heap::new(&from, game),
            to: to.iter().map(|heap| Heap::new(heap, game)).collect(),
            remove: number(BigInt::from(before) - BigInt::from(after)),
        }
    }
}

/// `heap 2: 11 → 4 + 5 (remove 2)`
impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let to = if self.to.is_empty() { "0".into() } else { join(&self.to, " + ") };
        write!(f, "heap {}: {} → {to}", self.heap, self.from)?;
        if self.removes_tokens { write!(f, " (remove {})", self.remove) } else { Ok(()) }
    }
}

/// The options of a position, each with its value.
#[derive(Serialize)]
pub(crate) struct AllMoves<T> {
    moves: Vec<T>,
    more_options: bool,
}

impl<T> AllMoves<T> {
    /// Keeps so many at `most`.
    pub(crate) fn new(mut moves: Vec<T>, most: usize) -> Self {
        let more_options = moves.len() > most;
        moves.truncate(most);
        Self { moves, more_options }
    }

    pub(crate) fn write(&self, f: &mut fmt::Formatter<'_>, line: impl Fn(&T) -> String) -> fmt::Result {
        let count = counted(self.moves.len() as u64, "option");
        match (self.moves.is_empty(), self.more_options) {
            (true, _) => writeln!(f, "It has no options.")?,
            (_, true) => writeln!(f, "The first {count}:")?,
            _ => writeln!(f, "{count}:")?,
        }
        self.moves.iter().try_for_each(|option| writeln!(f, "  {}", line(option)))
    }
}
