//! What a formula can speak of.

/// The type of a variable. Any may also be null.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Type {
    /// Not negative.
    Integer,
    /// An integer of either sign.
    Signed,
    /// True or false.
    Boolean,
    /// One of these texts, or any if none is listed.
    Text(&'static [&'static str]),
    /// Of integers.
    List,
    /// For each vertex, the list of its neighbours.
    Graph,
}

/// A name that a formula may use.
#[derive(Debug, Clone)]
pub struct Variable {
    /// As it is typed.
    pub name: String,
    /// Its type.
    pub kind: Type,
}

impl Variable {
    /// A variable.
    pub fn new(name: impl Into<String>, kind: Type) -> Self {
        Self { name: name.into(), kind }
    }
}

/// The values that `G` gives.
#[derive(Debug, Default)]
pub struct LookUp {
    /// The last position.
    pub last: Vec<u64>,
    /// In lexicographic order.
    pub all: Vec<u32>,
}

impl LookUp {
    /// The value at `position`, if that is among them.
    #[inline]
    pub fn get(&self, position: &[i64]) -> Option<u32> {
        let place = |place: u64, (&x, &last): (&i64, &u64)| {
            u64::try_from(x).ok().filter(|&x| x <= last).map(|x| place * (last + 1) + x)
        };
        self.all
            .get(position.iter().zip(&self.last).try_fold(0, place)? as usize)
            .copied()
            .filter(|&value| value != mexlab_core::ILLEGAL)
    }
}
