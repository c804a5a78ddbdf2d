//! Parquet files through polars-parquet: writing with provenance, checking it, and reading integers.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use polars_arrow::array::{Array, PrimitiveArray};
use polars_arrow::datatypes::{ArrowSchema, Field};
use polars_arrow::types::NativeType;
use polars_parquet::parquet::CowBuffer;
use polars_parquet::parquet::page::{DataPage, DataPageHeader, DataPageHeaderV1, DictPage, Page};
use polars_parquet::parquet::statistics::{ParquetStatistics, PrimitiveStatistics};
use polars_parquet::parquet::write::{
    Compressor, DynIter, DynStreamingIterator, FileWriter, Version, WriteOptions,
};
use polars_parquet::read::{BasicDecompressor, FileMetadata, PageReader, RowGroupMetadata};
use polars_parquet::write::{CompressionOptions, Descriptor, Encoding, KeyValue, to_parquet_schema};
use ring::digest::{Context, SHA256};

use crate::block::{Cells, Column, Encoder, Kind, rows};
use crate::error::{Error, Result, io_error};
use crate::file::{Output, digest_reader, hex};
use crate::{Written, pages};

/// The version of the metadata and the columns, which `docs/formats.md` specifies.
const FORMAT_VERSION: u32 = 1;
const KEYS: [&str; 4] = ["mexlab.format_version", "mexlab.version", "mexlab.job", "mexlab.digest"];
const WRITER: &str = "mexlab";
/// What stands in the digest's place while the file is hashed.
const BLANK: [u8; 64] = [b'0'; 64];

/// Collects what polars writes, so that the footer can be completed before it goes out.
#[derive(Clone, Default)]
struct Pending(Arc<Mutex<Vec<u8>>>);

