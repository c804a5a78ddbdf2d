// Turn any run of consecutive coins, of which the last goes from heads to tails.
// n is the place of a lone head, from 1, and 0 is a row of tails.
fn moves(n) {
    if n > 0 { to(0); }
    let heads = [];
    for k in 1..=n - 1 {
        heads.push(n - k);
        split(heads);
    }
}
