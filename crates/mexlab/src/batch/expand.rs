//! Expanding the lists of a plan's entries into jobs, and checking each.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use mexlab_core::{Error, Monitor, Result, bad_input};
use mexlab_mum::Verdict;

use super::plan::{Entry, Setting};
use super::step::Step;
use crate::command::Command;
use crate::error::{Blame, Blamed};
use crate::job::Job;
use crate::manifest::{MANIFEST, STATE};
use crate::prepared::Output;
use crate::show::join;
use crate::source::names_file;
use crate::task::Task;

const MAX_JOBS: usize = 1_000_000;
/// The keys that the plan acts on before the job sees them, if it does.
const PLAN_KEYS: [&str; 3] = ["output", "checkpoint", "expect"];

/// `text` with nothing that a file system or a shell would read as more than a name.
fn file_name(text: &str) -> String {
    let kept =
        text.replace("..", "-").replace(|c: char| !c.is_ascii_alphanumeric() && !".-^".contains(c), "_");
    kept.trim_matches('_').into()
}

/// The number of jobs that an entry expands into.
fn count(entry: &Entry) -> f64 {
    entry.settings.iter().map(|setting| setting.choices.len() as f64).product()
}

/// One of the jobs of an entry: a choice of values for each of its keys.
struct Chosen<'a>(Vec<(&'a Setting, &'a [String])>);

impl<'a> Chosen<'a> {
    /// The job numbered `index`. The last key varies fastest.
    fn new(entry: &'a Entry, mut index: usize) -> Self {
        let mut chosen = Vec::new();
        for setting in entry.settings.iter().rev() {
            chosen.push((setting, &setting.choices[index % setting.choices.len()][..]));
            index /= setting.choices.len();
        }
        chosen.reverse();
        Self(chosen)
    }

    fn value(&self, key: &str) -> Option<String> {
        self.0.iter().find(|(setting, _)| setting.key == key).map(|(_, values)| values.join(","))
    }

    fn options(&self) -> impl Iterator<Item = &(&'a Setting, &'a [String])> {
        self.0.iter().filter(|(setting, _)| !PLAN_KEYS.contains(&&*setting.key))
    }

    /// `{key}` stands for the key's value. A key that varies, is not named and `matters` is added to the name.
    fn fill(&self, pattern: &str, matters: impl Fn(&str) -> bool) -> Result<String> {
        let mut name = pattern.to_owned();
        let mut suffix = String::new();
        for (Setting { key, choices, .. }, values) in self.options() {
            let text = file_name(&values.join("-"));
            let filled = name
                .replace(&format!("{{{key}}}"), &text)
                .replace(&format!("{{{}}}", key.replace('-', "_")), &text);
            if filled == name && choices.len() > 1 && matters(key) {
                suffix += &format!("-{text}");
            }
            name = filled;
        }
        if name.contains('{') {
            bad_input!("'{pattern}' names a key that the job does not have");
        }
        let extension = pattern.rsplit_once('.').map(|(_, end)| end).filter(|end| !end.contains(['}', '/']));
        name.insert_str(name.len() - extension.map_or(0, |end| end.len() + 1), &suffix);
        Ok(name)
    }

    /// The output's path within the output folder.
    fn output(&self, number: usize, command: &Command, task: &dyn Task) -> Result<String> {
        let extension = self.value("format").map_or(task.extension().into(), |format| file_name(&format));
        let default = format!("{number}-{}.{extension}", file_name(command.name));
        let output = self.fill(&self.value("output").unwrap_or(default), |_| true)?;
        let parts: Vec<_> =
            Path::new(&output).components().filter(|part| *part != Component::CurDir).collect();
        let is_reserved = |part: &Component| [MANIFEST, STATE].iter().any(|name| part.as_os_str() == *name);
        if !parts.iter().all(|part| matches!(part, Component::Normal(_)))
            || parts.first().is_none_or(is_reserved)
        {
            bad_input!("the output '{output}' must be a file inside --out-dir, other than {MANIFEST}");
        }
        Ok(parts.iter().collect::<PathBuf>().to_string_lossy().into_owned())
    }

    fn expect(&self, task: &dyn Task) -> Result<Option<String>> {
        let Some(expect) = self.value("expect").map(|verdict| verdict.to_lowercase()) else {
            return Ok(None);
        };
        if !task.has_verdict()
            || expect != "any" && !Verdict::ALL.iter().any(|verdict| verdict.to_string() == expect)
        {
            bad_input!(
                "'{expect}' cannot be expected: a job that verifies or compares may expect {}, or any",
                join(Verdict::ALL, ", ")
            );
        }
        Ok(Some(expect))
    }
}

