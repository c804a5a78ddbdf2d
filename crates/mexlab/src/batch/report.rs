//! What a batch tells its user.

use std::path::Path;

use mexlab_core::human_bytes;
use serde_json::{Value, json};

use super::plan::Step;
use super::record::{Record, Status};
use crate::commands::show::counted;

/// With more jobs than this, the words list only those that need attention.
const LISTED: usize = 40;
/// The lines of a job's answer that are repeated.
const SUMMARY_LINES: usize = 7;

/// The outcome of a batch, or of a dry run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Report {
    /// As one JSON object.
    pub json: Value,
    /// In words.
    pub text: String,
    /// 3 if a job failed, else 1 if a verdict was not the expected one, else 0.
    pub exit_code: u8,
}

fn duration(seconds: f64) -> String {
    let units = [(86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= 2.0 * size).unwrap_or((1.0, "s"));
    format!("{:.1} {unit}", seconds / size)
}

impl Report {
    pub(super) fn of_run(jobs: &[&(Record, bool)], out_dir: &Path) -> Self {
        let count = |test: &dyn Fn(&Record, bool) -> bool| {
            jobs.iter().filter(|(record, ran)| test(record, *ran)).count()
        };
        let (ran, skipped) = (
            count(&|own, ran| own.status == Status::Done && ran),
            count(&|own, ran| own.status == Status::Done && !ran),
        );
        let (failed, unexpected) = (jobs.len() - ran - skipped, count(&|own, _| own.is_unexpected()));
        let mut text = String::new();
        for (record, ran) in jobs
            .iter()
            .filter(|(own, _)| jobs.len() <= LISTED || own.status != Status::Done || own.is_unexpected())
        {
            let rows = record.rows.map_or_else(String::new, |rows| counted(rows, "row") + ", ");
            let state = match record.status {
                Status::Done if *ran => format!("{rows}{}", duration(record.seconds.unwrap_or(0.0))),
                Status::Done => format!("{rows}skipped: done and intact"),
                _ => format!("FAILED: {}", record.error.as_deref().unwrap_or("it did not run")),
            };
            let verdict = match &record.expect {
                expect if record.is_unexpected() => {
                    format!(", UNEXPECTED: the plan expects '{}'", expect.as_deref().unwrap_or("holds"))
                }
                Some(expect) if record.status == Status::Done => format!(", {expect} as expected"),
                _ => String::new(),
            };
            text += &format!("{} ({state}{verdict})\n", record.output);
            let lines = record.summary.iter().flat_map(|summary| summary.lines()).take(SUMMARY_LINES);
            text.extend(
                lines.take_while(|line| !line.ends_with("options:")).map(|line| format!("    {line}\n")),
            );
        }
        let manifest = out_dir.join(super::MANIFEST);
        let all = counted(jobs.len() as u64, "job");
        text += &format!(
            "{all}: {ran} run, {skipped} skipped, {failed} failed, {unexpected} unexpected. See {}\n",
            manifest.display()
        );
        let records: Vec<_> = jobs.iter().map(|(record, _)| record).collect();
        let json = json!({"ran": ran, "skipped": skipped, "failed": failed, "unexpected": unexpected, "manifest": manifest.to_string_lossy(), "jobs": records});
        Self { json, text, exit_code: if failed > 0 { 3 } else { u8::from(unexpected > 0) } }
    }

    /// `jobs` come with whether each is done.
    pub(super) fn estimate(jobs: &[(&Step, bool)], threads: usize) -> Self {
        let disk = |step: &Step| {
            step.output_bytes + step.checkpoint.as_ref().map_or(0.0, |_| step.estimate.checkpoint)
        };
        let costs = |seconds: f64, memory, disk| {
            format!("time {}, memory {}, disk {}", duration(seconds), human_bytes(memory), human_bytes(disk))
        };
        let line = |&(step, done): &(&Step, bool)| {
            let state = if done {
                "done and intact".into()
            } else {
                costs(step.estimate.seconds / threads as f64, step.estimate.memory, disk(step))
            };
            format!("{}: {state}\n", step.output)
        };
        let left: Vec<_> = jobs.iter().filter(|(_, done)| !done).map(|&(step, _)| step).collect();
        let seconds = left.iter().fold(0.0, |sum, step| sum + step.estimate.seconds) / threads as f64;
        let memory = left.iter().map(|step| step.estimate.memory).fold(0.0, f64::max);
        let bytes = left.iter().fold(0.0, |sum, step| sum + disk(step));
        let text = format!(
            "{}{}, {} to run on {}. Roughly: {} (the memory is the largest job's). Nothing was run.\n",
            jobs.iter().take(LISTED).map(line).collect::<String>(),
            counted(jobs.len() as u64, "job"),
            left.len(),
            counted(threads as u64, "thread"),
            costs(seconds, memory, bytes),
        );
        let each = |&(step, done): &(&Step, bool)| json!({"output": step.output, "done": done, "cpu_seconds": step.estimate.seconds, "memory": step.estimate.memory as u64, "disk": disk(step) as u64});
        let json = json!({"to_run": left.len(), "seconds": seconds, "memory": memory as u64, "disk": bytes as u64, "jobs": jobs.iter().map(each).collect::<Value>()});
        Self { json, text, exit_code: 0 }
    }
}
