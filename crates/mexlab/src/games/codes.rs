//! Take-and-break games with a code, or a subtraction set.

use mexlab_core::Result;
use mexlab_heap::Ruleset;

use super::family::{Family, Games};
use super::game::Game;

pub(super) const FAMILY: Family = Family { claims: |text| text.parse::<Ruleset>().is_ok(), read };

fn read(text: &str, _: &Games) -> Result<Game> {
    let rules: Ruleset = text.parse()?;
    let name = rules.name();
    let words = rules.describe();
    let game = Game::new(rules, words);
    Ok(match name {
        Some(name) => Game { name: name.into(), shows_code: true, ..game },
        None => game,
    })
}
