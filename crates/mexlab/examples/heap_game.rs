//! A game written in Rust, handed to mexlab's commands.

use std::fmt;
use std::sync::Arc;

use mexlab::{HeapGame, Job, Monitor, Settings, Unmonitored};

/// Take one token, or split an even heap in half.
struct Halving;

impl HeapGame for Halving {
    fn options(
        &self,
        heap: &[u64],
        _: &dyn Monitor,
        visit: &mut dyn FnMut(&[u64]),
    ) -> mexlab_core::Result<()> {
        let n = heap[0];
        if n > 0 {
            visit(&[n - 1]);
            if n.is_multiple_of(2) {
                visit(&[n / 2, n / 2]);
            }
        }
        Ok(())
    }
}

impl fmt::Display for Halving {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("halving")
    }
}

fn main() -> mexlab::Result<()> {
    let jobs =
        [Job::new("period", [("game", "halving")])?, Job::new("solve", [("heaps", "halving:12 kayles:7")])?];
    for job in jobs {
        let answer = job.with_game("halving", Arc::new(Halving)).run(&Settings::default(), &Unmonitored)?;
        print!("{}", answer.text);
    }
    Ok(())
}