impl Pending {
    fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Write for Pending {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(crate) struct Parquet {
    output: Output,
    pending: Pending,
    writer: FileWriter<Pending>,
    job: String,
}

impl Parquet {
    pub(crate) fn new(output: Output, columns: &[Column], job: &str) -> io::Result<Self> {
        let schema = to_parquet_schema(&crate::arrow::fields(columns).collect::<ArrowSchema>())
            .map_err(io::Error::other)?;
        // The flag is for page indexes, which need statistics in every column. Row groups get theirs without it.
        let (pending, options) =
            (Pending::default(), WriteOptions { write_statistics: false, version: Version::V1 });
        let writer = FileWriter::new(pending.clone(), schema, options, Some(WRITER.into()));
        Ok(Self { output, pending, writer, job: job.into() })
    }
}

/// The least and greatest integer of a page, which let readers skip row groups.
fn statistics(kind: Kind, descriptor: &Descriptor, values: &[u64], rows: usize) -> Option<ParquetStatistics> {
    let (low, high) =
        values.iter().fold((u64::MAX, 0), |(low, high), &value| (low.min(value), high.max(value)));
    let bounds = [low, high].map(|bound| (!values.is_empty()).then_some(bound));
    let (primitive_type, null_count) =
        (descriptor.primitive_type.clone(), Some((rows - values.len()) as i64));
    macro_rules! serialize {
        ($signed:ty) => {{
            let [min_value, max_value] = bounds.map(|bound| bound.map(|bound| bound as $signed));
            Some(
                PrimitiveStatistics {
                    primitive_type,
                    null_count,
                    distinct_count: None,
                    min_value,
                    max_value,
                }
                .serialize(),
            )
        }};
    }
    match kind {
        Kind::U32 => serialize!(i32),
        Kind::U64 => serialize!(i64),
        _ => None,
    }
}

fn column_pages(cells: &Cells, descriptor: &Descriptor) -> Vec<Page> {
    let (encoding, dictionary) = pages::choose(cells);
    let (count, kind) = (cells.codes.len(), cells.column.kind);
    // polars merges the pages' bounds as signed numbers, so a column with a top bit set gets none.
    let has_top_bit =
        cells.codes.iter().fold(0, |bits, code| bits | code) >> if kind == Kind::U32 { 31 } else { 63 } != 0;
    let data = (0..count).step_by(pages::PAGE_ROWS).map(|start| {
        let rows = pages::PAGE_ROWS.min(count - start);
        let (bytes, values) = pages::page(cells, start..start + rows, encoding);
        let header = DataPageHeaderV1 {
            num_values: rows as i32,
            encoding: encoding.into(),
            definition_level_encoding: Encoding::Rle.into(),
            repetition_level_encoding: Encoding::Rle.into(),
            statistics: statistics(kind, descriptor, &values, rows).filter(|_| !has_top_bit),
        };
        Page::Data(DataPage::new(
            DataPageHeader::V1(header),
            CowBuffer::Owned(bytes),
            descriptor.clone(),
            rows,
        ))
    });
    let dictionary =
        dictionary.map(|(bytes, entries)| Page::Dict(DictPage::new(CowBuffer::Owned(bytes), entries, false)));
    dictionary.into_iter().chain(data).collect()
}

/// Where the digest stands in a file's last bytes.
fn digest_place(footer: &[u8], digest: &[u8]) -> Option<std::ops::Range<usize>> {
    footer.windows(BLANK.len()).rposition(|window| window == digest).map(|start| start..start + BLANK.len())
}

impl Encoder for Parquet {
    fn write(&mut self, block: &[Cells]) -> io::Result<()> {
        let columns = block.iter().zip(self.writer.schema().columns()).map(|(cells, column)| {
            let pages = column_pages(cells, &column.descriptor).into_iter().map(Ok);
            Ok(DynStreamingIterator::new(Compressor::new(
                pages,
                CompressionOptions::Uncompressed,
                Vec::new(),
            )))
        });
        let columns = DynIter::new(columns.collect::<Vec<_>>().into_iter());
        self.writer.write(rows(block) as u64, columns).map_err(io::Error::other)?;
        self.output.write(&self.pending.take())
    }

    fn finish(mut self: Box<Self>, written: &mut Written) -> io::Result<()> {
        let values =
            [FORMAT_VERSION.to_string(), env!("CARGO_PKG_VERSION").into(), self.job, "0".repeat(BLANK.len())];
        let metadata =
            KEYS.into_iter().zip(values).map(|(key, value)| KeyValue { key: key.into(), value: Some(value) });
        self.writer.end(Some(metadata.collect())).map_err(io::Error::other)?;
        let (mut footer, mut digest) = (self.pending.take(), self.output.digest.clone());
        digest.update(&footer);
        let place = digest_place(&footer, &BLANK).expect("the footer holds the metadata");
        footer[place].copy_from_slice(hex(digest.finish().as_ref()).as_bytes());
        self.output.write(&footer)?;
        written.sha256 = Some(self.output.commit()?);
        Ok(())
    }
}

/// What a Parquet file says of its origin.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Provenance {
    /// The version of the format.
    pub format_version: u32,
    /// The version of the program that wrote it.
    pub version: String,
    /// The job, as JSON text.
    pub job: String,
    /// The SHA-256 of the file, with zeros in the place of this digest.
    pub digest: String,
    /// Whether the file still has that digest.
    pub intact: bool,
}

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

/// Runs polars' decoders, which may panic on damaged bytes.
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
        let (mut magic, named) = (Vec::new(), crate::Format::of(path) == Ok(crate::Format::Parquet));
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
        let entries = metadata.key_value_metadata.as_deref().unwrap_or_default();
        let provenance = match KEYS
            .map(|key| entries.iter().find(|entry| entry.key == key).and_then(|entry| entry.value.clone()))
        {
            [None, None, None, None] => None,
            [Some(format_version), Some(version), Some(job), Some(digest)] => Some(Provenance {
                format_version: format_version
                    .parse()
                    .map_err(|_| damaged(path, "its format version is no number"))?,
                intact: has_digest(&mut file, &digest).map_err(&failed)?,
                version,
                job,
                digest,
            }),
            _ => return Err(damaged(path, "part of its provenance is missing")),
        };
        // Another program that rewrites a table may keep its metadata, which then vouches for nothing.
        // Our own name with a damaged byte keeps its length, and so fails the digest.
        let rewritten = metadata
            .created_by
            .as_ref()
            .is_some_and(|writer| writer.len() != WRITER.len() || writer == "Polars");
        let columns = schema.iter_names().map(ToString::to_string).collect();
        let info = ParquetInfo {
            rows: metadata.num_rows as u64,
            columns,
            provenance: provenance.filter(|_| !rewritten),
        };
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

fn has_digest(file: &mut File, expected: &str) -> io::Result<bool> {
    // After the digest come only the writer's name and a few bytes for each column.
    let start = file.metadata()?.len().saturating_sub(1 << 16);
    let (mut digest, mut footer) = (Context::new(&SHA256), Vec::new());
    file.rewind()?;
    digest_reader(&mut digest, (&mut *file).take(start))?;
    file.read_to_end(&mut footer)?;
    let Some(place) = digest_place(&footer, expected.as_bytes()) else { return Ok(false) };
    footer[place].copy_from_slice(&BLANK);
    digest.update(&footer);
    Ok(hex(digest.finish().as_ref()) == expected)
}

fn integers(path: &Path, file: &mut File, group: &RowGroupMetadata, field: &Field) -> Result<Vec<u64>> {
    let column = group.columns_under_root_iter(&field.name).and_then(|mut columns| columns.next());
    let column = column.ok_or_else(|| damaged(path, "a column is missing"))?;
    let arrays = decode(path, || -> Result<_, Box<dyn std::error::Error>> {
        let (range, mut bytes) = (column.byte_range(), Vec::new());
        file.seek(SeekFrom::Start(range.start))?;
        file.take(range.end - range.start).read_to_end(&mut bytes)?;
        let pages = PageReader::new(
            Cursor::new(polars_buffer::Buffer::from(bytes)),
            column,
            Vec::new(),
            i32::MAX as usize,
        );
        let (pages, types) = (
            vec![BasicDecompressor::new(pages, Vec::new())],
            vec![&column.descriptor().descriptor.primitive_type],
        );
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
    let (path, name) = (path.display(), &field.name);
    Ok(parts
        .ok_or_else(|| {
            Error::Input(format!("{path}: the column '{name}' must hold only non-negative integers"))
        })?
        .concat())
}
