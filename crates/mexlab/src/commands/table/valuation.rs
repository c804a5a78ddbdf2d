//! What a table has for each position.

use mexlab_core::{Monitor, Play, Result};
use mexlab_grid::Shape;
use mexlab_heap::{misere_genera, misere_values};
use mexlab_table::{Column, Kind, Stretch};

use crate::source::Played;

pub(super) struct Valuation {
    /// A sequence has no column `outcome`, and in misère play has the genus.
    pub(super) is_sequence: bool,
    pub(super) misere: bool,
}

/// What is found for all positions before their nim-values stream. What was not asked for is empty.
#[derive(Default)]
pub(super) struct Extras {
    pub(super) misere: Vec<u32>,
    genera: Vec<String>,
}

fn outcomes(values: &[u32]) -> Stretch<'static> {
    Stretch { codes: values.iter().map(|&value| (value != 0).into()).collect(), texts: vec!["P", "N"] }
}

impl Valuation {
    pub(super) fn columns(&self) -> impl Iterator<Item = Column> {
        let all = [
            ("grundy", Kind::Int, true),
            ("outcome", Kind::Text, !self.is_sequence),
            ("misere_grundy", Kind::Int, self.misere),
            ("misere_outcome", Kind::Text, self.misere),
            ("genus", Kind::Text, self.misere && self.is_sequence),
        ];
        all.into_iter().filter(|&(.., is_there)| is_there).map(|(name, kind, _)| Column::new(name, kind))
    }

    /// Misère values do not add, so a game that splits needs a search over sums. So does any genus.
    pub(super) fn searches_sums(&self, played: &Played) -> bool {
        self.misere && (self.is_sequence || played.game.rules.may_split())
    }

    pub(super) fn extras(&self, played: &Played, last: &[u64], monitor: &dyn Monitor) -> Result<Extras> {
        let game = &played.game.rules;
        let mut extras = Extras::default();
        if self.misere && self.is_sequence {
            let genera = misere_genera(game.clone(), last[0], monitor)?;
            (extras.misere, extras.genera) =
                genera.iter().map(|genus| (genus.exponents[0], genus.to_string())).unzip();
        } else if self.searches_sums(played) {
            let shape = Shape::up_to(last)?;
            extras.misere =
                misere_values(&**game, (0..shape.heaps()).map(|place| shape.heap(place)), monitor)?;
        } else if self.misere {
            extras.misere = played.grid(last, Play::Misere, monitor)?.into_values(monitor)?;
        }
        Ok(extras)
    }

    /// Its columns for the positions from the place `start` that have these nim-`values`.
    pub(super) fn stretches<'a>(&self, start: u64, values: &[u32], extras: &'a Extras) -> Vec<Stretch<'a>> {
        let mut columns = vec![Stretch::integers(values.iter().copied())];
        columns.extend((!self.is_sequence).then(|| outcomes(values)));
        if self.misere {
            let places = start as usize..start as usize + values.len();
            let misere = &extras.misere[places.clone()];
            columns.extend([Stretch::integers(misere.iter().copied()), outcomes(misere)]);
            columns.extend(extras.genera.get(places).map(Stretch::texts));
        }
        columns
    }
}
