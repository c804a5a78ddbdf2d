//! Reading rules as those of a vector subtraction game, whose outcomes need no table.
//!
//! It follows the typed tree with linear numbers in the place of values. Each option must take a fixed vector, plus another for each
//! turn of one loop, under conditions that say just that no coordinate gets negative. Anything else, and any chance of a fault
//! in the table, makes it give up.

mod linear;

use std::collections::BTreeSet;

use mexlab_core::{Ray, Rays};

use self::linear::{Least, Linear, ONE, TURN};
use crate::arithmetic::Op;
use crate::tree::{Loop, Node, Over, Program, Slot};

/// The most nodes that are followed and moves that are listed, as loops between constants are unrolled.
const MAX_STEPS: usize = 100_000;

#[derive(Clone)]
struct Reader {
    /// The greatest value of each coordinate, of the turn, and of 1.
    greatest: Linear,
    slots: Vec<Option<Least>>,
    /// The node in hand is reached where all these are at least 0.
    guards: Vec<Linear>,
    is_in_loop: bool,
    rays: BTreeSet<Ray>,
    /// A bound on the turns of all loops at one position.
    turns: i128,
    steps_left: usize,
}

/// The ray of an `option` that is offered in each turn where the `guards` hold, if that is one.
fn ray(option: &[Linear], guards: &[Linear]) -> Option<Ray> {
    let mut ray = Ray { start: Vec::new(), step: Vec::new() };
    for (axis, coordinate) in option.iter().enumerate() {
        let take = Linear::term(axis, 1).plus(-1, *coordinate).filter(|take| !take.has_coordinates())?;
        ray.start.push(take.0[ONE].try_into().ok()?);
        ray.step.push(take.0[TURN].try_into().ok()?);
    }
    let mut is_guarded: Vec<_> =
        ray.start.iter().zip(&ray.step).map(|(start, step)| start | step == 0).collect();
    for guard in guards {
        // It must hold wherever no coordinate of the option is negative, as a sum of those and of a rest.
        let rest = option.iter().zip(guard.0).try_fold(*guard, |rest, (&x, factor)| rest.plus(-factor, x))?;
        if guard.0[..TURN].iter().chain(&rest.0).any(|&factor| factor < 0) {
            return None;
        }
        let axes: Vec<_> = (0..option.len()).filter(|&axis| guard.0[axis] > 0).collect();
        if let [axis] = axes[..] {
            is_guarded[axis] |= rest.0[TURN] == 0 && rest.0[ONE] < guard.0[axis];
        }
    }
    (!is_guarded.contains(&false) && ray.start.iter().any(|&take| take > 0)).then_some(ray)
}

