//! Values in rows of one period, with those that break it marked, as in Winning Ways.

use std::fmt;

use mexlab_core::{Monitor, Result, too_large};
use mexlab_heap::Period;
use serde::Serialize;

use crate::source::Values;

/// The most values that are shown.
const MAX_VALUES: u64 = 100_000;

#[derive(Serialize)]
pub(crate) struct PeriodRows {
    /// From heap `values_from`, to the end of the first row without an exception.
    values: Vec<u32>,
    values_from: u64,
    /// The heaps whose value is not the one that the period would give.
    exceptions: Vec<u64>,
    #[serde(skip)]
    period: Period,
    #[serde(skip)]
    outcomes: bool,
}

impl PeriodRows {
    /// The `period` must have shown in `source`, up to heap `last`.
    pub(crate) fn new(
        source: &mut dyn Values,
        period: Period,
        last: u64,
        outcomes: bool,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let first = *source.heaps().start();
        let last = last.min((period.preperiod.div_ceil(period.period) + 1) * period.period - 1);
        if last - first >= MAX_VALUES {
            too_large!(
                "--show prints at most {MAX_VALUES} values, and the period {} from heap {} needs more",
                period.period,
                period.preperiod
            );
        }
        let mut values = Vec::new();
        source.stream(first..=last, monitor, &mut |_, block| {
            values.extend_from_slice(block);
            Ok(())
        })?;
        let symbol = |heap: u64| values[(heap - first) as usize].min(if outcomes { 1 } else { u32::MAX });
        let is_exception = |&heap: &u64| {
            let periods = (period.preperiod - heap).div_ceil(period.period);
            u64::from(symbol(heap)) + periods * period.saltus
                != u64::from(symbol(heap + periods * period.period))
        };
        let exceptions = (first..period.preperiod).filter(is_exception).collect();
        Ok(Self { values, values_from: first, exceptions, period, outcomes })
    }
}

impl fmt::Display for PeriodRows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let period = self.period.period;
        let end = self.values_from + self.values.len() as u64;
        let width =
            self.values.iter().fold(period - 1, |most, &value| most.max(value.into())).to_string().len();
        let margin = end.to_string().len() + 1;
        let cell = |heap: u64| {
            let text =
                match heap.checked_sub(self.values_from).and_then(|place| self.values.get(place as usize)) {
                    Some(&value) if self.outcomes => if value == 0 { "P" } else { "N" }.into(),
                    value => value.map(u32::to_string).unwrap_or_default(),
                };
            format!(" {text:>width$}{}", if self.exceptions.binary_search(&heap).is_ok() { '*' } else { ' ' })
        };
        let header: String = (0..period).map(|residue| format!(" {residue:>width$} ")).collect();
        writeln!(f, "\n{:margin$} {}", "", header.trim_end())?;
        for start in (self.values_from / period * period..end).step_by(period as usize) {
            let row: String = (start..start + period).map(cell).collect();
            writeln!(f, "{start:>margin$}+{}", row.trim_end())?;
        }
        match self.exceptions.len() {
            0 => writeln!(f, "No value is an exception to the period"),
            count => writeln!(f, "* marks the exceptions to the period: {count} in all"),
        }
    }
}
