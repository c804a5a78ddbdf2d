//! From a formula to the automaton of the numbers that make it true.

use mexlab_core::{Result, bad_input};
use num_bigint::BigUint;
use num_integer::Integer;
use rustc_hash::FxHashMap;

use super::arithmetic;
use super::automaton::{Automaton, union};
use super::effort::Effort;
use super::logic::{Formula, Linear, Var};
use super::numeration::Numeration;

/// A larger constant gets an automaton of its own, as in a sum it would make the states as many.
const SMALL: i128 = 16;

/// It decides formulas in one numeration.
pub struct Decider<'a> {
    numeration: Numeration,
    effort: &'a Effort<'a>,
    /// What [`Formula::Member`] speaks of, by number.
    patterns: FxHashMap<usize, Automaton>,
    sums: FxHashMap<(Vec<i128>, i64, bool), Automaton>,
    /// The variables that it needs itself count down from here.
    fresh: Var,
}

/// Automata that must all accept, for some values of the `bound` variables.
#[derive(Default)]
struct Conjunction {
    parts: Vec<Automaton>,
    bound: Vec<Var>,
}

impl Numeration {
    /// The fraction p / q, in lowest terms, by which √`radicand` is a multiple of √(a² + 4), if this is Ostrowski's for a.
    fn ratio_of_root(self, radicand: u32) -> Option<[i128; 3]> {
        let Self::Ostrowski(a) = self else { return None };
        let discriminant = i128::from(a).pow(2) + 4;
        let root = (discriminant * i128::from(radicand)).isqrt();
        let common = root.gcd(&discriminant);
        (root > 0 && root * root == discriminant * i128::from(radicand))
            .then(|| [a.into(), root / common, discriminant / common])
    }

    /// Whether each atom of `formula` has an automaton in it.
    pub fn suits(self, formula: &Formula) -> bool {
        !formula.has_atom(&|atom| match *atom {
            Formula::Bits(..) => self != Self::Base(2),
            Formula::Root(radicand, _) => self.ratio_of_root(radicand).is_none(),
            _ => false,
        })
    }
}

impl<'a> Decider<'a> {
    /// One that knows no pattern.
    pub fn new(numeration: Numeration, effort: &'a Effort<'a>) -> Self {
        Self {
            numeration,
            effort,
            patterns: FxHashMap::default(),
            sums: FxHashMap::default(),
            fresh: Var::MAX,
        }
    }

    /// Takes `automaton` as the pattern of this `number`, and gives it back as formulas see it: on valid spellings alone.
    pub fn define(&mut self, number: usize, automaton: &Automaton) -> Result<&Automaton> {
        let pattern = self.restricted(automaton)?;
        if pattern.row(0)[0] != 0 {
            bad_input!("an automaton that heeds leading zeros is no set of positions");
        }
        Ok(self.patterns.entry(number).insert_entry(pattern).into_mut())
    }

    fn valid(&self, tracks: &[Var]) -> Result<Automaton> {
        arithmetic::valid(self.numeration, tracks.len(), self.effort)?.renamed(tracks, self.effort)
    }

    fn restricted(&self, automaton: &Automaton) -> Result<Automaton> {
        automaton.product(&self.valid(automaton.tracks())?, |a, b| a && b, self.effort)
    }

    /// The automaton of `formula` on just these `tracks`, among which are its free variables.
    pub fn set(&mut self, formula: &Formula, tracks: &[Var]) -> Result<Automaton> {
        let set = self.automaton(formula)?.product(&self.valid(tracks)?, |a, b| a && b, self.effort)?;
        assert_eq!(set.tracks(), tracks, "a variable is neither bound nor expected");
        Ok(set)
    }

    /// Values of the variables below `count` for which `formula` holds, with some of any others.
    pub fn example(&mut self, formula: &Formula, count: usize) -> Result<Option<Vec<BigUint>>> {
        let tracks: Vec<_> = (0..count as Var).collect();
        Ok(self
            .set(&Formula::exists(vec![formula.clone()], |variable| tracks.contains(&variable)), &tracks)?
            .example())
    }

    fn automaton(&mut self, formula: &Formula) -> Result<Automaton> {
        let mut conjunction = Conjunction::default();
        match formula {
            Formula::Not(inner) => {
                let inner = self.automaton(inner)?;
                return inner.product(
                    &self.valid(inner.tracks())?,
                    |inner, is_valid| is_valid && !inner,
                    self.effort,
                );
            }
            Formula::Any(parts) => {
                let mut any = self.automaton(&Formula::All(Vec::new()).negated())?;
                for part in parts {
                    let either = any.product(&self.automaton(part)?, |a, b| a || b, self.effort)?;
                    any = self.restricted(&either)?;
                }
                return Ok(any);
            }
            Formula::Differ(sides) => {
                let just_one = self.automaton(&sides[0])?.product(
                    &self.automaton(&sides[1])?,
                    |a, b| a != b,
                    self.effort,
                )?;
                return self.restricted(&just_one);
            }
            Formula::Exists(bound, inner) => {
                conjunction.bound.extend(bound);
                self.gather(inner, &mut conjunction)?;
            }
            _ => self.gather(formula, &mut conjunction)?,
        }
        self.eliminate(conjunction)
    }

