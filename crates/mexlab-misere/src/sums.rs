//! Sums of parts, each of which stands for a heap of some game.

use mexlab_core::{ImpartialGame, Result, mex};

/// Below [`NIM`], a nim-heap of that size. The others are `NIM + i`, for entry i of [`Sums`].
pub type Part = u32;
pub(crate) const NIM: Part = 1 << 24;

/// A multiset of parts, ascending. At most one nim-heap is odd: the smallest.
pub type Position = Box<[Part]>;

/// The sum of `parts`.
pub fn position(parts: impl IntoIterator<Item = u32>) -> Position {
    let mut odd = 0;
    let even = |part: u32| {
        let low = if part < NIM { part & 1 } else { 0 };
        odd ^= low;
        Some(part ^ low).filter(|&part| part != 0)
    };
    let mut parts: Vec<_> = parts.into_iter().filter_map(even).collect();
    parts.sort_unstable();
    match parts.first_mut() {
        Some(least) if *least < NIM => *least ^= odd,
        _ if odd == 1 => parts.insert(0, 1),
        _ => {}
    }
    parts.into()
}

/// All sums of the parts that have been added.
#[derive(Default)]
pub struct Sums {
    /// The options of each part that is not a nim-heap.
    options: Vec<Vec<Position>>,
}

impl Sums {
    /// The part that has these options.
    pub(crate) fn add(&mut self, mut options: Vec<Position>) -> Part {
        options.sort_unstable();
        options.dedup();
        let size = |option: &Position| match **option {
            [] => Some(0),
            [part] if part < NIM => Some(part),
            _ => None,
        };
        let sizes: Option<Vec<_>> = options.iter().map(size).collect();
        match sizes {
            Some(sizes) if sizes.is_empty() || sizes.iter().any(|&size| size < 2) => mex(sizes),
            _ => {
                self.options.push(options);
                NIM + self.options.len() as Part - 1
            }
        }
    }
}

impl ImpartialGame for Sums {
    type Position = Position;

    fn options(&self, parts: &Position) -> Result<Vec<Position>> {
        let mut options = Vec::new();
        for (i, &part) in parts.iter().enumerate().filter(|&(i, part)| i == 0 || parts[i - 1] != *part) {
            let with =
                |left: &[u32]| position([&parts[..i], left, &parts[i + 1..]].into_iter().flatten().copied());
            match part.checked_sub(NIM) {
                Some(entry) => options.extend(self.options[entry as usize].iter().map(|left| with(left))),
                None => options.extend((0..part).map(|left| with(&[left]))),
            }
        }
        Ok(options)
    }

    fn size_of(&self, parts: &Position) -> usize {
        32 + 4 * parts.len()
    }
}
