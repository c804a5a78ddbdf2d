//! The common subset of Rhai as a typed tree, with every call inlined. Each node has a 64-bit value.

use crate::arithmetic::Op;
use crate::lists::ListOp;

/// A variable's number.
pub(crate) type Slot = usize;

#[derive(Debug, Clone)]
pub(crate) enum Node {
    Constant(i64),
    Get(Slot),
    Set(Slot, Box<Node>),
    /// An operation on one integer has a second operand of 0.
    Apply {
        op: Op,
        operands: Box<[Node; 2]>,
        line: u32,
    },
    /// A condition, and the node for each case.
    If(Box<[Node; 3]>),
    /// Its value is that of its last node.
    Block(Vec<Node>),
    Loop(Box<Loop>),
    Break,
    Continue,
    /// An inlined function.
    Call(Box<Node>),
    Return(Box<Node>),
    /// In a formula, the value of a position.
    LookUp(Vec<Node>),
    /// An operation on the list in the buffer that its first operand names.
    List {
        op: ListOp,
        operands: Box<[Node; 3]>,
        line: u32,
    },
    /// An option, as the coordinates of its parts.
    Offer {
        coordinates: Vec<Node>,
        line: u32,
    },
}

#[derive(Debug, Clone)]
pub(crate) struct Loop {
    pub(crate) over: Over,
    pub(crate) body: Node,
    pub(crate) line: u32,
    /// Whether a `break` or a `return` may end it early.
    pub(crate) has_exit: bool,
}

#[derive(Debug, Clone)]
pub(crate) enum Over {
    /// Both ends are included.
    Range(Slot, [Node; 2]),
    Items(Slot, Vec<Node>),
    /// With the line of the call.
    Divisors(Slot, Node, u32),
    While(Node),
    /// The condition comes after each turn.
    DoWhile(Node),
}

/// The function `moves`. Its first slots are the coordinates.
#[derive(Debug, Clone)]
pub(crate) struct Program {
    pub(crate) body: Node,
    pub(crate) coordinates: usize,
    /// For each slot, whether it changes after it is declared.
    pub(crate) is_reassigned: Vec<bool>,
    /// Whether some option is not a single position.
    pub(crate) splits: bool,
    /// Whether an option may be a position that does not exist, and so be none.
    pub(crate) has_illegal: bool,
    /// How many it needs for lists.
    pub(crate) buffers: usize,
}

impl Node {
    pub(crate) const NOTHING: Self = Self::Constant(0);

    /// `op` on `a` and `b`, worked out now if it can be.
    pub(crate) fn apply(op: Op, a: Self, b: Self, line: u32) -> Self {
        if let (&Self::Constant(a), &Self::Constant(b)) = (&a, &b)
            // A division of a negative number stays in sight, as stored results are marked by it.
&& (a.min(b) >= 0 || !matches!(op, Op::Divide | Op::Remainder))
&& let Ok(value) = op.apply(a, b)
        {
            return Self::Constant(value);
        }
        Self::Apply { op, operands: Box::new([a, b]), line }
    }

    pub(crate) fn choose(condition: Self, yes: Self, no: Self) -> Self {
        match condition {
            Self::Constant(0) => no,
            Self::Constant(_) => yes,
            _ => Self::If(Box::new([condition, yes, no])),
        }
    }

    /// The nodes directly within it.
    pub(crate) fn children(&self) -> Vec<&Self> {
        match self {
            Self::Constant(_) | Self::Get(_) | Self::Break | Self::Continue => Vec::new(),
            Self::Set(_, inner) | Self::Call(inner) | Self::Return(inner) => vec![inner],
            Self::Apply { operands, .. } => operands.iter().collect(),
            Self::If(nodes) | Self::List { operands: nodes, .. } => nodes.iter().collect(),
            Self::Block(nodes) | Self::LookUp(nodes) | Self::Offer { coordinates: nodes, .. } => {
                nodes.iter().collect()
            }
            Self::Loop(repeated) => {
                let head = match &repeated.over {
                    Over::Range(_, ends) => &ends[..],
                    Over::Items(_, items) => items,
                    Over::Divisors(_, node, _) | Over::While(node) | Over::DoWhile(node) => {
                        std::slice::from_ref(node)
                    }
                };
                head.iter().chain([&repeated.body]).collect()
            }
        }
    }

    pub(crate) fn not(self) -> Self {
        Self::choose(self, Self::Constant(0), Self::Constant(1))
    }
}
