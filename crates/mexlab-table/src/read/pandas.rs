//! The index that pandas describes in a Parquet file's metadata.

use serde_json::Value;

pub(super) enum Index {
    /// The file has none, so its rows count from 0.
    Absent,
    /// It is kept in the metadata alone.
    Range { name: Option<String>, start: i128, stop: i128, step: i128 },
    /// It is the column of this name.
    Stored(String),
    /// It has several levels, or a form that is not known.
    Other,
}

impl Index {
    pub(super) fn of(metadata: Option<Value>) -> Self {
        let range = |index: &Value| {
            let [start, stop, step] =
                ["start", "stop", "step"].map(|key| index[key].as_i64().map(i128::from));
            Some(Self::Range {
                name: index["name"].as_str().map(Into::into),
                start: start?,
                stop: stop?,
                step: step?,
            })
        };
        match metadata.as_ref().and_then(|metadata| metadata["index_columns"].as_array()).map(Vec::as_slice) {
            None | Some([]) => Self::Absent,
            Some([Value::String(name)]) => Self::Stored(name.clone()),
            Some([index]) => range(index).unwrap_or(Self::Other),
            Some(_) => Self::Other,
        }
    }

    /// The name of a range, which is no column of the file.
    pub(super) fn name(&self) -> Option<String> {
        if let Self::Range { name, .. } = self { name.clone() } else { None }
    }

    /// Its place among the `names` of the columns. A range comes after those that are `stored`.
    pub(super) fn place(&self, names: &[String], stored: usize) -> Option<usize> {
        match self {
            Self::Absent | Self::Range { .. } => Some(stored),
            Self::Stored(name) => names.iter().position(|known| known == name),
            Self::Other => None,
        }
    }

    /// Whether nobody has chosen it.
    pub(super) fn only_counts_rows(&self) -> bool {
        matches!(self, Self::Absent | Self::Range { name: None, start: 0, step: 1, .. })
    }

    /// Its first heap and its step, if it gives ascending heaps to just so many `rows`.
    pub(super) fn range(&self, rows: u64) -> Result<(u64, u64), String> {
        let &Self::Range { start, stop, step, .. } = self else { return Ok((0, 1)) };
        if start < 0 || step < 1 {
            return Err(format!(
                "pandas' index runs from {start} in steps of {step}, but heaps ascend from 0 or more"
            ));
        }
        let count = (stop - start + step - 1) / step;
        if count != i128::from(rows) {
            return Err(format!(
                "pandas' index is for {count} rows, and the table has {rows}, so its heaps are not known; save them as a column"
            ));
        }
        Ok((start as u64, step as u64))
    }
}
