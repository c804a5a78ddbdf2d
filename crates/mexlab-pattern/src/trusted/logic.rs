//! First-order logic over the natural numbers, with sums.

use std::collections::{BTreeMap, BTreeSet};

/// A variable, which stands for a natural number of any size.
pub type Var = u32;

/// A sum of multiples of variables, and a constant. It may be negative.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Linear {
    /// None is 0.
    pub terms: BTreeMap<Var, i128>,
    /// What it is where all variables are 0.
    pub constant: i128,
}

impl Linear {
    /// The bound on the size of a coefficient or a constant in a translation. Sums of a few such cannot overflow.
    pub const LIMIT: i128 = 1 << 100;

    /// A variable alone.
    pub fn of(variable: Var) -> Self {
        Self { terms: [(variable, 1)].into(), constant: 0 }
    }

    /// It plus `factor` times `other`.
    #[must_use]
    pub fn plus(mut self, factor: i128, other: &Self) -> Self {
        let add = |sum: i128, part: i128| {
            part.checked_mul(factor)
                .and_then(|part| sum.checked_add(part))
                .expect("a translation keeps its numbers small")
        };
        for (&variable, &coefficient) in &other.terms {
            let sum = self.terms.entry(variable).or_default();
            *sum = add(*sum, coefficient);
        }
        self.terms.retain(|_, coefficient| *coefficient != 0);
        self.constant = add(self.constant, other.constant);
        self
    }

    /// It plus `constant`.
    #[must_use]
    pub fn offset(self, constant: i128) -> Self {
        self.plus(1, &constant.into())
    }

    /// It times `factor`.
    #[must_use]
    pub fn times(&self, factor: i128) -> Self {
        Self::default().plus(factor, self)
    }

    /// Its value, if it has no variable.
    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The variable that it is, if it is no more.
    pub fn as_variable(&self) -> Option<Var> {
        self.terms.keys().next().copied().filter(|&variable| *self == Self::of(variable))
    }

    /// That it is `other`.
    pub fn equals(&self, other: &Self) -> Formula {
        Formula::Zero(self.clone().plus(-1, other))
    }

    /// That it is no more than `other`.
    pub fn at_most(&self, other: &Self) -> Formula {
        Formula::AtMostZero(self.clone().plus(-1, other))
    }

    /// That it is less than `other`.
    pub fn below(&self, other: &Self) -> Formula {
        self.clone().offset(1).at_most(other)
    }
}

impl From<i128> for Linear {
    fn from(constant: i128) -> Self {
        Self { terms: BTreeMap::new(), constant }
    }
}

/// An operation on each binary digit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum BitOp {
    And,
    Or,
    Xor,
}

impl BitOp {
    /// On two bits.
    pub fn apply(self, a: u8, b: u8) -> u8 {
        match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
        }
    }
}

/// A statement about its free variables.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Formula {
    /// The sum is 0.
    Zero(Linear),
    /// The sum is 0 or less.
    AtMostZero(Linear),
    /// The third is the result of the operation on the first two. It needs base 2.
    Bits(BitOp, [Var; 3]),
    /// For the radicand c and the variables n and r: r = ⌊n√c⌋. It needs the Ostrowski numeration of √c.
    Root(u32, [Var; 2]),
    /// These sums are natural numbers that the decider's pattern of this number accepts.
    Member(usize, Vec<Linear>),
    /// The opposite.
    Not(Box<Formula>),
    /// Each holds.
    All(Vec<Formula>),
    /// At least one holds.
    Any(Vec<Formula>),
    /// Just one holds.
    Differ(Box<[Formula; 2]>),
    /// It holds for some values of these variables.
    Exists(Vec<Var>, Box<Formula>),
}

impl Formula {
    /// Its opposite.
    #[must_use]
    pub fn negated(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            Self::AtMostZero(sum) => Self::AtMostZero(sum.times(-1).offset(1)),
            other => Self::Not(other.into()),
        }
    }

    /// That all `parts` hold for some values of their variables, but for those that stay `free`.
    pub fn exists(parts: Vec<Self>, free: impl Fn(Var) -> bool) -> Self {
        let all = Self::All(parts);
        Self::Exists(
            all.free_variables().into_iter().filter(|&variable| !free(variable)).collect(),
            all.into(),
        )
    }

    /// That it holds for no values of its free variables.
    pub fn never(self) -> Self {
        Self::exists(vec![self], |_| false).negated()
    }

    /// The variables that it does not bind.
    pub fn free_variables(&self) -> BTreeSet<Var> {
        match self {
            Self::Zero(sum) | Self::AtMostZero(sum) => sum.terms.keys().copied().collect(),
            Self::Bits(_, variables) => (*variables).into(),
            Self::Root(_, variables) => (*variables).into(),
            Self::Member(_, sums) => sums.iter().flat_map(|sum| sum.terms.keys().copied()).collect(),
            Self::Not(inner) => inner.free_variables(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::free_variables).collect(),
            Self::Differ(sides) => sides.iter().flat_map(Self::free_variables).collect(),
            Self::Exists(bound, inner) => {
                inner.free_variables().into_iter().filter(|variable| !bound.contains(variable)).collect()
            }
        }
    }

    /// Whether one of its atoms passes `test`.
    pub fn has_atom(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        match self {
            Self::Not(inner) | Self::Exists(_, inner) => inner.has_atom(test),
            Self::All(parts) | Self::Any(parts) => parts.iter().any(|part| part.has_atom(test)),
            Self::Differ(sides) => sides.iter().any(|side| side.has_atom(test)),
            atom => test(atom),
        }
    }
}
