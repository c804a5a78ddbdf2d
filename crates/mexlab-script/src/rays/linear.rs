//! Numbers that are linear in a position and in the turn of one loop, and the least of their quotients.

use std::array::from_fn;

use mexlab_core::MAX_COORDINATES;

/// The places of the factors of the turn and of 1, after those of the coordinates.
pub(super) const TURN: usize = MAX_COORDINATES;
pub(super) const ONE: usize = TURN + 1;
/// No factor passes this, so that products of two fit.
const LARGEST: i128 = 1 << 62;

#[derive(Debug, Clone, Copy)]
pub(super) struct Linear(pub(super) [i128; ONE + 1]);

impl Linear {
    pub(super) fn term(place: usize, factor: i128) -> Self {
        Self(from_fn(|other| if other == place { factor } else { 0 }))
    }

    /// With `other` so many `times` added.
    pub(super) fn plus(self, times: i128, other: Self) -> Option<Self> {
        let sum = Self(from_fn(|place| self.0[place] + times * other.0[place]));
        sum.0.iter().all(|factor| factor.abs() <= LARGEST).then_some(sum)
    }

    pub(super) fn has_coordinates(self) -> bool {
        self.0[..TURN].iter().any(|&factor| factor != 0)
    }

    /// What it is in the turn numbered `turn`.
    pub(super) fn at(self, turn: i128) -> Option<Self> {
        self.plus(-1, Self::term(TURN, self.0[TURN]))?.plus(turn, Self::term(ONE, self.0[TURN]))
    }
}

/// The least of some quotients, each rounded down, of a linear number by a positive constant. There is at least one.
#[derive(Debug, Clone)]
pub(super) struct Least(pub(super) Vec<(Linear, i128)>);

impl From<Linear> for Least {
    fn from(linear: Linear) -> Self {
        Self(vec![(linear, 1)])
    }
}

impl Least {
    pub(super) fn constant(value: i128) -> Self {
        Linear::term(ONE, value).into()
    }

    pub(super) fn as_linear(&self) -> Option<Linear> {
        if let [(linear, 1)] = self.0[..] { Some(linear) } else { None }
    }

    pub(super) fn as_constant(&self) -> Option<i64> {
        let linear = self.as_linear().filter(|linear| !linear.has_coordinates() && linear.0[TURN] == 0)?;
        linear.0[ONE].try_into().ok()
    }

    /// With `other` so many `times` added, where those are few.
    pub(super) fn plus(&self, times: i128, other: Linear) -> Option<Self> {
        let sum = |&(linear, divisor): &(Linear, i128)| Some((linear.plus(times * divisor, other)?, divisor));
        self.0.iter().map(sum).collect::<Option<_>>().map(Self)
    }

    pub(super) fn divided(&self, by: i64) -> Option<Self> {
        let quotient = |&(linear, divisor): &(Linear, i128)| {
            Some((linear, Some(divisor * i128::from(by)).filter(|product| (1..1 << 32).contains(product))?))
        };
        self.0.iter().map(quotient).collect::<Option<_>>().map(Self)
    }

    /// Numbers that are all at least 0 just where it is at least `other`.
    pub(super) fn at_least(&self, other: Linear) -> Option<Vec<Linear>> {
        Some(self.plus(-1, other)?.0.into_iter().map(|(linear, _)| linear).collect())
    }
}
