//! Periods as `period` and `survey` report them.

use mexlab_heap::{Pattern, Periodicity};
use mexlab_table::{Cell, Kind};

use crate::show::grouped;

/// The columns that `period` and `survey` share, and their cells.
pub(crate) const COLUMNS: [(&str, Kind); 5] = [
    ("game", Kind::Text),
    ("status", Kind::Text),
    ("period", Kind::Int),
    ("preperiod", Kind::Int),
    ("saltus", Kind::Int),
];

pub(crate) fn cells<'a>(game: &'a str, status: &'a str, numbers: Option<[u64; 3]>) -> [Cell<'a>; 5] {
    let [period, preperiod, saltus] = numbers.map_or([Cell::Null; 3], |numbers| numbers.map(Cell::Int));
    [Cell::Text(game), Cell::Text(status), period, preperiod, saltus]
}

pub(crate) fn numbers(found: &Periodicity) -> Option<[u64; 3]> {
    found.period.map(|found| [found.period, found.preperiod, found.saltus])
}

pub(crate) fn in_words(found: &Periodicity) -> String {
    let to = grouped(found.computed_to);
    let Some(period) = found.period else { return format!("No period found up to heap {to}") };
    let saltus = if period.saltus == 0 { String::new() } else { format!(" with saltus {}", period.saltus) };
    let pattern =
        format!("period {}{saltus}, from heap {}", grouped(period.period), grouped(period.preperiod));
    match period.theorem {
        Some(theorem) => format!("Proved: {pattern} (theorem {}, on the heaps up to {to})", theorem.name()),
        None => format!("Apparent, not proved: {pattern} (checked up to heap {to})"),
    }
}

pub(crate) fn pattern(outcomes: bool) -> Pattern {
    if outcomes { Pattern::Outcomes } else { Pattern::Values }
}
