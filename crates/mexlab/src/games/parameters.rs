//! The parameters that follow a game, as in `wythoff(R=2)`. With ranges they make a family.

use std::ops::{Range, RangeInclusive};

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

    /// Visits the values of the games of a family that are numbered `places`. The last parameter changes fastest.
    /// Gives the number of games that it came to, which is all unless there are more than `places` end with.
    pub(super) fn for_each(
        &self,
        places: Range<u64>,
        visit: &mut dyn FnMut(&Values) -> Result<()>,
    ) -> Result<u64> {
        let mut passed = 0;
        self.walk(&mut Values::new(), &mut passed, &places, visit).map(|()| passed)
    }

    /// The number of ways to go on from `values`, if no later range depends on a parameter that is still open.
    fn ways_on(&self, values: &Values) -> Option<u64> {
        let count = |items: &[&str]| {
            items.iter().try_fold(0u64, |sum, item| {
                Some(sum.saturating_add(range(item, values).ok()?.size_hint().0 as u64))
            })
        };
        self.parameters[values.len()..]
            .iter()
            .try_fold(1u64, |ways, (_, items)| Some(ways.saturating_mul(count(items)?)))
    }

    fn walk(
        &self,
        values: &mut Values,
        passed: &mut u64,
        places: &Range<u64>,
        visit: &mut dyn FnMut(&Values) -> Result<()>,
    ) -> Result<()> {
        let (name, items) = &self.parameters[values.len()];
        for item in items {
            let (mut next, last) = range(item, values)?.into_inner();
            values.push(((*name).into(), next));
            let index = values.len() - 1;
            // Where each value has as many games, those before `places` are skipped at once.
            let is_free = !self.parameters[index + 1..]
                .iter()
                .flat_map(|(_, items)| items)
                .any(|item| names(item).any(|used| used == *name));
            if let Some(each) = self.ways_on(values).filter(|_| is_free && next <= last) {
                let all = (next..=last).size_hint().0 as u64;
                let skipped = places
                    .start
                    .saturating_sub(*passed)
                    .checked_div(each)
                    .map_or(all, |skipped| skipped.min(all));
                *passed += skipped * each;
                if skipped == all {
                    values.pop();
                    continue;
                }
                next += skipped as i64;
            }
            for value in next..=last {
                if *passed >= places.end {
                    break;
                }
                values[index].1 = value;
                if values.len() < self.parameters.len() {
                    self.walk(values, passed, places, visit)?;
                } else {
                    visit(values)?;
                    *passed += 1;
                }
            }
            values.pop();
        }
        Ok(())
    }
}

/// The most values of one parameter. A range of them is walked even where each has no game.
const MAX_RANGE: usize = 1_000_000_000;

/// A range that depends on another parameter may be empty.
fn range(item: &str, values: &Values) -> Result<RangeInclusive<i64>> {
    let [low, high] = ends(item).map(|end| evaluate(end, values));
    let range = low?..=high?;
    if range.is_empty()
        && ends(item).iter().all(|end| names(end).all(|name| values.iter().all(|(known, _)| known != name)))
    {
        bad_input!("the range {item} is empty; put the smaller end first");
    }
    if range.size_hint().0 > MAX_RANGE {
        bad_input!("the range {item} has over {MAX_RANGE} values, which is the limit; split it");
    }
    Ok(range)
}
