//! The registry of games, which every command uses. Each family is a file here with its `FAMILY`, and a line in the list.

mod family;
mod game;
mod parameters;

use mexlab_core::Result;

use self::family::Family;
pub(crate) use self::family::{Games, Given};
pub(crate) use self::game::Game;
use self::parameters::{Call, spell};
pub(crate) use self::rule_files::{CATALOGUE, is_inline};

macro_rules! families {
    ($($file:ident,)*) => {
        $(mod $file;)*

        const FAMILIES: &[Family] = &[$($file::FAMILY,)*];
    };
}

// The first that claims a text reads it. The last also explains a text that none claims.
families! {
    rule_files,
    formulas,
    sink,
    mum,
    partitions,
    codes,
}

/// Whether `text` is meant as a game, though perhaps a faulty one.
pub(crate) fn is_game(text: &str) -> bool {
    FAMILIES.iter().any(|family| (family.claims)(text.trim()))
}

impl Games {
    /// The games of a family with parameters, such as `wythoff(R=1..5)`, if `text` is one. It may have `most`.
    pub(crate) fn instances(&self, text: &str, most: usize) -> Result<Option<Vec<String>>> {
        let call = Call::new(text.trim());
        if !call.has_parameters() {
            return Ok(None);
        }
        let names =
            call.all_values(most)?.into_iter().map(|values| Ok(self.read(&spell(call.game, &values))?.name));
        names.collect::<Result<_>>().map(Some)
    }

    /// The game that `text` stands for.
    pub(crate) fn read(&self, text: &str) -> Result<Game> {
        if let Some(game) = self.given(text.trim()) {
            return Game::given(text.trim(), game);
        }
        let family = FAMILIES.iter().find(|family| (family.claims)(text.trim()));
        (family.unwrap_or(&FAMILIES[FAMILIES.len() - 1]).read)(text.trim(), self)
    }
}
