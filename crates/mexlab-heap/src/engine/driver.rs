//! Starting the engine that the policy chooses, and running it.

use std::cell::OnceCell;

use mexlab_core::{Error, HeapGame, Monitor, Result, bad_input};

use super::classes::Classes;
use super::horizon::Horizon;
use super::kernel::{Form, Kernel, Setup};
use super::mask::Mask;
use super::naive::{Naive, Textbook};
use super::plain::Plain;
use super::policy::{Choice, Observed, Plan, Policy};
use super::round::{Beside, Engine, Kind, Paced, Status};
use super::runs::Runs;
use super::sparse::Sparse;
use super::tabled::Tabled;
use crate::period::{Period, prove};
use crate::rules::{Known, Ruleset};
use crate::simd::Level;
use crate::store::Store;

pub(crate) struct Driver {
    pub(crate) rules: Known,
    /// The set that a game without a code plays by beyond its first heaps, once a window has dropped values.
    beyond: Option<Ruleset>,
    pub(crate) level: Level,
    /// The kernel's, where a test wants another than the level's.
    pub(crate) form: Option<Form>,
    pub(crate) policy: Policy,
    /// Whether a window may have dropped values, and what a game that splits must keep to then.
    is_confined: bool,
    horizon: Option<Horizon>,
    /// None until a value is computed, as a finished checkpoint needs none.
    engine: Option<(Kind, Box<dyn Engine>)>,
}

/// The first `len` values of a store, as evidence.
struct Stored<'a> {
    rules: &'a Known,
    store: &'a Store,
    len: usize,
    monitor: &'a dyn Monitor,
    horizon: Option<Horizon>,
    best_mask: OnceCell<(Mask, usize)>,
}

impl Observed for Stored<'_> {
    fn best_mask(&self) -> (Mask, usize) {
        let rules = self.rules.code().expect("only codes are asked for a mask");
        let fixed = |Horizon { mask, depth }| (mask, mask.rare_heaps(self.store, depth).len());
        *self
            .best_mask
            .get_or_init(|| self.horizon.map_or_else(|| Mask::best(rules, self.store, self.len), fixed))
    }

    fn has_horizon(&self) -> bool {
        self.horizon.is_some()
    }

    fn proved_period(&self) -> Option<Period> {
        prove(self.rules, self.store, self.len, self.monitor)
    }
}

impl Driver {
    pub(crate) fn new(rules: Known, plan: Plan, level: Level) -> Result<Self> {
        if plan == Plan::Textbook && !rules.code().is_some_and(Kernel::suits) {
            let name = rules.game.label();
            bad_input!(
                "the textbook method is for finite codes that split in two, which {name} is not; use the method auto"
            );
        }
        Ok(Self {
            policy: Policy::new(&rules, plan),
            rules,
            beyond: None,
            level,
            form: None,
            is_confined: false,
            horizon: None,
            engine: None,
        })
    }

    pub(crate) fn game(&self) -> &dyn HeapGame {
        &*self.rules.game
    }

    pub(crate) fn kind(&self) -> Option<Kind> {
        self.engine.as_ref().map(|&(kind, _)| kind)
    }

    /// See [`Engine::growth`].
    pub(crate) fn growth(&self) -> Option<f64> {
        self.engine.as_ref()?.1.growth()
    }

    /// How many of the stored values are proved.
    pub(crate) fn certified(&self, store: &Store) -> usize {
        self.engine.as_ref().map_or(store.len(), |(_, engine)| engine.certified(store))
    }

    /// Stores some more values below heap `end`, and runs `beside` meanwhile.
    pub(crate) fn round(
        &mut self,
        store: &mut Store,
        end: usize,
        monitor: &dyn Monitor,
        beside: Beside,
    ) -> Result<()> {
        self.choose(store, monitor)?;
        let Some((_, engine)) =
            self.engine.as_mut().filter(|(_, engine)| engine.status(store) != Status::Stuck)
        else {
            debug_assert!(self.horizon.is_some(), "otherwise the last of the choices suits any game");
            let heap = store.heap(store.len());
            return Err(Error::Failed(format!(
                "by heap {heap} the values have passed 65,535, which no window can follow"
            )));
        };
        engine.round(store, end, monitor, beside)
    }

    /// Forgets all but the game, for a store that was cut back.
    pub(crate) fn restart(&mut self) {
        self.policy = Policy::new(&self.rules, Plan::Fastest);
        self.beyond = None;
        self.is_confined = false;
        self.horizon = None;
        self.engine = None;
    }

