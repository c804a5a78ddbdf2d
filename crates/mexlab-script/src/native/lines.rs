//! Finding the loops whose options walk along straight lines of the table.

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

/// A condition that holds from some turn on, or up to some turn.
pub(super) struct Guard {
    /// It holds where this is at least 0.
    pub(super) margin: Node,
    /// Whether that rises by 1 in each turn. If not, it falls by 1.
    pub(super) rises: bool,
}

/// A loop that only declares variables and offers options, each of which moves by the same step in each turn.
pub(super) struct Straight<'a> {
    /// That of an `if` around them all.
    pub(super) guard: Option<Guard>,
    pub(super) statements: &'a [Node],
    /// For each option, in the coordinates of all its parts.
    pub(super) steps: Vec<Vec<i64>>,
}

impl Guard {
    fn of(condition: &Node, slopes: &Slopes) -> Option<Self> {
        let Node::Apply { op, operands, line } = condition else { return None };
        let ([low, high], gap) = match (op, (**operands).clone()) {
            (Op::AtMost, [a, b]) | (Op::AtLeast, [b, a]) => ([a, b], 0),
            (Op::Less, [a, b]) | (Op::Greater, [b, a]) => ([a, b], 1),
            _ => return None,
        };
        let margin = Node::apply(
            Op::Subtract,
            Node::apply(Op::Subtract, high, low, *line),
            Node::Constant(gap),
            *line,
        );
        let slope = slopes.of(&margin).filter(|slope| slope.unsigned_abs() == 1)?;
        Some(Self { margin, rises: slope > 0 })
    }
}

impl<'a> Straight<'a> {
    /// The loop over `slot` with this `body`, if it is one.
    pub(super) fn of(body: &'a Node, slot: Slot, is_reassigned: &[bool]) -> Option<Self> {
        let Node::Block(statements) = body else { return None };
        let mut slopes = Slopes(HashMap::from([(slot, 1)]));
        let (guard, statements) = match &statements[..] {
            [Node::If(parts)] => match &**parts {
                [condition, Node::Block(yes), Node::Block(no)] if no.is_empty() => {
                    (Some(Guard::of(condition, &slopes)?), yes)
                }
                _ => return None,
            },
            _ => (None, statements),
        };
        let mut steps = Vec::new();
        for statement in statements {
            match statement {
                Node::Set(declared, value) if !is_reassigned[*declared] => {
                    slopes.0.insert(*declared, slopes.of(value)?);
                }
                Node::Offer { coordinates, .. } => {
                    steps.push(coordinates.iter().map(|x| slopes.of(x)).collect::<Option<_>>()?)
                }
                _ => return None,
            }
        }
        (!steps.is_empty()).then_some(Self { guard, statements, steps })
    }
}
