//! `mexlab`

use mexlab::{Answer, Batch, Error, Job, Report, Result, Settings, default_memory_limit, thread_pool};
use mexlab_core::Unmonitored;
use mexlab_table::Target;
use serde_json::json;

use crate::is_shareable;

fn run(command: &str, options: &[(&str, &str)], settings: &Settings) -> Result<Answer> {
    is_shareable(Job::new(command, options.iter().copied())?).run(settings, &Unmonitored)
}

#[test]
fn jobs() {
    let mut settings = Settings::default();
    settings.portable = true;
    settings.target = Some(Target::Memory);
    let Answer { json, text, refuted, rows, sha256, frame, preview, notes, .. } = thread_pool(Some(2))
        .unwrap()
        .install(|| run("sequence", &[("game", "nim"), ("to", "9")], &settings))
        .unwrap();
    assert_eq!((&json["game"], refuted, rows, sha256, preview), (&json!("nim"), false, Some(10), None, None));
    assert!(text.starts_with("nim") && frame.is_some() && notes.is_empty() && default_memory_limit() > 0);
}

#[test]
fn errors_keep_their_variants() {
    let stats = |options| run("stats", options, &Settings::default()).unwrap_err();
    assert!(matches!(stats(&[("game", "0.0Z"), ("to", "9")]), Error::Input(_)));
    assert!(matches!(stats(&[("game", "grundy"), ("to", "1e15")]), Error::Input(_)));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("values"), "1").unwrap();
    let options = [("game", "nim"), ("to", "9"), ("checkpoint", folder.path().to_str().unwrap())];
    assert!(matches!(run("stats", &options, &Settings::default()), Err(Error::Failed(_))));
    assert_eq!(Error::from(mexlab_core::Error::Interrupted), Error::Interrupted);
    assert_eq!(Error::from(std::io::Error::from(std::io::ErrorKind::BrokenPipe)), Error::Closed);
}

#[test]
fn a_job_that_the_release_serialised_runs() {
    let stored = json!({
        "command": "mum", "subcommand": "solve", "mod": "5", "field": null, "all-polynomials": false, "reach": null,
        "synonyms": null, "consolidation": null, "heaps": ["2", "2", "2"], "output": null, "format": null,
    });
    let job: Job = serde_json::from_value(stored).unwrap();
    let again: Job = serde_json::from_str(&serde_json::to_string(&job).unwrap()).unwrap();
    assert_eq!(again.run(&Settings::default(), &Unmonitored).unwrap().json["mumber"], 3);
    assert!(serde_json::from_value::<Job>(json!({"command": "guess"})).is_err());
}

#[test]
fn batches() {
    let folder = tempfile::tempdir().unwrap();
    let plan = folder.path().join("plan.toml");
    std::fs::write(&plan, "[[job]]\ncommand = 'period'\ngame = ['0.7', '0.77', '0.07']\n").unwrap();
    let batch = is_shareable(Batch::open(Some(&plan), &folder.path().join("out"), &Unmonitored).unwrap());
    assert_eq!(batch.dry_run(2).unwrap().json["to_run"], 3);
    let pool = thread_pool(None).unwrap();
    let Report { json, text, exit_code, .. } =
        batch.clone().shard(1, 3).unwrap().run(&pool, false, &Unmonitored).unwrap();
    assert!(json["ran"] == 1 && text.contains("1 run") && exit_code == 0);
    let results: Vec<_> =
        batch.tasks().concat().iter().map(|task| Batch::run_task(task, &Unmonitored).unwrap()).collect();
    let report = batch.finish(&results).unwrap();
    assert_eq!(json!([report.json["ran"], report.json["skipped"]]), json!([2, 1]));
}

#[test]
fn the_command_line() {
    assert_eq!(mexlab::cli::main(["mexlab", "compare", "0.161", "0.36"]), 1);
}
