//! Whether the direction in which `/` and `%` round can matter. Stored results that it may touch are marked by it.

use rhai::{AST, ASTNode, Expr, Stmt};

use crate::arithmetic::Op;
use crate::check::walk;
use crate::native::Interval;
use crate::tree::{Node, Over, Program};

pub(crate) fn divides(tree: &AST) -> bool {
    let mut found = false;
    walk(tree, |node| {
        let operator = match node {
            ASTNode::Stmt(Stmt::FnCall(call, _)) | ASTNode::Expr(Expr::FnCall(call, _)) => {
                Some(call.name.as_str())
            }
            ASTNode::Stmt(Stmt::Assignment(parts)) => {
                parts.0.get_op_assignment_info().map(|(.., operator)| operator)
            }
            _ => None,
        };
        found |= matches!(operator, Some("/" | "%"));
    });
    found
}

struct Signs<'a> {
    program: &'a Program,
    slots: Vec<Interval>,
    found: bool,
}

impl Signs<'_> {
    fn set(&mut self, slot: usize, bounds: Interval) {
        self.slots[slot] = if self.program.is_reassigned[slot] { Interval::ANY } else { bounds };
    }

    /// Bounds on the value of any of `nodes`.
    fn any_of(&mut self, nodes: &[Node]) -> Interval {
        nodes.iter().map(|node| self.bounds(node)).reduce(Interval::or).unwrap_or(Interval::ANY)
    }

    fn bounds(&mut self, node: &Node) -> Interval {
        match node {
            &Node::Constant(value) => return Interval::only(value),
            &Node::Get(slot) => return self.slots[slot],
            Node::Apply { op, operands, .. } => {
                let [a, b] = operands.each_ref().map(|operand| self.bounds(operand));
                self.found |= matches!(op, Op::Divide | Op::Remainder) && a.low.min(b.low) < 0;
                return Interval::after(*op, a, b).fitted();
            }
            Node::If(parts) => return self.any_of(&parts[..]),
            Node::Block(nodes) => return nodes.iter().fold(Interval::ANY, |_, node| self.bounds(node)),
            Node::LookUp(position) => {
                self.any_of(position);
                return Interval::NATURAL;
            }
            Node::List { operands, .. } => drop(self.any_of(&operands[..])),
            Node::Set(slot, value) => {
                let bounds = self.bounds(value);
                self.set(*slot, bounds);
            }
            Node::Loop(repeated) => {
                let (slot, bounds) = match &repeated.over {
                    Over::Range(slot, [first, last]) => {
                        self.bounds(last);
                        (Some(slot), Interval::new(self.bounds(first).low, Interval::ANY.high))
                    }
                    Over::Items(slot, items) => (Some(slot), self.any_of(items)),
                    Over::Divisors(slot, of, _) => (Some(slot), self.bounds(of).or(Interval::NATURAL)),
                    Over::While(condition) | Over::DoWhile(condition) => (None, self.bounds(condition)),
                };
                slot.into_iter().for_each(|&slot| self.set(slot, bounds));
                self.bounds(&repeated.body);
            }
            Node::Call(inner) | Node::Return(inner) => drop(self.bounds(inner)),
            Node::Offer { coordinates, .. } => drop(self.any_of(coordinates)),
            Node::Break | Node::Continue => {}
        }
        Interval::ANY
    }
}

/// Without the typed `program` of a `tree`, any division may.
pub(crate) fn may_divide_negative(tree: &AST, program: Option<&Program>) -> bool {
    let Some(program) = program else { return divides(tree) };
    let mut signs = Signs { program, slots: vec![Interval::ANY; program.is_reassigned.len()], found: false };
    (0..program.coordinates).for_each(|slot| signs.set(slot, Interval::NATURAL));
    signs.bounds(&program.body);
    signs.found
}
