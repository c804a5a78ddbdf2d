//! The families of games that a survey covers.

use std::path::Path;

use mexlab_heap::Ruleset;
use mexlab_table::{read_text, split_cells, without_comment};

use super::{number, range};
use crate::error::{Result, refuse};

pub(crate) const MAX_GAMES: usize = 1_000_000;
const HEADERS: [&str; 5] = ["game", "games", "code", "codes", "ruleset"];

/// The games of a pattern, of `sub:K:S` or `allbut:K:S`, of a file, or of one game's name, each as it is spelled there.
pub(crate) fn games(text: &str) -> Result<Vec<String>> {
    let lower = text.trim().to_lowercase();
    match lower.split(':').collect::<Vec<_>>()[..] {
        _ if names_file(text) => listed(Path::new(text)),
        [kind @ ("sub" | "allbut"), sizes, largest] => {
            sets(kind, &range::members(sizes)?, number::small(largest)?)
        }
        _ if lower.contains(['?', '#']) => codes(&text.trim().to_uppercase()),
        _ => Ok(text.parse::<Ruleset>().map(|_| vec![text.trim().into()])?),
    }
}

/// Whether `text` is meant as a file and not as a game. A game's name wins over a file of that name.
pub(crate) fn names_file(text: &str) -> bool {
    let has_extension = mexlab_table::Format::of(Path::new(text)).is_ok() || text.ends_with(".tsv");
    text.parse::<Ruleset>().is_err()
        && (text == "-" || text.contains('/') || has_extension || Path::new(text).exists())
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

/// Splits a line into cells, but not within a set's brackets.
fn cells(line: &str, delimiter: u8) -> Vec<String> {
    let mut cells: Vec<String> = Vec::new();
    for cell in split_cells(line, delimiter) {
        match cells
            .last_mut()
            .filter(|last| last.matches(['{', '(']).count() > last.matches(['}', ')']).count())
        {
            Some(open) => *open += &format!(",{cell}"),
            None => cells.push(cell),
        }
    }
    cells
}

/// A file with a game on each line, or a table with a column `game`.
fn listed(path: &Path) -> Result<Vec<String>> {
    let text = read_text(path)?;
    let lines = text.lines().zip(1..).map(|(line, number)| (without_comment(line), number));
    let lines: Vec<_> =
        lines.filter(|(line, _)| !line.chars().all(|c| c.is_whitespace() || ",;\"".contains(c))).collect();
    let delimiter =
        |line: &str| b"\t;|".iter().copied().find(|&byte| line.as_bytes().contains(&byte)).unwrap_or(b',');
    let header = lines.iter().take(100).enumerate().find_map(|(i, (line, _))| {
        let column =
            cells(line, delimiter(line)).iter().position(|cell| HEADERS.contains(&&*cell.to_lowercase()))?;
        Some((i + 1, delimiter(line), column))
    });
    // A title has several words and is no game; a misspelt game must not pass for one.
    let is_title = |line: &str| {
        line.trim().contains(' ')
            && !line.contains(['{', '('])
            && line.starts_with(char::is_alphabetic)
            && cells(line, delimiter(line))[0].parse::<Ruleset>().is_err()
    };
    let first = header.map_or_else(
        || lines.iter().take_while(|(line, _)| is_title(line) || line.starts_with("sep=")).count(),
        |(first, ..)| first,
    );
    let mut games = Vec::new();
    for &(line, number) in &lines[first..] {
        let mut own = cells(line, header.map_or(delimiter(line), |(_, delimiter, _)| delimiter));
        // In "0,77" the comma is a decimal one, which the game's parser explains.
        if let [whole, fraction] = &own[..]
            && whole.len() == 1
            && line.trim() == format!("{whole},{fraction}")
            && fraction.parse::<u64>().is_ok()
        {
            own = vec![line.trim().into()];
        }
        match header {
            Some((.., column)) => own = vec![own.get(column).cloned().unwrap_or_default()],
            None => own.retain(|cell| !cell.is_empty()),
        }
        for game in own {
            game.parse::<Ruleset>().map_err(|error| {
                crate::Error::from(error).at(format!("{}, line {number}", path.display()))
            })?;
            games.push(game);
        }
    }
    if games.is_empty() {
        refuse!("{} lists no games", path.display());
    }
    too_many(games.len() as f64).map(|()| games)
}
