//! A file of values, and the options that say how to read it.

use std::path::PathBuf;
use std::sync::OnceLock;

use clap::Args;
use mexlab_core::{Monitor, Result};
use mexlab_table::{Chosen, SequenceFile};
use serde::{Deserialize, Serialize};

#[derive(Default, Clone, Args, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct FileOptions {
    /// In a file, the column of the heaps [default: n, or a name like it]
    #[arg(long, value_name = "NAME")]
    heap_column: Option<String>,
    /// In a file, the column of the values [default: grundy, or a name like it]
    #[arg(long, value_name = "NAME")]
    value_column: Option<String>,
}

impl FileOptions {
    pub(crate) fn is_given(&self) -> bool {
        self.heap_column.is_some() || self.value_column.is_some()
    }
}

pub(crate) struct File {
    /// What the job calls it.
    pub(crate) name: String,
    path: PathBuf,
    pub(super) options: FileOptions,
    /// It is known once the file has been opened, which standard input can be only once.
    reading: OnceLock<String>,
}

pub(super) type FileRows = Box<dyn Iterator<Item = Result<(u64, u64)>> + Send>;

pub(super) fn read_to_end(rows: FileRows, monitor: &dyn Monitor) -> Result<()> {
    /// Rows between looks at the monitor.
    const CHECK_EVERY: usize = 1 << 16;
    for (place, row) in rows.enumerate() {
        row?;
        if place % CHECK_EVERY == 0 {
            monitor.check()?;
        }
    }
    Ok(())
}

impl File {
    pub(super) fn new((name, path): (String, PathBuf), options: FileOptions) -> Self {
        Self { name, path, options, reading: OnceLock::new() }
    }

    pub(super) fn rows(&self, monitor: &dyn Monitor) -> Result<FileRows> {
        let chosen =
            Chosen { heap: self.options.heap_column.clone(), value: self.options.value_column.clone() };
        let SequenceFile { memory, rows, reading } = SequenceFile::open(&self.path, &chosen)?;
        monitor.draw_memory(memory as f64, &format!("a row group of {}", self.name))?;
        self.reading.get_or_init(|| reading);
        Ok(rows)
    }

    /// How it was read, in words.
    pub(crate) fn reading(&self) -> &str {
        self.reading.get().map_or("values from a file", String::as_str)
    }
}
