//! What a family of games is, and what it may draw on.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use mexlab_core::{HeapGame, Result};

use super::game::Game;

/// Games that share a notation.
pub(super) struct Family {
    /// Whether a text is meant as one of them.
    pub(super) claims: fn(&str) -> bool,
    pub(super) read: fn(&str, &Games) -> Result<Game>,
}

/// The games that a caller has handed to a job, by name.
#[derive(Clone, Default)]
pub(crate) struct Given(pub(crate) Vec<(String, Arc<dyn HeapGame>)>);

// A job only reads them, so a panic leaves none of its own state half changed.
impl std::panic::UnwindSafe for Given {}
impl std::panic::RefUnwindSafe for Given {}

impl fmt::Debug for Given {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|(name, _)| name)).finish()
    }
}

/// The games that one job can name.
#[derive(Clone, Default)]
pub(crate) struct Games {
    folder: PathBuf,
    rule_files: Arc<Mutex<BTreeMap<String, String>>>,
    given: Given,
    /// The files that other jobs of a plan have yet to write.
    pub(crate) awaited: Vec<String>,
}

impl Games {
    /// Rule files other than those in `rule_files` are found from `folder`.
    pub(crate) fn new(folder: &Path, rule_files: BTreeMap<String, String>, given: Given) -> Self {
        Self {
            folder: folder.into(),
            rule_files: Arc::new(Mutex::new(rule_files)),
            given,
            awaited: Vec::new(),
        }
    }

    /// The text of each rule file so far, by its path.
    pub(crate) fn rule_files(&self) -> BTreeMap<String, String> {
        self.rule_files.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The text of the rule file at `path`.
    pub(super) fn rule_file(&self, path: &str) -> Result<String> {
        self.rule_text(path, || Ok(mexlab_table::read_text(&self.folder.join(path))?))
    }

    /// The rules called `name`. They are `read` once, so that an edit cannot change a job as it runs.
    pub(super) fn rule_text(&self, name: &str, read: impl FnOnce() -> Result<String>) -> Result<String> {
        let mut files = self.rule_files.lock().unwrap_or_else(PoisonError::into_inner);
        if !files.contains_key(name) {
            files.insert(name.into(), read()?);
        }
        Ok(files[name].clone())
    }

    pub(crate) fn given(&self, name: &str) -> Option<Arc<dyn HeapGame>> {
        self.given.0.iter().find(|(known, _)| known == name).map(|(_, game)| game.clone())
    }
}
