//! `mexlab info`

use std::path::{Path, PathBuf};

use clap::Args;
use mexlab_core::Monitor;
use mexlab_heap::CheckpointInfo;
use mexlab_table::{Format, ParquetInfo, sha256_of};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::show::merge;
use crate::error::{Error, Result};
use crate::task::{Answer, Rows, Settings, Task};

#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Arguments {
    /// A table, or the folder of a checkpoint
    file: PathBuf,
}

impl Arguments {
    pub(crate) fn task(&self) -> Result<Self> {
        Ok(self.clone())
    }
}

/// What is known of a file. `intact` is null if nothing vouches for it.
fn facts(path: &Path) -> Result<Value> {
    if path.is_dir() {
        let own = CheckpointInfo::read(path)?;
        return Ok(
            json!({"format": "checkpoint", "format_version": own.version, "game": own.game, "values": own.values, "intact": !own.damaged}),
        );
    }
    let sha256 = sha256_of(path)?;
    let Some(table) = ParquetInfo::read(path)? else {
        let format = Format::of(path).map(|format| format.to_string()).ok();
        let record = crate::batch::manifest_entry(path);
        let origin = record.map(|record| json!({"job": record["job"], "rows": record["rows"], "intact": record["sha256"] == sha256}));
        return Ok(merge(
            json!({"format": format, "sha256": sha256, "intact": null}),
            origin.unwrap_or_default(),
        ));
    };
    let origin = table.provenance.map(|own| {
        let job = serde_json::from_str(&own.job).unwrap_or(Value::from(own.job));
        json!({"format_version": own.format_version, "version": own.version, "job": job, "digest": own.digest, "intact": own.intact})
    });
    let json = json!({"format": "parquet", "rows": table.rows, "columns": table.columns, "sha256": sha256, "intact": null});
    Ok(merge(json, origin.unwrap_or_default()))
}

impl Task for Arguments {
    fn describe(&self) -> Value {
        json!({"command": "info", "file": self.file.to_string_lossy()})
    }

    fn run(&self, _: &Settings, _: &dyn Monitor, _: &mut Rows) -> Result<Answer> {
        let (json, name) = (facts(&self.file)?, self.file.display());
        let verdict = match (json["intact"].as_bool(), json["values"].as_u64()) {
            (Some(true), _) => "Intact: it matches its checksums.",
            (None, _) => {
                "It has no digest to check against: only mexlab's Parquet files, checkpoints and batch outputs do."
            }
            (Some(false), Some(good)) => {
                return Err(Error::Failed(format!(
                    "{name} is damaged after its first {good} values; run its command again to recompute the rest"
                )));
            }
            (Some(false), None) => {
                return Err(Error::Failed(format!("{name} is damaged: it does not match its digest")));
            }
        };
        let known = json
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, value)| *key != "intact" && !value.is_null());
        let lines: String = known
            .map(|(key, value)| {
                format!("  {key:15} {}\n", value.as_str().map_or_else(|| value.to_string(), Into::into))
            })
            .collect();
        Ok(Answer::new(json, format!("{name}\n{lines}{verdict}\n")))
    }
}
