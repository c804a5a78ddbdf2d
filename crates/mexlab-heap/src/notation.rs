//! Reading rulesets from text, and writing them as codes and in words.

use std::fmt::{self, Write};
use std::str::FromStr;

use mexlab_core::notation::{self, MAX_MEMBERS};
use mexlab_core::{Error, Result, bad_input};

use crate::rules::{Digit, Family, Modifier, Ruleset};

const NAMED: [(&str, &str); 8] = [
    ("grundy", "4!.0"),
    ("nim", "0.[3]"),
    ("kayles", "0.77"),
    ("dawson-kayles", "0.07"),
    ("dawson-chess", "0.137"),
    ("officers", "0.6"),
    ("treblecross", "0.007"),
    ("lasker", "4.[3]"),
];

/// The names that CGSuite has for some of them.
const ALIASES: [(&str, &str); 3] =
    [("grundysgame", "grundy"), ("dawsonskayles", "dawson-kayles"), ("dawsonschess", "dawson-chess")];

/// The largest member of a subtraction set. Sums of a few places and heaps then fit in 64 bits.
const MAX_PLACE: u64 = 1 << 48;
/// The most digits after the point of a code. The plain method keeps sets of values for each.
const MAX_DIGITS: usize = 1000;

impl FromStr for Ruleset {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_lowercase().replace(['·', '⋅', '∙'], ".");
        if lower.is_empty() {
            bad_input!(
                "the game is empty; give a name such as grundy, a code such as 0.77, or a set such as sub{{1,3,4}}"
            );
        }
        let name = lower.replace("'s", "").replace("’s", "").replace([' ', '_'], "-");
        let name = name.trim_end_matches("-game").trim_end_matches("-nim");
        let name = name.trim_start_matches("game.heap.");
        let name = ALIASES.iter().find(|&&(alias, _)| alias == name).map_or(name, |&(_, name)| name);
        let code = NAMED.iter().find(|&&(known, _)| known == name).map_or(&*lower, |&(_, code)| code);
        let parsed = match code.find(['{', '(']).map(|bracket| code.split_at(bracket)) {
            Some((kind, set)) if !kind.contains('.') => parse_set(kind.trim(), set),
            _ if code.ends_with("..") || code.ends_with('…') => {
                Err("digits that repeat for ever go in brackets: 0.3777... is 0.3[7]".into())
            }
            _ if code.contains('.') => parse_code(code),
            _ => Err(format!(
                "it is no known name ({}), no code such as 0.77, and no set such as sub{{1,3,4}}{}",
                NAMED.map(|(name, _)| name).join(", "),
                if code.starts_with("sub") || code.starts_with("allbut") {
                    "; put a set in quotes, or the shell expands its braces"
                } else if code.contains(',') {
                    "; a code takes a point, not a decimal comma"
                } else {
                    ""
                }
            )),
        };
        parsed.map_err(|cause| Error::Input(format!("cannot read the game '{}': {cause}", text.trim())))
    }
}

fn parse_digits(text: &str) -> Result<Vec<Digit>, String> {
    let mut digits: Vec<Digit> = Vec::new();
    let mut modified = true;
    for symbol in text.chars() {
        if let Some(bits) = symbol.to_digit(16) {
            digits.push(Digit { bits: bits as u8, modifier: Modifier::Free });
            modified = false;
            continue;
        }
        let modifier = match symbol {
            '!' => Modifier::Distinct,
            '?' => Modifier::NotAllEqual,
            '=' => Modifier::Equal,
            _ => return Err(format!("'{}' is not a digit 0-9 or A-F", symbol.to_uppercase())),
        };
        let Some(digit) = digits.last_mut().filter(|_| !std::mem::replace(&mut modified, true)) else {
            return Err(format!("the modifier '{symbol}' must follow a digit"));
        };
        digit.modifier = match modifier {
            _ if digit.bits < 4 => Modifier::Free,
            Modifier::NotAllEqual if digit.bits < 8 => Modifier::Distinct,
            _ => modifier,
        };
    }
    Ok(digits)
}