    /// From now on reads only the first `depth` values and the latest. Gives the mask of the horizon, if there is one: the
    /// one that an earlier run `kept`, or else the best.
    pub(crate) fn confine(
        &mut self,
        store: &Store,
        depth: usize,
        kept: Option<Mask>,
        monitor: &dyn Monitor,
    ) -> Result<Option<Mask>> {
        if !self.is_confined {
            debug_assert_eq!(self.certified(store), store.len());
            let period = if kept.is_none() { prove(&self.rules, store, depth, monitor) } else { None };
            monitor.check()?;
            if self.rules.code().is_none() {
                self.beyond = Some(Ruleset::of_large_heaps(self.game(), monitor)?);
            }
            let splitting = self.rules.code().filter(|rules| rules.splits(2) && period.is_none());
            self.horizon = match (splitting, kept) {
                (None, _) => None,
                (_, Some(mask)) => Some(Horizon { depth, mask }),
                (Some(rules), None) if store.gap().is_empty() => {
                    Some(Horizon::new(store, Mask::best(rules, store, store.len()).0, depth)?)
                }
                _ => {
                    return Err(Error::Damaged(
                        "the checkpoint has neither a mask nor a period; remove it".into(),
                    ));
                }
            };
            self.engine = period.map(|period| (Kind::Periodic, Paced::boxed(period)));
            self.policy = self.policy.confined();
            self.is_confined = true;
        }
        Ok(self.horizon.map(|horizon| horizon.mask))
    }

    /// Goes on after so many values before the latest were `dropped`.
    pub(crate) fn slide(&mut self, dropped: usize) {
        self.engine.take_if(|(_, engine)| !engine.slide(dropped));
        self.policy = self.policy.confined();
    }

    /// Records the proved values in the checkpoint, if there is one.
    pub(crate) fn save(&self, store: &mut Store) -> Result<()> {
        store.save(self.certified(store))?;
        match (&self.engine, store.checkpoint()) {
            (Some((_, engine)), Some(checkpoint)) => engine.keep(checkpoint),
            _ => Ok(()),
        }
    }

    fn choose(&mut self, store: &Store, monitor: &dyn Monitor) -> Result<()> {
        let len = self.certified(store);
        let current = self.engine.as_ref().map(|(kind, engine)| (*kind, engine.status(store)));
        let observed = Stored {
            rules: &self.rules,
            store,
            len,
            monitor,
            horizon: self.horizon,
            best_mask: OnceCell::new(),
        };
        let (choices, policy) = self.policy.decide(current, len, &observed);
        self.policy = policy;
        for choice in choices {
            // The engines for splits copy all values as they start.
            if matches!(choice, Choice::Sparse(_) | Choice::Plain)
                && self.rules.code().is_some_and(|rules| rules.splits(2))
            {
                monitor.draw_memory(
                    (len * Sparse::BYTES) as f64,
                    &format!("the splits beyond heap {}", store.heap(len)),
                )?;
            }
            if let Some(engine) = self.start(choice, store, monitor) {
                debug_assert_eq!(len, store.len(), "no engine takes over unproved candidates");
                self.engine = Some(engine);
                self.policy = policy.after_change(len);
                break;
            }
        }
        Ok(())
    }

    /// The chosen engine, unless the values are too few or too large for it.
    fn start(&self, choice: Choice, store: &Store, monitor: &dyn Monitor) -> Option<(Kind, Box<dyn Engine>)> {
        let code = || self.rules.code().cloned();
        let level = self.level;
        let form = self.form.unwrap_or(Form::suiting(level));
        let setup = Setup { level, form, depth: self.horizon.map(|horizon| horizon.depth) };
        Some(match choice {
            Choice::Naive => (Kind::Naive, Paced::boxed(Naive::new(code()?))),
            Choice::Textbook => (Kind::Textbook, Paced::boxed(Textbook::new(code()?))),
            Choice::Tabled { .. } if let Some(set) = &self.beyond => {
                (Kind::Tabled, Paced::boxed(Plain::new(set.clone(), store, level)))
            }
            Choice::Tabled { naive } => {
                (Kind::Tabled, Paced::boxed(Tabled::new(self.rules.game.clone(), naive)))
            }
            Choice::Plain => (Kind::Plain, Paced::boxed(Plain::new(code()?, store, level))),
            Choice::Runs => (Kind::Runs, Paced::boxed(Runs::new(&code()?, store))),
            Choice::Classes => (Kind::Classes, Paced::boxed(Classes::new(code()?, store, level, monitor)?)),
            Choice::Sparse(mask) => {
                (Kind::Sparse, Paced::boxed(Sparse::new(code()?, mask, store, level, setup.depth)?))
            }
            Choice::Kernel(mask) => (Kind::Kernel, Box::new(Kernel::new(code()?, mask, store, setup)?)),
            Choice::Periodic(period) => (Kind::Periodic, Paced::boxed(period)),
        })
    }
}
