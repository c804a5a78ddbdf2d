//! Finding the period of a sequence, and proving it. `docs/periods.md` has the theorems.

mod search;
mod theorems;

use mexlab_core::{Monitor, Result, too_large};
use num_traits::ToPrimitive;

pub use self::theorems::Theorem;
use crate::sequence::Solver;
use crate::store::Store;
use crate::{Ruleset, Sequence};

/// The last heap that a search looks at, unless it is told another.
pub const DEFAULT_PERIOD_LIMIT: u64 = 1_000_000;
/// The word operations after which a search without a stated limit gives up.
const DEFAULT_WORK: f64 = 1e9;
/// The same for the methods that take quadratic time, in a search on which a refusal waits.
const QUICK_DENSE_HEAPS: usize = 1 << 16;

/// G(n + `period`) = G(n) + `saltus` for n from `preperiod` on. Both are least.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Period {
    /// The period.
    pub period: u64,
    /// The least heap from which it holds.
    pub preperiod: u64,
    /// What the values gain in each period.
    pub saltus: u64,
    /// What proves it for all heaps. Without a theorem it is only apparent.
    pub theorem: Option<Theorem>,
}

/// The result of a search for a period.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Periodicity {
    /// The period, if one is proved or apparent.
    pub period: Option<Period>,
    /// The last heap that was looked at.
    pub computed_to: u64,
}

impl Periodicity {
    /// `"proved"`, `"apparent"` or `"none"`.
    pub fn status(&self) -> &'static str {
        match self.period {
            Some(Period { theorem: Some(_), .. }) => "proved",
            Some(_) => "apparent",
            None => "none",
        }
    }

    /// The period, if it is proved.
    pub fn proved(&self) -> Option<Period> {
        self.period.filter(|period| period.theorem.is_some())
    }
}

/// What must repeat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pattern {
    /// The nim-values, perhaps with a saltus.
    Values,
    /// Whether each heap is a P-position.
    Outcomes,
}

impl Period {
    /// The `count` values after those in `store`, which holds a whole period.
    pub(crate) fn continuation(&self, store: &Store, count: usize) -> Result<Vec<u32>> {
        let (len, period) = (store.len(), self.period as usize);
        let mut values: Vec<_> = store.iter(len - period..len.min(len - period + count)).collect();
        for i in 0..count {
            let earlier = values[if i < period { i } else { i - period }];
            let Ok(value) = u32::try_from(u64::from(earlier) + self.saltus) else {
                too_large!("the value of heap {} does not fit 32 bits; lower --to", len + i);
            };
            if i < period { values[i] = value } else { values.push(value) }
        }
        Ok(values)
    }
}

/// The period of the first `len` values, if a theorem proves it.
pub(crate) fn prove(rules: &Ruleset, store: &Store, len: usize, monitor: &dyn Monitor) -> Option<Period> {
    theorems::examine(rules, store, len, Pattern::Values, monitor).0.filter(|period| period.theorem.is_some())
}

/// Shows progress towards a search's limit, not towards its next look.
struct Towards<'a>(&'a dyn Monitor, u64);

impl Monitor for Towards<'_> {
    fn progress(&self, done: u64, _: u64) {
        self.0.progress(done, self.1);
    }

    fn should_stop(&self) -> bool {
        self.0.should_stop()
    }

    fn memory_limit(&self) -> u64 {
        self.0.memory_limit()
    }
}

impl Sequence {
    /// Extends the sequence until a period is proved, or up to heap `to`.
    ///
    /// Without `to` the limit is [`DEFAULT_PERIOD_LIMIT`], or less for games that split in three or split in
    /// a repeating tail, whose cost grows too fast. Memory is asked for as the search goes.
    pub fn find_period(
        &mut self,
        pattern: Pattern,
        to: Option<u64>,
        monitor: &dyn Monitor,
    ) -> Result<Periodicity> {
        self.search(pattern, to, false, monitor)
    }

