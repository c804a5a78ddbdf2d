//! Text files as people and spreadsheets save them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::error::{Error, Result, io_error};

/// Opens a text file, which may be gzipped, or standard input for `-`, as bytes that are not UTF-16 and have no byte-order mark.
fn open(path: &Path) -> io::Result<impl BufRead + Send + use<>> {
    let source: Box<dyn Read + Send> =
        if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut source = BufReader::new(source);
    if source.fill_buf()?.starts_with(b"\x1f\x8b") {
        source = BufReader::new(Box::new(MultiGzDecoder::new(source)));
    }
    // Files without a mark in UTF-16, and in Latin-1 below, are promised to stay readable. The decoder needs to be told of them.
    let unmarked = match source.fill_buf()? {
        [1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    };
    let decoder =
        DecodeReaderBytesBuilder::new().encoding(unmarked).utf8_passthru(true).strip_bom(true).build(source);
    Ok(BufReader::with_capacity(1 << 16, decoder))
}

/// The lines of a text file, which may end in LF, CRLF or CR. A line that is not UTF-8 is read as Latin-1.
pub(crate) fn lines(path: &Path) -> Result<impl Iterator<Item = Result<String>> + Send + use<>> {
    let reader = open(path).map_err(io_error("read", path))?;
    let path = path.to_owned();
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
                .unwrap_or_else(|error| encoding_rs::mem::decode_latin1(error.as_bytes()).into());
            // Ctrl-Z ends some files from DOS.
            text.trim_end_matches(['\r', '\u{1a}']).split('\r').map(|line| Ok(line.to_owned())).collect()
        }
    }))
}

/// Reads a text file in any common encoding, with LF as its line ending. `-` is standard input.
#[doc(hidden)]
pub fn read_text(path: &Path) -> Result<String> {
    lines(path)?.map(|line| line.map(|line| line + "\n")).collect()
}
