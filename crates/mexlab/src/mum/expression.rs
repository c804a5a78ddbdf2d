//! A number that may depend on the order m of an algebra: `12`, `3m+1`, `m^2`, `(m-1)/2`.

use std::fmt;

use mexlab_core::Result;
use mexlab_script::Formula;
use rhai::Scope;

use crate::error::refuse;
use crate::input::number;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum InOrder {
    /// `times * m + plus`, which has one spelling however it was typed.
    Linear {
        times: i128,
        plus: i128,
    },
    Other(String),
}

impl InOrder {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        if text.contains('M') {
            refuse!("'{text}' is ambiguous: write 2m for twice the modulus, or 2e6 for two million");
        }
        if !text.contains(['m', 'q']) {
            return Ok(Self::Linear { times: 0, plus: number::small(text)?.into() });
        }
        let text = text.replace(' ', "").replace('q', "m").replace("**", "^");
        if !text.chars().all(|c| c.is_ascii_alphanumeric() || "+-*/%^()_.,".contains(c)) {
            refuse!("cannot read '{text}'; write it like 3m+1 or m^2");
        }
        Ok(Self::linear(&text).unwrap_or(Self::Other(text)))
    }

    fn linear(text: &str) -> Option<Self> {
        let [mut times, mut plus] = [0, 0];
        for (sign, term) in number::terms(text) {
            let factor =
                term.strip_suffix('m').or(term.strip_prefix("m*")).map(|factor| factor.trim_end_matches('*'));
            let digits = Some(factor.unwrap_or(term)).filter(|digits| !digits.contains('m'))?;
            let value = i128::from(sign)
                * i128::from(if factor == Some("") { 1 } else { number::small(digits).ok()? });
            *(if factor.is_some() { &mut times } else { &mut plus }) += value;
        }
        Some(Self::Linear { times, plus })
    }

    /// Its value, which must be from 1 to 2^64 - 1.
    pub(crate) fn at(&self, order: u64) -> Result<u64> {
        let value = match self {
            Self::Linear { times, plus } => {
                times.checked_mul(order.into()).and_then(|product| product.checked_add(*plus))
            }
            Self::Other(text) => Some(evaluate(text, order)?.into()),
        };
        match value.and_then(|value| u64::try_from(value).ok()) {
            Some(value @ 1..) => Ok(value),
            _ => refuse!("{self} is not from 1 to 2^64 - 1 when m is {order}"),
        }
    }
}

/// The value of `text`, in which `^` is a power, and a product may go without its sign.
fn evaluate(text: &str, order: u64) -> Result<i64> {
    let mut spelled = String::new();
    for c in text.chars() {
        let ends_factor = spelled.ends_with(|last: char| last.is_ascii_digit() || "m)".contains(last));
        spelled += if ends_factor && "m(".contains(c) { "*" } else { "" };
        spelled += &c.to_string().replace('^', "**");
    }
    let mut scope = Scope::new();
    match Formula::engine().eval_expression_with_scope(scope.push_constant("m", order as i64), &spelled) {
        Ok(value) => Ok(value),
        Err(error) => refuse!("cannot work out '{text}' when m is {order}: {error}"),
    }
}

impl fmt::Display for InOrder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Linear { times: 0, plus } => write!(f, "{plus}"),
            Self::Linear { times, plus: 0 } => write!(f, "{times}m"),
            Self::Linear { times, plus } => write!(f, "{times}m{plus:+}"),
            Self::Other(text) => f.write_str(text),
        }
    }
}
