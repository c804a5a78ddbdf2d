//! `mexlab play`: a game in the terminal against a perfect opponent.

use std::io::{BufRead, Write};

use clap::Args;
use mexlab_core::nim::Move;
use mexlab_core::{Monitor, Play};
use mexlab_heap::{Component, SumOptions, solve_sum};
use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

use crate::commands::{show, solve};
use crate::error::{Result, refuse};
use crate::input::algebra::GameArgs;
use crate::input::number;

const HELP: &str = "Type a heap's number and what you leave of it: '2 1' turns heap 2 into 1 token, '2 0' removes it,\n\
                    and '2 4 5' splits it into 4 and 5. Or type hint, help or quit.";

#[derive(Debug, Args)]
pub(super) struct Arguments {
    /// Nim heaps (3 4 5), a sum (kayles:11 nim:3), or with --mod or --field the heaps of MuM [default: 3 4 5]
    #[arg(value_name = "HEAP")]
    heaps: Vec<String>,
    /// Who makes the last move loses
    #[arg(long)]
    misere: bool,
    /// Let the computer move first
    #[arg(long)]
    second: bool,
    #[command(flatten)]
    mum: GameArgs,
}

enum Board {
    Sum(Vec<Component>, Play),
    Mum(mexlab_mum::Game, Vec<BigUint>),
}

impl Board {
    fn new(arguments: &Arguments) -> Result<Self> {
        let words = match arguments.heaps.split_first() {
            Some((game, rest)) if ["nim", "mum", "sum"].contains(&&*game.to_lowercase()) => rest,
            _ => &arguments.heaps,
        };
        if arguments.mum.is_given()
            || arguments.heaps.first().is_some_and(|game| game.eq_ignore_ascii_case("mum"))
        {
            if arguments.misere {
                refuse!("MuM is played under the normal convention only; leave out --misere");
            }
            return Ok(Self::Mum(arguments.mum.one_game()?, number::heaps(words)?));
        }
        let default = ["3,4,5".to_owned()];
        let mut sum =
            solve::components(if words.is_empty() { &default } else { words }, Some("nim".parse()?))?;
        sum.retain(|own| !own.heap.is_zero());
        if sum.iter().any(|own| own.heap.bits() > 64) {
            refuse!("heaps in play must be below 2^64; `mexlab solve` takes larger ones");
        }
        Ok(Self::Sum(sum, if arguments.misere { Play::Misere } else { Play::Normal }))
    }

    fn rules(&self) -> String {
        match self {
            Self::Sum(sum, play) => {
                let mut games: Vec<_> =
                    sum.iter().map(|own| crate::commands::game::heading(&own.rules)).collect();
                games.dedup();
                format!(
                    "{}Who makes the last move {}.",
                    games.concat(),
                    if *play == Play::Misere { "loses" } else { "wins" }
                )
            }
            Self::Mum(game, _) => {
                format!("MuM in {game}: lower a heap to another unit. Who makes the last move wins.")
            }
        }
    }

    fn heaps(&self) -> Vec<(BigUint, String)> {
        match self {
            Self::Sum(sum, _) => sum
                .iter()
                .map(|own| (own.heap.clone(), format!(" ({})", crate::commands::game::name(&own.rules))))
                .collect(),
            Self::Mum(_, heaps) => heaps.iter().map(|heap| (heap.clone(), String::new())).collect(),
        }
    }

    /// A winning move, if there is one. At the start this also merges MuM's heaps, if the rules say so.
    fn winning_move(&mut self, monitor: &dyn Monitor) -> Result<Option<Move>> {
        match self {
            Self::Sum(sum, play) => {
                let mut options = SumOptions::default();
                (options.play, options.max_moves) = (*play, 1);
                let solution = solve_sum(sum, &options, monitor)?;
                if solution.winning_moves.is_empty() && solution.more_moves.is_none() {
                    refuse!("these heaps are too large to find a winning move in; choose smaller ones");
                }
                Ok(solution.winning_moves.into_iter().next())
            }
            Self::Mum(game, heaps) => {
                let solution = game.solve(heaps, monitor)?;
                *heaps = solution.heaps;
                Ok(solution.winning_moves.into_iter().next().map(|reply| reply.play))
            }
        }
    }

