//! The ways to extend a sequence, and the choice among them.

mod classes;
mod driver;
mod horizon;
pub(crate) mod kernel;
mod log;
pub(crate) mod mask;
mod naive;
mod periodic;
mod plain;
mod policy;
mod round;
mod runs;
mod sieve;
pub(crate) mod sparse;
mod splits;
mod splitting;
mod tabled;
mod vectors;

pub(crate) use self::driver::Driver;
pub(crate) use self::policy::Plan;
pub(crate) use self::round::Kind;
