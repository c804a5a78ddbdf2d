//! A game's nim-value sequence.

mod limits;
mod solver;

use std::ops::RangeInclusive;
use std::path::PathBuf;

use mexlab_core::{Monitor, Result, bad_input};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use self::solver::CALM_HEAPS;
pub(crate) use self::solver::Solver;
use crate::checkpoint::Checkpoint;
use crate::kernel::Kernel;
use crate::period::Period;
use crate::simd::Level;
use crate::store::Store;
use crate::{CheckpointInfo, Ruleset};

/// Values per call of a sink, and per round of the linear methods.
const BLOCK: usize = 1 << 16;
/// Stored values that one round hands on, so that a resumed run computes while it reads.
const BACKLOG: usize = 1 << 22;

/// How values are computed. All methods give the same values.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The fastest one for the game, chosen as the sequence grows.
    #[default]
    Auto,
    /// The mex over every option.
    Naive,
    /// The scalar sparse-space method, on one thread: the baseline for speed.
    Textbook,
}

/// How a [`Sequence`] is computed and kept.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The method.
    pub method: Method,
    /// Use no vector instructions beyond those that every CPU of the target has.
    pub portable: bool,
    /// A folder in which to keep the values, and from which to resume.
    pub checkpoint: Option<PathBuf>,
}

/// The nim-values of a game's single heaps, from heap 0 on. Each is proved from the rules.
///
/// ```
/// use mexlab_core::Unmonitored;
/// use mexlab_heap::Sequence;
///
/// let mut grundy = Sequence::new("grundy".parse()?);
/// grundy.extend(8, &Unmonitored)?;
/// assert_eq!(grundy.values(0..=8).collect::<Vec<_>>(), [0, 0, 0, 1, 0, 2, 1, 0, 2]);
/// # Ok::<(), mexlab_core::Error>(())
/// ```
pub struct Sequence {
    pub(crate) rules: Ruleset,
    method: Method,
    pub(crate) level: Level,
    pub(crate) store: Store,
    pub(crate) solver: Solver,
    resumed: Option<CheckpointInfo>,
    /// Heaps per round of the methods other than the kernel.
    pace: usize,
    /// The lengths at which next to look for a period, to try the kernel, and to choose a mask.
    pub(crate) period_at: usize,
    kernel_at: usize,
    mask_at: usize,
    /// The length at the kernel's last review.
    reviewed_at: usize,
}

impl Sequence {
    /// An empty sequence in memory, with the default options.
    pub fn new(rules: Ruleset) -> Self {
        Self {
            rules,
            method: Method::Auto,
            level: Level::best(),
            store: Store::in_memory(),
            solver: Solver::Idle,
            resumed: None,
            pace: 64,
            period_at: 256,
            kernel_at: CALM_HEAPS,
            mask_at: 0,
            reviewed_at: 0,
        }
    }

    /// A sequence that is empty, or holds the intact values of its checkpoint.
    pub fn with_options(rules: Ruleset, options: &Options) -> Result<Self> {
        if options.method == Method::Textbook && !Kernel::suits(&rules) {
            bad_input!(
                "the textbook method is for finite codes that split in two, which {rules} is not; use --method auto"
            );
        }
        let mut sequence = Self { method: options.method, ..Self::new(rules) };
        if options.portable {
            sequence.level = Level::Portable;
        }
        if let Some(folder) = &options.checkpoint {
            let (checkpoint, wide, info) = Checkpoint::open(folder, &sequence.rules)?;
            (sequence.store, sequence.resumed) = (Store::on_disk(checkpoint, wide), Some(info));
        }
        Ok(sequence)
    }

    /// The game.
    pub fn rules(&self) -> &Ruleset {
        &self.rules
    }

    /// What the checkpoint held when it was opened.
    pub fn resumed(&self) -> Option<&CheckpointInfo> {
        self.resumed.as_ref()
    }

    /// How many values are known: those of the heaps below this number.
    pub fn known(&self) -> u64 {
        self.len() as u64
    }

    pub(crate) fn len(&self) -> usize {
        match &self.solver {
            Solver::Kernel(kernel) => kernel.certified(),
            _ => self.store.len(),
        }
    }

    /// Whether values may be taken from a proved period. The slow methods compute each one.
    pub(crate) fn may_skip(&self) -> bool {
        self.method == Method::Auto
    }

    /// The value of `heap`, if it is known.
    pub fn get(&self, heap: u64) -> Option<u32> {
        (heap < self.known()).then(|| self.store.get(heap as usize))
    }

    /// The values of those of `heaps` that are known.
    pub fn values(&self, heaps: RangeInclusive<u64>) -> impl Iterator<Item = u32> + '_ {
        let end = heaps.end().saturating_add(1).min(self.known());
        self.store.iter(end.min(*heaps.start()) as usize..end as usize)
    }

    /// The value of a heap of any size, given a `period` of this sequence.
    pub(crate) fn extrapolate(&self, period: &Period, heap: &BigUint) -> BigUint {
        match heap.to_u64().and_then(|heap| self.get(heap)) {
            Some(value) => value.into(),
            None => {
                let beyond = heap - period.preperiod;
                let phase = (&beyond % period.period).to_u64().expect("a remainder is below its divisor");
                beyond / period.period * period.saltus + self.store.get((period.preperiod + phase) as usize)
            }
        }
    }

    /// Computes the values up to heap `to`.
    pub fn extend(&mut self, to: u64, monitor: &dyn Monitor) -> Result<()> {
        self.stream(to.saturating_add(1), to, monitor, |_, _| Ok(()))
    }

    /// Computes the values up to heap `to`, and hands those from heap `from` on to `sink`, in order,
    /// as the first heap of a block and its values. The sink runs beside the solver.
    pub fn stream<F>(&mut self, from: u64, to: u64, monitor: &dyn Monitor, mut sink: F) -> Result<()>
    where
        F: FnMut(u64, &[u32]) -> Result<()> + Send,
    {
        self.require(to, monitor)?;
        let end = to as usize + 1;
        self.store.reserve(end)?;
        let (mut handed, mut block) = (from.min(to + 1) as usize, Vec::new());
        let mut run = || {
            while handed < end || self.len() < end {
                monitor.check()?;
                let ready = handed..self.len().min(end).clamp(handed, handed + BACKLOG);
                let mut hand_on = |store: &Store| {
                    ready.clone().step_by(BLOCK).try_for_each(|start| {
                        store.read(start..ready.end.min(start + BLOCK), &mut block);
                        sink(start as u64, &block)
                    })
                };
                if self.len() < end {
                    self.round(end, monitor, hand_on)??;
                } else {
                    hand_on(&self.store)?;
                }
                handed = ready.end;
                if self.store.checkpoint().is_some_and(|checkpoint| checkpoint.is_due(self.len())) {
                    self.save()?;
                }
                monitor.progress(self.len().min(handed) as u64, end as u64);
            }
            Ok(())
        };
        // On the pool, each of the many small joins is cheap.
        let result = rayon::scope(|_| run());
        self.save().and(result)
    }

    fn save(&mut self) -> Result<()> {
        self.store.save(self.len())?;
        match (&self.solver, self.store.checkpoint()) {
            (Solver::Plain(plain), Some(checkpoint)) => plain.keep_tails(&self.rules, checkpoint),
            _ => Ok(()),
        }
    }
}
