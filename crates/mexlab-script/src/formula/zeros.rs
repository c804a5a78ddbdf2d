//! What a formula reads of a nim-value, where that is only whether it is 0.

use super::Formula;
use crate::arithmetic::Op;
use crate::tree::Node;

/// The operand that `node` compares with a constant, if it comes out the same for all positive values, and its truth at 0.
fn zero_test(node: &Node) -> Option<(&Node, bool)> {
    let Node::Apply { op, operands, .. } = node else { return None };
    match (op, &**operands) {
        (Op::Equal, [operand, Node::Constant(0)] | [Node::Constant(0), operand])
        | (Op::AtMost, [operand, Node::Constant(0)])
        | (Op::Less, [operand, Node::Constant(1)]) => Some((operand, true)),
        (Op::Unequal, [operand, Node::Constant(0)] | [Node::Constant(0), operand])
        | (Op::Greater, [operand, Node::Constant(0)])
        | (Op::AtLeast, [operand, Node::Constant(1)]) => Some((operand, false)),
        _ => None,
    }
}

/// Whether each node within `node` that `is_value` stands in such a test.
fn only_tests(node: &Node, is_value: &dyn Fn(&Node) -> bool) -> bool {
    let tested = zero_test(node).map(|(operand, _)| operand);
    !is_value(node) && tested.unwrap_or(node).children().into_iter().all(|child| only_tests(child, is_value))
}

/// The part of a condition that is worked out first, and without which it is false.
fn first_premise(node: &Node) -> &Node {
    match node {
        Node::Call(inner) => first_premise(inner),
        Node::Block(nodes) if nodes.len() == 1 => first_premise(&nodes[0]),
        Node::If(parts) if matches!(parts[2], Node::Constant(0)) => first_premise(&parts[0]),
        _ => node,
    }
}

impl Formula {
    fn is_one_of(&self, node: &Node, names: &[&str]) -> bool {
        matches!(node, &Node::Get(slot) if self.used.get(slot).is_some_and(|(_, variable)| names.contains(&&*variable.name)))
    }

    /// Whether it may read more than whether they are 0, of the variables with these `names` or of what `G` gives.
    pub fn reads_values(&self, names: &[&str]) -> bool {
        match &self.typed {
            Ok(program) => !only_tests(&program.body, &|node| {
                matches!(node, Node::LookUp(_)) || self.is_one_of(node, names)
            }),
            Err(_) => {
                self.looks_up() || self.used.iter().any(|(_, variable)| names.contains(&&*variable.name))
            }
        }
    }

    /// Whether it starts by asking that a variable with one of these `names` is 0, or is the first of its texts.
    pub fn starts_with_zero(&self, names: &[&str]) -> bool {
        let test = self.typed.as_ref().ok().and_then(|program| zero_test(first_premise(&program.body)));
        test.is_some_and(|(operand, at_zero)| at_zero && self.is_one_of(operand, names))
    }
}
