//! Reading a sequence of heaps and values from a file.

use std::iter::{from_fn, zip};
use std::path::Path;

use mexlab_core::{Error, Result};

use super::columns::{Chosen, FORMS, in_words};
use super::doubts::{doubt, is_column};
use super::heading::{is_from_oeis, is_title};
use super::list::List;
use super::pandas::Index;
use super::parquet::Reader;
use super::sheet::Sheet;
use super::table::Layout;
use super::text::at_line;
use super::tokens::Tokens;

type Rows = Box<dyn Iterator<Item = Result<(u64, u64)>> + Send>;

/// The `(heap, value)` rows of a Parquet, CSV, JSON Lines or b-file, or of a list, and how the file was understood.
pub struct SequenceFile {
    /// The most bytes that reading it takes at once, where that is more than a few lines.
    pub memory: u64,
    /// By ascending heap. The file is known to be sound only once they have all been read.
    pub rows: Rows,
    /// In words.
    pub reading: String,
}

impl SequenceFile {
    /// Opens the file, and finds its columns unless they are `chosen`. The format is found from the contents, and `-` is
    /// standard input.
    pub fn open(path: &Path, chosen: &Chosen) -> Result<Self> {
        let name = path.display().to_string();
        let Self { memory, rows, reading } = match Reader::open(path)? {
            Some(reader) => from_parquet(reader, &name, chosen)?,
            None => from_text(Sheet::open(path)?, chosen)?,
        };
        let mut last = None;
        let rows = rows.map(move |row| match (row?, last) {
            ((heap, _), Some(last)) if heap <= last => Err(Error::Input(format!(
                "{name}: heap {heap} follows heap {last}; sort the rows by heap, and give each once"
            ))),
            (row, _) => {
                last = Some(row.0);
                Ok(row)
            }
        });
        Ok(Self { memory, rows: Box::new(rows), reading })
    }
}

/// What a row of a row group takes: its two numbers, and one of them as polars decodes it.
const ROW_BYTES: u64 = 24;

/// The places of the heaps and the values among `names`, of which those from `stored` on are only in the `index`.
fn parquet_columns(names: &[String], stored: usize, index: &Index, chosen: &Chosen) -> Option<[usize; 2]> {
    let of_index = index.place(names, stored);
    let others: Vec<_> = (0..stored).filter(|&place| Some(place) != of_index).collect();
    match (chosen.find_both(names), chosen.find(names), &others[..]) {
        (Some(columns), ..) => Some(columns),
        (_, [None, _], _) if chosen.heap.is_some() => None,
        (_, [_, None], _) if chosen.value.is_some() => None,
        (_, [heap, _], &[only]) if heap != Some(only) => of_index.map(|index| [index, only]),
        (_, [Some(heap), _], &[first, second]) if heap == first || heap == second => {
            Some([heap, first + second - heap])
        }
        (_, [None, Some(value)], &[first, second]) if index.only_counts_rows() => {
            Some([first + second - value, value])
        }
        (_, [None, None], &[first, second]) if index.only_counts_rows() => Some([first, second]),
        _ => None,
    }
}

