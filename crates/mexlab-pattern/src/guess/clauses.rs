//! A short formula that fits a sample of a table: a term for the values, or comparisons joined by `&&` and `||`.

use std::collections::BTreeSet;

use mexlab_core::{ILLEGAL, Result};
use rustc_hash::FxHashSet;

use super::table::Table;
use super::terms::{Term, terms};
use crate::trusted::{Effort, Numeration};

const WORDS: usize = 16;
/// The positions of a sample before any that a failed formula adds.
const FIRST_POSITIONS: usize = 64 * WORDS - 32;
/// Nobody would publish a formula that costs more, nor a comparison of two terms.
const MAX_COST: u32 = 34;
const MAX_PAIR_COST: u32 = 10;
const MAX_LISTED: usize = 12;

/// A bit for each position of the sample.
type Truths = [u64; WORDS];

/// Some legal positions, with their values. For a formula of P-positions, only whether those are 0 matters.
pub struct Sample {
    positions: Vec<Vec<u64>>,
    values: Vec<u32>,
}

struct Atom {
    /// The places of its terms, and what stands after the first.
    first: usize,
    relation: String,
    second: Option<usize>,
    cost: u32,
    truths: Truths,
}

impl Sample {
    /// The positions nearest to the origin, then some P-positions from all over `table`, with neighbours, and some others.
    pub fn of(table: &Table) -> Self {
        let mut places = BTreeSet::new();
        let near = ((FIRST_POSITIONS / 2) as f64).powf(1.0 / table.coordinates as f64) as u64;
        let corner = Table { side: near.min(table.side), values: Vec::new(), ..*table };
        places.extend(
            (0..corner.side.pow(table.coordinates as u32))
                .filter_map(|place| table.place(corner.position(place as usize).into_iter())),
        );
        let zeros: Vec<_> = (0..table.values.len()).filter(|&place| table.values[place] == 0).collect();
        // Steps by the golden ratio spread evenly, and fall into no period.
        let scattered = |turn: usize, count: usize| {
            ((turn as f64 * 0.618_033_988_749_895).fract() * count as f64) as usize
        };
        for turn in 0..FIRST_POSITIONS {
            let zero = zeros.get(scattered(turn, zeros.len())).copied().unwrap_or(0);
            let step = table.side.pow((turn % table.coordinates) as u32) as usize;
            for place in [
                zero,
                if turn % 4 < 2 { zero + step } else { zero.saturating_sub(step) },
                scattered(turn, table.values.len()),
            ] {
                if places.len() < FIRST_POSITIONS && place < table.values.len() {
                    places.insert(place);
                }
            }
        }
        let legal = places.into_iter().filter(|&place| table.values[place] != ILLEGAL);
        let (positions, values) = legal.map(|place| (table.position(place), table.values[place])).unzip();
        Self { positions, values }
    }

    /// Adds a position where a formula failed, and tells whether there was room.
    pub fn add(&mut self, position: Vec<u64>, value: u32) -> bool {
        let has_room = self.positions.len() < 64 * WORDS && position.iter().all(|&x| x < 1 << 48);
        if has_room {
            self.positions.push(position);
            self.values.push(value);
        }
        has_room
    }

    fn truths(&self, holds: impl Fn(usize) -> bool) -> Truths {
        let mut truths = [0; WORDS];
        (0..self.values.len())
            .for_each(|place| truths[place / 64] |= u64::from(holds(place)) << (place % 64));
        truths
    }
}

fn both(a: &Truths, b: &Truths) -> Truths {
    std::array::from_fn(|word| a[word] & b[word])
}

fn without(a: &Truths, b: &Truths) -> Truths {
    std::array::from_fn(|word| a[word] & !b[word])
}

fn count(truths: &Truths) -> u32 {
    truths.iter().map(|word| word.count_ones()).sum()
}

