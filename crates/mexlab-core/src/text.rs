//! Text that is safe to print, whatever a user has put into it.

/// `text` with the control characters escaped that a terminal would act on, or that would turn it round.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for symbol in text.chars() {
        let is_control =
            symbol.is_control() || matches!(symbol, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if is_control && !"\n\t".contains(symbol) {
            shown.extend(symbol.escape_default())
        } else {
            shown.push(symbol)
        }
    }
    shown
}

/// A printable `message`, with each long word cut short, and its middle too if need be. It may echo any input.
pub fn brief(message: &str) -> String {
    fn cut(text: &str, most: usize) -> String {
        let starts = || text.char_indices().map(|(at, _)| at);
        match (starts().nth(most), starts().nth(most / 2), starts().nth_back(most / 2)) {
            (Some(_), Some(head), Some(tail)) => format!("{}…{}", &text[..head], &text[tail..]),
            _ => text.into(),
        }
    }
    printable(&cut(message, 1200).split(' ').map(|word| cut(word, 300)).collect::<Vec<_>>().join(" "))
}
