// A heap, and the most that may be taken from it. Taking k allows the next player 2k.
fn moves(n, limit) {
    for k in 1..=min(n, limit) { to(n - k, 2 * k); }
}
