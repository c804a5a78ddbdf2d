//! From Rhai's syntax tree to the typed tree, or else the first thing that only the interpreter can run.

mod expressions;
mod operation;
mod state;
mod statements;

use rhai::Position;

pub(crate) use self::state::Unsupported;
use self::state::{Frame, Lowering, Result, Type, unsupported};
use crate::parse::Parsed;
use crate::tree::{Node, Program, Slot};
use crate::variable::{self, Variable};

pub(crate) fn lower(parsed: &Parsed) -> Result<Program> {
    let mut lowering = Lowering {
        parsed,
        inputs: None,
        frames: Vec::new(),
        is_reassigned: Vec::new(),
        splits: false,
        nodes: 0,
    };
    let coordinates: Vec<_> =
        parsed.coordinates.iter().map(|_| (lowering.new_slot(), Type::Integer)).collect();
    let (body, _) = lowering.inline("moves", &coordinates, Position::NONE)?;
    let Lowering { is_reassigned, splits, .. } = lowering;
    Ok(Program { body, coordinates: coordinates.len(), is_reassigned, splits })
}

/// A formula, whose `inputs` are never null where compiled code runs.
pub(crate) fn lower_formula(parsed: &Parsed, inputs: &[Variable]) -> Result<Program> {
    let variable = |(slot, input): (Slot, &Variable)| {
        let kind = match input.kind {
            variable::Type::Integer => Type::Integer,
            variable::Type::Boolean => Type::Boolean,
            variable::Type::Text(_) | variable::Type::List => Type::Unusable,
        };
        (input.name.clone(), slot, kind)
    };
    let variables = inputs.iter().enumerate().map(variable).collect();
    let frame = Frame {
        name: String::new(),
        variables,
        frozen: inputs.len(),
        loops: Vec::new(),
        returns: Type::Never,
    };
    let is_reassigned = vec![false; inputs.len()];
    let mut lowering = Lowering {
        parsed,
        inputs: Some(inputs),
        frames: vec![frame],
        is_reassigned,
        splits: false,
        nodes: 0,
    };
    let (body, kind) = lowering.block(parsed.ast.statements())?;
    if kind.or(lowering.frame().returns) != Type::Boolean {
        return unsupported(Position::NONE, "a result that is no Boolean");
    }
    Ok(Program {
        body: Node::Call(Box::new(body)),
        coordinates: inputs.len(),
        is_reassigned: lowering.is_reassigned,
        splits: false,
    })
}
