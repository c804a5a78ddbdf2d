//! A file that lists games.

use std::path::Path;

use mexlab_core::{Result, bad_input};
use mexlab_table::{Line, content_lines, find_header, parquet_texts, split_cells, splits};

use crate::games::{self, Games};

const HEADERS: [&str; 5] = ["game", "games", "code", "codes", "ruleset"];
/// The lines in which a header is looked for.
const PREAMBLE: usize = 100;

/// Joins again the `cells` that were cut within a set's brackets.
fn rejoin(cells: Vec<String>) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for cell in cells {
        let is_open =
            |last: &&mut String| last.matches(['{', '(']).count() > last.matches(['}', ')']).count();
        match joined.last_mut().filter(is_open) {
            Some(open) => *open += &format!(",{cell}"),
            None => joined.push(cell),
        }
    }
    joined
}

/// The games on a line of a file without a header.
fn games_on(line: &str) -> Vec<String> {
    let mut cells = rejoin(splits(line).next().map(|(_, cells)| cells).unwrap_or_default());
    // In "0,77" the comma is a decimal one, which the game's parser explains.
    if let [whole, fraction] = &cells[..]
        && whole.len() == 1
        && line.trim() == format!("{whole},{fraction}")
        && fraction.parse::<u64>().is_ok()
    {
        return vec![line.trim().into()];
    }
    cells.retain(|cell| !cell.is_empty());
    cells
}

/// A title has several words and is no game; a misspelt game must not pass for one.
fn is_title(line: &str) -> bool {
    let is_prose =
        line.trim().contains(' ') && !line.contains(['{', '(']) && line.starts_with(char::is_alphabetic);
    line.starts_with("sep=") || is_prose && !games_on(line).first().is_some_and(|first| games::is_game(first))
}

/// Each game's text, with its line.
fn entries(lines: &[Line]) -> Vec<Line> {
    let in_json = |(number, line): &Line| {
        let row: serde_json::Map<_, _> = serde_json::from_str(line).ok()?;
        Some((*number, HEADERS.iter().find_map(|&key| row.get(key))?.as_str()?.to_owned()))
    };
    if let Some(entries) = lines.iter().map(in_json).collect() {
        return entries;
    }
    let column = |delimiter, names: &[String]| {
        names.iter().position(|name| HEADERS.contains(&&*name.to_lowercase())).filter(|_| delimiter != b' ')
    };
    match find_header(lines.iter().take(PREAMBLE), column) {
        Some(((header, _), delimiter, column)) => {
            let cell =
                |line| rejoin(split_cells(line, delimiter)).into_iter().nth(column).unwrap_or_default();
            lines
                .iter()
                .filter(|(number, _)| number > header)
                .map(|(number, line)| (*number, cell(line)))
                .collect()
        }
        None => {
            let body = lines.iter().skip_while(|(_, line)| is_title(line));
            body.flat_map(|(number, line)| games_on(line).into_iter().map(|game| (*number, game))).collect()
        }
    }
}

/// The games of a file with one on each line, or of a table with a column `game`.
pub(super) fn listed(path: &Path, games: &Games) -> Result<Vec<String>> {
    let (entries, unit) = match parquet_texts(path, &HEADERS)? {
        Some(texts) => ((1..).zip(texts).collect(), "row"),
        None => (entries(&content_lines(path)?.collect::<Result<Vec<_>, _>>()?), "line"),
    };
    if entries.is_empty() {
        bad_input!("{} lists no games", path.display());
    }
    let checked = |(number, text): Line| match games.read(&text).and_then(|game| game.with_table()) {
        Ok(_) => Ok(text),
        Err(error) => Err(error.at(format_args!("{}, {unit} {number}", path.display()))),
    };
    entries.into_iter().map(checked).collect()
}
