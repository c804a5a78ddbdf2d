//! Plans of many jobs, which resume where they stopped.

mod expand;
mod plan;
mod report;
mod step;
mod tour;

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use mexlab_core::{Monitor, Needs, schedule};
use serde_json::json;

pub use self::report::Report;
use self::step::{Outcome, Step, create_folder};
use crate::error::{Error, Result, refuse};
use crate::manifest::{Manifest, Record, STATE, Status};

/// A checked plan, and the folder of its outputs.
#[derive(Debug, Clone)]
pub struct Batch {
    steps: Vec<Step>,
    out_dir: PathBuf,
    /// This run's shard, from 0, and their number.
    shard: (usize, usize),
    is_tour: bool,
}

impl Batch {
    /// Reads and checks the plan at `path`, or the built-in tour. Nothing is run or written.
    pub fn open(path: Option<&Path>, out_dir: &Path, monitor: &dyn Monitor) -> Result<Self> {
        let text = path.map_or(Ok(tour::PLAN.into()), mexlab_table::read_text)?;
        let name = path.map_or("the tour".into(), |path| path.display().to_string());
        if out_dir.exists() && !out_dir.is_dir() {
            refuse!("--out-dir {} is a file, not a folder", out_dir.display());
        }
        let plan_dir = path.and_then(Path::parent).unwrap_or(Path::new(""));
        Ok(Self {
            steps: expand::steps(&plan::entries(&text, &name)?, &name, plan_dir, out_dir, monitor)?,
            out_dir: out_dir.into(),
            shard: (0, 1),
            is_tour: path.is_none(),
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
        let mut groups = Vec::<Vec<usize>>::new();
        let mut by_checkpoint = HashMap::new();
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

    /// The places of this shard's jobs in the plan.
    fn places(&self) -> Vec<usize> {
        let mut places = self.groups().concat();
        places.sort_unstable();
        places
    }

    /// What a run would do, and roughly the time, memory and disk that it would take on `threads` threads.
    pub fn dry_run(&self, threads: usize) -> Result<Report> {
        let mut jobs = Vec::new();
        for step in self.places().into_iter().map(|i| &self.steps[i]) {
            jobs.push((step, step.is_intact(&step.record(&step.job.prepare()?))));
        }
        Ok(Report::estimate(&jobs, threads))
    }

    /// Runs the jobs that are not done and intact, and writes the manifest. A job's failure is in the report.
    pub fn run(&self, pool: &rayon::ThreadPool, portable: bool, monitor: &dyn Monitor) -> Result<Report> {
        create_folder(&self.out_dir.join(STATE))?;
        let mut results = HashMap::new();
        // Jobs that read files run last, as those may be the others' outputs.
        for reads_files in [false, true] {
            let mut wave = self.places();
            wave.retain(|&place| self.steps[place].reads_files == reads_files);
            let needs = self.needs(&wave, pool.current_num_threads());
            // One job's failure does not stop the others.
            let run = |i: usize, share: &dyn Monitor| {
                let step = &self.steps[wave[i]];
                monitor.announce(&step.output);
                Ok(step.run(portable, share).ok())
            };
            let outcomes = pool.install(|| schedule(&needs, monitor, run));
            results.extend(
                wave.iter().zip(outcomes).filter_map(|(&place, outcome)| Some((place, outcome?.ok()??))),
            );
        }
        let report = self.conclude(results);
        monitor.check()?;
        report
    }

    fn needs(&self, places: &[usize], threads: usize) -> Vec<Needs> {
        let mut turns = HashMap::new();
        let needs = |&place: &usize| {
            let Step { estimate, checkpoint, .. } = &self.steps[place];
            // A job without a sequence may spread over all threads, each with tables of its own.
            let copies = if estimate.checkpoint > 0.0 { 1 } else { threads };
            Needs {
                memory: estimate.memory * copies as f64,
                weight: (estimate.seconds * 1e3).clamp(1.0, 1e12) as u64,
                turn: checkpoint.as_ref().map(|folder| *turns.entry(folder).or_insert(place)),
            }
        };
        places.iter().map(needs).collect()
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
        create_folder(&self.out_dir.join(STATE))?;
        let mut outcomes = HashMap::new();
        for result in results {
            let parsed = serde_json::from_str::<Vec<(usize, Outcome)>>(result);
            outcomes.extend(parsed.map_err(|error| Error::Input(format!("not a task's result: {error}")))?);
        }
        self.conclude(outcomes)
    }

    /// Writes the manifest of the whole plan: this run's `results`, and the stored records of the other jobs.
    fn conclude(&self, mut results: HashMap<usize, Outcome>) -> Result<Report> {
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
        Manifest::write(all.iter().map(|(record, _)| record.clone()).collect(), &self.out_dir)?;
        let own: Vec<_> = self.places().into_iter().map(|i| &all[i]).collect();
        let mut report = Report::of_run(&own, &self.out_dir);
        if self.is_tour && report.exit_code == 0 {
            report.text =
                tour::report(&own.iter().map(|(record, _)| record).collect::<Vec<_>>(), &self.out_dir);
        }
        Ok(report)
    }
}
