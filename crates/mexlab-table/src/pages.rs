//! The bytes of Parquet pages.
//!
//! They are encoded here because polars' own encoders are fast only when that whole crate is
//! optimised, which costs minutes of build time, and because a known range of small integers needs
//! no hashing: its dictionary is `0..=max`, and the values are their own keys.

use std::ops::Range;

use polars_parquet::parquet::encoding::Encoding;

use crate::block::{Cells, Kind};

/// Rows per page. Each page has its own bit width, so one large value widens few rows.
pub(crate) const PAGE_ROWS: usize = 1 << 16;
/// The block of the delta encoding. Each costs two bytes when the rows count up by one.
const DELTA_BLOCK: u64 = 1024;

fn varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Packs `values` at `width` bits each, at most 32, padded to a multiple of eight values.
fn pack(out: &mut Vec<u8>, values: &[u64], width: u32) {
    let end = out.len() + values.len().div_ceil(8) * width as usize;
    if width == 8 {
        out.extend(values.iter().map(|&value| value as u8));
    } else {
        let (mut word, mut used) = (0, 0);
        for value in values {
            word |= value << used;
            used += width;
            if used >= 32 {
                out.extend_from_slice(&(word as u32).to_le_bytes());
                (word, used) = (word >> 32, used - 32);
            }
        }
        out.extend_from_slice(&word.to_le_bytes());
    }
    out.resize(end, 0);
}

/// The hybrid of runs and bit-packing, as one run of either kind.
fn hybrid(out: &mut Vec<u8>, values: &[u64], width: u32) {
    if let Some(first) = values.first().filter(|&first| values.iter().all(|value| value == first)) {
        run(out, *first, values.len(), width);
    } else {
        varint(out, (values.len().div_ceil(8) as u64) << 1 | 1);
        pack(out, values, width);
    }
}

fn run(out: &mut Vec<u8>, value: u64, count: usize, width: u32) {
    varint(out, (count as u64) << 1);
    out.extend_from_slice(&value.to_le_bytes()[..width.div_ceil(8) as usize]);
}

fn plain(out: &mut Vec<u8>, kind: Kind, values: impl Iterator<Item = u64>) {
    match kind {
        Kind::U32 => values.for_each(|value| out.extend_from_slice(&(value as u32).to_le_bytes())),
        _ => values.for_each(|value| out.extend_from_slice(&value.to_le_bytes())),
    }
}

/// The encoding of a column in a row group, and its dictionary page with the number of entries.
pub(crate) fn choose(cells: &Cells) -> (Encoding, Option<(Vec<u8>, usize)>) {
    let (codes, mut dictionary) = (&cells.codes, Vec::new());
    let counts_up =
        || !cells.has_nulls() && codes.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
    let entries = match cells.column.kind {
        Kind::Text if !cells.texts.is_empty() => {
            for text in &cells.texts {
                dictionary.extend((text.len() as u32).to_le_bytes().into_iter().chain(text.bytes()));
            }
            cells.texts.len()
        }
        Kind::Text | Kind::Bool => return (Encoding::Plain, None),
        Kind::U64 if counts_up() => return (Encoding::DeltaBinaryPacked, None),
        kind => match codes.iter().copied().max().filter(|&max| max < codes.len() as u64 / 4) {
            Some(max) => {
                plain(&mut dictionary, kind, 0..=max);
                max as usize + 1
            }
            None => return (Encoding::Plain, None),
        },
    };
    (Encoding::RleDictionary, Some((dictionary, entries)))
}

/// A version 1 data page of some `rows`, and the cells in it that are not null.
pub(crate) fn page(
    cells: &Cells,
    rows: Range<usize>,
    encoding: Encoding,
) -> (Vec<u8>, std::borrow::Cow<'_, [u64]>) {
    let mut levels = Vec::new();
    let values: std::borrow::Cow<[u64]> = if cells.has_nulls() {
        hybrid(&mut levels, &rows.clone().map(|row| u64::from(!cells.is_null(row))).collect::<Vec<_>>(), 1);
        rows.filter(|&row| !cells.is_null(row)).map(|row| cells.codes[row]).collect()
    } else {
        run(&mut levels, 1, rows.len(), 1);
        cells.codes[rows].into()
    };
    let mut out = [&(levels.len() as u32).to_le_bytes(), &levels[..]].concat();
    match (encoding, cells.column.kind) {
        (Encoding::RleDictionary, _) => {
            let width = values.iter().fold(1, |bits, value| bits | value).ilog2() + 1;
            out.push(width as u8);
            hybrid(&mut out, &values, width);
        }
        (Encoding::DeltaBinaryPacked, _) => {
            let (first, count) = (values[0] as i64, values.len() as u64);
            [DELTA_BLOCK, 1, count, (first << 1 ^ first >> 63) as u64]
                .into_iter()
                .for_each(|field| varint(&mut out, field));
            // Each block has the least delta 1, in zigzag, and one miniblock of width 0.
            (0..(count - 1).div_ceil(DELTA_BLOCK)).for_each(|_| out.extend([2, 0]));
        }
        (_, Kind::Bool) => pack(&mut out, &values, 1),
        (_, kind) => plain(&mut out, kind, values.iter().copied()),
    }
    (out, values)
}
