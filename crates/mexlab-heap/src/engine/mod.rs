//! The ways to extend a sequence, and the choice among them.

mod classes;
mod driver;
mod naive;
mod periodic;
mod plain;
mod policy;
mod round;
mod runs;
mod splits;
mod splitting;
mod tabled;
mod vectors;

pub(crate) use self::driver::Driver;
pub(crate) use self::policy::Plan;
pub(crate) use self::round::Kind;
