//! The options that the commands on one game's sequence share.

use std::path::PathBuf;

use clap::Args;
use mexlab_core::Monitor;
use mexlab_heap::{Method, Options, Ruleset, Sequence};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Result, refuse};
use crate::machine::require_disk;
use crate::task::{Answer, Estimate, Settings};

#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SequenceArgs {
    /// A name such as grundy or kayles, a code such as 0.77 or 4!.0, or a set such as 'sub{1,3,4}'
    game: String,
    /// auto, naive (every option, from the rules) or textbook (the scalar baseline) [default: auto]
    #[arg(long)]
    method: Option<String>,
    /// Keep the values in DIR, and resume from there
    #[arg(long, value_name = "DIR")]
    checkpoint: Option<PathBuf>,
}

/// A game, and how to compute its values.
pub(crate) struct Source {
    pub(crate) rules: Ruleset,
    pub(crate) options: Options,
}

/// The game's usual name, or else its code.
pub(crate) fn name(rules: &Ruleset) -> String {
    rules.name().map_or_else(|| rules.to_string(), Into::into)
}

/// The game and its rules in words.
pub(crate) fn heading(rules: &Ruleset) -> String {
    let code = rules.name().map_or_else(String::new, |_| format!(" ({rules})"));
    format!("{}{code}: {}\n", name(rules), rules.describe())
}

pub(crate) fn identity(rules: &Ruleset) -> Value {
    json!({"game": name(rules), "code": rules.to_string(), "rules": rules.describe()})
}

impl SequenceArgs {
    pub(crate) fn source(&self) -> Result<Source> {
        let mut options = Options::default();
        options.checkpoint.clone_from(&self.checkpoint);
        options.method = match &*self.method.as_deref().unwrap_or("auto").to_lowercase() {
            "auto" => Method::Auto,
            "naive" => Method::Naive,
            "textbook" => Method::Textbook,
            other => refuse!("'{other}' is no method; use auto, naive or textbook"),
        };
        Ok(Source { rules: self.game.parse()?, options })
    }
}

impl Source {
    pub(crate) fn estimate(&self, to: u64) -> Estimate {
        let (seconds, memory) = (
            Sequence::seconds_needed(&self.rules, to, &self.options),
            Sequence::memory_needed(&self.rules, to, &self.options),
        );
        Estimate { seconds, memory, rows: 1.0, checkpoint: to as f64 + 1.0 }
    }

    /// Refuses to compute up to heap `to` if memory or disk would not hold it.
    pub(crate) fn check(&self, to: u64, monitor: &dyn Monitor) -> Result<()> {
        Sequence::check_limits(&self.rules, to, &self.options, monitor)?;
        self.options.checkpoint.as_deref().map_or(Ok(()), |folder| {
            let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
            require_disk(
                folder,
                to as f64
                    - files
                        .filter_map(|file| file.metadata().ok())
                        .map(|file| file.len() as f64)
                        .sum::<f64>(),
            )
        })
    }

    /// Opens the sequence for `work`, and notes any damage that opening it repaired.
    pub(crate) fn with(
        &self,
        settings: &Settings,
        work: impl FnOnce(&mut Sequence) -> Result<Answer>,
    ) -> Result<Answer> {
        let mut options = self.options.clone();
        options.portable = settings.portable;
        options.checkpoint = options.checkpoint.or_else(|| settings.checkpoint.clone());
        let mut sequence = Sequence::with_options(self.rules.clone(), &options)?;
        let damage = sequence.resumed().filter(|found| found.damaged).map(|found| found.values);
        let mut answer = work(&mut sequence)?;
        answer.notes.extend(damage.map(|heap| {
            format!("the checkpoint was damaged; it was cut back to heap {heap}, and recomputed from there")
        }));
        Ok(answer)
    }
}
