//! Running one job of a plan, and the record that lets a later run skip it.
//!
//! Each job has a record file of its own, so a kill loses none that is finished, and shards never
//! write to the same one. The manifest is put together from them.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use mexlab_core::{Error, Monitor, Result};
use mexlab_table::{Target, sha256_of, write_atomically};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::answer::Answer;
use crate::job::Job;
use crate::manifest::{Record, STATE, Status, VERSION};
use crate::parts::sha256;
use crate::prepared::{Output, Prepared};
use crate::task::{Estimate, Settings};

/// A sequence longer than this gets a checkpoint until it is done, if it names none.
const CHECKPOINT_FROM_HEAPS: f64 = 5e4;

/// One job of a plan, with all that another process needs to run it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Step {
    pub(super) job: Job,
    pub(super) out_dir: PathBuf,
    /// Relative to `out_dir`.
    pub(super) output: String,
    pub(super) expect: Option<String>,
    /// The checkpoint that the job names.
    pub(super) checkpoint: Option<PathBuf>,
    /// Whether it reads files, which may have changed or be other jobs' outputs. It then runs last, and every time.
    pub(super) reads_files: bool,
    #[serde(skip)]
    pub(super) estimate: Estimate,
    #[serde(skip)]
    pub(super) output_bytes: f64,
}

/// A job's record, and whether this run computed it.
pub(super) type Outcome = (Record, bool);

pub(super) fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)
        .map_err(|error| Error::Failed(format!("cannot create {}: {error}", folder.display())))
}

impl Step {
    /// A place under the state folder that belongs to this output and `subject`.
    fn state(&self, kind: &str, subject: &str) -> PathBuf {
        let digest = sha256(&format!("{}\n{subject}", self.output));
        self.out_dir.join(STATE).join(kind).join(&digest[..24])
    }

    /// The record of this job if it has not run.
    fn pending(&self, prepared: &Prepared) -> Record {
        let format = match &prepared.output {
            Output::Table(Target::File(_, format)) => format.to_string(),
            _ => "json".into(),
        };
        Record {
            format_version: VERSION,
            output: self.output.clone(),
            format,
            job: prepared.describe(),
            expect: self.expect.clone(),
            ..Record::default()
        }
    }

    /// The stored record of this very job, or a pending one.
    pub(super) fn record(&self, prepared: &Prepared) -> Record {
        let pending = self.pending(prepared);
        let bytes = fs::read(self.state("jobs", "")).unwrap_or_default();
        match serde_json::from_slice::<Record>(&bytes) {
            Ok(stored)
                if stored.format_version == VERSION
                    && stored.job == pending.job
                    && stored.format == pending.format =>
            {
                Record { expect: pending.expect, ..stored }
            }
            _ => pending,
        }
    }

    /// Whether `record` is of a finished run whose output is still as it was written.
    pub(super) fn is_intact(&self, record: &Record) -> bool {
        let is_unchanged =
            || sha256_of(&self.out_dir.join(&self.output)).is_ok_and(|sha256| record.sha256 == Some(sha256));
        record.status == Status::Done && !self.reads_files && is_unchanged()
    }

    /// The folder that keeps the job's progress until it is done, unless it names one or is short.
    fn temporary_checkpoint(&self, prepared: &Prepared) -> Option<PathBuf> {
        // A job without a sequence has parts, and itself knows when they are worth keeping.
        let heaps = prepared.task.estimate().checkpoint;
        let may_be_long = self.checkpoint.is_none() && (heaps == 0.0 || heaps >= CHECKPOINT_FROM_HEAPS);
        let mut subject = json!(prepared.task.checkpointed_game()).to_string();
        subject.extend(prepared.task.window().map(|window| window.to_string()));
        subject.extend(prepared.rule_files.values().map(String::as_str));
        may_be_long.then(|| self.state("checkpoints", &subject))
    }

    fn compute(&self, prepared: &Prepared, settings: &Settings, monitor: &dyn Monitor) -> Result<Answer> {
        let files = [self.state("jobs", ""), self.out_dir.join(&self.output)];
        files.iter().filter_map(|file| file.parent()).try_for_each(create_folder)?;
        prepared.run(settings, monitor)
    }

    /// Runs the job unless it is done and intact. Its record tells of any failure.
    pub(super) fn run(&self, portable: bool, monitor: &dyn Monitor) -> Result<Outcome> {
        let prepared = self.job.prepare()?;
        let stored = self.record(&prepared);
        if self.is_intact(&stored) {
            return Ok((stored, false));
        }
        let settings =
            Settings { portable, checkpoint: self.temporary_checkpoint(&prepared), ..Settings::default() };
        let started = Instant::now();
        let result = self.compute(&prepared, &settings, monitor);
        let seconds = Some((started.elapsed().as_secs_f64() * 1e3).round() / 1e3);
        let timed = Record { seconds, ..self.pending(&prepared) };
        let failed = |error: &Error| Record {
            status: Status::Failed,
            error: Some(error.to_string()),
            ..timed.clone()
        };
        // After a failure the checkpoint holds work that a later run can use, unless it is itself what failed.
        let is_spent = matches!(result, Ok(_) | Err(Error::Damaged(_)));
        let record = match result {
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(error) => failed(&error),
            Ok(answer) => Record {
                status: Status::Done,
                verdict: answer.verdict.map(|verdict| verdict.to_string()),
                rows: answer.rows,
                sha256: answer.sha256,
                summary: Some(answer.text),
                ..timed.clone()
            },
        };
        let bytes = serde_json::to_vec(&record).expect("a record is plain data");
        if let (Err(error), Status::Done) = (write_atomically(&self.state("jobs", ""), &bytes), record.status)
        {
            return Ok((failed(&error.into()), true));
        }
        if let Some(folder) = settings.checkpoint.filter(|_| is_spent) {
            fs::remove_dir_all(folder).ok();
        }
        Ok((record, true))
    }
}
