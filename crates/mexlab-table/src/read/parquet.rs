//! Reading Parquet files, by polars' decoders.

use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use polars_arrow::array::{Array, PrimitiveArray};
use polars_arrow::datatypes::{ArrowSchema, Field};
use polars_arrow::types::NativeType;
use polars_parquet::read::{BasicDecompressor, FileMetadata, PageReader, RowGroupMetadata};

use crate::error::{Error, Result, io_error};
use crate::formats::Format;
use crate::provenance::{KEYS, Provenance, WRITER, has_digest};

/// A description of a Parquet file.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParquetInfo {
    /// The number of rows.
    pub rows: u64,
    /// The names of the columns.
    pub columns: Vec<String>,
    /// Its origin, if mexlab wrote it.
    pub provenance: Option<Provenance>,
}

impl ParquetInfo {
    /// Describes the file, and checks its digest. Gives `None` if it is not a Parquet file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        Ok(Reader::open(path)?.map(|reader| reader.info))
    }
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::Failed(format!("{} is damaged: {cause}", path.display()))
}

/// Runs polars' decoders, which may panic on damaged bytes. The panic is printed like any other, and the file refused.
fn decode<T, E: std::fmt::Display>(path: &Path, run: impl FnOnce() -> Result<T, E>) -> Result<T> {
    let result = catch_unwind(AssertUnwindSafe(run)).map_err(|_| damaged(path, "it cannot be decoded"))?;
    result.map_err(|error| damaged(path, error))
}

pub(crate) struct Reader {
    path: std::path::PathBuf,
    file: File,
    metadata: FileMetadata,
    schema: ArrowSchema,
    pub(crate) info: ParquetInfo,
}

impl Reader {
    /// Opens a file, unless it is not Parquet.
    pub(crate) fn open(path: &Path) -> Result<Option<Self>> {
        let failed = io_error("read", path);
        let mut magic = Vec::new();
        let named = Format::of(path) == Ok(Format::Parquet);
        if !std::fs::metadata(path).map_err(&failed)?.is_file() {
            return Ok(None);
        }
        let mut file = File::open(path).map_err(&failed)?;
        (&mut file).take(4).read_to_end(&mut magic).map_err(&failed)?;
        if magic != b"PAR1" {
            return if named {
                Err(damaged(path, "it does not start as a Parquet file does"))
            } else {
                Ok(None)
            };
        }
        let metadata = decode(path, || polars_parquet::read::read_metadata(&mut file))?;
        let schema = decode(path, || polars_parquet::read::infer_schema(&metadata))?;
        let provenance = provenance(path, &mut file, &metadata)?;
        let columns = schema.iter_names().map(ToString::to_string).collect();
        let info = ParquetInfo { rows: metadata.num_rows as u64, columns, provenance };
        Ok(Some(Self { path: path.into(), file, metadata, schema, info }))
    }

    /// The rows of two integer columns, a row group at a time.
    pub(crate) fn pairs(self, columns: [usize; 2]) -> impl Iterator<Item = Result<Vec<(u64, u64)>>> + Send {
        let Self { path, mut file, metadata, schema, .. } = self;
        metadata.row_groups.into_iter().map(move |group| {
            let [heaps, values] = columns.map(|i| {
                integers(&path, &mut file, &group, schema.get_at_index(i).expect("a known column").1)
            });
            Ok(heaps?.into_iter().zip(values?).collect())
        })
    }
}

fn provenance(path: &Path, file: &mut File, metadata: &FileMetadata) -> Result<Option<Provenance>> {
    let entries = metadata.key_value_metadata.as_deref().unwrap_or_default();
    let provenance = match KEYS
        .map(|key| entries.iter().find(|entry| entry.key == key).and_then(|entry| entry.value.clone()))
    {
        [None, None, None, None] => None,
        [Some(format_version), Some(version), Some(job), Some(digest)] => Some(Provenance {
            format_version: format_version
                .parse()
                .map_err(|_| damaged(path, "its format version is no number"))?,
            intact: has_digest(file, &digest).map_err(io_error("read", path))?,
            version,
            job,
            digest,
        }),
        _ => return Err(damaged(path, "part of its provenance is missing")),
    };
    // Another program that rewrites a table may keep its metadata, which then vouches for nothing.
    // Our own name with a damaged byte keeps its length, and so fails the digest.
    let rewritten =
        metadata.created_by.as_ref().is_some_and(|writer| writer.len() != WRITER.len() || writer == "Polars");
    Ok(provenance.filter(|_| !rewritten))
}

fn integers(path: &Path, file: &mut File, group: &RowGroupMetadata, field: &Field) -> Result<Vec<u64>> {
    let column = group.columns_under_root_iter(&field.name).and_then(|mut columns| columns.next());
    let column = column.ok_or_else(|| damaged(path, "a column is missing"))?;
    let arrays = decode(path, || -> Result<_, Box<dyn std::error::Error>> {
        let range = column.byte_range();
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(range.start))?;
        file.take(range.end - range.start).read_to_end(&mut bytes)?;
        let pages = PageReader::new(
            Cursor::new(polars_buffer::Buffer::from(bytes)),
            column,
            Vec::new(),
            i32::MAX as usize,
        );
        let pages = vec![BasicDecompressor::new(pages, Vec::new())];
        let types = vec![&column.descriptor().descriptor.primitive_type];
        Ok(polars_parquet::read::column_iter_to_arrays(pages, types, field.clone(), None)?.0)
    })?;
    fn widen<T: NativeType + TryInto<u64>>(array: &dyn Array) -> Option<Vec<u64>> {
        array
            .as_any()
            .downcast_ref::<PrimitiveArray<T>>()?
            .values()
            .iter()
            .map(|&value| value.try_into().ok())
            .collect()
    }
    let types = [
        widen::<u64>,
        widen::<u32>,
        widen::<u16>,
        widen::<u8>,
        widen::<i64>,
        widen::<i32>,
        widen::<i16>,
        widen::<i8>,
    ];
    let parts = arrays
        .iter()
        .map(|array| types.iter().filter(|_| array.null_count() == 0).find_map(|widen| widen(&**array)));
    let parts: Option<Vec<_>> = parts.collect();
    let path = path.display();
    let name = &field.name;
    Ok(parts
        .ok_or_else(|| {
            Error::Input(format!("{path}: the column '{name}' must hold only non-negative integers"))
        })?
        .concat())
}
