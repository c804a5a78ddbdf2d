//! Ways to spell a number in digits.

use std::fmt;
use std::str::FromStr;

use mexlab_core::{Error, Result, bad_input};
use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

/// A numeration, whose places follow a recurrence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Numeration {
    /// The places 1, k, k², ...
    Base(u8),
    /// For a = 1, the Fibonacci numbers 1, 2, 3, 5, ... Else 1, a, and then U(n + 2) = a U(n + 1) + U(n).
    /// The digit a is followed by 0, and only for a = 1 may it come last.
    Ostrowski(u8),
}

impl Numeration {
    /// The number of its digits.
    pub fn radix(self) -> usize {
        match self {
            Self::Base(k) => k.into(),
            Self::Ostrowski(a) => usize::from(a) + 1,
        }
    }

    /// The place after the units, and the factors p and q of U(n + 2) = p U(n + 1) + q U(n).
    pub fn recurrence(self) -> [u8; 3] {
        match self {
            Self::Base(k) => [k, k, 0],
            Self::Ostrowski(a) => [a.max(2), a, 1],
        }
    }

    /// What some digits are worth as they stand and with a 0 after them, once `digit` is appended.
    #[inline]
    pub fn append(self, [worth, shifted]: [i64; 2], digit: i64) -> [i64; 2] {
        let [second, p, q] = self.recurrence().map(i64::from);
        [shifted + digit, p * shifted + q * worth + second * digit]
    }

    /// Whether only 0 may follow `digit`.
    #[inline]
    pub fn is_full(self, digit: u8) -> bool {
        self == Self::Ostrowski(digit)
    }

    /// Whether a spelling may end in `digit`.
    #[inline]
    pub fn may_end(self, digit: u8) -> bool {
        digit < self.recurrence()[0]
    }

    fn places(self) -> impl Iterator<Item = BigUint> {
        let [second, p, q] = self.recurrence();
        let first = [1, second].map(BigUint::from);
        std::iter::successors(Some(first), move |[lower, upper]| Some([upper.clone(), upper * p + lower * q]))
            .map(|[place, _]| place)
    }

    /// The digits of `number`, the highest first. Zero has none.
    pub fn spell(self, number: &BigUint) -> Vec<u8> {
        let places: Vec<_> = self.places().take_while(|place| place <= number).collect();
        let mut rest = number.clone();
        let digit = |place: &BigUint| {
            let digit = &rest / place;
            rest -= &digit * place;
            digit.to_u8().expect("the rest is below the next place")
        };
        places.iter().rev().map(digit).collect()
    }

    /// The number that `digits` spell, the highest first.
    pub fn read(self, digits: &[u8]) -> BigUint {
        digits
            .iter()
            .rev()
            .zip(self.places())
            .fold(BigUint::zero(), |sum, (&digit, place)| sum + place * digit)
    }

    /// As in "an automaton in base 2".
    pub fn in_words(self) -> String {
        match self {
            Self::Base(k) => format!("base {k}"),
            Self::Ostrowski(1) => "Fibonacci numeration".into(),
            Self::Ostrowski(2) => "Pell numeration".into(),
            Self::Ostrowski(a) => format!("Ostrowski numeration {a}"),
        }
    }
}

impl fmt::Display for Numeration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Base(k) => write!(f, "{k}"),
            Self::Ostrowski(1) => f.write_str("fibonacci"),
            Self::Ostrowski(2) => f.write_str("pell"),
            Self::Ostrowski(a) => write!(f, "ostrowski:{a}"),
        }
    }
}

impl FromStr for Numeration {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_lowercase();
        match (lower.parse(), lower.strip_prefix("ostrowski:").map(|a| a.trim().parse())) {
            _ if lower == "fibonacci" => Ok(Self::Ostrowski(1)),
            _ if lower == "pell" => Ok(Self::Ostrowski(2)),
            (Ok(k @ 2..=10), _) => Ok(Self::Base(k)),
            (_, Some(Ok(a @ 1..=9))) => Ok(Self::Ostrowski(a)),
            _ => bad_input!(
                "'{text}' is no numeration; use a base from 2 to 10, fibonacci, pell, or ostrowski:3 to ostrowski:9"
            ),
        }
    }
}
