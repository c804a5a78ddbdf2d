//! The outcomes of a table's heaps, without their values.

use std::sync::Arc;

use mexlab_core::{HeapGame, Measure, Monitor, Play, Rays, Result};

use crate::grid::{BLOCK, FIXED_MEMORY, Grid, Setup};
use crate::shape::Shape;
use crate::sweep::Sweep;

enum Method {
    Sweep(Sweep),
    Table(Box<Grid>),
}

/// Each is 0 for P, 1 for N, or [`ILLEGAL`](mexlab_core::ILLEGAL). The game's rules fail just where they would in a table of values.
pub struct Outcomes {
    method: Method,
    heaps: usize,
}

impl Outcomes {
    /// The bytes that they are expected to take, if they can be swept: that needs no table, and about a hundredth of its time.
    pub fn sweep_memory(game: &dyn HeapGame, last: &[u64]) -> Option<f64> {
        Self::rays(game, last).map(|(_, bytes)| bytes)
    }

    /// The rays of a sweep, and its bytes, unless a table takes fewer.
    fn rays(game: &dyn HeapGame, last: &[u64]) -> Option<(Rays, f64)> {
        let (shape, rays) = (Shape::up_to(last).ok()?, game.rays(last)?);
        let bytes = FIXED_MEMORY + Sweep::memory_needed(&rays, &shape);
        (bytes < 1e6 + Grid::memory_needed(shape.heaps() as f64)).then_some((rays, bytes))
    }

    /// Those up to the heap `last`, of a game that never splits.
    pub fn new(game: &Arc<dyn HeapGame>, last: &[u64], play: Play, monitor: &dyn Monitor) -> Result<Self> {
        let shape = Shape::up_to(last)?;
        let heaps = shape.heaps();
        let method = match Self::rays(&**game, last) {
            Some((rays, bytes)) => {
                monitor.require_memory(bytes, &format!("the outcomes of {heaps} positions"), "")?;
                Method::Sweep(Sweep::new(rays, shape, play))
            }
            None => {
                let setup = Setup { play, measure: Measure::Outcome, naive: false };
                Method::Table(Grid::new(game, shape, setup, [].into_iter(), monitor)?.into())
            }
        };
        Ok(Self { method, heaps })
    }

    /// Hands the places of the P-positions to `sink`, in order.
    pub fn p_positions(
        self,
        monitor: &dyn Monitor,
        mut sink: impl FnMut(&[usize]) -> Result<()> + Send,
    ) -> Result<()> {
        match self.method {
            Method::Sweep(sweep) => sweep.run(monitor, |places, _| sink(places)),
            Method::Table(mut grid) => grid.stream(monitor, |start, values| {
                sink(&Vec::from_iter(
                    (start..).zip(values).filter(|&(_, &value)| value == 0).map(|(place, _)| place),
                ))
            }),
        }
    }

    /// As [`Grid::stream`].
    pub fn stream(
        self,
        monitor: &dyn Monitor,
        mut sink: impl FnMut(usize, &[u32]) -> Result<()> + Send,
    ) -> Result<()> {
        let sweep = match self.method {
            Method::Sweep(sweep) => sweep,
            Method::Table(mut grid) => return grid.stream(monitor, sink),
        };
        let (mut next, mut block) = (0, Vec::new());
        sweep.run(monitor, |places, end| {
            let mut places = places.iter().peekable();
            for start in (std::mem::replace(&mut next, end)..end).step_by(BLOCK) {
                block.clear();
                block.resize(BLOCK.min(end - start), 1);
                while let Some(place) = places.next_if(|&&place| place < start + BLOCK) {
                    block[place - start] = 0;
                }
                sink(start, &block)?;
            }
            Ok(())
        })
    }

    /// All, in lexicographic order.
    pub fn into_values(self, monitor: &dyn Monitor) -> Result<Vec<u32>> {
        if let Method::Table(grid) = self.method {
            return grid.into_values(monitor);
        }
        monitor.draw_memory(4.0 * self.heaps as f64, &format!("a table of {} positions", self.heaps))?;
        let mut all = vec![1; self.heaps];
        self.p_positions(monitor, |places| {
            places.iter().for_each(|&place| all[place] = 0);
            Ok(())
        })?;
        Ok(all)
    }
}
