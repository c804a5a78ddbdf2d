// Take from one heap, or k from one and R times k from the other.
const R = 2;

fn moves(a, b) {
    for k in 1..=a { to(a - k, b); }
    for k in 1..=b { to(a, b - k); }
    for k in 1..=min(a, b / R) { to(a - k, b - R * k); }
    for k in 1..=min(a / R, b) { to(a - R * k, b - k); }
}
