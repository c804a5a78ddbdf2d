//! Algebras and rules, from the options of the MuM commands.

use clap::Args;
use mexlab_core::Result;
use mexlab_mum::{Algebra, Game, Rules};
use serde::Deserialize;

use crate::error::{Blame, Blamed, refuse};
use crate::input::{number, range};

/// The largest order for which every polynomial is listed.
const MAX_ORDER_FOR_ALL: u64 = 1 << 12;
/// The largest order in a range of fields, each of which needs a search for its polynomial.
const MAX_ORDER_IN_RANGE: u64 = 1 << 16;

#[derive(Default, Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct GameOptions {
    /// Moduli: 7, 2..200, 3,5,7..13 or primes:3..100
    #[arg(long = "mod", value_name = "RANGE")]
    #[serde(rename = "mod")]
    moduli: Option<String>,
    /// Fields: 2^8, GF(256), aes, 2^8:0x11b, 2^8:x^8+x^4+x^3+x+1, 4..256, or a list of these
    #[arg(long, value_name = "FIELDS")]
    field: Option<String>,
    /// Take each field with every irreducible polynomial
    #[arg(long)]
    all_polynomials: bool,
    /// bounded (remove fewer than m tokens) or any [default: bounded for moduli, any for fields]
    #[arg(long)]
    reach: Option<String>,
    /// exclude or allow moves to a heap with the same element [default: exclude]
    #[arg(long)]
    synonyms: Option<String>,
    /// When small heaps merge: always, after-move or never [default: always]
    #[arg(long)]
    consolidation: Option<String>,
}

pub(crate) fn fields(text: &str, all_polynomials: bool) -> Result<Vec<Algebra>> {
    let text = text.to_lowercase().replace("gf(", "").replace([')', '('], "");
    let mut fields = Vec::new();
    for item in number::items(&text)? {
        let item = if item == "aes" { "256:283" } else { &item };
        let (order, polynomial) =
            item.split_once(':').map_or((item, None), |(order, polynomial)| (order, Some(polynomial)));
        let orders = match (range::ends(order)?, polynomial) {
            (Some(orders), None) if *orders.end() > MAX_ORDER_IN_RANGE => {
                refuse!("a range of fields may go up to order {MAX_ORDER_IN_RANGE}; name larger ones singly")
            }
            (Some(orders), None) => {
                orders.filter(|&n| n > 1 && num_prime::nt_funcs::factorize64(n).len() == 1).collect()
            }
            (Some(_), Some(_)) => refuse!("a polynomial belongs to one field, not to the range {order}"),
            (None, _) => vec![number::small(order)?],
        };
        for order in orders {
            match polynomial {
                _ if all_polynomials && order > MAX_ORDER_FOR_ALL => {
                    refuse!("--all-polynomials goes up to order {MAX_ORDER_FOR_ALL}")
                }
                _ if all_polynomials => fields.extend(Algebra::all_fields(order)?),
                Some(polynomial) => fields.push(Algebra::field_with(order, polynomial)?),
                None => fields.push(Algebra::field(order)?),
            }
        }
    }
    if fields.is_empty() {
        refuse!("the range '{text}' is empty: it holds no prime power");
    }
    let mut seen = std::collections::HashSet::new();
    fields.retain(|field| seen.insert(field.clone()));
    fields.sort_by_key(Algebra::order);
    Ok(fields)
}

impl GameOptions {
    pub(crate) fn is_given(&self) -> bool {
        self.moduli.is_some() || self.field.is_some()
    }

    /// The games: the moduli, then the fields, each by ascending order.
    pub(crate) fn games(&self) -> Result<Vec<Game>, Blamed> {
        if !self.is_given() || self.all_polynomials && self.field.is_none() {
            refuse!("name an algebra: --mod 7, or --field 2^8 (which --all-polynomials needs)");
        }
        let mut rules = Rules::default();
        rules.reach = self.reach.as_deref().map(str::parse).transpose().blame("reach")?;
        rules.synonyms = self.synonyms.as_deref().map(str::parse).transpose().blame("synonyms")?;
        rules.consolidation =
            self.consolidation.as_deref().map(str::parse).transpose().blame("consolidation")?;
        let moduli = self.moduli.as_deref().map(range::members).transpose().at_flag("mod")?;
        let mut algebras =
            moduli.into_iter().flatten().map(Algebra::modulo).collect::<Result<Vec<_>>>().blame("mod")?;
        if let Some(text) = &self.field {
            algebras.extend(fields(text, self.all_polynomials).at_flag("field")?);
        }
        Ok(algebras.into_iter().map(|algebra| Game::new(algebra, rules)).collect())
    }

    pub(crate) fn one_game(&self) -> Result<Game, Blamed> {
        match <[_; 1]>::try_from(self.games()?) {
            Ok([game]) => Ok(game),
            Err(games) => refuse!("a position is in one algebra, but {} were named", games.len()),
        }
    }
}
