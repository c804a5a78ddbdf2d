// Four heaps: take from one of them, or from two.
fn moves(a, b, c, d) {
    for k in 1..=a { to(a - k, b, c, d); }
    for k in 1..=b { to(a, b - k, c, d); }
    for k in 1..=c { to(a, b, c - k, d); }
    for k in 1..=d { to(a, b, c, d - k); }
    for j in 1..=a {
        for k in 1..=b { to(a - j, b - k, c, d); }
        for k in 1..=c { to(a - j, b, c - k, d); }
        for k in 1..=d { to(a - j, b, c, d - k); }
    }
    for j in 1..=b {
        for k in 1..=c { to(a, b - j, c - k, d); }
        for k in 1..=d { to(a, b - j, c, d - k); }
    }
    for j in 1..=c {
        for k in 1..=d { to(a, b, c - j, d - k); }
    }
}
