//! Files: their bytes, their provenance, and what a failure leaves.

use mexlab_table::sha256_of;
use serde_json::json;

use crate::Lab;

#[test]
fn the_b_file_is_that_of_the_oeis() {
    let lab = Lab::new();
    lab.run("sequence grundy --to 20000 -o b.txt");
    assert_eq!(
        sha256_of(&lab.path("b.txt")).unwrap(),
        "56be066bdc73f701ad1054f7c240aa798cc466ec3dc3faa419c1ed25abf74d63"
    );
}

#[test]
fn threads_vectors_and_spelling_leave_the_bytes_alone() {
    let lab = Lab::new();
    lab.run("sequence grundy --to 1.2M --threads 1 -o one.parquet");
    for variant in [
        "grundy --to 1200000 --threads 2",
        "grundy --to 12e5 --threads 9",
        "'4!.0' --to 1_200_000 --portable",
    ] {
        lab.run(&format!("sequence {variant} -o other.parquet"));
        assert!(lab.read("one.parquet") == lab.read("other.parquet"), "{variant}");
    }
    assert!(lab.read("one.parquet").len() < 1_200_000 * 11 / 10);
    assert_eq!(lab.json(0, "compare one.parquet grundy")["compared"], 1_200_001);
}

#[test]
fn a_full_disk_leaves_the_older_file() {
    let lab = Lab::new();
    for name in ["old.csv", "old.parquet"] {
        lab.write(name, "older");
        let output =
            lab.shell(&format!("ulimit -f 64; mexlab sequence kayles --to 1M -o {name}")).output().unwrap();
        assert_eq!((output.status.code(), &*lab.text(name)), (Some(3), "older"));
    }
    assert_eq!(std::fs::read_dir(lab.path("")).unwrap().count(), 2);
    lab.fails(2, "sequence nim --to 9 -o missing/x.csv", "missing/x.csv");
    lab.fails(2, "sequence nim --to 9 -o x.xlsx", "--format");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let output =
        Lab::new().shell("(mexlab sequence grundy --to 10^9; echo $? >&2) | head -2").output().unwrap();
    assert_eq!((&*output.stdout, &*output.stderr), (&b"n,grundy\n0,0\n"[..], &b"0\n"[..]));
}

#[test]
fn parquet_of_version_1_opens_and_its_damage_is_found() {
    let lab = Lab::new();
    lab.copy("v1.parquet");
    let info = lab.json(0, "info v1.parquet");
    assert!(info["intact"] == true && info["format_version"] == 1 && info["job"]["to"] == 1000);
    assert_eq!(lab.json(0, "compare v1.parquet grundy")["compared"], 1001);
    let mut bytes = lab.read("v1.parquet");
    bytes[400] ^= 1;
    lab.write("flipped.parquet", &bytes);
    lab.write("short.parquet", &bytes[..500]);
    for arguments in ["info flipped.parquet", "compare grundy flipped.parquet", "info short.parquet"] {
        lab.fails(3, arguments, "damaged");
    }
}

#[test]
fn a_file_is_a_source_as_its_game_is() {
    let lab = Lab::new();
    lab.run("sequence kayles --from 30 --to 999 -o k.parquet");
    for show in ["summary", "records", "rare", "zeros", "histogram"] {
        assert_eq!(
            lab.run(&format!("stats k.parquet --show {show} --format csv")),
            lab.run(&format!("stats kayles --from 30 --to 999 --show {show} --format csv"))
        );
    }
    let stats = lab.json(0, "stats k.parquet --from 71 --to 82");
    assert_eq!(json!([stats["sum"], stats["zeros"], stats["last_zero"]]), json!([47, 0, null]));
    let found = lab.json(0, "period k.parquet");
    assert_eq!(json!([found["status"], found["period"], found["preperiod"]]), json!(["apparent", 12, 71]));
    assert_eq!(lab.json(0, "compare k.parquet kayles --from 900")["compared"], 100);
    lab.write("gaps.txt", "0 0\n2 1\n");
    lab.fails(2, "stats gaps.txt", "heap 2 follows heap 0");
}

#[test]
fn version_2_of_parquet_opens() {
    let lab = Lab::new();
    lab.copy("v2.parquet");
    lab.run("sequence grundy --to 1000 -o new.parquet");
    for file in ["v2.parquet", "new.parquet"] {
        assert_eq!(lab.json(0, &format!("info {file}"))["format_version"], 2);
        assert_eq!(lab.json(0, &format!("compare {file} grundy"))["compared"], 1001);
    }
    lab.run("sequence kayles --from 2^63-2 --to 2^63+2 -o far.parquet");
    assert_eq!(
        lab.run("stats far.parquet --show values"),
        lab.run("sequence kayles --from 2^63-2 --to 2^63+2")
    );
}
