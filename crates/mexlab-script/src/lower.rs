//! From Rhai's syntax tree to the typed tree, or else the first thing that only the interpreter can run.

use rhai::{ASTFlags, ASTNode, Dynamic, Expr, FlowControl, FnCallExpr, Ident, Position, Stmt};

use crate::arithmetic::{Op, SPELLINGS};
use crate::parse::{Parsed, line_of};
use crate::tree::{Loop, Node, Over, Program, Slot};
use crate::variable::{self, Variable};

/// The most nodes of a program. Inlining can make them grow exponentially.
const MAX_NODES: usize = 20_000;
/// The deepest nesting of calls.
const MAX_CALLS: usize = 16;

/// Something outside the common subset.
#[derive(Debug)]
pub(crate) struct Unsupported {
    pub(crate) line: u32,
    pub(crate) what: String,
}

type Result<T> = std::result::Result<T, Unsupported>;

fn unsupported<T>(position: Position, what: impl Into<String>) -> Result<T> {
    Err(Unsupported { line: line_of(position), what: what.into() })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Type {
    Integer,
    Boolean,
    /// No value, or one whose type depends on the path taken.
    Unusable,
    /// Control never comes out of it.
    Never,
}

impl Type {
    /// The type of a value that has one of two.
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Never, only) | (only, Self::Never) => only,
            _ if self == other => self,
            _ => Self::Unusable,
        }
    }
}

type Typed = (Node, Type);

const STATEMENT: Typed = (Node::NOTHING, Type::Unusable);

/// A function being inlined.
struct Frame {
    name: String,
    variables: Vec<(String, Slot, Type)>,
    /// The variables before this place cannot be assigned here: inside an expression, the order would be Rhai's own.
    frozen: usize,
    /// For each loop around this point, whether it has an exit.
    loops: Vec<bool>,
    returns: Type,
}

struct Lowering<'a> {
    parsed: &'a Parsed,
    /// The variables of a formula, which have the first slots. Rules have none.
    inputs: Option<&'a [Variable]>,
    /// The innermost is last.
    frames: Vec<Frame>,
    is_reassigned: Vec<bool>,
    splits: bool,
    nodes: usize,
}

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

/// Variables and functions.
impl Lowering<'_> {
    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("all code is in a function")
    }

    fn new_slot(&mut self) -> Slot {
        self.is_reassigned.push(false);
        self.is_reassigned.len() - 1
    }

    fn declare(&mut self, name: &Ident, kind: Type) -> Slot {
        let slot = self.new_slot();
        self.frame().variables.push((name.as_str().into(), slot, kind));
        slot
    }

    /// The place of the variable `name` in the innermost frame.
    fn find(&mut self, name: &str) -> Option<usize> {
        self.frame().variables.iter().rposition(|(known, ..)| known == name)
    }

    fn variable(&mut self, name: &str, position: Position) -> Result<Typed> {
        if let Some(place) = self.find(name) {
            let (_, slot, kind) = self.frame().variables[place];
            return Ok((Node::Get(slot), kind));
        }
        match self.parsed.constants.get(name).map(|value| (value.as_int(), value.as_bool())) {
            Some((Ok(value), _)) => Ok((Node::Constant(value), Type::Integer)),
            Some((_, Ok(value))) => Ok((Node::Constant(value.into()), Type::Boolean)),
            _ => unsupported(position, format!("{name}, which is no integer or Boolean")),
        }
    }

    /// The body of the user's function `name`, whose arguments are in these slots.
    fn inline(&mut self, name: &str, arguments: &[(Slot, Type)], position: Position) -> Result<Typed> {
        if self.frames.len() >= MAX_CALLS || self.frames.iter().any(|frame| frame.name == name) {
            return unsupported(position, "recursion");
        }
        let mut function = self.parsed.ast.clone_functions_only();
        function.retain_functions(|_, _, known, arity| known == name && arity == arguments.len());
        let names = function.iter_functions().flat_map(|function| function.params);
        let variables = names.zip(arguments).map(|(name, &(slot, kind))| (name.into(), slot, kind)).collect();
        let mut statements = Vec::new();
        function.walk(&mut |path| {
            if let [ASTNode::Stmt(statement)] = path {
                statements.push((*statement).clone());
            }
            true
        });
        self.frames.push(Frame {
            name: name.into(),
            variables,
            frozen: 0,
            loops: Vec::new(),
            returns: Type::Never,
        });
        let (body, kind) = self.block(&statements)?;
        let kind = kind.or(self.frame().returns);
        self.frames.pop();
        Ok((Node::Call(Box::new(body)), kind))
    }

    fn call_function(&mut self, call: &FnCallExpr, position: Position) -> Result<Typed> {
        let mut nodes = Vec::new();
        let mut arguments = Vec::new();
        for argument in &call.args {
            let (value, kind) = self.expression(argument)?;
            let slot = self.new_slot();
            nodes.push(Node::Set(slot, Box::new(value)));
            arguments.push((slot, kind));
        }
        let (body, kind) = self.inline(&call.name, &arguments, position)?;
        nodes.push(body);
        Ok((Node::Block(nodes), kind))
    }
}