impl Reader {
    fn spend(&mut self) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        Some(())
    }

    /// A bound on the size of `number` in the table.
    fn size(&self, number: Linear) -> i128 {
        number
            .0
            .iter()
            .zip(self.greatest.0)
            .fold(0, |sum, (factor, most)| sum.saturating_add(factor.abs().saturating_mul(most)))
    }

    /// Unless it may overflow.
    fn number(&mut self, node: &Node) -> Option<Least> {
        self.spend()?;
        let number = match node {
            &Node::Constant(value) => Least::constant(value.into()),
            &Node::Get(slot) => self.slots[slot].clone()?,
            Node::Apply { op, operands, .. } => {
                let [a, b] = [self.number(&operands[0])?, self.number(&operands[1])?];
                let times =
                    |factor: i64, number: &Least| Least::constant(0).plus(factor.into(), number.as_linear()?);
                match (op, a.as_constant(), b.as_constant()) {
                    (_, Some(a), Some(b)) => Least::constant(op.apply(a, b).ok()?.into()),
                    (Op::Add, ..) => {
                        b.as_linear().map_or_else(|| b.plus(1, a.as_linear()?), |b| a.plus(1, b))?
                    }
                    (Op::Subtract, ..) => a.plus(-1, b.as_linear()?)?,
                    (Op::Negate, ..) => times(-1, &a)?,
                    (Op::Multiply, Some(factor), _) => times(factor, &b)?,
                    (Op::Multiply, _, Some(factor)) => times(factor, &a)?,
                    (Op::Divide, _, Some(divisor)) => a.divided(divisor)?,
                    (Op::Min, ..) if a.0.len() + b.0.len() <= 64 => Least([a.0, b.0].concat()),
                    _ => return None,
                }
            }
            Node::Call(inner) => self.number(inner)?,
            Node::Block(nodes) => {
                let (last, before) = nodes.split_last()?;
                before.iter().try_for_each(|node| self.declare(node))?;
                self.number(last)?
            }
            _ => return None,
        };
        number.0.iter().all(|&(linear, _)| self.size(linear) < 1 << 62).then_some(number)
    }

    fn declare(&mut self, node: &Node) -> Option<()> {
        let Node::Set(slot, value) = node else { return None };
        self.slots[*slot] = Some(self.number(value)?);
        Some(())
    }

    /// Numbers that are all at least 0 just where `condition` has this `truth`.
    fn guards_of(&mut self, condition: &Node, truth: bool) -> Option<Vec<Linear>> {
        let known = |holds: bool| Some(Vec::from_iter((holds != truth).then(|| Linear::term(ONE, -1))));
        match condition {
            &Node::Constant(value) => known(value != 0),
            Node::If(parts) => match &**parts {
                [first, Node::Constant(0), Node::Constant(1)] => self.guards_of(first, !truth),
                [first, second, Node::Constant(0)] if truth => {
                    Some([self.guards_of(first, true)?, self.guards_of(second, true)?].concat())
                }
                [first, Node::Constant(1), second] if !truth => {
                    Some([self.guards_of(first, false)?, self.guards_of(second, false)?].concat())
                }
                _ => None,
            },
            Node::Apply { op, operands, .. } => {
                let [a, b] = [self.number(&operands[0])?, self.number(&operands[1])?];
                if let (Some(a), Some(b)) = (a.as_constant(), b.as_constant()) {
                    return known(op.apply(a, b).ok()? != 0);
                }
                let (high, low, gap) = match (op, truth) {
                    (Op::AtLeast, true) | (Op::Less, false) => (a, b, 0),
                    (Op::Greater, true) | (Op::AtMost, false) => (a, b, 1),
                    (Op::AtMost, true) | (Op::Greater, false) => (b, a, 0),
                    (Op::Less, true) | (Op::AtLeast, false) => (b, a, 1),
                    _ => return None,
                };
                high.at_least(low.as_linear()?.plus(gap, Linear::term(ONE, 1))?)
            }
            _ => None,
        }
    }

    /// Follows `node` under further `guards`, unless one of them never holds.
    fn under(&mut self, guards: Vec<Linear>, node: &Node) -> Option<()> {
        if guards.iter().any(|&guard| Least::from(guard).as_constant().is_some_and(|value| value < 0)) {
            return Some(());
        }
        let before = self.guards.len();
        self.guards.extend(guards);
        self.follow(node)?;
        self.guards.truncate(before);
        Some(())
    }

    fn follow(&mut self, node: &Node) -> Option<()> {
        self.spend()?;
        match node {
            Node::Block(nodes) => nodes.iter().try_for_each(|node| self.follow(node)),
            Node::Call(body) => self.follow(body),
            Node::Set(..) => self.declare(node),
            Node::If(parts) => [true, false].into_iter().zip(&parts[1..]).try_for_each(|(truth, case)| {
                if !truth && matches!(case, Node::Constant(_))
                    || matches!(case, Node::Block(nodes) if !truth && nodes.is_empty())
                {
                    return Some(());
                }
                let guards = self.guards_of(&parts[0], truth)?;
                self.under(guards, case)
            }),
            Node::Loop(repeated) => self.repeat(repeated),
            Node::Offer { coordinates, .. } => {
                let option: Vec<_> =
                    coordinates.iter().map(|x| self.number(x)?.as_linear()).collect::<Option<_>>()?;
                self.offer(&option)
            }
            _ => self.number(node).map(drop),
        }
    }

    fn offer(&mut self, option: &[Linear]) -> Option<()> {
        let ends = self.guards.iter().filter(|guard| !guard.has_coordinates() && guard.0[TURN] < 0);
        let Some(last) = ends.map(|end| end.0[ONE].div_euclid(-end.0[TURN])).min() else {
            self.rays.insert(ray(option, &self.guards)?);
            return Some(());
        };
        // A loop that ends after so many turns gives single moves.
        for turn in 0..=last {
            let at =
                |numbers: &[Linear]| numbers.iter().map(|number| number.at(turn)).collect::<Option<Vec<_>>>();
            self.rays.insert(ray(&at(option)?, &at(&self.guards)?)?);
            self.spend()?;
        }
        Some(())
    }

    fn unroll(&mut self, slot: Slot, mut items: impl Iterator<Item = Least>, body: &Node) -> Option<()> {
        items.try_for_each(|item| {
            self.slots[slot] = Some(item);
            self.turns += 1 + self.greatest.0[TURN];
            self.follow(body)
        })
    }

    fn repeat(&mut self, Loop { over, body, .. }: &Loop) -> Option<()> {
        let (slot, first, last) = match over {
            Over::Range(slot, [first, last]) => (*slot, self.number(first)?.as_linear()?, self.number(last)?),
            Over::Items(slot, items) => {
                let items: Vec<_> = items.iter().map(|item| self.number(item)).collect::<Option<_>>()?;
                return self.unroll(*slot, items.into_iter(), body);
            }
            _ => return None,
        };
        if let (Some(first), Some(last)) = (Least::from(first).as_constant(), last.as_constant()) {
            return self.unroll(slot, (first..=last).map(|item| Least::constant(item.into())), body);
        } else if self.is_in_loop {
            return None;
        }
        let span = last.plus(-1, first)?;
        let last_turn = span.0.iter().map(|&(linear, divisor)| self.size(linear) / divisor).min()?;
        self.turns = self.turns.checked_add(last_turn.checked_add(1)?).filter(|&turns| turns < 1 << 62)?;
        // The loop may count what is taken, or what is left.
        let turn = Linear::term(TURN, 1);
        let counters = [first.plus(1, turn), last.as_linear().and_then(|last| last.plus(-1, turn))];
        let mut rays = std::mem::take(&mut self.rays);
        *self = counters.into_iter().flatten().find_map(|counter| {
            let mut inner = Self { is_in_loop: true, ..self.clone() };
            inner.greatest.0[TURN] = last_turn;
            inner.slots[slot] = Some(counter.into());
            inner.under(span.at_least(turn)?, body)?;
            Some(Self { is_in_loop: false, greatest: self.greatest, ..inner })
        })?;
        rays.extend(std::mem::take(&mut self.rays));
        self.rays = rays;
        Some(())
    }
}

/// The moves of `program` at the positions up to `last`, where its loops may take `max_turns`.
pub(crate) fn rays(program: &Program, last: &[u64], max_turns: u64) -> Option<Rays> {
    if program.splits || program.has_illegal || program.is_reassigned.contains(&true) {
        return None;
    }
    let mut reader = Reader {
        greatest: Linear::term(ONE, 1),
        slots: vec![None; program.is_reassigned.len()],
        guards: Vec::new(),
        is_in_loop: false,
        rays: BTreeSet::new(),
        turns: 0,
        steps_left: MAX_STEPS,
    };
    for (axis, &last) in last.iter().enumerate() {
        reader.greatest.0[axis] = last.into();
        reader.slots[axis] = Some(Linear::term(axis, 1).into());
    }
    reader.follow(&program.body)?;
    (reader.turns < max_turns.into())
        .then(|| Rays { rays: reader.rays.into_iter().collect(), takes: Vec::new() })
}
