//! Whole numbers: `1_000_000`, `1,000,000`, `1e6`, `1M`, `2^20-1`, `10**6`, `0x53`.

use std::time::Duration;

use mexlab_core::{Error, Result};
use num_bigint::{BigInt, BigUint};
use num_traits::{ToPrimitive, Zero};

use crate::error::{Blame, Blamed, refuse};

/// The most bits of a number, so that a tower of powers is refused and not computed.
const MAX_BITS: u64 = 1 << 16;

type Value = std::result::Result<BigInt, &'static str>;
const UNREADABLE: &str = "write it like 1000000, 1_000_000, 1e6, 1M or 2^20-1";
const TOO_LARGE: &str = "it has more than 65536 bits";

fn digits(text: &str, radix: u32) -> Value {
    let is_plain = text.chars().all(|c| c.is_digit(radix));
    is_plain.then(|| BigInt::parse_bytes(text.as_bytes(), radix)).flatten().ok_or(UNREADABLE)
}

fn raise(base: BigInt, exponent: BigInt) -> Value {
    let exponent =
        exponent.to_u32().filter(|&exponent| base.bits().saturating_sub(1) * u64::from(exponent) <= MAX_BITS);
    Ok(base.pow(exponent.ok_or(TOO_LARGE)?))
}

fn atom(text: &str) -> Value {
    if let Some((radix, rest)) =
        [("0x", 16), ("0b", 2)].iter().find_map(|&(prefix, radix)| Some((radix, text.strip_prefix(prefix)?)))
    {
        return digits(rest, radix);
    }
    let suffix = [('k', 3), ('m', 6), ('g', 9), ('t', 12)]
        .iter()
        .find_map(|&(letter, zeros)| Some((text.strip_suffix(letter)?, zeros)));
    let (mantissa, zeros) = match (suffix, text.split_once('e')) {
        (Some((mantissa, zeros)), _) => (mantissa, BigInt::from(zeros)),
        (_, Some((mantissa, zeros))) => (mantissa, digits(zeros, 10)?),
        _ if text.split_once('.').is_some_and(|(_, fraction)| fraction.len() == 3) => {
            return Err("a point may mean a fraction or thousands; leave it out");
        }
        _ => (text, BigInt::zero()),
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let scaled = digits(&format!("{whole}{fraction}"), 10)? * raise(10.into(), zeros)?;
    let divisor = raise(10.into(), fraction.len().into())?;
    if (&scaled % &divisor).is_zero() { Ok(scaled / divisor) } else { Err("it is not a whole number") }
}

fn product(text: &str) -> Value {
    text.split('*').try_fold(BigInt::from(1), |product, factor| {
        let mut tower = factor.rsplit('^').map(atom);
        let top = tower.next().unwrap_or(Err(UNREADABLE))?;
        let product = product * tower.try_fold(top, |exponent, base| raise(base?, exponent))?;
        if product.bits() > 2 * MAX_BITS { Err(TOO_LARGE) } else { Ok(product) }
    })
}

/// The terms of a sum, each with its sign.
pub(crate) fn terms(text: &str) -> Vec<(i32, &str)> {
    let mut next_sign = 1;
    let term = |piece| {
        let sign = std::mem::replace(&mut next_sign, if str::ends_with(piece, '-') { -1 } else { 1 });
        (sign, str::trim_end_matches(piece, ['+', '-']))
    };
    let mut terms: Vec<_> = text.split_inclusive(['+', '-']).map(term).collect();
    terms.extend((text.is_empty() || text.ends_with(['+', '-'])).then_some((1, "")));
    terms
}

/// A number of any size, with either sign.
fn integer(text: &str) -> Result<BigInt> {
    let mut plain =
        text.trim().to_lowercase().replace('_', "").replace("**", "^").replace('×', "*").replace('−', "-");
    let groups: Vec<_> = plain.split([',', ' ', '\u{a0}', '\u{202f}']).collect();
    let is_group = |group: &&str, sizes: std::ops::RangeInclusive<usize>| {
        sizes.contains(&group.len()) && digits(group, 10).is_ok()
    };
    if is_group(&groups[0].trim_start_matches('-'), 1..=3)
        && groups[1..].iter().all(|group| is_group(group, 3..=3))
    {
        plain = groups.concat();
    }
    for operator in ["+", "-", "*", "^"] {
        plain = plain.split(operator).map(str::trim).collect::<Vec<_>>().join(operator);
    }
    let plain = without_exponent_signs(&if plain.starts_with('-') { format!("0{plain}") } else { plain });
    let add = |sum: BigInt, (sign, term): (i32, &str)| Ok(sum + product(term)? * sign);
    terms(&plain).into_iter().try_fold(BigInt::zero(), add).map_err(|cause| unreadable(text, cause))
}

/// `1e+6` as `1e6`. In a hexadecimal number, an `e` before a plus is a digit.
fn without_exponent_signs(text: &str) -> String {
    let mut plain = String::new();
    for piece in text.split_inclusive('+') {
        let is_hexadecimal = piece.rsplit(['-', '*', '^']).next().is_some_and(|last| last.starts_with("0x"));
        plain += if piece.ends_with("e+") && !is_hexadecimal { &piece[..piece.len() - 1] } else { piece };
    }
    plain
}

fn unreadable(text: &str, cause: &str) -> Error {
    Error::Input(format!("cannot read the number '{}': {cause}", text.trim()))
}

/// A number of any size.
pub(crate) fn big(text: &str) -> Result<BigUint> {
    let is_signed = text.trim().starts_with(['-', '−']);
    integer(text)?.to_biguint().filter(|_| !is_signed).ok_or_else(|| unreadable(text, "it is negative"))
}

/// A number of either sign, of a size below 2^64.
pub(crate) fn signed(text: &str) -> Result<i128> {
    let value = integer(text.trim().trim_start_matches('+'))?;
    value
        .to_i128()
        .filter(|_| value.bits() <= 64)
        .ok_or_else(|| unreadable(text, "its size must be below 2^64"))
}

/// A number below 2^64.
pub(crate) fn small(text: &str) -> Result<u64> {
    big(text)?
        .to_u64()
        .ok_or_else(|| Error::Input(format!("{} is too large: the limit here is 2^64 - 1", text.trim())))
}

/// The value of the option `key`.
pub(crate) fn option(key: &'static str, text: Option<&str>) -> Result<Option<u64>, Blamed> {
    text.map(small).transpose().at_flag(key)
}

/// The items of a list, between commas or spaces and perhaps in brackets.
pub(crate) fn items(text: &str) -> Result<Vec<String>> {
    let mut inner =
        text.trim().trim_start_matches(['(', '[', '{']).trim_end_matches([')', ']', '}']).to_owned();
    for operator in ["..=", "..", "+", "*", "^", ":", " - "] {
        inner = inner.split(operator).map(str::trim).collect::<Vec<_>>().join(operator.trim());
    }
    let is_group =
        |after: &str| after.starts_with('0') && after.bytes().take_while(u8::is_ascii_digit).count() == 3;
    if inner.split(',').skip(1).any(is_group) {
        refuse!(
            "in '{}' a comma separates items, so it cannot mark thousands; write 1_000_000 or 1e6",
            text.trim()
        );
    }
    Ok(inner.split([',', ';', ' ', '\t', '\n']).filter(|item| !item.is_empty()).map(Into::into).collect())
}

/// Heaps, as `3 4 5`, `3,4,5` or `(3, 4, 5)`.
pub(crate) fn heaps(arguments: &[String]) -> Result<Vec<BigUint>> {
    items(&arguments.join(" "))?.iter().map(|item| big(item)).collect()
}

/// A size in bytes, such as `4GB`, `512M` or `2GiB`.
pub(crate) fn bytes(text: &str) -> Result<u64> {
    let lower = text.to_lowercase().replace(' ', "");
    let binary = ["kib", "mib", "gib", "tib"]
        .iter()
        .zip(1..)
        .find_map(|(unit, power)| Some((lower.strip_suffix(unit)?, power)));
    small(
        &binary.map_or_else(
            || lower.trim_end_matches('b').into(),
            |(count, power)| format!("{count}*1024^{power}"),
        ),
    )
}

/// The option `--seconds`.
pub(crate) fn seconds(text: Option<&str>) -> Result<Option<Duration>, Blamed> {
    let duration = |text: &str| match text
        .trim()
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
    {
        Some(duration) => Ok(duration),
        None => Err(Error::Input("--seconds takes a number of seconds, such as 2.5".into())),
    };
    text.map(duration).transpose().blame("seconds")
}
