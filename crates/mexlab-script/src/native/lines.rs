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

/// For a loop over `slot` whose `body` only declares variables and offers options: each option's step
/// from one turn to the next.
pub(super) fn steps(body: &Node, slot: Slot, is_reassigned: &[bool]) -> Option<Vec<Vec<i64>>> {
    let Node::Block(statements) = body else { return None };
    let mut slopes = Slopes(HashMap::from([(slot, 1)]));
    let mut steps = Vec::new();
    for statement in statements {
        match statement {
            Node::Set(declared, value) if !is_reassigned[*declared] => {
                slopes.0.insert(*declared, slopes.of(value)?);
            }
            Node::Offer { coordinates: option, .. } => {
                steps.push(option.iter().map(|x| slopes.of(x)).collect::<Option<_>>()?);
            }
            _ => return None,
        }
    }
    (!steps.is_empty()).then_some(steps)
}
