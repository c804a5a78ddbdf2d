//! CSV, JSON Lines and b-files.

use std::io;

use crate::block::{Cell, Cells, Column, Encoder, rows};
use crate::file::Output;
use crate::{Format, Written};

pub(crate) struct Text {
    output: Output,
    format: Format,
    /// What stands before each cell of a row, and after the last.
    joints: Vec<String>,
    buffer: Vec<u8>,
}

/// Quotes text that holds a separator or would be read as a number, such as the game 0.10.
/// An apostrophe keeps a spreadsheet from running text as a formula.
fn csv_text(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    let plain = guard.is_empty()
        && !text.is_empty()
        && !text.contains([',', '"', '\n', '\r'])
        && text.trim().parse::<f64>().is_err();
    if plain { text.into() } else { format!("\"{guard}{}\"", text.replace('"', "\"\"")) }
}

fn json_text(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

impl Text {
    pub(crate) fn new(output: Output, columns: &[Column], format: Format) -> Self {
        let joint = |(i, column): (usize, &Column)| match format {
            Format::JsonLines => format!("{}{}:", if i == 0 { '{' } else { ',' }, json_text(&column.name)),
            _ if i == 0 => String::new(),
            Format::BFile => " ".into(),
            _ => ",".into(),
        };
        let end = if format == Format::JsonLines { "}\n" } else { "\n" };
        let joints = columns.iter().enumerate().map(joint).chain([end.into()]).collect();
        let header = columns.iter().map(|column| csv_text(&column.name)).collect::<Vec<_>>().join(",") + "\n";
        Self {
            output,
            format,
            joints,
            buffer: if format == Format::Csv { header.into() } else { Vec::new() },
        }
    }
}

impl Encoder for Text {
    fn write(&mut self, block: &[Cells]) -> io::Result<()> {
        let json = self.format == Format::JsonLines;
        let quote = if json { json_text } else { csv_text };
        let texts: Vec<Vec<_>> =
            block.iter().map(|cells| cells.texts.iter().map(|text| quote(text)).collect()).collect();
        let mut digits = itoa::Buffer::new();
        for row in 0..rows(block) {
            for ((cells, joint), texts) in block.iter().zip(&self.joints).zip(&texts) {
                self.buffer.extend(joint.bytes());
                let text = match cells.get(row) {
                    Cell::Null if json => "null",
                    Cell::Null => "",
                    Cell::Int(value) => digits.format(value),
                    Cell::Bool(true) => "true",
                    Cell::Bool(false) => "false",
                    Cell::Text(_) => &texts[cells.codes[row] as usize],
                };
                self.buffer.extend_from_slice(text.as_bytes());
            }
            self.buffer.extend(self.joints[block.len()].bytes());
        }
        self.output.write(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }

    fn finish(mut self: Box<Self>, written: &mut Written) -> io::Result<()> {
        self.output.write(&self.buffer)?;
        written.sha256 = Some(self.output.commit()?);
        Ok(())
    }
}
