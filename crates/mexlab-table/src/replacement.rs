//! A new file that takes the place of an old one at once, or leaves no trace.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use mexlab_core::Lock;
use sha2::{Digest, Sha256};

/// The runs that may write one output at once.
const MOST_RUNS: usize = 256;

pub(crate) struct Replacement {
    pub(crate) file: File,
    path: PathBuf,
    /// Its hidden name. Where the system allows it, it has none until it is complete.
    hidden: Option<PathBuf>,
}

/// Makes something with `create` under a hidden name beside `path`. The names are fixed and short, and each draft is locked
/// while its run lives, so one that a killed run has left is found and removed.
fn hide<T>(path: &Path, create: impl Fn(&Path) -> io::Result<T>) -> io::Result<(PathBuf, T)> {
    let digest = Sha256::digest(path.file_name().unwrap_or_default().as_bytes());
    let stem: String = digest[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    for hidden in (0..MOST_RUNS).map(|run| path.with_file_name(format!(".mexlab-{stem}-{run}.partial"))) {
        if let Ok(left) = File::options().write(true).open(&hidden)
            && Lock::take(&left, false)? != Lock::Busy
        {
            fs::remove_file(&hidden).ok();
        }
        match create(&hidden) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => return created.map(|created| (hidden, created)),
        }
    }
    Err(io::Error::other("too many runs are writing it"))
}

#[cfg(target_os = "linux")]
fn unnamed(folder: &Path) -> Option<File> {
    use std::os::unix::fs::OpenOptionsExt;
    let file = File::options().read(true).write(true).custom_flags(libc::O_TMPFILE).open(folder).ok();
    file.filter(|_| Path::new("/proc/self/fd").exists())
}

#[cfg(not(target_os = "linux"))]
fn unnamed(_: &Path) -> Option<File> {
    None
}

fn give_name(file: &File, name: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, linkat};
    Ok(linkat(CWD, format!("/proc/self/fd/{}", file.as_raw_fd()), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
}

impl Replacement {
    /// For the absolute `path`, whose permissions and owner it takes over.
    pub(crate) fn create(path: PathBuf) -> io::Result<Self> {
        let old = match fs::metadata(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            found => Some(found?),
        };
        let (hidden, file) = match path.parent().and_then(unnamed) {
            Some(file) => (None, file),
            None => {
                hide(&path, |hidden| File::options().read(true).write(true).create_new(true).open(hidden))
                    .map(|(hidden, file)| (Some(hidden), file))?
            }
        };
        let new = Self { file, path, hidden };
        Lock::take(&new.file, false)?;
        if let Some(old) = old {
            // Only root may give a file away.
            std::os::unix::fs::fchown(&new.file, Some(old.uid()), Some(old.gid())).ok();
            new.file.set_permissions(old.permissions())?;
        }
        Ok(new)
    }

    /// Its hidden name, unless another run has taken that, as it may without locks.
    fn own_name(&self) -> Option<&Path> {
        let is_own = |hidden: &&Path| {
            fs::metadata(hidden).ok().map(|found| found.ino())
                == self.file.metadata().ok().map(|own| own.ino())
        };
        self.hidden.as_deref().filter(is_own)
    }

    pub(crate) fn commit(mut self) -> io::Result<()> {
        self.file.sync_all()?;
        if self.hidden.is_none() {
            self.hidden = Some(hide(&self.path, |hidden| give_name(&self.file, hidden))?.0);
        }
        fs::rename(
            self.own_name().ok_or_else(|| io::Error::other("another run is writing it"))?,
            &self.path,
        )?;
        self.hidden = None;
        // The file is in its place, whether or not its folder can be synced.
        File::open(self.path.with_file_name("")).and_then(|folder| folder.sync_all()).ok();
        Ok(())
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        if let Some(hidden) = self.own_name() {
            fs::remove_file(hidden).ok();
        }
    }
}
