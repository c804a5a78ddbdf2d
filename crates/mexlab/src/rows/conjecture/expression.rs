//! Reading a conjecture, and trying it on a subject.

use std::sync::Arc;

use mexlab_core::{Error, Result};
use mexlab_mum::Algebra;
use mexlab_script::{Formula, LookUp, Truth, Type, Variable};
use rhai::{Dynamic, Engine, EvalAltResult, Scope};

use super::functions::{MAX_OPERATIONS, engine};
use super::subject::{Subject, Value};

/// A value as the interpreter sees it. Null is Rhai's `()`.
fn dynamic(value: Value) -> Option<Dynamic> {
    let integer = |value| i64::try_from(value).ok().map(Dynamic::from);
    Some(match value {
        Value::Null => Dynamic::UNIT,
        Value::Integer(value) => integer(value)?,
        Value::Boolean(value) => value.into(),
        Value::Text(text) => (*text).into(),
        Value::List(items) => Dynamic::from_array(items.into_iter().map(integer).collect::<Option<_>>()?),
    })
}

/// A value as compiled code sees it, if that can.
#[inline]
fn code(value: &Value, kind: Type) -> Option<u64> {
    match (value, kind) {
        (&Value::Integer(value), _) => Some(value),
        (&Value::Boolean(value), _) => Some(value.into()),
        (Value::Text(text), Type::Text(choices)) => {
            choices.iter().position(|choice| choice == text).map(|place| place as u64)
        }
        _ => None,
    }
}

pub(crate) struct Conjecture {
    formula: Arc<Formula>,
    /// The formula without its conclusion, for as long as no subject has needed that.
    unmet: Option<Arc<Formula>>,
    algebra: Option<Algebra>,
    values: Arc<LookUp>,
    /// It is made when it is first needed.
    engine: Option<Engine>,
    codes: Vec<u64>,
}

impl Conjecture {
    /// Reads `text`, which may use `variables`, and `G` with so many `coordinates`.
    pub(crate) fn new(text: &str, variables: &[Variable], coordinates: usize) -> Result<Self> {
        let formula = Arc::new(Formula::new(text, variables, coordinates)?);
        let unmet = formula.without_conclusion().map(Arc::new);
        Ok(Self { formula, unmet, algebra: None, values: Arc::default(), engine: None, codes: Vec::new() })
    }

    /// A copy to try on subjects, with the functions of their `algebra`.
    pub(crate) fn start(&self, algebra: Option<&Algebra>) -> Self {
        let Self { formula, unmet, values, .. } = self;
        Self {
            formula: formula.clone(),
            unmet: unmet.clone(),
            algebra: algebra.cloned(),
            values: values.clone(),
            engine: None,
            codes: Vec::new(),
        }
    }

    /// Gives `G` its values.
    pub(crate) fn provide(&mut self, values: &Arc<LookUp>) {
        self.values = values.clone();
        self.engine = None;
    }

    pub(crate) fn formula(&self) -> &Formula {
        &self.formula
    }

    /// Whether release cc82f52 may have had another verdict on it, or have kept its doubts to itself.
    pub(crate) fn is_revised(&self) -> bool {
        self.formula.may_divide_negative() || self.formula.looks_up() || self.unmet.is_some()
    }

    /// Whether it is an implication whose premise no subject has met.
    pub(crate) fn is_vacuous(&self) -> bool {
        self.unmet.is_some()
    }

    /// Whether it holds of `subject`. That is not known if it asks for a value that there is not.
    #[inline]
    pub(crate) fn holds(&mut self, subject: &impl Subject) -> Result<Option<bool>> {
        let holds = match run(&self.formula, subject, &mut self.codes, &self.values) {
            Truth::Unknown => self.interpret(&self.formula.clone(), subject)?,
            truth => (truth != Truth::Skipped).then_some(truth == Truth::True),
        };
        if let (Some(unmet), Some(_)) = (&self.unmet, holds) {
            let is_met = match run(unmet, subject, &mut self.codes, &self.values) {
                Truth::Unknown => self.interpret(&unmet.clone(), subject) != Ok(Some(true)),
                truth => truth != Truth::True,
            };
            self.unmet.take_if(|_| is_met);
        }
        Ok(holds)
    }

    #[inline(never)]
    pub(super) fn interpret(&mut self, formula: &Formula, subject: &impl Subject) -> Result<Option<bool>> {
        let failure =
            |cause: String| Error::Input(format!("the expression fails at {}: {cause}", subject.label()));
        let mut scope = Scope::new();
        for (place, variable) in &formula.used {
            let value = subject.value(*place);
            debug_assert!(value.fits(variable.kind), "{} has another type", variable.name);
            let value = dynamic(value)
                .ok_or_else(|| failure(format!("{} overflows 64 bits with a sign", variable.name)))?;
            scope.push_dynamic(variable.name.as_str(), value);
        }
        let engine = self.engine.get_or_insert_with(|| engine(self.algebra.as_ref(), &self.values));
        match engine.eval_ast_with_scope::<Dynamic>(&mut scope, formula.program()) {
            Ok(result) => result
                .as_bool()
                .map(Some)
                .map_err(|kind| failure(format!("it must be true or false, but is of type {kind}"))),
            Err(error) => match error.unwrap_inner() {
                EvalAltResult::ErrorTerminated(token, _) if token.is_unit() => Ok(None),
                EvalAltResult::ErrorTerminated(..) => {
                    Err(failure("its functions call each other too deeply".into()))
                }
                EvalAltResult::ErrorTooManyOperations(_) => {
                    Err(failure(format!("it never ends, or takes over {MAX_OPERATIONS} operations")))
                }
                _ => Err(failure(error.to_string())),
            },
        }
    }

    /// Whether it mentions one of `names`.
    pub(crate) fn uses(&self, names: &[&str]) -> bool {
        self.formula.used.iter().any(|(_, variable)| names.contains(&&*variable.name))
    }
}

/// What compiled code finds. `codes` is only room to work in.
#[inline]
pub(super) fn run(formula: &Formula, subject: &impl Subject, codes: &mut Vec<u64>, values: &LookUp) -> Truth {
    if !formula.is_compiled() {
        return Truth::Unknown;
    }
    codes.resize(formula.used.len(), 0);
    for ((place, variable), slot) in formula.used.iter().zip(&mut *codes) {
        let Some(code) = code(&subject.value(*place), variable.kind) else { return Truth::Unknown };
        *slot = code;
    }
    formula.run(codes, values)
}