fn parse_code(code: &str) -> Result<Ruleset, String> {
    let (whole, fraction) = code.split_once('.').unwrap_or_default();
    let (fraction, mut tail) = match fraction.split_once('[') {
        None => (fraction, Vec::new()),
        Some((fraction, tail)) => match tail.strip_suffix(']').filter(|tail| !tail.is_empty()) {
            Some(tail) => (fraction, parse_digits(tail)?),
            None => return Err("a repeating tail is digits in brackets at the end, as in 0.[3]".into()),
        },
    };
    let mut digits = parse_digits(if whole.is_empty() { "0" } else { whole })?;
    if digits.len() > 1 {
        return Err("only one digit may stand before the point".into());
    }
    if digits[0].bits & 3 != 0 {
        return Err("the digit before the point must be 0, 4, 8 or C: a move that removes nothing \
                    and splits nothing allows endless play"
            .into());
    }
    if fraction.is_empty() && tail.is_empty() && digits[0].bits == 0 {
        return Err("the code is empty: it has no digits after the point".into());
    }
    digits.extend(parse_digits(fraction)?);
    if digits[1..].len() + tail.len() > MAX_DIGITS {
        return Err(format!("a code may have at most {MAX_DIGITS} digits after its point"));
    }
    if tail.iter().all(|digit| digit.bits == 0) {
        tail.clear();
    }
    Ok(from_digits(digits, tail))
}

/// Gives equal rules one form: the shortest tail, starting as early as it can.
fn from_digits(mut digits: Vec<Digit>, mut tail: Vec<Digit>) -> Ruleset {
    let repeats = |length: &usize| tail.chunks(*length).all(|chunk| chunk == &tail[..*length]);
    tail.truncate((1..=tail.len()).find(repeats).unwrap_or(0));
    while digits.len() > 1 && digits.last() == tail.last() {
        digits.pop();
        tail.rotate_right(1);
    }
    let tail_start = if tail.is_empty() { 0 } else { digits.len() as u64 };
    let places = (0..).zip(digits).filter(|(_, digit)| digit.bits != 0).collect();
    Ruleset { places, tail, tail_start, families: Vec::new() }
}

fn parse_set(kind: &str, text: &str) -> Result<Ruleset, String> {
    let all_but = match kind {
        "sub" | "s" | "subtraction" | "" => false,
        "allbut" => true,
        _ => return Err(format!("'{kind}' is no kind of set; use sub{{...}} or allbut{{...}}")),
    };
    if notation::without_brackets(text) == text {
        return Err("the set has no closing bracket".into());
    }
    let items = notation::items(text).map_err(|error| error.to_string())?;
    let family = |item: &String| Family::NAMES.iter().find(|&&(name, _)| name == item && !all_but);
    let mut families: Vec<_> = items.iter().filter_map(family).map(|&(_, family)| family).collect();
    let set = notation::members(items.iter().filter(|item| family(item).is_none())).map_err(|error| {
        let names = Family::NAMES.map(|(name, _)| format!("sub{{{name}}}")).join(", ");
        format!("{error}; a member is a positive whole number, or the set is one of {names}")
    })?;
    // All digits of an `allbut` set are stored.
    let limit = if all_but { MAX_MEMBERS } else { MAX_PLACE };
    match set[..] {
        [0, ..] => return Err("a set cannot hold 0: removing nothing allows endless play".into()),
        [.., last] if last > limit => return Err(format!("{last} is too large: the limit is {limit}")),
        _ => {}
    }
    families.sort_unstable();
    families.dedup();
    if all_but {
        let digit = |place| {
            if place == 0 || set.binary_search(&place).is_ok() { Digit::default() } else { Digit::TAKE }
        };
        return Ok(from_digits(
            (0..=set.last().copied().unwrap_or(0)).map(digit).collect(),
            vec![Digit::TAKE],
        ));
    }
    if set.is_empty() && families.is_empty() {
        return Err("the set is empty".into());
    }
    Ok(Ruleset {
        places: set.into_iter().map(|place| (place, Digit::TAKE)).collect(),
        families,
        ..Ruleset::default()
    })
}

fn join(numbers: impl IntoIterator<Item = u64>, separator: &str) -> String {
    numbers.into_iter().map(|n| n.to_string()).collect::<Vec<_>>().join(separator)
}

