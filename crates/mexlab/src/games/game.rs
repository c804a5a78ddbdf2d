//! A game as commands hold it: its rules, and how answers name it.

use std::sync::Arc;

use mexlab_core::{HeapGame, MAX_COORDINATES, Result, bad_input};
use serde::Serialize;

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
    /// What its user should know, such as that it is slow.
    #[serde(skip)]
    pub(crate) note: Option<String>,
}

impl Game {
    /// A game that is called by its code. `words` are its rules.
    pub(super) fn new(rules: impl HeapGame, words: String) -> Self {
        let code = rules.to_string();
        Self { name: code.clone(), code, words, rules: Arc::new(rules), shows_code: false, note: None }
    }

    pub(super) fn given(name: &str, rules: Arc<dyn HeapGame>) -> Result<Self> {
        if !(1..=MAX_COORDINATES).contains(&rules.coordinates().len()) {
            bad_input!("a position of {name} must be 1 to {MAX_COORDINATES} numbers");
        }
        let words = "rules given by the calling program".into();
        Ok(Self { name: name.into(), code: rules.to_string(), words, rules, shows_code: false, note: None })
    }

    /// The game and its rules in words, as a line.
    pub(crate) fn heading(&self) -> String {
        let code = if self.shows_code { format!(" ({})", self.code) } else { String::new() };
        format!("{}{code}: {}\n", self.name, self.words)
    }

    /// The same game, if it has a sequence.
    pub(crate) fn with_one_coordinate(self) -> Result<Self> {
        match &self.rules.coordinates()[..] {
            [_] => Ok(self),
            names => bad_input!(
                "a position of {} is {} numbers ({}), so it has no sequence; `mexlab table` lists its values",
                self.name,
                names.len(),
                names.join(", ")
            ),
        }
    }
}
