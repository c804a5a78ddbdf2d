//! Plans of many jobs, which resume where they stopped.

mod plan;
mod record;
mod report;
mod schedule;

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use mexlab_core::Monitor;
use serde_json::{Value, json};

use self::plan::Step;
use self::record::{Record, Status};
pub use self::report::Report;
use crate::error::{Error, Result, refuse};

const MANIFEST: &str = "manifest.json";
/// The folder, inside the output folder, of records and temporary checkpoints.
const STATE: &str = ".mexlab";
const TOUR: &str = include_str!("tour.toml");

/// A checked plan, and the folder of its outputs.
#[derive(Debug, Clone)]
pub struct Batch {
    steps: Vec<Step>,
    out_dir: PathBuf,
    /// This run's shard, from 0, and their number.
    shard: (usize, usize),
}

/// The entry for `file` in the manifest of its folder, or of one above.
pub(crate) fn manifest_entry(file: &Path) -> Option<Value> {
    let file = fs::canonicalize(file).ok()?;
    file.ancestors().skip(1).find_map(|folder| {
        let mut manifest: Value = serde_json::from_slice(&fs::read(folder.join(MANIFEST)).ok()?).ok()?;
        let output = file.strip_prefix(folder).ok()?.to_str()?;
        let mut records = manifest.get_mut("jobs")?.as_array_mut()?.drain(..);
        records.find(|record| record["output"] == output && record["status"] == "done")
    })
}

impl Batch {
    /// Reads and checks the plan at `path`, or the built-in tour. Nothing is run or written.
    pub fn open(path: Option<&Path>, out_dir: &Path, monitor: &dyn Monitor) -> Result<Self> {
        let text = path.map_or(Ok(TOUR.into()), mexlab_table::read_text)?;
        let name = path.map_or("the tour".into(), |path| path.display().to_string());
        if out_dir.exists() && !out_dir.is_dir() {
            refuse!("--out-dir {} is a file, not a folder", out_dir.display());
        }
        let plan_dir = path.and_then(Path::parent).unwrap_or(Path::new(""));
        Ok(Self {
            steps: plan::read(&text, &name, plan_dir, out_dir, monitor)?,
            out_dir: out_dir.into(),
            shard: (0, 1),
        })
    }

    /// Keeps to the part numbered `shard`, from 1, of `shards`. Jobs that share a checkpoint are in one part.
    pub fn shard(self, shard: usize, shards: usize) -> Result<Self> {
        if !(1..=shards).contains(&shard) {
            refuse!("--shard {shard}/{shards} is no shard: in I/N, I counts from 1 to N");
        }
        Ok(Self { shard: (shard - 1, shards), ..self })
    }

    /// This shard's jobs, with their places in the plan, in groups that must run one after another.
    fn groups(&self) -> Vec<Vec<usize>> {
        let (mut groups, mut by_checkpoint) = (Vec::<Vec<usize>>::new(), HashMap::new());
        for (i, step) in self.steps.iter().enumerate() {
            let group = step
                .checkpoint
                .as_ref()
                .map_or(groups.len(), |folder| *by_checkpoint.entry(folder).or_insert(groups.len()));
            groups.resize(groups.len().max(group + 1), Vec::new());
            groups[group].push(i);
        }
        groups.into_iter().skip(self.shard.0).step_by(self.shard.1).collect()
    }

    fn own(&self) -> Vec<usize> {
        let mut own = self.groups().concat();
        own.sort_unstable();
        own
    }

    /// What a run would do, and roughly the time, memory and disk that it would take on `threads` threads.
    pub fn dry_run(&self, threads: usize) -> Result<Report> {
        let mut jobs = Vec::new();
        for step in self.own().into_iter().map(|i| &self.steps[i]) {
            jobs.push((step, step.is_intact(&step.record(&step.job.prepare()?))));
        }
        Ok(Report::estimate(&jobs, threads))
    }

