//! A job finishes within its limit of memory, give or take, or is refused before it passes that.

#![cfg(target_os = "linux")]

use std::io::Read;
use std::process::Stdio;

use crate::Lab;

/// Runs the command within so many `megabytes`. Tells whether it finished, and gives its message.
#[expect(clippy::zombie_processes, reason = "wait4 waits for it")]
fn within(lab: &Lab, megabytes: u64, arguments: &str) -> (bool, String) {
    // The child of this shell is small when it begins, so its peak is its own.
    let mut command = lab.shell(&format!("mexlab {arguments} --memory {megabytes}MB --threads 2; exit $?"));
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut message = String::new();
    child.stderr.take().unwrap().read_to_string(&mut message).unwrap();
    let mut status = 0;
    // SAFETY: the call fills a struct of plain numbers.
    let peak = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        usage.ru_maxrss as f64 * 1024.0 / 1e6
    };
    let code = libc::WEXITSTATUS(status);
    assert!(
        code == 0 || code == 2 && message.contains("memory"),
        "{arguments} in {megabytes} MB exits {code}: {message}"
    );
    assert!(peak <= 1.3 * megabytes as f64, "{arguments} took {peak} of {megabytes} MB: {message}");
    (code == 0, message)
}

#[test]
fn jobs_whose_need_is_not_known_ahead_say_how_far_they_got() {
    let lab = Lab::new();
    for (megabytes, arguments, reached) in [
        (300, "stats 'sub{1..1000}' --to 2e8", "heaps solved"),
        (100, "solve --misere kayles:1e5 grundy:99", "only up to heap"),
        (50, "solve kayles:1e18 --max-moves 1e6 --json", "of the winning moves"),
        (40, "sequence kayles --misere --to 100", "at heap"),
        (60, "sequence kayles --to 2e6 --json", "rows"),
    ] {
        let (finished, message) = within(&lab, megabytes, arguments);
        assert!(!finished && message.contains(reached), "{arguments}: {message}");
    }
}

#[test]
fn comparisons_and_surveys_need_little() {
    let lab = Lab::new();
    for (megabytes, arguments) in [
        (100, "compare kayles 0.77 --to 6e7"),
        (50, "compare 'sub{1..1000}' 'sub{1..999,1000}' --to 3e7"),
        (50, "survey sub:4:70 --to 10 -o x.parquet"),
    ] {
        let (finished, message) = within(&lab, megabytes, arguments);
        assert!(finished, "{arguments}: {message}");
    }
}

#[test]
fn the_code_that_a_job_touches_counts_and_a_checkpoint_does_not() {
    let lab = Lab::new();
    lab.run("sequence nim --to 3e6 -o big.parquet");
    within(&lab, 40, "stats big.parquet");
    lab.run("stats grundy --to 5e7 --checkpoint kept --memory 40MB --threads 2");
}

#[test]
fn the_default_limit_is_within_ulimit() {
    let output = Lab::new()
        .shell("ulimit -v 6000000; mexlab mum positions --mod 1009 --heaps 3 --count")
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("memory"),
        "{output:?}"
    );
}

#[test]
fn random_commands_keep_to_random_limits() {
    let lab = Lab::new();
    lab.run("sequence nim --to 3e6 -o big.parquet");
    // Each with the number that stands for N at most. Each takes about a second, or runs out sooner.
    let commands = [
        ("stats nim --to N", 4e6),
        ("stats 'sub{1..300}' --to N", 6e7),
        ("stats 'sub{squares}' --to N", 3e6),
        ("stats 0.366 --to N", 1e6),
        ("sequence kayles --to N -o k.parquet", 3e7),
        ("sequence lasker --to N --json", 2e4),
        ("sequence kayles --to N --holds 'g >= G(0)'", 2e7),
        ("sequence kayles --misere --to N", 55.0),
        ("table wythoff --to N --only p", 2500.0),
        ("solve --misere 0.F:N grundy:30", 45.0),
        ("solve 0.137:2^60000 --max-moves N --json", 1500.0),
        ("mum positions --mod N --heaps 3 --count", 200.0),
        ("verify crt --mod 2..N --heaps 3", 70.0),
        ("stats big.parquet --to N", 3e6),
        ("compare big.parquet nim --to N", 3e6),
        ("count nim --heaps 3 --to N", 1e6),
    ];
    let mut state = 15u64;
    let mut random = || {
        state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        (state >> 40) as f64 / f64::from(1 << 24)
    };
    let mut finished = 0;
    for (command, most) in commands.iter().chain(&commands) {
        let arguments = command.replace('N', &((most * (0.3 + 0.7 * random())) as u64).to_string());
        finished += usize::from(within(&lab, 30 + (90.0 * random()) as u64, &arguments).0);
    }
    assert!((6..=28).contains(&finished), "{finished} finished");
}

#[test]
fn a_window_that_is_resumed_is_not_held_twice() {
    let lab = Lab::new();
    for to in ["1.7e8", "1.8e8"] {
        let job = format!("stats 'sub{{1,3,4}}' --to {to} --window 7e7 --checkpoint kept");
        assert!(within(&lab, 200, &job).0);
    }
}
