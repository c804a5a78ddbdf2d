//! The P-positions of a vector subtraction game, without a table.
//!
//! It goes through the positions in lexicographic order, with a bit for each in the row in hand: those that differ only in
//! their last coordinate. A position that nothing has marked is a P-position, and marks those that can move to it.
//! Where these fill a line to the edge of the table, one flag stands for all. The flags of a row's positions are consecutive.

use std::collections::VecDeque;

use mexlab_core::{Line, Monitor, Play, Ray, Rays, Result};

use crate::shape::Shape;

/// The words of a row that take the flags at once. Many rows end early.
const BLOCK: usize = 64;
/// The P-positions that are handed on at once, and about the operations after which fewer are.
const BATCH: usize = 1 << 11;
const MAX_WORK: usize = 1 << 22;

/// Where the positions lie that a ray's further moves lead from.
enum Reach {
    Nowhere,
    /// In the same row. For each residue of the step, one more than the last row in which it has been marked.
    Along(Vec<usize>),
    /// With a flag for each line, and the number of the line through the start of the row.
    Across {
        line: Line,
        flags: Vec<u64>,
        first: usize,
    },
}

struct Track {
    start: Vec<u64>,
    /// The places that `start` spans.
    distance: usize,
    reach: Reach,
    /// The places in later rows from which `start` leads to a P-position, ascending.
    waiting: VecDeque<usize>,
}

/// The row in hand.
struct Row {
    /// The place of its first position.
    first: usize,
    /// A bit for each position that has a move to a P-position. So have all from `end` on.
    wins: Vec<u64>,
    end: usize,
}

pub(crate) struct Sweep {
    shape: Shape,
    play: Play,
    tracks: Vec<Track>,
    takes: Vec<u64>,
    /// The same as bits, after a word of zeros, if they are so many that whole words mark sooner.
    dense_takes: Option<Vec<u64>>,
}

#[inline]
fn set(bits: &mut [u64], place: usize) {
    bits[place / 64] |= 1 << (place % 64);
}

/// Adds to `words` the `bits` from the one numbered `first` on, which have a word to spare.
#[inline]
fn add_bits(words: &mut [u64], bits: &[u64], first: usize) {
    let (bits, shift) = (&bits[first / 64..=first / 64 + words.len()], first % 64);
    for (word, (low, high)) in words.iter_mut().zip(bits.iter().zip(&bits[1..])) {
        *word |= low >> shift | high << 1 << (63 - shift);
    }
}

/// The lines of `ray` through several rows of a table with these `sides`, if it has any.
fn lines(ray: &Ray, sides: &[u64]) -> Option<Line> {
    let step: Vec<_> = ray.step.iter().map(|&x| x as i64).collect();
    step[..step.len() - 1].iter().any(|&x| x > 0).then(|| Line::new(&step, sides))?
}

impl Track {
    /// None for a ray that allows no move in the table.
    fn new(ray: Ray, shape: &Shape) -> Option<Self> {
        let distance = shape.place(&ray.start)?;
        let reach = match shape.place(&ray.step) {
            None | Some(0) => Reach::Nowhere,
            Some(step) if step < shape.row() => Reach::Along(vec![0; step]),
            Some(_) => {
                let line = lines(&ray, &shape.sides).expect("`memory_needed` has counted them");
                Reach::Across { flags: vec![0; line.count / 64 + 3], line, first: 0 }
            }
        };
        Some(Self { start: ray.start, distance, reach, waiting: VecDeque::new() })
    }

    /// Marks the position at `x` in the row, and all that lie beyond it along the ray.
    #[inline]
    fn mark(&mut self, row: &mut Row, x: usize) {
        set(&mut row.wins, x);
        match &mut self.reach {
            Reach::Nowhere => {}
            Reach::Along(residues) if residues.len() == 1 => row.end = row.end.min(x),
            Reach::Along(residues) => {
                let step = residues.len();
                if std::mem::replace(&mut residues[x % step], row.first + 1) != row.first + 1 {
                    (x..row.end).step_by(step).for_each(|x| set(&mut row.wins, x));
                }
            }
            Reach::Across { flags, first, .. } => set(flags, *first + x),
        }
    }
}

impl Sweep {
    /// The bytes that it takes, besides the P-positions that wait.
    pub(crate) fn memory_needed(moves: &Rays, shape: &Shape) -> f64 {
        let bytes = |ray: &Ray| match shape.place(&ray.step) {
            Some(step) if step >= shape.row() => {
                lines(ray, &shape.sides).map_or(f64::INFINITY, |line| line.count as f64 / 8.0)
            }
            step => 8.0 * step.unwrap_or(0) as f64,
        };
        shape.row() as f64 / 4.0 + 8.0 * moves.takes.len() as f64 + moves.rays.iter().map(bytes).sum::<f64>()
    }

