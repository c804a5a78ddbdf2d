//! `--best COLUMN --by COLUMN`: the first row with the greatest value, in each group.

use std::collections::BTreeMap;

use mexlab_core::{Result, bad_input};
use mexlab_table::Cell;

use super::examine::Entry;
use crate::rows::conjecture::{Row, Value};
use crate::rows::query::Query;

/// A row's value in the column that it competes in, and its group.
pub(super) type Standing = (i128, Value<'static>);

#[derive(Clone)]
pub(crate) struct Contest {
    pub(crate) best: String,
    pub(crate) by: Option<String>,
}

pub(crate) struct Leaders {
    best: usize,
    by: Option<usize>,
    rows: BTreeMap<Value<'static>, (i128, Entry)>,
}

impl Contest {
    pub(crate) fn start(&self, query: &Query) -> Result<Leaders> {
        let best = query.place(&self.best)?;
        if !query.given[best].kind().is_integer() {
            bad_input!("--best takes a column of numbers, and '{}' is none", self.best);
        }
        Ok(Leaders {
            best,
            by: self.by.as_deref().map(|name| query.place(name)).transpose()?,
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
    pub(super) fn standing(&self, row: &Row) -> Option<Standing> {
        let value = match row.cell(self.best) {
            Cell::Int(value) => value.into(),
            Cell::Signed(value) => value.into(),
            _ => return None,
        };
        Some((value, self.by.map_or(Value::Null, |by| Value::from(row.cell(by)).into_owned())))
    }

    pub(super) fn offer(&mut self, (value, group): Standing, entry: Entry) {
        if self.rows.get(&group).is_none_or(|&(best, _)| value > best) {
            self.rows.insert(group, (value, entry));
        }
    }

    /// The greatest value so far in the group with this number, or in the only one.
    pub(crate) fn record(&self, group: Option<u64>) -> Option<u64> {
        self.rows.get(&group.map_or(Value::Null, Value::Integer)).map(|&(value, _)| value as u64)
    }

    /// By ascending group.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.rows.values().map(|(_, entry)| entry)
    }
}
