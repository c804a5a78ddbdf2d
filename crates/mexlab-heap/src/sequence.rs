//! A game's nim-value sequence, and the choice of method that extends it.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use mexlab_core::{Monitor, Result, bad_input, too_large};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::checkpoint::Checkpoint;
use crate::kernel::Kernel;
use crate::mask::Mask;
use crate::naive::{Naive, Textbook};
use crate::period::{self, Period};
use crate::plain::Plain;
use crate::simd::Level;
use crate::sparse::Sparse;
use crate::store::Store;
use crate::{CheckpointInfo, Ruleset};

/// The kernel takes over once this many heaps in a row hold at most `CALM_RARE` rare ones.
/// A rollback costs about as much as 500 heaps of the sparse method.
const CALM_HEAPS: usize = 2048;
const CALM_RARE: usize = 4;
/// The sparse method beats the sieve when it marks at most one split in this many.
const SPARSE_AT: usize = 16;
/// The kernel's mask and its worth are reviewed after this many rollbacks.
const REVIEW_ROLLBACKS: usize = 64;
/// Rounds are sized to last about this long, which is how soon a run can stop.
const ROUND: Duration = Duration::from_millis(50);
/// Values per call of a sink, and per round of the linear methods.
const BLOCK: usize = 1 << 16;
/// Stored values that one round hands on, so that a resumed run computes while it reads.
const BACKLOG: usize = 1 << 22;
/// The memory of a run besides its values.
const FIXED_MEMORY: f64 = 32e6;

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

pub(crate) enum Solver {
    /// Not chosen yet, as a finished checkpoint needs none.
    Idle,
    Naive(Naive),
    Textbook(Textbook),
    Plain(Box<Plain>),
    Sparse(Sparse),
    Kernel(Box<Kernel>),
    Periodic(Period),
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

    /// The bytes of memory that the values of `rules` up to heap `to` are expected to take.
    pub fn memory_needed(rules: &Ruleset, to: u64, options: &Options) -> f64 {
        let table = if options.checkpoint.is_some() { 0.02 } else { 1.04 };
        // With a tail the values grow with the heap, and are all wide.
        let wide = if rules.tail.is_empty() { 0.0 } else { 4.0 + rules.tail.len() as f64 / 4.0 };
        let copy = if options.method != Method::Auto || !rules.tail.is_empty() && rules.splits(2) {
            4.0
        } else {
            0.0
        };
        let sets = if rules.splits(3) { 256.0 } else { 0.0 };
        FIXED_MEMORY + (to as f64 + 1.0) * (table + wide + copy + sets)
    }

    /// A guess at the CPU seconds that the values up to heap `to` take. For a code that splits in two it
    /// assumes a sparse game: a dense one takes far longer, and a periodic one far less.
    #[doc(hidden)]
    pub fn seconds_needed(rules: &Ruleset, to: u64, options: &Options) -> f64 {
        let n = to as f64;
        match (rules.splits(3), rules.splits(2)) {
            (true, _) => 5e-9 * n * n,
            (_, true) if options.method == Method::Naive || !rules.is_finite() => 5e-10 * n * n,
            (_, true) if options.method == Method::Textbook => 1e-5 * n,
            (_, true) => 2e-7 * n,
            _ if rules.family.is_some() => 2e-9 * n.powf(1.5),
            _ => 2e-8 * n,
        }
    }

    /// Refuses to go up to heap `to` if that is past a limit.
    pub fn check_limits(rules: &Ruleset, to: u64, options: &Options, monitor: &dyn Monitor) -> Result<()> {
        let way_out = if options.checkpoint.is_some() {
            "lower --to"
        } else {
            "lower --to, or keep them on disk with --checkpoint DIR"
        };
        monitor.require_memory(
            Self::memory_needed(rules, to, options),
            &format!("the values of {rules} up to heap {to}"),
            way_out,
        )?;
        if to >= 1 << 48 || !rules.tail.is_empty() && to >= 1 << 31 {
            too_large!("the values of {rules} up to heap {to} are past the limit of a table; lower --to");
        }
        Ok(())
    }

