//! How long the rest of a computation will take.

/// The time of a computation whose units, such as heaps, may each cost more than the last.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Forecast {
    /// The units that are done, and the seconds that they took.
    pub done: f64,
    /// See `done`.
    pub seconds: f64,
    /// The seconds of the next unit.
    pub pace: f64,
    /// The pace grows as this power of the units done.
    pub growth: f64,
}

impl Forecast {
    /// The seconds of the first so many `units`. Before those that are done, the share is only rough.
    pub fn seconds_to(self, units: f64) -> f64 {
        let power = 1.0 + self.growth;
        let ratio = (units / self.done).powf(power);
        if ratio <= 1.0 {
            self.seconds * ratio
        } else {
            self.seconds + self.pace * self.done * (ratio - 1.0) / power
        }
    }
}
