//! The games of a table: one, or a family whose tables follow each other.

use std::ops::Range;

use mexlab_core::{Result, bad_input};

use crate::games::{Game, Games, Parameterised, recorded_game};
use crate::job::blame::{Blame, Blamed};
use crate::source::{Played, SourceOptions};

const MAX_GAMES: u64 = 1_000_000;

pub(super) struct Members {
    /// It stands for all.
    pub(super) first: Played,
    /// With its text, as it is recorded.
    family: Option<(Parameterised, String)>,
    games: Games,
}

impl Members {
    /// Those that `source` names, unless `suits` refuses them.
    pub(super) fn read(
        mut source: SourceOptions,
        games: &Games,
        suits: fn(Game) -> Result<Game>,
    ) -> Result<Self, Blamed> {
        let family = Parameterised::new(&source.game, MAX_GAMES, games).blame("game")?;
        let family = family.filter(|family| !family.varying().is_empty());
        let name = recorded_game(source.game.trim());
        if let Some(family) = &family {
            if !(1..=MAX_GAMES).contains(&family.count) {
                bad_input!("the family of a table must have from 1 to {MAX_GAMES} games");
            }
            games.read(&family.texts(family.count - 1..family.count)?[0]).blame("game")?;
            source.game = family.texts(0..1)?.remove(0);
        }
        Ok(Self {
            first: source.played_if(games, suits)?,
            family: family.map(|family| (family, name)),
            games: games.clone(),
        })
    }

    pub(super) fn name(&self) -> &str {
        self.family.as_ref().map_or(&self.first.game.name, |(_, name)| name)
    }

    pub(super) fn is_family(&self) -> bool {
        self.family.is_some()
    }

    pub(super) fn count(&self) -> u64 {
        self.family.as_ref().map_or(1, |(family, _)| family.count)
    }

    /// The names of the parameters, each with whether it has a range. Those come first, as they were typed.
    pub(super) fn parameters(&self) -> Vec<(String, bool)> {
        let varying = self.family.as_ref().map_or_else(Vec::new, |(family, _)| family.varying());
        let fixed = self.first.game.parameters.iter().filter(|(name, _)| !varying.contains(name));
        varying
            .iter()
            .map(|name| (name.clone(), true))
            .chain(fixed.map(|(name, _)| (name.clone(), false)))
            .collect()
    }

    /// The games numbered `places`.
    pub(super) fn get(&self, places: Range<u64>) -> Result<Vec<Played>> {
        let Some((family, _)) = &self.family else { return Ok(vec![self.first.clone()]) };
        let coordinates = self.first.game.rules.coordinates().len();
        let member = |text: String| {
            Ok(Played { game: self.games.read(&text)?.with_heaps(coordinates)?, ..self.first.clone() })
        };
        family.texts(places)?.into_iter().map(member).collect()
    }

    /// The game or the family, as an answer names it.
    pub(super) fn whole(&self) -> Game {
        match &self.family {
            Some((_, name)) => self.first.game.as_family(name),
            None => self.first.game.clone(),
        }
    }
}
