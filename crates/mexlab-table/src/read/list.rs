//! Lists, as the OEIS and other programs print them. Every token is accounted for, or the file is refused.

use mexlab_core::Result;

use super::columns::{Chosen, FORMS, in_words, is_heap_name};
use super::tokens::Token::{Dots, End, Mark, Number, Quoted, Word};
use super::tokens::Tokens;

type Row = (u64, u64);

/// The heaps that a label such as `n = 0..3:` has given to the values after it.
#[derive(Default)]
struct Label {
    name: String,
    first: u64,
    last: Option<u64>,
    count: u64,
}

enum Shape {
    /// `0, 1, 2`, and the next heap.
    Values(u64),
    /// `g(0) = 0, g(1) = 1`, and the name once it is known.
    Named(Option<String>),
    /// `n = 0..3: 0 1 2 3`, or `{0: 0, 1: 1}`.
    Labelled(Option<Label>),
    /// `(0, 0), (1, 1)`
    Pairs,
    /// `{"n": 0, "grundy": 0}`, with the two keys and the first row.
    Records(Vec<String>, Option<Row>),
}

pub(super) struct List {
    tokens: Tokens,
    shape: Shape,
    /// The bracket that must end it.
    closer: Option<char>,
    /// Whether its first lines have one value each. A comma or a space may then mark thousands.
    is_column: bool,
    has_begun: bool,
}

fn is_at_label(tokens: &mut Tokens) -> Result<bool> {
    Ok(matches!(
        tokens.look::<6>()?,
        [Number(_) | Quoted(_), Mark(':'), ..]
            | [Number(_), Dots, Number(_), Mark(':'), ..]
            | [Word(_), Mark('='), Number(_) | Word(_), Mark(':'), ..]
            | [Word(_), Mark('='), Number(_), Dots, Number(_), Mark(':')]
    ) || matches!(tokens.look()?, [Word(range), Mark(':')] if mexlab_core::notation::dashed(range).is_some()))
}

/// Takes the name of a list, such as `Grundy values:` or `G(n) =`. It has no number, which might say where the list starts.
fn take_name(tokens: &mut Tokens) -> Result<()> {
    let is_name = |word: &str| word.starts_with(char::is_alphabetic);
    let ahead = tokens.look::<12>()?;
    let words = ahead.iter().take_while(|token| matches!(token, Word(word) if is_name(word))).count();
    let length = match ahead[words..] {
        _ if words == 0 => 0,
        [Mark('=' | ':'), ..] => words + 1,
        [Mark('('), Word(heap), Mark(')'), Mark('=' | ':'), ..] if is_name(heap) => words + 4,
        _ => 0,
    };
    let name = ahead[0].text();
    (0..length).try_for_each(|_| tokens.take().map(drop))?;
    if length == 2 && is_heap_name(&name) {
        return Err(tokens.refusal(format!("'{name}' names heaps, and not their values; {FORMS}")));
    }
    Ok(())
}

/// The shape of what follows, and the bracket around it all.
fn find_shape(tokens: &mut Tokens) -> Result<(Shape, Option<char>)> {
    if !is_at_label(tokens)? {
        take_name(tokens)?;
    }
    let is_labelled = is_at_label(tokens)?;
    let ahead = tokens.look::<8>()?;
    let opens = ahead.map(|token| token.closer().is_some());
    let after_pair = ahead.iter().position(|token| matches!(token, Mark(')' | ']' | '}'))).map(|close| {
        ahead[close + 1..]
            .iter()
            .find(|token| !matches!(token, Mark(',' | ';')))
            .and_then(|next| next.closer())
    });
    let records = || Shape::Records(Vec::new(), None);
    let (shape, is_enclosed) = match ahead {
        _ if is_labelled => (Shape::Labelled(None), false),
        [Word(_), Mark('(' | '['), ..] => (Shape::Named(None), false),
        [Mark('{'), key, Mark(':'), ..] if key.number().is_ok() => (Shape::Labelled(None), true),
        [Mark('{'), _, Mark(':'), ..] => (records(), false),
        [_, Mark('{'), _, Mark(':'), ..] if opens[0] => (records(), true),
        _ if opens[0] && opens[1] => (Shape::Pairs, true),
        _ if opens[0] && after_pair.flatten().is_some() => (Shape::Pairs, false),
        _ => (Shape::Values(0), opens[0]),
    };
    Ok((shape, if is_enclosed { tokens.take()?.closer() } else { None }))
}

