//! A sum in which some terms are lists, boards or graphs.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use mexlab_core::{Measure, Memo, Monitor, Outcome, Play, Result, bad_input};
use mexlab_heap::{Ruleset, Step, SumOptions, Term, solve_terms};
use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};
use serde::Serialize;
use serde_json::{Value, json};

use super::moves::{Heap, Move};
use crate::games::Game;
use crate::input::sums::Summand;
use crate::job::answer::{Answer, Finding};
use crate::shapes::{Moves, Piece, Sums, Written, parts_of};
use crate::show::{self, Number, as_text, join, number};

/// Something in JSON and in words.
#[derive(Serialize)]
#[serde(transparent)]
struct Shown {
    json: Value,
    #[serde(skip)]
    words: String,
}

#[derive(Serialize)]
struct Component<'a> {
    #[serde(flatten)]
    game: &'a Game,
    heap: Shown,
    grundy: Number,
    /// A board, with its first winning move.
    #[serde(skip)]
    picture: Vec<String>,
}

#[derive(Serialize)]
struct Solved<'a> {
    components: Vec<Component<'a>>,
    misere: bool,
    #[serde(serialize_with = "as_text")]
    outcome: Outcome,
    grundy: Number,
    misere_grundy: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    basis: Option<&'static str>,
    winning_moves: Vec<Shown>,
    more_moves: Option<bool>,
}

impl Finding for Solved<'_> {}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words)
    }
}

impl fmt::Display for Solved<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (i, Component { game, heap, grundy, picture }) in self.components.iter().enumerate() {
            if i == 0 || self.components[i - 1].game.code != game.code {
                f.write_str(&game.heading())?;
            }
            writeln!(f, "  heap {}: {heap} has value {grundy}", i + 1)?;
            picture.iter().try_for_each(|row| writeln!(f, "    {}", row.trim_end()))?;
        }
        match self.misere_grundy {
            Some(value) => write!(f, "Misère value {value} (in normal play {}). ", self.grundy)?,
            None => write!(f, "Value {}. ", self.grundy)?,
        }
        writeln!(f, "{}", show::outcome(self.outcome))?;
        f.write_str(&show::moves_text(&self.winning_moves, self.more_moves, show::SHOWN))
    }
}

fn shown(thing: &(impl Serialize + fmt::Display)) -> Shown {
    Shown { json: json!(thing), words: thing.to_string() }
}

/// The move of the term numbered `term` to `option`, and for a board its picture.
fn describe(term: usize, summand: &Summand, piece: &Piece, option: &[u64]) -> (Shown, Option<Vec<String>>) {
    let heap = term + 1;
    match piece {
        Piece::Heap(_, from) => (
            shown(&Move::in_game(
                Step::new(term, from, &parts_of(option).collect::<Vec<_>>().concat()),
                Some(&summand.game),
            )),
            None,
        ),
        Piece::List(_, from) => {
            let total = |list: &[u64]| list.iter().map(|&item| i128::from(item)).sum::<i128>();
            let remove = total(from) - parts_of(option).map(total).sum::<i128>();
            let to: Vec<_> = parts_of(option).map(|part| Written::List(part.into())).collect();
            let words = format!(
                "heap {heap}: {} → {}",
                Written::List(from.clone()),
                if to.is_empty() { "nothing".into() } else { join(&to, " + ") }
            );
            (
                Shown {
                    json: json!({"heap": heap, "from": from, "to": to, "remove": number(remove)}),
                    words,
                },
                None,
            )
        }
        Piece::Board(board, _) => {
            let play = board
                .moves()
                .iter()
                .find(|play| play.after(board.cells()).is_some_and(|left| left == option[1..]))
                .expect("a move gave the option");
            let names = board.names(play.needs);
            let cells: Vec<_> = names
                .iter()
                .map(|cell| if let [only] = cell[..] { json!(only) } else { json!(cell) })
                .collect();
            let json = json!({"heap": heap, "from": summand.written, "to": [], "remove": board.names(play.removes).len(), "cells": cells});
            let words = format!(
                "heap {heap}: play on {}",
                join(names.iter().map(|cell| mexlab_core::heap_label(cell)), " and ")
            );
            (Shown { json, words }, board.picture(Some(play)))
        }
    }
}

/// The options of `piece`, each once.
fn options_of(piece: &Piece, monitor: &dyn Monitor) -> Result<Vec<Vec<u64>>> {
    let (mut seen, mut options) = (BTreeSet::new(), Vec::new());
    piece.for_each_option(&piece.position(), monitor, &mut |option| {
        options.extend(seen.insert(option.to_vec()).then(|| option.to_vec()))
    })?;
    Ok(options)
}

