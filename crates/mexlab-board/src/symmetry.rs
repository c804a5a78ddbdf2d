//! Positions that are the same game. Nothing is assumed: each symmetry is checked against the moves.

use std::collections::BTreeSet;

use crate::bits::Bits;
use crate::board::{Board, Cell, Frame, Move, in_plane, ties};

/// On a smaller board, finding symmetries takes longer than they save.
const LEAST_CELLS: usize = 13;
/// The most automorphisms that are used, and the most steps of the search for them.
const MAX_AUTOMORPHISMS: usize = 256;
const MAX_STEPS: usize = 200_000;
/// The most bits that a position takes in the search.
const MAX_SPAN: usize = 512;

/// What a move needs and what it removes, with the first cell that it needs at the origin.
type Shape = [BTreeSet<[i64; 2]>; 2];

fn anchored([needs, removes]: Shape) -> Shape {
    let [top, left] = needs.first().copied().unwrap_or_default();
    [needs, removes].map(|cells| cells.iter().map(|[row, column]| [row - top, column - left]).collect())
}

/// The shapes of the moves, if each is a move wherever the board has the cells that it needs. A position is then the same game
/// as on an endless board with those shapes, and may be shifted.
fn shapes(board: &Board) -> Option<BTreeSet<Shape>> {
    let plane = |cells: &[Cell]| cells.iter().map(|cell| in_plane(cell)).collect::<Option<BTreeSet<_>>>();
    let mut shapes = BTreeSet::new();
    for placement in &board.placements {
        let needs = plane(&placement.cells)?;
        shapes.insert(anchored([needs.clone(), &needs | &plane(&placement.blocked)?]));
    }
    let numbers: std::collections::BTreeMap<_, _> =
        board.numbers.iter().filter_map(|(cell, &number)| Some((in_plane(cell)?, number))).collect();
    let is_move = |shape: &Shape, [top, left]: [i64; 2]| {
        let [needs, removes] = shape.each_ref().map(|cells| {
            Bits::of(
                cells.iter().filter_map(|[row, column]| numbers.get(&[top + row, left + column]).copied()),
            )
        });
        (needs.count() as usize) < shape[0].len()
            || board.moves.binary_search(&Move { needs: needs.0, removes: removes.0 }).is_ok()
    };
    shapes.iter().all(|shape| numbers.keys().all(|&anchor| is_move(shape, anchor))).then_some(shapes)
}

/// Permutations of the cells that turn the moves into the moves, by backtracking on their ties.
fn automorphisms(board: &Board) -> Vec<Vec<usize>> {
    let ties = ties(board.moves.iter().map(|play| [play.needs, play.removes].map(Bits)), board.span());
    let cells = Bits(board.cells());
    // Each cell but the first of a part is tied to an earlier one, which leaves it few images.
    let (mut order, mut left) = (Vec::new(), cells);
    while let Some(cell) = order
        .iter()
        .find_map(|&earlier: &usize| (ties[earlier] & left).members().next())
        .or(left.members().next())
    {
        order.push(cell);
        left = left - Bits::of([cell]);
    }
    let mut found = Vec::new();
    let mut waiting = vec![Vec::new()];
    for _ in 0..MAX_STEPS {
        let Some(images) = waiting.pop().filter(|_| found.len() < MAX_AUTOMORPHISMS) else { break };
        let Some(&cell) = order.get(images.len()) else {
            let mut map: Vec<_> = (0..board.span()).collect();
            order.iter().zip(images).for_each(|(&cell, image)| map[cell] = image);
            let moved = |cells| Bits::of(Bits(cells).members().map(|cell| map[cell])).0;
            if board.moves.iter().all(|play| {
                board
                    .moves
                    .binary_search(&Move { needs: moved(play.needs), removes: moved(play.removes) })
                    .is_ok()
            }) {
                found.push(map);
            }
            continue;
        };
        let narrow = |open, (&earlier, &image): (&usize, &usize)| {
            if (ties[cell] & Bits::of([earlier])).is_empty() {
                open - ties[image]
            } else {
                (open & ties[image]) - Bits::of([image])
            }
        };
        let open = order.iter().zip(&images).fold(cells, narrow);
        waiting.extend(
            open.members()
                .filter(|&image| ties[image].count() == ties[cell].count())
                .map(|image| [&images[..], &[image]].concat()),
        );
    }
    found
}

/// Where the search keeps each cell, and which rearrangements leave a position the same game.
pub(crate) struct Symmetry {
    /// For the identity and then each other map, the bit to which it takes the cell of each number.
    pub(crate) maps: Vec<Vec<usize>>,
    /// Whether a shift of all bits does so too.
    pub(crate) shifts: bool,
}

impl Symmetry {
    pub(crate) fn of(board: &Board) -> Self {
        let mut maps = vec![Vec::from_iter(0..board.span())];
        if board.numbers.len() >= LEAST_CELLS {
            if let Some(symmetry) = Self::in_plane(board) {
                return symmetry;
            }
            maps.extend(automorphisms(board).into_iter().filter(|map| !map.is_sorted()));
        }
        Self { maps, shifts: false }
    }

    /// The lines of the frame lie end to end, with gaps that no move spans. A shift in the plane is then one of the bits.
    fn in_plane(board: &Board) -> Option<Self> {
        let (Frame { rows, columns }, shapes) = (board.frame?, shapes(board)?);
        let size = [rows, columns];
        let steps = [0, 1].map(|axis| {
            let reach =
                shapes.iter().flatten().flatten().map(|cell| cell[axis].unsigned_abs() as usize).max();
            let mut steps = [size[axis] + reach.unwrap_or(0); 2];
            steps[axis] = 1;
            steps
        });
        let bit = |place: [usize; 2], steps: [usize; 2]| place[0] * steps[0] + place[1] * steps[1];
        let last = size.map(|length| length - 1);
        let steps = steps
            .into_iter()
            .filter(|&steps| bit(last, steps) < MAX_SPAN)
            .min_by_key(|&steps| bit(last, steps))?;

        let turned = |[row, column]: [i64; 2], [swaps, up, left]: [bool; 3], last: [i64; 2]| {
            let place = if swaps { [column, row] } else { [row, column] };
            [0, 1].map(|axis| if [up, left][axis] { last[axis] - place[axis] } else { place[axis] })
        };
        let keeps_shapes = |&turn: &[bool; 3]| {
            let image = |cells: &BTreeSet<_>| cells.iter().map(|&cell| turned(cell, turn, [0, 0])).collect();
            shapes.iter().all(|shape| shapes.contains(&anchored(shape.each_ref().map(image))))
        };
        let map = |turn| {
            let image = |cell: usize| {
                turned([cell / columns, cell % columns].map(|x| x as i64), turn, last.map(|x| x as i64))
            };
            (0..board.span()).map(|cell| bit(image(cell).map(|x| x as usize), steps)).collect()
        };
        let turns =
            (0..if rows == columns { 8 } else { 4 }).map(|turn| [4, 2, 1].map(|flag| turn & flag != 0));
        Some(Self { maps: turns.filter(keeps_shapes).map(map).collect(), shifts: true })
    }

    /// One more than the greatest bit of a cell.
    pub(crate) fn span(&self) -> usize {
        self.maps[0].last().map_or(0, |last| last + 1)
    }
}
