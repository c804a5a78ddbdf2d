//! Reading a sequence of heaps and values from a file.

use std::path::Path;

use super::columns::{Chosen, FORMS, in_words};
use super::list;
use super::parquet::Reader;
use super::sheet::{DELIMITERS, Line, content_lines, find_header, split_cells, splits};
use crate::error::{Error, Result};

/// The lines in which a header is looked for.
const PREAMBLE: usize = 100;

type Rows = Box<dyn Iterator<Item = Result<(u64, u64)>> + Send>;

/// The `(heap, value)` rows of a Parquet, CSV, JSON Lines or b-file, or of a bare list, by ascending heap.
/// The format is found from the contents, and `-` is standard input.
pub fn read_sequence(path: &Path) -> Result<impl Iterator<Item = Result<(u64, u64)>> + Send + use<>> {
    Ok(SequenceFile::open(path, &Chosen::default())?.rows)
}

/// What [`read_sequence`] gives, and how the file was understood.
#[doc(hidden)]
pub struct SequenceFile {
    /// The most bytes that reading it takes at once, where that is more than a few lines.
    pub memory: u64,
    /// By ascending heap.
    pub rows: Rows,
    /// In words.
    pub reading: String,
}

impl SequenceFile {
    /// Opens the file, and finds its columns unless they are `chosen`.
    pub fn open(path: &Path, chosen: &Chosen) -> Result<Self> {
        let name = path.display().to_string();
        let Self { memory, rows, reading } = match Reader::open(path)? {
            Some(reader) => from_parquet(reader, &name, chosen)?,
            None => from_text(path, name.clone(), chosen)?,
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
const ROW_BYTES: u64 = 20;

fn from_parquet(reader: Reader, name: &str, chosen: &Chosen) -> Result<SequenceFile> {
    reader.require_intact()?;
    let mut names = reader.info.columns.clone();
    let stored = names.len();
    // pandas keeps an index that is a range in the metadata alone.
    let (index, start, step) = reader.range_index().unwrap_or((None, 0, 1));
    names.extend(index);
    let (columns, reading) = match (chosen.find_both(&names), chosen.find(&names), names.len()) {
        (Some(columns), ..) => (columns, in_words(&names, columns)),
        (_, [None, value], 1) if chosen.heap.is_none() && (value.is_some() || chosen.value.is_none()) => {
            ([stored, 0], format!("the column '{}' was taken as the values from heap {start}", names[0]))
        }
        (_, [heap, value], 2) if !chosen.is_given() => {
            let heap = heap.or(value.map(|value| 1 - value)).unwrap_or(2 - stored);
            ([heap, 1 - heap], in_words(&names, [heap, 1 - heap]))
        }
        _ => {
            return Err(Error::Input(format!(
                "{name} has no columns 'n' and 'grundy', but {}; {FORMS}",
                names.join(", ")
            )));
        }
    };
    let column = move |reader: &Reader, group: usize, place: usize| match place < stored {
        true => reader.integers(group, place),
        false => {
            let heaps: Option<_> =
                reader.rows_of(group).map(|row| row.checked_mul(step)?.checked_add(start)).collect();
            heaps.ok_or_else(|| Error::Input("the index of a table passes 2^64".into()))
        }
    };
    let first_rows = |place| (reader.groups() > 0).then(|| column(&reader, 0, place).ok()).flatten();
    if let Some(doubt) = names.get(columns[0]).and_then(|_| chosen.doubt(&names, columns, first_rows)) {
        return Err(Error::Input(format!("{name}: {doubt}")));
    }
    let largest = (0..reader.groups()).map(|group| reader.rows_of(group).count() as u64).max();
    let rows = (0..reader.groups()).flat_map(move |group| {
        let [heaps, values] = columns.map(|place| column(&reader, group, place));
        let (heaps, values, error) = match (heaps, values) {
            (Ok(heaps), Ok(values)) => (heaps, values, None),
            (Err(error), _) | (_, Err(error)) => (Vec::new(), Vec::new(), Some(Err(error))),
        };
        heaps.into_iter().zip(values).map(Ok).chain(error)
    });
    Ok(SequenceFile { memory: ROW_BYTES.saturating_mul(largest.unwrap_or(0)), rows: Box::new(rows), reading })
}

/// A whole number as a spreadsheet may show it: `1234`, `1,234`, `1 234`, `1234.0`.
fn integer(cell: &str, delimiter: u8) -> Result<u64, String> {
    if let Ok(value) = cell.parse() {
        return Ok(value);
    }
    if let Some((mantissa, Ok(exponent))) =
        cell.split_once(['e', 'E']).map(|(mantissa, exponent)| (mantissa, exponent.parse::<usize>()))
    {
        let (whole, fraction) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
        return match fraction.split_at_checked(exponent) {
            Some((digits, rest)) if rest.bytes().all(|digit| digit == b'0') => {
                integer(&format!("{whole}{digits}"), delimiter)
            }
            _ => Err(format!(
                "'{cell}' does not show every digit of a whole number; save numbers without exponents"
            )),
        };
    }
    let zeros =
        |(_, fraction): &(&str, &str)| fraction.len() != 3 && fraction.bytes().all(|digit| digit == b'0');
    let whole = cell.rsplit_once(['.', ',']).filter(zeros).map_or(cell, |(whole, _)| whole);
    // Where `;` separates cells, a comma is likely a decimal mark. One point is likely one anywhere.
    let marks = [' ', '\u{a0}', '\u{202f}', '\'', '’', '_', ',', '.'];
    let is_ambiguous =
        |mark| (mark == '.' || mark == ',' && delimiter == b';') && cell.matches(['.', ',']).count() == 1;
    for mark in marks {
        let groups: Vec<_> = whole.split(mark).collect();
        let grouped = groups.len() == 1
            || (1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3);
        match groups.concat().parse() {
            Ok(_) if grouped && groups.len() > 1 && is_ambiguous(mark) => {
                return Err(format!(
                    "'{cell}' may be a fraction or thousands; save numbers without separators"
                ));
            }
            Ok(value) if grouped => return Ok(value),
            _ => {}
        }
    }
    Err(if cell.is_empty() {
        "a cell is empty".into()
    } else {
        format!("'{cell}' is not a whole number from 0 to 2^64 - 1")
    })
}

/// Whether `line` starts with a number, and has another.
fn is_row(line: &str) -> bool {
    let is_number = |cell: &String| {
        cell.starts_with(|c: char| c.is_ascii_digit())
            && !cell.contains(|c: char| c.is_alphabetic() && !"eE".contains(c))
    };
    splits(line).any(|(_, cells)| {
        cells.iter().filter(|cell| is_number(cell)).count() >= 2
            && cells.iter().find(|cell| !cell.is_empty()).is_some_and(is_number)
    })
}

/// How the rows of a text file are laid out.
#[derive(Clone)]
enum Layout {
    Json([String; 2]),
    Cells { delimiter: u8, columns: [usize; 2], width: usize },
}

impl Layout {
    /// The layout, the number of the last line before the rows, and the names of the columns if they are known.
    fn detect(head: &[Line], chosen: &Chosen) -> Option<(Self, usize, Vec<String>)> {
        if let Ok(serde_json::Value::Object(row)) = serde_json::from_str(&head.first()?.1) {
            let names: Vec<_> = row.keys().cloned().collect();
            return Some((Self::Json(chosen.find_both(&names)?.map(|i| names[i].clone())), 0, Vec::new()));
        }
        let first = head.iter().position(|(_, line)| is_row(line));
        let headless = || {
            let first = first.filter(|_| !chosen.is_given())?;
            let (layout, title) = Self::from_two_columns(&head[..first], &head[first].1)?;
            Some((layout, title, Vec::new()))
        };
        // A row may also start with text, as under `--with game`.
        let above_text = || {
            (1..head.len())
                .find_map(|first| Self::from_header(&head[first - 1..first], &head[first].1, chosen))
        };
        first
            .and_then(|first| Self::from_header(&head[..first], &head[first].1, chosen))
            .or_else(headless)
            .or_else(above_text)
    }

    /// By the last header `above` the first `row`.
    fn from_header(above: &[Line], row: &str, chosen: &Chosen) -> Option<(Self, usize, Vec<String>)> {
        let recognise = |delimiter, names: &[String]| {
            let fits = |columns: &[usize; 2]| columns.iter().all(|&i| i < split_cells(row, delimiter).len());
            Some((chosen.find_both(names).filter(fits)?, names.to_vec()))
        };
        let (&(number, _), delimiter, (columns, names)) = find_header(above.iter().rev(), recognise)?;
        Some((Self::Cells { delimiter, columns, width: names.len() }, number, names))
    }

    /// Without a header, only two columns are beyond doubt.
    fn from_two_columns(above: &[Line], row: &str) -> Option<(Self, usize)> {
        let starts_list = |(_, line): &Line| {
            list::items(line).count() > 2 && list::items(line).all(|item| item.parse::<u64>().is_ok())
        };
        if row.contains(['[', '{', '(']) || above.iter().any(starts_list) {
            return None;
        }
        // A bad first row must not pass for a title.
        let is_title = |line: &str| {
            let first_cell = line.split(|c| c == ' ' || DELIMITERS.map(char::from).contains(&c)).next();
            first_cell.is_none_or(|cell| cell.parse::<i128>().is_err())
        };
        let title = above.iter().rfind(|(_, line)| is_title(line)).map_or(0, |&(number, _)| number);
        splits(row).find_map(|(delimiter, cells)| {
            let filled: Vec<_> = (0..cells.len()).filter(|&i| !cells[i].is_empty()).collect();
            Some((Self::Cells { delimiter, columns: filled.try_into().ok()?, width: cells.len() }, title))
        })
    }

    fn row(&self, line: &str) -> Result<(u64, u64), String> {
        let [heap, value] = match self {
            Self::Json(keys) => {
                let row: serde_json::Value =
                    serde_json::from_str(line).map_err(|error| format!("it is not JSON: {error}"))?;
                keys.each_ref().map(|key| integer(row[key].to_string().trim_matches('"'), b','))
            }
            Self::Cells { delimiter, columns, width } => {
                let cells = split_cells(line, *delimiter);
                if cells.iter().skip(*width).any(|cell| !cell.is_empty()) {
                    return Err(format!("it has more than {width} cells"));
                }
                columns.map(|i| integer(cells.get(i).map_or("", |cell| cell), *delimiter))
            }
        };
        Ok((heap?, value?))
    }
}

fn from_text(path: &Path, name: String, chosen: &Chosen) -> Result<SequenceFile> {
    let mut lines = content_lines(path)?;
    let mut head: Vec<_> = lines.by_ref().take(PREAMBLE).collect::<Result<_>>()?;
    let at = {
        let name = name.clone();
        move |number: usize, cause: String| Error::Input(format!("{name}, line {number}: {cause}"))
    };
    let Some((layout, preamble, names)) = Layout::detect(&head, chosen) else {
        let Some(heading) = list::heading(&head).filter(|_| !chosen.is_given()) else {
            return Err(Error::Input(format!("{name} holds no sequence: {FORMS}")));
        };
        let title = head
            .iter()
            .find(|&&(number, _)| number == heading)
            .map(|(_, line)| format!(", under the heading {:?}", line.trim()));
        head.retain(|&(number, _)| number > heading);
        let values = head.into_iter().map(Ok).chain(lines).flat_map(move |line| match line {
            Ok((number, line)) if list::has_gap(&line) => vec![Err(at(number, "a value is missing".into()))],
            Ok((number, line)) => list::items(&line)
                .map(|item| integer(item, b',').map_err(|cause| at(number, cause)))
                .collect(),
            Err(error) => vec![Err(error)],
        });
        let rows = (0..).zip(values).map(|(heap, value)| Ok((heap, value?)));
        return Ok(SequenceFile {
            memory: 0,
            rows: Box::new(rows),
            reading: format!("read as a list of values from heap 0{}", title.unwrap_or_default()),
        });
    };
    head.retain(|&(number, _)| number > preamble);
    let reading = match layout {
        Layout::Json(ref keys) => in_words(keys, [0, 1]),
        Layout::Cells { .. } if names.is_empty() => "its two columns were taken as heap and value".into(),
        Layout::Cells { delimiter, columns, .. } => {
            let first_rows = |place| {
                head.iter()
                    .map(|(_, line)| {
                        integer(split_cells(line, delimiter).get::<usize>(place)?, delimiter).ok()
                    })
                    .collect()
            };
            chosen.doubt(&names, columns, first_rows).map_or(Ok(()), |doubt| Err(at(preamble, doubt)))?;
            in_words(&names, columns)
        }
    };
    let rows = head.into_iter().map(Ok).chain(lines).map(move |line| {
        let (number, line) = line?;
        layout.row(&line).map_err(|cause| at(number, cause))
    });
    Ok(SequenceFile { memory: 0, rows: Box::new(rows), reading })
}
