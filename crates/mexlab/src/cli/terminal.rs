//! The command line's monitor: a progress bar, and signals.

use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use mexlab_core::Monitor;

use crate::show::grouped;

/// A run that is stuck in a read or a write gets this long to notice a signal.
const GRACE: Duration = Duration::from_millis(1800);
/// A quicker job shows no bar.
const BAR_AFTER: Duration = Duration::from_millis(300);

static SIGNALLED: AtomicBool = AtomicBool::new(false);

/// Makes SIGINT and SIGTERM stop the run, and a file size limit an error like a full disk.
pub(super) fn handle_signals() {
    // SAFETY: ignoring a signal installs no code.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    let handler = || {
        SIGNALLED.store(true, Relaxed);
        std::thread::sleep(GRACE);
        std::process::exit(130);
    };
    // It fails only if a handler is already set, which then serves.
    ctrlc::set_handler(handler).ok();
}

pub(super) struct Terminal {
    bar: Option<ProgressBar>,
    style: ProgressStyle,
    started: Instant,
    memory_limit: u64,
}

impl Terminal {
    /// With `counts`, the bar shows the work done and its rate.
    pub(super) fn new(quiet: bool, counts: bool, memory_limit: u64) -> Self {
        let template = if counts {
            "{wide_bar} {percent}%  {human_pos} at {rate}/s, {eta} left"
        } else {
            "{msg:32!} {wide_bar} {percent}%  about {eta} left"
        };
        let rate = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            out.write_str(&grouped(state.per_sec() as u64)).unwrap_or_default()
        };
        let style =
            ProgressStyle::with_template(template).expect("the template is valid").with_key("rate", rate);
        let bar = (!quiet && std::io::stderr().is_terminal())
            .then(|| ProgressBar::no_length().with_style(style.clone()));
        Self { bar, style, started: Instant::now(), memory_limit }
    }

    pub(super) fn clear(&self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.clear();
    }
}

impl Monitor for Terminal {
    fn progress(&self, done: u64, total: u64) {
        if let Some(bar) = self.bar.as_ref().filter(|_| self.started.elapsed() > BAR_AFTER) {
            if bar.length() != Some(total) {
                let searching = || {
                    ProgressStyle::with_template("{spinner} {human_pos} positions searched in {elapsed}")
                        .expect("the template is valid")
                };
                bar.set_style(if total == 0 && done > 0 { searching() } else { self.style.clone() });
                bar.set_length(total);
            }
            bar.set_position(done);
        }
    }

    fn announce(&self, name: &str) {
        self.bar.iter().for_each(|bar| bar.set_message(name.to_owned()));
    }

    fn warn(&self, message: &str) {
        let write = || writeln!(std::io::stderr(), "mexlab: {message}").ok();
        self.bar.as_ref().map_or_else(write, |bar| bar.suspend(write));
    }

    fn should_stop(&self) -> bool {
        SIGNALLED.load(Relaxed)
    }

    fn memory_limit(&self) -> u64 {
        self.memory_limit
    }
}
