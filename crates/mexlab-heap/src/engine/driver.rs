//! Starting the engine that the policy chooses, and running it.

use std::cell::OnceCell;
use std::sync::Arc;

use mexlab_core::{HeapGame, Monitor, Result, bad_input};

use super::naive::{Naive, Textbook};
use super::plain::Plain;
use super::policy::{Choice, Evidence, Plan, Policy};
use super::round::{Beside, Engine, Kind, Paced};
use super::sparse::Sparse;
use super::tabled::Tabled;
use crate::kernel::Kernel;
use crate::mask::Mask;
use crate::period::{Period, prove};
use crate::rules::Ruleset;
use crate::simd::Level;
use crate::store::Store;

pub(crate) struct Driver {
    game: Arc<dyn HeapGame>,
    pub(crate) level: Level,
    pub(crate) policy: Policy,
    /// None until a value is computed, as a finished checkpoint needs none.
    engine: Option<(Kind, Box<dyn Engine>)>,
}

/// The first `len` values of a store, as evidence.
struct Stored<'a> {
    game: &'a dyn HeapGame,
    store: &'a Store,
    len: usize,
    monitor: &'a dyn Monitor,
    best_mask: OnceCell<(Mask, usize)>,
}

impl Evidence for Stored<'_> {
    fn best_mask(&self) -> (Mask, usize) {
        let rules = Ruleset::of(self.game).expect("only codes are asked for a mask");
        *self.best_mask.get_or_init(|| Mask::best(rules, self.store, self.len))
    }

    fn proved_period(&self) -> Option<Period> {
        prove(self.game, self.store, self.len, self.monitor)
    }
}

impl Driver {
    pub(crate) fn new(game: Arc<dyn HeapGame>, plan: Plan, level: Level) -> Result<Self> {
        let code = Ruleset::of(&*game);
        if plan == Plan::Textbook && !code.is_some_and(Kernel::suits) {
            let name = code.map_or_else(|| "this game".into(), Ruleset::to_string);
            bad_input!(
                "the textbook method is for finite codes that split in two, which {name} is not; use the method auto"
            );
        }
        Ok(Self { policy: Policy::new(&*game, plan), game, level, engine: None })
    }

    pub(crate) fn game(&self) -> &dyn HeapGame {
        &*self.game
    }

    pub(crate) fn kind(&self) -> Option<Kind> {
        self.engine.as_ref().map(|&(kind, _)| kind)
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
        self.choose(store, monitor);
        let (_, engine) = self.engine.as_mut().expect("the last of the first choices suits any game");
        engine.round(store, end, monitor, beside)
    }

    /// Records the proved values in the checkpoint, if there is one.
    pub(crate) fn save(&self, store: &mut Store) -> Result<()> {
        store.save(self.certified(store))?;
        match (&self.engine, store.checkpoint()) {
            (Some((_, engine)), Some(checkpoint)) => engine.keep(checkpoint),
            _ => Ok(()),
        }
    }

    fn choose(&mut self, store: &Store, monitor: &dyn Monitor) {
        let len = self.certified(store);
        let current = self.engine.as_ref().map(|(kind, engine)| (*kind, engine.status(store)));
        let evidence = Stored { game: &*self.game, store, len, monitor, best_mask: OnceCell::new() };
        let (choices, policy) = self.policy.decide(current, len, &evidence);
        self.policy = policy;
        if let Some(engine) = choices.into_iter().find_map(|choice| self.start(choice, store)) {
            debug_assert_eq!(len, store.len(), "no engine takes over unproved candidates");
            self.engine = Some(engine);
            self.policy = policy.after_change(len);
        }
    }

    /// The chosen engine, unless the values are too large for it.
    fn start(&self, choice: Choice, store: &Store) -> Option<(Kind, Box<dyn Engine>)> {
        let code = || Ruleset::of(self.game()).cloned();
        let level = self.level;
        Some(match choice {
            Choice::Naive => (Kind::Naive, Paced::boxed(Naive::new(code()?))),
            Choice::Textbook => (Kind::Textbook, Paced::boxed(Textbook::new(code()?))),
            Choice::Tabled { naive } => (Kind::Tabled, Paced::boxed(Tabled::new(self.game.clone(), naive))),
            Choice::Plain => (Kind::Plain, Paced::boxed(Plain::new(code()?, store, level))),
            Choice::Sparse(mask) => (Kind::Sparse, Paced::boxed(Sparse::new(code()?, mask, store, level)?)),
            Choice::Kernel(mask) => (Kind::Kernel, Box::new(Kernel::new(code()?, mask, store, level)?)),
            Choice::Periodic(period) => (Kind::Periodic, Paced::boxed(period)),
        })
    }
}