    fn new_variable(&mut self, conjunction: &mut Conjunction) -> Var {
        self.fresh -= 1;
        conjunction.bound.push(self.fresh);
        self.fresh
    }

    /// Adds to `conjunction` what makes `formula` hold.
    fn gather(&mut self, formula: &Formula, conjunction: &mut Conjunction) -> Result<()> {
        if !self.numeration.suits(formula) {
            bad_input!("{} has no automaton for one of the operations", self.numeration.in_words());
        }
        let part = match formula {
            Formula::All(parts) => return parts.iter().try_for_each(|part| self.gather(part, conjunction)),
            Formula::Zero(sum) => self.sum(sum.clone(), false, conjunction)?,
            Formula::AtMostZero(sum) => self.sum(sum.clone(), true, conjunction)?,
            Formula::Bits(op, variables) => {
                arithmetic::bits(*op, self.effort)?.renamed(variables, self.effort)?
            }
            &Formula::Root(radicand, variables) => self.root(radicand, variables)?,
            Formula::Member(number, sums) => {
                let mut variables = Vec::new();
                for sum in sums {
                    let variable = sum.as_variable().unwrap_or_else(|| self.new_variable(conjunction));
                    if sum.as_variable().is_none() {
                        self.gather(&Linear::of(variable).equals(sum), conjunction)?;
                    }
                    variables.push(variable);
                }
                self.patterns[number].renamed(&variables, self.effort)?
            }
            Formula::Not(_) | Formula::Any(_) | Formula::Differ(_) | Formula::Exists(..) => {
                self.automaton(formula)?
            }
        };
        conjunction.parts.push(part);
        Ok(())
    }

    fn sum(
        &mut self,
        mut sum: Linear,
        may_be_less: bool,
        conjunction: &mut Conjunction,
    ) -> Result<Automaton> {
        if sum.constant.abs() > SMALL {
            let variable = self.new_variable(conjunction);
            let constant =
                arithmetic::constant(self.numeration, &sum.constant.unsigned_abs().into(), self.effort)?;
            conjunction.parts.push(constant.renamed(&[variable], self.effort)?);
            sum.terms.insert(variable, std::mem::take(&mut sum.constant).signum());
        }
        let (variables, coefficients): (Vec<_>, Vec<_>) = sum.terms.into_iter().unzip();
        let key = (coefficients, -sum.constant as i64, may_be_less);
        if !self.sums.contains_key(&key) {
            let automaton =
                self.restricted(&arithmetic::linear(self.numeration, &key.0, key.1, key.2, self.effort)?)?;
            self.sums.insert(key.clone(), automaton);
        }
        self.sums[&key].renamed(&variables, self.effort)
    }

    /// With α = (a + √(a² + 4)) / 2, ⌊mα⌋ is m - 1 with a 0 appended, plus a, for each m from 1 (Schaeffer, Shallit and Zorcic).
    /// So with m = 2pn, that less apn is ⌊pn√(a² + 4)⌋, and the root is that divided by q.
    fn root(&mut self, radicand: u32, [n, root]: [Var; 2]) -> Result<Automaton> {
        let [a, p, q] = self.numeration.ratio_of_root(radicand).expect("the numeration suits");
        let mut positive = Conjunction::default();
        let [before, shifted, whole] = [(); 3].map(|()| self.new_variable(&mut positive));
        positive.parts.push(
            self.restricted(&arithmetic::shift(self.numeration, self.effort)?)?
                .renamed(&[before, shifted], self.effort)?,
        );
        let [n, root, before, shifted, whole] = [n, root, before, shifted, whole].map(Linear::of);
        let facts = Formula::All(vec![
            before.offset(1).equals(&n.times(2 * p)),
            whole.equals(&shifted.offset(a).plus(-a * p, &n)),
            root.times(q).at_most(&whole),
            whole.below(&root.times(q).offset(q)),
        ]);
        self.gather(&facts, &mut positive)?;
        let zero = self.automaton(&Formula::All(vec![Formula::Zero(n), Formula::Zero(root)]))?;
        self.eliminate(positive)?.product(&zero, |a, b| a || b, self.effort)
    }

    fn join(&self, mut parts: Vec<Automaton>) -> Result<Automaton> {
        parts.sort_by_key(|part| (part.tracks().len(), part.accepting().len()));
        parts.iter().try_fold(self.valid(&[])?, |all, part| all.product(part, |a, b| a && b, self.effort))
    }

    /// Removes each bound variable from just the parts that have it. The one that needs the fewest tracks goes first.
    fn eliminate(&self, Conjunction { mut parts, mut bound }: Conjunction) -> Result<Automaton> {
        let width = |parts: &[Automaton], variable: Var| {
            let with_it = parts.iter().filter(|part| part.tracks().contains(&variable));
            with_it.fold(Vec::new(), |tracks, part| union(&tracks, part.tracks())).len()
        };
        while let Some(place) = (0..bound.len()).min_by_key(|&place| width(&parts, bound[place])) {
            let variable = bound.remove(place);
            let with_it = parts.extract_if(.., |part| part.tracks().contains(&variable)).collect();
            parts.push(self.join(with_it)?.without(variable, self.effort)?);
        }
        self.join(parts)
    }
}
