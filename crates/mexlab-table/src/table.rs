//! A table being written, and the places that it can go.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::arrow::Frame;
use crate::block::{Cell, Cells, Column, Encoder, Kind, rows};
use crate::error::{Error, Result, io_error};
use crate::file::Output;
use crate::parquet::Parquet;
use crate::preview::Preview;
use crate::text::Text;

/// Cells per Parquet row group. It is fixed, so that a job's bytes do not depend on how its rows arrive.
const GROUP_CELLS: usize = 1 << 21;
/// Rows per write of a text format.
const TEXT_ROWS: usize = 1 << 13;

/// A file format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Apache Parquet, with provenance.
    Parquet,
    /// One header line, then rows.
    Csv,
    /// One JSON object a line.
    JsonLines,
    /// An OEIS b-file: an index and a value on each line.
    BFile,
}

impl Format {
    /// The format that a path's extension names.
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().and_then(|extension| extension.to_str());
        extension.and_then(|extension| extension.parse().ok()).ok_or_else(|| {
            let path = path.display();
            Error::Input(format!(
                "cannot tell the format of {path}; end it in .parquet, .csv, .jsonl or .txt, or give --format"
            ))
        })
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match &*text.to_lowercase() {
            "parquet" => Ok(Self::Parquet),
            "csv" => Ok(Self::Csv),
            "jsonl" | "ndjson" => Ok(Self::JsonLines),
            "txt" | "bfile" | "b-file" | "oeis" => Ok(Self::BFile),
            _ => Err(Error::Input(format!("'{text}' is no format; use parquet, csv, jsonl or bfile"))),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["parquet", "csv", "jsonl", "bfile"][*self as usize])
    }
}

/// Where a table goes.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// A file, which appears whole or not at all.
    File(PathBuf, Format),
    /// Standard output.
    Stdout(Format),
    /// Aligned text with the first and last rows, at most this many: see [`Written::preview`].
    Preview(usize),
    /// Arrow arrays in memory: see [`Written::frame`].
    Memory,
}

/// What a finished table came to.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Written {
    /// The number of rows.
    pub rows: u64,
    /// The SHA-256 of a file's bytes, in hexadecimal.
    pub sha256: Option<String>,
    /// The text of a preview.
    pub preview: Option<String>,
    /// The table itself, if it went to memory.
    pub frame: Option<Frame>,
}

impl Target {
    /// Fails if a table of these columns cannot go here, whatever the state of the disk.
    pub fn check(&self, columns: &[Column]) -> Result<()> {
        let is_sequence = matches!(columns, [n, value] if n.kind == Kind::U64 && value.kind == Kind::U32);
        if matches!(self, Self::File(_, Format::BFile) | Self::Stdout(Format::BFile)) && !is_sequence {
            return Err(Error::Input(
                "a b-file holds only heaps and their values; write this table as .csv, .jsonl or .parquet"
                    .into(),
            ));
        }
        if columns.is_empty() { Err(Error::Input("a table needs a column".into())) } else { Ok(()) }
    }

    /// Starts a table. `job` is the JSON text of what it computes, which a Parquet file keeps.
    pub fn open(&self, columns: &[Column], job: &str) -> Result<Table> {
        self.check(columns)?;
        let name = if let Self::File(path, _) = self { path.clone() } else { "the output".into() };
        let encode = |output, format| -> std::io::Result<(Box<dyn Encoder>, usize)> {
            Ok(match format {
                Format::Parquet => {
                    (Box::new(Parquet::new(output, columns, job)?), GROUP_CELLS.div_ceil(columns.len()))
                }
                _ => (Box::new(Text::new(output, columns, format)), TEXT_ROWS),
            })
        };
        let opened = match self {
            Self::File(path, format) => Output::create(path).and_then(|output| encode(output, *format)),
            Self::Stdout(format) => encode(Output::stdout(), *format),
            Self::Preview(rows) => Ok((Box::new(Preview::new(columns, *rows)) as _, TEXT_ROWS)),
            Self::Memory => Ok((Box::new(Frame::new(columns)) as _, GROUP_CELLS.div_ceil(columns.len()))),
        };
        let (encoder, capacity) = opened.map_err(io_error("write", &name))?;
        Ok(Table {
            name,
            encoder,
            capacity,
            block: columns.iter().cloned().map(Cells::new).collect(),
            rows: 0,
        })
    }
}

/// A table being written. Dropping it unfinished leaves no file, and any older one as it was.
pub struct Table {
    name: PathBuf,
    encoder: Box<dyn Encoder>,
    block: Vec<Cells>,
    capacity: usize,
    rows: u64,
}

impl Table {
    /// Adds a row.
    pub fn push(&mut self, row: &[Cell]) -> Result<()> {
        if row.len() != self.block.len()
            || !self.block.iter().zip(row).all(|(cells, &cell)| cells.accepts(cell))
        {
            return Err(Error::Input(format!("the row {row:?} does not fit the table's columns")));
        }
        self.block.iter_mut().zip(row).for_each(|(cells, &cell)| cells.push(cell));
        self.flush_at(self.capacity)
    }

    /// Adds the rows `(start, values[0])`, `(start + 1, values[1])`, ... to a table of two integer columns.
    pub fn push_sequence(&mut self, start: u64, values: &[u32]) -> Result<()> {
        let mut done = 0;
        while done < values.len() {
            let room = self.capacity - rows(&self.block);
            let ([heaps, own], Some(_)) = (&mut self.block[..], start.checked_add(values.len() as u64 - 1))
            else {
                return Err(Error::Input("a sequence needs two columns, and heaps below 2^64".into()));
            };
            let run = done..values.len().min(done + room);
            heaps.codes.extend(run.clone().map(|i| start + i as u64));
            own.codes.extend(values[run.clone()].iter().map(|&value| u64::from(value)));
            done = run.end;
            self.flush_at(self.capacity)?;
        }
        Ok(())
    }

    fn flush_at(&mut self, least: usize) -> Result<()> {
        if rows(&self.block) >= least {
            self.rows += rows(&self.block) as u64;
            self.encoder.write(&self.block).map_err(io_error("write", &self.name))?;
            self.block.iter_mut().for_each(Cells::clear);
        }
        Ok(())
    }

    /// Completes the table, and gives a file its name.
    pub fn finish(mut self) -> Result<Written> {
        self.flush_at(1)?;
        let mut written = Written { rows: self.rows, ..Written::default() };
        self.encoder.finish(&mut written).map_err(io_error("write", &self.name))?;
        Ok(written)
    }
}