    fn any_move(&self) -> Option<Move> {
        match self {
            Self::Sum(sum, _) => sum.iter().enumerate().find_map(|(i, own)| {
                let parts = own.rules.any_option(own.heap.to_u64()?)?;
                Some(Move::new(i, own.heap.clone(), parts.into_iter().map(Into::into)))
            }),
            Self::Mum(game, heaps) => {
                game.any_move(heaps).map(|(i, to)| Move::new(i, heaps[i].clone(), [to]))
            }
        }
    }

    fn apply(&mut self, play: &Move) -> Result<()> {
        match (self, &play.to[..]) {
            (Self::Sum(sum, _), parts) => {
                let rules = sum[play.heap].rules.clone();
                let sizes: Option<Vec<_>> =
                    [&play.from].into_iter().chain(parts).map(ToPrimitive::to_u64).collect();
                if !sizes.is_some_and(|sizes| rules.allows(sizes[0], &sizes[1..])) {
                    refuse!("the rules are: {}", rules.describe());
                }
                sum.splice(
                    play.heap..=play.heap,
                    parts.iter().map(|heap| Component { rules: rules.clone(), heap: heap.clone() }),
                );
            }
            (Self::Mum(game, heaps), [to]) => *heaps = game.play(heaps, play.heap, to)?,
            (Self::Mum(..), _) => refuse!("a move leaves one heap, of at least 1 token"),
        }
        Ok(())
    }

    fn read_move(&self, line: &str) -> Result<Move> {
        let (numbers, heaps) =
            (number::heaps(&[line.replace("->", " ").replace(['→', '+', ':'], " ")])?, self.heaps());
        match numbers.split_first().map(|(i, parts)| (i.to_usize(), parts)) {
            Some((Some(i), parts @ [_, ..])) if (1..=heaps.len()).contains(&i) => {
                Ok(Move::new(i - 1, heaps[i - 1].0.clone(), parts.iter().cloned()))
            }
            _ => refuse!("give a heap's number, from 1 to {}, and what you leave of it", heaps.len()),
        }
    }
}

pub(super) fn play(
    arguments: &Arguments,
    input: impl BufRead,
    out: &mut impl Write,
    monitor: &dyn Monitor,
) -> Result<()> {
    let (mut board, mut lines, mut my_turn) = (Board::new(arguments)?, input.split(b'\n'), arguments.second);
    let mut best = board.winning_move(monitor)?;
    writeln!(out, "{}\n{HELP}", board.rules())?;
    while let Some(fallback) = board.any_move() {
        writeln!(out)?;
        board
            .heaps()
            .iter()
            .zip(1..)
            .try_for_each(|((heap, game), i)| writeln!(out, "  heap {i}: {heap}{game}"))?;
        if my_turn {
            let play = best.unwrap_or(fallback);
            writeln!(out, "I play {}", show::move_text(&play))?;
            board.apply(&play)?;
        } else {
            loop {
                write!(out, "Your move: ")?;
                out.flush()?;
                let line = lines
                    .next()
                    .transpose()?
                    .map_or("quit".into(), |line| String::from_utf8_lossy(&line).trim().to_lowercase());
                monitor.check()?;
                match (&*line, &best) {
                    ("quit" | "q" | "exit", _) => return Ok(writeln!(out, "Goodbye.")?),
                    ("help" | "?" | "", _) => writeln!(out, "{HELP}")?,
                    ("hint" | "h", Some(play)) => writeln!(out, "Try {}", show::move_text(play))?,
                    ("hint" | "h", None) => {
                        writeln!(out, "This is a P-position: every move loses against perfect play.")?
                    }
                    _ => match board.read_move(&line).and_then(|play| board.apply(&play)) {
                        Ok(()) => break,
                        Err(cause) => writeln!(out, "That is no legal move: {cause}.")?,
                    },
                }
            }
        }
        (my_turn, best) = (!my_turn, board.winning_move(monitor)?);
    }
    Ok(writeln!(
        out,
        "\nThere is no move left. {}",
        if my_turn == arguments.misere { "I win." } else { "You win!" }
    )?)
}
