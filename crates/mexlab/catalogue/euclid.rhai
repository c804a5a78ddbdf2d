// Take a multiple of the smaller heap from the larger, leaving some.
fn moves(a, b) {
    if a > 0 && b > 0 {
        for k in 1..=(a - 1) / b { to(a - k * b, b); }
        for k in 1..=(b - 1) / a { to(a, b - k * a); }
    }
}
