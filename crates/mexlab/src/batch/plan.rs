//! Reading a plan, and expanding its lists into jobs.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use mexlab_core::Monitor;
use serde::{Deserialize, Serialize};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::{Error, Result, refuse};
use crate::input::{family, nearest};
use crate::job::{Job, find_key, keys_of};
use crate::task::Estimate;

/// The version of the plan format, which a plan may state as `version = 1`.
const VERSION: &str = "1";
const MAX_JOBS: usize = 1_000_000;
const VERDICTS: [&str; 3] = ["holds", "refuted", "not-applicable"];
/// The keys that name a file to read.
const INPUTS: [&str; 4] = ["family", "a", "b", "file"];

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

/// A key of a `[[job]]`, with the alternatives that it expands into. Each is a list of values.
struct Setting {
    key: String,
    choices: Vec<Vec<String>>,
}

struct Entry {
    line: usize,
    /// The line of each setting.
    lines: Vec<usize>,
    command: &'static str,
    settings: Vec<Setting>,
}

struct Reader<'a> {
    text: &'a str,
    name: &'a str,
    /// Where each line starts.
    lines: Vec<usize>,
}

impl Reader<'_> {
    fn line(&self, offset: usize) -> usize {
        self.lines.partition_point(|&start| start <= offset)
    }

    fn place(&self, line: usize) -> String {
        format!("{}, line {line}", self.name)
    }

    fn at<T>(&self, item: &Spanned<T>) -> impl Fn(Error) -> Error + use<'_, T> {
        let line = self.line(item.span().start);
        move |error| error.at(self.place(line))
    }

    /// A value as it was typed. A number keeps its spelling, so the game 0.10 stays 0.10.
    fn scalar(&self, value: &Spanned<DeValue>) -> Result<String> {
        match value.get_ref() {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Integer(_) | DeValue::Float(_) | DeValue::Boolean(_) => {
                Ok(self.text[value.span()].into())
            }
            _ => Err(self.at(value)(Error::Input("expected text, a number, true or false".into()))),
        }
    }

    fn values(&self, value: &Spanned<DeValue>) -> Result<Vec<String>> {
        match value.get_ref() {
            DeValue::Array(items) if items.is_empty() => {
                Err(self.at(value)(Error::Input("the list is empty".into())))
            }
            DeValue::Array(items) => items.iter().map(|item| self.scalar(item)).collect(),
            _ => Ok(vec![self.scalar(value)?]),
        }
    }

    fn entry(&self, job: &Spanned<DeValue>) -> Result<Entry> {
        let line = self.line(job.span().start);
        let DeValue::Table(table) = job.get_ref() else {
            refuse!("{}: a job starts with [[job]]", self.place(line))
        };
        let mut table: Vec<_> = table.iter().collect();
        table.sort_by_key(|(key, _)| key.span().start);
        let Some(at) = table.iter().position(|(key, _)| key.get_ref().eq_ignore_ascii_case("command")) else {
            match table.iter().find(|(key, _)| strsim::damerau_levenshtein(key.get_ref(), "command") <= 2) {
                Some((key, _)) => refuse!(
                    "{}: '{key}' is no key; did you mean 'command'?",
                    self.place(self.line(key.span().start))
                ),
                None => refuse!("{}: the job has no 'command'", self.place(line)),
            }
        };
        let (_, command) = table.remove(at);
        let (command, keys) = keys_of(&self.scalar(command)?).map_err(self.at(command))?;
        let setting = |(key, value): (&Spanned<std::borrow::Cow<str>>, &Spanned<DeValue>)| {
            let (name, is_list) = match key.get_ref().to_lowercase() {
                name if name == "expect" => (name, false),
                // `games = [...]` reads well for a list.
                name => find_key(command, keys, if name == "games" { "game" } else { &name }, &["expect"])
                    .map(|found| (found.name.clone(), found.is_list))
                    .map_err(self.at(key))?,
            };
            let choices = match value.get_ref() {
                DeValue::Array(items)
                    if items.iter().any(|item| matches!(item.get_ref(), DeValue::Array(_))) =>
                {
                    let choice = |item| {
                        self.values(item).map(|values| if is_list { values } else { vec![values.join(",")] })
                    };
                    items.iter().map(choice).collect::<Result<_>>()?
                }
                _ if is_list => vec![self.values(value)?],
                _ => self.values(value)?.into_iter().map(|choice| vec![choice]).collect(),
            };
            Ok((Setting { key: name, choices }, self.line(key.span().start)))
        };
        let (settings, lines) = table.into_iter().map(setting).collect::<Result<(Vec<_>, Vec<_>)>>()?;
        Ok(Entry { line, lines, command, settings })
    }

    fn entries(&self) -> Result<Vec<Entry>> {
        let document = DeTable::parse(self.text).map_err(|error| {
            let line = self.line(error.span().map_or(0, |span| span.start));
            let text = self.text.lines().nth(line - 1).unwrap_or_default();
            let hint = match text {
                _ if text.contains(['“', '”', '‘', '’']) => "; use straight quotes, not curly ones",
                _ if text.contains('=') && !text.contains('"') => {
                    "; a value such as 2^24, 3..30 or a name goes in double quotes"
                }
                _ => "",
            };
            Error::Input(format!("{}: {}{hint}", self.place(line), error.message().trim()))
        })?;
        let mut entries = Vec::new();
        for (key, value) in document.get_ref() {
            match (&*key.get_ref().to_lowercase(), value.get_ref()) {
                ("job", DeValue::Array(jobs)) => {
                    entries.extend(jobs.iter().map(|job| self.entry(job)).collect::<Result<Vec<_>>>()?)
                }
                ("job", _) => entries.push(self.entry(value)?),
                ("version", _) if self.scalar(value)? == VERSION => {}
                ("version", _) => {
                    return Err(self.at(key)(Error::Input(format!(
                        "this mexlab reads plans of version {VERSION}; upgrade it"
                    ))));
                }
                (other, _) => {
                    let hint = nearest(other, ["job", "version"]);
                    return Err(self.at(key)(Error::Input(format!(
                        "'{other}' is no key of a plan, whose jobs each start with [[job]]{hint}"
                    ))));
                }
            }
        }
        entries.sort_by_key(|entry| entry.line);
        Ok(entries)
    }
}