/// Statements.
impl Lowering<'_> {
    fn block(&mut self, statements: &[Stmt]) -> Result<Typed> {
        let outer = self.frame().variables.len();
        let mut nodes = Vec::new();
        let mut last = Type::Unusable;
        for statement in statements {
            let (node, kind) = self.statement(statement)?;
            nodes.push(node);
            last = kind;
        }
        self.frame().variables.truncate(outer);
        Ok((Node::Block(nodes), last))
    }

    fn statement(&mut self, statement: &Stmt) -> Result<Typed> {
        let position = statement.position();
        match statement {
            Stmt::Noop(_) => Ok(STATEMENT),
            Stmt::Expr(expression) => match &**expression {
                Expr::Stmt(block) => self.block(block.statements()),
                expression => self.expression(expression),
            },
            Stmt::FnCall(call, _) => self.call(call, position),
            Stmt::Block(block) => self.block(block.statements()),
            Stmt::Var(declared, ..) => {
                let (value, kind) = self.expression(&declared.1)?;
                Ok((Node::Set(self.declare(&declared.0, kind), Box::new(value)), Type::Unusable))
            }
            Stmt::Assignment(parts) => {
                let operator = parts.0.get_op_assignment_info().map(|(.., operator)| operator);
                Ok((
                    self.assignment(&parts.1.lhs, operator, &parts.1.rhs, parts.0.position())?,
                    Type::Unusable,
                ))
            }
            Stmt::If(flow, _) => {
                let condition = self.of_type(&flow.expr, Type::Boolean)?;
                let (yes, yes_type) = self.block(flow.body.statements())?;
                let (no, no_type) = self.block(flow.branch.statements())?;
                Ok((Node::choose(condition, yes, no), yes_type.or(no_type)))
            }
            Stmt::For(parts, _) if parts.1.is_none() => self.for_loop(&parts.0, &parts.2, position),
            Stmt::While(flow, _) => {
                // `loop` is a `while` without a condition.
                let condition = if flow.expr.is_unit() {
                    Node::Constant(1)
                } else {
                    self.of_type(&flow.expr, Type::Boolean)?
                };
                self.repeat(Over::While(condition), flow, position)
            }
            Stmt::Do(flow, flags, _) => {
                let condition = self.of_type(&flow.expr, Type::Boolean)?;
                let goes_on = if flags.contains(ASTFlags::NEGATED) { condition.not() } else { condition };
                self.repeat(Over::DoWhile(goes_on), flow, position)
            }
            Stmt::BreakLoop(None, flags, _) => match self.frame().loops.last_mut() {
                Some(has_exit) if flags.contains(ASTFlags::BREAK) => {
                    *has_exit = true;
                    Ok((Node::Break, Type::Never))
                }
                Some(_) => Ok((Node::Continue, Type::Never)),
                None => unsupported(position, "a break or a continue inside an expression"),
            },
            Stmt::Return(value, flags, _) if !flags.contains(ASTFlags::BREAK) => {
                let (value, kind) = value.as_deref().map_or(Ok(STATEMENT), |value| self.expression(value))?;
                let frame = self.frame();
                frame.returns = frame.returns.or(kind);
                frame.loops.fill(true);
                Ok((Node::Return(Box::new(value)), Type::Never))
            }
            Stmt::Switch(..) => unsupported(position, "switch"),
            _ => unsupported(position, "this kind of statement"),
        }
    }

    fn assignment(
        &mut self,
        target: &Expr,
        operator: Option<&str>,
        value: &Expr,
        position: Position,
    ) -> Result<Node> {
        let place = if let Expr::Variable(variable, ..) = target { self.find(&variable.1) } else { None };
        let Some(place) = place.filter(|&place| place >= self.frame().frozen) else {
            return unsupported(position, "an assignment to an item, or inside an expression");
        };
        let (_, slot, kind) = self.frame().variables[place];
        self.is_reassigned[slot] = true;
        let value = self.expression(value)?;
        let (value, new_kind) = match operator {
            Some(operator) => operation(operator, vec![(Node::Get(slot), kind), value], position)?,
            None => value,
        };
        if new_kind != kind {
            return unsupported(position, "a variable that changes its type");
        }
        Ok(Node::Set(slot, Box::new(value)))
    }

    fn for_loop(&mut self, variable: &Ident, flow: &FlowControl, position: Position) -> Result<Typed> {
        let slot = self.new_slot();
        let over = match &flow.expr {
            Expr::FnCall(call, _) if call.name == "..=" => Over::Range(
                slot,
                [self.of_type(&call.args[0], Type::Integer)?, self.of_type(&call.args[1], Type::Integer)?],
            ),
            Expr::FnCall(call, at)
                if call.name == "divisors"
                    && call.args.len() == 1
                    && !self.parsed.has_function("divisors", 1) =>
            {
                Over::Divisors(slot, self.of_type(&call.args[0], Type::Integer)?, line_of(*at))
            }
            list => Over::Items(slot, self.items(list)?),
        };
        self.frame().variables.push((variable.as_str().into(), slot, Type::Integer));
        let lowered = self.repeat(over, flow, position);
        self.frame().variables.pop();
        lowered
    }

    fn repeat(&mut self, over: Over, flow: &FlowControl, position: Position) -> Result<Typed> {
        self.frame().loops.push(false);
        let (body, _) = self.block(flow.body.statements())?;
        let has_exit = self.frame().loops.pop() == Some(true);
        if matches!(over, Over::Range(_, [Node::Constant(first), Node::Constant(last)]) if first > last) {
            return Ok(STATEMENT);
        }
        Ok((Node::Loop(Box::new(Loop { over, body, line: line_of(position), has_exit })), Type::Unusable))
    }
}

