//! A game as commands hold it: its rules, and how answers name it.

use std::sync::Arc;

use mexlab_core::{HeapGame, MAX_COORDINATES, Result, bad_input};
use num_bigint::BigUint;
use serde::Serialize;

use crate::show::{counted, tuple};

/// It serialises as the keys that name it in an answer.
#[derive(Clone, Serialize)]
pub(crate) struct Game {
    /// Its usual name, or else its code.
    #[serde(rename = "game")]
    pub(crate) name: String,
    /// Its one spelling, which tells it from any other game.
    pub(crate) code: String,
    #[serde(rename = "rules")]
    pub(crate) words: String,
    #[serde(skip)]
    pub(crate) rules: Arc<dyn HeapGame>,
    /// Whether its heading shows its code beside its name.
    #[serde(skip)]
    pub(super) shows_code: bool,
    /// Whether its rules could not be compiled.
    #[serde(skip)]
    pub(crate) is_interpreted: bool,
    /// Its rule file, if it has one.
    #[serde(skip)]
    pub(crate) text: Option<String>,

    /// Whether a position is a list of any length, which zeros fill up to the game's coordinates.
    #[serde(skip)]
    pub(crate) is_padded: bool,
}

impl Game {
    /// A game that is called by its code. `words` are its rules.
    pub(super) fn new(rules: impl HeapGame, words: String) -> Self {
        Self::sharing(Arc::new(rules), words)
    }

    fn sharing(rules: Arc<dyn HeapGame>, words: String) -> Self {
        let code = rules.to_string();
        Self {
            name: code.clone(),
            code,
            words,
            rules,
            shows_code: false,
            is_interpreted: false,
            text: None,

            is_padded: false,
        }
    }

    pub(super) fn given(name: &str, rules: Arc<dyn HeapGame>) -> Result<Self> {
        if !(1..=MAX_COORDINATES).contains(&rules.coordinates().len()) {
            bad_input!("a position of {name} must be 1 to {MAX_COORDINATES} numbers");
        }
        Ok(Self { name: name.into(), ..Self::sharing(rules, "rules given by the calling program".into()) })
    }

    /// The game and its rules in words, as a line.
    pub(crate) fn heading(&self) -> String {
        let code = if self.shows_code { format!(" ({})", self.code) } else { String::new() };
        let colon = if self.words.is_empty() { "" } else { ": " };
        format!("{}{code}{colon}{}\n", self.name, self.words)
    }

    pub(crate) fn shape_in_words(&self) -> String {
        match &self.rules.coordinates()[..] {
            names if self.is_padded => {
                format!("a position of {} is 1 to {} heaps, none of them empty", self.name, names.len())
            }
            names => format!(
                "a position of {} is {} ({})",
                self.name,
                counted(names.len() as u64, "number"),
                names.join(", ")
            ),
        }
    }

    /// The coordinates of a position as it was typed.
    pub(crate) fn position(&self, mut numbers: Vec<BigUint>) -> Result<Vec<BigUint>> {
        let size = self.rules.coordinates().len();
        if self.is_padded && (1..size).contains(&numbers.len()) && !numbers.contains(&BigUint::ZERO) {
            numbers.resize(size, BigUint::ZERO);
        }
        if numbers.len() != size {
            bad_input!("{}, not {}", self.shape_in_words(), tuple(&numbers));
        }
        Ok(numbers)
    }

    /// The same game, if its positions make a table.
    pub(crate) fn with_table(self) -> Result<Self> {
        if self.is_padded {
            bad_input!("{} is for solve and play; `mexlab mum positions` lists its values", self.name);
        }
        Ok(self)
    }

    /// The same game, if it has a sequence.
    pub(crate) fn with_one_coordinate(self) -> Result<Self> {
        if self.rules.coordinates().len() > 1 && !self.is_padded {
            bad_input!("{}, so it has no sequence; `mexlab table` lists its values", self.shape_in_words());
        }
        self.with_table()
    }
}
