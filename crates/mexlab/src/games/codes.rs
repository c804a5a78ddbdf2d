//! Take-and-break games with a code, or a subtraction set.

use mexlab_core::{Error, Result};
use mexlab_heap::Ruleset;

use super::family::{Family, Games};
use super::game::Game;

pub(super) const FAMILY: Family = Family { claims: |text| text.parse::<Ruleset>().is_ok(), read };

fn read(text: &str, _: &Games) -> Result<Game> {
    let rules: Ruleset = text.parse().map_err(|error| match text.contains(['.', '{', ',']) {
        true => error,
        false => Error::Input(format!(
            "{error}; `mexlab games` lists more, and the name of a rule file ends in .rhai"
        )),
    })?;
    let name = rules.name();
    let words = rules.describe();
    let game = Game::new(rules, words);
    Ok(match name {
        Some(name) => Game { name: name.into(), shows_code: true, ..game },
        None => game,
    })
}
