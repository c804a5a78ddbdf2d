//! The lists of compiled code. There is no recursion, so each variable and each expression has a buffer of its own.

/// The most items of a working list. The interpreter has the last word on a longer one.
const MAX_ITEMS: usize = 100_000;

/// An operation on the list in a buffer, with up to two more operands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]

pub(crate) enum ListOp {
    Length,
    Get,
    Set,
    Clear,
    /// Takes the items of another buffer.
    Copy,
    Append,
    Push,
    /// Gives the last item, and removes it.
    Pop,
    Remove,
    Insert,
    Truncate,
    /// Drops so many of the first items.
    Skip,
    Pad,
    Sort,
    Reverse,
    Equals,
    Contains,
    /// Makes it a part of the option in hand.
    Part,
    /// Hands that on.
    Offer,
}

impl ListOp {
    pub(crate) const ALL: [Self; 19] = {
        use ListOp::*;
        [
            Length, Get, Set, Clear, Copy, Append, Push, Pop, Remove, Insert, Truncate, Skip, Pad, Sort,
            Reverse, Equals, Contains, Part, Offer,
        ]
    };
}

/// Buffer 0 holds a position that is a list.
#[derive(Default)]
pub(crate) struct Buffers(pub(crate) Vec<Vec<i64>>);

impl Buffers {
    /// The result of `op`. Where Rhai would fail, or do something rare, there is none, and the interpreter takes over.
    #[inline(always)]
    pub(crate) fn apply(&mut self, op: ListOp, buffer: usize, a: i64, b: i64) -> Option<i64> {
        let [first, other] = [buffer, a as usize];
        let list = &mut self.0[first];
        let length = list.len();
        let index = || {
            usize::try_from(if a < 0 { a + length as i64 } else { a }).ok().filter(|&index| index < length)
        };
        let count = || usize::try_from(a).ok().filter(|&count| count <= MAX_ITEMS);
        match op {
            ListOp::Length => return Some(length as i64),
            ListOp::Get => return Some(list[index()?]),
            ListOp::Pop => return list.pop(),
            ListOp::Remove => return Some(list.remove(index()?)),
            ListOp::Contains => return Some(list.contains(&a).into()),
            ListOp::Equals => return Some((self.0[first] == self.0[other]).into()),
            ListOp::Set => list[index()?] = b,
            ListOp::Clear => list.clear(),
            ListOp::Copy if first == other => {}
            ListOp::Copy | ListOp::Append => {
                let [list, other] = self.0.get_disjoint_mut([first, other]).ok()?;
                list.truncate(if op == ListOp::Copy { 0 } else { length });
                list.extend_from_slice(other);
            }
            ListOp::Push => list.push(a),
            ListOp::Insert => list.insert(count()?.min(length), b),
            ListOp::Truncate => list.truncate(count()?),
            ListOp::Skip => drop(list.drain(..count()?.min(length))),
            ListOp::Pad => list.resize(count()?.max(length), b),
            ListOp::Sort => list.sort_unstable(),
            ListOp::Reverse => list.reverse(),
            ListOp::Part | ListOp::Offer => unreachable!("the run takes these"),
        }
        (self.0[first].len() <= MAX_ITEMS).then_some(buffer as i64)
    }
}