/// Whether the parts of `option` add up to `value`.
fn adds_up(piece: &Piece, option: &[u64], value: u32, monitor: &dyn Monitor) -> Result<bool> {
    let mut parts: Vec<_> = parts_of(option).collect();
    let Some(last) = parts.pop() else { return Ok(value == 0) };
    let rest = parts.iter().try_fold(value, |rest, part| {
        piece.measure(part, Play::Normal, Measure::Mex, false, monitor).map(|own| rest ^ own)
    })?;
    piece.has_value(last, rest, monitor)
}

pub(super) fn solve(summands: &[Summand], options: &SumOptions, monitor: &dyn Monitor) -> Result<Answer> {
    if options.all_moves {
        bad_input!("--all-moves is for heaps, and not for lists, boards or graphs");
    }
    let misere = options.play == Play::Misere;
    let nim = Arc::new("nim".parse::<Ruleset>()?);
    let (mut pieces, mut terms) = (Vec::new(), Vec::new());
    for summand in summands {
        let Some((shaped, written)) = summand.game.shaped.as_ref().zip(summand.written.as_ref()) else {
            pieces.push(
                misere
                    .then(|| summand.term().words())
                    .transpose()?
                    .map(|heap| Piece::Heap(&*summand.game.rules, heap)),
            );
            terms.push(summand.term());
            continue;
        };
        let piece = shaped.piece(written, monitor)?;
        if !piece.is_legal(monitor)? {
            bad_input!("{written} is illegal in {}: legal_position does not allow it", summand.game.name);
        }
        // To the heaps beside it, it is a heap of Nim.
        let value = piece.measure(&piece.position(), Play::Normal, Measure::Mex, true, monitor)?;
        terms.push(Term { game: nim.clone(), heap: vec![value.into()] });
        pieces.push(Some(piece));
    }
    let mut normal = options.clone();
    (normal.play, normal.max_moves) = (Play::Normal, options.max_moves + summands.len());
    let solution = solve_terms(&terms, &normal, monitor)?;

    // Misère values do not add, so the whole is searched.
    let sums = Sums { games: pieces.iter().flatten().map(|piece| piece as &dyn Moves).collect(), monitor };
    let positions: Vec<_> = pieces.iter().flatten().map(Piece::position).collect();
    let whole = || positions.iter().map(Vec::as_slice).enumerate();
    let memo = Memo::default();
    let misere_grundy = misere
        .then(|| sums.measure(whole().collect(), Play::Misere, Measure::Mex, &memo, true))
        .transpose()?;
    let outcome = Outcome::of_zero(misere_grundy.map_or(solution.grundy.is_zero(), |value| value == 0));

    let (mut components, mut moves) = (Vec::new(), Vec::new());
    for (term, (summand, piece)) in summands.iter().zip(&pieces).enumerate() {
        let mut pictures = Vec::new();
        let needed: BigUint = &solution.values[term] ^ &solution.grundy;
        match piece {
            None => moves.extend(
                solution
                    .winning_moves
                    .iter()
                    .filter(|step| step.term == term)
                    .map(|step| shown(&Move::in_game(step.clone(), Some(&summand.game)))),
            ),
            Some(_) if outcome == Outcome::P || options.max_moves == 0 && !misere => {}
            Some(piece) => {
                for option in options_of(piece, monitor)? {
                    let after = || {
                        whole()
                            .filter(|&(other, _)| other != term)
                            .chain(parts_of(&option).map(|part| (term, part)))
                            .collect()
                    };
                    let wins = match needed.to_u32() {
                        _ if moves.len() > options.max_moves => break,
                        _ if misere => sums.measure(after(), Play::Misere, Measure::Mex, &memo, false)? == 0,
                        Some(needed) => adds_up(piece, &option, needed, monitor)?,
                        None => false,
                    };
                    let (play, picture) = wins.then(|| describe(term, summand, piece, &option)).unzip();
                    moves.extend(play);
                    pictures.extend(picture.flatten());
                }
            }
        }
        if let Some(Piece::Board(board, _)) = piece {
            pictures.extend(board.picture(None));
        }
        let heap = summand
            .written
            .as_ref()
            .map_or_else(|| shown(&Heap::new(&summand.heap, Some(&summand.game))), shown);
        components.push(Component {
            game: &summand.game,
            heap,
            grundy: number(&solution.values[term]),
            picture: pictures.into_iter().next().unwrap_or_default(),
        });
    }
    let has_more = moves.len() > options.max_moves;
    let more_moves = match options.max_moves {
        _ if has_more || misere => Some(has_more),
        0 => Some(outcome == Outcome::N),
        _ => solution.more_moves,
    };
    moves.truncate(options.max_moves);
    let grundy = number(&solution.grundy);
    Ok(Answer::of(&Solved {
        components,
        misere,
        outcome,
        grundy,
        misere_grundy,
        basis: misere.then_some("search"),
        winning_moves: moves,
        more_moves,
    }))
}
