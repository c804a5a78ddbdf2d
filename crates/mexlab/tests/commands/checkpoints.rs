//! Runs that are killed, stopped, starved of disk, or find damage.

use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::{Lab, assert_reference};

impl Lab {
    pub(crate) fn start(&self, arguments: &str) -> Child {
        self.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    /// Waits until the file `name` has more than `bytes`.
    pub(crate) fn wait_for(&self, name: &str, bytes: u64) {
        let has_grown = || self.path(name).metadata().is_ok_and(|file| file.len() > bytes);
        assert!(
            (0..6000).any(|_| has_grown() || (sleep(Duration::from_millis(10)), false).1),
            "{name} did not grow"
        );
    }

    /// Kills the command at seeded moments.
    pub(crate) fn kill_repeatedly(&self, arguments: &str, times: u64) {
        for i in 0..times {
            let mut child = self.start(arguments);
            sleep(Duration::from_millis(i * i * 7919 % 401 + if i % 7 == 6 { 1000 } else { 0 }));
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }
}

pub(crate) fn signal(mut child: Child, name: &str) -> Option<i32> {
    assert!(
        Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success()
    );
    child.wait().unwrap().code()
}

#[test]
fn twenty_kills_leave_the_digest_of_an_unbroken_run() {
    let lab = Lab::new();
    let arguments = "stats grundy --to 2^26 --checkpoint cp";
    lab.kill_repeatedly(arguments, 20);
    assert_reference(&lab.json(0, arguments), 1 << 26);
    let stamps =
        || ["cp/values", "cp/journal"].map(|name| lab.path(name).metadata().unwrap().modified().unwrap());
    let before = stamps();
    assert_reference(&lab.json(0, arguments), 1 << 26);
    assert_eq!(stamps(), before, "a finished run only reads");
}

#[test]
fn a_signal_saves_and_a_second_run_is_refused() {
    for name in ["INT", "TERM"] {
        let lab = Lab::new();
        lab.write("old.csv", "older");
        let child = lab.start("sequence grundy --to 10^8 --checkpoint cp -o old.csv");
        lab.wait_for("cp/values", 200_000);
        lab.fails(2, "stats grundy --to 9 --checkpoint cp", "in use");
        assert_eq!((signal(child, name), &*lab.text("old.csv")), (Some(130), "older"));
        assert!(lab.json(0, "info cp")["values"].as_u64() > Some(100_000));
        lab.fails(2, "stats kayles --to 9 --checkpoint cp", "another game");
    }
}

#[test]
fn damage_is_recomputed_or_reported() {
    let lab = Lab::new();
    // Nim's values are wide, so the journal holds them too.
    for game in ["grundy", "nim"] {
        let arguments = format!("stats {game} --to 30000 --checkpoint {game}");
        lab.run(&format!("stats {game} --to 10000 --checkpoint {game}"));
        let expected = lab.run(&arguments);
        for (file, truncate, at) in [
            ("values", true, 20_000),
            ("values", false, 9),
            ("values", false, 29_000),
            ("journal", true, 50),
            ("journal", false, 60),
        ] {
            let name = format!("{game}/{file}");
            let mut bytes = lab.read(&format!("{game}/{file}"));
            let at = at.min(bytes.len() - 1);
            if truncate {
                bytes.truncate(at)
            } else {
                bytes[at] ^= 4
            }
            lab.write(&name, bytes);
            lab.fails(3, &format!("info {game}"), "damaged");
            let output = lab.exits(0, &arguments);
            assert!(
                output.stdout == expected.as_bytes()
                    && String::from_utf8_lossy(&output.stderr).contains("damaged"),
                "{name} at {at}"
            );
        }
        lab.write(&format!("{game}/journal"), "not a journal at all, but long enough");
        lab.fails(3, &arguments, "damaged header");
    }
}

#[test]
fn a_full_disk_fails_and_the_run_resumes() {
    let lab = Lab::new();
    let arguments = "stats grundy --to 2^20 --checkpoint cp";
    assert_eq!(
        lab.shell(&format!("ulimit -f 400; mexlab {arguments}")).output().unwrap().status.code(),
        Some(3)
    );
    assert_reference(&lab.json(0, arguments), 1 << 20);
}

#[test]
fn a_checkpoint_of_version_1_opens_whole_and_extends() {
    let lab = Lab::new();
    for (fixture, game, values) in [("v1.checkpoint", "lasker", 401), ("v1.sets", "'0.[7]'", 201)] {
        lab.copy(fixture);
        assert_eq!(lab.json(0, &format!("info {fixture}"))["values"], values);
        assert_eq!(
            lab.run(&format!("sequence {game} --to 600 --checkpoint {fixture}")),
            lab.run(&format!("sequence {game} --to 600 --method naive"))
        );
    }
}