    pub(crate) fn new(Rays { rays, mut takes }: Rays, shape: Shape, play: Play) -> Self {
        let words = shape.row().div_ceil(64);
        takes.retain(|&take| take < shape.row() as u64);
        let dense_takes = (takes.len() > words / 2).then(|| {
            let mut bits = vec![0; words + 2];
            takes.iter().for_each(|&take| set(&mut bits, 64 + take as usize));
            bits
        });
        Self {
            tracks: rays.into_iter().filter_map(|ray| Track::new(ray, &shape)).collect(),
            shape,
            play,
            takes,
            dense_takes,
        }
    }

    fn has_move(&self, position: &[u64]) -> bool {
        self.takes.first().is_some_and(|first| Some(first) <= position.last())
            || self.tracks.iter().any(|track| track.start.iter().zip(position).all(|(take, x)| take <= x))
    }

    /// `position` is the first of the row.
    fn begin(&mut self, row: &mut Row, position: &[u64]) {
        row.wins.fill(0);
        row.end = self.shape.row();
        for track in &mut self.tracks {
            if let Reach::Across { line, first, .. } = &mut track.reach {
                *first = line.number(position);
            }
            while let Some(place) = track.waiting.pop_front_if(|place| *place < row.first + self.shape.row())
            {
                track.mark(row, place - row.first);
            }
        }
    }

    /// Marks all that can move to the P-position at `x` in the row, which is `position`. Gives about the work that this took.
    #[inline]
    fn mark_from(&mut self, row: &mut Row, x: usize, position: &[u64]) -> usize {
        let Self { shape, tracks, takes, .. } = self;
        for track in tracks.iter_mut() {
            if track.start.iter().zip(position).zip(&shape.sides).any(|((take, x), side)| x + take >= *side) {
                continue;
            } else if track.distance < shape.row() {
                track.mark(row, x + track.distance);
            } else {
                track.waiting.push_back(row.first + x + track.distance);
            }
        }
        match &self.dense_takes {
            Some(bits) => add_bits(&mut row.wins[x / 64..], bits, 64 - x % 64),
            None => {
                let marked = takes.iter().map(|&take| x + take as usize).take_while(|&x| x < row.end);
                marked.for_each(|x| set(&mut row.wins, x));
            }
        }
        tracks.len() + takes.len().min(row.wins.len())
    }

    /// Hands the places of the P-positions to `sink` in order, each batch with the place before which all are then known.
    pub(crate) fn run(
        mut self,
        monitor: &dyn Monitor,
        mut sink: impl FnMut(&[usize], usize) -> Result<()>,
    ) -> Result<()> {
        let (length, all) = (self.shape.row(), self.shape.heaps());
        let mut row = Row { first: 0, wins: vec![0; length.div_ceil(64)], end: length };
        let mut position = self.shape.heap(0);
        let last = position.len() - 1;
        let (mut found, mut work) = (Vec::new(), 0);
        let mut hand_on = |found: &mut Vec<usize>, work: &mut usize, end: usize| {
            monitor.check()?;
            monitor.progress(end as u64, all as u64);
            *work = 0;
            sink(found, end).map(|()| found.clear())
        };
        for first in (0..all).step_by(length) {
            row.first = first;
            self.begin(&mut row, &position);
            work += self.tracks.len() + row.wins.len() / 8;
            for word in 0..row.wins.len() {
                if work > MAX_WORK {
                    hand_on(&mut found, &mut work, first + 64 * word)?;
                }
                if 64 * word >= row.end {
                    break;
                } else if word % BLOCK == 0 {
                    work += self.add_flags(&mut row, word);
                }
                while let x = 64 * word + row.wins[word].trailing_ones() as usize
                    && x < row.end.min(64 * word + 64)
                {
                    set(&mut row.wins, x);
                    position[last] = x as u64;
                    if self.play == Play::Normal || self.has_move(&position) {
                        found.push(first + x);
                        work += self.mark_from(&mut row, x, &position);
                    }
                    if found.len() >= BATCH || work > MAX_WORK {
                        hand_on(&mut found, &mut work, first + x + 1)?;
                    }
                }
            }
            position[last] = length as u64 - 1;
            self.shape.advance(&mut position);
        }
        hand_on(&mut found, &mut work, all)
    }

    /// Marks a block of the row from its `word` on, where the lines have flags. Gives about the work that this took.
    #[inline]
    fn add_flags(&self, row: &mut Row, word: usize) -> usize {
        let block = &mut row.wins[word..row.end.div_ceil(64).min(word + BLOCK)];
        for track in &self.tracks {
            if let Reach::Across { flags, first, .. } = &track.reach {
                add_bits(block, flags, first + 64 * word);
            }
        }
        (1 + self.tracks.len()) * block.len()
    }
}
