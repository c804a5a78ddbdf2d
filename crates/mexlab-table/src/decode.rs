//! Text files as people and spreadsheets save them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use crate::error::{Error, Result, io_error};

/// Opens a text file, or standard input for `-`, as bytes that are not UTF-16 and have no byte-order mark.
fn open(path: &Path) -> io::Result<Box<dyn BufRead + Send>> {
    let source: Box<dyn Read + Send> =
        if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut reader = BufReader::with_capacity(1 << 16, source);
    let word: fn([u8; 2]) -> u16 = match reader.fill_buf()? {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => u16::from_be_bytes,
        start => {
            let mark = if start.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
            reader.consume(mark);
            return Ok(Box::new(reader));
        }
    };
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    let words: Vec<_> = bytes.as_chunks().0.iter().copied().map(word).collect();
    Ok(Box::new(Cursor::new(String::from_utf16_lossy(&words).trim_start_matches('\u{feff}').to_owned())))
}

/// The lines of a text file, which may end in LF, CRLF or CR. A line that is not UTF-8 is read as Latin-1.
pub(crate) fn lines(path: &Path) -> Result<impl Iterator<Item = Result<String>> + Send + use<>> {
    let (reader, path) = (open(path).map_err(io_error("read", path))?, path.to_owned());
    Ok(reader.split(b'\n').flat_map(move |bytes| match bytes {
        Err(error) => vec![Err(io_error("read", &path)(error))],
        Ok(bytes) if bytes.contains(&0) => {
            vec![Err(Error::Input(format!(
                "{} is not a text file; from a spreadsheet, save it as CSV",
                path.display()
            )))]
        }
        Ok(bytes) => {
            let text = String::from_utf8(bytes)
                .unwrap_or_else(|error| error.as_bytes().iter().map(|&byte| char::from(byte)).collect());
            // Ctrl-Z ends some files from DOS.
            text.trim_end_matches(['\r', '\u{1a}']).split('\r').map(|line| Ok(line.to_owned())).collect()
        }
    }))
}

/// `line` without its `#` comment, which starts the line or follows a space.
/// A spreadsheet's error, such as `#N/A` or `#REF!`, is no comment: dropping its row would hide it.
#[doc(hidden)]
pub fn without_comment(line: &str) -> &str {
    const ERRORS: [&str; 8] = ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"];
    let starts_comment = |&(at, _): &(usize, &str)| {
        let (before, rest) = line.split_at(at);
        (before.ends_with(' ') || before.trim_matches(['"', '\t']).is_empty())
            && !ERRORS.iter().any(|error| rest.starts_with(error))
    };
    &line[..line.match_indices('#').find(starts_comment).map_or(line.len(), |(at, _)| at)]
}

/// Reads a text file in any common encoding, with LF as its line ending. `-` is standard input.
#[doc(hidden)]
pub fn read_text(path: &Path) -> Result<String> {
    lines(path)?.map(|line| line.map(|line| line + "\n")).collect()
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
