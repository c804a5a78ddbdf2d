//! Which engine should extend a sequence. It reads no clock and builds nothing, so a test can ask it anything.

use mexlab_core::HeapGame;

use super::round::{CALM_HEAPS, Kind, Status};
use crate::kernel::Kernel;
use crate::mask::Mask;
use crate::period::Period;
use crate::rules::Ruleset;

/// The most rare heaps among the last `CALM_HEAPS` at which the kernel takes over. A rollback costs about as
/// much as 500 heaps of the sparse method.
const CALM_RARE: usize = 4;
/// A resumed run starts on the kernel if less than one heap in this many is rare.
const RESUMED_CALM: usize = 64;
/// The sparse method beats the sieve when it marks at most one split in this many.
const SPARSE_AT: usize = 16;
/// The kernel's mask and its worth are reviewed after this many rollbacks.
const REVIEW_ROLLBACKS: usize = 64;
/// So many rollbacks within fewer heaps than this are twice the rate at which the kernel takes over.
const STORMY_HEAPS: usize = REVIEW_ROLLBACKS * CALM_HEAPS / (2 * CALM_RARE);
/// The length at the first look for a period.
const FIRST_LOOK: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Plan {
    Fastest,
    Naive,
    Textbook,
}

/// An engine to start.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Choice {
    Naive,
    Textbook,
    Tabled { naive: bool },
    Plain,
    Sparse(Mask),
    Kernel(Mask),
    Periodic(Period),
}

/// What the values so far show. Each takes a pass over them, so the policy asks only when it must.
pub(super) trait Evidence {
    /// The mask with the fewest rare heaps, and their number.
    fn best_mask(&self) -> (Mask, usize);
    fn proved_period(&self) -> Option<Period>;
}

/// What the policy knows of a game, and when it next means to look at the values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Policy {
    plan: Plan,
    has_code: bool,
    /// In a finite code that splits in two at most, the digits that split. Otherwise 0.
    splitting_digits: usize,
    /// The lengths at which next to look for a period, to try the kernel, and to choose a mask.
    pub(crate) period_at: usize,
    kernel_at: usize,
    mask_at: usize,
    /// The length and the kernel's rollbacks at its last review.
    reviewed_at: usize,
    reviewed_rollbacks: usize,
}

impl Policy {
    pub(super) fn new(game: &dyn HeapGame, plan: Plan) -> Self {
        let code = Ruleset::of(game);
        let in_two = code.filter(|rules| rules.is_finite() && !rules.splits(3));
        let has_theorem = code.is_some() || game.largest_take().is_some();
        Self {
            plan,
            has_code: code.is_some(),
            splitting_digits: in_two
                .map_or(0, |rules| rules.digits().filter(|digit| digit.splits(2)).count()),
            period_at: if has_theorem && plan == Plan::Fastest { FIRST_LOOK } else { usize::MAX },
            kernel_at: if code.is_some_and(Kernel::suits) { CALM_HEAPS } else { usize::MAX },
            mask_at: 0,
            reviewed_at: 0,
            reviewed_rollbacks: 0,
        }
    }

    /// The engines to try after `len` values, the best first, and the policy from then on. If there are none, or
    /// none can start, the `current` one goes on.
    pub(super) fn decide(
        mut self,
        current: Option<(Kind, Status)>,
        len: usize,
        evidence: &dyn Evidence,
    ) -> (Vec<Choice>, Self) {
        let choices = match current {
            None => self.first(len, evidence),
            Some((Kind::Tabled | Kind::Plain | Kind::Sparse, status)) => self.improve(status, len, evidence),
            Some((Kind::Kernel, Status::Stuck)) => self.general(len, evidence),
            Some((Kind::Kernel, Status::Settled { rare, rollbacks }))
                if rollbacks >= self.reviewed_rollbacks + REVIEW_ROLLBACKS =>
            {
                let choices = self.review(rare, len, evidence);
                self.reviewed_at = len;
                self.reviewed_rollbacks = rollbacks;
                choices
            }
            Some(_) => Vec::new(),
        };
        (choices, self)
    }

    /// The policy once a new engine has started, after `len` values.
    pub(super) fn after_change(self, len: usize) -> Self {
        Self { reviewed_at: len, reviewed_rollbacks: 0, ..self }
    }

    fn first(&self, len: usize, evidence: &dyn Evidence) -> Vec<Choice> {
        match self.plan {
            plan if !self.has_code => vec![Choice::Tabled { naive: plan == Plan::Naive }],
            Plan::Naive => vec![Choice::Naive],
            Plan::Textbook => vec![Choice::Textbook],
            Plan::Fastest => {
                let best = (len >= self.kernel_at).then(|| evidence.best_mask());
                let calm = best.filter(|&(_, rare)| rare * RESUMED_CALM < len);
                calm.map(|(mask, _)| Choice::Kernel(mask))
                    .into_iter()
                    .chain(self.general(len, evidence))
                    .collect()
            }
        }
    }

