//! `--best COLUMN --by COLUMN`: the first row with the greatest value, in each group.

use std::collections::BTreeMap;

use mexlab_core::{Result, bad_input};
use mexlab_table::{Cell, Column, Kind};

use super::examine::Entry;
use crate::input::nearest;

/// The value of the column that rows are grouped by.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Number(u64),
    Text(String),
    Null,
}

#[derive(Clone)]
pub(crate) struct Contest {
    pub(crate) best: String,
    pub(crate) by: Option<String>,
}

pub(crate) struct Leaders {
    best: usize,
    by: Option<usize>,
    rows: BTreeMap<Group, (u64, Entry)>,
}

fn place(columns: &[Column], name: &str) -> Result<usize> {
    match columns.iter().position(|column| column.name() == name) {
        Some(place) => Ok(place),
        None => {
            bad_input!("a survey has no column '{name}'{}", nearest(name, columns.iter().map(Column::name)))
        }
    }
}

impl Contest {
    pub(crate) fn start(&self, columns: &[Column]) -> Result<Leaders> {
        let best = place(columns, &self.best)?;
        if matches!(columns[best].kind(), Kind::Text | Kind::Bool) {
            bad_input!("--best takes a column of numbers, and '{}' is none", self.best);
        }
        Ok(Leaders {
            best,
            by: self.by.as_deref().map(|name| place(columns, name)).transpose()?,
            rows: BTreeMap::new(),
        })
    }

    /// If it is for the longest period, and a set alone decides its group: how, from the bits of a small set.
    pub(crate) fn group_of_set(&self) -> Option<fn(u64) -> Option<u64>> {
        match (&*self.best, self.by.as_deref()) {
            ("period", None) => Some(|_| None),
            ("period", Some("largest")) => Some(|set| Some(u64::from(set.ilog2()) + 1)),
            ("period", Some("size")) => Some(|set| Some(set.count_ones().into())),
            _ => None,
        }
    }
}

impl Leaders {
    /// A row without a value does not compete.
    pub(crate) fn offer(&mut self, entry: Entry) {
        let cells = entry.cells();
        let Cell::Int(value) = cells[self.best] else { return };
        let group = match self.by.map(|by| cells[by]) {
            Some(Cell::Int(number)) => Group::Number(number),
            Some(Cell::Bool(truth)) => Group::Number(truth.into()),
            Some(Cell::Text(text)) => Group::Text(text.into()),
            _ => Group::Null,
        };
        if self.rows.get(&group).is_none_or(|&(best, _)| value > best) {
            self.rows.insert(group, (value, entry));
        }
    }

    /// The greatest value so far in the group with this number, or in the only one.
    pub(crate) fn record(&self, group: Option<u64>) -> Option<u64> {
        self.rows.get(&group.map_or(Group::Null, Group::Number)).map(|&(value, _)| value)
    }

    /// By ascending group.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.rows.values().map(|(_, entry)| entry)
    }
}
