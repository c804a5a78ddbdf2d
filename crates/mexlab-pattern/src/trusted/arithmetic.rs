//! The automata of single facts of arithmetic. Each but `valid` may accept spellings that are not valid.

use mexlab_core::{Result, too_large};
use num_bigint::BigUint;

use super::automaton::Automaton;
use super::effort::Effort;
use super::logic::{BitOp, Var};
use super::numeration::Numeration;

/// The largest sum of the sizes of an equation's coefficients. Its automaton has more states than that.
const MAX_WEIGHT: i128 = 1 << 20;

/// An automaton on the tracks 0, 1, ..., whose `step` takes their digits.
fn build<S: std::hash::Hash + Eq + Clone>(
    numeration: Numeration,
    tracks: usize,
    start: S,
    accepts: impl Fn(&S) -> bool,
    step: impl Fn(&S, &[u8]) -> S,
    effort: &Effort,
) -> Result<Automaton> {
    let alphabet = Automaton::alphabet(numeration, tracks)?;
    let step = |state: &S, letter: usize| Ok(step(state, &alphabet[letter]));
    Automaton::explore(numeration, (0..tracks as Var).collect(), start, accepts, step, effort)
}

/// Each of so many `tracks` spells a number.
pub(super) fn valid(numeration: Numeration, tracks: usize, effort: &Effort) -> Result<Automaton> {
    // A bit for each track whose last digit was full, and whether all may end here.
    let step = |state: &Option<(u32, bool)>, digits: &[u8]| {
        let bits = |test: &dyn Fn(u8) -> bool| {
            digits.iter().fold(0, |bits, &digit| 2 * bits + u32::from(test(digit)))
        };
        let (full, _) = (*state)?;
        let next =
            (bits(&|digit| numeration.is_full(digit)), digits.iter().all(|&digit| numeration.may_end(digit)));
        (full & bits(&|digit| digit > 0) == 0).then_some(next)
    };
    build(
        numeration,
        tracks,
        Some((0, true)),
        |state| state.is_some_and(|(_, may_end)| may_end),
        step,
        effort,
    )
}

/// The track is `number`.
pub(super) fn constant(numeration: Numeration, number: &BigUint, effort: &Effort) -> Result<Automaton> {
    let spelling = numeration.spell(number);
    let step = |&read: &Option<usize>, digits: &[u8]| match read? {
        0 if digits[0] == 0 => Some(0),
        read => (spelling.get(read) == Some(&digits[0])).then_some(read + 1),
    };
    build(numeration, 1, Some(0), |&read| read == Some(spelling.len()), step, effort)
}

/// The second track is the first with a 0 appended. So each digit of the second is the next of the first.
pub(super) fn shift(numeration: Numeration, effort: &Effort) -> Result<Automaton> {
    let step = |&expected: &Option<u8>, digits: &[u8]| (expected == Some(digits[0])).then_some(digits[1]);
    build(numeration, 2, Some(0), |&expected| expected == Some(0), step, effort)
}

/// In base 2, the third track is `op` of the others.
pub(super) fn bits(op: BitOp, effort: &Effort) -> Result<Automaton> {
    let step = |&holds: &bool, digits: &[u8]| holds && op.apply(digits[0], digits[1]) == digits[2];
    build(Numeration::Base(2), 3, true, |&holds| holds, step, effort)
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Sum {
    /// That of the digits so far, as they stand and with a 0 after them.
    Open([i64; 2]),
    /// Whatever follows, it ends below the target, or above.
    Below,
    Above,
}

/// The tracks times their `coefficients` add up to `target`, or if it `may_be_less` to no more.
///
/// Let S(m) be the sum of the digits so far with m zeros after them, and U(m) the place m. Both follow one recurrence
/// with no negative factor, so S(m) ≥ H U(m) for m = 0 and 1 gives it for all m. The m digits to come are worth less than
/// U(m) on each track, so they take less than N U(m), where N is the sum of the negative coefficients' sizes. With
/// H = N + |target| + 1 the sum thus ends above the target. Below, it is the same with the signs changed.
pub(super) fn linear(
    numeration: Numeration,
    coefficients: &[i128],
    target: i64,
    may_be_less: bool,
    effort: &Effort,
) -> Result<Automaton> {
    let weight = |sign: i128| {
        coefficients.iter().fold(0i128, |sum, coefficient| sum.saturating_add((sign * coefficient).max(0)))
    };
    if weight(1).saturating_add(weight(-1)) > MAX_WEIGHT {
        too_large!("a product or a division has too large a constant");
    }
    let [high, low] = [weight(-1), weight(1)].map(|weight| weight as i64 + target.abs() + 1);
    let second = i64::from(numeration.recurrence()[0]);
    let step = |sum: &Sum, digits: &[u8]| {
        let &Sum::Open(worth) = sum else { return sum.clone() };
        let digit = coefficients
            .iter()
            .zip(digits)
            .map(|(&coefficient, &digit)| coefficient as i64 * i64::from(digit))
            .sum();
        match numeration.append(worth, digit) {
            [worth, shifted] if worth >= high && shifted >= high * second => Sum::Above,
            [worth, shifted] if worth <= -low && shifted <= -low * second => Sum::Below,
            open => Sum::Open(open),
        }
    };
    let accepts = |sum: &Sum| match *sum {
        Sum::Open([worth, _]) => worth == target || may_be_less && worth < target,
        Sum::Below => may_be_less,
        Sum::Above => false,
    };
    build(numeration, coefficients.len(), Sum::Open([0, 0]), accepts, step, effort)
}
