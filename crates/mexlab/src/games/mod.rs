//! The registry of games, which every command uses. Each family is a file here with its `FAMILY`, and a line in the list.

mod family;
mod game;
mod parameters;

use std::ops::Range;

use mexlab_core::Result;

use self::family::Family;
pub(crate) use self::family::{Games, Given};
pub(crate) use self::game::Game;
use self::parameters::{Call, Values, spell};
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
    /// The game that `text` stands for.
    pub(crate) fn read(&self, text: &str) -> Result<Game> {
        if let Some(game) = self.given(text.trim()) {
            return Game::given(text.trim(), game);
        }
        let family = FAMILIES.iter().find(|family| (family.claims)(text.trim()));
        (family.unwrap_or(&FAMILIES[FAMILIES.len() - 1]).read)(text.trim(), self)
    }
}

/// A game with ranges of parameters, such as `wythoff(R=1..5)`.
pub(crate) struct Parameterised {
    text: String,
    /// The number of its games. Counting stops once it is past the limit.
    pub(crate) count: u64,
}

impl Parameterised {
    /// The family `text`, if it has parameters. It may have `most` games.
    pub(crate) fn new(text: &str, most: u64) -> Result<Option<Self>> {
        let call = Call::new(text.trim());
        if !call.has_parameters() {
            return Ok(None);
        }
        let count = call.for_each(most..most + 1, &mut |_| Ok(()))?;
        Ok(Some(Self { text: text.trim().into(), count }))
    }

    /// Visits the names of the games numbered `places`.
    pub(crate) fn for_each(
        &self,
        places: Range<u64>,
        games: &Games,
        visit: &mut dyn FnMut(String) -> Result<()>,
    ) -> Result<()> {
        let call = Call::new(&self.text);
        call.for_each(places, &mut |values: &Values| visit(games.read(&spell(call.game, values))?.name))
            .map(drop)
    }
}
