//! Where values come from: a game or a file. Statistics, periods and comparisons take either.

mod cursor;
mod origin;
mod values;

pub(crate) use self::cursor::Cursor;
pub(crate) use self::origin::{Played, Source, SourceOptions, names_file};
pub(crate) use self::values::Values;
