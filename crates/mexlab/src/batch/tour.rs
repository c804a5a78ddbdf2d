//! The built-in plan, and its short report.

use std::path::Path;

use crate::manifest::Record;
use crate::show::counted;

pub(super) const PLAN: &str = include_str!("tour.toml");

/// The words that mark the lines of an answer that are worth repeating.
const FINDINGS: [&str; 5] = ["largest ", "zeros ", "holds", "REFUTED", "proved period"];

/// What the tour's finished `jobs` found, and what to try next.
pub(super) fn report(jobs: &[&Record], out_dir: &Path) -> String {
    let mut text = format!("The tour's files are in {}:\n", out_dir.display());
    for job in jobs {
        let lines = job.summary.iter().flat_map(|summary| summary.lines());
        let findings = lines.filter(|line| FINDINGS.iter().any(|word| line.contains(word))).take(2);
        let findings: Vec<_> =
            findings.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
        let finding =
            if findings.is_empty() { counted(job.rows.unwrap_or(0), "row") } else { findings.join("; ") };
        text += &format!("  {:<31}{finding}\n", job.output);
    }
    text + "Try next:
  mexlab period kayles --show
  mexlab table wythoff --to 20 --only p --ascending
  mexlab sequence grundy --to 1e6 --holds 'g != 0 || n <= 1222'
"
}
