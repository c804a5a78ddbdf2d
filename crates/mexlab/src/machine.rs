//! What the machine has: memory, disk and threads.

use std::path::Path;

use mexlab_core::human_bytes;

use crate::error::{Error, Result, refuse};

const MAX_THREADS: usize = 1024;
/// A thread that waits may take up another job on top of its own.
const STACK_BYTES: usize = 16 << 20;
/// A shortfall of disk below this may clear up, or be the estimate's fault, so the job is tried.
const DISK_SLACK: f64 = 1e9;

/// Nine tenths of the memory of the machine, or of the container.
pub fn default_memory_limit() -> u64 {
    let total = sysinfo::System::new().map_or(0, |mut system| {
        system.refresh_memory();
        system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory).min(system.total_memory())
    });
    if total == 0 { 16 << 30 } else { total / 10 * 9 }
}

/// A pool to run jobs in, with a thread for each core unless `threads` is given.
pub fn thread_pool(threads: Option<usize>) -> Result<rayon::ThreadPool> {
    if let Some(threads) = threads.filter(|threads| !(1..=MAX_THREADS).contains(threads)) {
        refuse!("--threads must be from 1 to {MAX_THREADS}, not {threads}");
    }
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).stack_size(STACK_BYTES).build();
    pool.map_err(|error| Error::Failed(format!("cannot start threads: {error}")))
}

/// Refuses to put `bytes` more at `path` if the disk clearly lacks the room.
pub(crate) fn require_disk(path: &Path, bytes: f64) -> mexlab_core::Result<()> {
    if bytes <= DISK_SLACK || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
        return Ok(());
    }
    let disk = path.ancestors().chain([Path::new(".")]).find_map(|folder| rustix::fs::statvfs(folder).ok());
    match disk.map(|disk| disk.f_bavail as f64 * disk.f_frsize as f64) {
        Some(free) if bytes > free + DISK_SLACK => {
            let path = path.display();
            let bytes = human_bytes(bytes);
            let free = human_bytes(free);
            refuse!(
                "{path} would need {bytes} of disk, and {free} is free; ask for less, or use another disk"
            )
        }
        _ => Ok(()),
    }
}
