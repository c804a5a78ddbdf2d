//! A board in the tables that the search reads: its moves, its ties, and the images of its cells.

use std::array::from_fn;

use crate::bits::Bits;
use crate::board::{Board, Cells, ties};
use crate::symmetry::Symmetry;

/// The images of some cells under a few maps, which are worked on together.
pub(crate) type Images<const W: usize> = [Bits<W>; 4];

/// The options that are split together.
pub(crate) const BATCH: usize = 8;
/// The most distances between tied cells for which shifts of whole words find a part sooner than a walk over its cells.
const MAX_STEPS: usize = 6;

#[derive(Clone, Copy)]
pub(crate) struct Play<const W: usize> {
    pub(crate) needs: Bits<W>,
    pub(crate) removes: Bits<W>,
    /// The cells that are tied to those.
    pub(crate) near: Bits<W>,
}

pub(crate) struct Layout<const W: usize> {
    /// The bit for the cell of each number.
    bits: Vec<usize>,
    /// By the first cell that they need, with where those of each cell start.
    plays: Vec<Play<W>>,
    starts: Vec<usize>,
    ties: Vec<Bits<W>>,
    /// On a board of one word, if they are few: each distance between tied cells, and the lower ones of those pairs.
    steps: Option<Vec<(usize, u64)>>,
    /// The cells that allow a move on their own.
    pub(crate) playable: Bits<W>,
    /// For each few maps, those of each cell.
    images: Vec<Vec<Images<W>>>,
    shifts: bool,
}

impl<const W: usize> Layout<W> {
    pub(crate) fn new(board: &Board, symmetry: &Symmetry) -> Self {
        let (span, Symmetry { maps, shifts }) = (symmetry.span(), symmetry);
        let placed = |cells| Bits::of(Bits(cells).members().map(|cell| maps[0][cell]));
        let moves = Vec::from_iter(board.moves().iter().map(|play| [play.needs, play.removes].map(placed)));
        let ties = ties(moves.iter().copied(), span);
        let mut plays = Vec::from_iter(moves.into_iter().map(|[needs, removes]| Play {
            needs,
            removes,
            near: removes.members().fold(Bits::NONE, |near, cell| near | ties[cell]),
        }));
        plays.sort_by_key(|play| play.needs.first());
        let lower_ends =
            |step| (0..span - step).fold(0, |ends, cell| ends | (ties[cell].0[0] >> step & 1 << cell));
        let steps = (W == 1).then(|| {
            Vec::from_iter((1..span).map(|step| (step, lower_ends(step))).filter(|&(_, ends)| ends != 0))
        });
        let images = |maps: &[Vec<usize>], own: &[usize]| {
            let mut images = vec![[Bits::NONE; 4]; span];
            for (cell, &bit) in own.iter().enumerate() {
                images[bit] = from_fn(|map| Bits::of([maps[map % maps.len()][cell]]));
            }
            images
        };
        Self {
            bits: maps[0].clone(),
            starts: (0..=span).map(|cell| plays.partition_point(|play| play.needs.first() < cell)).collect(),
            steps: steps.filter(|steps| steps.len() <= MAX_STEPS),
            playable: plays
                .iter()
                .filter(|play| play.needs.count() == 1)
                .fold(Bits::NONE, |all, play| all | play.needs),
            images: maps.chunks(4).map(|few| images(few, &maps[0])).collect(),
            shifts: *shifts,
            plays,
            ties,
        }
    }

    pub(crate) fn placed(&self, cells: Cells) -> Bits<W> {
        Bits::of(Bits(cells).members().map(|cell| self.bits[cell]))
    }

    /// Among them are all that can be made on these `cells`.
    #[inline(always)]
    pub(crate) fn plays_near(&self, cells: Bits<W>) -> &[Play<W>] {
        &self.plays[self.starts[cells.first()]..self.starts[cells.end()]]
    }

    /// A part of `free`, given that each has one of the `seeds`.
    #[inline(always)]
    pub(crate) fn part(&self, free: Bits<W>, seeds: Bits<W>) -> Bits<W> {
        let mut part = Bits::of([seeds.first()]);
        let mut edge = part;
        while !edge.is_empty() & !(seeds - part).is_empty() {
            let mut around = Bits::NONE;
            for cell in edge.members() {
                around = around | self.ties[cell];
            }
            edge = (around & free) - part;
            part = part | edge;
        }
        // Once it has all seeds, it is all that is left.
        if (seeds - part).is_empty() { free } else { part }
    }

    /// The same for a batch, of which some may be empty.
    #[inline(always)]
    pub(crate) fn first_parts(&self, free: &[Bits<W>; BATCH], seeds: &[Bits<W>; BATCH]) -> [Bits<W>; BATCH] {
        let mut parts = [Bits::NONE; BATCH];
        let (1, Some(steps)) = (W, &self.steps) else {
            for lane in (0..BATCH).filter(|&lane| !seeds[lane].is_empty()) {
                parts[lane] = self.part(free[lane], seeds[lane]);
            }
            return parts;
        };
        // All lanes take the same turns, so these loops become vector instructions.
        let mut reached: [u64; BATCH] = from_fn(|lane| seeds[lane].0[0] & seeds[lane].0[0].wrapping_neg());
        loop {
            let before = reached;
            for &(step, ends) in steps {
                for lane in 0..BATCH {
                    reached[lane] |=
                        ((reached[lane] & ends) << step | reached[lane] >> step & ends) & free[lane].0[0];
                }
            }
            let mut growth = 0;
            for lane in 0..BATCH {
                reached[lane] =
                    if seeds[lane].0[0] & !reached[lane] == 0 { free[lane].0[0] } else { reached[lane] };
                growth |= reached[lane] ^ before[lane];
            }
            if growth == 0 {
                return reached.map(|word| Bits([word; W]));
            }
        }
    }

    /// How many of the cells of `to` are tied to each of `from`, in all.
    #[inline(always)]
    pub(crate) fn count_ties(&self, from: Bits<W>, to: Bits<W>) -> u32 {
        let mut count = 0;
        for cell in from.members() {
            count += (self.ties[cell] & to).count();
        }
        count
    }

    #[inline(always)]
    fn toggled(mut images: Images<W>, of_cells: &[Images<W>], cells: Bits<W>) -> Images<W> {
        for cell in cells.members() {
            images = from_fn(|map| images[map] ^ of_cells[cell][map]);
        }
        images
    }

    /// Makes `images` those of `cells`.
    #[inline(always)]
    pub(crate) fn map(&self, cells: Bits<W>, images: &mut Vec<Images<W>>) {
        images.clear();
        for of_cells in &self.images {
            images.push(Self::toggled([Bits::NONE; 4], of_cells, cells));
        }
    }

    /// A name that `part` shares only with positions that are the same game. It lies in a `whole` with these `images`.
    #[inline(always)]
    pub(crate) fn key(&self, part: Bits<W>, whole: Bits<W>, images: &[Images<W>]) -> Bits<W> {
        let is_most = 2 * part.count() > whole.count();
        let mut key = Bits([u64::MAX; W]);
        for (of_cells, &of_whole) in self.images.iter().zip(images) {
            let (start, change) = if is_most { (of_whole, whole - part) } else { ([Bits::NONE; 4], part) };
            for image in Self::toggled(start, of_cells, change) {
                key = key.least(if self.shifts { image.lowered() } else { image });
            }
        }
        key
    }
}
