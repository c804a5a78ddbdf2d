//! What rules give where a position is a list, a board or a graph.

use mexlab_core::{Monitor, Result, bad_input};
use rhai::{Array, Dynamic};

use crate::interpreter::{integers, to_array};
use crate::rules::Rules;
use crate::run::Placed;
use crate::shape::MAX_LIST;

impl Rules {
    /// Visits each option of `list`: for each of its parts, the length and then the items.
    pub fn list_options(
        &self,
        list: &[u64],
        monitor: &dyn Monitor,
        visit: &mut dyn FnMut(&[u64]),
    ) -> Result<()> {
        self.run_moves(bytemuck::cast_slice(list), monitor, visit)
    }

    /// What `legal_position` says of `list`.
    pub fn is_legal_list(&self, list: &[u64], monitor: &dyn Monitor) -> Result<bool> {
        self.exists(bytemuck::cast_slice(list), monitor)
    }

    /// The list that `start` gives for these `numbers`.
    pub fn first_list(&self, numbers: &[u64], monitor: &dyn Monitor) -> Result<Vec<u64>> {
        let visit = &mut |_: &[u64]| ();
        let mut run = self.start(self.position(numbers)?, monitor, visit);
        run.has_lists = false;
        let list = integers(&self.interpreter()?.run("start", &mut run)?)
            .map_err(|cause| run.failure(0, format!("in the result of start, {cause}")))?;
        if list.len() > MAX_LIST || list.iter().any(|&item| item < 0) {
            return Err(
                run.failure(0, format!("start must give at most {MAX_LIST} numbers, none of them negative"))
            );
        }
        Ok(bytemuck::cast_vec(list))
    }

    fn placements(
        &self,
        heap: &[i64],
        arguments: Vec<Dynamic>,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Placed>> {
        let visit = &mut |_: &[u64]| ();
        let mut run = self.start(heap, monitor, visit);
        let result = self.interpreter()?.call("board", arguments, &mut run)?;
        if result.is_array() && run.placed.is_empty() {
            bad_input!("{}: moves are given by place(cells), and not as the result of board", run.name);
        }
        Ok(run.placed)
    }

    /// The moves on the board for these `numbers`.
    pub fn board(&self, numbers: &[u64], monitor: &dyn Monitor) -> Result<Vec<Placed>> {
        let heap = self.position(numbers)?;
        self.placements(heap, heap.iter().copied().map(Dynamic::from).collect(), monitor)
    }

    /// The moves on the graph in which each vertex has these `neighbours`.
    pub fn graph_board(&self, neighbours: &[Vec<u64>], monitor: &dyn Monitor) -> Result<Vec<Placed>> {
        let graph: Array = neighbours.iter().map(|list| to_array(bytemuck::cast_slice(list))).collect();
        self.placements(&[], vec![graph.into()], monitor)
    }
}
