//! The on-disk form of a sequence: a byte per heap, and a journal that vouches for them.
//! `docs/formats.md` specifies it.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use memmap2::{Mmap, MmapOptions};
use mexlab_core::{Error, Result, bad_input};

use crate::wide::count_wide;

const MAGIC: &[u8; 8] = b"MEXLABCP";
const VERSION: u32 = 1;
const JOURNAL: &str = "journal";
const VALUES: &str = "values";
const SETS: &str = "sets";
/// A kill loses about this much work.
const COMMIT_EVERY: Duration = Duration::from_secs(1);
/// Damage costs at most this many values before it, besides all that follow.
const COMMIT_BYTES: usize = 1 << 22;

pub(crate) struct Checkpoint {
    folder: PathBuf,
    /// The start of the journal, which names the version and the game.
    header: Vec<u8>,
    /// Its lock keeps other runs out, and ends with the process.
    journal: File,
    journal_len: u64,
    values: File,
    map: Mmap,
    len: usize,
    committed: usize,
    committed_wide: usize,
    committed_at: Instant,
}

/// What a checkpoint holds, found by checking every block of it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct CheckpointInfo {
    /// The version of its format.
    pub version: u32,
    /// The game, in its canonical spelling.
    pub game: String,
    /// How many values, from heap 0 on, pass their checksums.
    pub values: u64,
    /// Whether a recorded block is cut short or fails its checksum.
    pub damaged: bool,
}

impl CheckpointInfo {
    /// Checks the checkpoint in `folder`, without changing it.
    pub fn read(folder: &Path) -> Result<Self> {
        let Ok(journal) = fs::read(folder.join(JOURNAL)) else {
            bad_input!("{} is a folder, but holds no checkpoint", folder.display());
        };
        Ok(scan(folder, &journal).map_err(as_failure)?.info)
    }
}

/// For the functions that promise [`Error::Failed`] for a damaged checkpoint.
pub(crate) fn as_failure(error: Error) -> Error {
    if let Error::Damaged(message) = error { Error::Failed(message) } else { error }
}

fn failure(folder: &Path) -> impl Fn(io::Error) -> Error + '_ {
    move |error| Error::Failed(format!("cannot use the checkpoint {}: {error}", folder.display()))
}

/// `payload` between its length and its checksum.
fn frame(payload: &[u8]) -> Vec<u8> {
    let mut framed = [&(payload.len() as u64).to_le_bytes(), payload].concat();
    framed.extend(crc32fast::hash(&framed).to_le_bytes());
    framed
}

/// Takes an intact frame from the front of `bytes`.
fn unframe<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = usize::try_from(u64::from_le_bytes(*bytes.first_chunk()?)).ok()?;
    let (checked, rest) = bytes.split_at_checked(len.checked_add(8)?)?;
    let (checksum, rest) = rest.split_first_chunk()?;
    (crc32fast::hash(checked).to_le_bytes() == *checksum).then(|| {
        *bytes = rest;
        &checked[8..]
    })
}

fn header(game: &str) -> Vec<u8> {
    [MAGIC.as_slice(), &frame(&[&VERSION.to_le_bytes(), game.as_bytes()].concat())].concat()
}

/// The intact part of a checkpoint.
struct Scan {
    info: CheckpointInfo,
    wide: Vec<u32>,
    journal_len: u64,
}

fn scan(folder: &Path, journal: &[u8]) -> Result<Scan> {
    let mut rest = journal.strip_prefix(MAGIC).unwrap_or_default();
    let Some((version, game)) = unframe(&mut rest).and_then(<[u8]>::split_first_chunk) else {
        let folder = folder.display();
        return Err(Error::Damaged(format!(
            "the checkpoint {folder} has a damaged header; remove the folder to start again"
        )));
    };
    let version = u32::from_le_bytes(*version);
    let game = String::from_utf8_lossy(game).into_owned();
    if version != VERSION {
        bad_input!(
            "the checkpoint {} has format version {version}; upgrade mexlab to open it",
            folder.display()
        );
    }
    let info = CheckpointInfo { version, game, values: 0, damaged: false };
    let mut scan = Scan { info, wide: Vec::new(), journal_len: (journal.len() - rest.len()) as u64 };
    let mut values = match File::open(folder.join(VALUES)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Box::new(io::empty()) as Box<dyn Read>,
        file => Box::new(file.map_err(failure(folder))?),
    };
    let mut block = Vec::new();
    while let Some((end, record)) = unframe(&mut rest).and_then(<[u8]>::split_first_chunk) {
        let (end, ([checksum, wide @ ..], [])) = (u64::from_le_bytes(*end), record.as_chunks()) else {
            break;
        };
        block.clear();
        let len = end.saturating_sub(scan.info.values);
        values.by_ref().take(len).read_to_end(&mut block).map_err(failure(folder))?;
        let intact = scan.info.values + block.len() as u64 == end
            && crc32fast::hash(&block).to_le_bytes() == *checksum;
        if !intact || count_wide(&block) != wide.len() {
            break;
        }
        scan.wide.extend(wide.iter().copied().map(u32::from_le_bytes));
        scan.info.values = end;
        scan.journal_len = (journal.len() - rest.len()) as u64;
    }
    scan.info.damaged = scan.journal_len < journal.len() as u64;
    Ok(scan)
}

