//! The small expressions that formulas are made of, each with its values on a sample.

use rustc_hash::FxHashSet;

use crate::trusted::Numeration;

/// How tightly the outermost operation of a term binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Bits,
    Sum,
    Product,
    Whole,
}

#[derive(Clone)]
pub(super) struct Term {
    pub(super) text: String,
    binding: Binding,
    /// About the symbols that a reader must take in.
    pub(super) cost: u32,
    pub(super) values: Vec<i64>,
    /// The divisor, if it is a remainder.
    pub(super) modulus: Option<i64>,
}

impl Term {
    fn within(&self, binding: Binding) -> String {
        if self.binding < binding { format!("({})", self.text) } else { self.text.clone() }
    }

    /// As a side of a comparison.
    pub(super) fn operand(&self) -> String {
        self.within(Binding::Sum)
    }

    fn map(&self, text: String, binding: Binding, cost: u32, map: impl Fn(i64) -> i64) -> Self {
        Self {
            text,
            binding,
            cost: self.cost + cost,
            values: self.values.iter().map(|&value| map(value)).collect(),
            modulus: None,
        }
    }

    fn zip(&self, other: &Self, text: String, binding: Binding, join: fn(i64, i64) -> i64) -> Self {
        let values = self.values.iter().zip(&other.values).map(|(&a, &b)| join(a, b)).collect();
        Self { text, binding, cost: self.cost + other.cost + 1, values, modulus: None }
    }

    fn plus(&self, other: &Self) -> Self {
        self.zip(other, format!("{} + {}", self.operand(), other.operand()), Binding::Sum, |a, b| a + b)
    }

    fn minus(&self, other: &Self) -> Self {
        self.zip(
            other,
            format!("{} - {}", self.operand(), other.within(Binding::Product)),
            Binding::Sum,
            |a, b| a - b,
        )
    }

    fn call(&self, name: &str, other: &Self, join: fn(i64, i64) -> i64) -> Self {
        self.zip(other, format!("{name}({}, {})", self.text, other.text), Binding::Whole, join)
    }

    fn bits(&self, symbol: char, other: &Self, join: fn(i64, i64) -> i64) -> Self {
        let is_chain = self.binding == Binding::Bits && self.text.contains(symbol);
        let first = if is_chain { self.text.clone() } else { self.within(Binding::Whole) };
        self.zip(other, format!("{first} {symbol} {}", other.within(Binding::Whole)), Binding::Bits, join)
    }

    fn xor(&self, other: &Self) -> Self {
        self.bits('^', other, |a, b| a ^ b)
    }

    fn next(&self, step: i64) -> Self {
        self.map(format!("{} + {step}", self.operand()), Binding::Sum, 2, |value| value + step)
    }

    fn times(&self, factor: i64) -> Self {
        if factor == 1 {
            return self.clone();
        }
        self.map(format!("{factor} * {}", self.within(Binding::Whole)), Binding::Product, 2, |value| {
            factor * value
        })
    }

    fn over(&self, divisor: i64) -> Self {
        self.map(format!("{} / {divisor}", self.within(Binding::Whole)), Binding::Product, 2, |value| {
            value.div_euclid(divisor)
        })
    }

    fn modulo(&self, divisor: i64) -> Self {
        let text = format!("{} % {divisor}", self.within(Binding::Whole));
        Self {
            modulus: Some(divisor),
            ..self.map(text, Binding::Product, 2, |value| value.rem_euclid(divisor))
        }
    }

    fn abs(&self) -> Self {
        self.map(format!("abs({})", self.text), Binding::Whole, 1, i64::abs)
    }

    /// ⌊|t| √radicand⌋
    fn root(&self, radicand: i64) -> Self {
        let side = self.within(Binding::Whole);
        // Two quotients are two variables in logic, and a square has only one.
        let square = if side.contains('/') { format!("{side} ** 2") } else { format!("{side} * {side}") };
        self.map(format!("isqrt({radicand} * {square})"), Binding::Whole, 1, |value| {
            (i128::from(radicand) * i128::from(value).pow(2)).isqrt() as i64
        })
    }
}

fn pairs(terms: &[Term]) -> impl Iterator<Item = (&Term, &Term)> {
    terms
        .iter()
        .enumerate()
        .flat_map(|(place, first)| terms[place + 1..].iter().map(move |second| (first, second)))
}

fn fold(terms: impl IntoIterator<Item = Term>, join: impl Fn(&Term, &Term) -> Term) -> Option<Term> {
    terms.into_iter().reduce(|all, next| join(&all, &next))
}

/// The coordinates, and their plainest sums, differences and extremes.
fn linear(coordinates: &[Term]) -> Vec<Term> {
    let mut terms = coordinates.to_vec();
    for (x, y) in pairs(coordinates) {
        terms.extend([
            x.plus(y),
            x.minus(y),
            x.minus(y).abs(),
            x.call("min", y, i64::min),
            x.call("max", y, i64::max),
        ]);
        if coordinates.len() == 2 {
            terms.extend([
                y.minus(x),
                x.times(2).plus(y),
                x.plus(&y.times(2)),
                x.times(2).minus(y),
                y.times(2).minus(x),
            ]);
        }
    }
    let all = || coordinates.iter().cloned();
    terms.extend(fold(all(), Term::plus));
    terms.extend(
        [fold(all(), |a, b| a.call("min", b, i64::min)), fold(all(), |a, b| a.call("max", b, i64::max))]
            .into_iter()
            .flatten(),
    );
    terms
}

