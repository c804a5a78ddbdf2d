//! The rules of MuM, and its three switches.

use std::fmt;
use std::str::FromStr;

use mexlab_core::{Error, Monitor, Result, too_large};
use num_bigint::BigUint;

use crate::Algebra;

/// Defines a switch whose values are read and written by name.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident, $what:literal { $($(#[$own_doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name { $($(#[$own_doc])* $variant,)* }

        impl $name {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self { $(Self::$variant => $text,)* })
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                match &*text.trim().to_lowercase().replace('_', "-") {
                    $($text => Ok(Self::$variant),)*
                    _ => Err(Error::Input(format!("'{text}' is no {}; use one of {}", $what, [$($text),*].join(", ")))),
                }
            }
        }
    };
}
pub(crate) use named;

named! {
    /// How many tokens a move may remove.
    Reach, "reach" {
        /// Fewer than the order.
        Bounded = "bounded",
        /// Any number.
        Any = "any",
    }
}

named! {
    /// Whether a heap may move to a heap with the same element.
    Synonyms, "rule for synonyms" {
        /// It may not.
        Exclude = "exclude",
        /// It may.
        Allow = "allow",
    }
}

named! {
    /// When heaps that are all below the order merge into one.
    Consolidation, "consolidation" {
        /// At the start, and after each move.
        Always = "always",
        /// After each move.
        AfterMove = "after-move",
        /// They never do.
        Never = "never",
    }
}

/// The switches. One that is `None` takes its default, which for the reach depends on the algebra.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rules {
    /// By default bounded modulo m, and any in a field.
    pub reach: Option<Reach>,
    /// By default excluded.
    pub synonyms: Option<Synonyms>,
    /// By default always.
    pub consolidation: Option<Consolidation>,
}

/// MuM in one algebra, under one choice of rules.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Game {
    pub(crate) algebra: Algebra,
    pub(crate) reach: Reach,
    pub(crate) synonyms: Synonyms,
    pub(crate) consolidation: Consolidation,
}

impl Game {
    /// The game.
    pub fn new(algebra: Algebra, rules: Rules) -> Self {
        Self {
            reach: rules.reach.unwrap_or(if algebra.is_field() { Reach::Any } else { Reach::Bounded }),
            synonyms: rules.synonyms.unwrap_or(Synonyms::Exclude),
            consolidation: rules.consolidation.unwrap_or(Consolidation::Always),
            algebra,
        }
    }

    /// Its algebra.
    pub fn algebra(&self) -> &Algebra {
        &self.algebra
    }

    /// Its reach, rule for synonyms, and consolidation.
    pub fn rules(&self) -> (Reach, Synonyms, Consolidation) {
        (self.reach, self.synonyms, self.consolidation)
    }

    /// Whether every move to a smaller legal heap is allowed, so that a lone heap is a nim-heap.
    pub(crate) fn is_nim(&self) -> bool {
        (self.reach, self.synonyms) == (Reach::Any, Synonyms::Allow)
    }

    /// The legal heaps that `heap` may move to, from the largest down.
    pub(crate) fn moves<'a>(&'a self, heap: &'a BigUint) -> impl Iterator<Item = BigUint> + 'a {
        let algebra = &self.algebra;
        let current = self.algebra.element(heap);
        let most = if self.reach == Reach::Bounded { algebra.order() - 1 } else { u64::MAX };
        let smaller = (1..=most)
            .map(BigUint::from)
            .take_while(move |removed| removed < heap)
            .map(move |removed| heap - removed);
        smaller.filter(move |left| {
            let element = algebra.element(left);
            algebra.is_unit(element) && (element != current || self.synonyms == Synonyms::Allow)
        })
    }

    /// The heap that `heaps` merge into, at the start or after a move, if they do.
    pub(crate) fn merged(&self, heaps: &[BigUint], at_start: bool) -> Option<BigUint> {
        let small = heaps.len() > 1 && heaps.iter().all(|heap| *heap < self.algebra.order().into());
        (small && self.merges(at_start)).then(|| {
            if self.algebra.is_field() { self.product(heaps).into() } else { heaps.iter().product() }
        })
    }

    /// Visits each position that one move can reach from `heaps`, straight from the rules.
    #[doc(hidden)]
    pub fn for_each_option(
        &self,
        heaps: &[u64],
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&[u64]),
    ) -> Result<()> {
        let heaps: Vec<_> = heaps.iter().copied().map(BigUint::from).collect();
        let heaps = self.checked(&heaps)?;
        for (i, heap) in heaps.iter().enumerate() {
            for (left, count) in self.moves(heap).zip(1u64..) {
                if count.is_multiple_of(1 << 12) {
                    monitor.check()?;
                }
                let mut option = heaps.clone();
                option[i] = left;
                let option = self.merged(&option, false).map_or(option, |heap| vec![heap]);
                let Ok(option) = option.iter().map(u64::try_from).collect::<Result<Vec<_>, _>>() else {
                    too_large!("heaps merge into one of 2^64 tokens or more, which a sum cannot hold");
                };
                visit(&option);
            }
        }
        Ok(())
    }

    pub(crate) fn merges(&self, at_start: bool) -> bool {
        self.consolidation == Consolidation::Always
            || self.consolidation == Consolidation::AfterMove && !at_start
    }

    pub(crate) fn product(&self, heaps: &[BigUint]) -> u64 {
        heaps.iter().fold(1, |product, heap| self.algebra.multiply(product, self.algebra.element(heap)))
    }
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { algebra, reach, synonyms, consolidation } = self;
        write!(f, "{algebra} (reach {reach}, synonyms {synonyms}, consolidation {consolidation})")
    }
}
