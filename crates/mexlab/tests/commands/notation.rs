//! Sets with formulas, CGSuite's codes, families with parameters, and MuM in sums.

use serde_json::json;

use crate::Lab;

#[test]
fn each_notation_has_its_known_values() {
    let lab = Lab::new();
    for (game, values) in [
        ("sub{1..n/2}", &[0, 0, 1, 0, 2, 1, 3, 0, 4, 2, 5, 1, 6, 3][..]),
        ("{2+}!.0", &[0, 0, 0, 1, 0, 2, 3, 4, 0, 5, 6, 7, 8, 9]),
        ("S.0", &[0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]),
        ("{2,3,4}.0", &[0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]),
        ("0.6?", &[0, 0, 1, 0, 2, 1, 0]),
    ] {
        assert_eq!(lab.values(&format!("'{game}' --to {}", values.len() - 1)), values, "{game}");
    }
}

#[test]
fn two_spellings_of_a_game_agree() {
    let lab = Lab::new();
    for (a, b) in [
        ("0.{2,3}", "0.C"),
        ("{2}!.0", "GrundysGame"),
        ("DawsonsKayles", "0.07"),
        ("0.{0-2}{0,1,2}", "kayles"),
        ("sub{A,B,A+B}(A=2,B=2A+1)", "sub{2,5,7}"),
        ("sub{1,primes}", "fn moves(n) { for k in 1..=n { if k == 1 || is_prime(k) { to(n - k); } } }"),
        (
            "sub{cubes,5,squares}",
            "fn moves(n) { for k in 1..=n { if k in [5, 8, 27, 125, 216] || isqrt(k) ** 2 == k { to(n - k); } } }",
        ),
        (
            "sub{2, sqrt(n)..2n/R}(R=5)",
            "fn moves(n) { for k in 1..=n { if k == 2 || k >= isqrt(n) && 5 * k <= 2 * n { to(n - k); } } }",
        ),
    ] {
        assert_eq!(lab.json(0, &format!("compare '{a}' '{b}' --to 300"))["compared"], 301);
    }
    assert_eq!(lab.json(0, "period '0.{0-2}{0,1,2}'")["status"], "proved");
    assert_eq!(lab.json(0, "period 'sub{1,primes}' --to 2000")["status"], "apparent");
}

#[test]
fn a_file_whose_name_could_be_a_code_stays_a_file() {
    let lab = Lab::new();
    for name in ["g.csv", "s.parquet", "0.dat"] {
        lab.fails(2, &format!("compare grundy ./{name}"), name);
        lab.fails(2, &format!("compare grundy {name} --to 5"), name);
    }
}

#[test]
fn a_family_has_a_game_for_each_value_of_its_parameters() {
    let lab = Lab::new();
    let games = |family: &str| {
        let answer = lab.json(0, &format!("survey '{family}' --to 40"));
        answer["table"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row["game"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(games("sub{A,B,A+B}(A=1..3,B=A+1..3)"), ["sub{1,2,3}", "sub{1,3,4}", "sub{2,3,5}"]);
    assert_eq!(games("sub{1..n/R}(R=2,4..5)"), ["sub{1..n/R}(R=2)", "sub{1..n/R}(R=4)", "sub{1..n/R}(R=5)"]);
    assert_eq!(games("wythoff(R=1..2)"), ["wythoff(R=1)", "wythoff(R=2)"]);
    assert_eq!(games("sub:*:6").len(), 63);
    lab.fails(2, "survey 'sub{A,B}(A=1..10^5,B=1..10^5)'", "limit");
    lab.fails(2, "survey 'sub{A}(A=5..1)'", "empty");
    lab.fails(2, "survey 'sub{A,B}(A=1..5)'", "B");
}

#[test]
fn mum_has_the_same_value_in_a_sum_as_alone() {
    let lab = Lab::new();
    for (game, algebra, heaps) in [
        ("7", "--mod 7", "3,4,9"),
        ("7", "--mod 7", "3,4"),
        ("10", "--mod 10", "13,27"),
        ("GF(8)", "--field 8", "3,12"),
    ] {
        let alone = lab.json(0, &format!("mum solve {heaps} {algebra}"));
        let sum = lab.json(0, &format!("solve 'mum{{{game}}}:({heaps})' nim:{}", alone["grundy"]));
        assert_eq!((&sum["components"][0]["grundy"], &sum["outcome"]), (&alone["grundy"], &json!("P")));
    }
    let step = &lab.json(0, "solve 'mum{7}:(3,4,9)'")["winning_moves"][0];
    assert!(step["from"] == json!([3, 4, 9]) && step["to"][0].is_array(), "{step}");
    lab.fails(2, "solve 'mum{7}:(3,14)'", "14");
    lab.fails(2, "solve 'mum{7}:(3,0)'", "empty");
}
