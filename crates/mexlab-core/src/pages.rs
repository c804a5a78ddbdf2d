//! Advice to the system on the pages of large tables.

/// Asks for huge pages, as a fault for each small one would hold up all threads. It must come before the first use.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
#[allow(clippy::ptr_arg, reason = "the advice covers the spare capacity too")]
pub fn prefer_huge_pages<T>(table: &mut Vec<T>) {
    #[cfg(target_os = "linux")]
    {
        const HUGE: usize = 2 << 20;
        let start = table.as_mut_ptr().cast::<u8>();
        let skip = start.addr().wrapping_neg() % HUGE;
        let len = (table.capacity() * size_of::<T>()).saturating_sub(skip) / HUGE * HUGE;
        if len >= 8 * HUGE {
            // SAFETY: the range is within the allocation, and the advice changes no contents.
            unsafe { libc::madvise(start.add(skip).cast(), len, libc::MADV_HUGEPAGE) };
        }
    }
}