/// The jobs of a plan so far.
struct Expansion<'a> {
    plan_dir: &'a Path,
    out_dir: &'a Path,
    /// Each job's output, with its entry's line.
    outputs: HashMap<PathBuf, usize>,
    monitor: &'a dyn Monitor,
}

impl Expansion<'_> {
    /// The path of the file that `value` names, or else `value` itself.
    fn input(&self, value: &str) -> Result<String> {
        let beside = self.plan_dir.join(value);
        // The registry itself finds rule files, and the job then carries their text.
        if !names_file(value) && (!beside.is_file() || value.ends_with(".rhai")) {
            return Ok(value.into());
        }
        let is_output = self.outputs.contains_key(Path::new(value));
        if !is_output && !beside.exists() {
            bad_input!("'{value}' is no file beside the plan, and no earlier job's output");
        }
        Ok(if is_output { self.out_dir.join(value) } else { beside }.to_string_lossy().into_owned())
    }

    fn job(
        &self,
        command: &'static Command,
        chosen: &Chosen,
        checkpoint: Option<&Path>,
    ) -> Result<Job, Blamed> {
        let mut options =
            Vec::from_iter(checkpoint.map(|folder| ("checkpoint", folder.to_string_lossy().into_owned())));
        for (Setting { key, .. }, values) in chosen.options() {
            for value in *values {
                options.push(match command.inputs.iter().find(|&input| input == key) {
                    Some(input) => (key, self.input(value).blame(input)?),
                    None => (key, value.clone()),
                });
            }
        }
        Job::parse(command.name, options)
    }

    fn step(&self, number: usize, command: &'static Command, chosen: &Chosen) -> Result<Step, Blamed> {
        let checkpoint = chosen.value("checkpoint").map(|pattern| chosen.fill(&pattern, |key| key == "game"));
        let checkpoint = checkpoint.transpose().blame("checkpoint")?.map(|name| self.out_dir.join(name));
        let mut job = self.job(command, chosen, checkpoint.as_deref())?;
        let mut prepared = job.prepare_in(self.plan_dir)?;
        job.rule_files.clone_from(&prepared.rule_files);

        let output = chosen.output(number, command, &*prepared.task).blame("output")?;
        let path = self.out_dir.join(&output);
        let format = chosen.value("format").and_then(|format| format.parse().ok());
        prepared.output = Output::new(Some(&path), format).blame("output")?;
        job.set_output(&path);
        let expect = chosen.expect(&*prepared.task).blame("expect")?;
        prepared.check(self.monitor)?;
        let estimate = prepared.task.estimate();
        Ok(Step {
            job,
            out_dir: self.out_dir.into(),
            output,
            expect,
            checkpoint,
            reads_files: prepared.task.reads_files(),
            estimate,
            output_bytes: prepared.output_bytes(estimate.rows),
        })
    }
}

/// The jobs of the plan that messages call `name`. Files to read are found from `plan_dir`.
pub(super) fn steps(
    entries: &[Entry],
    name: &str,
    plan_dir: &Path,
    out_dir: &Path,
    monitor: &dyn Monitor,
) -> Result<Vec<Step>> {
    let total: f64 = entries.iter().map(count).sum();
    if entries.is_empty() {
        bad_input!("{name} has no jobs; each starts with [[job]]");
    }
    if total > MAX_JOBS as f64 {
        bad_input!(
            "{name} expands to {total} jobs, and the limit is {MAX_JOBS}; split it, or use a survey or a range"
        );
    }
    let mut expansion = Expansion { plan_dir, out_dir, outputs: HashMap::new(), monitor };
    let mut steps = Vec::new();
    for (entry, number) in entries.iter().zip(1..) {
        let locate = |Blamed { key, error }| -> Error {
            let setting = entry.settings.iter().find(|setting| Some(&*setting.key) == key);
            error.at(format_args!("{name}, line {}", setting.map_or(entry.line, |setting| setting.line)))
        };
        for index in 0..count(entry) as usize {
            monitor.check()?;
            let step = expansion.step(number, entry.command, &Chosen::new(entry, index)).map_err(locate)?;
            if let Some(other) = expansion.outputs.insert(PathBuf::from(&step.output), entry.line) {
                bad_input!(
                    "{name}, line {}: the output '{}' is also that of a job at line {other}",
                    entry.line,
                    step.output
                );
            }
            steps.push(step);
        }
    }
    Ok(steps)
}