/// Maps `values` with room to grow, so that appending seldom maps it again.
fn map(values: &File, len: usize) -> io::Result<Mmap> {
    // SAFETY: other runs are locked out, this one writes only through `&mut Checkpoint`, and
    // `bytes` exposes only the part that the file holds. A program that ignores the lock and
    // changes the file breaks this, as it would any mapping.
    unsafe { MmapOptions::new().len((2 * len).max(1 << 26)).map(values) }
}

fn open_file(folder: &Path, name: &str) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(folder.join(name))
}

/// Opens or creates the journal in `folder`, and keeps other runs out.
fn lock_journal(folder: &Path) -> Result<File> {
    let name = folder.display();
    if folder.exists() && !folder.is_dir() {
        bad_input!("the checkpoint {name} must be a folder, but is a file");
    }
    if folder.join(VALUES).exists() && !folder.join(JOURNAL).exists() {
        return Err(Error::Damaged(format!(
            "{name} has a file '{VALUES}' but no journal; remove it or use another folder"
        )));
    }
    fs::create_dir_all(folder).map_err(failure(folder))?;
    let journal = open_file(folder, JOURNAL).map_err(failure(folder))?;
    match journal.try_lock() {
        Ok(()) => Ok(journal),
        Err(TryLockError::WouldBlock) => {
            bad_input!("the checkpoint {name} is in use by another run; wait for it, or use another folder")
        }
        Err(TryLockError::Error(error)) => Err(failure(folder)(error)),
    }
}

impl Checkpoint {
    /// Opens or creates a checkpoint, and cuts it back to its last good block.
    /// Returns it with its wide values, and what was found.
    pub(crate) fn open(folder: &Path, game: &str) -> Result<(Self, Vec<u32>, CheckpointInfo)> {
        let failed = failure(folder);
        let mut journal = lock_journal(folder)?;
        let mut text = Vec::new();
        journal.read_to_end(&mut text).map_err(&failed)?;
        let header = header(game);
        if text.len() < header.len() && header.starts_with(&text) {
            journal.write_all_at(&header, 0).map_err(&failed)?;
            text.clone_from(&header);
        }
        let Scan { info, wide, journal_len } = scan(folder, &text)?;
        if info.game != game {
            let folder = folder.display();
            if game.contains('\n') || info.game.contains('\n') {
                bad_input!(
                    "the checkpoint {folder} belongs to another game, or other rules; use another folder"
                );
            }
            bad_input!(
                "the checkpoint {folder} belongs to another game, {}, not {game}; use another folder",
                info.game
            );
        }
        let values = open_file(folder, VALUES).map_err(&failed)?;
        for (file, len) in [(&journal, journal_len), (&values, info.values)] {
            if file.metadata().map_err(&failed)?.len() != len {
                file.set_len(len).map_err(&failed)?;
            }
        }
        let len = info.values as usize;
        let checkpoint = Self {
            folder: folder.into(),
            header,
            map: map(&values, len).map_err(&failed)?,
            journal,
            journal_len,
            values,
            len,
            committed: len,
            committed_wide: wide.len(),
            committed_at: Instant::now(),
        };
        Ok((checkpoint, wide, info))
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.map[..self.len]
    }

    /// Writes through the file, not the map, so that a full disk is an error and not a signal.
    pub(crate) fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.values.write_all_at(bytes, self.len as u64).map_err(failure(&self.folder))?;
        let len = self.len + bytes.len();
        if len > self.map.len() {
            self.map = map(&self.values, len).map_err(failure(&self.folder))?;
        }
        self.len = len;
        Ok(())
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        assert!(self.committed <= len && len <= self.len, "only unproved values are taken back");
        self.len = len;
    }

    /// The words that [`keep_sets`](Self::keep_sets) last kept, if they are intact.
    pub(crate) fn sets(&self) -> Option<Vec<u64>> {
        let file = fs::read(self.folder.join(SETS)).ok()?;
        let words = unframe(&mut &file[..])?.strip_prefix(&self.header[..])?;
        Some(words.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect())
    }

    /// Keeps a solver's working sets, which spare a resumed run the time to rebuild them.
    pub(crate) fn keep_sets(&self, words: &[u64]) -> Result<()> {
        let path = self.folder.join(SETS);
        let new = path.with_extension("new");
        fs::write(&new, frame(&[&self.header, bytemuck::cast_slice(words)].concat()))
            .and_then(|()| fs::rename(new, path))
            .map_err(failure(&self.folder))
    }

    pub(crate) fn is_due(&self, len: usize) -> bool {
        len - self.committed >= COMMIT_BYTES || self.committed_at.elapsed() >= COMMIT_EVERY
    }

    /// Vouches for the first `len` values, whose wide ones are `wide`. There is no fsync: after a
    /// power cut the checksums show which blocks reached the disk.
    pub(crate) fn commit(&mut self, len: usize, wide: &[u32]) -> Result<()> {
        if len > self.committed {
            let mut record = (len as u64).to_le_bytes().to_vec();
            record.extend(crc32fast::hash(&self.map[self.committed..len]).to_le_bytes());
            record.extend(wide[self.committed_wide..].iter().flat_map(|value| value.to_le_bytes()));
            let record = frame(&record);
            self.journal.write_all_at(&record, self.journal_len).map_err(failure(&self.folder))?;
            self.journal_len += record.len() as u64;
            (self.committed, self.committed_wide) = (len, wide.len());
        }
        self.committed_at = Instant::now();
        Ok(())
    }
}
