//! The mex of one position's options, from marks and windows.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use mexlab_core::{Monitor, Shortcut, ShortcutUse};

use super::window::Window;
use super::windows::Windows;
use crate::native::{Marking, Marks, Stop};
use crate::tree::Program;

pub(crate) struct Compiled {
    marking: Arc<Marking<Windows>>,
    marks: Marks,
    windows: Windows,
}

impl Compiled {
    pub(crate) fn new(program: &Program, sides: &[u64], max_turns: u64, usage: ShortcutUse) -> Option<Self> {
        let memory = usage.memory as usize / usage.threads;
        let marking = Marking::new(program, sides, max_turns, memory / 2 / size_of::<Window>())?;
        Some(Self::sharing(Arc::new(marking), memory))
    }

    fn sharing(marking: Arc<Marking<Windows>>, memory: usize) -> Self {
        Self { windows: Windows::new(marking.lines, memory), marking, marks: Marks::new() }
    }
}

impl Shortcut for Compiled {
    fn mex(&mut self, table: &[AtomicU32], heap: &[u64], _: &dyn Monitor) -> Option<u32> {
        self.marks.clear();
        self.windows.clear();
        while let Err(stop) = self.marking.run(table, heap, &mut self.marks, &mut self.windows) {
            let Stop::TooLarge(value) = stop else { return None };
            self.marks.grow(value);
            self.windows.clear();
        }
        match self.windows.options {
            0 => (0..).find(|&value| !self.marks.has(value as usize)),
            options if options > self.marking.line_turns => None,
            _ => self.windows.mex(table, &mut self.marks).map(|value| value as u32),
        }
    }

    fn fork(&self) -> Option<Box<dyn Shortcut>> {
        // Each thread would have to slide windows of its own over all the table, which is then most of the work.
        let pays = self.marking.lines == 0 || self.marking.has_long_loop;
        pays.then(|| Box::new(Self::sharing(self.marking.clone(), self.windows.memory)) as _)
    }
}
