//! The command line.

mod play;
mod terminal;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser, Subcommand};
use mexlab_core::human_bytes;
use mexlab_table::{Format, Target};

use self::terminal::Terminal;
use crate::commands::show::counted;
use crate::error::{Result, refuse};
use crate::input::number;
use crate::task::Output;
use crate::{Batch, Job, Settings, default_memory_limit, thread_pool};

/// The rows of a preview.
const PREVIEW_ROWS: usize = 24;

/// A research toolkit for impartial games: Grundy's game, octal games, Nim and Multiplicative Modular Nim.
///
/// For a short tour, run `mexlab batch`.
#[derive(Debug, Parser)]
#[command(name = "mexlab", bin_name = "mexlab", version, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    action: Action,
    /// Print the answer as one JSON object
    #[arg(long, global = true, help_heading = "Everywhere")]
    json: bool,
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "T", help_heading = "Everywhere")]
    threads: Option<usize>,
    /// The memory that a job may use, such as 4GB [default: 90% of the machine's]
    #[arg(long, global = true, value_name = "SIZE", help_heading = "Everywhere")]
    memory: Option<String>,
    /// Show no progress and no remarks
    #[arg(short, long, global = true, help_heading = "Everywhere")]
    quiet: bool,
    /// Use no vector instructions
    #[arg(long, global = true, help_heading = "Everywhere")]
    portable: bool,
}

#[derive(Debug, Subcommand)]
enum Action {
    #[command(flatten)]
    Job(crate::job::Command),
    /// Run a plan of jobs, or without one a short tour
    Batch {
        /// A TOML file of [[job]] entries
        plan: Option<PathBuf>,
        /// The folder of the outputs [default: the current one, or mexlab-tour for the tour]
        #[arg(long, value_name = "DIR")]
        out_dir: Option<PathBuf>,
        /// Run only part I of N, counting from 1
        #[arg(long, value_name = "I/N")]
        shard: Option<String>,
        /// Check the plan, and estimate its time, memory and disk
        #[arg(long)]
        dry_run: bool,
    },
    /// Play Nim, any sum or MuM against a perfect opponent
    Play(play::Arguments),
    /// Draw a picture, as PNG or SVG (needs the Python package)
    #[command(disable_help_flag = true)]
    Plot {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Describe this machine: vector instructions, threads and memory
    CpuInfo,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// Runs the command with these arguments, the first being its name, and returns the exit code.
/// It takes over the process's handling of SIGINT and SIGTERM.
pub fn main(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            error.print().ok();
            return error.exit_code() as u8;
        }
    };
    terminal::handle_signals();
    // polars may panic on a damaged file; the reader reports that as an error.
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("polars")) {
            report_panic(panic);
        }
    }));
    cli.run().unwrap_or_else(|error| {
        if error.exit_code() != 0 {
            writeln!(io::stderr(), "mexlab: {error}").ok();
        }
        error.exit_code()
    })
}

fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    Ok(out.write_all(text.as_bytes()).and_then(|()| out.flush())?)
}

