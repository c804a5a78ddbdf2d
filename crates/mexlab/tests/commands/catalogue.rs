//! Each game of the catalogue against its theorem, or against a search that shares no code with mexlab.

use std::collections::BTreeSet;

use num_integer::Integer;

use crate::Lab;

fn mex(values: impl Iterator<Item = u64>) -> u64 {
    let values: BTreeSet<_> = values.collect();
    (0..).find(|value| !values.contains(value)).unwrap()
}

#[track_caller]
fn assert_all(arguments: &str, holds: impl Fn(&[u64], u64) -> bool) {
    let table = Lab::new().table(arguments);
    assert!(table.len() > 50);
    for (heap, value) in table {
        assert!(holds(&heap, value), "{arguments}: {heap:?} has the value {value}");
    }
}

/// The P-positions are Fraenkel's pairs: the least number not yet used, and that plus k·R.
#[test]
fn wythoff() {
    for reach in 1..=4 {
        let mut pairs = BTreeSet::new();
        for k in 0..200 {
            let least = mex(pairs.iter().map(|&(a, _)| a));
            pairs.extend([(least, least + k * reach), (least + k * reach, least)]);
        }
        assert_all(&format!("'wythoff(R={reach})' --to 150"), |heap, value| {
            (value == 0) == pairs.contains(&(heap[0], heap[1]))
        });
    }
}

/// Nivasch: the value is the floor of |a/b − b/a|.
#[test]
fn euclid() {
    assert_all("euclid --to 90", |heap, value| {
        value == heap[0].pow(2).abs_diff(heap[1].pow(2)).checked_div(heap[0] * heap[1]).unwrap_or(0)
    });
}

/// Whinihan: the player to move wins just when the least term of the heap's Zeckendorf sum can be taken.
#[test]
fn fibonacci_nim() {
    fn least_term(n: u64) -> u64 {
        let terms = std::iter::successors(Some((1, 2)), |&(a, b)| Some((b, a + b))).map(|(term, _)| term);
        match terms.take_while(|&term| term <= n).last() {
            None => u64::MAX,
            Some(term) => term.min(least_term(n - term)),
        }
    }
    assert_all("fibonacci-nim --to 100,40", |heap, value| (value > 0) == (least_term(heap[0]) <= heap[1]));
}

/// Levine: G(2n) = n, and G(2n + 1) = G(n).
#[test]
fn maximum_nim() {
    assert_all("maximum-nim --to 5000", |heap, value| value == heap[0] >> (heap[0].trailing_ones() + 1));
}

/// Moore: a P-position has each binary digit in a multiple of three heaps.
#[test]
fn moore() {
    assert_all("moore --to 9", |heap, value| {
        (value == 0) == (0..4).all(|bit| heap.iter().map(|x| x >> bit & 1).sum::<u64>() % 3 == 0)
    });
}

/// Dufour and Heubach: the P-positions are (a, b, a, b).
#[test]
fn circular() {
    assert_all("circular --to 8", |heap, value| (value == 0) == (heap[..2] == heap[2..]));
}

#[test]
fn divisors() {
    assert_all("divisors --to 3000", |heap, value| value == u64::from(heap[0].trailing_zeros() % 64));
}

#[test]
fn coprime() {
    let mut values = Vec::new();
    for n in 0..=300usize {
        values.push(mex((1..=n).filter(|k| k.gcd(&n) == 1).map(|k| values[n - k])));
    }
    assert_all("coprime --to 300", |heap, value| value == values[heap[0] as usize]);
}

/// Winning Ways: the values are the odious numbers, in order.
#[test]
fn mock_turtles() {
    let odious: Vec<_> = (0..400u64).filter(|&n| n == 0 || n.count_ones() % 2 == 1).collect();
    assert_all("mock-turtles --to 150", |heap, value| value == odious[heap[0] as usize]);
}

/// Winning Ways: the value is the largest power of 2 that divides n.
#[test]
fn ruler() {
    assert_all("ruler --to 130", |heap, value| value == heap[0] & heap[0].wrapping_neg());
}

#[test]
fn each_listed_game_prints_rules_that_can_be_saved_and_run() {
    let lab = Lab::new();
    let listed = lab.json(0, "games");
    let files: Vec<_> =
        listed["games"].as_array().unwrap().iter().filter(|game| game["text"].is_string()).collect();
    assert_eq!(
        files.len(),
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/catalogue")).unwrap().count()
    );
    for game in files {
        let name = game["game"].as_str().unwrap();
        assert_ne!(game["rules"], "", "{name} has an opening comment");
        lab.write("mine.rhai", lab.run(&format!("games {name}")));
        lab.write("graphs.g6", "Dhc\nCh\n");
        let rows = match game["coordinates"][0].as_str() {
            Some("graph") => "--over graphs.g6",
            Some("list") => "--over partitions --to 5",
            _ => "--to 3",
        };
        assert_eq!(lab.run(&format!("table mine.rhai {rows}")), lab.run(&format!("table {name} {rows}")));
    }
}
