//! Which engine should extend a sequence. It reads no clock and builds nothing, so a test can ask it anything.

use super::kernel::Kernel;
use super::mask::Mask;
use super::round::{Kind, Status, calm_heaps};
use super::runs::runs_of;
use crate::period::Period;
use crate::rules::{Digit, Known, Ruleset};

/// The most rare heaps among the last `calm_heaps` at which the kernel takes over.
const CALM_RARE: usize = 2;
/// A resumed run starts on the kernel if less than one heap in this many is rare.
const RESUMED_CALM: usize = 64;
/// The sparse method beats the sieve while at most one heap in this many is rare.
const SPARSE_AT: usize = 6;
/// The kernel's mask and its worth are reviewed after this many rollbacks.
const REVIEW_ROLLBACKS: usize = 16;
/// A run of a subtraction set costs as much as this many members.
const RUN_COST: usize = 4;
/// So few runs beat the bitmaps of classes.
const FEW_RUNS: usize = 4;
/// The members from which those bitmaps pay.
const LARGE_SET: usize = 16;
/// The length from which bitmaps of any kind do.
const FIRST_REVIEW: usize = 2048;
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
    Runs,
    Classes,
    Sparse(Mask),
    Kernel(Mask),
    Periodic(Period),
}

/// What the values so far show. Each takes a pass over them, so the policy asks only when it must.
pub(super) trait Observed {
    /// The mask with the fewest rare heaps, and their number.
    fn best_mask(&self) -> (Mask, usize);
    /// Whether only the engines that keep to a horizon will do.
    fn has_horizon(&self) -> bool;
    fn proved_period(&self) -> Option<Period>;
}

/// What the policy knows of a game, and when it next means to look at the values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Policy {
    plan: Plan,
    has_code: bool,
    family: Class,
    /// The lengths at which next to look for a period, to review the engine, and to try the kernel.
    pub(crate) period_at: usize,
    review_at: usize,
    kernel_at: usize,
    /// The length and the kernel's rollbacks at its last review.
    reviewed_at: usize,
    reviewed_rollbacks: usize,
}

/// Which engines may beat the plain one on a game.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Class {
    /// A finite code that splits in two at most.
    Splits,
    /// A subtraction set: a few long runs, many long runs, or else many members.
    FewRuns,
    ManyRuns,
    LargeSet,
    Other,
}

impl Class {
    fn of(rules: &Ruleset) -> Self {
        if rules.is_finite() && rules.splits(2) && !rules.splits(3) {
            return Self::Splits;
        }
        if !rules.tail.is_empty() || rules.digits().any(|digit| digit != Digit::TAKE) {
            return Self::Other;
        }
        let runs = runs_of(rules).len();
        match rules.is_finite() && RUN_COST * runs < rules.places.len() {
            true if runs <= FEW_RUNS => Self::FewRuns,
            true => Self::ManyRuns,
            false if !rules.is_finite() || rules.places.len() >= LARGE_SET => Self::LargeSet,
            false => Self::Other,
        }
    }
}

