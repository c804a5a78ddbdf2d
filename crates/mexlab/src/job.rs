//! Jobs: what to compute, as it was typed.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use clap::{Args, Subcommand};
use mexlab_core::Monitor;
use mexlab_table::{Format, Target};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::commands::{
    compare, info, mum_positions, mum_solve, nim, period, sequence, solve, stats, survey, verify,
};
use crate::error::{Error, Result, refuse};
use crate::input::nearest;
use crate::task::{Answer, Output, Prepared, Settings, Task};

/// A command's own options, and those for its output.
#[derive(Debug, Clone, Args, Serialize, Deserialize)]
pub(crate) struct With<A: Args> {
    #[command(flatten)]
    #[serde(flatten)]
    own: A,
    /// Write to FILE: a table (.parquet, .csv, .jsonl, .txt for a b-file) or the answer (.json); - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The table's format, whatever the extension: parquet, csv, jsonl or bfile
    #[arg(long)]
    format: Option<String>,
}

#[derive(Debug, Clone, Subcommand, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "lowercase")]
pub(crate) enum Command {
    /// The nim-values of a game's heaps, as a table
    Sequence(With<sequence::Arguments>),
    /// Records, rare values, zeros and the histogram of a game's values
    Stats(With<stats::Arguments>),
    /// Find the least period of a game's values, and prove it
    Period(With<period::Arguments>),
    /// The first difference between two games or files
    Compare(With<compare::Arguments>),
    /// Solve a Nim position
    Nim(With<nim::Arguments>),
    /// Solve a sum of heaps from any games
    Solve(With<solve::Arguments>),
    /// Multiplicative Modular Nim
    #[command(subcommand)]
    Mum(Mum),
    /// Check a claim or your own conjecture about MuM, by backward induction
    Verify(With<verify::Arguments>),
    /// Periods and statistics over a family of games
    Survey(With<survey::Arguments>),
    /// The provenance of a table or checkpoint, and a check of its digest
    Info(With<info::Arguments>),
}

#[derive(Debug, Clone, Subcommand, Serialize, Deserialize)]
#[serde(tag = "subcommand", rename_all = "lowercase")]
pub(crate) enum Mum {
    /// Solve a position
    Solve(With<mum_solve::Arguments>),
    /// List or count the positions of many algebras
    Positions(With<mum_positions::Arguments>),
}

/// An option of a command, by its long name.
pub(crate) struct Key {
    pub(crate) name: String,
    is_flag: bool,
    is_required: bool,
    /// Whether its value is a list, as heaps are.
    pub(crate) is_list: bool,
}

/// Each command's options, read off the command line's definition so that the two cannot differ.
static KEYS: LazyLock<Vec<(String, Vec<Key>)>> = LazyLock::new(|| {
    let keys = |command: &clap::Command| {
        let key = |argument: &clap::Arg| Key {
            name: argument.get_long().unwrap_or(argument.get_id().as_str()).into(),
            is_flag: matches!(argument.get_action(), clap::ArgAction::SetTrue),
            is_required: argument.is_required_set(),
            is_list: matches!(argument.get_action(), clap::ArgAction::Append),
        };
        command.get_arguments().map(key).collect()
    };
    let all = Command::augment_subcommands(clap::Command::new(""));
    let nested = all.get_subcommands().flat_map(|outer| {
        outer.get_subcommands().map(move |inner| (format!("{outer} {inner}"), keys(inner)))
    });
    all.get_subcommands()
        .filter(|own| !own.has_subcommands())
        .map(|own| (own.to_string(), keys(own)))
        .chain(nested)
        .collect()
});

/// A command's proper name and its options.
pub(crate) fn keys_of(command: &str) -> Result<(&'static str, &'static [Key])> {
    let name =
        command.to_lowercase().replace(['-', '_', '.'], " ").split_whitespace().collect::<Vec<_>>().join(" ");
    match KEYS.iter().find(|(known, _)| *known == name) {
        Some((name, keys)) => Ok((name, keys)),
        None => {
            refuse!("'{command}' is no command{}", nearest(&name, KEYS.iter().map(|(known, _)| &**known)))
        }
    }
}

