//! The registry of games, which every command uses. Each notation is a file here with its `NOTATION`, and an entry in the list.

mod codes;
mod context;
mod formulas;
mod game;
mod mum;
mod parameters;
mod rule_files;
mod sink;

use std::ops::Range;

use mexlab_core::Result;

use self::context::Notation;
pub(crate) use self::context::{Games, Given, Met, recorded};
pub(crate) use self::game::Game;
use self::parameters::{Call, Parameters, Ranges, spell};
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

/// A game with ranges of parameters, such as `wythoff(R=1..5)`.
pub(crate) struct Parameterised {
    game: String,
    ranges: Ranges,
    /// The number of its games. Counting stops once it is past the limit.
    pub(crate) count: u64,
}

impl Parameterised {
    /// The family `text`, if it has parameters. It may have `most` games.
    pub(crate) fn new(text: &str, most: u64, games: &Games) -> Result<Option<Self>> {
        let call = Call::new(text.trim());
        if !call.has_parameters() {
            return Ok(None);
        }
        // Any of its games may be one whose rules divide a negative number.
        let divides = |rules: &str| rules.replace("//", "").contains(['/', '%']);
        if call.has_inner_minus() || divides(&rule_files::text_of(call.game, games)?) {
            games.revise();
        }
        let ranges = call.ranges()?;
        let count = ranges.for_each(most..most + 1, &mut |_| Ok(()))?;
        Ok(Some(Self { game: call.game.into(), ranges, count }))
    }

    /// Visits the names of the games numbered `places`.
    pub(crate) fn for_each(
        &self,
        places: Range<u64>,
        games: &Games,
        visit: &mut dyn FnMut(String) -> Result<()>,
    ) -> Result<()> {
        let mut visit = |values: &Parameters| {
            let text = spell(&self.game, values);
            // A set goes by its members, but a rule file must be found again.
            visit(if self.game.starts_with('/') { text } else { games.read(&text)?.name })
        };
        self.ranges.for_each(places, &mut visit).map(drop)
    }
}
