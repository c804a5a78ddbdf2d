// Take the two ends of an edge.
fn board(graph) {
    for v in 0..graph.len() {
        for w in graph[v] { if v < w { place([v, w]); } }
    }
}
