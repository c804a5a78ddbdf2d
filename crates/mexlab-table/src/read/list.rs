//! A bare list of values, as the OEIS and other programs print them.

use super::sheet::{Line, split_cells};

const MARKS: [char; 11] = [',', ';', ' ', '\t', '\u{a0}', '[', ']', '(', ')', '{', '}'];
const MISSING: [&str; 4] = ["n/a", "na", "null", "none"];

/// The items of a line, after any name such as `G =`. An ellipsis or a full stop may end a list.
pub(super) fn items(line: &str) -> impl Iterator<Item = &str> {
    let list = line.rsplit(['=', ':']).next().unwrap_or(line).trim_end().trim_end_matches(['.', '…']);
    list.split(MARKS).map(|item| item.trim_matches('"')).filter(|item| !item.is_empty())
}

/// Whether two commas or semicolons in the midst of `line` have no item between them.
pub(super) fn has_gap(line: &str) -> bool {
    line.trim_matches(MARKS).split([',', ';']).any(|cell| cell.trim().is_empty())
}

/// If a file that starts with `head` is a list, the number of the last line of its heading.
pub(super) fn heading(head: &[Line]) -> Option<usize> {
    // A missing first value must not pass for a heading, which would shift all the others.
    let is_value = |item: &str| {
        item.starts_with('#')
            || MISSING.contains(&&*item.to_lowercase())
            || item.parse::<f64>().is_ok()
            || !item.contains(char::is_alphabetic)
    };
    let is_list = |line: &str| items(line).next().is_some() && items(line).all(is_value);
    let first = head.iter().position(|(_, line)| is_list(line))?;
    let rows: Vec<Vec<_>> = head[first..].iter().map(|(_, line)| items(line).collect()).collect();
    let width = rows[0].len();
    // A table with columns that are not known must not pass for one: it has a header, or counts its rows.
    let above = first.checked_sub(1).map(|above| &head[above]);
    let has_header =
        above.is_some_and(|(_, line)| b",;\t".iter().any(|&mark| split_cells(line, mark).len() == width));
    let numbers: Vec<_> = rows.iter().map_while(|row| row.first()?.parse::<u64>().ok()).collect();
    let counts_rows = numbers.len() > 2 && numbers.is_sorted_by(|a, b| a < b);
    let is_table = width > 1 && rows.iter().all(|row| row.len() == width) && (has_header || counts_rows);
    let is_heaps =
        above.is_some_and(|(_, line)| ["n", "heap", "index"].contains(&line.trim().trim_matches('"')));
    (!is_table && !is_heaps).then(|| above.map_or(0, |&(number, _)| number))
}
