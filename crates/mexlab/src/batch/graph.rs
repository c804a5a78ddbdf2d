//! A plan as a graph: which jobs wait for which, and which must stay together.

use std::collections::HashMap;

use mexlab_core::Error;

use super::step::Step;
use crate::show::join;

/// Gives each job a wave after those of the jobs whose files it reads. A cycle is refused, at the place of one of its jobs.
pub(super) fn order(steps: &mut [Step]) -> Result<(), (usize, Error)> {
    let mut readers = vec![Vec::new(); steps.len()];
    let mut waits: Vec<_> = steps.iter().map(|step| step.writers().count()).collect();
    for place in 0..steps.len() {
        steps[place].writers().for_each(|writer| readers[writer].push(place));
        steps[place].awaited_outputs =
            steps[place].writers().map(|writer| steps[writer].output.clone()).collect();
    }
    let mut ready: Vec<_> = (0..steps.len()).filter(|&place| waits[place] == 0).collect();
    while let Some(writer) = ready.pop() {
        for &reader in &readers[writer] {
            steps[reader].wave = steps[reader].wave.max(steps[writer].wave + 1);
            waits[reader] -= 1;
            ready.extend((waits[reader] == 0).then_some(reader));
        }
    }
    let Some(stuck) = waits.iter().position(|&waits| waits > 0) else { return Ok(()) };
    // Each job that is stuck waits for another, so following them long enough ends in a cycle.
    let next = |&place: &usize| steps[place].writers().find(|&writer| waits[writer] > 0);
    let first = std::iter::successors(Some(stuck), next).nth(steps.len()).unwrap_or(stuck);
    let others = std::iter::successors(Some(first), next).skip(1).take_while(|&place| place != first);
    let cycle = [first].into_iter().chain(others).chain([first]).map(|place| &steps[place].output);
    Err((first, Error::Input(format!("the jobs wait for each other in a cycle: {}", join(cycle, " needs ")))))
}

/// The `places` of some jobs, in groups of those that share a checkpoint, or with `waits` also of those that wait for each other.
pub(super) fn groups(steps: &[Step], places: &[usize], waits: bool) -> Vec<Vec<usize>> {
    // Each job leads to an earlier one of its group, or is its first.
    let mut earlier: HashMap<_, _> = places.iter().map(|&place| (place, place)).collect();
    let first = |earlier: &HashMap<usize, usize>, place| {
        std::iter::successors(Some(place), |place| {
            earlier.get(place).copied().filter(|earlier| earlier != place)
        })
        .last()
    };
    let mut by_checkpoint = HashMap::new();
    for &place in places {
        let sharer =
            steps[place].checkpoint.as_ref().map(|folder| *by_checkpoint.entry(folder).or_insert(place));
        for other in steps[place].writers().filter(|_| waits).chain(sharer) {
            let firsts = [place, other].map(|place| first(&earlier, place).unwrap_or(place));
            for joined in [place, other, firsts[0], firsts[1]] {
                earlier.insert(joined, firsts[0].min(firsts[1]));
            }
        }
    }
    let mut groups = std::collections::BTreeMap::<_, Vec<_>>::new();
    places.iter().for_each(|&place| groups.entry(first(&earlier, place)).or_default().push(place));
    groups.into_values().collect()
}
