//! The MuM commands.

use serde_json::json;

use crate::Lab;

#[test]
fn a_counterexample_comes_with_its_options() {
    let lab = Lab::new();
    let found = lab.json(1, "verify mumber-product --mod 5 --heaps 1..3 --consolidation never");
    let example = &found["counterexample"];
    assert_eq!(
        json!([example["order"], example["heaps"], example["product"], example["mumber"]]),
        json!([5, [2, 2], 4, 1])
    );
    assert_eq!(example["options"][0]["heaps"], json!([1, 2]));
    let all = lab.json(1, "verify all --mod 2..6 --heaps 1..2 -o all.csv");
    assert_eq!(all["counterexample"]["parts"], json!([[2], [2]]));
    assert!(lab.text("all.csv").contains("crt,mod 5,5,not-applicable,0,0,\n"));
    assert_eq!(lab.json(0, "verify crt --field 4..9 --heaps 2")["verdict"], "not-applicable");
}

#[test]
fn conjectures_see_the_position() {
    let lab = Lab::new();
    for holds in [
        r#"outcome == "P" || product != 1"#,
        "heaps.all(|h| gcd(element(h), m) > 0) && h1 == min(heaps)",
        "mul(product, inverse(mumber)) == 1",
    ] {
        assert_eq!(
            lab.json(0, &format!("verify --holds '{holds}' --mod 2..9 --field 8 --heaps 1..3"))["verdict"],
            "holds"
        );
    }
    assert_eq!(
        lab.json(1, "verify --holds '!stranded' --mod 2..9 --heaps 2..3")["counterexample"]["heaps"],
        json!([2, 2])
    );
    lab.run("verify --holds '-1 < product' --mod 3 --heaps 1 -o formula.csv");
    assert!(lab.text("formula.csv").contains("\n\"'-1 < product\","));
}

#[test]
fn positions_stream_into_one_table() {
    let lab = Lab::new();
    let table = lab.run("mum positions --mod 2 --field 4 --heaps 1..2 --max-heap 2");
    let expected = "algebra,order,h1,h2,product,mumber,grundy,outcome,stranded\nmod 2,2,1,,1,1,0,P,false\nmod 2,2,1,1,1,1,0,P,false\n";
    assert!(table.starts_with(expected) && table.ends_with("GF(2^2):7,4,2,2,3,3,2,N,true\n"), "{table}");
    assert!(
        lab.run("mum positions --mod 5 --heaps 3 --max-heap 3m --count").ends_with("mod 5,5,364,91,273,3\n")
    );
    assert_eq!(lab.run("mum positions --field 2^4 --all-polynomials --heaps 1 --count").lines().count(), 4);
    let solved = lab.json(0, "mum solve --mod 15 2 7 11");
    assert_eq!(json!([solved["heaps"], solved["factors"][1]]), json!([[154], {"modulus": 5, "product": 4}]));
}

#[test]
fn bad_input_names_its_cause() {
    let lab = Lab::new();
    for (arguments, cause) in [
        ("mum solve --mod 15 2 6", "common factor 3"),
        ("mum solve --field 2^8:0x11a 2", "the factor x"),
        ("mum solve --field 12 5", "not a prime power"),
        ("mum solve --mod 1 5", "at least 2"),
        ("verify bouton --mod 9..3 --heaps 2", "empty"),
        ("verify bouton --mod 2..10^12 --heaps 2", "limit"),
        ("verify bouton --mod 997 --heaps 5", "positions in mod 997 would need"),
        ("verify bouton --mod 7 --heaps 2 --max-heap 2M", "ambiguous"),
        ("verify --holds 'product ==' --mod 7 --heaps 2", "does not parse"),
        ("verify --holds 'loop {}' --mod 7 --heaps 2", "never ends"),
        ("verify --holds 'product' --mod 7 --heaps 2", "true or false"),
        ("verify --holds 'product * 2**62 > 0' --mod 7 --heaps 2", "overflow"),
    ] {
        lab.fails(2, arguments, cause);
    }
}
