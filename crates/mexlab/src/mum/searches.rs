//! The extent of a search over MuM's positions.

use std::fmt;

use clap::Args;
use mexlab_core::{Monitor, Result};
use mexlab_mum::{Game, Search};
use serde::{Deserialize, Serialize};

use super::algebras::GameOptions;
use crate::error::{Blame, Blamed, refuse};
use crate::input::{number, range};
use crate::task::Estimate;

/// What to change in a search that is too large.
pub(crate) const WAY_OUT: &str = "lower the order, --heaps or --max-heap";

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

impl fmt::Display for MaxHeap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.times, self.plus) {
            (0, plus) => write!(f, "{plus}"),
            (times, 0) => write!(f, "{times}m"),
            (times, plus) => write!(f, "{times}m{plus:+}"),
        }
    }
}

#[derive(Default, Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct SearchOptions {
    #[command(flatten)]
    #[serde(flatten)]
    game: GameOptions,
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

impl SearchOptions {
    pub(crate) fn searches(&self) -> Result<Searches, Blamed> {
        let heaps: Vec<_> =
            range::members(&self.heaps).at_flag("heaps")?.into_iter().map(|k| k as usize).collect();
        let max_heap = MaxHeap::parse(self.max_heap.as_deref().unwrap_or("2m")).at_flag("max-heap")?;
        let search = |game: Game| {
            let size = max_heap.at(game.algebra().order()).blame("max-heap")?;
            Ok(Search::new(game, &heaps, size)?)
        };
        Ok(Searches {
            all: self.game.games()?.into_iter().map(search).collect::<Result<_, Blamed>>()?,
            max_heap,
        })
    }
}

/// The options of a search in one spelling, however they were typed.
#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Extent {
    #[serde(rename = "mod", skip_serializing_if = "String::is_empty")]
    moduli: String,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "with_commas")]
    field: Vec<String>,
    heaps: String,
    max_heap: String,
    /// None where each kind of algebra has its own default.
    #[serde(skip_serializing_if = "Option::is_none")]
    reach: Option<String>,
    synonyms: String,
    consolidation: String,
}

fn with_commas<S: serde::Serializer>(names: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&names.join(","))
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { moduli, heaps, max_heap, synonyms, consolidation, .. } = self;
        let fields = match &self.field[..] {
            [first, _, _, .., last] => format!("{} fields from {first} to {last}", self.field.len()),
            few => few.join(", "),
        };
        match (moduli.is_empty(), fields.is_empty()) {
            (true, _) => write!(f, "{fields}")?,
            (_, true) => write!(f, "mod {moduli}")?,
            _ => write!(f, "mod {moduli} and {fields}")?,
        }
        let reach = self.reach.as_deref().unwrap_or("bounded for moduli and any for fields");
        write!(
            f,
            "; {heaps} heaps of at most {max_heap}; reach {reach}, synonyms {synonyms}, consolidation {consolidation}"
        )
    }
}

impl Searches {
    pub(crate) fn most_heaps(&self) -> usize {
        self.all[0].heaps().last().copied().unwrap_or(0)
    }

    pub(crate) fn extent(&self) -> Extent {
        let algebras = self.all.iter().map(|search| search.game().algebra());
        let (fields, moduli): (Vec<_>, Vec<_>) = algebras.partition(|algebra| algebra.is_field());
        let (reach, synonyms, consolidation) = self.all[0].game().rules();
        let (last_reach, ..) = self.all[self.all.len() - 1].game().rules();
        Extent {
            moduli: range::show(&moduli.iter().map(|ring| ring.order()).collect::<Vec<_>>()),
            field: fields.iter().map(ToString::to_string).collect(),
            heaps: range::show(&self.all[0].heaps().iter().map(|&k| k as u64).collect::<Vec<_>>()),
            max_heap: self.max_heap.to_string(),
            reach: (reach == last_reach).then(|| reach.to_string()),
            synonyms: synonyms.to_string(),
            consolidation: consolidation.to_string(),
        }
    }

    /// The description of a job over them, which begins with the keys of `job`.
    pub(crate) fn describe(&self, job: serde_json::Value) -> serde_json::Value {
        #[derive(Serialize)]
        struct Both {
            #[serde(flatten)]
            job: serde_json::Value,
            #[serde(flatten)]
            extent: Extent,
        }
        serde_json::json!(Both { job, extent: self.extent() })
    }

    /// What solving them takes, at `seconds` for each position.
    pub(crate) fn estimate(&self, seconds: f64) -> Estimate {
        let rows: f64 = self.all.iter().map(Search::size).sum();
        let memory = self.all.iter().map(Search::memory_needed).fold(0.0, f64::max);
        Estimate { seconds: seconds * rows, memory, rows, checkpoint: 0.0 }
    }

    /// Refuses them if one is past a limit. The largest is named first.
    pub(crate) fn check(&self, monitor: &dyn Monitor) -> Result<()> {
        self.all.iter().rev().try_for_each(|search| search.check_limits(monitor))
    }
}
