//! `mexlab-core`

use mexlab_core::{
    Error, ImpartialGame, Monitor, Nimber, Outcome, Play, Result, Solver, Unmonitored, mex, nim,
};

use crate::big;

struct TakeOneOrTwo;

impl ImpartialGame for TakeOneOrTwo {
    type Position = u32;

    fn options(&self, &n: &u32) -> Result<Vec<u32>> {
        Ok((n.saturating_sub(2)..n).collect())
    }

    fn size_of(&self, _: &u32) -> usize {
        4
    }
}

struct Stopped;

impl Monitor for Stopped {
    fn progress(&self, _: u64, _: u64) {}

    fn should_stop(&self) -> bool {
        true
    }

    fn memory_limit(&self) -> u64 {
        10
    }
}

#[test]
fn nimbers_and_outcomes() {
    assert_eq!((Nimber(3) + Nimber(5)).to_string(), "*6");
    assert_eq!(Nimber::default().0, mex([1, 2]));
    assert_eq!([Outcome::of_zero(true).as_str(), &Outcome::N.to_string()], ["P", "N"]);
    assert_eq!(Play::default(), Play::Normal);
}

#[test]
fn the_solver_and_its_monitor() {
    let solver = Solver::new(TakeOneOrTwo).with_monitor(&Unmonitored);
    assert_eq!((solver.value(&5), solver.winning_moves(&5)), (Ok(Nimber(2)), Ok(vec![3])));
    assert_eq!((solver.positions(), solver.game().size_of(&0)), (6, 4));
    assert_eq!(solver.with_play(Play::Misere).outcome(&4), Ok(Outcome::P));
    assert_eq!(Solver::new(TakeOneOrTwo).with_monitor(&Stopped).value(&5), Err(Error::Interrupted));
    assert_eq!(Stopped.check(), Err(Error::Interrupted));
    assert!(
        matches!(Stopped.require_memory(11.0, "it", "ask for less"), Err(Error::TooLarge(cause)) if cause.ends_with("; ask for less"))
    );
    assert_eq!(
        [Error::Input("a".into()), Error::Failed("b".into())].map(|error| error.to_string()),
        ["a", "b"]
    );
}

#[test]
fn nim() {
    let nim::Solution { nim_sum, value, outcome, winning_moves, .. } =
        nim::solve(&big([3, 4, 5]), Play::Normal);
    assert_eq!((vec![nim_sum, value], outcome), (big([2, 2]), Outcome::N));
    assert_eq!(winning_moves, [nim::Move::new(0, 3u32.into(), big([0, 1]))]);
    let play = &winning_moves[0];
    assert_eq!((play.heap, vec![play.from.clone(), play.removed()], &play.to), (0, big([3, 2]), &big([1])));
}
