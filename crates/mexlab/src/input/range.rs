//! Ranges of numbers, which include both ends: `3..30`, `3..=30`, `3-30`, `3,5,7..13`.

use std::ops::RangeInclusive;

use mexlab_core::Result;

use super::number::{items, small};
use crate::error::refuse;

/// The most members of a range.
pub(crate) const MAX_MEMBERS: u64 = 1_000_000;

/// The ends of `item`, if it is a range and not one number.
pub(crate) fn ends(item: &str) -> Result<Option<RangeInclusive<u64>>> {
    let is_plain =
        |end: &str| !end.is_empty() && end.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let dashed = || item.split_once(['-', '–']).filter(|&(low, high)| is_plain(low) && is_plain(high));
    let Some((low, high)) = item.split_once("..").or_else(dashed) else { return Ok(None) };
    let low = small(low)?;
    let high = small(high.strip_prefix('=').unwrap_or(high))?;
    if low > high {
        refuse!("the range {item} is empty; put the smaller end first");
    }
    if high - low >= MAX_MEMBERS {
        refuse!(
            "the range {item} has {} members, and the limit is {MAX_MEMBERS}; split the job",
            u128::from(high - low) + 1
        );
    }
    Ok(Some(low..=high))
}

/// The members of a list of numbers and ranges, ascending. `primes:` before an item keeps only its primes.
pub(crate) fn members(text: &str) -> Result<Vec<u64>> {
    let mut members = Vec::new();
    for item in items(&text.to_lowercase())? {
        let (primes, item) = item.strip_prefix("primes:").map_or((false, &*item), |item| (true, item));
        let range = ends(item)?.map_or_else(|| small(item).map(|only| only..=only), Ok)?;
        members.extend(range.filter(|&n| !primes || num_prime::nt_funcs::is_prime64(n)));
        if members.len() as u64 > MAX_MEMBERS {
            refuse!("'{text}' has more than {MAX_MEMBERS} members; split the job");
        }
    }
    members.sort_unstable();
    members.dedup();
    if members.is_empty() {
        refuse!("the range '{text}' is empty");
    }
    Ok(members)
}

/// Ascending `members` in the short form that [`members`] reads.
pub(crate) fn show(members: &[u64]) -> String {
    let run = |run: &[u64]| {
        if let [only] = run { only.to_string() } else { format!("{}..{}", run[0], run[run.len() - 1]) }
    };
    members.chunk_by(|a, b| a + 1 == *b).map(run).collect::<Vec<_>>().join(",")
}
