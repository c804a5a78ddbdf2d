//! `mum{7}`: a position of Multiplicative Modular Nim as one term of a sum.

use std::fmt;

use mexlab_core::{HeapGame, MAX_COORDINATES, Monitor, Result, bad_input};
use mexlab_mum::{Algebra, Rules};

use super::context::{Games, Notation};
use super::game::Game;
use crate::input::algebras::fields;
use crate::input::number;

pub(super) const NOTATION: Notation = Notation { claims: |text| body(text).is_some(), read };

/// Heaps merge, so a position has no fixed number of them. Its coordinates are its heaps, and then zeros.
struct Mum(mexlab_mum::Game);

fn body(text: &str) -> Option<String> {
    text.to_lowercase().strip_prefix("mum")?.trim().strip_prefix('{')?.strip_suffix('}').map(Into::into)
}

fn read(text: &str, _: &Games) -> Result<Game> {
    let body = body(text).unwrap_or_default();
    let algebra = match body.contains("gf") || body.trim() == "aes" {
        _ if let Some((order, polynomial)) =
            body.trim().strip_prefix("ring").and_then(|ring| ring.split_once(':')) =>
        {
            Some(Algebra::ring(number::small(order.trim())?, polynomial)?)
        }
        true => <[_; 1]>::try_from(fields(&body, false)?).ok().map(|[field]| field),
        false => Some(Algebra::modulo(number::small(&body)?)?),
    };
    let Some(algebra) = algebra else { bad_input!("{text} names several fields; a position is in one") };
    let game = mexlab_mum::Game::new(algebra, Rules::default());
    let words = format!("MuM in {game}: lower a heap to another unit");
    Ok(Game {
        name: format!("mum{{{}}}", body.trim().replace("gf", "GF")),
        is_padded: true,
        ..Game::new(Mum(game), words)
    })
}

impl HeapGame for Mum {
    fn options(&self, heap: &[u64], monitor: &dyn Monitor, visit: &mut dyn FnMut(&[u64])) -> Result<()> {
        let count = heap.iter().rposition(|&size| size > 0).map_or(0, |last| last + 1);
        self.0.for_each_option(&heap[..count], monitor, |heaps| {
            let mut option = [0; MAX_COORDINATES];
            option[..heaps.len()].copy_from_slice(heaps);
            visit(&option);
        })
    }

    fn coordinates(&self) -> Vec<String> {
        (1..=MAX_COORDINATES).map(|i| format!("h{i}")).collect()
    }

    fn may_split(&self) -> bool {
        false
    }
}

impl fmt::Display for Mum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MuM in {}", self.0)
    }
}
