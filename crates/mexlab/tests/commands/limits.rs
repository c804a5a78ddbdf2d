//! Each limit of `docs/formats.md`, just below and just past.

use crate::Lab;

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (1..=count).map(item).collect::<Vec<_>>().join(",")
}

#[test]
fn small_jobs_run_up_to_their_limits() {
    let lab = Lab::new();
    let rules = "fn moves(n) { if n > 0 { to(n - 1); } }";
    lab.write("most.rhai", format!("{rules}{}", " ".repeat(65_000 - rules.len())));
    lab.write("more.rhai", format!("{rules}{}", " ".repeat(65_001 - rules.len())));
    let coordinates = |count| format!("table 'fn moves({}) {{ }}' --to 0", list(count, |i| format!("x{i}")));
    let digits = |count| format!("sequence 0.{} --to 9", "3".repeat(count));
    for (below, past, cause) in [
        ("sequence most.rhai --to 9", "sequence more.rhai --to 9", "65"),
        (&coordinates(8), &coordinates(9), "8"),
        ("solve 'fn moves(n) { }:2^63-1'", "solve 'fn moves(n) { while false {} }:2^63'", "2^63"),
        ("sequence nim --from 2^32-1 --to 2^32-1", "sequence nim --from 2^32 --to 2^32", "32 bits"),
        ("nim 2^65536", "nim 2^65537", "65"),
        (&digits(1000), &digits(1001), "1000"),
        ("sequence 'sub{1..1000000}' --to 9", "sequence 'sub{1..1000001}' --to 9", "1000000"),
        (
            "sequence 'sub{281474976710656}' --to 9",
            "sequence 'sub{281474976710657}' --to 9",
            "281474976710656",
        ),
        ("sequence 'allbut{1000000}' --to 9", "sequence 'allbut{1000001}' --to 9", "1000000"),
        (
            "sequence 'sub{1}' --misere --from 1e5 --to 1e5",
            "sequence 'sub{1}' --misere --from 1e5 --to 100001",
            "100000",
        ),
        ("mum solve --mod 2^63-1 1", "mum solve --mod 2^63 1", "2^63"),
        (
            "mum positions --mod 2^20 --heaps 1 --max-heap 1",
            "mum positions --mod 2^20+1 --heaps 1 --max-heap 1",
            "1048576",
        ),
        (
            "mum positions --field 65521..65536 --heaps 1 --max-heap 1",
            "mum positions --field 65521..65537 --heaps 1",
            "65536",
        ),
        (
            "mum positions --field 2^12 --all-polynomials --heaps 1 --max-heap 1",
            "mum positions --field 4099 --all-polynomials --heaps 1",
            "4096",
        ),
        (
            "mum positions --mod 2 --heaps 64 --max-heap 1",
            "mum positions --mod 2 --heaps 65 --max-heap 1",
            "64",
        ),
        ("count kayles --heaps 1e5 --to 1", "count kayles --heaps 100001 --to 1", "100000"),
        ("period 'sub{50000}' --show", "period 'sub{50001}' --show", "100"),
    ] {
        lab.run(below);
        lab.fails(2, past, cause);
    }
}

/// A plan is checked whole before a job runs, so a mistake at its end shows that the job before it passed.
#[test]
fn large_jobs_are_accepted_up_to_their_limits() {
    let lab = Lab::new();
    let thousand = format!("[{}]", list(1000, |i| i.to_string()));
    let many = format!("command = 'nim'\nheaps = 1\nwhere = {thousand}\nwith = {thousand}");
    for (job, below, past, cause) in [
        ("command = 'stats'\ngame = 'nim'\nto = 'N'", "2^31-1", "2^31", "limit of a table"),
        ("command = 'stats'\ngame = 'grundy'\nwindow = 1e8\nto = 'N'", "2^48-1", "2^48", "limit of a table"),
        (
            "command = 'verify'\nclaim = 'bouton'\nmod = 2\nheaps = 2\nmax-heap = N",
            "131068",
            "131069",
            "65534",
        ),
        ("command = 'verify'\nclaim = 'bouton'\nmod = '2..N'\nheaps = 1", "1000001", "1000002", "1000000"),
        ("command = 'survey'\nfamily = 'sub:1:N'", "1000000000", "1000000001", "1000000000"),
    ] {
        for (size, cause) in [(below, "cannot read the game"), (past, cause)] {
            let job = job.replace('N', size);
            lab.write("plan.toml", format!("[[job]]\n{job}\noutput = 'a.json'\nwhere = 'true'\n[[job]]\ncommand = 'period'\ngame = '0.Z'\noutput = 'b.json'\n"));
            lab.fails(2, "batch plan.toml --memory 1000GB", cause);
        }
    }
    lab.write("plan.toml", format!("[[job]]\n{many}\n"));
    lab.fails(2, "batch plan.toml", "line 4");
    lab.write("plan.toml", format!("[[job]]\n{many}\n[[job]]\ncommand = 'nim'\nheaps = 1"));
    lab.fails(2, "batch plan.toml", "1000001 jobs");
}
