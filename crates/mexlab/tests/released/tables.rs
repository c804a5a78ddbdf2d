//! `mexlab-table`

use mexlab_table::{
    Cell, Column, Error, Format, Frame, Kind, ParquetInfo, Provenance, Result, Table, Target, Written,
    read_sequence,
};

fn write(target: &Target) -> Result<Written> {
    let mut table: Table =
        target.open(&[Column::new("n", Kind::U64), Column::new("grundy", Kind::U32)], "{}")?;
    table.push(&[Cell::Int(0), Some(7).into()])?;
    table.push_sequence(1, &[8])?;
    table.finish()
}

#[test]
fn files() {
    let folder = tempfile::tempdir().unwrap();
    for (name, format) in [
        ("a.csv", Format::Csv),
        ("a.jsonl", Format::JsonLines),
        ("a.txt", Format::BFile),
        ("a.parquet", Format::Parquet),
    ] {
        let path = folder.path().join(name);
        assert_eq!((Format::of(&path), format.to_string().parse()), (Ok(format), Ok(format)));
        let written = write(&Target::File(path.clone(), format)).unwrap();
        assert_eq!((written.rows, written.sha256.unwrap().len()), (2, 64));
        assert_eq!(read_sequence(&path).unwrap().collect::<Result<Vec<_>>>(), Ok(vec![(0, 7), (1, 8)]));
    }
    let ParquetInfo { rows, columns, provenance, .. } =
        ParquetInfo::read(&folder.path().join("a.parquet")).unwrap().unwrap();
    let Provenance { format_version, version, job, digest, intact, .. } = provenance.unwrap();
    assert_eq!(
        (rows, columns.join(","), format_version, &*job, digest.len(), intact),
        (2, "n,grundy".into(), 1, "{}", 64, true)
    );
    assert_eq!(version, env!("CARGO_PKG_VERSION"));
}

#[test]
fn previews_frames_and_errors() {
    let columns = [Column::new("flag", Kind::Bool), Column::new("note", Kind::Text)];
    let mut table = Target::Preview(8).open(&columns, "{}").unwrap();
    table.push(&[Cell::Bool(true), Cell::Text(columns[0].name())]).unwrap();
    table.push(&[Cell::Null, Cell::Null]).unwrap();
    assert_eq!(table.finish().unwrap().preview.unwrap(), "flag  note\ntrue  flag\n-     -\n");
    let frame: Frame = write(&Target::Memory).unwrap().frame.unwrap();
    // An `ArrowArrayStream` is five pointers.
    assert_eq!(size_of_val(&frame.to_c_stream()), 5 * size_of::<usize>());
    assert!(matches!(Target::Stdout(Format::BFile).check(&columns), Err(Error::Input(_))));
    assert_eq!(
        [Error::Closed, Error::Failed("full".into())].map(|error| mexlab::Error::from(error).exit_code()),
        [0, 3]
    );
}
