//! Codes whose digits are sets of numbers of heaps.

use std::fmt;
use std::iter::Peekable;
use std::str::{Chars, FromStr};

use mexlab_core::{Error, Result};

use crate::show::join;

/// The last bit of a digit stands for this many heaps, or more.
const MANY: usize = 63;
const MAX_DIGITS: usize = 1000;

/// The sizes that two or more heaps may have.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Sizes {
    #[default]
    Any,
    Distinct,
    NotAllEqual,
    Equal,
}

impl Sizes {
    fn mark(self) -> &'static str {
        ["", "!", "?", "="][self as usize]
    }
}

/// Bit i allows leaving exactly i heaps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Digit {
    bits: u64,
    pub(super) sizes: Sizes,
}

impl Digit {
    pub(super) fn leaves(self, heaps: usize) -> bool {
        self.bits >> heaps.min(MANY) & 1 == 1
    }

    pub(super) fn leaves_more_than(self, heaps: usize) -> bool {
        self.bits >> (heaps + 1).min(MANY) != 0
    }

    /// The number of heaps from which on it allows all, or none.
    pub(super) fn settled(self) -> usize {
        64 - self.bits.leading_ones().max(self.bits.leading_zeros()) as usize
    }

    /// The numbers of equal heaps that it allows `rest` tokens to make.
    pub(super) fn equal_parts(self, rest: u64) -> impl Iterator<Item = u64> {
        (1..=rest).filter(move |&count| self.leaves(count as usize) && rest.is_multiple_of(count))
    }

    /// `1`, `3`, `5+`
    fn counts(self) -> Vec<String> {
        let listed = (0..self.settled()).filter(|&count| self.leaves(count)).map(|count| count.to_string());
        listed.chain(self.leaves(MANY).then(|| format!("{}+", self.settled()))).collect()
    }
}

impl fmt::Display for Digit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match u32::try_from(self.bits).ok().and_then(|bits| char::from_digit(bits, 32)) {
            Some(symbol) => write!(f, "{}{}", symbol.to_uppercase(), self.sizes.mark()),
            None => write!(f, "{{{}}}{}", self.counts().join(","), self.sizes.mark()),
        }
    }
}

/// The digit for each number of tokens removed, from 0, and then the digits that repeat for ever.
#[derive(Debug, Clone)]
pub(super) struct Code {
    digits: Vec<Digit>,
    tail: Vec<Digit>,
}

/// `2`, `2-4` or `2+`, as bits.
fn read_counts(item: &str) -> Result<u64, String> {
    let count = |text: &str| {
        let count = text.trim().parse::<usize>().ok().filter(|&count| count < MANY);
        count.ok_or_else(|| {
            format!("'{item}' is not a number of heaps below {MANY}, as in {{2,3}}, {{2-4}} or {{2+}}")
        })
    };
    if let Some(least) = item.strip_suffix('+') {
        return Ok(u64::MAX << count(least)?);
    }
    let (low, high) = item.split_once('-').unwrap_or((item, item));
    Some(u64::MAX << count(low)? & u64::MAX >> (MANY - count(high)?))
        .filter(|&bits| bits != 0)
        .ok_or_else(|| format!("the range {item} is empty"))
}

fn read_digit(first: char, symbols: &mut Peekable<Chars>) -> Result<Digit, String> {
    let bits = match first {
        '{' if symbols.clone().any(|symbol| symbol == '}') => {
            let list: String = symbols.take_while(|&symbol| symbol != '}').collect();
            list.split(',')
                .map(str::trim)
                .filter(|item| !item.is_empty())
                .try_fold(0, |bits, item| read_counts(item).map(|more| bits | more))?
        }
        '{' => return Err("a set of numbers of heaps has no closing bracket".into()),
        _ => first.to_digit(32).ok_or_else(|| format!("'{first}' is not a digit 0-9 or A-V"))?.into(),
    };
    let sizes = match symbols.next_if(|symbol| "!?=".contains(*symbol)).filter(|_| bits > 3) {
        Some('!') => Sizes::Distinct,
        Some('?') => Sizes::NotAllEqual,
        Some(_) => Sizes::Equal,
        None => Sizes::Any,
    };
    Ok(Digit { bits, sizes })
}

fn read_digits(text: &str) -> Result<Vec<Digit>, String> {
    let mut symbols = text.chars().peekable();
    std::iter::from_fn(|| Some(read_digit(symbols.next()?, &mut symbols))).collect()
}

fn read_code(text: &str) -> Result<Code, String> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let (fraction, tail) =
        fraction.strip_suffix(']').and_then(|open| open.split_once('[')).unwrap_or((fraction, ""));
    let mut digits = read_digits(if whole.is_empty() { "0" } else { whole })?;
    if digits.len() > 1 || digits[0].bits & 3 != 0 {
        return Err("before the point stands one digit, which leaves at least two heaps: other moves that remove nothing allow endless play".into());
    }
    digits.extend(read_digits(fraction)?);
    let tail = read_digits(tail)?;
    if digits.len() + tail.len() > MAX_DIGITS {
        return Err(format!("a code may have at most {MAX_DIGITS} digits"));
    }
    while tail.is_empty() && digits.len() > 1 && digits.last() == Some(&Digit::default()) {
        digits.pop();
    }
    Ok(Code { digits, tail })
}

impl FromStr for Code {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        read_code(text).map_err(|cause| Error::Input(format!("cannot read the game '{text}': {cause}")))
    }
}

impl Code {
    pub(super) fn all_digits(&self) -> impl Iterator<Item = Digit> + '_ {
        self.digits.iter().chain(&self.tail).copied()
    }

    /// For each removal from `heap`, the tokens that remain, and the digit that says how.
    pub(super) fn rests(&self, heap: u64) -> impl Iterator<Item = (u64, Digit)> + '_ {
        (0..=heap).rev().zip(self.digits.iter().chain(self.tail.iter().cycle()).copied())
    }

    /// Its spelling as a code that the tuned solvers take, if it has one.
    pub(super) fn hexadecimal(&self) -> Option<String> {
        self.all_digits().all(|digit| digit.bits < 16).then(|| self.to_string())
    }

    pub(super) fn describe(&self) -> String {
        let clause = |(place, digit): (usize, Digit)| {
            let sizes =
                ["", " of different sizes", ", not all equal", " of equal size"][digit.sizes as usize];
            let heaps = format!("{} heaps{sizes}", digit.counts().join(" or ").replace('+', " or more"));
            match place {
                0 => format!("split a heap into {heaps}"),
                _ if place < self.digits.len() => format!("remove {place} and leave {heaps}"),
                _ => format!("remove {place}, {}, ... and leave {heaps}", place + self.tail.len()),
            }
        };
        join(self.all_digits().enumerate().filter(|(_, digit)| digit.bits != 0).map(clause), "; ")
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.digits[0], join(&self.digits[1..], ""))?;
        match (self.digits.len(), self.tail.len()) {
            (1, 0) => f.write_str("0"),
            (_, 0) => Ok(()),
            _ => write!(f, "[{}]", join(&self.tail, "")),
        }
    }
}
