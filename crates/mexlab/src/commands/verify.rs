//! `mexlab verify`

use clap::Args;
use mexlab_core::Monitor;
use mexlab_mum::{Check, Claim, Counterexample, Game, MAX_MOVES, Position, Search, Verdict};
use mexlab_table::{Cell, Column, Kind};
use num_bigint::BigUint;
use rhai::Dynamic;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::mum_solve::{reply_json, reply_text};
use super::show::{self, counted, grouped, number, or_none, tuple};
use crate::conjecture::{Conjecture, integer};
use crate::error::{Result, refuse};
use crate::input::algebra::{SearchArgs, Searches};
use crate::parts::Parts;
use crate::task::{Answer, Estimate, Rows, Settings, Task};

#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Arguments {
    /// bouton, mumber-product, union-product, crt, single-heap, disjunctive-product, or all
    claim: Option<String>,
    /// Your own conjecture, such as 'outcome == "P" || product != 1'
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    holds: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    search: SearchArgs,
}

pub(crate) struct Verify {
    claims: Vec<Claim>,
    conjecture: Option<String>,
    searches: Searches,
}

/// What a conjecture may use, before `h1` to `hk`.
const VARIABLES: [&str; 11] =
    ["algebra", "order", "m", "is_field", "heaps", "k", "product", "mumber", "grundy", "outcome", "stranded"];

fn variable(position: &Position, place: usize) -> Dynamic {
    match VARIABLES.get(place).copied() {
        Some("algebra") => position.algebra().to_string().into(),
        Some("order" | "m") => integer(Some(position.algebra().order())),
        Some("is_field") => position.algebra().is_field().into(),
        Some("heaps") => Dynamic::from_array(position.heaps().map(Some).map(integer).collect()),
        Some("k") => integer(Some(position.heaps().len() as u64)),
        Some("product") => integer(Some(position.product())),
        Some("mumber") => integer(position.mumber()),
        Some("grundy") => integer(Some(position.grundy())),
        Some("outcome") => position.outcome().as_str().into(),
        Some(_) => position.is_stranded().into(),
        None => integer(position.heaps().nth(place - VARIABLES.len())),
    }
}

fn conjecture(text: &str, search: &Search) -> mexlab_core::Result<Conjecture> {
    let heaps = (1..=search.heaps().iter().copied().max().unwrap_or(0)).map(|i| format!("h{i}"));
    Conjecture::new(
        text,
        &VARIABLES.map(String::from).into_iter().chain(heaps).collect::<Vec<_>>(),
        Some(search.game().algebra()),
    )
}

impl Arguments {
    pub(crate) fn task(&self) -> Result<Verify> {
        let claims = match self.claim.as_deref() {
            Some(all) if all.eq_ignore_ascii_case("all") => Claim::ALL.into(),
            Some(names) => names.split(',').map(str::parse).collect::<Result<_, _>>()?,
            None if self.holds.is_some() => Vec::new(),
            None => {
                refuse!("name a claim ({}, or all), or give --holds 'EXPR'", show::join(Claim::ALL, ", "))
            }
        };
        let searches = self.search.searches()?;
        self.holds.as_deref().map(|text| conjecture(text, &searches.all[0])).transpose()?;
        Ok(Verify { claims, conjecture: self.holds.clone(), searches })
    }
}

fn example_text(example: &Counterexample) -> String {
    example
        .parts
        .as_ref()
        .map_or_else(|| tuple(&example.heaps), |parts| show::join(parts.iter().map(tuple), " + "))
}

/// A position with its options, so that its value can be checked by hand: in JSON, and in words.
fn worked(game: &Game, heaps: &[u64], monitor: &dyn Monitor) -> Result<(Value, String)> {
    let (big, algebra) = (heaps.iter().map(|&heap| heap.into()).collect::<Vec<BigUint>>(), game.algebra());
    let (grundy, mumber, options) = game.analyse(&big, monitor)?;
    let product = big.iter().fold(1, |product, heap| algebra.multiply(product, algebra.element(heap)));
    let outcome = mexlab_core::Outcome::of_zero(grundy.bits() == 0);
    let merged = Some(game.start(&big)).filter(|start| *start != big).map(|start| start[0].clone());
    let merging = merged.as_ref().map_or_else(String::new, |heap| format!(" merges into ({heap}), and"));
    let mut text = format!(
        "  {} in {algebra}{merging} has product {product}, mumber {}, value {grundy}: {outcome}. {}\n",
        tuple(heaps),
        or_none(mumber),
        if options.is_empty() { "It has no options." } else { "Its options:" }
    );
    for option in options.iter().take(show::SHOWN) {
        text += &format!(
            "    {}: mumber {}, value {}\n",
            reply_text(option),
            or_none(option.mumber),
            option.grundy
        );
    }
    if options.len() > show::SHOWN {
        text += "    and more, which --json lists\n";
    }
    let json = json!({
        "algebra": algebra.to_string(), "order": algebra.order(), "heaps": heaps, "merged": merged.map(number), "product": product,
        "mumber": mumber, "grundy": number(grundy), "outcome": outcome.as_str(),
        "options": options.iter().map(reply_json).collect::<Value>(), "more_options": options.len() == MAX_MOVES,
    });
    Ok((json, text))
}