impl Policy {
    pub(super) fn new(rules: &Known, plan: Plan) -> Self {
        let code = rules.code();
        let has_theorem = rules.game.has_period_theorem();
        Self {
            plan,
            has_code: code.is_some(),
            family: code.map_or(Class::Other, Class::of),
            period_at: if has_theorem && plan == Plan::Fastest { FIRST_LOOK } else { usize::MAX },
            kernel_at: if code.is_some_and(Kernel::suits) { calm_heaps(0) } else { usize::MAX },
            review_at: FIRST_REVIEW,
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
        observed: &dyn Observed,
    ) -> (Vec<Choice>, Self) {
        let choices = match current {
            None => self.first(len, observed),
            Some((_, Status::Stuck)) => self.general(len, observed),
            Some((
                kind @ (Kind::Tabled | Kind::Plain | Kind::Runs | Kind::Classes | Kind::Sparse),
                status,
            )) => self.improve(kind, status, len, observed),
            Some((Kind::Kernel, Status::Settled { rare, rollbacks }))
                if rollbacks >= self.reviewed_rollbacks + REVIEW_ROLLBACKS =>
            {
                let choices = self.review(rare, len, observed);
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

    /// The policy once the first values no longer lead up to the latest, and so prove no period.
    pub(super) fn confined(self) -> Self {
        let kernel_at = if self.kernel_at == usize::MAX { usize::MAX } else { 0 };
        Self { period_at: usize::MAX, kernel_at, reviewed_at: 0, ..self }
    }

    fn first(&self, len: usize, observed: &dyn Observed) -> Vec<Choice> {
        match self.plan {
            plan if !self.has_code => vec![Choice::Tabled { naive: plan == Plan::Naive }],
            Plan::Naive => vec![Choice::Naive],
            Plan::Textbook => vec![Choice::Textbook],
            Plan::Fastest => {
                let best = (len >= self.kernel_at).then(|| observed.best_mask());
                let calm = best.filter(|&(_, rare)| rare * RESUMED_CALM < len);
                calm.map(|(mask, _)| Choice::Kernel(mask))
                    .into_iter()
                    .chain(self.general(len, observed))
                    .collect()
            }
        }
    }

    /// The engines for a code that need no calm stretch. The last suits any, unless there is a horizon.
    fn general(&self, len: usize, observed: &dyn Observed) -> Vec<Choice> {
        match self.family {
            Class::Splits if observed.has_horizon() => vec![Choice::Sparse(observed.best_mask().0)],
            Class::Splits if len >= FIRST_REVIEW && observed.best_mask().1 * SPARSE_AT <= len => {
                vec![Choice::Sparse(observed.best_mask().0), Choice::Plain]
            }
            Class::FewRuns => vec![Choice::Runs],
            Class::ManyRuns => vec![Choice::Classes, Choice::Runs],
            Class::LargeSet if len >= FIRST_REVIEW => vec![Choice::Classes, Choice::Plain],
            _ => vec![Choice::Plain],
        }
    }

    /// What may beat a general engine.
    fn improve(&mut self, kind: Kind, status: Status, len: usize, observed: &dyn Observed) -> Vec<Choice> {
        if len >= self.period_at {
            self.period_at = len + len / 2;
            if let Some(period) = observed.proved_period() {
                return vec![Choice::Periodic(period)];
            }
        }
        if len >= self.review_at {
            self.review_at = len + len / 4;
            let is_current = |choice: &Choice| match (kind, status) {
                (_, Status::Sparse { mask, .. }) => *choice == Choice::Sparse(mask),
                _ => matches!(
                    (kind, choice),
                    (Kind::Tabled, _)
                        | (Kind::Plain, Choice::Plain)
                        | (Kind::Runs, Choice::Runs)
                        | (Kind::Classes, Choice::Classes)
                ),
            };
            let better: Vec<_> =
                self.general(len, observed).into_iter().take_while(|choice| !is_current(choice)).collect();
            if !better.is_empty() {
                return better;
            }
        }
        match status {
            Status::Sparse { mask, recent_rare } if len >= self.kernel_at && recent_rare <= CALM_RARE => {
                self.kernel_at = len + len / 8;
                vec![Choice::Kernel(mask)]
            }
            _ => Vec::new(),
        }
    }

    /// What may beat a kernel that has `rare` heaps and keeps rolling back.
    fn review(&self, rare: usize, len: usize, observed: &dyn Observed) -> Vec<Choice> {
        let (mask, fewest) = observed.best_mask();
        if fewest + REVIEW_ROLLBACKS / 2 <= rare {
            [Choice::Kernel(mask)].into_iter().chain(self.general(len, observed)).collect()
        } else if (len - self.reviewed_at) * 2 * CALM_RARE < REVIEW_ROLLBACKS * calm_heaps(len) {
            // They came at twice the rate at which the kernel takes over.
            self.general(len, observed)
        } else {
            observed.proved_period().map(Choice::Periodic).into_iter().collect()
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

    impl Observed for Given {
        fn best_mask(&self) -> (Mask, usize) {
            (mask(), self.rare)
        }

        fn has_horizon(&self) -> bool {
            false
        }

        fn proved_period(&self) -> Option<Period> {
            self.period
        }
    }

    fn policy(game: &str) -> Policy {
        Policy::new(&Known::new(std::sync::Arc::new(game.parse::<Ruleset>().unwrap())), Plan::Fastest)
    }

    #[test]
    fn a_run_starts_on_what_its_rare_heaps_allow() {
        let first = |game, len, rare| policy(game).decide(None, len, &Given { rare, period: None }).0[0];
        assert_eq!(first("grundy", 0, 0), Choice::Plain);
        assert_eq!(first("grundy", 100_000, 1000), Choice::Kernel(mask()));
        assert_eq!(first("grundy", 100_000, 5000), Choice::Sparse(mask()));
        assert_eq!(first("grundy", 100_000, 30_000), Choice::Plain);
        assert_eq!(first("sub{1..500,700..900}", 0, 0), Choice::Runs);
        assert_eq!(first("sub{primes}", 100_000, 0), Choice::Classes);
        assert_eq!(first("sub{1,3,4}", 100_000, 0), Choice::Plain);
        assert_eq!(first("0.F", 100_000, 0), Choice::Plain);
    }

    #[test]
    fn a_period_wins_and_a_calm_stretch_brings_the_kernel() {
        let sparse = |recent_rare| Some((Kind::Sparse, Status::Sparse { mask: mask(), recent_rare }));
        let periodic = Given { rare: 9, period: Some(PERIOD) };
        assert_eq!(policy("0.6").decide(sparse(0), 9000, &periodic).0, [Choice::Periodic(PERIOD)]);
        let (choices, later) =
            policy("0.6").decide(sparse(CALM_RARE + 1), 9000, &Given { rare: 9, period: None });
        assert_eq!(choices, []);
        assert_eq!(later.decide(sparse(CALM_RARE), 9001, &periodic).0, [Choice::Kernel(mask())]);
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
