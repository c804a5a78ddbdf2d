//! The parameters that follow a game, as in `wythoff(R=2)`. With ranges they make a family.

use mexlab_core::{Error, Result, bad_input};

use crate::input::number;

/// Each parameter with its value, in the order given.
pub(super) type Values = Vec<(String, i64)>;

/// A game as typed, and apart from it the text of its parameters.
pub(super) struct Call<'a> {
    pub(super) game: &'a str,
    /// Each name, with its numbers and ranges.
    parameters: Vec<(&'a str, Vec<&'a str>)>,
}

/// The pieces of `text` between the commas that stand outside brackets.
pub(super) fn items(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_gap = move |symbol| {
        depth += i32::from(symbol == '(') - i32::from(symbol == ')');
        depth == 0 && [',', ';'].contains(&symbol)
    };
    text.split(is_gap).map(str::trim).filter(|item| !item.is_empty())
}

/// The ends of a range. A lone number is both.
pub(super) fn ends(item: &str) -> [&str; 2] {
    let (low, high) = item.split_once("..").unwrap_or((item, item));
    [low.trim(), high.trim_start_matches('=').trim()]
}

/// The names in a formula.
pub(super) fn names(formula: &str) -> impl Iterator<Item = &str> {
    let words = formula.split(|symbol: char| !symbol.is_alphanumeric() && symbol != '_');
    words
        .map(|word| word.trim_start_matches(|symbol: char| !symbol.is_alphabetic()))
        .filter(|word| !word.is_empty())
}

/// A formula as it is written by hand, in Rhai: `2n` is a product, and `^` a power.
pub(super) fn in_rhai(formula: &str) -> String {
    let mut text = String::new();
    for word in formula.split_inclusive(|symbol: char| !symbol.is_alphanumeric() && symbol != '_') {
        let (factor, rest) = word.split_at(word.bytes().take_while(u8::is_ascii_digit).count());
        let is_product =
            !factor.is_empty() && rest.starts_with(|next: char| next.is_alphabetic() || next == '(');
        text += &format!(
            "{factor}{}{}",
            if is_product { "*" } else { "" },
            if rest == "sqrt(" { "isqrt(" } else { rest }
        );
    }
    text.replace('^', "**")
}

/// A number in any of its forms, or a formula in the parameters so far.
pub(super) fn evaluate(formula: &str, values: &Values) -> Result<i64> {
    let has_parameter = names(formula).any(|name| values.iter().any(|(known, _)| known == name));
    match number::signed(formula) {
        Ok(value) if !has_parameter => {
            value.try_into().map_err(|_| Error::Input(format!("{formula} does not fit 64 bits with a sign")))
        }
        _ => mexlab_script::evaluate(&in_rhai(formula), values),
    }
}

/// `game(A=1,B=2)`
pub(super) fn spell(game: &str, values: &Values) -> String {
    let list: Vec<_> = values.iter().map(|(name, value)| format!("{name}={value}")).collect();
    if list.is_empty() { game.into() } else { format!("{game}({})", list.join(",")) }
}

fn assignment(item: &str) -> Option<(&str, &str)> {
    let (name, value) = item.split_once('=')?;
    let name = name.trim();
    (names(name).next() == Some(name)).then_some((name, value.trim()))
}

impl<'a> Call<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self::with_brackets(text).unwrap_or(Self { game: text, parameters: Vec::new() })
    }

    fn with_brackets(text: &'a str) -> Option<Self> {
        let inner = text.strip_suffix(')')?;
        let mut depth = 1;
        let (game, list) = inner.rsplit_once(|symbol| {
            depth += i32::from(symbol == ')') - i32::from(symbol == '(');
            depth == 0
        })?;
        let mut parameters = Vec::new();
        for item in items(list) {
            match assignment(item) {
                Some((name, value)) => parameters.push((name, vec![value])),
                None => parameters.last_mut()?.1.push(item),
            }
        }
        Some(Self { game: game.trim(), parameters })
    }

    pub(super) fn has_parameters(&self) -> bool {
        !self.parameters.is_empty()
    }

    /// The values of one game.
    pub(super) fn values(&self) -> Result<Values> {
        let mut values = Values::new();
        for (name, items) in &self.parameters {
            match items[..] {
                [formula] if !formula.contains("..") => {
                    values.push(((*name).into(), evaluate(formula, &values)?))
                }
                _ => bad_input!("{name} has several values, which make a family; `mexlab survey` takes one"),
            }
        }
        Ok(values)
    }

    /// The values of each game of a family of at most `most`. The last parameter changes fastest.
    pub(super) fn all_values(&self, most: usize) -> Result<Vec<Values>> {
        let mut all = vec![Values::new()];
        for (name, items) in &self.parameters {
            let mut longer = Vec::new();
            for (values, item) in all.iter().flat_map(|values| items.iter().map(move |item| (values, item))) {
                let [low, high] = ends(item).map(|end| evaluate(end, values));
                let range = low?..=high?;
                if range.is_empty() && ends(item).iter().all(|end| number::signed(end).is_ok()) {
                    bad_input!("the range {name}={item} is empty; put the smaller end first");
                }
                if range.size_hint().0 > most - longer.len() {
                    bad_input!("the family has over {most} games, which is the limit; split it");
                }
                longer.extend(range.map(|value| [&values[..], &[((*name).into(), value)]].concat()));
            }
            all = longer;
        }
        Ok(all)
    }
}
