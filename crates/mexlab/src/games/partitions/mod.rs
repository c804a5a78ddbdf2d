//! Take-and-break games in CGSuite's notation, whose moves may leave any number of heaps: `{2+}!.0`, `S.0`.

mod code;
mod knapsack;
#[cfg(test)]
mod tests;

use std::path::Path;

use mexlab_core::{HeapGame, Monitor, Result, Shortcut, ShortcutUse, too_large};

use self::code::{Code, Digit, Sizes};
use self::knapsack::Knapsack;
use super::family::{Family, Games};
use super::game::Game;

pub(super) const FAMILY: Family = Family { claims, read };

/// The most steps in listing the options of one heap.
const MAX_STEPS: u64 = 1_000_000_000;

fn claims(text: &str) -> bool {
    let Some((whole, fraction)) = text.split_once('.') else { return false };
    let is_one_digit =
        whole.trim_end_matches(['!', '?', '=']).len() <= 1 || whole.starts_with('{') && whole.contains('}');
    let is_wide = text.contains('{')
        || text.contains(|symbol: char| symbol.to_digit(32).is_some_and(|digit| digit > 15));
    // Most extensions are digits too.
    let is_file = fraction.len() > 1 && fraction.bytes().all(|letter| letter.is_ascii_lowercase())
        || fraction.contains(['.', '/'])
        || mexlab_table::Format::of(Path::new(text)).is_ok();
    is_one_digit && is_wide && !is_file && !Path::new(text).exists()
}

fn read(text: &str, games: &Games) -> Result<Game> {
    let code: Code = text.parse()?;
    match code.hexadecimal() {
        Some(hexadecimal) => games.read(&hexadecimal),
        None => {
            let words = code.describe();
            Ok(Game::new(code, words))
        }
    }
}

/// A walk over the partitions that a digit allows.
struct Walk<'a> {
    digit: Digit,
    parts: Vec<u64>,
    steps: u64,
    monitor: &'a dyn Monitor,
    visit: &'a mut dyn FnMut(&[u64]),
}

impl Walk<'_> {
    /// Visits the ways to end the ascending parts with `rest` tokens, in heaps of at least `least`.
    fn complete(&mut self, rest: u64, least: u64) -> Result<()> {
        self.steps += 1;
        if self.steps.is_multiple_of(1 << 14) {
            self.monitor.check()?;
        }
        if self.steps > MAX_STEPS || self.parts.len() > 1000 {
            too_large!("a heap has too many partitions to list");
        }
        let Digit { sizes, .. } = self.digit;
        if rest >= least || rest == 0 {
            self.parts.extend((rest > 0).then_some(rest));
            let is_uniform = self.parts.len() > 1 && self.parts.first() == self.parts.last();
            if self.digit.leaves(self.parts.len()) && !(is_uniform && sizes == Sizes::NotAllEqual) {
                (self.visit)(&self.parts);
            }
            self.parts.pop();
        }
        if !self.digit.leaves_more_than(self.parts.len() + 1) {
            return Ok(());
        }
        for part in least..=rest / 2 {
            self.parts.push(part);
            self.complete(rest - part, part + u64::from(sizes == Sizes::Distinct))?;
            self.parts.pop();
        }
        Ok(())
    }
}

impl HeapGame for Code {
    fn options(&self, heap: &[u64], monitor: &dyn Monitor, visit: &mut dyn FnMut(&[u64])) -> Result<()> {
        let mut walk = Walk { digit: Digit::default(), parts: Vec::new(), steps: 0, monitor, visit };
        for (rest, digit) in self.rests(heap[0]) {
            if digit.sizes == Sizes::Equal && rest > 0 {
                if rest > 1 << 24 {
                    too_large!("a heap has too many partitions to list");
                }
                digit.equal_parts(rest).for_each(|count| (walk.visit)(&vec![rest / count; count as usize]));
            } else {
                walk.digit = digit;
                walk.complete(rest, 1)?;
            }
        }
        Ok(())
    }

    fn shortcut(&self, sides: &[u64], usage: ShortcutUse) -> Option<Box<dyn Shortcut>> {
        Some(Box::new(Knapsack::new(self.clone(), sides[0], usage.memory)))
    }
}