impl Label {
    fn read(tokens: &mut Tokens) -> Result<Self> {
        let mut label = Self::default();
        if let [Word(name), Mark('=')] = tokens.look()? {
            label.name = name.to_lowercase();
            tokens.take().and_then(|_| tokens.take())?;
            if !is_heap_name(&label.name) {
                return Err(
                    tokens.refusal(format!("expected a label such as 'n = 0..9:', and not '{}'", label.name))
                );
            }
        }
        let first = tokens.take()?;
        match mexlab_core::notation::dashed(&first.text()).map(|ends| ends.map(u64::try_from)) {
            Some([Ok(first), Ok(last)]) => (label.first, label.last) = (first, Some(last)),
            _ => label.first = first.number().map_err(|cause| tokens.refusal(cause))?,
        }
        if tokens.look()? == [&Dots] {
            label.last = Some(tokens.take().and_then(|_| tokens.number())?);
        }
        tokens.expect(':').map(|()| label)
    }

    /// Refuses a label that does not fit the count of its values. Without a last heap, the `next` label must show that.
    fn close(&self, next: Option<&Self>, tokens: &Tokens) -> Result<()> {
        let Self { first, count, .. } = *self;
        let end = u128::from(first) + u128::from(count);
        let fits = match (self.last, next) {
            (Some(last), _) => u128::from(last) + 1 == end,
            (None, Some(next)) => count == 1 || u128::from(next.first) == end,
            (None, None) => true,
        };
        if count == 0 || !fits || next.is_some_and(|next| next.name != self.name) {
            return Err(
                tokens.refusal(format!("the labels do not fit the {count} value(s) from heap {first}"))
            );
        }
        Ok(())
    }
}

fn labelled(tokens: &mut Tokens, label: &mut Option<Label>, is_dict: bool) -> Result<Row> {
    if is_dict || is_at_label(tokens)? {
        let next = Label::read(tokens)?;
        label.iter().try_for_each(|label| label.close(Some(&next), tokens))?;
        *label = Some(next);
    }
    let label = label.get_or_insert_default();
    let value = tokens.number()?;
    let heap =
        label.first.checked_add(label.count).filter(|&heap| label.last.is_none_or(|last| heap <= last));
    label.count += 1;
    heap.map(|heap| (heap, value))
        .ok_or_else(|| tokens.refusal("there are more values than the label has heaps"))
}

fn named(tokens: &mut Tokens, name: &mut Option<String>) -> Result<Row> {
    let word = tokens.take()?.text().to_lowercase();
    let name = name.get_or_insert_with(|| word.clone());
    let Some(closer) = tokens.take()?.closer().filter(|_| word == *name) else {
        return Err(tokens.refusal(format!("expected a value such as {name}(3) = 1, and not '{word}'")));
    };
    let heap = tokens.number()?;
    [closer, '='].into_iter().try_for_each(|mark| tokens.expect(mark))?;
    Ok((heap, tokens.number()?))
}

fn pair(tokens: &mut Tokens) -> Result<Row> {
    let Some(closer) = tokens.take()?.closer() else {
        return Err(tokens.refusal("expected a heap and its value in brackets"));
    };
    let heap = tokens.number()?;
    tokens.take_mark(",;")?;
    let value = tokens.number()?;
    match tokens.take_mark(&closer.to_string())? {
        true => Ok((heap, value)),
        false => Err(tokens.refusal("a list within a list must be a pair, of a heap and its value")),
    }
}

