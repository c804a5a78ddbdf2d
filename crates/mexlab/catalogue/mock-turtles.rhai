// Turn up to three coins, of which the last goes from heads to tails.
// n is the place of a lone head, from 1, and 0 is a row of tails.
fn moves(n) {
    if n > 0 { to(0); }
    for a in 1..=n - 1 {
        to(a);
        for b in 1..=a - 1 { split(a, b); }
    }
}
