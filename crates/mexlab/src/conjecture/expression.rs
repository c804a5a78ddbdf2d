//! Reading a conjecture, and trying it on a subject.

use mexlab_core::{Error, Result};
use mexlab_mum::Algebra;
use rhai::{AST, Dynamic, Engine, EvalAltResult, Scope};

use super::functions::{MAX_OPERATIONS, engine};
use super::subject::{Subject, Value, Variable};
use crate::show::join;

/// A value as a conjecture sees it. Null is Rhai's `()`.
fn dynamic(value: Value) -> Dynamic {
    let integer = |value| i64::try_from(value).expect("the limits of a search keep values below 2^63").into();
    match value {
        Value::Null => Dynamic::UNIT,
        Value::Integer(value) => integer(value),
        Value::Boolean(value) => value.into(),
        Value::Text(text) => (*text).into(),
        Value::List(items) => Dynamic::from_array(items.into_iter().map(integer).collect()),
    }
}

pub(crate) struct Conjecture {
    engine: Engine,
    program: AST,
    scope: Scope<'static>,
    /// The variables that the text mentions, with their places among all.
    used: Vec<(usize, Variable)>,
}

impl Conjecture {
    /// Reads `text`, which may use `variables`, and the functions of `algebra`.
    pub(crate) fn new(text: &str, variables: Vec<Variable>, algebra: Option<&Algebra>) -> Result<Self> {
        let names = join(variables.iter().map(|variable| &variable.name), ", ");
        let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let used: Vec<_> = variables
            .into_iter()
            .enumerate()
            .filter(|(_, variable)| words.contains(&&*variable.name))
            .collect();
        let mut scope = Scope::new();
        for (_, variable) in &used {
            scope.push(&variable.name, ());
        }
        scope.push_constant("null", ());
        let engine = engine(algebra);
        let program = engine.compile_with_scope(&scope, text).map_err(|error| {
            Error::Input(format!(
                "the expression does not parse: {error}. It may use {names}, and text goes in double quotes"
            ))
        })?;
        Ok(Self { engine, program, scope, used })
    }

    /// Whether it holds of `subject`.
    pub(crate) fn holds(&mut self, subject: &impl Subject) -> Result<bool> {
        self.scope.clear();
        for (place, variable) in &self.used {
            let value = subject.value(*place);
            debug_assert!(value.fits(variable.kind), "{} has another type", variable.name);
            self.scope.push_dynamic(variable.name.as_str(), dynamic(value));
        }
        self.scope.push_constant("null", ());
        let holds = match self.engine.eval_ast_with_scope::<Dynamic>(&mut self.scope, &self.program) {
            Ok(result) => {
                result.as_bool().map_err(|kind| format!("it must be true or false, but is of type {kind}"))
            }
            Err(error) if matches!(error.unwrap_inner(), EvalAltResult::ErrorTooManyOperations(_)) => {
                Err(format!("it never ends, or takes over {MAX_OPERATIONS} operations"))
            }
            Err(error) => Err(error.to_string()),
        };
        holds.map_err(|cause| Error::Input(format!("the expression fails at {}: {cause}", subject.label())))
    }

    /// Whether it mentions one of `names`.
    pub(crate) fn uses(&self, names: &[&str]) -> bool {
        self.used.iter().any(|(_, variable)| names.contains(&&*variable.name))
    }
}