/// One comparison for each way to behave on the sample, the cheapest first.
fn atoms(terms: &[Term], sample: &Sample, effort: &Effort) -> Result<Vec<Atom>> {
    let everywhere = sample.truths(|_| true);
    let mut atoms = Vec::new();
    let mut add = |first, relation: String, second, cost, truths| {
        atoms.push(Atom { first, relation, second, cost, truths })
    };
    for (first, term) in terms.iter().enumerate() {
        effort.spend(sample.values.len() as u64 * 8)?;
        for bound in 0..term.modulus.unwrap_or(8).min(12) {
            let equal = sample.truths(|place| term.values[place] == bound);
            let at_most = sample.truths(|place| term.values[place] <= bound);
            add(first, format!("== {bound}"), None, term.cost + 2, equal);
            add(first, format!("<= {bound}"), None, term.cost + 2, at_most);
            add(first, format!("> {bound}"), None, term.cost + 2, without(&everywhere, &at_most));
            add(first, format!("!= {bound}"), None, term.cost + 2, without(&everywhere, &equal));
        }
        // The remainders of the P-positions, far enough out that a preperiod has ended.
        let late = (sample.values.len() / 4..sample.values.len()).filter(|&place| sample.values[place] == 0);
        let listed = BTreeSet::from_iter(late.map(|place| term.values[place]));
        if term.modulus.is_some() && listed.len() <= MAX_LISTED {
            let truths = sample.truths(|place| listed.contains(&term.values[place]));
            add(
                first,
                format!("in {:?}", Vec::from_iter(&listed)),
                None,
                term.cost + 2 + listed.len().div_ceil(2) as u32,
                truths,
            );
        }
        for (second, other) in terms
            .iter()
            .enumerate()
            .skip(first + 1)
            .take_while(|(_, other)| term.cost + other.cost <= MAX_PAIR_COST)
        {
            let cost = term.cost + other.cost + 1;
            // Two remainders or quotients are compared only if they are alike, or one is plain.
            let divisor = |term: &Term| {
                term.text
                    .rsplit_once(['%', '/'])
                    .map(|(rest, divisor)| (term.text.as_bytes()[rest.len()], divisor.to_owned()))
            };
            if divisor(term).zip(divisor(other)).is_some_and(|(a, b)| a != b) {
                continue;
            }
            effort.spend(sample.values.len() as u64 / 4)?;
            let equal = sample.truths(|place| term.values[place] == other.values[place]);
            let less = sample.truths(|place| term.values[place] < other.values[place]);
            let at_least = without(&everywhere, &less);
            let greater = without(&at_least, &equal);
            let all = [
                ("==", equal),
                ("<", less),
                ("<=", without(&everywhere, &greater)),
                (">=", at_least),
                (">", greater),
                ("!=", without(&everywhere, &equal)),
            ];
            all.into_iter()
                .for_each(|(relation, truths)| add(first, relation.into(), Some(second), cost, truths));
        }
    }
    atoms.sort_by_key(|atom| atom.cost);
    let mut seen = FxHashSet::from_iter([everywhere, [0; WORDS]]);
    atoms.retain(|atom| seen.insert(atom.truths));
    Ok(atoms)
}

/// The cheapest one or two atoms that are true just of the `wanted` positions, if there are such.
fn exact<'a>(atoms: &'a [Atom], wanted: &Truths) -> Option<Vec<&'a Atom>> {
    let necessary: Vec<_> =
        atoms.iter().filter(|atom| both(&atom.truths, wanted) == *wanted).take(1000).collect();
    let singles = necessary.iter().filter(|atom| atom.truths == *wanted).map(|&atom| vec![atom]);
    let pairs = necessary.iter().enumerate().flat_map(|(place, &first)| {
        necessary[place + 1..]
            .iter()
            .filter(move |second| both(&first.truths, &second.truths) == *wanted)
            .map(move |&second| vec![first, second])
    });
    singles.chain(pairs).min_by_key(|clause| clause.iter().map(|atom| atom.cost).sum::<u32>())
}

