// Take a number of tokens that is coprime to the heap.
fn moves(n) {
    for k in 1..=n {
        if gcd(k, n) == 1 { to(n - k); }
    }
}
