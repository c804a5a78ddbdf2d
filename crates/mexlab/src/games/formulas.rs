//! Sets whose members are formulas: in parameters, as in `sub{A,B,A+B}(A=2,B=5)`, or in the heap, as in `sub{1..n/2}`.

use mexlab_core::{Result, bad_input};

use super::family::{Family, Games};
use super::game::Game;
use super::parameters::{Call, Values, ends, evaluate, in_rhai, items, names, spell};
use super::rule_files::from_rules;
use crate::input::number;

pub(super) const FAMILY: Family = Family { claims, read };

/// The kind of a set, and its members.
fn parts(set: &str) -> Option<(String, &str)> {
    let (kind, members) = set.strip_suffix('}')?.split_once('{')?;
    let kind = kind.trim().to_lowercase();
    ["sub", "s", "subtraction", "allbut", "sink", ""].contains(&&*kind).then_some((kind, members))
}

fn has_heap(formula: &str) -> bool {
    names(formula).any(|name| name == "n")
}

fn claims(text: &str) -> bool {
    let call = Call::new(text);
    parts(call.game).is_some_and(|(_, members)| call.has_parameters() || has_heap(members))
}

fn read(text: &str, games: &Games) -> Result<Game> {
    let call = Call::new(text);
    let (kind, members) = parts(call.game).unwrap_or_default();
    let values = call.values()?;
    if has_heap(members) {
        return depending_on_the_heap(&kind, members, &values);
    }
    let is_used = |name: &str| names(members).any(|used| used == name);
    if let Some((name, _)) = values.iter().find(|(name, _)| !is_used(name)) {
        bad_input!("{} has no parameter {name}", call.game);
    }
    let member = |item: &str| {
        if item.len() > 1 && item.chars().all(|letter| letter.is_ascii_lowercase()) {
            return Ok(item.into());
        }
        let [low, high] = ends(item).map(|end| evaluate(end, &values));
        Ok(if low == high { low?.to_string() } else { format!("{}..{}", low?, high?) })
    };
    let members = items(members).map(member).collect::<Result<Vec<_>>>();
    members
        .and_then(|members| games.read(&format!("{kind}{{{}}}", members.join(","))))
        .map_err(|error| error.at(text))
}

/// The set becomes a rule file, with a loop for each member or range.
fn depending_on_the_heap(kind: &str, members: &str, values: &Values) -> Result<Game> {
    let members: Vec<_> = items(members).collect();
    let name = spell(&format!("sub{{{}}}", members.join(",").replace(' ', "")), values);
    if ["allbut", "sink"].contains(&kind) || members.iter().any(|item| item.contains(['{', '}', '\n'])) {
        bad_input!("only sub{{...}} takes formulas in the heap n; for more, write a rule file");
    }
    let formula = |end: &str| match number::signed(end) {
        Ok(value) if !names(end).any(|name| values.iter().any(|(known, _)| known == name)) => {
            value.to_string()
        }
        _ => in_rhai(end),
    };
    let mut rules = String::from("fn moves(n) { ");
    for [low, high] in members.iter().map(|item| ends(item).map(formula)) {
        if low == "0" {
            bad_input!("{name}: a set cannot hold 0: removing nothing allows endless play");
        }
        rules += &format!("if n > 0 {{ for k in max(1, {low})..=min(n, {high}) {{ to(n - k); }} }} ");
    }
    let game = from_rules(&name, &(rules + "}"), values)?;
    let words = format!(
        "from a heap of n, remove {} tokens",
        members.join(" or ").replace("..=", "..").replace("..", " to ")
    );
    Ok(Game { name, words, ..game })
}