/// Atoms that together hold of many `wanted` positions and of no `unwanted` one. Each is chosen by Quinlan's gain.
fn greedy<'a>(
    atoms: &'a [Atom],
    mut wanted: Truths,
    mut unwanted: Truths,
    effort: &Effort,
) -> Result<Option<Vec<&'a Atom>>> {
    let mut clause = Vec::new();
    while count(&unwanted) > 0 {
        effort.spend(atoms.len() as u64 * 4)?;
        let purity = |wanted: u32, unwanted: u32| (f64::from(wanted) / f64::from(wanted + unwanted)).log2();
        let before = purity(count(&wanted), count(&unwanted));
        let gain = |atom: &Atom| {
            let kept = count(&both(&atom.truths, &wanted));
            let gain = if kept == 0 {
                0.0
            } else {
                f64::from(kept) * (purity(kept, count(&both(&atom.truths, &unwanted))) - before)
            };
            gain / (1.0 + f64::from(atom.cost) / 20.0)
        };
        let best = atoms.iter().rev().map(|atom| (gain(atom), atom)).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, atom)) = best.filter(|&(gain, _)| gain > 0.0 && clause.len() < 4) else {
            return Ok(None);
        };
        (wanted, unwanted) = (both(&atom.truths, &wanted), both(&atom.truths, &unwanted));
        clause.push(atom);
    }
    Ok(Some(clause))
}

/// A short formula in the coordinates `names` that fits `sample`: an expression for its values, or a condition for its P-positions.
pub fn formula(
    names: &[String],
    sample: &Sample,
    numeration: Numeration,
    of_values: bool,
    effort: &Effort,
) -> Result<Option<String>> {
    let terms = terms(names, &sample.positions, numeration, of_values);
    effort.spend((terms.len() * sample.values.len()) as u64)?;
    if of_values {
        let constant =
            sample.values.first().filter(|&first| sample.values.iter().all(|value| value == first));
        let fitting = terms
            .into_iter()
            .find(|term| term.values.iter().zip(&sample.values).all(|(&a, &b)| a == b.into()));
        return Ok(constant.map(u32::to_string).or(fitting.map(|term| term.text)));
    }
    let mut wanted = sample.truths(|place| sample.values[place] == 0);
    let unwanted = sample.truths(|place| sample.values[place] != 0);
    if count(&wanted) == 0 || count(&unwanted) == 0 {
        return Ok(Some((count(&unwanted) == 0).to_string()));
    }
    let atoms = atoms(&terms, sample, effort)?;
    let mut clauses = Vec::from_iter(exact(&atoms, &wanted));
    while clauses.iter().flatten().map(|atom| atom.cost + 1).sum::<u32>() <= MAX_COST {
        if let Some(clause) = clauses.last() {
            wanted =
                without(&wanted, &clause.iter().fold(wanted, |covered, atom| both(&covered, &atom.truths)));
        }
        if count(&wanted) == 0 {
            let spell = |atom: &&Atom| {
                let second =
                    atom.second.map_or_else(String::new, |second| format!(" {}", terms[second].operand()));
                // `in` binds more tightly than arithmetic does in some languages.
                let first = if atom.relation.starts_with("in") {
                    format!("({})", terms[atom.first].text)
                } else {
                    terms[atom.first].operand()
                };
                format!("{first} {}{second}", atom.relation)
            };
            let spell_clause =
                |clause: &Vec<&Atom>| match clause.iter().map(spell).collect::<Vec<_>>().join(" && ") {
                    text if clause.len() > 1 && clauses.len() > 1 => format!("({text})"),
                    text => text,
                };
            return Ok(Some(clauses.iter().map(spell_clause).collect::<Vec<_>>().join(" || ")));
        }
        let Some(clause) = greedy(&atoms, wanted, unwanted, effort)? else { break };
        clauses.push(clause);
    }
    Ok(None)
}
