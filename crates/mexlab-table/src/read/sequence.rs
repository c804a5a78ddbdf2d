//! Reading a sequence of heaps and values from a file.

use std::path::Path;

use super::parquet::Reader;
use super::sheet::{DELIMITERS, Line, content_lines, find_header, split_cells, splits};
use crate::error::{Error, Result};

/// Headers of the two columns, in order of preference, without case or punctuation.
const HEAP_NAMES: [&str; 5] = ["n", "heap", "heapsize", "index", "size"];
const VALUE_NAMES: [&str; 9] =
    ["grundy", "g", "gn", "value", "nimvalue", "grundyvalue", "nimber", "an", "sg"];
/// The lines in which a header is looked for.
const PREAMBLE: usize = 100;

type Rows = Box<dyn Iterator<Item = Result<(u64, u64)>> + Send>;

/// The `(heap, value)` rows of a Parquet, CSV, JSON Lines or b-file, by ascending heap.
/// The format is found from the contents, and `-` is standard input.
pub fn read_sequence(path: &Path) -> Result<impl Iterator<Item = Result<(u64, u64)>> + Send + use<>> {
    let name = path.display().to_string();
    let parquet = if name == "-" { None } else { Reader::open(path)? };
    let rows = match parquet {
        Some(reader) => from_parquet(reader, &name)?,
        None => from_text(path, name.clone())?,
    };
    let mut last = None;
    Ok(rows.map(move |row| match (row?, last) {
        ((heap, _), Some(last)) if heap <= last => Err(Error::Input(format!(
            "{name}: heap {heap} follows heap {last}; sort the rows by heap, and give each once"
        ))),
        (row, _) => {
            last = Some(row.0);
            Ok(row)
        }
    }))
}

fn find_columns(names: &[String]) -> Option<[usize; 2]> {
    let names: Vec<_> =
        names.iter().map(|name| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")).collect();
    let find =
        |wanted: &[&str]| wanted.iter().find_map(|wanted| names.iter().position(|name| name == wanted));
    Some([find(&HEAP_NAMES)?, find(&VALUE_NAMES)?])
}

fn from_parquet(reader: Reader, name: &str) -> Result<Rows> {
    if reader.info.provenance.as_ref().is_some_and(|provenance| !provenance.intact) {
        return Err(Error::Failed(format!("{name} is damaged: it does not match its digest")));
    }
    let columns = find_columns(&reader.info.columns);
    let columns = columns.ok_or_else(|| Error::Input(format!("{name} has no columns 'n' and 'grundy'")))?;
    Ok(Box::new(reader.pairs(columns).flat_map(|group| {
        let (rows, error) = group.map_or_else(|error| (Vec::new(), Some(Err(error))), |rows| (rows, None));
        rows.into_iter().map(Ok).chain(error)
    })))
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
    /// The layout, and the number of the last line before the rows.
    fn detect(head: &[Line]) -> Option<(Self, usize)> {
        if let Ok(serde_json::Value::Object(row)) = serde_json::from_str(&head.first()?.1) {
            let names: Vec<_> = row.keys().cloned().collect();
            return Some((Self::Json(find_columns(&names)?.map(|i| names[i].clone())), 0));
        }
        let first = head.iter().position(|(_, line)| is_row(line))?;
        let above = &head[..first];
        let row = &head[first].1;
        Self::from_header(above, row).or_else(|| Self::from_two_columns(above, row))
    }

    /// By the last header `above` the first `row`.
    fn from_header(above: &[Line], row: &str) -> Option<(Self, usize)> {
        let recognise = |delimiter, names: &[String]| {
            let fits = |columns: &[usize; 2]| columns.iter().all(|&i| i < split_cells(row, delimiter).len());
            Some((find_columns(names).filter(fits)?, names.len()))
        };
        let (&(number, _), delimiter, (columns, width)) = find_header(above.iter().rev(), recognise)?;
        Some((Self::Cells { delimiter, columns, width }, number))
    }

    /// Without a header, only two columns are beyond doubt.
    fn from_two_columns(above: &[Line], row: &str) -> Option<(Self, usize)> {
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

fn from_text(path: &Path, name: String) -> Result<Rows> {
    let mut lines = content_lines(path)?;
    let head: Vec<_> = lines.by_ref().take(PREAMBLE).collect::<Result<_>>()?;
    let (layout, preamble) = Layout::detect(&head).ok_or_else(|| {
        Error::Input(format!(
            "{name} holds no sequence: expected lines of a heap and its value, or columns 'n' and 'grundy'"
        ))
    })?;
    Ok(Box::new(head.into_iter().filter(move |&(number, _)| number > preamble).map(Ok).chain(lines).map(
        move |line| {
            let (number, line) = line?;
            layout.row(&line).map_err(|cause| Error::Input(format!("{name}, line {number}: {cause}")))
        },
    )))
}
