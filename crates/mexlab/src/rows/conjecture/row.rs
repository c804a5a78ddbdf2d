//! A row of a table as a conjecture sees it.

use mexlab_script::{Type, Variable};
use mexlab_table::{Cell, Column, Kind};

use super::subject::{OUTCOMES, Subject, Value};
use crate::show::join;

/// The columns of text that have few values.
const CHOICES: [(&str, &[&str]); 4] = [
    ("outcome", OUTCOMES),
    ("misere_outcome", OUTCOMES),
    ("status", &["proved", "apparent", "none", "not-applicable"]),
    ("verdict", &["holds", "refuted", "not-applicable"]),
];

pub(crate) struct Row<'a> {
    pub(crate) columns: &'a [Column],
    pub(crate) cells: &'a [Cell<'a>],
    /// The members of a survey's column `moves`.
    pub(crate) set: &'a [u64],
}

fn place_of(columns: &[Column], name: &str) -> Option<usize> {
    columns.iter().position(|column| column.name() == name)
}

impl Row<'_> {
    /// Its columns, and after them `g` for `grundy`, or `set` for `moves`.
    pub(crate) fn variables(columns: &[Column]) -> Vec<Variable> {
        let variable = |column: &Column| {
            let choices = CHOICES
                .iter()
                .find(|&&(name, _)| name == column.name())
                .map_or(&[][..], |&(_, choices)| choices);
            let is_of_quotient = column.name() == "status" && place_of(columns, "p_portion").is_some();
            let choices = if is_of_quotient { &["complete", "partial", "not-applicable"] } else { choices };
            let kind = match column.kind() {
                Kind::Bool => Type::Boolean,
                Kind::Text => Type::Text(choices),
                _ => Type::Integer,
            };
            Variable::new(column.name(), kind)
        };
        let last = match place_of(columns, "grundy") {
            Some(_) => place_of(columns, "g").is_none().then(|| Variable::new("g", Type::Integer)),
            None => place_of(columns, "moves").map(|_| Variable::new("set", Type::List)),
        };
        columns.iter().map(variable).chain(last).collect()
    }
}

impl Subject for Row<'_> {
    #[inline]
    fn value(&self, place: usize) -> Value<'_> {
        match self.cells.get(place).or_else(|| self.cells.get(place_of(self.columns, "grundy")?)) {
            Some(&cell) => cell.into(),
            None => Value::List(self.set.into()),
        }
    }

    fn label(&self) -> String {
        let named = self.columns.iter().zip(self.cells).filter_map(|(column, cell)| match cell {
            Cell::Int(value) => Some(format!("{} = {value}", column.name())),
            Cell::Text(text) => Some(format!("{} = {text}", column.name())),
            _ => None,
        });
        join(named, ", ")
    }
}
