//! Files that appear whole or not at all, and their digests.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use sha2::{Digest, Sha256};

use crate::error::{Result, io_error};

const BUFFER: usize = 1 << 18;

enum Sink {
    Atomic(BufWriter<AtomicWriteFile>),
    /// Standard output, a pipe or a device, which cannot be replaced.
    Stream(Box<dyn Write + Send>),
}

/// A destination of bytes, with their running digest.
pub(crate) struct Output {
    sink: Sink,
    pub(crate) digest: Sha256,
}

impl Output {
    pub(crate) fn stdout() -> Self {
        Self { sink: Sink::Stream(Box::new(io::stdout())), digest: Sha256::new() }
    }

    pub(crate) fn create(path: &Path) -> io::Result<Self> {
        let sink = if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            Sink::Stream(Box::new(File::options().write(true).open(path)?))
        } else {
            // Through a symbolic link, the file that it names is replaced.
            let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
            Sink::Atomic(BufWriter::with_capacity(BUFFER, AtomicWriteFile::open(path)?))
        };
        Ok(Self { sink, digest: Sha256::new() })
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.digest.update(bytes);
        match &mut self.sink {
            Sink::Atomic(file) => file.write_all(bytes),
            Sink::Stream(stream) => stream.write_all(bytes),
        }
    }

    /// Gives a file its name, and returns its digest.
    pub(crate) fn commit(self) -> io::Result<String> {
        match self.sink {
            Sink::Atomic(file) => file.into_inner().map_err(io::IntoInnerError::into_error)?.commit()?,
            Sink::Stream(mut stream) => stream.flush()?,
        }
        Ok(hex(self.digest.finalize().as_ref()))
    }
}

/// Replaces the file at `path` by `bytes`, whole or not at all. Returns their SHA-256.
#[doc(hidden)]
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<String> {
    let written =
        Output::create(path).and_then(|mut output| output.write(bytes).and_then(|()| output.commit()));
    written.map_err(io_error("write", path))
}

/// `bytes` in lower-case hexadecimal.
#[doc(hidden)]
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn digest_reader(digest: &mut Sha256, mut reader: impl Read) -> io::Result<()> {
    let mut buffer = vec![0; BUFFER];
    loop {
        match reader.read(&mut buffer)? {
            0 => return Ok(()),
            count => digest.update(&buffer[..count]),
        }
    }
}

/// The SHA-256 of a file, in hexadecimal.
#[doc(hidden)]
pub fn sha256_of(path: &Path) -> Result<String> {
    let mut digest = Sha256::new();
    File::open(path).and_then(|file| digest_reader(&mut digest, file)).map_err(io_error("read", path))?;
    Ok(hex(digest.finalize().as_ref()))
}
