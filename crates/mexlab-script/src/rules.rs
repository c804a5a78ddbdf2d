//! A game from a rule file.

use std::fmt;
use std::sync::{Arc, OnceLock};

use mexlab_core::{HeapGame, Monitor, ROUNDS_DOWN, Result, Shortcut, ShortcutUse, bad_input, heap_label};

use crate::interpreter::Interpreter;
use crate::lower::{Unsupported, lower};
use crate::native::Listing;
use crate::parse::{Parsed, is_parameter};
use crate::rounding::{divides, may_divide_negative};
use crate::run::{MAX_TURNS, Run};
use crate::shortcut::Compiled;
use crate::tree::Program;

/// A game whose moves are given in Rhai. It displays as its text and its parameters, which identify it.
pub struct Rules {
    parsed: Arc<Parsed>,
    program: Arc<Result<Program, Unsupported>>,
    /// The twin runs in the interpreter even where it need not.
    is_twin: bool,
    pub(crate) max_turns: u64,
    /// Each is made when it is first needed, as a table may never need either.
    listing: OnceLock<Option<Listing>>,
    interpreter: OnceLock<Result<Interpreter>>,
}

impl Rules {
    /// Reads and checks `text`, which messages call `name`.
    pub fn new(name: &str, text: &str, parameters: &[(&str, i64)]) -> Result<Self> {
        let parsed = Parsed::new(name, text, parameters)?;
        let program = lower(&parsed);
        Ok(Self {
            parsed: Arc::new(parsed),
            program: Arc::new(program),
            is_twin: false,
            max_turns: MAX_TURNS,
            listing: OnceLock::new(),
            interpreter: OnceLock::new(),
        })
    }

    /// The rules in words: the opening comment, as one line.
    pub fn words(&self) -> String {
        let text = self.parsed.text.trim_start();
        let comment: Vec<_> = match text.strip_prefix("/*") {
            Some(block) => block.split("*/").take(1).flat_map(str::lines).collect(),
            None => text.lines().map_while(|line| line.trim().strip_prefix("//")).collect(),
        };
        let words =
            comment.iter().flat_map(|line| line.trim_start_matches(['/', '*', '!', ' ']).split_whitespace());
        words.collect::<Vec<_>>().join(" ").replace(char::is_control, "")
    }

    /// Each parameter with its value, given or by default, as in `A=1,B=5`.
    pub fn parameters(&self) -> String {
        let parameters =
            self.parsed.constants.iter().filter(|(name, value)| is_parameter(name) && value.is_int());
        parameters.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(",")
    }

    /// Why it is slow, if it cannot be compiled.
    pub fn note(&self) -> Option<String> {
        let Unsupported { line, what } = self.program.as_ref().as_ref().err()?;
        Some(format!(
            "{}, line {line}, has {what}; so the rules run in the interpreter, about 1000 times slower",
            self.parsed.name
        ))
    }

    /// Whether the direction in which `/` and `%` round may matter, in a move or in a constant.
    pub fn may_divide_negative(&self) -> bool {
        let Parsed { ast, .. } = &*self.parsed;
        divides(&ast.clone_statements_only()) || may_divide_negative(ast, self.program.as_ref().as_ref().ok())
    }

    fn compilable(&self) -> Option<&Program> {
        self.program.as_ref().as_ref().ok().filter(|_| !self.is_twin)
    }
}

impl HeapGame for Rules {
    fn options(&self, heap: &[u64], monitor: &dyn Monitor, visit: &mut dyn FnMut(&[u64])) -> Result<()> {
        let Parsed { name, coordinates, .. } = &*self.parsed;
        if heap.len() != coordinates.len() || heap.iter().any(|&x| i64::try_from(x).is_err()) {
            bad_input!(
                "{name}: {} is no position; one is ({}), each below 2^63",
                heap_label(heap),
                coordinates.join(", ")
            );
        }
        let max_turns = self.max_turns;
        let mut run =
            Run { name, heap, monitor, visit, turns_left: max_turns, max_turns, option: Vec::new() };
        match self.listing.get_or_init(|| Listing::new(self.compilable()?)) {
            Some(listing) => listing.run(&mut run),
            None => self
                .interpreter
                .get_or_init(|| Interpreter::new(&self.parsed))
                .as_ref()
                .map_err(Clone::clone)?
                .run(&mut run),
        }
    }

    fn coordinates(&self) -> Vec<String> {
        self.parsed.coordinates.clone()
    }

    fn may_split(&self) -> bool {
        self.program
            .as_ref()
            .as_ref()
            .map_or_else(|_| self.parsed.text.contains("split"), |program| program.splits)
    }

    fn shortcut(&self, sides: &[u64], usage: ShortcutUse) -> Option<Box<dyn Shortcut>> {
        let program =
            self.compilable().filter(|program| program.coordinates == sides.len() && !sides.contains(&0))?;
        Some(Box::new(Compiled::new(program, sides, self.max_turns, usage)?))
    }

    fn twin(&self) -> Option<Arc<dyn HeapGame>> {
        Some(Arc::new(Self {
            parsed: self.parsed.clone(),
            program: self.program.clone(),
            is_twin: true,
            max_turns: self.max_turns,
            listing: OnceLock::new(),
            interpreter: OnceLock::new(),
        }))
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.parsed.text.trim())?;
        let parameters = self.parameters();
        if !parameters.is_empty() {
            write!(f, "({parameters})")?;
        }
        f.write_str(if self.may_divide_negative() { ROUNDS_DOWN } else { "" })
    }
}
