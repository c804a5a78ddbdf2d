//! The registry of games, which every command uses. Each notation is a file here with its `NOTATION`, and an entry in the list.

mod codes;
mod context;
mod family;
mod formulas;
mod game;
mod mum;
mod parameters;
mod rule_files;
mod sink;

use mexlab_core::Result;

use self::context::Notation;
pub(crate) use self::context::{Games, Given, Met, recorded};
pub(crate) use self::family::Parameterised;
pub(crate) use self::game::Game;
use self::parameters::Call;
pub(crate) use self::rule_files::{CATALOGUE, is_inline};

/// The first that claims a text reads it. The last also explains a text that none claims.
const NOTATIONS: &[Notation] =
    &[rule_files::NOTATION, formulas::NOTATION, sink::NOTATION, mum::NOTATION, codes::NOTATION];

/// Whether `text` is meant as a game, though perhaps a faulty one.
pub(crate) fn is_game(text: &str) -> bool {
    NOTATIONS.iter().any(|notation| (notation.claims)(text.trim()))
}

/// The game `text` as tables record it, which for a rule file is without an absolute folder.
pub(crate) fn recorded_game(text: &str) -> String {
    let game = Call::new(text).game;
    if is_inline(game) { text.into() } else { text.replacen(game, recorded(game), 1) }
}

impl Games {
    /// The game that `text` stands for.
    pub(crate) fn read(&self, text: &str) -> Result<Game> {
        if let Some(game) = self.given(text.trim()) {
            return Game::given(text.trim(), game);
        }
        if Call::new(text.trim()).has_inner_minus() {
            self.revise();
        }
        let notation = NOTATIONS.iter().find(|notation| (notation.claims)(text.trim()));
        (notation.unwrap_or(&NOTATIONS[NOTATIONS.len() - 1]).read)(text.trim(), self)
    }
}
