//! Moves as answers list them.

use std::fmt;

use mexlab_heap::Step;
use num_bigint::{BigInt, BigUint};
use serde::Serialize;

use crate::show::{Number, join, number, numbers, tuple};

/// A heap of one number, or of several.
#[derive(Clone, Serialize)]
#[serde(untagged)]
pub(crate) enum Heap {
    Size(Number),
    Coordinates(Vec<Number>),
}

impl Heap {
    pub(crate) fn new(coordinates: &[BigUint]) -> Self {
        if let [size] = coordinates {
            Self::Size(number(size))
        } else {
            Self::Coordinates(numbers(coordinates))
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
        let Step { term, from, to } = step.into();
        let before: BigUint = from.iter().sum();
        let after: BigUint = to.iter().flatten().sum();
        Self {
            heap: term + 1,
            removes_tokens: from.len() == 1 && before >= after,
            from: Heap::new(&from),
            to: to.iter().map(|heap| Heap::new(heap)).collect(),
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
