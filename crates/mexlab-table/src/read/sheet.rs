//! Finding the header and the cells of a text table, whatever separates them.

use std::path::Path;

use super::lines::lines;
use crate::error::{Error, Result};

/// The marks between cells, in order of preference.
pub(super) const DELIMITERS: [u8; 4] = *b"\t;|,";

/// A line, and its number from 1.
#[doc(hidden)]
pub type Line = (usize, String);

/// `line` without its `#` comment, which starts the line or follows a space.
/// A spreadsheet's error, such as `#N/A` or `#REF!`, is no comment: dropping its row would hide it.
fn without_comment(line: &str) -> &str {
    const ERRORS: [&str; 8] = ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"];
    let starts_comment = |&(at, _): &(usize, &str)| {
        let (before, rest) = line.split_at(at);
        (before.ends_with(' ') || before.trim_matches(['"', '\t']).is_empty())
            && !ERRORS.iter().any(|error| rest.starts_with(error))
    };
    &line[..line.match_indices('#').find(starts_comment).map_or(line.len(), |(at, _)| at)]
}

/// Whether `line` ends within a quoted cell of CSV, which then goes on in the next.
fn ends_in_quotes(line: &str) -> bool {
    let is_odd = |text: &str| text.contains('"') && text.matches('"').count() % 2 == 1;
    let opens_cell = |(at, _): (usize, &str)| {
        !is_odd(&line[..at]) && (at == 0 || DELIMITERS.contains(&line.as_bytes()[at - 1]))
    };
    is_odd(line) && !line.starts_with(['#', '{']) && line.match_indices('"').any(opens_cell)
}

/// The lines of a text file that hold something, without their comments.
#[doc(hidden)]
pub fn content_lines(path: &Path) -> Result<impl Iterator<Item = Result<Line>> + Send + use<>> {
    let content = |(number, line): (usize, Result<String>)| match line {
        Ok(mut line) => {
            line.truncate(without_comment(&line).len());
            let is_blank = line.chars().all(|c| c.is_whitespace() || ",;|\"".contains(c));
            (!is_blank).then_some(Ok((number, line)))
        }
        Err(error) => Some(Err(error)),
    };
    let mut lines = (1..).zip(lines(path)?);
    let name = path.display().to_string();
    let record = move || {
        let (number, mut line) = lines.next()?;
        while let Ok(start) = &line
            && ends_in_quotes(start)
        {
            line = match lines.next() {
                Some((_, rest)) => rest.map(|rest| format!("{start} {rest}")),
                None => Err(Error::Input(format!("{name}, line {number}: a quotation mark is never closed"))),
            };
        }
        Some((number, line))
    };
    Ok(std::iter::from_fn(record).filter_map(content))
}

/// The trimmed cells of a line, with CSV's quotes removed. A space as the delimiter stands for any white space.
#[doc(hidden)]
pub fn split_cells(line: &str, delimiter: u8) -> Vec<String> {
    // A spreadsheet keeps text as ="0.10" or '0.10.
    let clean = |cell: &str| {
        cell.trim().trim_start_matches('=').trim_matches(['"', '\'', '\u{200b}']).trim().to_owned()
    };
    if delimiter == b' ' {
        return line.split_whitespace().map(clean).collect();
    }
    if !line.contains('"') {
        return line.split(char::from(delimiter)).map(clean).collect();
    }
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .buffer_capacity(256)
        .from_reader(line.as_bytes());
    reader
        .records()
        .next()
        .and_then(Result::ok)
        .map_or_else(Vec::new, |record| record.iter().map(clean).collect())
}

/// The ways to cut `line` into cells, each with its delimiter. The likeliest is first, and white space last.
#[doc(hidden)]
pub fn splits(line: &str) -> impl Iterator<Item = (u8, Vec<String>)> + '_ {
    let present = DELIMITERS.into_iter().filter(|&mark| mark == b',' || line.as_bytes().contains(&mark));
    present.chain([b' ']).map(move |delimiter| (delimiter, split_cells(line, delimiter)))
}

/// The first of `lines` that is a header, with its delimiter and what `recognise` makes of that and its cells.
#[doc(hidden)]
pub fn find_header<'a, T>(
    lines: impl IntoIterator<Item = &'a Line>,
    recognise: impl Fn(u8, &[String]) -> Option<T>,
) -> Option<(&'a Line, u8, T)> {
    lines.into_iter().find_map(|line| {
        splits(&line.1).find_map(|(delimiter, cells)| Some((line, delimiter, recognise(delimiter, &cells)?)))
    })
}