/// The option that `name` means, in any letter case and with `_` for `-`. `others` are valid besides.
pub(crate) fn find_key<'a>(
    command: &str,
    keys: &'a [Key],
    name: &str,
    others: &[&'a str],
) -> Result<&'a Key> {
    let plain = name.to_lowercase().replace('_', "-");
    keys.iter().find(|key| key.name == plain).ok_or_else(|| {
        let names = keys.iter().map(|key| &*key.name).chain(others.iter().copied());
        Error::Input(format!("'{name}' is no key of {command}{}", nearest(&plain, names)))
    })
}

/// Something to compute. It serialises, so that it can be sent to another process.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Job(pub(crate) Command);

impl Job {
    /// The job for a command, such as `"mum positions"`, and its options by their long names, with their values
    /// as they would be typed. A flag takes `true` or `false`. A list, such as `heaps`, takes an entry per item.
    pub fn new<K: AsRef<str>, V: AsRef<str>>(
        command: &str,
        options: impl IntoIterator<Item = (K, V)>,
    ) -> Result<Self> {
        let (command, keys) = keys_of(command)?;
        let mut job: Map<_, _> = ["command", "subcommand"]
            .into_iter()
            .zip(command.split(' '))
            .map(|(key, name)| (key.into(), name.into()))
            .collect();
        for (name, value) in options {
            let (key, value) = (find_key(command, keys, name.as_ref(), &[])?, value.as_ref());
            match (job.entry(&key.name).or_insert(Value::Null), &*value.to_lowercase()) {
                (Value::Array(items), _) => items.push(value.into()),
                (slot @ Value::Null, _) if key.is_list => *slot = vec![value].into(),
                (slot @ Value::Null, _) if !key.is_flag => *slot = value.into(),
                (slot @ Value::Null, flag @ ("true" | "yes" | "false" | "no")) => {
                    *slot = matches!(flag, "true" | "yes").into()
                }
                (Value::Null, _) => refuse!("'{}' must be true or false, not '{value}'", key.name),
                _ => refuse!("'{}' is given twice", key.name),
            }
        }
        if let Some(missing) = keys.iter().find(|key| key.is_required && !job.contains_key(&key.name)) {
            refuse!("{command} needs '{}'", missing.name);
        }
        serde_json::from_value(job.into()).map_err(|error| Error::Input(error.to_string()))
    }

    /// Checks the input and the limits, then computes, on rayon's current pool.
    pub fn run(&self, settings: &Settings, monitor: &dyn Monitor) -> Result<Answer> {
        self.prepare()?.run(settings, monitor)
    }

    pub(crate) fn prepare(&self) -> Result<Prepared> {
        match &self.0 {
            Command::Sequence(job) => job.prepare(sequence::Arguments::task),
            Command::Stats(job) => job.prepare(stats::Arguments::task),
            Command::Period(job) => job.prepare(period::Arguments::task),
            Command::Compare(job) => job.prepare(compare::Arguments::task),
            Command::Nim(job) => job.prepare(nim::Arguments::task),
            Command::Solve(job) => job.prepare(solve::Arguments::task),
            Command::Mum(Mum::Solve(job)) => job.prepare(mum_solve::Arguments::task),
            Command::Mum(Mum::Positions(job)) => job.prepare(mum_positions::Arguments::task),
            Command::Verify(job) => job.prepare(verify::Arguments::task),
            Command::Survey(job) => job.prepare(survey::Arguments::task),
            Command::Info(job) => job.prepare(info::Arguments::task),
        }
    }
}

impl<A: Args> With<A> {
    fn prepare<T: Task + 'static>(&self, task: fn(&A) -> Result<T>) -> Result<Prepared> {
        let task = Box::new(task(&self.own)?);
        let output = match (self.output.as_deref(), self.format.as_deref().map(str::parse).transpose()?) {
            (None, None) => Output::Unnamed,
            (path, format) if path.is_none_or(|path| path == Path::new("-")) => {
                Output::Table(Target::Stdout(format.unwrap_or(Format::Csv)))
            }
            (Some(path), None)
                if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) =>
            {
                Output::Answer(path.into())
            }
            (path, format) => {
                let path = path.unwrap_or(Path::new("-"));
                Output::Table(Target::File(path.into(), format.map_or_else(|| Format::of(path), Ok)?))
            }
        };
        Ok(Prepared { task, output })
    }
}
