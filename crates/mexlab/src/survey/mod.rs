//! The games that a survey covers, and what it asks of each.

mod best;
mod examine;
mod family;
mod listed;
mod run;

pub(crate) use self::best::Contest;
pub(crate) use self::examine::{Budget, Entry};
pub(crate) use self::family::{Family, MAX_GAMES, Member};
pub(crate) use self::run::Run;