    /// The engines for a code that need no calm stretch. The last suits any.
    fn general(&self, len: usize, evidence: &dyn Evidence) -> Vec<Choice> {
        let best = (self.splitting_digits > 0 && len > 0).then(|| evidence.best_mask());
        let sparse = best.filter(|&(_, rare)| rare * self.splitting_digits * SPARSE_AT <= len);
        sparse.map(|(mask, _)| Choice::Sparse(mask)).into_iter().chain([Choice::Plain]).collect()
    }

    /// What may beat a general engine.
    fn improve(&mut self, status: Status, len: usize, evidence: &dyn Evidence) -> Vec<Choice> {
        if len >= self.period_at {
            self.period_at = len + len / 4;
            if let Some(period) = evidence.proved_period() {
                return vec![Choice::Periodic(period)];
            }
        }
        if self.splitting_digits > 0 && len >= self.mask_at {
            self.mask_at = len + len / 4 + 1;
            return self.general(len, evidence);
        }
        match status {
            Status::Stuck => self.general(len, evidence),
            Status::Sparse { mask, recent_rare } if len >= self.kernel_at && recent_rare <= CALM_RARE => {
                self.kernel_at = len + len / 8;
                vec![Choice::Kernel(mask)]
            }
            _ => Vec::new(),
        }
    }

    /// What may beat a kernel that has `rare` heaps and keeps rolling back.
    fn review(&self, rare: usize, len: usize, evidence: &dyn Evidence) -> Vec<Choice> {
        let (mask, fewest) = evidence.best_mask();
        if fewest + REVIEW_ROLLBACKS / 2 <= rare {
            [Choice::Kernel(mask)].into_iter().chain(self.general(len, evidence)).collect()
        } else if len - self.reviewed_at < STORMY_HEAPS {
            self.general(len, evidence)
        } else {
            evidence.proved_period().map(Choice::Periodic).into_iter().collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Store;

    const PERIOD: Period = Period { period: 3, preperiod: 0, saltus: 0, theorem: None };

    struct Given {
        rare: usize,
        period: Option<Period>,
    }

    fn mask() -> Mask {
        Mask::best(&Ruleset::default(), &Store::in_memory(), 0).0
    }

    impl Evidence for Given {
        fn best_mask(&self) -> (Mask, usize) {
            (mask(), self.rare)
        }

        fn proved_period(&self) -> Option<Period> {
            self.period
        }
    }

    fn policy(game: &str) -> Policy {
        Policy::new(&game.parse::<Ruleset>().unwrap(), Plan::Fastest)
    }

    #[test]
    fn a_run_starts_on_what_its_rare_heaps_allow() {
        let first = |game, len, rare| policy(game).decide(None, len, &Given { rare, period: None }).0[0];
        assert_eq!(first("grundy", 0, 0), Choice::Plain);
        assert_eq!(first("grundy", 100_000, 1000), Choice::Kernel(mask()));
        assert_eq!(first("grundy", 100_000, 5000), Choice::Sparse(mask()));
        assert_eq!(first("grundy", 100_000, 9000), Choice::Plain);
        assert_eq!(first("0.F", 100_000, 0), Choice::Plain);
    }

    #[test]
    fn a_period_wins_and_a_calm_stretch_brings_the_kernel() {
        let sparse = |recent_rare| Some((Kind::Sparse, Status::Sparse { mask: mask(), recent_rare }));
        let periodic = Given { rare: 9, period: Some(PERIOD) };
        assert_eq!(policy("0.6").decide(sparse(0), 5000, &periodic).0, [Choice::Periodic(PERIOD)]);
        let (choices, later) = policy("0.6").decide(sparse(0), 5000, &Given { rare: 9, period: None });
        assert_eq!(choices, [Choice::Sparse(mask()), Choice::Plain]);
        assert_eq!(later.decide(sparse(CALM_RARE + 1), 5001, &periodic).0, []);
        assert_eq!(later.decide(sparse(CALM_RARE), 5001, &periodic).0, [Choice::Kernel(mask())]);
    }

    #[test]
    fn a_kernel_is_reviewed_after_many_rollbacks() {
        let review = |len, rollbacks, fewest| {
            let kernel = Some((Kind::Kernel, Status::Settled { rare: 500, rollbacks }));
            policy("0.6").after_change(100_000).decide(kernel, len, &Given { rare: fewest, period: None }).0
        };
        assert_eq!(review(101_000, REVIEW_ROLLBACKS - 1, 100), []);
        assert_eq!(review(101_000, REVIEW_ROLLBACKS, 100)[0], Choice::Kernel(mask()));
        assert_eq!(review(101_000, REVIEW_ROLLBACKS, 500)[0], Choice::Sparse(mask()));
        assert_eq!(review(900_000, REVIEW_ROLLBACKS, 500), []);
    }
}
