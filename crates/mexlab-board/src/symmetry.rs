//! Positions that are the same game. Nothing is assumed: each symmetry is checked against the moves.

use std::collections::BTreeSet;

use crate::bits::Bits;
use crate::board::{Board, Cell, Frame, Move, in_plane};

/// On a smaller board, finding symmetries takes longer than they save.
const LEAST_CELLS: usize = 13;
/// The most automorphisms that are used, and the most steps of the search for them.
const MAX_AUTOMORPHISMS: usize = 256;
const MAX_STEPS: usize = 200_000;

/// A map of cells, as the image of each value of each byte of a set.
struct Map<const W: usize>(Vec<[Bits<W>; 256]>);

/// What a move needs and what it removes, with the first cell that it needs at the origin.
type Shape = [BTreeSet<[i64; 2]>; 2];

impl<const W: usize> Map<W> {
    fn new(span: usize, image: impl Fn(usize) -> Option<usize>) -> Self {
        let of_byte = |first: usize| {
            let mut images = [Bits::NONE; 256];
            for byte in 1..256usize {
                let cell = first + byte.trailing_zeros() as usize;
                images[byte] =
                    images[byte & (byte - 1)] | Bits::of((cell < span).then(|| image(cell)).flatten());
            }
            images
        };
        Self((0..span).step_by(8).map(of_byte).collect())
    }

    #[inline]
    fn apply(&self, cells: Bits<W>) -> Bits<W> {
        let byte = |place: usize| usize::from((cells.0[place / 8 % W] >> (place % 8 * 8)) as u8);
        self.0.iter().enumerate().fold(Bits::NONE, |image, (place, images)| image | images[byte(place)])
    }
}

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
    let ties = board.ties::<4>();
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

/// How to bring a position into a least form.
#[derive(Default)]
pub(crate) struct Symmetry<const W: usize> {
    /// Those that take the frame, or the board, to itself.
    maps: Vec<Map<W>>,
    /// Those that swap rows and columns, on the square in the frame's corner, and the cells of that.
    swaps: Option<(Vec<Map<W>>, Bits<W>)>,
    /// If positions may be shifted: the cells of each column, and for each cell the first of its row.
    columns: Vec<Bits<W>>,
    row_starts: Vec<u8>,
}

impl<const W: usize> Symmetry<W> {
    pub(crate) fn of(board: &Board) -> Self {
        if board.numbers.len() < LEAST_CELLS {
            return Self::default();
        }
        let span = board.span();
        let Some((Frame { rows, columns }, shapes)) =
            board.frame.and_then(|frame| Some((frame, shapes(board)?)))
        else {
            let others = automorphisms(board).into_iter().filter(|map| !map.is_sorted());
            return Self {
                maps: others.map(|map| Map::new(span, |cell| Some(map[cell]))).collect(),
                ..Self::default()
            };
        };
        let side = rows.min(columns);
        let maps = |swaps: bool| {
            let flips = [[false, false], [false, true], [true, false], [true, true]]
                .into_iter()
                .skip(usize::from(!swaps));
            let turned = |[row, column]: [i64; 2], flips: [bool; 2], last: [i64; 2]| {
                let place = if swaps { [column, row] } else { [row, column] };
                [0, 1].map(|axis| if flips[axis] { last[axis] - place[axis] } else { place[axis] })
            };
            let keeps_shapes = |&flips: &[bool; 2]| {
                let image = |shape: &Shape| {
                    anchored(
                        shape
                            .each_ref()
                            .map(|cells| cells.iter().map(|&cell| turned(cell, flips, [0, 0])).collect()),
                    )
                };
                shapes.iter().all(|shape| shapes.contains(&image(shape)))
            };
            let size = if swaps { [side, side] } else { [rows, columns] };
            let image = |cell: usize, flips| {
                let place = [cell / columns, cell % columns];
                let [row, column] = turned(place.map(|x| x as i64), flips, size.map(|x| x as i64 - 1));
                (place[0] < size[0] && place[1] < size[1]).then(|| row as usize * columns + column as usize)
            };
            flips.filter(keeps_shapes).map(|flips| Map::new(span, |cell| image(cell, flips))).collect()
        };
        Self {
            maps: maps(false),
            swaps: Some((maps(true), Bits::of((0..side * columns).filter(|cell| cell % columns < side)))),
            columns: (0..columns).map(|column| Bits::of((column..span).step_by(columns))).collect(),
            row_starts: (0..span).map(|cell| (cell - cell % columns) as u8).collect(),
        }
    }

    /// `cells` in the frame's corner, if they may be shifted.
    #[inline]
    fn shifted(&self, cells: Bits<W>) -> Bits<W> {
        let Some((left, first)) =
            self.columns.iter().position(|&column| !(column & cells).is_empty()).zip(cells.members().next())
        else {
            return cells;
        };
        cells.lowered(usize::from(self.row_starts[first]) + left)
    }

    /// A name that `cells` share only with positions that are the same game. It need not be a position of this board.
    #[inline]
    pub(crate) fn key(&self, cells: Bits<W>) -> Bits<W> {
        let cells = self.shifted(cells);
        let least = |key: Bits<W>, map: &Map<W>| key.min(self.shifted(map.apply(cells)));
        let key = self.maps.iter().fold(cells, least);
        match &self.swaps {
            Some((swaps, square)) if (cells - *square).is_empty() => swaps.iter().fold(key, least),
            _ => key,
        }
    }
}
