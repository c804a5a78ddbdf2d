//! Input as people type it.

pub(crate) mod algebra;
pub(crate) mod family;
pub(crate) mod number;
pub(crate) mod range;

/// "; did you mean 'x'?" for the name nearest to `wrong`.
pub(crate) fn nearest<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let best = names.into_iter().min_by_key(|name| strsim::damerau_levenshtein(wrong, name));
    best.map_or_else(String::new, |name| format!("; did you mean '{name}'?"))
}

#[cfg(test)]
mod tests;