/// `text` with nothing that a file system or a shell would read as more than a name.
fn file_name(text: &str) -> String {
    let kept =
        text.replace("..", "-").replace(|c: char| !c.is_ascii_alphanumeric() && !".-^".contains(c), "_");
    kept.trim_matches('_').into()
}

impl Entry {
    fn count(&self) -> f64 {
        self.settings.iter().map(|setting| setting.choices.len() as f64).product()
    }

    /// The values of the job numbered `index`. The last key varies fastest.
    fn choose(&self, mut index: usize) -> Vec<(&Setting, &[String])> {
        let mut chosen = Vec::new();
        for setting in self.settings.iter().rev() {
            chosen.push((setting, &setting.choices[index % setting.choices.len()][..]));
            index /= setting.choices.len();
        }
        chosen.reverse();
        chosen
    }

    /// The line of the key that a message is about, or else the job's own.
    fn line_of(&self, error: &Error, index: usize) -> usize {
        let message = error.to_string();
        let blames = |(setting, values): &(&Setting, &[String])| {
            message.starts_with(&format!("--{}", setting.key))
                || values.iter().any(|value| message.contains(&format!("'{value}'")))
        };
        self.choose(index).iter().position(blames).map_or(self.line, |i| self.lines[i])
    }

    fn step(
        &self,
        number: usize,
        index: usize,
        folders: [&Path; 2],
        earlier: &HashMap<PathBuf, usize>,
        monitor: &dyn Monitor,
    ) -> Result<Step> {
        let ([plan_dir, out_dir], chosen) = (folders, self.choose(index));
        let value = |key: &str| {
            chosen.iter().find(|(setting, _)| setting.key == key).map(|(_, values)| values.join(","))
        };
        // `{key}` stands for the key's value. A key that varies and is not named is added to the name.
        let fill = |pattern: &str, varying: &dyn Fn(&str) -> bool| {
            let (mut name, mut suffix) = (pattern.to_owned(), String::new());
            for (setting, values) in chosen
                .iter()
                .filter(|(setting, _)| !["output", "checkpoint", "expect"].contains(&&*setting.key))
            {
                let (before, text) = (name.clone(), file_name(&values.join("-")));
                name = name
                    .replace(&format!("{{{}}}", setting.key), &text)
                    .replace(&format!("{{{}}}", setting.key.replace('-', "_")), &text);
                if name == before && setting.choices.len() > 1 && varying(&setting.key) {
                    suffix += &format!("-{text}");
                }
            }
            if name.contains('{') {
                refuse!("'{pattern}' names a key that the job does not have");
            }
            name.insert_str(
                pattern
                    .rsplit_once('.')
                    .filter(|(_, end)| !end.contains(['}', '/']))
                    .map_or(name.len(), |(_, end)| name.len() - end.len() - 1),
                &suffix,
            );
            Ok(name)
        };
        let extension = match self.command {
            "sequence" | "mum positions" => "parquet",
            "stats" if value("show").is_some_and(|show| show != "summary") => "csv",
            "verify" | "survey" => "csv",
            _ => "json",
        };
        let default = format!(
            "{number}-{}.{}",
            file_name(self.command),
            value("format").map_or(extension.into(), |format| file_name(&format))
        );
        let output = fill(&value("output").unwrap_or(default), &|_| true)?;
        let parts: Vec<_> =
            Path::new(&output).components().filter(|part| *part != Component::CurDir).collect();
        let is_reserved =
            |part: &Component| [super::MANIFEST, super::STATE].iter().any(|name| part.as_os_str() == *name);
        if !parts.iter().all(|part| matches!(part, Component::Normal(_)))
            || parts.first().is_none_or(is_reserved)
        {
            refuse!("the output '{output}' must be a file inside --out-dir, other than {}", super::MANIFEST);
        }
        let output = parts.iter().collect::<PathBuf>().to_string_lossy().into_owned();
        let checkpoint = value("checkpoint")
            .map(|pattern| fill(&pattern, &|key| key == "game"))
            .transpose()?
            .map(|name| out_dir.join(name));
        let expect = value("expect").map(|verdict| verdict.to_lowercase());
        if let Some(expect) = &expect
            && !(VERDICTS.contains(&&**expect)
                && (["verify", "compare"].contains(&self.command) || value("holds").is_some()))
        {
            refuse!(
                "'{expect}' cannot be expected: a job that verifies or compares may expect {}",
                VERDICTS.join(", ")
            );
        }

        let text = |path: &Path| path.to_string_lossy().into_owned();
        let mut options = vec![("output", text(&out_dir.join(&output)))];
        options.extend(checkpoint.as_deref().map(|folder| ("checkpoint", text(folder))));
        let mut reads_files = false;
        for (setting, values) in
            chosen.iter().filter(|(setting, _)| !["output", "checkpoint", "expect"].contains(&&*setting.key))
        {
            for value in *values {
                let is_file = INPUTS.contains(&&*setting.key)
                    && (family::names_file(value) || plan_dir.join(value).is_file());
                let is_output = is_file && earlier.contains_key(Path::new(value));
                if is_file && !is_output && !plan_dir.join(value).exists() {
                    refuse!("'{value}' is no file beside the plan, and no earlier job's output");
                }
                reads_files |= is_file && setting.key != "family";
                let path = if is_output { out_dir } else { plan_dir }.join(value);
                options.push((&setting.key, if is_file { text(&path) } else { value.clone() }));
            }
        }
        let job = Job::new(self.command, options)?;
        let prepared = job.prepare()?;
        prepared.check(monitor)?;
        let estimate = prepared.task.estimate();
        Ok(Step {
            job,
            out_dir: out_dir.into(),
            output,
            expect,
            checkpoint,
            reads_files,
            estimate,
            output_bytes: prepared.output_bytes(estimate.rows),
        })
    }
}

