//! The games that a survey covers, and what it asks of each.

mod examine;
mod family;
mod listed;

pub(crate) use self::examine::{Budget, Examined, Row};
pub(crate) use self::family::{MAX_GAMES, members};
