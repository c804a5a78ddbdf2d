//! The choice of the method that extends a sequence, and one round of it.

use std::time::{Duration, Instant};

use mexlab_core::{Monitor, Result};

use super::{BLOCK, Method, Sequence};
use crate::kernel::Kernel;
use crate::mask::Mask;
use crate::naive::{Naive, Textbook};
use crate::period::{self, Period};
use crate::plain::Plain;
use crate::sparse::Sparse;
use crate::store::Store;

/// The kernel takes over once this many heaps in a row hold at most `CALM_RARE` rare ones.
/// A rollback costs about as much as 500 heaps of the sparse method.
pub(super) const CALM_HEAPS: usize = 2048;
const CALM_RARE: usize = 4;
/// The sparse method beats the sieve when it marks at most one split in this many.
const SPARSE_AT: usize = 16;
/// The kernel's mask and its worth are reviewed after this many rollbacks.
const REVIEW_ROLLBACKS: usize = 64;
/// Rounds are sized to last about this long, which is how soon a run can stop.
const ROUND: Duration = Duration::from_millis(50);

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

impl Sequence {
    /// Computes some more values below heap `end`, and runs `beside` meanwhile.
    pub(super) fn round<T: Send>(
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
