//! Finding the loops whose options walk along a line of the table.

use std::collections::HashMap;

use crate::arithmetic::Op;
use crate::tree::{Node, Slot};

/// By how much each variable grows when the loop's grows by one. The others stay as they are.
struct Slopes(HashMap<Slot, i64>);

impl Slopes {
    /// The slope of `node`, if it has no effect, and it and all within it are linear in the loop's variable.
    /// Then whatever holds of their bounds at both ends of the loop holds in between.
    fn of(&self, node: &Node) -> Option<i64> {
        match node {
            Node::Constant(_) => Some(0),
            Node::Get(slot) => Some(self.0.get(slot).copied().unwrap_or(0)),
            Node::Apply { op, operands, .. } => {
                match (op, self.of(&operands[0])?, self.of(&operands[1])?, &**operands) {
                    (_, 0, 0, _) => Some(0),
                    (Op::Add, a, b, _) => a.checked_add(b),
                    (Op::Subtract, a, b, _) => a.checked_sub(b),
                    (Op::Negate, a, ..) => a.checked_neg(),
                    (Op::Multiply, slope, _, &[_, Node::Constant(factor)])
                    | (Op::Multiply, _, slope, &[Node::Constant(factor), _]) => slope.checked_mul(factor),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

/// For a loop over `slot` whose `body` only declares variables and offers single positions: each option's step
/// from one turn to the next.
pub(super) fn steps(
    body: &Node,
    slot: Slot,
    is_reassigned: &[bool],
    coordinates: usize,
) -> Option<Vec<Vec<i64>>> {
    let Node::Block(statements) = body else { return None };
    let mut slopes = Slopes(HashMap::from([(slot, 1)]));
    let mut steps = Vec::new();
    for statement in statements {
        match statement {
            Node::Set(declared, value) if !is_reassigned[*declared] => {
                slopes.0.insert(*declared, slopes.of(value)?);
            }
            Node::Offer { coordinates: option, .. } if option.len() == coordinates => {
                steps.push(option.iter().map(|x| slopes.of(x)).collect::<Option<_>>()?);
            }
            _ => return None,
        }
    }
    (!steps.is_empty()).then_some(steps)
}

/// All parallel lines of one direction in a table.
///
/// A position x is `place` steps along its line, where `place` is its first moving coordinate divided by the step
/// in that coordinate. The line is numbered by x less those steps, which all its positions share.
#[derive(Debug, Clone)]
pub(crate) struct Line {
    /// A step towards later positions.
    pub(super) direction: Vec<i64>,
    /// The first coordinate that moves.
    pub(super) pivot: usize,
    /// Whether the loop walks towards earlier positions.
    pub(super) is_backwards: bool,
    /// A line's number is `offset` plus these weights times the coordinates that its positions share.
    pub(super) weights: Vec<i64>,
    pub(super) offset: i64,
    /// The cells from one position of a line to the next.
    pub(crate) stride: usize,
    /// The lines' numbers are below this.
    pub(crate) count: usize,
}

impl Line {
    /// The lines that `step` walks along, unless it stays put or leaves the table at once.
    pub(super) fn new(step: &[i64], sides: &[u64]) -> Option<Self> {
        let pivot = step.iter().position(|&x| x != 0)?;
        if step.iter().zip(sides).any(|(x, &side)| x.unsigned_abs() >= side) {
            return None;
        }
        let is_backwards = step[pivot] < 0;
        let direction: Vec<_> = step.iter().map(|&x| if is_backwards { -x } else { x }).collect();
        let stride =
            direction.iter().zip(sides).fold(0, |stride, (x, &side)| stride * side as i64 + x) as usize;
        let last_place = (sides[pivot] as i64 - 1) / direction[pivot];
        let mut weights = vec![0; sides.len()];
        let mut offset = 0i64;
        let mut count = 1i64;
        for (i, &x) in direction.iter().enumerate().rev() {
            let drift = if i == pivot { 0 } else { last_place.checked_mul(x)? };
            weights[i] = count;
            offset = offset.checked_add(count.checked_mul(drift.max(0))?)?;
            count = count.checked_mul(if i == pivot {
                x
            } else {
                drift.abs().checked_add(sides[i] as i64)?
            })?;
        }
        Some(Self { direction, pivot, is_backwards, weights, offset, stride, count: count as usize })
    }
}
