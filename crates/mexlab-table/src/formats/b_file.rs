//! The b-files of the OEIS: an index and a value on each line.

use crate::block::{Column, Kind};
use crate::encoder::Spec;
use crate::text::Style;

pub(super) const SPEC: Spec = Spec {
    names: &["bfile", "txt", "b-file", "oeis"],
    extension: "txt",
    cell_bytes: 5.0,
    objection,
    open: |output, columns, _| Ok(Style::rows(columns, ["", " ", "\n"], str::to_owned).encoder(output)),
};

fn objection(columns: &[Column]) -> Option<&'static str> {
    let is_sequence =
        matches!(columns, [n, value] if n.kind == Kind::U64 && matches!(value.kind, Kind::U32 | Kind::U64));
    (!is_sequence)
        .then_some("a b-file holds only heaps and their values; write this table as .csv, .jsonl or .parquet")
}
