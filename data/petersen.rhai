// Node Kayles on the generalised Petersen graph P(n, 2).
fn board(n) {
    for i in 0..=n - 1 {
        place([i], [(i + 1) % n, (i - 1) % n, n + i]);
        place([n + i], [n + (i + 2) % n, n + (i - 2) % n, i]);
    }
}
