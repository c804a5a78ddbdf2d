//! Pieces of answers, in words and in JSON.

use std::fmt::Display;

use mexlab_core::Outcome;
use mexlab_core::nim::Move;
use mexlab_table::{Column, Kind};
use num_bigint::BigUint;
use serde_json::{Value, json};

/// The moves or options that an answer in words lists.
pub(crate) const SHOWN: usize = 30;

pub(crate) fn columns(columns: &[(&str, Kind)]) -> Vec<Column> {
    columns.iter().map(|&(name, kind)| Column::new(name, kind)).collect()
}

/// An integer of any size, as a JSON number.
pub(crate) fn number(value: impl Display) -> Value {
    Value::Number(value.to_string().parse().expect("an integer is a JSON number"))
}

pub(crate) fn numbers(values: &[BigUint]) -> Value {
    values.iter().map(number).collect()
}

/// `first` with the keys of `second` added.
pub(crate) fn merge(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}

pub(crate) fn join<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// `(3, 3, 5)`
pub(crate) fn tuple<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    format!("({})", join(items, ", "))
}

/// `1,234,567`
pub(crate) fn grouped(value: impl Display) -> String {
    let digits = value.to_string().into_bytes();
    join(digits.rchunks(3).rev().map(String::from_utf8_lossy), ",")
}

/// `1 heap`, `3 heaps`
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

pub(crate) fn or_none(value: Option<u64>) -> String {
    value.map_or("none".into(), |value| value.to_string())
}

pub(crate) fn outcome(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::P => "P: the player to move loses",
        Outcome::N => "N: the player to move wins",
    }
}

pub(crate) fn move_json(play: &Move) -> Value {
    json!({"heap": play.heap + 1, "from": number(&play.from), "to": numbers(&play.to), "remove": number(play.removed())})
}

/// `heap 2: 11 → 4 + 5 (remove 2)`
pub(crate) fn move_text(play: &Move) -> String {
    let to = if play.to.is_empty() { "0".into() } else { join(&play.to, " + ") };
    format!("heap {}: {} → {to} (remove {})", play.heap + 1, play.from, play.removed())
}

/// The list of winning moves. `more` tells whether there are others, if that is known.
pub(crate) fn moves_text(moves: &[String], more: Option<bool>, shown: usize) -> String {
    let count = moves.len();
    let heading = match more {
        Some(false) if count == 0 => return String::new(),
        Some(false) if count <= shown => format!("{}:", counted(count as u64, "winning move")),
        Some(false) => {
            format!("{}; the first {shown} (--json has all):", counted(count as u64, "winning move"))
        }
        Some(true) => format!(
            "Over {} winning moves; the first {} (--json has {count}):",
            grouped(count),
            shown.min(count)
        ),
        None => format!("The search for winning moves was cut short; it found {count}."),
    };
    moves.iter().take(shown).fold(heading + "\n", |text, play| format!("{text}  {play}\n"))
}
