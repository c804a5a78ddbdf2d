//! Lists and graphs as they are typed. Graphs are in Brendan McKay's formats graph6 and sparse6.

use std::fmt;

use mexlab_board::MAX_CELLS;
use mexlab_core::{Result, bad_input, heap_label};
use mexlab_script::MAX_LIST;
use serde::{Serialize, Serializer};

use crate::input::number;
use crate::show::join;

#[derive(Clone)]
pub(crate) enum Written {
    /// The coordinates of a family's member.
    Numbers(Vec<u64>),
    List(Vec<u64>),
    /// Its text, and the neighbours of each vertex.
    Graph(String, Vec<Vec<u64>>),
}

/// The number of vertices, and the bits that follow it.
fn size_and_bits(text: &str) -> Result<(usize, Vec<bool>)> {
    let Some(digits) = text
        .bytes()
        .map(|byte| byte.checked_sub(63).filter(|&digit| digit < 64).map(usize::from))
        .collect::<Option<Vec<_>>>()
    else {
        bad_input!("its characters must be from ? to ~")
    };
    let (size, rest) = match digits[..] {
        [63, a, b, c, ref rest @ ..] => (a << 12 | b << 6 | c, rest),
        [size @ ..63, ref rest @ ..] => (size, rest),
        _ => bad_input!("it ends within its number of vertices"),
    };
    if size > MAX_CELLS {
        bad_input!("it has over {MAX_CELLS} vertices");
    }
    Ok((size, rest.iter().flat_map(|digit| (0..6).rev().map(move |bit| digit >> bit & 1 == 1)).collect()))
}

fn graph6(text: &str) -> Result<(usize, Vec<[usize; 2]>)> {
    let (size, bits) = size_and_bits(text)?;
    let count = size * size.saturating_sub(1) / 2;
    if bits.len() != count.next_multiple_of(6) || bits[count..].contains(&true) {
        bad_input!("what follows its first character does not fit {size} vertices");
    }
    let pairs = (0..size).flat_map(|high| (0..high).map(move |low| [low, high]));
    Ok((size, pairs.zip(bits).filter(|&(_, is_edge)| is_edge).map(|(pair, _)| pair).collect()))
}

fn sparse6(text: &str) -> Result<(usize, Vec<[usize; 2]>)> {
    let (size, bits) = size_and_bits(text)?;
    let width = size.max(2).next_power_of_two().ilog2() as usize;
    let (mut edges, mut vertex) = (Vec::new(), 0);
    for (turn, step) in bits.chunks_exact(width + 1).enumerate() {
        let other = step[1..].iter().fold(0, |number, &bit| 2 * number + usize::from(bit));
        vertex += usize::from(step[0]);
        match (vertex.max(other) < size, other > vertex) {
            // Only the last character may be filled up.
            (false, _) if bits.len() - turn * (width + 1) >= 6 => {
                bad_input!("it names a vertex beyond its {size}")
            }
            (false, _) => break,
            (true, true) => vertex = other,
            (true, false) => edges.push([other, vertex]),
        }
    }
    Ok((size, edges))
}

fn neighbours(text: &str) -> Result<Vec<Vec<u64>>> {
    let (size, edges) = match text.split_at_checked(1) {
        Some(("&", _)) => bad_input!("it is a directed graph, in digraph6"),
        Some((";", _)) => bad_input!("it is in incremental sparse6"),
        Some((":", rest)) => sparse6(rest)?,
        _ => graph6(text)?,
    };
    let mut neighbours = Vec::from_iter((0..size).map(|_| Vec::with_capacity(8)));
    for [low, high] in edges {
        if low == high || neighbours[low].contains(&(high as u64)) {
            bad_input!("it is a multigraph, with a loop or a repeated edge at vertex {low}");
        }
        neighbours[low].push(high as u64);
        neighbours[high].push(low as u64);
    }
    neighbours.iter_mut().for_each(|list| list.sort_unstable());
    Ok(neighbours)
}

impl Written {
    pub(crate) fn graph(text: &str) -> Result<Self> {
        let text = text.trim().trim_start_matches(">>graph6<<").trim_start_matches(">>sparse6<<");
        Ok(Self::Graph(
            text.into(),
            neighbours(text)
                .map_err(|error| error.at(format!("'{text}' is no simple graph in graph6 or sparse6")))?,
        ))
    }

    /// Lists in square brackets, one after another.
    pub(crate) fn lists(text: &str) -> impl Iterator<Item = Result<Self>> {
        text.split_inclusive(']').map(|list| {
            Self::list(
                list.trim_start().strip_prefix([',', '+']).filter(|rest| rest.contains('[')).unwrap_or(list),
            )
        })
    }

    /// Numbers between commas or spaces, perhaps in brackets. A comma always parts two of them.
    pub(crate) fn list(text: &str) -> Result<Self> {
        let bare = text.trim().trim_matches('"');
        let bare = [('[', ']'), ('(', ')')]
            .into_iter()
            .find_map(|(open, close)| bare.strip_prefix(open)?.strip_suffix(close))
            .unwrap_or(bare)
            .trim();
        let bare = bare.strip_suffix(',').unwrap_or(bare);
        let items: Vec<_> = if bare.contains(',') {
            bare.split(',').map(str::trim).collect()
        } else {
            bare.split_whitespace().collect()
        };
        // In a list, 2^3 may be three twos, 1-3 a range, and 0110 a word.
        let is_plain = |item: &&str| {
            !item.is_empty()
                && item.bytes().all(|byte| byte.is_ascii_digit())
                && (item.len() == 1 || !item.starts_with('0'))
        };
        if let Some(item) = items.iter().find(|item| !is_plain(item)) {
            bad_input!(
                "'{text}' is no list, as '{item}' is not a plain number from 0 up; write one as [3,1,1]"
            );
        }
        let list = items.into_iter().map(number::small).collect::<Result<Vec<_>>>()?;
        if list.len() > MAX_LIST
            || list.iter().try_fold(0i64, |sum, &item| sum.checked_add_unsigned(item)).is_none()
        {
            bad_input!("a list has at most {MAX_LIST} numbers, whose sum is below 2^63");
        }
        Ok(Self::List(list))
    }
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Numbers(numbers) => f.write_str(&heap_label(numbers)),
            Self::List(list) => write!(f, "[{}]", join(list, ",")),
            Self::Graph(text, _) => f.write_str(text),
        }
    }
}

impl Serialize for Written {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Numbers(numbers) if numbers.len() == 1 => numbers[0].serialize(serializer),
            Self::Numbers(numbers) | Self::List(numbers) => numbers.serialize(serializer),
            Self::Graph(text, _) => text.serialize(serializer),
        }
    }
}
