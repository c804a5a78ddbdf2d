//! Parquet, by polars' encoders. mexlab picks each column's encoding, and signs the file.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

use polars_arrow::array::{Array, DictionaryArray, PrimitiveArray, Utf8Array};
use polars_arrow::datatypes::ArrowSchema;
use polars_parquet::parquet::CowBuffer;
use polars_parquet::parquet::error::ParquetError;
use polars_parquet::parquet::page::{DataPage, DataPageHeader, Page};
use polars_parquet::parquet::statistics::PrimitiveStatistics;
use polars_parquet::parquet::write::{self, Compressor, DynIter, DynStreamingIterator, FileWriter, Version};
use polars_parquet::write::{
    CompressionOptions, Encoding, KeyValue, StatisticsOptions, WriteOptions, array_to_columns,
    to_parquet_schema,
};

use crate::block::{Cells, Column, Kind, rows};
use crate::encoder::{Encoder, Spec, Written};
use crate::file::Output;
use crate::frame::{array, fields, validity};
use crate::provenance::{BLANK, FORMAT_VERSION, KEYS, WRITER, sign};

pub(super) const SPEC: Spec =
    Spec { names: &["parquet"], extension: "parquet", cell_bytes: 0.5, objection: |_| None, open };

/// Rows in a row group of a sequence, and of a wider table, whose block then stays in the cache.
const SEQUENCE_ROWS: usize = 1 << 20;
const TABLE_ROWS: usize = 1 << 15;
/// A page holds 2^16 keys. Each page has its own bit width, so one large value widens few rows.
const PAGE_BYTES: usize = 4 << 16;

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

struct Parquet {
    output: Output,
    pending: Pending,
    writer: FileWriter<Pending>,
    job: String,
}

fn open(output: Output, columns: &[Column], job: &str) -> io::Result<Box<dyn Encoder>> {
    let schema = to_parquet_schema(&fields(columns).collect::<ArrowSchema>()).map_err(io::Error::other)?;
    // The flag is for page indexes, which need statistics in every column. Row groups get theirs without it.
    let options = write::WriteOptions { write_statistics: false, version: Version::V1 };
    let pending = Pending::default();
    let writer = FileWriter::new(pending.clone(), schema, options, Some(WRITER.into()));
    Ok(Box::new(Parquet { output, pending, writer, job: job.into() }))
}

/// A column whose codes are places among `values`.
fn dictionary(cells: &Cells, values: Box<dyn Array>) -> io::Result<(Box<dyn Array>, Encoding)> {
    let keys = PrimitiveArray::from_vec(cells.codes.iter().map(|&code| code as u32).collect());
    let array = DictionaryArray::try_from_keys(keys.with_validity(validity(cells)), values, false)
        .map_err(io::Error::other)?;
    Ok((array.boxed(), Encoding::RleDictionary))
}

/// The least and the greatest of `codes`, of which none exceeds `most`. Even the oldest vectors compare narrow signed numbers.
fn ends(codes: &[u64], most: u64) -> [u64; 2] {
    macro_rules! ends_as {
        ($narrow:ty) => {{
            let codes = || codes.iter().map(|&code| code as $narrow);
            [codes().fold(<$narrow>::MAX, Ord::min) as u64, codes().fold(0, Ord::max) as u64]
        }};
    }
    match most {
        ..0x8000 => ends_as!(i16),
        0x8000..0x8000_0000 => ends_as!(i32),
        _ => ends_as!(u64),
    }
}

/// A column of one row group, and the encoding that suits it. `bits` is the OR of its codes, and `top` the greatest.
fn prepare(cells: &Cells, bits: u64, top: u64) -> io::Result<(Box<dyn Array>, Encoding)> {
    let codes = &cells.codes;
    let is_few = bits < codes.len() as u64 / 4;
    match cells.column.kind {
        Kind::Text if !cells.texts.is_empty() => {
            dictionary(cells, Utf8Array::<i64>::from_slice(&cells.texts).boxed())
        }
        Kind::Text | Kind::Bool => Ok((array(cells), Encoding::Plain)),
        // Small integers need no hashing: they are their own keys.
        Kind::Int | Kind::Signed if is_few => {
            dictionary(cells, PrimitiveArray::<i64>::from_vec((0..=top as i64).collect()).boxed())
        }
        // Differences take only the bits that they need, where a plain number takes 64.
        _ if !cells.has_nulls() => Ok((array(cells), Encoding::DeltaBinaryPacked)),
        _ => Ok((array(cells), Encoding::Plain)),
    }
}