/// Checks a whole plan, and returns its jobs. Files to read are found from `plan_dir`.
pub(super) fn read(
    text: &str,
    name: &str,
    plan_dir: &Path,
    out_dir: &Path,
    monitor: &dyn Monitor,
) -> Result<Vec<Step>> {
    let reader = Reader {
        text,
        name,
        lines: [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect(),
    };
    let entries = reader.entries()?;
    let total: f64 = entries.iter().map(Entry::count).sum();
    if entries.is_empty() {
        refuse!("{name} has no jobs; each starts with [[job]]");
    }
    if total > MAX_JOBS as f64 {
        refuse!(
            "{name} expands to {total} jobs, and the limit is {MAX_JOBS}; split it, or use a survey or a range"
        );
    }
    let (mut steps, mut outputs) = (Vec::new(), HashMap::new());
    for (entry, number) in entries.iter().zip(1..) {
        for index in 0..entry.count() as usize {
            monitor.check()?;
            let step = entry.step(number, index, [plan_dir, out_dir], &outputs, monitor);
            let step = step.map_err(|error| error.clone().at(reader.place(entry.line_of(&error, index))))?;
            if let Some(other) = outputs.insert(PathBuf::from(&step.output), entry.line) {
                refuse!(
                    "{}: the output '{}' is also that of a job at line {other}",
                    reader.place(entry.line),
                    step.output
                );
            }
            steps.push(step);
        }
    }
    Ok(steps)
}
