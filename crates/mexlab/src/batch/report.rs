//! What a batch tells its user.

use std::collections::HashMap;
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

/// What one job of a dry run would take.
struct Needs<'a> {
    step: &'a Step,
    done: bool,
    seconds: f64,
    disk: f64,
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
        // A job takes only the time and the room that the earlier ones with its checkpoint have not.
        let mut shared = HashMap::<&Path, [f64; 2]>::new();
        let mut needs = Vec::new();
        for &(step, done) in jobs {
            let mut own = [step.estimate.seconds, 0.0];
            if let Some(folder) = &step.checkpoint {
                let (spent, whole) = (shared.entry(folder).or_default(), [own[0], step.estimate.checkpoint]);
                own = [0, 1].map(|i| (whole[i] - spent[i]).max(0.0));
                *spent = [0, 1].map(|i| spent[i] + own[i]);
            }
            needs.push(Needs { step, done, seconds: own[0], disk: own[1] + step.output_bytes });
        }
        let costs = |seconds: f64, memory, disk| {
            format!("time {}, memory {}, disk {}", duration(seconds), human_bytes(memory), human_bytes(disk))
        };
        let line = |own: &Needs| {
            let state = match own.done {
                true => "done and intact".into(),
                false => costs(own.seconds / threads as f64, own.step.estimate.memory, own.disk),
            };
            format!("{}: {state}\n", own.step.output)
        };
        let left: Vec<_> = needs.iter().filter(|own| !own.done).collect();
        let seconds = left.iter().fold(0.0, |sum, own| sum + own.seconds) / threads as f64;
        let memory = left.iter().map(|own| own.step.estimate.memory).fold(0.0, f64::max);
        let bytes = left.iter().fold(0.0, |sum, own| sum + own.disk);
        let text = format!(
            "{}{}, {} to run on {}. Roughly: {} (the memory is the largest job's). Nothing was run.\n",
            needs.iter().take(LISTED).map(line).collect::<String>(),
            counted(jobs.len() as u64, "job"),
            left.len(),
            counted(threads as u64, "thread"),
            costs(seconds, memory, bytes),
        );
        let each = |own: &Needs| {
            json!({
                "output": own.step.output, "done": own.done, "cpu_seconds": own.seconds,
                "memory": own.step.estimate.memory as u64, "disk": own.disk as u64,
            })
        };
        let json = json!({
            "to_run": left.len(), "seconds": seconds, "memory": memory as u64, "disk": bytes as u64,
            "jobs": needs.iter().map(each).collect::<Value>(),
        });
        Self { json, text, exit_code: 0 }
    }
}
