//! Sums as they are typed: `kayles:11,3 wythoff:(3,5)`.

use mexlab_core::notation::{items, without_brackets};
use mexlab_core::{Result, Unmonitored, bad_input, heap_label};
use mexlab_heap::Term;
use mexlab_script::Shape;
use num_bigint::BigUint;

use super::number;
use crate::games::{Game, Games, is_inline};
use crate::shapes::Written;

/// One heap of a sum.
#[derive(Clone)]
pub(crate) struct Summand {
    pub(crate) game: Game,
    pub(crate) heap: Vec<BigUint>,
    /// In the place of that, in a game on lists, boards or graphs.
    pub(crate) written: Option<Written>,
}

impl Summand {
    pub(crate) fn term(&self) -> Term {
        Term { game: self.game.rules.clone(), heap: self.heap.clone() }
    }
}

/// The pieces of `arguments` between the spaces that stand outside brackets. Inline rules are one piece, and so is
/// the path of a rule file.
fn pieces(arguments: &[String]) -> Vec<String> {
    let has_rules = |argument: &String| {
        // The characters of graph6 include brackets.
        let has_graph = argument
            .rsplit_once(':')
            .is_some_and(|(_, text)| text.bytes().all(|byte| byte >= b'?') && !argument.contains(' '));
        has_graph || is_inline(argument) || argument.contains(".rhai") && argument.matches(':').count() == 1
    };
    let split = |run: &[String]| {
        let mut depth = 0;
        let is_gap = |c| {
            depth += i32::from("{([".contains(c)) - i32::from("})]".contains(c));
            c == ' ' && depth == 0 && !has_rules(&run[0])
        };
        run.join(" ")
            .split(is_gap)
            .filter(|piece| !["", "+"].contains(piece))
            .map(Into::into)
            .collect::<Vec<_>>()
    };
    arguments.chunk_by(|a, b| !has_rules(a) && !has_rules(b)).flat_map(split).collect()
}

/// The heaps of `game` in `text`. Where a heap is several numbers, each is in brackets, unless there is just one.
fn heaps(text: &str, game: &Game) -> Result<Vec<Vec<BigUint>>> {
    let numbers = |text: &str| number::heaps(&[text.into()]);
    if game.rules.coordinates().len() == 1 {
        return Ok(numbers(text)?.into_iter().map(|size| vec![size]).collect());
    }
    let groups = items(&text.replace(")(", "),("))?;
    if groups.iter().any(|group| without_brackets(group) == group) {
        return Ok(vec![game.position(numbers(text)?)?]);
    }
    groups.iter().map(|group| game.position(numbers(group)?)).collect()
}

/// The lists, the members of a family or the graph in `text`. Square brackets make a list.
fn positions(text: &str, game: &Game, shape: Shape) -> Result<Vec<Written>> {
    let members = |text: &str| {
        let member = |heap| Term { game: game.rules.clone(), heap }.words().map(Written::Numbers);
        heaps(text, game)?.into_iter().map(member).collect()
    };
    match shape {
        Shape::Graph => Ok(vec![Written::graph(text)?]),
        _ if shape.is_list() && text.starts_with('[') => Written::lists(text).collect(),
        Shape::List => bad_input!("{}", game.shape_in_words()),
        _ => members(text),
    }
}

/// The heaps of `GAME:HEAP,HEAP ...`. A heap without a game belongs to the game before it, or to `game`.
pub(crate) fn read(arguments: &[String], mut game: Option<Game>, games: &Games) -> Result<Vec<Summand>> {
    let mut sum: Vec<Summand> = Vec::new();
    for piece in pieces(arguments) {
        // A graph in sparse6 starts with a colon of its own.
        let sparse = piece.rfind("::").map(|colon| (&piece[..colon], &piece[colon + 1..]));
        let text = match sparse
            .filter(|(_, graph)| graph.bytes().skip(1).all(|byte| byte >= b'?'))
            .or(piece.rsplit_once(':'))
        {
            Some((_, "")) => bad_input!("'{piece}' has no heap; write it like kayles:11"),
            Some((name, text)) => {
                let mut named = games.read(name)?;
                // Heaps of one game share its rules, and so its table.
                if let Some(earlier) =
                    sum.iter().find(|earlier| earlier.game.code == named.code && games.given(name).is_none())
                {
                    named.rules = earlier.game.rules.clone();
                    named.shaped.clone_from(&earlier.game.shaped);
                }
                game = Some(named);
                text
            }
            None => &piece,
        };
        let Some(game) = &game else {
            bad_input!(
                "'{piece}' is not GAME:HEAP; write it like kayles:11, and put a set such as 'sub{{1,3}}:9' in quotes"
            )
        };
        let summand = |heap, written| Summand { game: game.clone(), heap, written };
        match &game.shaped {
            Some(shaped) => sum.extend(
                positions(text, game, shaped.shape())?
                    .into_iter()
                    .map(|written| summand(Vec::new(), Some(written))),
            ),
            None => sum.extend(heaps(text, game)?.into_iter().map(|heap| summand(heap, None))),
        }
    }
    for summand in sum.iter().filter(|summand| summand.game.rules.has_illegal()) {
        if let Ok(heap) = summand.term().words()
            && !summand.game.rules.is_legal(&heap, &Unmonitored)?
        {
            bad_input!(
                "{} is illegal in {}: legal_position does not allow it",
                heap_label(&heap),
                summand.game.name
            );
        }
    }
    if sum.is_empty() {
        bad_input!("give at least one heap, as in kayles:11");
    }
    Ok(sum)
}
