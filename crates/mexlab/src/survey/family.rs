//! The families of games that a survey covers.

use std::path::Path;

use mexlab_core::Result;
use mexlab_heap::Ruleset;

use super::listed::listed;
use crate::error::refuse;
use crate::games::{Games, is_inline};
use crate::input::{number, range};
use crate::source::names_file;

pub(crate) const MAX_GAMES: usize = 1_000_000;

/// The games of a pattern, of ranges of parameters, of `sub:K:S` or `allbut:K:S`, of a file, or of one game's name, each as it is spelled there.
pub(crate) fn members(text: &str, games: &Games) -> Result<Vec<String>> {
    if let Some(instances) = games.instances(text, MAX_GAMES)? {
        return Ok(instances);
    }
    let lower = text.trim().to_lowercase();
    match lower.split(':').collect::<Vec<_>>()[..] {
        _ if names_file(text) => {
            listed(Path::new(text), games).and_then(|list| too_many(list.len() as f64).map(|()| list))
        }
        [kind @ ("sub" | "allbut"), sizes, largest] => {
            let largest = number::small(largest)?;
            let sizes =
                if sizes == "*" { (1..=largest.clamp(1, 64)).collect() } else { range::members(sizes)? };
            sets(kind, &sizes, largest)
        }
        _ if lower.contains(['?', '#'])
            && !is_inline(text)
            && !lower.ends_with(".rhai")
            && !lower.contains('{') =>
        {
            codes(&text.trim().to_uppercase())
        }
        _ => games.read(text)?.with_table().map(|_| vec![text.trim().into()]),
    }
}

fn too_many(count: f64) -> Result<()> {
    if count > MAX_GAMES as f64 {
        refuse!("the family has {count:.3e} games, and the limit is {MAX_GAMES}; split it");
    }
    Ok(())
}

/// `?` is any octal digit and `#` any hexadecimal one; before the point, any that is allowed there.
fn codes(pattern: &str) -> Result<Vec<String>> {
    let point = pattern.find(['.', '·']).unwrap_or(0);
    let choices = |(at, symbol): (usize, char)| match (symbol, at < point) {
        ('?', false) => "01234567".chars().collect(),
        ('#', false) => "0123456789ABCDEF".chars().collect(),
        ('?', true) => vec!['0', '4'],
        ('#', true) => vec!['0', '4', '8', 'C'],
        _ => vec![symbol],
    };
    let places: Vec<Vec<char>> = pattern.char_indices().map(choices).collect();
    too_many(places.iter().map(|choices| choices.len() as f64).product())?;
    places.iter().map(|choices| choices[0]).collect::<String>().parse::<Ruleset>()?;
    let extend = |codes: Vec<String>, choices: &Vec<char>| {
        codes.iter().flat_map(|code| choices.iter().map(move |c| format!("{code}{c}"))).collect()
    };
    Ok(places.iter().fold(vec![String::new()], extend))
}

/// The sets of each size among `1..=largest`, by their largest member, so that small counterexamples come first.
fn sets(kind: &str, sizes: &[u64], largest: u64) -> Result<Vec<String>> {
    if sizes[0] == 0 || sizes[sizes.len() - 1] > largest.min(64) {
        refuse!("in {kind}:K:S, a set has K numbers up to S, so K must be from 1 to S, and at most 64");
    }
    too_many(
        sizes
            .iter()
            .map(|&k| (0..k).fold(1.0, |count, i| count * (largest - i) as f64 / (i + 1) as f64))
            .sum(),
    )?;
    let next = |set: &Vec<u64>| {
        let i = (0..set.len()).find(|&i| set[i] + 1 < set.get(i + 1).map_or(largest + 1, |&next| next))?;
        Some((1..=i as u64).chain([set[i] + 1]).chain(set[i + 1..].iter().copied()).collect())
    };
    let all = sizes.iter().flat_map(|&size| std::iter::successors(Some((1..=size).collect()), next));
    Ok(all
        .map(|set: Vec<u64>| {
            format!("{kind}{{{}}}", set.iter().map(u64::to_string).collect::<Vec<_>>().join(","))
        })
        .collect())
}
