//! The formats that a table can be written in. Each is a file here with a `SPEC`, and a line in the list.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::encoder::Spec;
use crate::error::{Error, Result};

macro_rules! formats {
    ($($variant:ident in $file:ident: $doc:literal,)*) => {
        $(mod $file;)*

        /// A file format.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Format {
            $(#[doc = $doc] $variant,)*
        }

        const ALL: &[(Format, Spec)] = &[$((Format::$variant, $file::SPEC),)*];
    };
}

formats! {
    Parquet in parquet: "Apache Parquet, with provenance.",
    Csv in csv: "One header line, then rows.",
    JsonLines in json_lines: "One JSON object a line.",
    BFile in b_file: "An OEIS b-file: an index and a value on each line.",
    Markdown in markdown: "A Markdown table.",
    Latex in latex: "A LaTeX `tabular`.",
}

/// "a, b or c", of something that each format has.
fn choices(of: impl Fn(&Spec) -> String) -> String {
    let mut all: Vec<_> = ALL.iter().map(|(_, spec)| of(spec)).collect();
    let last = all.pop().unwrap_or_default();
    format!("{} or {last}", all.join(", "))
}

impl Format {
    pub(crate) fn spec(self) -> &'static Spec {
        &ALL[self as usize].1
    }

    /// The format that a path's extension names.
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().and_then(|extension| extension.to_str());
        extension.and_then(|extension| extension.parse().ok()).ok_or_else(|| {
            let extensions = choices(|spec| format!(".{}", spec.extension));
            Error::Input(format!("cannot tell the format of {}; end it in {extensions}", path.display()))
        })
    }

    /// A guess at the bytes of a cell.
    #[doc(hidden)]
    pub fn cell_bytes(self) -> f64 {
        self.spec().cell_bytes
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match ALL.iter().find(|(_, spec)| spec.names.contains(&&*text.to_lowercase())) {
            Some(&(format, _)) => Ok(format),
            None => Err(Error::Input(format!(
                "'{text}' is no format; use {}",
                choices(|spec| spec.names[0].into())
            ))),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.spec().names[0])
    }
}
