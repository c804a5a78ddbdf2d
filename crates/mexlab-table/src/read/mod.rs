//! Tables that come in.

mod lines;
mod parquet;
mod sequence;
mod sheet;

pub use self::lines::read_text;
pub use self::parquet::ParquetInfo;
pub use self::sequence::read_sequence;
pub use self::sheet::{Line, content_lines, find_header, split_cells, splits};