impl List {
    pub(super) fn new(mut tokens: Tokens, chosen: &Chosen, is_column: bool) -> Result<Self> {
        while tokens.take_mark(",;")? {}
        let (mut shape, closer) = find_shape(&mut tokens)?;
        if let Shape::Records(keys, first) = &mut shape {
            let record = tokens.record()?;
            let Some(columns) = chosen.find_both(&record.0) else {
                return Err(tokens.refusal(format!("this JSON holds no sequence: {FORMS}")));
            };
            *keys = columns.map(|column| record.0[column].clone()).into();
            *first = tokens.numbers_of(&record, keys).map(|row| Some((row[0], row[1])))?;
        } else if chosen.is_given() {
            return Err(tokens.refusal(format!("it holds no sequence in such columns: {FORMS}")));
        }
        Ok(Self { tokens, shape, closer, is_column, has_begun: false })
    }

    /// How it is read, in words.
    pub(super) fn reading(&self) -> String {
        match &self.shape {
            Shape::Values(_) => "read as a list of values from heap 0".into(),
            Shape::Named(_) | Shape::Labelled(_) => "read as values that name their heaps".into(),
            Shape::Pairs => "read as pairs of a heap and its value".into(),
            Shape::Records(keys, _) => in_words(keys, [0, 1]),
        }
    }

    /// Takes what stands between two items, and tells whether another follows.
    fn has_item(&mut self) -> Result<bool> {
        let line = self.tokens.taken_at;
        let mut commas = 0;
        while self.tokens.take_mark(",;")? {
            commas += 1;
        }
        let has_item = !matches!(self.tokens.look()?, [End | Dots | Mark(')' | ']' | '}')]);
        let shares_line =
            has_item && self.has_begun && self.tokens.is_on_same_line()? && self.tokens.taken_at == line;
        if shares_line && commas > 1 || has_item && !self.has_begun && commas > 0 {
            return Err(self.tokens.refusal("a value is missing"));
        }
        if shares_line && self.is_column && matches!(self.shape, Shape::Values(_)) {
            return Err(self
                .tokens
                .refusal("expected one value, as on the first lines; write thousands without a mark"));
        }
        Ok(has_item)
    }

    /// An ellipsis or a full stop may end a list.
    fn finish(&mut self) -> Result<()> {
        if let Shape::Labelled(Some(label)) = &self.shape {
            label.close(None, &self.tokens)?;
        }

        loop {
            match self.tokens.take()? {
                Mark(mark) if self.closer == Some(mark) => self.closer = None,
                // What trails off need not close its bracket.
                Dots if self.tokens.look()? == [&End] => self.closer = None,
                Mark(',' | ';') | Dots => {}
                Word(word) if word == "." => {}
                End if self.closer.is_none() => return Ok(()),
                End => return Err(self.tokens.refusal("a bracket is never closed")),
                other => {
                    return Err(self
                        .tokens
                        .refusal(format!("'{}' stands after the end of the list", other.text())));
                }
            }
        }
    }

    fn row(&mut self) -> Result<Option<Row>> {
        if let Shape::Records(_, first @ Some(_)) = &mut self.shape {
            self.has_begun = true;
            return Ok(first.take());
        }
        if !self.has_item()? {
            return self.finish().map(|()| None);
        }
        self.has_begun = true;
        let tokens = &mut self.tokens;
        Ok(Some(match &mut self.shape {
            Shape::Values(next) => (std::mem::replace(next, *next + 1), tokens.number()?),
            Shape::Named(name) => named(tokens, name)?,
            Shape::Labelled(label) => labelled(tokens, label, self.closer.is_some())?,
            Shape::Pairs => pair(tokens)?,
            Shape::Records(keys, _) => {
                let record = tokens.record()?;
                tokens.numbers_of(&record, keys).map(|row| (row[0], row[1]))?
            }
        }))
    }
}

impl Iterator for List {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        self.row().transpose()
    }
}
