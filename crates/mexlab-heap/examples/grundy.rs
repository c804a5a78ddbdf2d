//! The records of Grundy's game, from the solver alone.

use mexlab_core::Unmonitored;
use mexlab_heap::Sequence;

fn main() -> mexlab_core::Result<()> {
    let stats = Sequence::new("grundy".parse()?).stats(40_000, &Unmonitored)?;
    for record in stats.records() {
        println!("G({}) = {}", record.first, record.value);
    }
    Ok(())
}
