//! Rules as logic.

use mexlab_pattern::trusted::{Formula, Game, Linear, Var};

use super::paths::{Path, Result, Setting, Translator, Untranslated, Value, refuse, then};
use crate::lower::Unsupported;
use crate::rules::Rules;
use crate::tree::Program;

pub(super) fn typed(program: &std::result::Result<Program, Unsupported>) -> Result<&Program> {
    program.as_ref().map_err(|Unsupported { line, what }| Untranslated::At(*line, what.clone()))
}

/// The moves in one of some heaps that stand side by side.
struct InHeap<'a> {
    rules: &'a Rules,
    position: &'a [Linear],
    /// The places of its coordinates in the position.
    own: std::ops::Range<usize>,
}

impl Setting for InHeap<'_> {
    fn offer(&self, translator: &mut Translator, path: &Path, option: Vec<Linear>, line: u32) -> Result<()> {
        if option.len() != self.own.len() {
            return refuse(line, "a split");
        }
        let mut to = self.position.to_vec();
        to.splice(self.own.clone(), option.clone());
        for path in
            self.rules.legal_paths(translator, &option, path.clone())?.into_iter().filter(Path::is_true)
        {
            for coordinate in &option {
                translator.fault(
                    path.given(coordinate.below(&0.into())),
                    line,
                    "gives a negative coordinate",
                );
            }
            translator.add_move(path, to.clone(), line)?;
        }
        Ok(())
    }

    fn look_up(&self, _: &mut Translator, _: Path, _: Vec<Linear>) -> Result<Vec<Path>> {
        unreachable!("rules cannot ask for values")
    }
}

fn arguments(position: &[Linear]) -> Vec<Value> {
    position.iter().cloned().map(Value::Sum).collect()
}

impl Rules {
    /// The paths on from `path`, each with whether all heaps of `position` are legal.
    pub(super) fn legal_paths(
        &self,
        translator: &mut Translator,
        position: &[Linear],
        path: Path,
    ) -> Result<Vec<Path>> {
        let start = vec![path.giving(1)];
        let Some(legal) = &*self.legal else { return Ok(start) };
        let legal = typed(legal)?;
        let setting = InHeap { rules: self, position, own: 0..0 };
        position.chunks(legal.coordinates).try_fold(start, |paths, heap| {
            then(paths, |path| {
                if path.is_true() {
                    translator.call(legal, arguments(heap), path, &setting)
                } else {
                    Ok(vec![path])
                }
            })
        })
    }

    /// The game in logic, with positions of so many `coordinates`. If those are more than its own, its heaps stand side by side.
    pub fn logic(&self, coordinates: usize) -> Result<Game> {
        let program = typed(&self.program)?;
        let position: Vec<_> = (0..coordinates as Var).map(Linear::of).collect();
        let mut translator = Translator::new();
        let mut legal = Vec::new();
        for path in
            self.legal_paths(&mut translator, &position, Path::start())?.into_iter().filter(Path::is_true)
        {
            legal.push(Formula::exists(path.facts.clone(), |variable| (variable as usize) < coordinates));
            for start in (0..coordinates).step_by(program.coordinates) {
                let setting =
                    InHeap { rules: self, position: &position, own: start..start + program.coordinates };
                translator.call(
                    program,
                    arguments(&position[setting.own.clone()]),
                    path.clone(),
                    &setting,
                )?;
            }
        }
        Ok(Game {
            coordinates,
            legal: Formula::Any(legal),
            moves: translator.moves,
            faults: translator.faults,
        })
    }
}
