//! Running one job of a plan, and the record that lets a later run skip it.
//!
//! Each job has a record file of its own, so a kill loses none that is finished, and shards never
//! write to the same one. The manifest is put together from them.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use mexlab_core::Monitor;
use mexlab_table::{sha256_of, write_atomically};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::plan::Step;
use crate::error::{Error, Result};
use crate::parts::sha256;
use crate::task::{Prepared, Settings};

/// The version of records and manifests.
pub(super) const VERSION: u32 = 1;
/// A sequence longer than this gets a checkpoint until it is done, if it names none.
const CHECKPOINT_FROM_HEAPS: f64 = 5e4;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    #[default]
    Pending,
    Done,
    Failed,
}

/// A job's entry in the manifest.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    pub(super) format_version: u32,
    pub(super) output: String,
    pub(super) format: String,
    pub(super) job: Value,
    pub(super) status: Status,
    pub(super) verdict: Option<String>,
    pub(super) expect: Option<String>,
    pub(super) rows: Option<u64>,
    pub(super) seconds: Option<f64>,
    pub(super) sha256: Option<String>,
    /// The answer in words.
    pub(super) summary: Option<String>,
    pub(super) error: Option<String>,
}

impl Record {
    /// Whether it is done with another verdict than expected. Unless the plan says, anything but a refutation is.
    pub(super) fn is_unexpected(&self) -> bool {
        match (&self.verdict, &self.expect) {
            (Some(verdict), Some(expect)) => verdict != expect,
            (verdict, _) => verdict.as_deref() == Some("refuted"),
        }
    }
}

impl Step {
    /// A place under the state folder that belongs to this output and `subject`.
    fn state(&self, kind: &str, subject: &str) -> PathBuf {
        let digest = sha256(&format!("{}\n{subject}", self.output));
        self.out_dir.join(super::STATE).join(kind).join(&digest[..24])
    }

    /// The stored record of this very job, or a pending one.
    pub(super) fn record(&self, prepared: &Prepared) -> Record {
        let format = match &prepared.output {
            crate::task::Output::Table(mexlab_table::Target::File(_, format)) => format.to_string(),
            _ => "json".into(),
        };
        let fresh = Record {
            format_version: VERSION,
            output: self.output.clone(),
            format,
            job: prepared.task.describe(),
            ..Record::default()
        };
        let stored = fs::read(self.state("jobs", ""))
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Record>(&bytes).ok());
        let stored = stored.filter(|own| {
            (own.format_version, &own.job, &own.format) == (VERSION, &fresh.job, &fresh.format)
        });
        Record { expect: self.expect.clone(), ..stored.unwrap_or(fresh) }
    }

    /// Whether `record` is of a finished run whose output is still as it was written.
    pub(super) fn is_intact(&self, record: &Record) -> bool {
        let is_unchanged =
            || sha256_of(&self.out_dir.join(&self.output)).is_ok_and(|sha256| record.sha256 == Some(sha256));
        record.status == Status::Done && !self.reads_files && is_unchanged()
    }

    /// Runs the job unless it is done and intact. Gives its record, which tells of any failure, and whether it ran.
    pub(super) fn run(&self, portable: bool, monitor: &dyn Monitor) -> Result<(Record, bool)> {
        let prepared = self.job.prepare()?;
        let old = self.record(&prepared);
        if self.is_intact(&old) {
            return Ok((old, false));
        }
        // A job without a sequence has parts, and itself knows when they are worth keeping.
        let heaps = prepared.task.estimate().checkpoint;
        let may_be_long = self.checkpoint.is_none() && (heaps == 0.0 || heaps >= CHECKPOINT_FROM_HEAPS);
        let checkpoint = may_be_long.then(|| self.state("checkpoints", &old.job["game"].to_string()));
        let (started, path) = (Instant::now(), self.state("jobs", ""));
        let result = [&path, &self.out_dir.join(&self.output)]
            .into_iter()
            .filter_map(|file| file.parent())
            .try_for_each(|folder| {
                fs::create_dir_all(folder)
                    .map_err(|error| Error::Failed(format!("cannot create {}: {error}", folder.display())))
            })
            .and_then(|()| {
                prepared.run(&Settings { portable, target: None, checkpoint: checkpoint.clone() }, monitor)
            });
        let seconds = Some((started.elapsed().as_secs_f64() * 1e3).round() / 1e3);
        let blank =
            Record { seconds, verdict: None, rows: None, sha256: None, summary: None, error: None, ..old };
        let failed =
            |error: Error| Record { status: Status::Failed, error: Some(error.to_string()), ..blank.clone() };
        let record = match result {
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(error) => failed(error),
            Ok(answer) => {
                let equal =
                    answer.json["equal"].as_bool().map(|equal| if equal { "holds" } else { "refuted" });
                let verdict = answer.json["verdict"].as_str().or(equal).map(Into::into);
                Record {
                    status: Status::Done,
                    verdict,
                    rows: answer.rows,
                    sha256: answer.sha256,
                    summary: Some(answer.text),
                    ..blank.clone()
                }
            }
        };
        let saved = write_atomically(&path, &serde_json::to_vec(&record).expect("a record is plain data"));
        let record = match saved {
            Err(error) if record.status == Status::Done => failed(error.into()),
            _ => record,
        };
        // After a failure it holds work that a later run can use, unless it is itself what failed.
        let is_spent = record
            .error
            .as_ref()
            .is_none_or(|error| ["damaged header", "no journal"].iter().any(|cause| error.contains(cause)));
        if let Some(folder) = checkpoint.filter(|_| is_spent) {
            fs::remove_dir_all(folder).ok();
        }
        Ok((record, true))
    }
}
