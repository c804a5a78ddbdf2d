//! A value as a byte. The few that do not fit are wide.

/// The byte of a heap whose value is 255 or more, and stands in a list apart.
pub(crate) const WIDE: u8 = 255;

pub(crate) fn narrow(value: u32) -> u8 {
    value.min(WIDE.into()) as u8
}

pub(crate) fn count_wide(bytes: &[u8]) -> usize {
    // Sums in bytes vectorise far better than sums in words.
    bytes.chunks(128).map(|run| usize::from(run.iter().map(|&b| u8::from(b == WIDE)).sum::<u8>())).sum()
}
