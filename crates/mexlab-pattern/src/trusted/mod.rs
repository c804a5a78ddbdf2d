//! All that a proof rests on, besides the translation of the rules.
//!
//! `theorem` says which sentences of `logic` make a pattern true. `decide` turns a sentence into an `automaton`, from those
//! of `arithmetic` in a `numeration`, within some `effort`.

mod arithmetic;
mod automaton;
mod decide;
mod effort;
mod logic;
mod numeration;
mod theorem;

pub use self::automaton::Automaton;
pub use self::decide::Decider;
pub use self::effort::Effort;
pub use self::logic::{BitOp, Formula, Linear, Var};
pub use self::numeration::Numeration;
pub use self::theorem::{Claim, Fault, Game, Measure, Move};
