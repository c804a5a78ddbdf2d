//! The faults of a formula that show before it is tried. Rhai finds values of different types unequal, and says
//! nothing, so a false conjecture could hold.

use mexlab_core::{Result, bad_input};
use rhai::{AST, ASTNode, Expr, FnCallExpr, Stmt};

use crate::arithmetic::SPELLINGS;
use crate::parse::walk;
use crate::variable::{Type, Variable};

const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

fn in_words(kind: Type) -> &'static str {
    match kind {
        Type::Integer => "a number",
        Type::Boolean => "a Boolean",
        Type::Text(_) => "text",
        Type::List => "a list",
    }
}

fn literal(expression: &Expr) -> Option<String> {
    match expression {
        Expr::StringConstant(text, _) => Some(text.to_string()),
        Expr::CharConstant(letter, _) => Some(letter.to_string()),
        _ => None,
    }
}

struct Checker<'a> {
    /// Those whose names the formula does not give to something else.
    variables: Vec<&'a Variable>,
    has_functions: bool,
    coordinates: usize,
    warnings: Vec<String>,
}

impl Checker<'_> {
    fn variable(&self, expression: &Expr) -> Option<&Variable> {
        let Expr::Variable(variable, ..) = expression else { return None };
        self.variables.iter().copied().find(|known| variable.1 == known.name)
    }

    /// The type of `expression`, where that is plain. The interpreter checks the others as it meets them.
    fn kind(&self, expression: &Expr) -> Option<Type> {
        match expression {
            Expr::IntegerConstant(..) => Some(Type::Integer),
            Expr::BoolConstant(..) | Expr::And(..) | Expr::Or(..) => Some(Type::Boolean),
            Expr::StringConstant(..) | Expr::CharConstant(..) => Some(Type::Text(&[])),
            Expr::Array(..) => Some(Type::List),
            Expr::FnCall(call, _) if call.name == "!" || COMPARISONS.contains(&&*call.name) => {
                Some(Type::Boolean)
            }
            Expr::FnCall(call, _) if !self.has_functions => {
                let spelling = SPELLINGS.iter().find(|spelling| spelling.name == call.name);
                let kind = if spelling.is_some_and(|spelling| spelling.is_test) {
                    Type::Boolean
                } else {
                    Type::Integer
                };
                let takes_integers =
                    call.args.iter().all(|argument| self.kind(argument) == Some(Type::Integer));
                (call.name == "G" || spelling.is_some() && takes_integers).then_some(kind)
            }
            _ => self.variable(expression).map(|variable| variable.kind),
        }
    }

    fn compare(&self, a: &Expr, b: &Expr, is_equality: bool) -> Result<()> {
        let Some((x, y)) = self.kind(a).zip(self.kind(b)) else { return Ok(()) };
        let name = |side, kind| {
            self.variable(side)
                .map_or(in_words(kind).into(), |variable| format!("{} ({})", variable.name, in_words(kind)))
        };
        if in_words(x) != in_words(y) {
            let is_chain = x == Type::Boolean && y == Type::Integer && !is_equality;
            let hint = if is_chain { "; for a <= k <= b, write a <= k && k <= b" } else { "" };
            bad_input!("{} is compared with {}{hint}", name(a, x), name(b, y));
        }
        for (side, kind, other) in [(a, x, b), (b, y, a)] {
            if let (Type::Text(choices @ [_, ..]), Some(text)) = (kind, literal(other))
                && is_equality
                && !choices.contains(&&*text)
            {
                bad_input!(
                    "{} is never {text:?}; it is one of \"{}\"",
                    name(side, kind),
                    choices.join("\", \"")
                );
            }
        }
        Ok(())
    }

    fn warn(&mut self, warning: &str) {
        if !self.warnings.iter().any(|known| known == warning) {
            self.warnings.push(warning.into());
        }
    }

    fn call(&mut self, call: &FnCallExpr) -> Result<()> {
        match (call.name.as_str(), &call.args[..]) {
            (name, [a, b]) if COMPARISONS.contains(&name) => {
                return self.compare(a, b, ["==", "!="].contains(&name));
            }
            ("contains", [Expr::Array(items, _), item]) => {
                return items.iter().try_for_each(|member| self.compare(item, member, true));
            }
            ("G", _) if self.has_functions => {}
            ("G", _) if self.coordinates == 0 => bad_input!("only sequence and table have the function G"),
            ("G", arguments) if arguments.len() != self.coordinates => {
                bad_input!(
                    "G takes a position, which has {} number(s), not {}",
                    self.coordinates,
                    arguments.len()
                )
            }
            ("^", [_, Expr::IntegerConstant(2.., _)] | [Expr::IntegerConstant(2.., _), _]) => {
                self.warn("in an expression ^ is XOR; a power is written **, as in 10**6");
            }
            ("..", _) => self.warn("in an expression a..b leaves out b; a..=b has both ends"),
            _ => {}
        }
        Ok(())
    }
}

/// Refuses what cannot be meant, and gives warnings of what may not be.
pub(super) fn check(
    tree: &AST,
    text: &str,
    variables: &[Variable],
    coordinates: usize,
) -> Result<Vec<String>> {
    let mut declared = Vec::new();
    walk(tree, |node| match node {
        ASTNode::Stmt(Stmt::Var(parts, ..)) => declared.push(parts.0.name.to_string()),
        ASTNode::Stmt(Stmt::For(parts, _)) => declared.push(parts.0.name.to_string()),
        _ => {}
    });
    // In the tree, what a closure captures looks like its own parameters.
    let bare = text.replace("||", "&&").replace(char::is_whitespace, "");
    let is_parameter = |name: &str| {
        ["||", "|,", ",|"].iter().any(|marks| bare.contains(&format!("{}{name}{}", &marks[..1], &marks[1..])))
    };
    let has_functions = tree.iter_functions().any(|function| !function.name.contains('$'));
    let is_plain = |variable: &&Variable| {
        !has_functions && !declared.contains(&variable.name) && !is_parameter(&variable.name)
    };
    let mut checker = Checker {
        variables: variables.iter().filter(is_plain).collect(),
        has_functions,
        coordinates,
        warnings: Vec::new(),
    };
    let mut result = Ok(());
    walk(tree, |node| {
        if let (Ok(()), ASTNode::Expr(Expr::FnCall(call, _)) | ASTNode::Stmt(Stmt::FnCall(call, _))) =
            (&result, node)
        {
            result = checker.call(call);
        }
    });
    result.map(|()| checker.warnings)
}
