//! Tables in memory, as polars' Arrow arrays.

use std::io;

use polars_arrow::array::{Array, BooleanArray, PrimitiveArray, StructArray, Utf8Array};
use polars_arrow::bitmap::Bitmap;
use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_arrow::ffi;

use crate::Written;
use crate::block::{Cell, Cells, Column, Encoder, Kind, rows};

pub(crate) fn fields(columns: &[Column]) -> impl Iterator<Item = Field> + '_ {
    columns.iter().map(|column| {
        let kind = match column.kind {
            Kind::U32 => ArrowDataType::UInt32,
            Kind::U64 => ArrowDataType::UInt64,
            Kind::Bool => ArrowDataType::Boolean,
            Kind::Text => ArrowDataType::LargeUtf8,
        };
        Field::new(column.name.as_str().into(), kind, true)
    })
}

/// A table in memory.
#[derive(Debug, Clone)]
pub struct Frame {
    row: ArrowDataType,
    batches: Vec<Box<dyn Array>>,
}

impl Frame {
    pub(crate) fn new(columns: &[Column]) -> Self {
        Self { row: ArrowDataType::Struct(fields(columns).collect()), batches: Vec::new() }
    }

    /// The table as an `ArrowArrayStream` of the Arrow C stream interface, which shares its memory.
    /// The value has that struct's layout, and releases the stream when dropped.
    pub fn to_c_stream(&self) -> impl Send + 'static + use<> {
        #[repr(transparent)]
        struct Stream(ffi::ArrowArrayStream);
        // SAFETY: the stream owns an iterator over arrays, which are `Send`, and nothing else.
        unsafe impl Send for Stream {}
        let batches = self.batches.clone().into_iter().map(Ok);
        Stream(ffi::export_iterator(Box::new(batches), Field::new("".into(), self.row.clone(), false)))
    }
}

fn array(cells: &Cells) -> Box<dyn Array> {
    let (codes, rows) = (cells.codes.iter(), 0..cells.codes.len());
    let valid = cells.has_nulls().then(|| rows.clone().map(|row| !cells.is_null(row)).collect::<Bitmap>());
    let text = |row| if let Cell::Text(text) = cells.get(row) { Some(text) } else { None };
    match cells.column.kind {
        Kind::U32 => {
            PrimitiveArray::from_vec(codes.map(|&code| code as u32).collect()).with_validity(valid).boxed()
        }
        Kind::U64 => PrimitiveArray::from_vec(cells.codes.clone()).with_validity(valid).boxed(),
        Kind::Bool => {
            BooleanArray::new(ArrowDataType::Boolean, codes.map(|&code| code == 1).collect(), valid).boxed()
        }
        Kind::Text => rows.map(text).collect::<Utf8Array<i64>>().boxed(),
    }
}

impl Encoder for Frame {
    fn write(&mut self, block: &[Cells]) -> io::Result<()> {
        self.batches.push(
            StructArray::new(self.row.clone(), rows(block), block.iter().map(array).collect(), None).boxed(),
        );
        Ok(())
    }

    fn finish(self: Box<Self>, written: &mut Written) -> io::Result<()> {
        written.frame = Some(*self);
        Ok(())
    }
}
