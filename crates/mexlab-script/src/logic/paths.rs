//! Running a program on unknown numbers. It forks at each test, and each path keeps what must be so for it to be taken.

use mexlab_pattern::trusted::{Fault, Formula, Linear, Move, Var};

use crate::tree::{Loop, Node, Over, Program, Slot};

/// The most paths at one point, and the most kinds of move.
const MAX_CASES: usize = 2000;
/// The longest range of constants that is taken turn by turn.
const MAX_UNROLLED: i128 = 16;
/// The variables below this are kept for the prover: for coordinates, a value and an option.
const FIRST_FRESH: Var = 32;

/// Why a text has no translation.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Untranslated {
    /// It has this at a line.
    At(u32, String),
    /// It asks more of a value than whether it is 0.
    NeedsValues,
}

pub(super) type Result<T> = std::result::Result<T, Untranslated>;

pub(super) fn refuse<T>(line: u32, what: &str) -> Result<T> {
    Err(Untranslated::At(line, what.into()))
}

/// What a conjecture's values are taken from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Knowledge {
    /// The patterns of P-positions.
    #[default]
    Outcomes,
    /// The patterns of values.
    Values,
    /// Each row is taken for a P-position.
    AssumedLost,
    /// Each row's value is taken to be the variable after its coordinates.
    AssumedValue,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Value {
    Sum(Linear),
    /// A constant times the square of a sum. Only a root can take it.
    Square(i128, Linear),
    /// A nim-value of which it is known only that it is not 0.
    Positive,
}

impl From<i128> for Value {
    fn from(constant: i128) -> Self {
        Self::Sum(constant.into())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Next,
    Continue,
    Break,
    Return,
    /// A conjecture has asked for a position that does not exist.
    Skip,
}

#[derive(Debug, Clone)]
pub(super) struct Path {
    /// Their variables are coordinates, turns of loops, or functions of those.
    pub(super) facts: Vec<Formula>,
    pub(super) slots: Vec<Option<Value>>,
    pub(super) flow: Flow,
    /// That of the last node.
    pub(super) value: Value,
}

impl Path {
    pub(super) fn start() -> Self {
        Self { facts: Vec::new(), slots: Vec::new(), flow: Flow::Next, value: 0.into() }
    }

    pub(super) fn giving(self, value: impl Into<Value>) -> Self {
        Self { value: value.into(), ..self }
    }

    pub(super) fn is_true(&self) -> bool {
        self.value != 0.into()
    }

    /// It as far as `fact` holds, unless that plainly cannot be.
    pub(super) fn given(&self, fact: Formula) -> Option<Self> {
        let truth = match &fact {
            _ if self.facts.contains(&fact) => Some(true),
            _ if self.facts.contains(&fact.clone().negated()) => Some(false),
            Formula::Zero(sum) => sum.as_constant().map(|constant| constant == 0),
            Formula::Not(inner) if let Formula::Zero(sum) = &**inner => {
                sum.as_constant().map(|constant| constant != 0)
            }
            Formula::AtMostZero(sum) if sum.constant <= 0 && sum.terms.values().all(|&factor| factor < 0) => {
                Some(true)
            }
            Formula::AtMostZero(sum) if sum.constant > 0 && sum.terms.values().all(|&factor| factor > 0) => {
                Some(false)
            }
            _ => None,
        };
        let mut path = self.clone();
        path.facts.extend(truth.is_none().then_some(fact));
        (truth != Some(false)).then_some(path)
    }

    /// It with the value `yes` where `fact` holds, and with `no` elsewhere.
    pub(super) fn fork(&self, fact: Formula, yes: Value, no: Value) -> Vec<Self> {
        [(fact.clone(), yes), (fact.negated(), no)]
            .into_iter()
            .filter_map(|(fact, value)| Some(self.given(fact)?.giving(value)))
            .collect()
    }
}

/// What the nodes that reach outside a program mean.
pub(super) trait Setting {
    fn offer(&self, translator: &mut Translator, path: &Path, option: Vec<Linear>, line: u32) -> Result<()>;

    fn look_up(&self, translator: &mut Translator, path: Path, position: Vec<Linear>) -> Result<Vec<Path>>;
}

pub(super) struct Translator {
    fresh: Var,
    pub(super) moves: Vec<Move>,
    pub(super) faults: Vec<Fault>,
}

type GoOn<'a> = &'a mut dyn FnMut(&mut Translator, Path, Vec<Value>) -> Result<Vec<Path>>;

/// Goes on with each of `paths` that has not been left.
pub(super) fn then(paths: Vec<Path>, mut go_on: impl FnMut(Path) -> Result<Vec<Path>>) -> Result<Vec<Path>> {
    let mut all = Vec::new();
    for path in paths {
        all.extend(if path.flow == Flow::Next { go_on(path)? } else { vec![path] });
        if all.len() > MAX_CASES {
            return refuse(0, "too many cases");
        }
    }
    Ok(all)
}

impl Translator {
    pub(super) fn new() -> Self {
        Self { fresh: FIRST_FRESH, moves: Vec::new(), faults: Vec::new() }
    }