/// An operator, or one of the helpers, on values that are lowered already.
fn operation(name: &str, operands: Vec<Typed>, position: Position) -> Result<Typed> {
    let line = line_of(position);
    let all_are = |wanted| operands.iter().all(|&(_, kind)| kind == wanted);
    let spelling =
        SPELLINGS.iter().find(|spelling| spelling.name == name && spelling.arity == operands.len());
    let (op, kind) = match spelling {
        None if name == "!" && all_are(Type::Boolean) => (Op::Equal, Type::Boolean),
        None if name == "+" && all_are(Type::Integer) => (Op::Add, Type::Integer),
        Some(spelling) if all_are(Type::Integer) => {
            (spelling.op, if spelling.is_test { Type::Boolean } else { Type::Integer })
        }
        Some(spelling) if all_are(Type::Boolean) && ["==", "!=", "&", "|", "^"].contains(&name) => {
            (spelling.op, Type::Boolean)
        }
        Some(_) => return unsupported(position, format!("{name} on these types")),
        None => return unsupported(position, format!("the function {name}")),
    };
    let mut nodes = operands.into_iter().map(|(node, _)| node);
    let [a, b] = [(); 2].map(|()| nodes.next().unwrap_or(Node::NOTHING));
    Ok((if name == "!" { a.not() } else { Node::apply(op, a, b, line) }, kind))
}

