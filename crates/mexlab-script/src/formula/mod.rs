//! An expression that is true or false of some variables: checked, and compiled as rules are.

mod check;

use mexlab_core::{Error, Result};
use rhai::{AST, Engine, Expr, OptimizationLevel, Scope, Stmt, Token};

use crate::helpers::{engine, refuse_mixed_comparisons};
use crate::lower::lower_formula;
use crate::native::{Testing, Truth};
use crate::parse::Parsed;
use crate::variable::{Values, Variable};

/// A checked expression.
pub struct Formula {
    parsed: Parsed,
    /// The variables that it mentions, with their places among all.
    pub used: Vec<(usize, Variable)>,
    /// What it says, but may not mean.
    pub warnings: Vec<String>,
    code: Option<Testing>,
}

/// The words of `text`.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|symbol: char| !symbol.is_alphanumeric() && symbol != '_')
}

impl Formula {
    /// Reads `text`, which may use `variables`, and `G` with `coordinates` arguments if there are any.
    pub fn new(text: &str, variables: &[Variable], coordinates: usize) -> Result<Self> {
        let is_used = |(_, variable): &(usize, Variable)| words(text).any(|word| word == variable.name);
        let used: Vec<_> = variables.iter().cloned().enumerate().filter(is_used).collect();
        let mut scope = Scope::new();
        for (_, variable) in &used {
            scope.push(&variable.name, ());
        }
        let ast = Self::engine().compile_with_scope(&scope, text).map_err(|error| {
            let names: Vec<_> = variables.iter().map(|variable| &*variable.name).collect();
            let names = names.join(", ");
            Error::Input(format!(
                "the expression does not parse: {error}. It may use {names}, and text goes in double quotes"
            ))
        })?;
        let inputs: Vec<_> = used.iter().map(|(_, variable)| variable.clone()).collect();
        let warnings = check::check(&ast, text, &inputs, coordinates)?;
        let parsed = Parsed {
            name: String::new(),
            text: text.into(),
            ast,
            coordinates: Vec::new(),
            constants: Default::default(),
        };
        let code = lower_formula(&parsed, &inputs).ok().and_then(|program| Testing::new(&program));
        Ok(Self { parsed, used, warnings, code })
    }

    /// An interpreter for formulas, which runs what cannot be compiled, and names each fault.
    pub fn engine() -> Engine {
        let mut engine = engine();
        engine
            .set_optimization_level(OptimizationLevel::None)
            .set_strict_variables(true)
            .set_max_call_levels(16);
        refuse_mixed_comparisons(&mut engine);
        #[allow(deprecated, reason = "the mark only says that this API may change")]
        engine.on_parse_token(|token, _, _| match token {
            Token::Reserved(word) if *word == "null" => Token::Unit,
            token => token,
        });
        engine
    }

    /// Its syntax tree, for the interpreter.
    pub fn program(&self) -> &AST {
        &self.parsed.ast
    }

    /// Whether it calls `G`.
    pub fn looks_up(&self) -> bool {
        words(&self.parsed.text).any(|word| word == "G")
    }

    /// Whether [`run`](Self::run) can ever tell.
    pub fn is_compiled(&self) -> bool {
        self.code.is_some()
    }

    /// Its truth, given a code for each used variable: an integer itself, a Boolean as 0 or 1, and a text as its
    /// place among the variable's choices.
    #[inline]
    pub fn run(&self, codes: &[u64], values: &Values) -> Truth {
        self.code.as_ref().map_or(Truth::Unknown, |code| code.run(codes, values))
    }

    /// If it is an implication, written `!A || B`, the text `!A`.
    pub fn negated_premise(&self) -> Option<&str> {
        let [Stmt::Expr(expression)] = self.parsed.ast.statements() else { return None };
        let Expr::Or(terms, _) = &**expression else { return None };
        let is_negation = |term: &&Expr| matches!(term, Expr::FnCall(call, _) if call.name == "!");
        let count = terms[..terms.len() - 1].iter().take_while(is_negation).count();
        let text = &self.parsed.text;
        // The text before an `||` parses only where that stands outside all brackets and quotes.
        let parser = crate::helpers::parser();
        let starts = text.match_indices("||").map(|(at, _)| &text[..at]);
        starts.filter(|start| parser.compile(start.replace("null", "()")).is_ok()).nth(count.checked_sub(1)?)
    }
}