    pub(crate) fn require(&self, to: u64, monitor: &dyn Monitor) -> Result<()> {
        let options = Options {
            method: self.method,
            checkpoint: self.store.checkpoint().map(|_| PathBuf::new()),
            portable: false,
        };
        Self::check_limits(&self.rules, to, &options, monitor)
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

    /// Computes some more values below heap `end`, and runs `beside` meanwhile.
    fn round<T: Send>(
        &mut self,
        end: usize,
        monitor: &dyn Monitor,
        beside: impl FnOnce(&Store) -> T + Send,
    ) -> Result<T> {
        self.choose_solver(monitor);
        let (rules, solver) = (&self.rules, &mut self.solver);
        if let Solver::Kernel(kernel) = solver {
            return kernel.round(&mut self.store, end, beside);
        }
        let store = &self.store;
        let count = self.pace.min(end - store.len());
        let started = Instant::now();
        let compute = || {
            let values = match solver {
                Solver::Naive(naive) => Ok(naive.next(rules, store, count)),
                Solver::Textbook(textbook) => Ok(textbook.next(rules, store, count)),
                Solver::Sparse(sparse) => Ok(sparse.next(rules, count)),
                Solver::Periodic(period) => period.continuation(store, count),
                Solver::Plain(plain) => {
                    let what = format!("the splits of {rules} beyond heap {}", store.len());
                    monitor
                        .require_memory(plain.memory(), &what, "lower --to")
                        .map(|()| plain.next(rules, store, count, started + 2 * ROUND))
                }
                Solver::Idle | Solver::Kernel(_) => {
                    unreachable!("a solver was chosen, and the kernel has returned")
                }
            };
            (values, started.elapsed())
        };
        let ((values, took), output) = rayon::join(compute, || beside(store));
        self.store.append(&values?)?;
        // The other methods choose masks, or make way for the kernel, only between rounds.
        let most = match self.solver {
            Solver::Sparse(_) => CALM_HEAPS,
            Solver::Periodic(_) => 16 * BLOCK,
            _ => BLOCK,
        };
        self.pace = if took < ROUND { 2 * self.pace } else { self.pace / 2 }
            .clamp(1, most.min(self.store.len() / 2 + 64));
        Ok(output)
    }

    fn choose_solver(&mut self, monitor: &dyn Monitor) {
        let (rules, store, level, len) = (&self.rules, &self.store, self.level, self.len());
        let in_two = rules.is_finite() && rules.splits(2) && !rules.splits(3);
        let sparse = || {
            let (mask, rare) = in_two.then(|| Mask::best(rules, store, len))?;
            let marks = rare * rules.digits().filter(|digit| digit.splits(2)).count();
            (marks * SPARSE_AT <= len).then(|| Sparse::new(mask, store, level))?.map(Solver::Sparse)
        };
        let general = || sparse().unwrap_or_else(|| Solver::Plain(Box::new(Plain::new(rules, store, level))));
        let kernel =
            |mask| Kernel::new(rules, mask, store, level).map(|kernel| Solver::Kernel(Box::new(kernel)));
        let may_use_kernel = Kernel::suits(rules) && len >= self.kernel_at;
        let next = match (&mut self.solver, self.method) {
            (Solver::Idle, Method::Naive) => Solver::Naive(Naive::default()),
            (Solver::Idle, Method::Textbook) => Solver::Textbook(Textbook::default()),
            (Solver::Idle, Method::Auto) => {
                let calm = may_use_kernel
                    .then(|| Mask::best(rules, store, len))
                    .filter(|&(_, rare)| rare * 64 < len);
                calm.and_then(|(mask, _)| kernel(mask)).unwrap_or_else(general)
            }
            (Solver::Sparse(_) | Solver::Plain(_), _) if len >= self.period_at => {
                self.period_at = len + len / 4;
                let Some(period) = period::prove(rules, store, len, monitor) else {
                    return self.choose_solver(monitor);
                };
                Solver::Periodic(period)
            }
            (Solver::Sparse(_) | Solver::Plain(_), _) if in_two && len >= self.mask_at => {
                self.mask_at = len + len / 4 + 1;
                general()
            }
            (Solver::Sparse(own), _) if own.is_stuck() => general(),
            (Solver::Sparse(own), _) if may_use_kernel && own.recent_rare(CALM_HEAPS) <= CALM_RARE => {
                self.kernel_at = len + len / 8;
                let Some(kernel) = kernel(own.mask()) else { return };
                kernel
            }
            (Solver::Kernel(own), _) if own.is_stuck(store) => general(),
            (Solver::Kernel(own), _) if own.rollbacks >= REVIEW_ROLLBACKS && len == store.len() => {
                let stormy = len - self.reviewed_at < REVIEW_ROLLBACKS * CALM_HEAPS / (2 * CALM_RARE);
                (own.rollbacks, self.reviewed_at) = (0, len);
                match Mask::best(rules, store, len) {
                    (mask, rare) if rare + REVIEW_ROLLBACKS / 2 <= own.rare_count() => {
                        kernel(mask).unwrap_or_else(general)
                    }
                    _ if stormy => general(),
                    _ => period::prove(rules, store, len, monitor).map_or(Solver::Idle, Solver::Periodic),
                }
            }
            _ => return,
        };
        if !matches!(next, Solver::Idle) {
            (self.solver, self.reviewed_at, self.pace) = (next, len, self.pace.min(64));
        }
    }
}