/// Gives each page of integers its least and greatest, which let readers skip row groups. polars would take those of a
/// dictionary, which may hold values that no row has. `whole` has the ends of all codes.
fn add_bounds(cells: &Cells, whole: [u64; 2], pages: &mut [Page]) {
    let mut start = 0;
    for page in pages {
        let Page::Data(page) = page else { continue };
        let DataPageHeader::V1(mut header) = page.header().clone() else { continue };
        let rows = start..start + page.num_values();
        start = rows.end;
        let present: Cow<[u64]> = match cells.has_nulls() {
            true => rows.clone().filter(|&row| !cells.is_null(row)).map(|row| cells.codes[row]).collect(),
            false => cells.codes[rows.clone()].into(),
        };
        let ends = if present.len() == cells.codes.len() { whole } else { ends(&present, whole[1]) };
        let [min_value, max_value] = ends.map(|end| (!present.is_empty()).then_some(end as i64));
        let null_count = Some((rows.len() - present.len()) as i64);
        let primitive_type = page.descriptor.primitive_type.clone();
        let statistics =
            PrimitiveStatistics { primitive_type, null_count, distinct_count: None, min_value, max_value };
        header.statistics = Some(statistics.serialize());
        let bytes = CowBuffer::Owned(std::mem::take(page.buffer_mut()));
        *page = DataPage::new(DataPageHeader::V1(header), bytes, page.descriptor.clone(), rows.len());
    }
}

impl Encoder for Parquet {
    fn block_rows(&self) -> usize {
        if self.writer.schema().columns().len() <= 2 { SEQUENCE_ROWS } else { TABLE_ROWS }
    }

    fn write(&mut self, block: &[Cells]) -> io::Result<()> {
        let options = WriteOptions {
            statistics: StatisticsOptions::empty(),
            version: Version::V1,
            compression: CompressionOptions::Uncompressed,
            data_page_size: Some(PAGE_BYTES),
        };
        let mut columns = Vec::new();
        for (cells, field) in block.iter().zip(self.writer.schema().fields()) {
            let bits = cells.bits();
            let whole = ends(&cells.codes, bits);
            let (array, encoding) = prepare(cells, bits, whole[1])?;
            // polars merges the pages' bounds as signed numbers, so a column with a top bit set gets none.
            let has_bounds = cells.column.kind.is_integer() && bits >> 63 == 0;
            for pages in
                array_to_columns(array, field.clone(), options, &[encoding]).map_err(io::Error::other)?
            {
                let mut pages = pages.collect::<Result<Vec<_>, _>>().map_err(io::Error::other)?;
                if has_bounds {
                    add_bounds(cells, whole, &mut pages);
                }
                let pages = Compressor::new(pages.into_iter().map(Ok), options.compression, Vec::new());
                columns.push(Ok::<_, ParquetError>(DynStreamingIterator::new(pages)));
            }
        }
        self.writer.write(rows(block) as u64, DynIter::new(columns.into_iter())).map_err(io::Error::other)?;
        self.output.write(&self.pending.take())
    }

    fn finish(mut self: Box<Self>, written: &mut Written) -> io::Result<()> {
        let values =
            [FORMAT_VERSION.to_string(), env!("CARGO_PKG_VERSION").into(), self.job, "0".repeat(BLANK.len())];
        let metadata =
            KEYS.into_iter().zip(values).map(|(key, value)| KeyValue { key: key.into(), value: Some(value) });
        self.writer.end(Some(metadata.collect())).map_err(io::Error::other)?;
        let mut footer = self.pending.take();
        sign(&mut footer, self.output.digest.clone());
        self.output.write(&footer)?;
        written.sha256 = Some(self.output.commit()?);
        Ok(())
    }
}
