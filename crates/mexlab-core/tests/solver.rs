//! The memoised solver, and Nim's closed form against it.

use mexlab_core::{Error, ImpartialGame, Monitor, Nimber, Play, Result, Solver, nim};
use num_bigint::BigUint;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

struct Rules<P>(fn(&P) -> Vec<P>);

impl<P: Clone + Eq + std::hash::Hash + Send + Sync> ImpartialGame for Rules<P> {
    type Position = P;

    fn options(&self, position: &P) -> Result<Vec<P>> {
        Ok(self.0(position))
    }
}

fn with_heap(heaps: &[u32], i: usize, size: u32) -> Vec<u32> {
    [&heaps[..i], &[size], &heaps[i + 1..]].concat()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn nim_agrees_with_search(heaps in prop::collection::vec(0..6u32, 0..5), misere: bool) {
        let play = if misere { Play::Misere } else { Play::Normal };
        let rules = Rules::<Vec<u32>>(|h| (0..h.len()).flat_map(|i| (0..h[i]).map(move |x| with_heap(h, i, x))).collect());
        let solver = Solver::new(rules).with_play(play);
        let solution = nim::solve(&heaps.iter().map(|&h| h.into()).collect::<Vec<_>>(), play);
        prop_assert_eq!(solution.value, BigUint::from(solver.value(&heaps).unwrap().0));
        let after = |m: &nim::Move| with_heap(&heaps, m.heap, m.to.iter().sum::<BigUint>().try_into().unwrap());
        let reached: Vec<_> = solution.winning_moves.iter().map(after).collect();
        prop_assert_eq!(reached, solver.winning_moves(&heaps).unwrap());
    }
}

#[test]
fn a_deep_game_does_not_overflow_the_stack() {
    let solver = Solver::new(Rules::<u32>(|n| n.checked_sub(1).into_iter().collect()));
    assert_eq!(solver.value(&1_000_001), Ok(Nimber(1)));
}

#[test]
fn a_cycle_is_refused() {
    let solver = Solver::new(Rules::<u32>(|n| vec![(n + 1) % 5]));
    assert!(matches!(solver.value(&0), Err(Error::Input(message)) if message.contains("endless")));
}

#[test]
fn an_endless_descent_meets_the_memory_limit() {
    struct Small;
    impl Monitor for Small {
        fn memory_limit(&self) -> u64 {
            1 << 20
        }
    }
    let solver = Solver::new(Rules::<u64>(|n| vec![n + 1])).with_monitor(&Small);
    assert!(matches!(solver.value(&0), Err(Error::TooLarge(_))));
}
