//! Advice to the system on the pages of large tables.

/// Asks for huge pages, as a fault for each small one would hold up all threads. It must come before the first use.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
#[allow(clippy::ptr_arg, reason = "the advice covers the spare capacity too")]
pub fn prefer_huge_pages<T>(table: &mut Vec<T>) {
    #[cfg(target_os = "linux")]
    {
        const LEAST: usize = 16 << 20;
        /// An allocator may keep so many bytes after a table.
        const TRAILER: usize = 32;
        let len = table.capacity() * size_of::<T>();
        if len >= LEAST {
            // Advice on just a part would split the mapping, which could then grow only by a copy of it all.
            // SAFETY: the advice changes no contents, and fails harmlessly where nothing is mapped.
            unsafe {
                let before = table.as_ptr().addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
                let start = table.as_mut_ptr().wrapping_byte_sub(before);
                libc::madvise(start.cast(), before + len + TRAILER, libc::MADV_HUGEPAGE);
            }
        }
    }
}
