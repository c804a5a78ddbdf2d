// Take a divisor of the heap that is smaller than the heap.
fn moves(n) {
    for d in divisors(n) {
        if d < n { to(n - d); }
    }
}
