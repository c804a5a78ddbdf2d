//! Shares work between taps of equal index that lie at a recurring gap.
//!
//! If many such pairs lie 3 apart, a layer of planes that holds `plane[n - 3] | plane[n]` serves each
//! pair with one load. Layers are chosen greedily, and can be made of earlier layers.

use rustc_hash::FxHashMap;

/// The largest gap that a layer spans.
pub(super) const MAX_GAP: usize = 1024;
/// A layer costs two loads and a store a vector, and cache. It must save more loads than this.
const LEAST_SAVING: usize = 10;
/// How many of the following loads each one is tried with.
const NEIGHBOURS: usize = 8;

/// A read of one layer, on behalf of taps of one index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Load {
    pub(super) index: u8,
    pub(super) offset: usize,
    pub(super) layer: usize,
}

/// `earlier[n - gap] | later[n]`. Layer 0 is the planes themselves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Layer {
    pub(super) earlier: usize,
    pub(super) later: usize,
    pub(super) gap: usize,
}

/// The sorted `loads`, with each pair that `layer` serves replaced by one load of layer `number`.
fn merge(loads: &[Load], layer: Layer, number: usize) -> Vec<Load> {
    let (mut merged, mut used) = (Vec::new(), vec![false; loads.len()]);
    for (i, &load) in loads.iter().enumerate() {
        if used[i] {
            continue;
        }
        let partner = Load { offset: load.offset + layer.gap, layer: layer.later, ..load };
        merged.push(match loads.binary_search(&partner) {
            Ok(j) if load.layer == layer.earlier && !std::mem::replace(&mut used[j], true) => {
                Load { layer: number, ..partner }
            }
            _ => load,
        });
    }
    merged.sort_unstable();
    merged
}

/// Adds up to `most` layers, numbered from 1, and rewrites `loads` to use them.
pub(super) fn add_layers(loads: &mut Vec<Load>, most: usize) -> Vec<Layer> {
    loads.sort_unstable();
    let mut layers = Vec::new();
    while layers.len() < most {
        let mut counts = FxHashMap::<Layer, usize>::default();
        for (i, load) in loads.iter().enumerate() {
            let near = |other: &&Load| other.index == load.index && other.offset <= load.offset + MAX_GAP;
            for other in loads[i + 1..].iter().take(NEIGHBOURS).take_while(near) {
                *counts
                    .entry(Layer { earlier: load.layer, later: other.layer, gap: other.offset - load.offset })
                    .or_default() += 1;
            }
        }
        let Some((_, layer)) = counts.into_iter().map(|(layer, count)| (count, layer)).max() else { break };
        let merged = merge(loads, layer, layers.len() + 1);
        if loads.len() - merged.len() <= LEAST_SAVING {
            break;
        }
        layers.push(layer);
        *loads = merged;
    }
    layers
}
