// Four heaps in a ring: take from one of them, or from two neighbours.
fn moves(a, b, c, d) {
    for k in 1..=a { for j in 0..=b { to(a - k, b - j, c, d); } }
    for k in 1..=b { for j in 0..=c { to(a, b - k, c - j, d); } }
    for k in 1..=c { for j in 0..=d { to(a, b, c - k, d - j); } }
    for k in 1..=d { for j in 0..=a { to(a - j, b, c, d - k); } }
}
