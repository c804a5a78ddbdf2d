//! Reading a rule file, and the checks that need no position.

use std::collections::BTreeMap;

use mexlab_core::{Error, Result, bad_input};
use rhai::{AST, ASTFlags, ASTNode, Dynamic, Expr, FnCallExpr, Position, Scope, Stmt};

use crate::check::{self, Objection, Purpose, walk};
use crate::helpers::{LEGAL, cause_of, engine};
use crate::shape::Shape;
/// The steps that a constant may take.
const CONSTANT_STEPS: u64 = 10_000_000;

/// A rule file that has passed the checks.
pub(crate) struct Parsed {
    /// What messages call it.
    pub(crate) name: String,
    pub(crate) text: String,
    pub(crate) ast: AST,
    pub(crate) shape: Shape,
    pub(crate) coordinates: Vec<String>,
    /// The parameters, and the other top-level constants.
    pub(crate) constants: BTreeMap<String, Dynamic>,
}

pub(crate) fn line_of(position: Position) -> u32 {
    position.line().unwrap_or(0) as u32
}

/// Whether `name` is in capitals, as a parameter is.
pub(crate) fn is_parameter(name: &str) -> bool {
    !name.contains(char::is_lowercase)
}

fn refusal(name: &str, position: Position, cause: impl std::fmt::Display) -> Error {
    let column = position.position().map_or_else(String::new, |column| format!(", position {column}"));
    Error::Input(format!("{name}, line {}{column}: {cause}", line_of(position).max(1)))
}

pub(crate) fn objection(name: &str, Objection { position, cause, is_syntax }: Objection) -> Error {
    refusal(name, position, if is_syntax { format!("syntax error: {cause}") } else { cause })
}

impl Parsed {
    pub(crate) fn new(name: &str, text: &str, parameters: &[(&str, i64)]) -> Result<Self> {
        let ast = check::read(text, Purpose::Rules).map_err(|found| objection(name, found))?;
        let (shape, coordinates) = Shape::of(name, &ast)?;
        let mut parsed = Self {
            name: name.into(),
            text: text.into(),
            shape,
            coordinates,
            ast,
            constants: parameters.iter().map(|&(name, value)| (name.into(), value.into())).collect(),
        };
        if parsed.constants.len() < parameters.len() {
            bad_input!("{name}: a parameter is given twice");
        }
        let is_misfit = |function: rhai::ScriptFnMetadata| {
            function.name == LEGAL && function.params.len() != parsed.arity()
        };
        if !shape.is_list()
            && shape != Shape::Numbers
            && parsed.ast.iter_functions().any(|function| function.name == LEGAL)
        {
            bad_input!("{name}: a game on a board has no {LEGAL}; leave out the moves that are not allowed");
        }
        if parsed.ast.iter_functions().any(is_misfit) {
            bad_input!(
                "{name}: {LEGAL} must take a position, as moves does: ({})",
                parsed.coordinates.join(", ")
            );
        }
        parsed.check_names()?;
        parsed.evaluate_constants()?;
        parsed.check_options()?;
        Ok(parsed)
    }

    fn refusal(&self, position: Position, cause: impl std::fmt::Display) -> Error {
        refusal(&self.name, position, cause)
    }

    pub(crate) fn has_function(&self, name: &str, arity: usize) -> bool {
        self.ast.iter_functions().any(|function| function.name == name && function.params.len() == arity)
    }

    /// That of `moves`.
    fn arity(&self) -> usize {
        if self.shape.is_list() { 1 } else { self.coordinates.len() }
    }

    pub(crate) fn has_illegal(&self) -> bool {
        self.has_function(LEGAL, self.arity())
    }

    /// The top-level constants, in order.
    fn declarations(&self) -> Result<Vec<(&str, &Expr)>> {
        let declarations = self.ast.statements().iter().filter(|statement| !statement.is_noop());
        declarations
            .map(|statement| match statement {
                Stmt::Var(declared, flags, _) if flags.contains(ASTFlags::CONSTANT) => {
                    Ok((declared.0.as_str(), &declared.1))
                }
                _ => {
                    Err(self.refusal(statement.position(), "only const and fn may stand outside a function"))
                }
            })
            .collect()
    }