fn explain(
    claim: Option<Claim>,
    search: &Search,
    example: &Counterexample,
    monitor: &dyn Monitor,
) -> Result<(Value, String)> {
    let (mut json, mut text) = worked(search.game(), &example.heaps, monitor)?;
    if let Some(parts) = &example.parts {
        let (values, texts): (Vec<_>, String) =
            parts.iter().map(|part| worked(search.game(), part, monitor)).collect::<Result<_>>()?;
        (json["parts"], json["part_values"]) = (json!(parts), values.into());
        text = texts
            + if claim == Some(Claim::UnionProduct) {
                &text
            } else {
                "  Their sum is P exactly if their two values are equal.\n"
            };
    }
    let factors = claim.map(|claim| claim.other_searches(search)).unwrap_or_default();
    if !factors.is_empty() {
        let (values, texts): (Vec<_>, String) =
            factors.iter().map(|own| worked(own.game(), &example.heaps, monitor)).collect::<Result<_>>()?;
        json["factors"] = values.into();
        text += &texts;
    }
    Ok((
        json,
        format!("  Least counterexample: {} in {}\n{text}", example_text(example), search.game().algebra()),
    ))
}

fn overall(checked: u64, failures: u64) -> Verdict {
    let mut total = Check::default();
    (total.checked, total.failures) = (checked, failures);
    total.verdict()
}

/// A [`Check`] as a finished part holds it.
#[derive(Serialize, Deserialize)]
struct Kept {
    checked: u64,
    failures: u64,
    heaps: Option<Vec<u64>>,
    parts: Option<[Vec<u64>; 2]>,
}

impl From<Check> for Kept {
    fn from(check: Check) -> Self {
        let (heaps, parts) = check.counterexample.map(|own| (own.heaps, own.parts)).unzip();
        Self { checked: check.checked, failures: check.failures, heaps, parts: parts.flatten() }
    }
}

impl From<Kept> for Check {
    fn from(kept: Kept) -> Self {
        let (mut check, mut example) = (Self::default(), Counterexample::default());
        (check.checked, check.failures, example.parts) = (kept.checked, kept.failures, kept.parts);
        check.counterexample = kept.heaps.map(|heaps| {
            example.heaps = heaps;
            example
        });
        check
    }
}

impl Verify {
    /// The check of each claim in one search, and then that of the conjecture.
    fn checks(&self, search: &Search, monitor: &dyn Monitor) -> mexlab_core::Result<Vec<Check>> {
        let mut checks =
            if self.claims.is_empty() { Vec::new() } else { search.verify(&self.claims, monitor)? };
        if let Some(text) = &self.conjecture {
            let mut conjecture = conjecture(text, search)?;
            checks.push(search.test(monitor, |position| {
                monitor.check()?;
                conjecture.holds(|place| variable(position, place)).map_err(|cause| {
                    let (heaps, algebra) = (tuple(position.heaps()), position.algebra());
                    mexlab_core::Error::Input(format!(
                        "the expression fails at {heaps} in {algebra}: {cause}"
                    ))
                })
            })?);
        }
        Ok(checks)
    }

    /// Writes the rows of one claim, or of the conjecture, and sums them up.
    fn report(
        &self,
        claim: Option<Claim>,
        checks: &[&Check],
        monitor: &dyn Monitor,
        rows: &mut Rows,
    ) -> Result<(Value, String)> {
        let statement =
            claim.map_or(self.conjecture.as_deref().unwrap_or_default(), |claim| claim.statement());
        let name = claim.map_or_else(|| statement.into(), |claim| claim.to_string());
        let all = || self.searches.all.iter().zip(checks);
        for (search, check) in all() {
            let (algebra, example) =
                (search.game().algebra(), check.counterexample.as_ref().map(example_text));
            let [name, label, verdict] =
                [&name, &algebra.to_string(), &check.verdict().to_string()].map(String::clone);
            let [order, checked, failures] = [algebra.order(), check.checked, check.failures].map(Cell::Int);
            let example = example.as_deref().map_or(Cell::Null, Cell::Text);
            rows.push(&[
                Cell::Text(&name),
                Cell::Text(&label),
                order,
                Cell::Text(&verdict),
                checked,
                failures,
                example,
            ])?;
        }
        let (checked, failures) = checks
            .iter()
            .fold((0, 0), |(checked, failures), own| (checked + own.checked, failures + own.failures));
        let count = |verdict| checks.iter().filter(|own| own.verdict() == verdict).count() as u64;
        let (skipped, verdict) = (count(Verdict::NotApplicable), overall(checked, failures));
        let things =
            counted(checked, if claim.is_some_and(Claim::is_about_pairs) { "pair" } else { "position" });
        let algebras = counted(checks.len() as u64 - skipped, "algebra");
        let mut reasons: Vec<_> =
            self.searches.all.iter().filter_map(|search| claim?.not_applicable(search)).collect();
        reasons.sort_unstable();
        reasons.dedup();
        let mut text = match verdict {
            Verdict::Holds => format!("{name}: holds for the {things} checked, in {algebras}\n"),
            Verdict::Refuted => format!(
                "{name}: REFUTED by {} of {things}, in {} of {algebras}\n",
                grouped(failures),
                count(Verdict::Refuted)
            ),
            _ => format!("{name}: not applicable, so nothing was checked\n"),
        };
        if claim.is_some() {
            text += &format!("  It says: {statement}.\n");
        }
        if skipped > 0 {
            text +=
                &format!("  Not applicable to {}: {}.\n", counted(skipped, "algebra"), reasons.join("; "));
        }
        let examples = all().filter_map(|(search, check)| Some((search, check.counterexample.as_ref()?)));
        let least =
            examples.min_by_key(|&(search, example)| (search.game().algebra().order(), example.size()));
        let (example, working) = least
            .map(|(search, example)| explain(claim, search, example, monitor))
            .transpose()?
            .unwrap_or_default();
        let json = json!({
            "claim": name, "statement": statement, "verdict": verdict.to_string(), "checked": checked, "failures": failures,
            "algebras": checks.len(), "not_applicable": skipped, "counterexample": example,
        });
        Ok((json, text + working.as_str()))
    }
}