/// Expressions.
impl Lowering<'_> {
    fn of_type(&mut self, expression: &Expr, wanted: Type) -> Result<Node> {
        match self.expression(expression)? {
            (node, kind) if kind == wanted => Ok(node),
            _ => unsupported(expression.start_position(), "a value of an unexpected type"),
        }
    }

    fn expression(&mut self, expression: &Expr) -> Result<Typed> {
        let position = expression.position();
        self.nodes += 1;
        if self.nodes > MAX_NODES {
            return unsupported(position, "more code than the compiler takes");
        }
        match expression {
            &Expr::IntegerConstant(value, _) => Ok((Node::Constant(value), Type::Integer)),
            &Expr::BoolConstant(value, _) => Ok((Node::Constant(value.into()), Type::Boolean)),
            Expr::Variable(variable, ..) => self.variable(&variable.1, position),
            Expr::FnCall(call, _) => self.call(call, position),
            Expr::And(terms, _) => {
                self.chain(terms, |term, rest| Node::choose(term, rest, Node::Constant(0)))
            }
            Expr::Or(terms, _) => self.chain(terms, |term, rest| Node::choose(term, Node::Constant(1), rest)),
            Expr::Stmt(block) => self.inner_block(block.statements()),
            Expr::Dot(parts, ..) => match &parts.rhs {
                Expr::MethodCall(call, at) if !self.parsed.has_function(&call.name, call.args.len()) => {
                    let operands =
                        [&parts.lhs].into_iter().chain(&call.args).map(|operand| self.expression(operand));
                    operation(&call.name, operands.collect::<Result<_>>()?, *at)
                }
                _ => unsupported(position, "a method or a property"),
            },
            Expr::Array(..) | Expr::Index(..) => unsupported(position, "a list"),
            _ => unsupported(position, "a value that is no integer or Boolean"),
        }
    }

    /// Statements inside an expression.
    fn inner_block(&mut self, statements: &[Stmt]) -> Result<Typed> {
        let frame = self.frame();
        let frozen = std::mem::replace(&mut frame.frozen, frame.variables.len());
        let loops = std::mem::take(&mut frame.loops);
        let returns = std::mem::replace(&mut frame.returns, Type::Never);
        let lowered = self.block(statements)?;
        let frame = self.frame();
        if frame.returns != Type::Never {
            return unsupported(statements[0].position(), "a return inside an expression");
        }
        frame.frozen = frozen;
        frame.loops = loops;
        frame.returns = returns;
        Ok(lowered)
    }

    fn chain(&mut self, terms: &[Expr], join: fn(Node, Node) -> Node) -> Result<Typed> {
        let terms: Vec<_> =
            terms.iter().map(|term| self.of_type(term, Type::Boolean)).collect::<Result<_>>()?;
        Ok((
            terms.into_iter().rev().reduce(|rest, term| join(term, rest)).unwrap_or(Node::NOTHING),
            Type::Boolean,
        ))
    }

    /// The integers of a list that is written out, or is a top-level constant.
    fn items(&mut self, list: &Expr) -> Result<Vec<Node>> {
        let constant = match list {
            Expr::Array(items, _) => {
                return items.iter().map(|item| self.of_type(item, Type::Integer)).collect();
            }
            Expr::Variable(variable, ..) if self.find(&variable.1).is_none() => {
                self.parsed.constants.get(variable.1.as_str())
            }
            _ => None,
        };
        let items =
            constant.and_then(|list| list.as_array_ref().ok()).filter(|items| items.len() <= MAX_NODES);
        match items.map(|items| items.iter().map(Dynamic::as_int).collect::<std::result::Result<Vec<_>, _>>())
        {
            Some(Ok(items)) => Ok(items.into_iter().map(Node::Constant).collect()),
            _ => unsupported(list.start_position(), "a list that is computed"),
        }
    }

    fn call(&mut self, call: &FnCallExpr, position: Position) -> Result<Typed> {
        if call.capture_parent_scope {
            return unsupported(position, "a call that shares its caller's variables");
        }
        match (call.name.as_str(), &call.args[..]) {
            (name, arguments) if self.parsed.has_function(name, arguments.len()) => {
                self.call_function(call, position)
            }
            (
                "==" | "!=",
                [input, constant @ (Expr::StringConstant(..) | Expr::Unit(_))]
                | [constant @ (Expr::StringConstant(..) | Expr::Unit(_)), input],
            ) => {
                let Some(is_equal) = self.equals(input, constant) else {
                    return unsupported(position, "a text");
                };
                Ok((if call.name == "==" { is_equal } else { is_equal.not() }, Type::Boolean))
            }
            ("G", position) if self.inputs.is_some() => Ok((
                Node::LookUp(position.iter().map(|x| self.of_type(x, Type::Integer)).collect::<Result<_>>()?),
                Type::Integer,
            )),
            ("to" | "split", _) if self.inputs.is_some() => unsupported(position, "an option"),
            ("to", coordinates) => {
                let coordinates =
                    coordinates.iter().map(|x| self.of_type(x, Type::Integer)).collect::<Result<_>>()?;
                Ok((Node::Offer { coordinates, line: line_of(position) }, Type::Unusable))
            }
            ("split", parts) => self.split(parts, position),
            ("contains", [set, item]) => self.membership(set, item, position),
            (name, operands) => operation(
                name,
                operands.iter().map(|operand| self.expression(operand)).collect::<Result<_>>()?,
                position,
            ),
        }
    }

    /// Whether an input of a formula is null, or is a text among its choices.
    fn equals(&mut self, input: &Expr, constant: &Expr) -> Option<Node> {
        let Expr::Variable(variable, ..) = input else { return None };
        let place = self.find(&variable.1)?;
        let slot = self.frame().variables[place].1;
        match (self.inputs?.get(slot)?.kind, constant) {
            (variable::Type::Text(choices), Expr::StringConstant(text, _)) => {
                let code = choices.iter().position(|choice| choice == text)?;
                Some(Node::apply(Op::Equal, Node::Get(slot), Node::Constant(code as i64), 0))
            }
            (_, constant) => constant.is_unit().then_some(Node::Constant(0)),
        }
    }

    fn split(&mut self, parts: &[Expr], position: Position) -> Result<Typed> {
        let size = self.parsed.coordinates.len();
        let mut coordinates = Vec::new();
        for part in parts {
            match part {
                // Their lengths have been checked.
                Expr::Array(..) => coordinates.extend(self.items(part)?),
                _ if size == 1 => coordinates.push(self.of_type(part, Type::Integer)?),
                _ => return unsupported(position, "a part that is not written out as a list"),
            }
        }
        self.splits |= coordinates.len() != size;
        Ok((Node::Offer { coordinates, line: line_of(position) }, Type::Unusable))
    }

    /// `item in set`, for a range or a list. As in Rhai, the set is worked out first.
    fn membership(&mut self, set: &Expr, item: &Expr, position: Position) -> Result<Typed> {
        let range =
            if let Expr::FnCall(call, _) = set { (call.name == "..=").then_some(&call.args) } else { None };
        let mut values = match range {
            Some(ends) => ends.iter().map(|end| self.of_type(end, Type::Integer)).collect::<Result<_>>()?,
            None => self.items(set)?,
        };
        values.push(self.of_type(item, Type::Integer)?);
        let slots: Vec<_> = values.iter().map(|_| self.new_slot()).collect();
        let mut nodes: Vec<_> =
            slots.iter().zip(values).map(|(&slot, value)| Node::Set(slot, Box::new(value))).collect();
        let line = line_of(position);
        let (item, members) = (slots[slots.len() - 1], &slots[..slots.len() - 1]);
        let compare = |op, member: Slot| Node::apply(op, Node::Get(item), Node::Get(member), line);
        nodes.push(match range {
            Some(_) => {
                Node::apply(Op::And, compare(Op::AtLeast, members[0]), compare(Op::AtMost, members[1]), line)
            }
            None if members.len() > 100 => return unsupported(position, "a search of a long list"),
            None => members.iter().fold(Node::Constant(0), |any, &member| {
                Node::apply(Op::Or, any, compare(Op::Equal, member), line)
            }),
        });
        Ok((Node::Block(nodes), Type::Boolean))
    }
}
