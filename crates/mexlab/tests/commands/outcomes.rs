//! Jobs that keep only outcomes, and positions that are solved without their box.

use serde_json::json;

use crate::Lab;

const SLOPES: &str = include_str!("../../../../scripts/baselines/slopes.rhai");
/// Take any amount but the one that was taken last.
const NO_REPEAT: &str = include_str!("../../../../scripts/baselines/no-repeat.rhai");
const CHOMP: &str = include_str!("../../../../scripts/baselines/chomp8.rhai");

#[test]
fn a_job_on_outcomes_gives_what_the_values_give() {
    let lab = Lab::new();
    lab.write("slopes.rhai", SLOPES);
    lab.write("graphs.g6", "Dhc\nCh\nC~\nBw\nD?{\nE?Bw\n");
    lab.write("named.rhai", "fn moves(g, b) { if g > 0 { to(g - 1, b); } if b > 1 { to(g, b - 2); } }");
    let games = [
        "slopes.rhai --to 19,24",
        "'wythoff(R=1..3)' --to 14",
        "euclid --to 17",
        "named.rhai --to 6",
        "cram --to 3,4",
        "'sub{squares}' --to 90",
    ];
    let questions = [
        "--only p",
        "--only n",
        "--only p --ascending --with index",
        "--only n --with 'lost=outcome == \"P\"' --columns lost",
        "--where 'g == 0'",
        "--where 'outcome == \"P\" && index < 9'",
        "--where 'grundy != 0'",
        "--where 'grundy == 0 || grundy == 2' --columns outcome",
        "--holds 'grundy == 0' --json",
        "--holds 'grundy < 2' --json",
        "--holds 'outcome == \"N\" || index < 9' -o -",
        "--misere --only p",
        "--misere --only p --columns index,misere_grundy",
        "--misere --columns misere_outcome",
        "--misere --holds 'misere_grundy > 0 || index < 3' --json",
        "--misere --holds 'misere_outcome == \"P\"' --json",
        "--misere --holds '(misere_grundy == 0) == (grundy == 0)' --json",
    ];
    let tables = games.iter().flat_map(|game| questions.map(|question| format!("table {game} {question}")));
    let others = [
        "table wythoff --to 20 --holds 'a == 0 || G(a - 1, b) > 0 || g > 0' --json",
        "table wythoff --to 20 --holds 'a == 0 || G(a - 1, b) != 3' --json",
        "table wythoff --to 9 --matrix outcome",
        "table wythoff --to 9 --where 'g == 0' --matrix g",
        "sequence 'sub{primes}' --from 20 --to 5000 --only p",
        "sequence 'sub{cubes,2}' --from 70 --to 300 --columns n,outcome",
        "sequence 'sub{squares}' --to 60 --misere --only p --columns n",
        "sequence 'sub{squares}' --to 60 --misere --holds 'misere_grundy > 0' --json",
        "period 'sub{fibonacci}' --outcomes --to 3000 --json",
        "period wythoff --along b --outcomes --to 5,90",
        "table node-kayles --over graphs.g6 --only p",
        "table arc-kayles --over graphs.g6 --where 'g == 0'",
        "table lctr --over partitions --to 9 --only p",
    ];
    for job in tables.chain(others.map(Into::into)) {
        let [auto, naive] = ["auto", "naive"]
            .map(|method| lab.command(&format!("{job} --method {method}")).output().unwrap());
        assert!(!auto.stdout.is_empty() && auto == naive, "{job}\n{auto:?}\n{naive:?}");
    }
}

#[test]
fn outcomes_need_no_table() {
    let lab = Lab::new();
    // Wythoff's pairs are (n φ, n φ²), rounded down.
    let golden = "b - a == index && a == (index + isqrt(5 * index * index)) / 2";
    let verdict = lab
        .json(0, &format!("table wythoff --to 20000 --only p --ascending --memory 40MB --holds '{golden}'"));
    assert_eq!(verdict["checked"], 7640);
    assert_eq!(
        lab.run("table wythoff --to 20000 --misere --only p --columns a,b --memory 40MB").lines().nth(1),
        Some("0,1")
    );
    lab.fails(2, "table wythoff --to 20000 --only n --memory 40MB", "memory");
    // A value that would need the table is left out.
    let verdict = lab.json(1, "table wythoff --to 3000 --memory 40MB --holds 'g == 0 || a + b < 6000'");
    assert_eq!(verdict["counterexample"], json!({"a": 3000, "b": 3000, "grundy": null, "outcome": "N"}));
    lab.fails(2, "table wythoff --to 9 --holds 'g == 0 || 1 / (b - 5) < 9'", "a = 0, b = 5, outcome = N");
}

#[test]
fn a_plan_that_writes_the_rows_of_a_conjecture_has_their_values() {
    let lab = Lab::new();
    lab.write("plan.toml", "version = 1\n[[job]]\ncommand = 'table'\ngame = 'wythoff'\nto = 5\nholds = 'g > 0 || a != b || a == 0'\noutput = 'a.csv'");
    lab.run("batch plan.toml --out-dir out");
    assert_eq!(lab.text("out/a.csv"), lab.run("table wythoff --to 5"));
}

#[test]
fn one_position_is_solved_by_search_or_by_a_table_that_holds_its_options() {
    let lab = Lab::new();
    lab.write("chomp8.rhai", CHOMP);
    let [boxed, listed] =
        ["chomp8.rhai:(8,8,8,8,8,8,8,8)", "chomp:(8,8)"].map(|bar| lab.json(0, &format!("solve '{bar}'")));
    assert_eq!(boxed["grundy"], listed["grundy"]);
    lab.write("no-repeat.rhai", NO_REPEAT);
    let wide = lab.table("no-repeat.rhai --to 220,220 --where 'last == 0'");
    assert_eq!(lab.table("no-repeat.rhai --to 220,0"), wide);
    assert_eq!(lab.json(0, "solve 'no-repeat.rhai:(220,0)'")["grundy"], wide[220].1);
    // A second, empty heap makes it a sum, which is searched.
    let [alone, sum] = ["", "nim:0"]
        .map(|more| lab.json(0, &format!("solve 'wythoff:(60,75)' {more} --misere --all-moves")));
    for key in ["misere_grundy", "winning_moves", "moves"] {
        assert_eq!(alone[key], sum[key]);
    }
}