    /// Runs the jobs that are not done and intact, and writes the manifest. A job's failure is in the report.
    /// Call it from outside `pool`.
    pub fn run(&self, pool: &rayon::ThreadPool, portable: bool, monitor: &dyn Monitor) -> Result<Report> {
        self.create_folder()?;
        let own = self.own();
        let mut results = HashMap::new();
        for (i, result) in
            schedule::run(&own.iter().map(|&i| &self.steps[i]).collect::<Vec<_>>(), pool, portable, monitor)
        {
            results.extend(result.ok().map(|result| (own[i], result)));
        }
        let report = self.conclude(results);
        monitor.check()?;
        report
    }

    /// The jobs as text for [`run_task`](Self::run_task), for other processes that see the same files.
    /// The tasks of a wave may run at once, but the waves must follow each other.
    pub fn tasks(&self) -> Vec<Vec<String>> {
        let wave = |reads_files| {
            let groups =
                self.groups().into_iter().filter(|group| self.steps[group[0]].reads_files == reads_files);
            groups
                .map(|group| {
                    json!(group.iter().map(|&i| (i, &self.steps[i])).collect::<Vec<_>>()).to_string()
                })
                .collect()
        };
        vec![wave(false), wave(true)]
    }

    /// Runs one of [`tasks`](Self::tasks) on rayon's current pool, and gives a result for [`finish`](Self::finish).
    /// Running a task twice does no harm.
    pub fn run_task(task: &str, monitor: &dyn Monitor) -> Result<String> {
        let steps: Vec<(usize, Step)> =
            serde_json::from_str(task).map_err(|error| Error::Input(format!("not a task: {error}")))?;
        let results: Result<Vec<_>> =
            steps.iter().map(|(i, step)| Ok((i, step.run(false, monitor)?))).collect();
        Ok(json!(results?).to_string())
    }

    /// Writes the manifest, after the tasks that gave these `results`.
    pub fn finish(&self, results: &[String]) -> Result<Report> {
        self.create_folder()?;
        let parsed: Result<Vec<Vec<_>>, _> =
            results.iter().map(|result| serde_json::from_str(result)).collect();
        self.conclude(
            parsed
                .map_err(|error| Error::Input(format!("not a task's result: {error}")))?
                .into_iter()
                .flatten()
                .collect(),
        )
    }

    fn create_folder(&self) -> Result<()> {
        fs::create_dir_all(self.out_dir.join(STATE))
            .map_err(|error| Error::Failed(format!("cannot create {}: {error}", self.out_dir.display())))
    }

    /// Writes the manifest of the whole plan: this run's `results`, and the stored records of the other jobs.
    fn conclude(&self, mut results: HashMap<usize, (Record, bool)>) -> Result<Report> {
        // Shards take turns, so that the last to write has seen every record.
        let lock = File::create(self.out_dir.join(STATE).join("lock"))?;
        lock.lock()?;
        let stored = |step: &Step| match step.job.prepare() {
            Ok(prepared) => step.record(&prepared),
            Err(error) => Record {
                output: step.output.clone(),
                status: Status::Failed,
                error: Some(error.to_string()),
                ..Record::default()
            },
        };
        let all: Vec<_> = self
            .steps
            .iter()
            .enumerate()
            .map(|(i, step)| results.remove(&i).unwrap_or_else(|| (stored(step), false)))
            .collect();
        let records: Vec<_> = all.iter().map(|(record, _)| record).collect();
        let manifest =
            json!({"format_version": record::VERSION, "version": env!("CARGO_PKG_VERSION"), "jobs": records});
        mexlab_table::write_atomically(&self.out_dir.join(MANIFEST), format!("{manifest:#}\n").as_bytes())?;
        Ok(Report::of_run(&self.own().into_iter().map(|i| &all[i]).collect::<Vec<_>>(), &self.out_dir))
    }
}
