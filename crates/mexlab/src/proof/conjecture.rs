//! A user's conjecture on all positions of a game.

use mexlab_core::{Monitor, Result, heap_label};
use mexlab_pattern::trusted::{Claim, Decider, Effort, Fault, Formula as Logic};
use mexlab_script::{Formula, Input, Knowledge, Rows, Untranslated};
use num_bigint::BigUint;

use super::checker::{Checker, NO_NUMERATION, NUMERATIONS, Proof, untranslated};
use super::search::{QUICK_STEPS, Search, within};
use crate::games::Game;

/// Whether `conjecture` is true on each legal position that meets the `conditions`.
pub(crate) struct Question<'a> {
    pub(crate) game: &'a Game,
    pub(crate) inputs: Vec<(String, Input<'a>)>,
    pub(crate) conditions: Vec<&'a Formula>,
    pub(crate) conjecture: &'a Formula,
}

pub(crate) enum Settled {
    /// It is proved. It may be that no row was kept, or that none put its conclusion to the test.
    Holds { has_rows: bool, is_vacuous: bool },
    /// It is false here. For normal and for misère play, where it asks about that, the value if a proof tells it.
    Refuted { position: Vec<BigUint>, values: [Option<Option<BigUint>>; 2] },
    /// Neither is known, for this reason.
    Open(String),
}

impl Question<'_> {
    /// The rows that are kept, and on which `last` has this `truth`.
    fn rows(
        &self,
        last: &Formula,
        truth: bool,
        knowledge: Knowledge,
    ) -> Result<(Logic, Vec<Fault>), Untranslated> {
        let rules = &*self.game.script().expect("a checker was made from it");
        let tests: Vec<_> =
            self.conditions.iter().map(|&condition| (condition, true)).chain([(last, truth)]).collect();
        Rows { rules, coordinates: self.game.rules.coordinates().len(), inputs: &self.inputs, knowledge }
            .such_that(&tests)
    }

    /// A proof of `claim`, in a numeration that can say `also` and is that of any `earlier` proof.
    fn prove(
        &self,
        checker: &Checker,
        claim: Claim,
        also: &Logic,
        earlier: Option<&Proof>,
        effort: &Effort,
        outer: &dyn Monitor,
    ) -> Result<Result<Proof, String>> {
        // The conjecture may itself be the pattern: the positions where it is true of the value 0, or each with its value.
        let assumed = if claim.of_values { Knowledge::AssumedValue } else { Knowledge::AssumedLost };
        if earlier.is_none()
            && let Ok((guess, _)) = self.rows(self.conjecture, true, assumed)
            && let Ok(Some(proof)) = within(
                effort.monitor,
                effort.lend(QUICK_STEPS, || checker.check_formula(&guess, also, claim, effort)),
            )?
        {
            return Ok(Ok(proof));
        }
        let mut search = Search::new(self.game, claim, Some(also));
        search
            .numerations
            .retain(|&numeration| earlier.is_none_or(|proof| proof.automaton().numeration() == numeration));
        let sought = search.run(effort, outer)?;
        let subject = if claim.of_values { "the values" } else { "the P-positions" };
        let reason = format!("no pattern of {subject} is proved, as {}", sought.reason().unwrap_or_default());
        Ok(sought.proof.ok_or(reason))
    }

    fn decide(&self, effort: &Effort, outer: &dyn Monitor) -> Result<Settled> {
        let checker = match Checker::new(self.game, effort)? {
            Ok(checker) => checker,
            Err(obstacle) => return Ok(Settled::Open(obstacle.reason)),
        };
        let needs_values = self
            .rows(self.conjecture, false, Knowledge::Outcomes)
            .is_err_and(|refusal| refusal == Untranslated::NeedsValues);
        let knowledge = if needs_values { Knowledge::Values } else { Knowledge::Outcomes };
        let ((failures, faults), successes) =
            match [false, true].map(|truth| self.rows(self.conjecture, truth, knowledge)) {
                [Ok(failing), Ok((successes, _))] => (failing, successes),
                [Err(refusal), _] | [_, Err(refusal)] => {
                    return Ok(Settled::Open(untranslated("the conjecture", &refusal)));
                }
            };
        let premise = self.conjecture.without_conclusion();
        let tested =
            premise.and_then(|premise| self.rows(&premise, false, knowledge).ok()).map(|(rows, _)| rows);
        let all = Logic::Any(
            faults
                .iter()
                .map(|fault| &fault.when)
                .chain([&failures, &successes])
                .chain(&tested)
                .cloned()
                .collect(),
        );
        let Some(first) = NUMERATIONS.into_iter().find(|numeration| numeration.suits(&all)) else {
            return Ok(Settled::Open(NO_NUMERATION.into()));
        };

        let mut proofs = Vec::<Proof>::new();
        for claim in [false, true].map(|misere| Claim { of_values: needs_values, misere }) {
            if all.has_atom(&|atom| matches!(atom, Logic::Member(number, _) if *number == claim.number())) {
                match self.prove(&checker, claim, &all, proofs.first(), effort, outer)? {
                    Ok(proof) => proofs.push(proof),
                    Err(reason) => return Ok(Settled::Open(reason)),
                }
            }
        }
        let mut decider =
            Decider::new(proofs.first().map_or(first, |proof| proof.automaton().numeration()), effort);
        proofs
            .iter()
            .try_for_each(|proof| decider.define(proof.claim().number(), proof.automaton()).map(drop))?;
        let mut example = |formula: &Logic| decider.example(formula, checker.logic().coordinates);

        // Where it has a fault, the translation says nothing true of it.
        for fault in &faults {
            if let Some(position) = example(&fault.when)? {
                return Ok(Settled::Open(format!(
                    "in the conjecture at position {}, {}",
                    heap_label(&position),
                    fault.what
                )));
            }
        }
        if let Some(position) = example(&failures)? {
            let mut values = [None, None];
            for proof in &proofs {
                values[usize::from(proof.claim().misere)] = Some(proof.value(&position, effort)?);
            }
            return Ok(Settled::Refuted { position, values });
        }
        let has_rows = example(&successes)?.is_some();
        let is_untested = tested.map(|rows| example(&rows)).transpose()?.is_some_and(|row| row.is_none());
        Ok(Settled::Holds { has_rows, is_vacuous: !has_rows || is_untested })
    }

    /// Works for as long as `effort` lasts. Its monitor may be narrower than the `outer` one.
    pub(crate) fn settle(&self, effort: &Effort, outer: &dyn Monitor) -> Result<Settled> {
        Ok(within(outer, self.decide(effort, outer))?.unwrap_or_else(Settled::Open))
    }
}