impl Cli {
    fn run(&self) -> Result<u8> {
        let pool = thread_pool(self.threads)?;
        let memory =
            self.memory.as_deref().map(number::bytes).transpose().map_err(|error| error.at("--memory"))?;
        let memory = memory.unwrap_or_else(default_memory_limit);
        let terminal = Terminal::new(
            self.quiet || matches!(self.action, Action::Play(_)),
            matches!(self.action, Action::Job(_)),
            memory,
        );
        let result = match &self.action {
            Action::Job(command) => pool.install(|| self.run_job(&Job(command.clone()), &terminal)),
            Action::Batch { plan, out_dir, shard, dry_run } => {
                let out_dir =
                    out_dir.as_deref().unwrap_or(Path::new(if plan.is_some() { "." } else { "mexlab-tour" }));
                let shard = shard.as_deref().unwrap_or("1/1");
                let Some((Ok(part), Ok(parts))) =
                    shard.split_once('/').map(|(part, parts)| (part.trim().parse(), parts.trim().parse()))
                else {
                    refuse!("--shard takes I/N, such as 2/8, not '{shard}'");
                };
                let batch = Batch::open(plan.as_deref(), out_dir, &terminal)?.shard(part, parts)?;
                let report = if *dry_run {
                    batch.dry_run(pool.current_num_threads())
                } else {
                    batch.run(&pool, self.portable, &terminal)
                };
                terminal.clear();
                report.and_then(|report| self.answer(&report.json, &report.text, report.exit_code))
            }
            Action::Play(arguments) => pool
                .install(|| play::play(arguments, io::stdin().lock(), &mut io::stdout(), &terminal))
                .map(|()| 0),
            Action::Plot { arguments } => plot(arguments),
            Action::CpuInfo => {
                let (vectors, threads) = (
                    if self.portable { "portable" } else { mexlab_heap::vector_level() },
                    pool.current_num_threads(),
                );
                let text = format!(
                    "vectors  {vectors}\nthreads  {threads}\nmemory   {}\n",
                    human_bytes(memory as f64)
                );
                self.answer(
                    &serde_json::json!({"vectors": vectors, "threads": threads, "memory": memory}),
                    &text,
                    0,
                )
            }
            Action::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut Self::command(), "mexlab", &mut script);
                print(&String::from_utf8_lossy(&script)).map(|()| 0)
            }
        };
        terminal.clear();
        result
    }

    /// Prints an answer. The exit code tells the verdict even if nobody reads to the end.
    fn answer(&self, json: &serde_json::Value, text: &str, exit_code: u8) -> Result<u8> {
        match if self.json { print(&format!("{json}\n")) } else { print(text) } {
            Ok(()) | Err(crate::Error::Closed) => Ok(exit_code),
            Err(error) => Err(error),
        }
    }

    fn run_job(&self, job: &Job, terminal: &Terminal) -> Result<u8> {
        let (prepared, on_terminal) = (job.prepare()?, io::stdout().is_terminal());
        // Before the estimate, which is slow for a job far past a limit.
        prepared.check(terminal)?;
        let makes_table = prepared.task.makes_table();
        // A table that summarises is short enough to read whole.
        let preview = Target::Preview(if prepared.task.estimate().rows <= 1.0 {
            20 * PREVIEW_ROWS
        } else {
            PREVIEW_ROWS
        });
        let target = (!self.json).then_some(if on_terminal { preview } else { Target::Stdout(Format::Csv) });
        let streams = match &prepared.output {
            Output::Table(Target::Stdout(Format::Parquet)) if on_terminal => {
                refuse!("Parquet is not text; give -o FILE, or use a pipe")
            }
            Output::Table(Target::Stdout(_)) if self.json => {
                refuse!("--json and the table cannot share standard output; give -o FILE")
            }
            Output::Table(Target::Stdout(_)) => true,
            output => *output == Output::Unnamed && makes_table && matches!(target, Some(Target::Stdout(_))),
        };
        let answer =
            prepared.run(&Settings { portable: self.portable, target, checkpoint: None }, terminal)?;
        terminal.clear();
        let mut remarks: Vec<_> = answer.notes.iter().map(|note| format!("mexlab: {note}\n")).collect();
        if let (Output::Table(Target::File(path, _)), false) = (&prepared.output, self.quiet || self.json) {
            remarks.push(format!(
                "Wrote {} to {}\n",
                counted(answer.rows.unwrap_or(0), "row"),
                path.display()
            ));
        }
        // Standard output holds only the table, so a verdict goes beside it.
        remarks.extend((streams && answer.json.get("verdict").is_some()).then(|| answer.text.clone()));
        let text =
            if streams { String::new() } else { answer.text + answer.preview.as_deref().unwrap_or_default() };
        let result = self.answer(&answer.json, &text, answer.refuted.into());
        io::stderr().write_all(remarks.concat().as_bytes()).ok();
        result
    }
}

/// Hands over to the Python package, which draws with matplotlib.
fn plot(arguments: &[OsString]) -> Result<u8> {
    let python = || std::process::Command::new(std::env::var_os("MEXLAB_PYTHON").unwrap_or("python3".into()));
    let probe = python().args(["-c", "import mexlab._native"]).output();
    if !probe.is_ok_and(|probe| probe.status.success()) {
        refuse!(
            "plot needs the Python package: run `pip install .` in mexlab's source folder, or set MEXLAB_PYTHON to a Python that has it"
        );
    }
    Ok(python()
        .args(["-m", "mexlab", "plot"])
        .args(arguments)
        .status()?
        .code()
        .map_or(130, |code| code as u8))
}
