//! What mexlab's Parquet files say of their origin, and the digest that vouches for them.

use std::fs::File;
use std::io::{self, Read, Seek};

use sha2::{Digest, Sha256};

use crate::file::{digest_reader, hex};

/// The version of the metadata and the columns, which `docs/formats.md` specifies.
pub(crate) const FORMAT_VERSION: u32 = 2;
pub(crate) const KEYS: [&str; 4] = ["mexlab.format_version", "mexlab.version", "mexlab.job", "mexlab.digest"];
pub(crate) const WRITER: &str = "mexlab";
/// What stands in the digest's place while the file is hashed.
pub(crate) const BLANK: [u8; 64] = [b'0'; 64];

/// What a Parquet file says of its origin.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Provenance {
    /// The version of the format.
    pub format_version: u32,
    /// The version of the program that wrote it.
    pub version: String,
    /// The job, as JSON text.
    pub job: String,
    /// The SHA-256 of the file, with zeros in the place of this digest.
    pub digest: String,
    /// Whether the file still has that digest.
    pub intact: bool,
}

/// Where the digest stands in a file's last bytes.
fn digest_place(footer: &[u8], digest: &[u8]) -> Option<std::ops::Range<usize>> {
    footer.windows(BLANK.len()).rposition(|window| window == digest).map(|start| start..start + BLANK.len())
}

/// Puts the digest in its place in `footer`. `before` has taken in all the bytes before that.
pub(crate) fn sign(footer: &mut [u8], mut before: Sha256) {
    before.update(&*footer);
    let place = digest_place(footer, &BLANK).expect("the footer holds the metadata");
    footer[place].copy_from_slice(hex(before.finalize().as_ref()).as_bytes());
}

pub(crate) fn has_digest(file: &mut File, expected: &str) -> io::Result<bool> {
    // After the digest come only the writer's name and a few bytes for each column.
    let start = file.metadata()?.len().saturating_sub(1 << 16);
    let mut digest = Sha256::new();
    let mut footer = Vec::new();
    file.rewind()?;
    digest_reader(&mut digest, (&mut *file).take(start))?;
    file.read_to_end(&mut footer)?;
    let Some(place) = digest_place(&footer, expected.as_bytes()) else { return Ok(false) };
    footer[place].copy_from_slice(&BLANK);
    digest.update(&footer);
    Ok(hex(digest.finalize().as_ref()) == expected)
}
