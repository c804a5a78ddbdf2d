//! What is asked of a table: `--where`, `--with`, and a conjecture that is checked in its place.

use mexlab_core::{Error, Result, bad_input};
use mexlab_table::{Cell, Column, Kind};
use serde_json::Value;

use super::conjecture::{Conjecture, Row};
use crate::input::nearest;
use crate::job::blame::{Blame, Blamed};

/// What a task's rows are.
#[derive(Default)]
pub(crate) struct Layout {
    /// The columns that its table always has.
    pub(crate) columns: Vec<Column>,
    /// Those that follow them in each row, but are written only on request.
    pub(crate) extra: Vec<Column>,
    /// The arguments of the function `G`, if the rows have it.
    pub(crate) coordinates: usize,
}

/// Where a written column comes from.
pub(crate) enum Origin {
    Row(usize),
    Parameter(Value),
}

impl Origin {
    pub(crate) fn cell<'a>(&'a self, row: &[Cell<'a>]) -> Cell<'a> {
        match self {
            &Self::Row(place) => row[place],
            Self::Parameter(Value::String(text)) => Cell::Text(text),
            Self::Parameter(Value::Bool(value)) => Cell::Bool(*value),
            Self::Parameter(value) => value.as_u64().into(),
        }
    }
}

pub(crate) struct Query {
    /// The columns of the task's rows.
    pub(crate) given: Vec<Column>,
    /// The columns that are written, and where each comes from.
    pub(crate) columns: Vec<Column>,
    pub(crate) origins: Vec<Origin>,
    pub(crate) condition: Option<Conjecture>,
    pub(crate) conjecture: Option<Conjecture>,
}

/// A parameter of a job, as a column.
fn parameter(name: &str, value: &Value) -> (Column, Origin) {
    let (kind, value) = match value {
        Value::Bool(_) => (Kind::Bool, value.clone()),
        Value::Null | Value::String(_) => (Kind::Text, value.clone()),
        _ if let Some(number) = value.as_u64() => (Kind::up_to(number), value.clone()),
        Value::Array(items) => {
            let items = items.iter().map(|item| item.as_str().map_or_else(|| item.to_string(), Into::into));
            (Kind::Text, items.collect::<Vec<_>>().join(",").into())
        }
        _ => (Kind::Text, value.to_string().into()),
    };
    (Column::new(name, kind), Origin::Parameter(value))
}

impl Query {
    pub(crate) fn new(
        layout: Layout,
        condition: Option<&str>,
        conjecture: Option<&str>,
    ) -> Result<Self, Blamed> {
        let Layout { columns, extra, coordinates } = layout;
        let given = [&columns[..], &extra].concat();
        let read = |text| Conjecture::new(text, &Row::variables(&given), coordinates);
        if columns.is_empty() && condition.is_some() {
            return Err(Error::Input(
                "this command gives an answer and no table, so it takes no --where".into(),
            ))
            .blame("where");
        }
        let condition = condition.map(read).transpose().at_flag("where")?;
        let conjecture = conjecture.map(read).transpose().blame("holds")?;
        Ok(Self {
            origins: (0..columns.len()).map(Origin::Row).collect(),
            given,
            columns,
            condition,
            conjecture,
        })
    }

    /// Adds the column `name`: one of the task's, or a parameter of the `job`.
    pub(crate) fn add_column(&mut self, name: &str, job: &Value) -> Result<()> {
        if self.columns.is_empty() {
            bad_input!("this command gives an answer and no table");
        }
        if self.columns.iter().any(|column| column.name() == name) {
            return Ok(());
        }
        let (column, origin) = match (
            self.given.iter().position(|column| column.name() == name),
            job.get(name.replace('_', "-")),
        ) {
            (Some(place), _) => (self.given[place].clone(), Origin::Row(place)),
            (None, Some(value)) => parameter(name, value),
            (None, None) => {
                let parameters = job.as_object().into_iter().flat_map(|job| job.keys().map(String::as_str));
                let extra =
                    self.given.iter().filter(|column| !self.columns.contains(column)).map(Column::name);
                bad_input!("there is no column '{name}'{}", nearest(name, extra.chain(parameters)))
            }
        };
        self.columns.push(column);
        self.origins.push(origin);
        Ok(())
    }

    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Conjecture> {
        self.condition.iter().chain(&self.conjecture)
    }

    /// Whether one of these columns is written, or asked about.
    pub(crate) fn wants(&self, names: &[&str]) -> bool {
        self.columns.iter().any(|column| names.contains(&column.name()))
            || self.expressions().any(|expression| expression.uses(names))
    }

    /// Whether an expression calls `G`.
    pub(crate) fn looks_up(&self) -> bool {
        self.expressions().any(|expression| expression.formula().looks_up())
    }
}
