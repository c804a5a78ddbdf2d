//! Prints the share of a one-thread run of Grundy's game to 2^BITS that no other thread could take.

use std::time::Instant;

use mexlab_core::Unmonitored;
use mexlab_heap::{Ruleset, Sequence, shared_time};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bits = std::env::args().nth(1).ok_or("give BITS")?.parse()?;
    let to = 1u64.checked_shl(bits).ok_or("BITS must be below 64")?;
    let mut sequence = Sequence::new("grundy".parse::<Ruleset>()?);
    let started = Instant::now();
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| sequence.stats(to, &Unmonitored))?;
    println!("{}", 1.0 - shared_time().div_duration_f64(started.elapsed()));
    Ok(())
}