    fn search(
        &mut self,
        pattern: Pattern,
        to: Option<u64>,
        quick: bool,
        monitor: &dyn Monitor,
    ) -> Result<Periodicity> {
        let limit = to.unwrap_or(DEFAULT_PERIOD_LIMIT).min(1 << 48) as usize + 1;
        let mut len = limit.min(32);
        loop {
            self.extend(len as u64 - 1, &Towards(monitor, limit as u64))?;
            let costly = to.is_none() && self.is_costly(len, quick);
            let (mut period, needed) = theorems::examine(&self.rules, &self.store, len, pattern, monitor);
            monitor.check()?;
            if period.is_some_and(|period| period.theorem.is_some()) || len == limit || costly {
                period.take_if(|period| period.theorem.is_none() && !search::is_convincing(period, len));
                return Ok(Periodicity { period, computed_to: len as u64 - 1 });
            }
            // A period shows in the last quarter once two thirds of its proof are computed, so this growth meets it.
            len = needed
                .filter(|&needed| needed > len)
                .unwrap_or(usize::MAX)
                .max(len + len / 64)
                .min(len + len / 3)
                .min(limit);
        }
    }

    fn is_costly(&self, len: usize, quick: bool) -> bool {
        let (squared, budget) = ((len as f64).powi(2), if quick { DEFAULT_WORK / 4.0 } else { DEFAULT_WORK });
        if self.rules.splits(3) {
            let words = f64::from(self.store.iter(0..len).max().unwrap_or(0) / 64);
            squared / 6.0 * (words + 8.0) > budget
        } else if self.rules.splits(2) && !self.rules.is_finite() {
            squared / 4.0 > budget
        } else {
            quick
                && (len > QUICK_DENSE_HEAPS
                    && self.rules.splits(2)
                    && !matches!(self.solver, Solver::Kernel(_))
                    || self.rules.family.is_some())
        }
    }

    /// Makes the value of `heap` available: by a proved period, which it returns, or by computing up to it.
    /// If that is too far, it looks for a period up to `period_to`, or briefly, before it refuses.
    pub(crate) fn reach(
        &mut self,
        heap: Option<u64>,
        period_to: Option<u64>,
        monitor: &dyn Monitor,
    ) -> Result<Option<Period>> {
        let refusal = match heap {
            Some(heap) if heap < self.known().max(1024) => return self.extend(heap, monitor).map(|()| None),
            Some(heap) => self.require(heap, monitor).err().map(|error| error.to_string()),
            None => Some("no table reaches past 2^64".into()),
        };
        let found =
            self.search(Pattern::Values, if refusal.is_none() { heap } else { period_to }, true, monitor)?;
        if let (None, Some(refusal)) = (found.proved(), refusal) {
            let (rules, looked) = (&self.rules, found.computed_to);
            too_large!(
                "{rules} has no proved period up to heap {looked} (--period-to N looks further), and {refusal}"
            );
        }
        Ok(found.proved())
    }

    /// Like [`stream`](Self::stream), but skips to `from` by a proved period where there is one, so that it
    /// may be of any size. If the heaps are too large to compute, the search for one goes up to `period_to`.
    pub fn stream_from<F>(
        &mut self,
        from: u64,
        to: u64,
        period_to: Option<u64>,
        monitor: &dyn Monitor,
        mut sink: F,
    ) -> Result<()>
    where
        F: FnMut(u64, &[u32]) -> Result<()> + Send,
    {
        // Few rows are the sign of a question about distant heaps.
        let skips = self.may_skip() && from <= to && from > DEFAULT_PERIOD_LIMIT.max(to - from);
        let Some(period) = (if skips { self.reach(Some(to), period_to, monitor)? } else { None }) else {
            return self.stream(from, to, monitor, sink);
        };
        let last_period = (to.saturating_sub(period.period).max(from)..=to).take_while(|_| period.saltus > 0);
        if let Some(heap) =
            last_period.into_iter().find(|&heap| self.extrapolate(&period, &heap.into()).to_u32().is_none())
        {
            too_large!(
                "the value of heap {heap} does not fit the table's 32 bits; `mexlab solve` gives values of any size"
            );
        }
        let value = |heap: u64| match heap.checked_sub(period.preperiod) {
            Some(beyond) => {
                let base = self.store.get((period.preperiod + beyond % period.period) as usize);
                base + (beyond / period.period * period.saltus) as u32
            }
            None => self.store.get(heap as usize),
        };
        for start in (from..=to).step_by(1 << 16) {
            monitor.check()?;
            sink(start, &(start..=to).take(1 << 16).map(value).collect::<Vec<_>>())?;
            monitor.progress(start - from, to - from);
        }
        Ok(())
    }
}
