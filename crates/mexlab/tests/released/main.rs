//! Each documented public item of release b83eed7, used as a user's program would use it.
//!
//! These files compile and pass against that release too. A later one may add to them, and may change nothing.

mod heap;
mod jobs;
mod mum;
mod tables;
mod vocabulary;

use num_bigint::BigUint;

fn big<const N: usize>(numbers: [u32; N]) -> Vec<BigUint> {
    numbers.map(BigUint::from).into()
}

/// Compiles only for a type that can cross threads and `catch_unwind`.
fn is_shareable<T: Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe>(value: T) -> T {
    value
}