    pub(super) fn new_variable(&mut self) -> Var {
        self.fresh += 1;
        self.fresh - 1
    }

    /// Notes that `what` happens if `path` is taken, which `is_error` or is merely not translated.
    pub(super) fn note(&mut self, path: Option<Path>, line: u32, what: &str, is_error: bool) {
        let when = path.map(|path| Formula::exists(path.facts, |variable| variable < FIRST_FRESH));
        self.faults.extend(when.map(|when| Fault { when, what: format!("line {line} {what}"), is_error }));
    }

    pub(super) fn fault(&mut self, path: Option<Path>, line: u32, what: &str) {
        self.note(path, line, what, true);
    }

    pub(super) fn add_move(&mut self, path: Path, to: Vec<Linear>, line: u32) -> Result<()> {
        self.moves.push(Move { when: path.facts, to });
        if self.moves.len() > MAX_CASES { refuse(line, "too many kinds of move") } else { Ok(()) }
    }

    /// Runs `work` from `path`, forgets the slots that it declares, and makes one path of those that end alike.
    pub(super) fn scoped(
        &mut self,
        path: Path,
        work: impl FnOnce(&mut Self, Path) -> Result<Vec<Path>>,
    ) -> Result<Vec<Path>> {
        let first_new = self.fresh;
        let is_old = |value: &Value| match value {
            Value::Sum(sum) | Value::Square(_, sum) => sum.terms.keys().all(|&variable| variable < first_new),
            Value::Positive => true,
        };
        let mut groups = Vec::<Vec<Path>>::new();
        for mut end in work(self, path.clone())? {
            end.slots
                .iter_mut()
                .zip(&path.slots)
                .filter(|(_, before)| before.is_none())
                .for_each(|(slot, _)| *slot = None);
            let can_join = is_old(&end.value) && end.slots.iter().flatten().all(is_old);
            let is_alike = |group: &&mut Vec<Path>| {
                can_join
                    && (group[0].flow, &group[0].value, &group[0].slots) == (end.flow, &end.value, &end.slots)
            };
            match groups.iter_mut().find(is_alike) {
                Some(group) => group.push(end),
                None => groups.push(vec![end]),
            }
        }
        // Paths cover all cases but faults, so the only group needs no condition.
        let is_only = groups.len() == 1;
        let join = |mut group: Vec<Path>| {
            if group.len() > 1 {
                let own = |end: &Path| {
                    Formula::exists(end.facts[path.facts.len()..].into(), |variable| variable < first_new)
                };
                let any = (!is_only).then(|| Formula::Any(group.iter().map(own).collect()));
                group[0].facts = path.facts.iter().cloned().chain(any).collect();
            }
            group.swap_remove(0)
        };
        Ok(groups.into_iter().map(join).collect())
    }

    /// The paths through `program` on these `arguments`. They have the slots of `path` again.
    pub(super) fn call(
        &mut self,
        program: &Program,
        arguments: Vec<Value>,
        path: Path,
        setting: &dyn Setting,
    ) -> Result<Vec<Path>> {
        let mut slots: Vec<_> = arguments.into_iter().map(Some).collect();
        slots.resize(program.is_reassigned.len(), None);
        self.scoped(path, |translator, path| {
            let ends = translator.node(&program.body, Path { slots, ..path.clone() }, setting)?;
            Ok(ends.into_iter().map(|end| Path { slots: path.slots.clone(), ..end }).collect())
        })
    }

    /// Goes on with the values of `nodes`, which are worked out in turn.
    fn with_values(
        &mut self,
        nodes: &[Node],
        known: Vec<Value>,
        path: Path,
        setting: &dyn Setting,
        go_on: GoOn,
    ) -> Result<Vec<Path>> {
        let Some((node, later)) = nodes.split_first() else { return go_on(self, path, known) };
        then(self.node(node, path, setting)?, |path| {
            let known = known.iter().chain([&path.value]).cloned().collect();
            self.with_values(later, known, path, setting, go_on)
        })
    }

