// Take from one heap, or from both: two amounts that differ by less than R.
const R = 1;

fn moves(a, b) {
    for k in 1..=a { to(a - k, b); }
    for k in 1..=b { to(a, b - k); }
    if R >= 1 {
        for k in 1..=min(a, b) { to(a - k, b - k); }
    }
    for more in 1..=R - 1 {
        for k in 1..=min(a - more, b) { to(a - k - more, b - k); }
        for k in 1..=min(a, b - more) { to(a - k, b - k - more); }
    }
}
