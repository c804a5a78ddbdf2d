//! `mexlab-heap`

use mexlab_core::{Error, Outcome, Play, Unmonitored};
use mexlab_heap::{
    CheckpointInfo, Component, DEFAULT_PERIOD_LIMIT, Genus, MAX_MISERE_HEAP, Method, Occurrence, Options,
    Pattern, Period, Periodicity, Ruleset, Sequence, Stats, SumOptions, SumSolution, Theorem, genera,
    solve_sum, vector_level,
};

use crate::{big, is_shareable};

fn kayles() -> Ruleset {
    "kayles".parse().unwrap()
}

#[test]
fn rules() {
    let rules = is_shareable(kayles());
    assert_eq!((rules.name(), &*rules.to_string()), (Some("kayles"), "0.77"));
    assert!(rules.describe().starts_with("remove 1") && rules.allows(5, &[1, 2]));
    assert_eq!(rules.options(2), [vec![1], vec![]]);
    assert!(Ruleset::default().options(2).is_empty());
    assert!(["avx512", "avx2", "neon", "portable"].contains(&vector_level()));
}

#[test]
fn sequences() {
    let mut sequence: Sequence = is_shareable(Sequence::new("kayles".parse().unwrap()));
    sequence.extend(5, &Unmonitored).unwrap();
    let rules: &Ruleset = sequence.rules();
    assert_eq!((rules, sequence.known(), sequence.get(5), sequence.get(6)), (&kayles(), 6, Some(4), None));
    assert!(sequence.values(3..=9).eq([3, 1, 4]));
    let mut rows = Vec::new();
    let mut keep = |start, values: &[u32]| {
        rows.extend((start..).zip(values.iter().copied()));
        Ok(())
    };
    sequence.stream(6, 7, &Unmonitored, &mut keep).unwrap();
    sequence.stream_from(1 << 60, 1 << 60, Some(DEFAULT_PERIOD_LIMIT), &Unmonitored, keep).unwrap();
    assert_eq!(rows, [(6, 3), (7, 2), (1 << 60, 1)]);
    assert!(Sequence::memory_needed(&kayles(), 1 << 40, &Options::default()) > 1e12);
    assert!(matches!(
        Sequence::check_limits(&kayles(), 1 << 40, &Options::default(), &Unmonitored),
        Err(Error::TooLarge(_))
    ));
}

#[test]
fn checkpoints() {
    let folder = tempfile::tempdir().unwrap();
    let mut options = Options::default();
    options.checkpoint = Some(folder.path().into());
    options.portable = true;
    for (method, stored) in [(Method::Naive, 0), (Method::Textbook, 10), (Method::Auto, 20)] {
        options.method = method;
        let mut sequence = Sequence::with_options(kayles(), &options).unwrap();
        assert_eq!(sequence.resumed().unwrap().values, stored);
        sequence.extend(stored + 9, &Unmonitored).unwrap();
    }
    let CheckpointInfo { version, game, values, damaged, .. } = CheckpointInfo::read(folder.path()).unwrap();
    assert_eq!((version, &*game, values, damaged), (1, "0.77", 30, false));
    std::fs::write(folder.path().join("journal"), "not a journal at all, but long enough").unwrap();
    assert!(matches!(Sequence::with_options(kayles(), &options), Err(Error::Failed(_))));
    assert!(matches!(CheckpointInfo::read(folder.path()), Err(Error::Failed(_))));
}

#[test]
fn periods() {
    let found: Periodicity =
        Sequence::new(kayles()).find_period(Pattern::Values, None, &Unmonitored).unwrap();
    let Period { period, preperiod, saltus, theorem, .. } = found.proved().unwrap();
    assert_eq!((period, preperiod, saltus, theorem), (12, 71, 0, Some(Theorem::GuySmith)));
    assert_eq!((found.status(), found.computed_to), ("proved", 167));
    let outcomes = Sequence::new(kayles()).find_period(Pattern::Outcomes, Some(500), &Unmonitored).unwrap();
    assert_eq!(outcomes.period.unwrap().period, 1);
    let others = [Theorem::RepeatedWindow, Theorem::GuySmithModified, Theorem::Austin, Theorem::ShiftedState];
    assert_eq!(
        others.map(Theorem::name),
        ["repeated-window", "guy-smith-modified", "austin", "shifted-state"]
    );
}

#[test]
fn statistics() {
    let stats: Stats = Sequence::new(kayles()).stats(4, &Unmonitored).unwrap();
    assert_eq!((stats.to, stats.last, stats.mask, stats.sum(), stats.sha256.len()), (4, 1, 1, 7, 32));
    let Occurrence { value, count, first, last, .. } = stats.histogram[1];
    assert_eq!((value, count, first, last), (1, 2, 1, 4));
    assert_eq!((stats.max().value, stats.zeros().count, stats.records().len()), (3, 1, 4));
    assert!(stats.is_rare(2) && stats.rare().count() == 2);
    assert!(Stats::memory_needed(&kayles(), 4, &Options::default()) > 0.0);
}

#[test]
fn sums_and_misere_play() {
    let mut options = SumOptions::default();
    options.play = Play::Misere;
    options.max_moves = 1;
    options.period_to = Some(1000);
    options.portable = true;
    let sum = is_shareable([3u32, 1].map(|heap| Component { rules: kayles(), heap: heap.into() }));
    let SumSolution { outcome, values, grundy, misere_grundy, winning_moves, more_moves, .. } =
        solve_sum(&sum, &options, &Unmonitored).unwrap();
    assert_eq!(
        (outcome, values, vec![grundy, misere_grundy.unwrap()]),
        (Outcome::N, big([3, 1]), big([2, 2]))
    );
    assert_eq!((&winning_moves[0].to, more_moves), (&big([1, 1]), Some(false)));
    let all: Vec<Genus> = genera(&kayles(), 4, &Unmonitored).unwrap();
    assert_eq!(
        (all[4].grundy, &all[4].exponents[..], &*all[4].to_string()),
        (1, &[0, 3, 1][..], "1^(0,3,1)")
    );
    assert!(matches!(genera(&kayles(), MAX_MISERE_HEAP + 1, &Unmonitored), Err(Error::TooLarge(_))));
}
