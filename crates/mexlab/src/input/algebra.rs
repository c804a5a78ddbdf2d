//! Algebras, rules and the extent of a search, from the options of the MuM commands.

use clap::Args;
use mexlab_mum::{Algebra, Game, Rules, Search};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{number, range};
use crate::error::{Result, refuse};

/// The largest order for which every polynomial is listed.
const MAX_ORDER_FOR_ALL: u64 = 1 << 12;
/// The largest order in a range of fields, each of which needs a search for its polynomial.
const MAX_ORDER_IN_RANGE: u64 = 1 << 16;

#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct GameArgs {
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

fn fields(text: &str, all_polynomials: bool) -> Result<Vec<Algebra>> {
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

impl GameArgs {
    pub(crate) fn is_given(&self) -> bool {
        self.moduli.is_some() || self.field.is_some()
    }

    /// The games: the moduli, then the fields, each by ascending order.
    pub(crate) fn games(&self) -> Result<Vec<Game>> {
        if !self.is_given() || self.all_polynomials && self.field.is_none() {
            refuse!("name an algebra: --mod 7, or --field 2^8 (which --all-polynomials needs)");
        }
        let mut rules = Rules::default();
        rules.reach = self.reach.as_deref().map(str::parse).transpose()?;
        rules.synonyms = self.synonyms.as_deref().map(str::parse).transpose()?;
        rules.consolidation = self.consolidation.as_deref().map(str::parse).transpose()?;
        let moduli =
            self.moduli.as_deref().map(range::members).transpose().map_err(|error| error.at("--mod"))?;
        let moduli: Vec<_> = moduli.into_iter().flatten().map(Algebra::modulo).collect::<Result<_, _>>()?;
        let fields = self
            .field
            .as_deref()
            .map(|text| fields(text, self.all_polynomials))
            .transpose()
            .map_err(|error| error.at("--field"))?;
        Ok(moduli
            .into_iter()
            .chain(fields.into_iter().flatten())
            .map(|algebra| Game::new(algebra, rules))
            .collect())
    }

    pub(crate) fn one_game(&self) -> Result<Game> {
        match <[_; 1]>::try_from(self.games()?) {
            Ok([game]) => Ok(game),
            Err(games) => refuse!("a position is in one algebra, but {} were named", games.len()),
        }
    }
}

/// `times * m + plus`, for the order m.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct MaxHeap {
    pub(crate) times: i128,
    pub(crate) plus: i128,
}

impl MaxHeap {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        if text.contains('M') {
            refuse!("'{text}' is ambiguous: write 2m for twice the modulus, or 2e6 for two million");
        }
        if !text.contains(['m', 'q']) {
            return Ok(Self { times: 0, plus: number::small(text)?.into() });
        }
        let mut sum = Self { times: 0, plus: 0 };
        for (sign, term) in number::terms(&text.replace(' ', "").replace('q', "m")) {
            let factor =
                term.strip_suffix('m').or(term.strip_prefix("m*")).map(|factor| factor.trim_end_matches('*'));
            if factor.unwrap_or(term).contains('m') {
                refuse!("'{text}' is not linear in m; write it like 3m+1");
            }
            let value = i128::from(sign)
                * i128::from(if factor == Some("") { 1 } else { number::small(factor.unwrap_or(term))? });
            *(if factor.is_some() { &mut sum.times } else { &mut sum.plus }) += value;
        }
        Ok(sum)
    }

    fn at(self, order: u64) -> Result<u64> {
        match self
            .times
            .checked_mul(order.into())
            .and_then(|size| u64::try_from(size.checked_add(self.plus)?).ok())
        {
            Some(size @ 1..) => Ok(size),
            _ => refuse!("--max-heap {self} is not from 1 to 2^64 - 1 when m is {order}"),
        }
    }
}

impl std::fmt::Display for MaxHeap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.times, self.plus) {
            (0, plus) => write!(f, "{plus}"),
            (times, 0) => write!(f, "{times}m"),
            (times, plus) => write!(f, "{times}m{plus:+}"),
        }
    }
}

#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct SearchArgs {
    #[command(flatten)]
    #[serde(flatten)]
    game: GameArgs,
    /// How many heaps: 3, or a range such as 1..3
    #[arg(long, value_name = "RANGE", required = true)]
    heaps: String,
    /// The largest heap: a number, or linear in the order m, such as 3m+1 [default: 2m]
    #[arg(long, value_name = "H")]
    max_heap: Option<String>,
}

/// The searches of a job: the same heaps and rules in each algebra.
pub(crate) struct Searches {
    pub(crate) all: Vec<Search>,
    max_heap: MaxHeap,
}

impl SearchArgs {
    pub(crate) fn searches(&self) -> Result<Searches> {
        let heaps: Vec<_> = range::members(&self.heaps)
            .map_err(|error| error.at("--heaps"))?
            .into_iter()
            .map(|k| k as usize)
            .collect();
        let max_heap = MaxHeap::parse(self.max_heap.as_deref().unwrap_or("2m"))
            .map_err(|error| error.at("--max-heap"))?;
        let search = |game: Game| {
            let size = max_heap.at(game.algebra().order())?;
            Ok(Search::new(game, &heaps, size)?)
        };
        Ok(Searches { all: self.game.games()?.into_iter().map(search).collect::<Result<_>>()?, max_heap })
    }
}

impl Searches {
    pub(crate) fn heaps(&self) -> &[usize] {
        self.all[0].heaps()
    }

    /// The options in one spelling, however they were typed.
    pub(crate) fn describe(&self) -> Value {
        let (fields, moduli): (Vec<_>, Vec<_>) =
            self.all.iter().map(|search| search.game().algebra()).partition(|own| own.is_field());
        let [(reach, synonyms, consolidation), (last_reach, ..)] =
            [0, self.all.len() - 1].map(|i| self.all[i].game().rules());
        let mut job = json!({
            "mod": range::show(&moduli.iter().map(|own| own.order()).collect::<Vec<_>>()),
            "field": fields.iter().map(ToString::to_string).collect::<Vec<_>>().join(","),
            "heaps": range::show(&self.heaps().iter().map(|&k| k as u64).collect::<Vec<_>>()),
            "max-heap": self.max_heap.to_string(),
            "reach": if reach == last_reach { reach.to_string() } else { String::new() },
            "synonyms": synonyms.to_string(),
            "consolidation": consolidation.to_string(),
        });
        job.as_object_mut().into_iter().for_each(|job| job.retain(|_, value| value != ""));
        job
    }

    /// The same in words.
    pub(crate) fn in_words(&self) -> String {
        let job = self.describe();
        let text = |key: &str| job[key].as_str();
        let fields = self.all.iter().filter(|search| search.game().algebra().is_field()).count();
        let fields = text("field").map(|names| match names.rsplit_once(',').zip(names.split_once(',')) {
            Some(((_, last), (first, _))) if fields > 3 => format!("{fields} fields from {first} to {last}"),
            _ => names.replace(',', ", "),
        });
        let algebras: Vec<_> =
            text("mod").map(|moduli| format!("mod {moduli}")).into_iter().chain(fields).collect();
        let [heaps, synonyms, consolidation] =
            ["heaps", "synonyms", "consolidation"].map(|key| text(key).unwrap_or_default());
        let reach = text("reach").unwrap_or("bounded for moduli and any for fields");
        format!(
            "{}; {heaps} heaps of at most {}; reach {reach}, synonyms {synonyms}, consolidation {consolidation}",
            algebras.join(" and "),
            self.max_heap
        )
    }
}
