//! A board: its cells and its moves.

use std::collections::{BTreeMap, BTreeSet};

use mexlab_core::{Result, bad_input};
use smallvec::SmallVec;

use crate::bits::Bits;

/// The most cells of a board.
pub const MAX_CELLS: usize = 256;

/// The name of a cell: one integer or several.
pub type Cell = SmallVec<[i64; 2]>;

/// A bit for each cell, by its number.
pub type Cells = [u64; MAX_CELLS / 64];

/// A move as the rules give it.
#[derive(Debug, Clone)]
pub struct Placement {
    /// What must be free. There is at least one.
    pub cells: Vec<Cell>,
    /// What it removes besides. These need not be on the board.
    pub blocked: Vec<Cell>,
}

/// A move on numbered cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Move {
    /// What must be free.
    pub needs: Cells,
    /// All that it removes.
    pub removes: Cells,
}

/// Cells with one or two coordinates, numbered row by row in the least box around them.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Frame {
    pub(crate) rows: usize,
    pub(crate) columns: usize,
}

/// The cells that some move needs, and the moves.
#[derive(Debug, Clone)]
pub struct Board {
    pub(crate) numbers: BTreeMap<Cell, usize>,
    pub(crate) moves: Vec<Move>,
    pub(crate) placements: Vec<Placement>,
    pub(crate) frame: Option<Frame>,
}

/// The row and the column of `cell`, if it has no more, and is not too far out for sums.
pub(crate) fn in_plane(cell: &[i64]) -> Option<[i64; 2]> {
    let place = match *cell {
        [column] => [0, column],
        [row, column] => [row, column],
        _ => return None,
    };
    place.iter().all(|x| x.unsigned_abs() < 1 << 40).then_some(place)
}

/// The frame of `cells` and their numbers in it, if it is small enough.
fn framed(cells: &BTreeSet<&Cell>) -> Option<(Frame, Vec<usize>)> {
    let places: Vec<_> = cells.iter().map(|cell| in_plane(cell)).collect::<Option<_>>()?;
    let [top, left] = [0, 1].map(|axis| places.iter().map(|place| place[axis]).min().unwrap_or(0));
    let places: Vec<_> =
        places.iter().map(|[row, column]| [row - top, column - left].map(|x| x as usize)).collect();
    let [rows, columns] = [0, 1].map(|axis| places.iter().map(|place| place[axis] + 1).max().unwrap_or(1));
    (rows.saturating_mul(columns) <= MAX_CELLS).then(|| {
        (Frame { rows, columns }, places.iter().map(|[row, column]| row * columns + column).collect())
    })
}

impl Move {
    /// What is free after it, if it can be made where these cells are `free`.
    pub fn after(&self, free: Cells) -> Option<Cells> {
        (Bits(self.needs) - Bits(free)).is_empty().then(|| (Bits(free) - Bits(self.removes)).0)
    }
}

impl Board {
    /// The board that these `placements` make.
    pub fn new(placements: Vec<Placement>) -> Result<Self> {
        let cells: BTreeSet<_> = placements.iter().flat_map(|placement| &placement.cells).collect();
        if placements.iter().any(|placement| placement.cells.is_empty()) {
            bad_input!("a move needs no cell, and so allows endless play");
        }
        if cells.len() > MAX_CELLS {
            bad_input!("a board has at most {MAX_CELLS} cells, and this one has {}", cells.len());
        }
        let mut all =
            placements.iter().flat_map(|placement| placement.cells.iter().chain(&placement.blocked));
        if all.any(|cell| cells.first().is_some_and(|first| first.len() != cell.len())) {
            bad_input!("some cells have more numbers than others; one cell is written as in place([[i, j]])");
        }
        let (frame, numbers) = framed(&cells).unzip();
        let numbers = numbers.unwrap_or_else(|| (0..cells.len()).collect());
        let mut board = Self {
            numbers: cells.into_iter().cloned().zip(numbers).collect(),
            moves: Vec::new(),
            placements,
            frame,
        };
        board.moves = board.placements.iter().map(|placement| board.numbered(placement)).collect();
        board.moves.sort_unstable();
        board.moves.dedup();
        Ok(board)
    }

    fn numbered(&self, Placement { cells, blocked }: &Placement) -> Move {
        let set = |cells: &[Cell]| Bits::of(cells.iter().filter_map(|cell| self.numbers.get(cell).copied()));
        let needs = set(cells);
        Move { needs: needs.0, removes: (needs | set(blocked)).0 }
    }

    /// All its cells.
    pub fn cells(&self) -> Cells {
        Bits::of(self.numbers.values().copied()).0
    }

    /// Each once.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The names of these `cells`, ascending.
    pub fn names(&self, cells: Cells) -> Vec<&[i64]> {
        self.numbers
            .iter()
            .filter(|&(_, &number)| cells[number / 64] >> (number % 64) & 1 == 1)
            .map(|(name, _)| &name[..])
            .collect()
    }

    /// If its cells have two coordinates, a picture of it with these `free` ones, and with the cells of `play` marked.
    pub fn picture(&self, free: Cells, play: Option<&Move>) -> Option<Vec<String>> {
        let Frame { rows, columns } =
            self.frame.filter(|_| self.numbers.keys().any(|cell| cell.len() == 2))?;
        let layers = [
            (play.map(|play| play.needs), '#'),
            (play.map(|play| (Bits(play.removes) & Bits(free)).0), 'x'),
            (Some(free), '.'),
            (Some(self.cells()), 'o'),
        ];
        let mark = |cell: usize| {
            layers
                .iter()
                .find(|(cells, _)| cells.is_some_and(|cells| cells[cell / 64] >> (cell % 64) & 1 == 1))
                .map_or(' ', |&(_, mark)| mark)
        };
        let line =
            |row| String::from_iter((0..columns).flat_map(|column| [mark(row * columns + column), ' ']));
        Some((0..rows).map(|row| line(row).trim_end().into()).collect())
    }

    /// One more than the greatest number of a cell.
    pub(crate) fn span(&self) -> usize {
        self.frame.map_or(self.numbers.len(), |frame| frame.rows * frame.columns)
    }
}

/// For each cell, those that one of the `moves` ties to it: it needs one of the two, and removes the other.
pub(crate) fn ties<const W: usize>(moves: impl Iterator<Item = [Bits<W>; 2]>, span: usize) -> Vec<Bits<W>> {
    let mut ties = vec![Bits::NONE; span];
    for [needs, removes] in moves {
        needs.members().for_each(|cell| ties[cell] = ties[cell] | removes);
        removes.members().for_each(|cell| ties[cell] = ties[cell] | needs);
    }
    ties
}
