// Take any amount but the one that was taken last.
fn moves(n, last) {
    for k in 1..=n {
        if k != last { to(n - k, k); }
    }
}