/// Nim-sums of the coordinates, each changed in one way, and the few other operations on bits that games have.
fn binary(coordinates: &[Term]) -> Vec<Term> {
    let each = |change: &dyn Fn(&Term) -> Term| fold(coordinates.iter().map(change), Term::xor);
    let mut terms = Vec::from_iter([each(&Term::clone), each(&|x| x.next(1))].into_iter().flatten());
    // People write (a ^ b ^ c) == 0, and not a == (b ^ c).
    terms.iter_mut().filter(|_| coordinates.len() > 2).for_each(|sum| sum.cost -= 3);
    terms.extend((2..=8).flat_map(|k| [each(&|x| x.modulo(k)), each(&|x| x.over(k))]).flatten());
    for (x, y) in pairs(coordinates) {
        terms.extend([
            x.xor(y),
            x.bits('&', y, |a, b| a & b),
            x.bits('|', y, |a, b| a | b),
            x.next(1).xor(y),
            x.xor(&y.next(1)),
        ]);
    }
    for x in coordinates {
        terms.extend(
            [x.clone(), x.next(1)]
                .iter()
                .zip([x.next(1), x.next(2)])
                .map(|(low, high)| low.bits('&', &high, |a, b| a & b)),
        );
    }
    terms
}

/// Beatty sequences ⌊u (c + √(a² + 4)) / 2⌋, of a coordinate or of a difference, as games like Wythoff's have them.
fn beatty(coordinates: &[Term], a: i64) -> Vec<Term> {
    let mut arguments: Vec<_> = coordinates.iter().map(|x| (x.clone(), x.clone())).collect();
    for difference in pairs(coordinates).map(|(x, y)| x.minus(y)) {
        let share = difference.abs().over(a);
        arguments.extend([(difference.abs(), difference), (share.clone(), share)]);
    }
    let sequence = |(size, signed): &(Term, Term), c: i64| {
        let root = signed.root(a * a + 4);
        let twice = match c {
            0 => root,
            1.. => size.times(c).plus(&root),
            _ => root.minus(&size.times(-c)),
        };
        // Where they fit at all, they are what is wanted.
        Term { cost: size.cost + 2, ..twice.over(2) }
    };
    arguments.iter().flat_map(|argument| [2 - a, 2 + a, a, -a].map(|c| sequence(argument, c))).collect()
}

/// The P-positions of the game like Wythoff's that belongs to `numeration`: as a formula in two `names`, and in words.
pub fn beatty_pairs(names: &[String], numeration: Numeration) -> Option<[String; 2]> {
    let ([x, y], Numeration::Ostrowski(a)) = (names, numeration) else { return None };
    let gap = format!("abs({x} - {y})");
    if a == 1 {
        let formula = format!("min({x}, {y}) == ({gap} + isqrt(5 * ({x} - {y}) * ({x} - {y}))) / 2");
        return Some([
            formula,
            "the pairs (⌊nφ⌋, ⌊nφ²⌋) for n ≥ 0, in either order, with φ = (1 + √5)/2".into(),
        ]);
    }
    let radicand = a * a + 4;
    let root = format!("isqrt({radicand} * ({gap} / {a}) ** 2)");
    let (lower, alpha) = match a {
        2 => (format!("isqrt(2 * ({gap} / 2) ** 2)"), "√2".into()),
        3 => (format!("({root} - {gap} / 3) / 2"), "(√13 − 1)/2".into()),
        _ => (format!("({root} - {} * ({gap} / {a})) / 2", a - 2), format!("(√{radicand} − {})/2", a - 2)),
    };
    Some([
        format!("{gap} % {a} == 0 && min({x}, {y}) == {lower}"),
        format!("the pairs (⌊nα⌋, ⌊nα⌋ + {a}n) for n ≥ 0, in either order, with α = {alpha}"),
    ])
}

/// One term for each way to behave on the `sample`, the cheapest first. `numeration` suggests which kinds may serve.
pub(super) fn terms(
    names: &[String],
    sample: &[Vec<u64>],
    numeration: Numeration,
    of_values: bool,
) -> Vec<Term> {
    let coordinate = |(axis, name): (usize, &String)| {
        let values = sample.iter().map(|position| position[axis] as i64).collect();
        Term { text: name.clone(), binding: Binding::Whole, cost: 1, values, modulus: None }
    };
    let coordinates: Vec<_> = names.iter().enumerate().map(coordinate).collect();
    let mut terms = linear(&coordinates);
    let largest_divisor = [0, 100, 12, 6].get(names.len()).copied().unwrap_or(4);
    for term in linear(&coordinates) {
        terms.extend((2..=largest_divisor).flat_map(|k| [term.modulo(k), term.over(k)]));
    }
    for x in &coordinates {
        terms.extend((2..=4).flat_map(|k| [x.next(k - 1), x.times(k), x.next(1).over(k)]));
    }
    if of_values {
        let remainders: Vec<_> =
            terms.iter().filter(|term| term.modulus.is_some_and(|k| k <= 24)).cloned().collect();
        for term in remainders {
            terms.extend((2..=6).flat_map(|k| [term.over(k), term.modulo(k), term.over(k).modulo(2)]));
        }
    }
    terms.extend(match numeration {
        Numeration::Base(2) => binary(&coordinates),
        Numeration::Base(_) => Vec::new(),
        Numeration::Ostrowski(a) => beatty(&coordinates, a.into()),
    });
    terms.sort_by_key(|term| term.cost);
    let mut seen = FxHashSet::default();
    terms.retain(|term| seen.insert(term.values.clone()));
    terms
}
