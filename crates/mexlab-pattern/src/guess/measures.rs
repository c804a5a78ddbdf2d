//! Finding measures that each move lowers, in a fixed order.

use mexlab_core::Result;

use crate::trusted::{Decider, Formula, Game, Measure};

/// The plainest first.
fn candidates(coordinates: usize) -> Vec<Measure> {
    let choices: usize = [2, 2, 8, 4, 3].get(coordinates).copied().unwrap_or(2);
    let weights = |number: usize| {
        (0..coordinates as u32).map(|place| (number / choices.pow(place) % choices) as u8).collect::<Vec<_>>()
    };
    let mut all: Vec<_> = (1..choices.pow(coordinates as u32)).map(weights).collect();
    all.sort_by_key(|weights| (weights.iter().any(|&weight| weight != 1), weights.iter().sum::<u8>()));
    let mut measures: Vec<_> = all.into_iter().map(Measure::Sum).collect();
    measures.insert(measures.len().min(coordinates + 1), Measure::Largest);
    measures
}

/// Measures such that each move of `game` lowers the first that it changes, if some are found.
pub fn measures(game: &Game, decider: &mut Decider) -> Result<Option<Vec<Measure>>> {
    let here = game.position();
    let mut chosen = Vec::<Measure>::new();
    // Each turn takes a measure that none of the moves still in question raises, and that some lowers.
    'turns: while decider.example(&game.unmeasured(&chosen), game.coordinates)?.is_some() {
        for candidate in candidates(game.coordinates) {
            let mut has_move = |rises: bool| {
                let open = game.has_move(|there| {
                    let change = if rises {
                        candidate.is_lower(&here, there)
                    } else {
                        candidate.is_lower(there, &here)
                    };
                    Formula::All(
                        chosen
                            .iter()
                            .map(|earlier| earlier.is_lower(there, &here).negated())
                            .chain([change])
                            .collect(),
                    )
                });
                decider.example(&open, game.coordinates).map(|example| example.is_some())
            };
            if !has_move(true)? && has_move(false)? {
                chosen.push(candidate);
                continue 'turns;
            }
        }
        return Ok(None);
    }
    Ok(Some(chosen))
}
