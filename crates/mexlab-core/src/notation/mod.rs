//! mexlab's own notation for numbers, formulas, ranges and sets, which follows mathematics. `docs/input.md` has its forms.
//!
//! `list` cuts a text into items, `parser` reads each end of an item, and `formula` says what that means.

mod formula;
mod list;
mod literal;
mod parser;
#[cfg(test)]
mod tests;

pub use self::formula::Formula;
pub use self::list::{Item, MAX_MEMBERS, dashed, formula_items, items, members, pieces, without_brackets};
pub use self::parser::{formula, integer, words};