    /// Each name that no function declares must be a constant or a given parameter, and each given one be used.
    fn check_names(&self) -> Result<()> {
        let mut known: Vec<_> = self.declarations()?.into_iter().map(|(name, _)| name.to_owned()).collect();
        let mut free = Vec::new();
        walk(&self.ast, |node| {
            if let ASTNode::Expr(Expr::Variable(variable, None, position)) = node
                && variable.0.is_none()
            {
                free.push((*position, variable.1.to_string()));
            }
        });
        free.retain(|(_, name)| {
            !known.contains(name) && !self.ast.iter_functions().any(|function| function.name == name)
        });
        free.sort();
        known.extend(free.iter().map(|(_, name)| name.clone()));
        known.retain(|name| is_parameter(name));
        known.sort();
        known.dedup();
        if let Some(unused) = self.constants.keys().find(|&given| !known.contains(given)) {
            let all =
                if known.is_empty() { "it has none".into() } else { format!("it has {}", known.join(", ")) };
            bad_input!("{} has no parameter {unused}; {all}", self.name);
        }
        match free.into_iter().find(|(_, name)| !self.constants.contains_key(name)) {
            Some((position, name)) if is_parameter(&name) => Err(self.refusal(
                position,
                format!("the parameter {name} has no value; add ({name}=2) after the game, or const {name} = 2; to its rules"),
            )),
            Some((position, name)) => Err(self.refusal(position, format!("'{name}' is not defined; a parameter is in capitals"))),
            None => Ok(()),
        }
    }

    /// Works out each top-level constant that no parameter overrides.
    fn evaluate_constants(&mut self) -> Result<()> {
        let given = self.constants.clone();
        let mut constants = given.clone();
        for (name, expression) in self.declarations()? {
            let value = match (given.get(name), expression.get_literal_value(None)) {
                (Some(value), _) => value.clone(),
                (_, Some(literal)) => literal,
                _ => self.evaluate(expression, &constants)?,
            };
            constants.insert(name.into(), value);
        }
        self.constants = constants;
        Ok(())
    }

    fn evaluate(&self, expression: &Expr, constants: &BTreeMap<String, Dynamic>) -> Result<Dynamic> {
        let mut engine = engine();
        engine.set_max_operations(CONSTANT_STEPS);
        provide(&mut engine, constants.clone());
        let program = AST::new([Stmt::Expr(expression.clone().into())], self.ast.shared_lib().clone());
        engine
            .eval_ast_with_scope(&mut Scope::new(), &program)
            .map_err(|error| self.refusal(expression.start_position(), cause_of(&error)))
    }

    /// Refuses an option that visibly has the wrong number of coordinates.
    fn check_options(&self) -> Result<()> {
        let mut wrong = Vec::new();
        walk(&self.ast, |node| {
            if let ASTNode::Stmt(Stmt::FnCall(call, position)) | ASTNode::Expr(Expr::FnCall(call, position)) =
                node
            {
                wrong.extend(self.wrong_size(call).map(|size| (*position, size)));
            }
        });
        wrong
            .into_iter()
            .min()
            .map_or(Ok(()), |(position, size)| Err(self.refusal(position, self.size_message(size))))
    }

    fn wrong_size(&self, call: &FnCallExpr) -> Option<usize> {
        let size_of = |part: &Expr| match part {
            // With one coordinate, a list is any number of parts.
            Expr::Array(items, _) if self.coordinates.len() > 1 || call.args.len() > 1 => Some(items.len()),
            Expr::IntegerConstant(..) => Some(1),
            _ => None,
        };
        let sizes = match call.name.as_str() {
            _ if self.shape != Shape::Numbers || self.has_function(&call.name, call.args.len()) => Vec::new(),
            "to" => vec![call.args.len()],
            "split" => call.args.iter().filter_map(size_of).collect(),
            _ => Vec::new(),
        };
        sizes.into_iter().find(|&size| size != self.coordinates.len())
    }

    pub(crate) fn size_message(&self, size: usize) -> String {
        let names = self.coordinates.join(", ");
        format!(
            "an option has a wrong number of coordinates: {size}, where a position has {} ({names})",
            self.coordinates.len()
        )
    }
}

/// Rhai's functions see no top-level constants, so the engine supplies them where no variable has their name.
pub(crate) fn provide(engine: &mut rhai::Engine, constants: BTreeMap<String, Dynamic>) {
    #[allow(deprecated, reason = "the mark only says that this API may change")]
    engine.on_var(move |name, _, context| {
        Ok(constants.get(name).filter(|_| !context.scope().contains(name)).cloned())
    });
}
