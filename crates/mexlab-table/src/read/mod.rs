//! Tables that come in.

mod columns;
mod lines;
mod list;
mod parquet;
mod sequence;
mod sheet;

pub use self::columns::Chosen;
pub use self::lines::read_text;
pub use self::parquet::{ParquetInfo, parquet_texts};
pub use self::sequence::{SequenceFile, read_sequence};
pub use self::sheet::{Line, content_lines, find_header, split_cells, splits};