impl Task for Verify {
    fn describe(&self) -> Value {
        let claim = Some(show::join(&self.claims, ",")).filter(|names| !names.is_empty());
        show::merge(
            json!({"command": "verify", "claim": claim, "holds": self.conjecture}),
            self.searches.describe(),
        )
    }

    fn columns(&self) -> Vec<Column> {
        use Kind::{Text, U64};
        show::columns(&[
            ("claim", Text),
            ("algebra", Text),
            ("order", U64),
            ("verdict", Text),
            ("checked", U64),
            ("failures", U64),
            ("counterexample", Text),
        ])
    }

    fn estimate(&self) -> Estimate {
        let cost = |claim: &Claim| if claim.is_about_pairs() || *claim == Claim::Crt { 2e-7 } else { 6e-8 };
        let seconds =
            self.claims.iter().map(cost).sum::<f64>() + self.conjecture.as_ref().map_or(0.0, |_| 2e-6);
        Estimate {
            rows: (self.searches.all.len() * self.claims.len().max(1)) as f64,
            ..super::mum_positions::estimate(&self.searches.all, seconds)
        }
    }

    fn check(&self, monitor: &dyn Monitor) -> Result<()> {
        let all = || self.searches.all.iter().rev();
        all().try_for_each(|search| search.check_limits(monitor))?;
        let mut others =
            all().flat_map(|search| self.claims.iter().flat_map(|claim| claim.other_searches(search)));
        Ok(others.try_for_each(|other| other.check_limits(monitor))?)
    }

    fn run(&self, settings: &Settings, monitor: &dyn Monitor, rows: &mut Rows) -> Result<Answer> {
        let parts = Parts::of(self, settings);
        let checks = Search::map_all(&self.searches.all, monitor, |search, monitor| {
            let name = search.game().algebra().to_string();
            let kept = parts.get(&name, || {
                Ok(self.checks(search, monitor)?.into_iter().map(Kept::from).collect::<Vec<_>>())
            })?;
            Ok(kept.into_iter().map(Check::from).collect::<Vec<_>>())
        })?;
        let subjects = self.claims.iter().copied().map(Some).chain(self.conjecture.as_ref().map(|_| None));
        let report = |(claim, i): (_, usize)| {
            self.report(claim, &checks.iter().map(|own| &own[i]).collect::<Vec<_>>(), monitor, rows)
        };
        let reports: Vec<_> = subjects.zip(0..).map(report).collect::<Result<_>>()?;
        let (claims, text): (Vec<Value>, String) = reports.into_iter().unzip();
        let [checked, failures] =
            ["checked", "failures"].map(|key| claims.iter().filter_map(|claim| claim[key].as_u64()).sum());
        let size = |example: &&Value| {
            let heaps: Vec<_> =
                example["heaps"].as_array().into_iter().flatten().filter_map(Value::as_u64).collect();
            (example["order"].as_u64(), heaps.len(), heaps.iter().sum::<u64>(), heaps)
        };
        let json = json!({
            "claim": show::join(claims.iter().filter_map(|claim| claim["claim"].as_str()), ","),
            "verdict": overall(checked, failures).to_string(), "checked": checked, "failures": failures,
            "counterexample": claims.iter().map(|claim| &claim["counterexample"]).filter(|own| !own.is_null()).min_by_key(size),
            "search": self.searches.describe(), "claims": claims,
        });
        let text = format!("{text}Checked by backward induction: {}\n", self.searches.in_words());
        Ok(Answer { refuted: failures > 0, ..Answer::new(json, text) })
    }
}