fn from_parquet(reader: Reader, name: &str, chosen: &Chosen) -> Result<SequenceFile> {
    reader.require_intact()?;
    let mut names = reader.info.columns.clone();
    let stored = names.len();
    let index = Index::of(reader.pandas());
    names.extend(index.name());
    let Some(columns) = parquet_columns(&names, stored, &index, chosen) else {
        return Err(Error::Input(format!(
            "{name} has no columns 'n' and 'grundy', but {}; {FORMS}",
            names.join(", ")
        )));
    };
    let refusal = |cause| Error::Input(format!("{name}: {cause}"));
    let (start, step) = if columns.iter().all(|&column| column < stored) {
        (0, 1)
    } else {
        index.range(reader.info.rows).map_err(refusal)?
    };
    let reading = match names.get(columns[0]) {
        Some(_) => in_words(&names, columns),
        None => format!("the column '{}' was taken as the values from heap {start}", names[columns[1]]),
    };
    let column = move |reader: &Reader, group: usize, place: usize| match place < stored {
        true => reader.integers(group, place),
        false => Ok(reader.rows_of(group).map(|row| start + row * step).collect()),
    };
    let first_rows =
        |place| (reader.groups() > 0 && place < stored).then(|| column(&reader, 0, place).ok()).flatten();
    if let Some(doubt) = names.get(columns[0]).and_then(|_| chosen.doubt(&names, columns, first_rows)) {
        return Err(refusal(doubt));
    }
    let largest = (0..reader.groups()).map(|group| reader.rows_of(group).count() as u64).max();
    let (mut groups, mut pairs) = (0..reader.groups(), zip(Vec::new(), Vec::new()));
    // As `flat_map`, which would copy each row as if it might be an error.
    let rows = from_fn(move || {
        while pairs.len() == 0 {
            let group = groups.next()?;
            // The spent group is freed first, so that two are never held.
            pairs = zip(Vec::new(), Vec::new());
            match columns.map(|place| column(&reader, group, place)) {
                [Ok(heaps), Ok(values)] => pairs = zip(heaps, values),
                [Err(error), _] | [_, Err(error)] => return Some(Err(error)),
            }
        }
        pairs.next().map(Ok)
    });
    Ok(SequenceFile { memory: ROW_BYTES.saturating_mul(largest.unwrap_or(0)), rows: Box::new(rows), reading })
}

fn from_table(sheet: Sheet, layout: Layout, chosen: &Chosen) -> Result<SequenceFile> {
    let columns = [layout.columns[0], layout.columns[1]];
    let mut reading = "its two columns were taken as heap and value".to_owned();
    if !layout.names.is_empty() {
        if let Some(doubt) = chosen.doubt(&layout.names, columns, |column| layout.sample(&sheet.head, column))
        {
            return Err(at_line(sheet.name(), layout.first - 1, doubt));
        }
        reading = in_words(&layout.names, columns);
    }
    Ok(SequenceFile { memory: 0, rows: Box::new(layout.rows(sheet, |row| (row[0], row[1]))?), reading })
}

fn from_list(sheet: Sheet, chosen: &Chosen) -> Result<SequenceFile> {
    let name = sheet.name().to_owned();
    let (titles, lines) = sheet.head.split_at(sheet.head.iter().take_while(|line| is_title(line)).count());
    let Some(first) = lines.first() else {
        return Err(Error::Input(format!("{name} holds no sequence: {FORMS}")));
    };
    if let Some(doubt) = doubt(titles.last(), lines) {
        return Err(first.refusal(&name, doubt));
    }
    let heading =
        titles.last().map(|title| format!(", under the heading {:?}", title.text.trim())).unwrap_or_default();
    let (first, is_column) = (first.number, is_column(lines));
    let list = List::new(Tokens::new(&name, sheet.lines_from(first)), chosen, is_column)?;
    Ok(SequenceFile { memory: 0, reading: list.reading() + heading.as_str(), rows: Box::new(list) })
}

fn from_text(sheet: Sheet, chosen: &Chosen) -> Result<SequenceFile> {
    if let Some(line) = sheet.head.iter().find(|line| is_from_oeis(line)) {
        let cause = "these terms from the OEIS do not show the heap that they start at; use the entry's b-file, which does";
        return Err(line.refusal(sheet.name(), cause));
    }
    let is_json = sheet.head.first().is_some_and(|line| line.text.trim_start().starts_with(['{', '[']));
    let layout = Layout::under_header(&sheet.head, |names| chosen.find_both(names).map(Vec::from))
        .or_else(|| Layout::of_two_columns(&sheet.head).filter(|_| !chosen.is_given()));
    match layout {
        Some(layout) if !is_json => from_table(sheet, layout, chosen),
        _ => from_list(sheet, chosen),
    }
}