    fn node(&mut self, node: &Node, mut path: Path, setting: &dyn Setting) -> Result<Vec<Path>> {
        match node {
            &Node::Constant(value) => Ok(vec![path.giving(i128::from(value))]),
            &Node::Get(slot) => {
                path.value = path.slots[slot].clone().expect("a variable is declared before it is used");
                Ok(vec![path])
            }
            Node::Set(slot, value) => then(self.node(value, path, setting)?, |mut path| {
                path.slots[*slot] = Some(path.value.clone());
                Ok(vec![path.giving(0)])
            }),
            Node::Apply { op, operands, line } => self.scoped(path, |translator, path| {
                translator.with_values(
                    &operands[..],
                    Vec::new(),
                    path,
                    setting,
                    &mut |translator, path, values| {
                        translator.apply(*op, [&values[0], &values[1]], path, *line)
                    },
                )
            }),
            Node::If(parts) => self.scoped(path, |translator, path| {
                then(translator.node(&parts[0], path, setting)?, |path| {
                    translator.node(&parts[if path.is_true() { 1 } else { 2 }], path, setting)
                })
            }),
            Node::Block(nodes) => self.scoped(path, |translator, path| {
                nodes.iter().try_fold(vec![path.giving(0)], |paths, node| {
                    then(paths, |path| translator.node(node, path, setting))
                })
            }),
            Node::Loop(repeated) => {
                self.scoped(path, |translator, path| translator.repeat(repeated, path, setting))
            }
            Node::List { line, .. } => refuse(*line, "a list"),
            Node::Break => Ok(vec![Path { flow: Flow::Break, ..path.giving(0) }]),
            Node::Continue => Ok(vec![Path { flow: Flow::Continue, ..path.giving(0) }]),
            Node::Return(value) => {
                then(self.node(value, path, setting)?, |path| Ok(vec![Path { flow: Flow::Return, ..path }]))
            }
            Node::Call(body) => self.scoped(path, |translator, path| {
                Ok(landed(translator.node(body, path, setting)?, Flow::Return))
            }),
            Node::LookUp(position) => {
                self.with_values(position, Vec::new(), path, setting, &mut |translator, path, values| {
                    setting.look_up(translator, path, sums(values, 0)?)
                })
            }
            Node::Offer { coordinates, line } => self.scoped(path, |translator, path| {
                translator.with_values(
                    coordinates,
                    Vec::new(),
                    path,
                    setting,
                    &mut |translator, path, values| {
                        setting
                            .offer(translator, &path, sums(values, *line)?, *line)
                            .map(|()| vec![path.giving(0)])
                    },
                )
            }),
        }
    }

    fn repeat(&mut self, repeated: &Loop, path: Path, setting: &dyn Setting) -> Result<Vec<Path>> {
        match &repeated.over {
            Over::Items(slot, items) => {
                self.with_values(items, Vec::new(), path, setting, &mut |translator, path, items| {
                    translator.turns(repeated, *slot, items, path, setting)
                })
            }
            Over::Range(slot, ends) => {
                self.with_values(ends, Vec::new(), path, setting, &mut |translator, path, ends| {
                    let ends = sums(ends, repeated.line)?;
                    match (ends[0].as_constant(), ends[1].as_constant()) {
                        (Some(first), Some(last)) if last - first < MAX_UNROLLED => translator.turns(
                            repeated,
                            *slot,
                            (first..=last).map(Value::from).collect(),
                            path,
                            setting,
                        ),
                        _ => translator.any_turn(repeated, *slot, [&ends[0], &ends[1]], path, setting),
                    }
                })
            }
            Over::Divisors(..) => refuse(repeated.line, "a loop over divisors"),
            Over::While(_) | Over::DoWhile(_) => refuse(repeated.line, "a while loop"),
        }
    }

    fn turn(
        &mut self,
        repeated: &Loop,
        slot: Slot,
        item: Value,
        path: Path,
        setting: &dyn Setting,
    ) -> Result<Vec<Path>> {
        self.scoped(path, |translator, mut path| {
            path.slots[slot] = Some(item);
            then(landed(translator.node(&repeated.body, path, setting)?, Flow::Continue), |path| {
                Ok(vec![path.giving(0)])
            })
        })
    }

    fn turns(
        &mut self,
        repeated: &Loop,
        slot: Slot,
        items: Vec<Value>,
        path: Path,
        setting: &dyn Setting,
    ) -> Result<Vec<Path>> {
        let ends = items.into_iter().try_fold(vec![path.giving(0)], |paths, item| {
            then(paths, |path| self.turn(repeated, slot, item.clone(), path, setting))
        })?;
        Ok(landed(ends, Flow::Break))
    }

    /// A loop whose turns leave no trace but their options is "there is a turn".
    fn any_turn(
        &mut self,
        repeated: &Loop,
        slot: Slot,
        [first, last]: [&Linear; 2],
        path: Path,
        setting: &dyn Setting,
    ) -> Result<Vec<Path>> {
        let mut item = Linear::of(self.new_variable());
        if first.as_constant().is_none_or(|first| first < 0) {
            item = item.plus(1, first);
        }
        if let Some(within) = path.given(first.at_most(&item)).and_then(|path| path.given(item.at_most(last)))
        {
            let ends = self.turn(repeated, slot, Value::Sum(item), within, setting)?;
            if ends.iter().any(|end| end.flow != Flow::Next || end.slots != path.slots) {
                return refuse(
                    repeated.line,
                    "a loop that may end early, or that changes a variable outside it",
                );
            }
        }
        Ok(vec![path.giving(0)])
    }
}

/// `paths`, of which those that have left by `flow` go on here.
fn landed(mut paths: Vec<Path>, flow: Flow) -> Vec<Path> {
    paths.iter_mut().filter(|path| path.flow == flow).for_each(|path| path.flow = Flow::Next);
    paths
}

pub(super) fn sums(values: Vec<Value>, line: u32) -> Result<Vec<Linear>> {
    let sum = |value| match value {
        Value::Sum(sum) => Ok(sum),
        Value::Square(..) => refuse(line, "a product of two variables"),
        Value::Positive => Err(Untranslated::NeedsValues),
    };
    values.into_iter().map(sum).collect()
}