/// "1, 2 or 3"
fn either(mut items: Vec<String>) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} or {last}", items.join(", ")) }
}

impl Ruleset {
    fn only_takes(&self) -> bool {
        self.digits().next().is_some() && self.digits().all(|digit| digit == Digit::TAKE)
    }

    /// The places before the tail whose digit is zero.
    fn gaps(&self) -> impl Iterator<Item = u64> + '_ {
        (1..self.tail_start)
            .filter(|place| self.places.binary_search_by_key(place, |&(place, _)| place).is_err())
    }

    /// The names of the games that have one.
    #[doc(hidden)]
    pub fn names<'a>() -> impl Iterator<Item = &'a str> {
        NAMED.into_iter().map(|(name, _)| name)
    }

    /// The game's usual name, if it has one.
    pub fn name(&self) -> Option<&'static str> {
        let code = self.to_string();
        NAMED.iter().find(|&&(_, known)| known == code).map(|&(name, _)| name)
    }

    /// The rules in words.
    pub fn describe(&self) -> String {
        if !self.families.is_empty() {
            let sets = self
                .families
                .iter()
                .map(|family| format!("the set of {} numbers", family.name().trim_end_matches('s')));
            let others = (!self.places.is_empty())
                .then(|| format!("{{{}}}", join(self.places.iter().map(|&(place, _)| place), ", ")));
            return format!("remove a number of tokens from {}", either(sets.chain(others).collect()));
        }
        let listed = |places: &mut dyn Iterator<Item = u64>| either(places.map(|n| n.to_string()).collect());
        if self.only_takes() {
            return match (self.tail.is_empty(), self.is_nim()) {
                (true, _) => {
                    format!("remove {} tokens", listed(&mut self.places.iter().map(|&(place, _)| place)))
                }
                (false, true) => "remove any number of tokens".into(),
                (false, false) => format!("remove any number of tokens but {}", listed(&mut self.gaps())),
            };
        }
        let step = self.tail.len() as u64;
        let head = self.places.iter().map(|&(place, digit)| (place.to_string(), digit));
        let tail = (self.tail_start..).zip(&self.tail).filter(|(_, digit)| digit.bits != 0);
        let tail =
            tail.map(|(place, &digit)| (join((0..3).map(|i| place + i * step), ", ") + ", ...", digit));
        let clauses = head.chain(tail).map(|(count, digit)| {
            let heaps = either((0..4).filter(|&i| digit.leaves(i)).map(|i| i.to_string()).collect());
            let noun = if digit.bits == 2 { "heap" } else { "heaps" };
            let condition =
                ["", " of different sizes", ", not all equal", " of equal size"][digit.modifier as usize];
            match &*count {
                "0" => format!("split a heap into {heaps} {noun}{condition}"),
                _ => format!("remove {count} and leave {heaps} {noun}{condition}"),
            }
        });
        let text = clauses.collect::<Vec<_>>().join("; ");
        if text.is_empty() { "there are no moves".into() } else { text }
    }
}

/// The canonical spelling: equal rules have equal text, and it parses back to them.
impl fmt::Display for Ruleset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.families.is_empty() || self.only_takes() && self.tail.is_empty() {
            let numbers = self.places.iter().map(|(place, _)| place.to_string());
            let members: Vec<_> =
                numbers.chain(self.families.iter().map(|family| family.name().into())).collect();
            return write!(f, "sub{{{}}}", members.join(","));
        }
        if self.only_takes() && !self.is_nim() {
            return write!(f, "allbut{{{}}}", join(self.gaps(), ","));
        }
        let mut digits =
            vec![Digit::default(); 1 + self.last_place().max(self.tail.is_empty().into()) as usize];
        for &(place, digit) in &self.places {
            digits[place as usize] = digit;
        }
        write!(f, "{}.", digits[0])?;
        digits[1..].iter().try_for_each(|digit| write!(f, "{digit}"))?;
        if !self.tail.is_empty() {
            f.write_char('[')?;
            self.tail.iter().try_for_each(|digit| write!(f, "{digit}"))?;
            f.write_char(']')?;
        }
        Ok(())
    }
}
