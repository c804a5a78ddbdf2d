//! The rings and fields whose units the heaps stand for.

use std::fmt;

use mexlab_core::{Result, bad_input, too_large};
use num_bigint::BigUint;
use num_integer::Integer;
use num_prime::nt_funcs::factorize64;
use num_traits::{ToPrimitive, Zero};

use crate::polynomial::{Over, Polynomial, mul_mod, power, show};

/// Orders stay below this, so that the sum of two elements fits in 64 bits.
const ORDER_LIMIT: u64 = 1 << 63;

/// The integers modulo m, or a finite field with a chosen polynomial. Elements are encoded as `0..order`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Algebra {
    order: u64,
    /// For a field: its characteristic and its polynomial.
    field: Option<(u64, Polynomial)>,
}

fn check_order(order: u64) -> Result<()> {
    if order >= ORDER_LIMIT {
        too_large!("the order {order} is too large: it must be below 2^63");
    }
    Ok(())
}

/// The prime and the exponent of a field's order.
fn prime_power(order: u64) -> Result<(u64, usize)> {
    check_order(order)?;
    let factors: Vec<_> = if order < 2 { Vec::new() } else { factorize64(order).into_iter().collect() };
    match factors[..] {
        [only] => Ok(only),
        [(p, _), (q, _), ..] => {
            bad_input!("no field has order {order}: it is not a prime power, as both {p} and {q} divide it")
        }
        [] => bad_input!("no field has order {order}: it is not a prime power"),
    }
}

impl Algebra {
    /// The integers modulo `modulus`.
    pub fn modulo(modulus: u64) -> Result<Self> {
        if modulus < 2 {
            bad_input!("the modulus must be at least 2, not {modulus}");
        }
        check_order(modulus).map(|()| Self { order: modulus, field: None })
    }

    /// The field of this order, with the monic irreducible polynomial of least encoding.
    pub fn field(order: u64) -> Result<Self> {
        Ok(Self::all_fields(order)?.next().expect("every degree has an irreducible polynomial"))
    }

    /// The field of this order with each monic irreducible polynomial, by ascending encoding.
    pub fn all_fields(order: u64) -> Result<impl Iterator<Item = Self>> {
        let (p, _) = prime_power(order)?;
        let irreducible = (order..2 * order)
            .map(move |code| Over(p).decode(code.into()))
            .filter(move |f| Over(p).factor(f).is_none());
        Ok(irreducible.map(move |f| Self { order, field: Some((p, f)) }))
    }

    /// The field of this order with a polynomial written as `283`, `0x11b` or `x^8+x^4+x^3+x+1`.
    pub fn field_with(order: u64, polynomial: &str) -> Result<Self> {
        let (p, degree) = prime_power(order)?;
        let text = polynomial.trim().to_lowercase();
        let radix = [("0x", 16), ("0b", 2), ("", 10)].into_iter();
        let code = radix
            .filter_map(|(prefix, radix)| u128::from_str_radix(text.strip_prefix(prefix)?, radix).ok())
            .next();
        let Some(f) = code.map(|code| Over(p).decode(code)).or_else(|| Over(p).parse(&text)) else {
            bad_input!(
                "cannot read the polynomial '{polynomial}'; write it as 283, 0x11b or x^8+x^4+x^3+x+1"
            );
        };
        if f.len() != degree + 1 || f[degree] != 1 {
            bad_input!(
                "the field of order {order} needs a monic polynomial of degree {degree}, not {}",
                show(&f)
            );
        }
        if let Some(factor) = Over(p).factor(&f) {
            bad_input!("{} is reducible over GF({p}): it has the factor {}", show(&f), show(&factor));
        }
        Ok(Self { order, field: Some((p, f)) })
    }

    /// The modulus, or the field's number of elements.
    pub fn order(&self) -> u64 {
        self.order
    }

    /// Whether it was given as a field. The integers modulo a prime were not.
    pub fn is_field(&self) -> bool {
        self.field.is_some()
    }

    /// The largest powers of primes that divide the order, by ascending prime.
    pub fn prime_powers(&self) -> Vec<u64> {
        factorize64(self.order).into_iter().map(|(p, exponent)| p.pow(exponent as u32)).collect()
    }

    /// The number of units.
    pub fn unit_count(&self) -> u64 {
        if self.is_field() { self.order - 1 } else { self.units_below(self.order) }
    }

    /// The number of units whose encoding is below `element`: a unit's rank.
    pub(crate) fn units_below(&self, element: u64) -> u64 {
        let last = element.saturating_sub(1);
        if self.is_field() {
            return last;
        }
        // Inclusion and exclusion over the prime factors.
        let mut terms = vec![(last, 1)];
        for p in factorize64(self.order).into_keys() {
            terms.extend(terms.clone().into_iter().map(|(count, sign)| (count / p, -sign)));
        }
        terms.into_iter().map(|(count, sign)| i128::from(count) * sign).sum::<i128>() as u64
    }

    /// Whether `element` is a unit.
    pub fn is_unit(&self, element: u64) -> bool {
        if self.is_field() { element != 0 } else { element.gcd(&self.order) == 1 }
    }

    /// The element that a heap stands for.
    pub fn element(&self, heap: &BigUint) -> u64 {
        match &self.field {
            None => (heap % self.order).to_u64().expect("a remainder is below its divisor"),
            Some((p, f)) => Over(*p).encode(&Over(*p).reduce(Over(*p).decode_big(heap), f)) as u64,
        }
    }

    /// The element of `heap`, or the reason that the heap is not legal.
    pub(crate) fn unit(&self, heap: &BigUint) -> Result<u64> {
        let element = self.element(heap);
        let order = self.order;
        match &self.field {
            _ if heap.is_zero() => bad_input!("a heap must be positive: 0 is not a unit"),
            _ if self.is_unit(element) => Ok(element),
            None => bad_input!(
                "the heap {heap} is not a unit modulo {order}: they have the common factor {}",
                element.gcd(&order)
            ),
            Some((_, f)) => {
                bad_input!("the heap {heap} is not a unit in {self}: it is 0, as a multiple of {}", show(f))
            }
        }
    }

    /// The heap that is `element` among the `order` heaps from `start` on, a multiple of the order.
    pub(crate) fn heap_in_block(&self, start: &BigUint, element: u64) -> BigUint {
        let Some((p, _)) = self.field else { return start + element };
        let [element, first] = [element, self.element(start)].map(|code| Over(p).decode(code.into()));
        start + Over(p).encode(&Over(p).subtract(&element, &first))
    }

    /// The product of two elements.
    pub fn multiply(&self, a: u64, b: u64) -> u64 {
        let Some((p, f)) = &self.field else { return mul_mod(a, b, self.order) };
        Over(*p).encode(&Over(*p).multiply(&Over(*p).decode(a.into()), &Over(*p).decode(b.into()), f)) as u64
    }

    pub(crate) fn power(&self, element: u64, exponent: u64) -> u64 {
        power(&element, exponent, 1, |&a, &b| self.multiply(a, b))
    }

    /// The inverse of `element`, if it is a unit.
    pub fn inverse(&self, element: u64) -> Option<u64> {
        self.is_unit(element).then(|| match self.field {
            Some(_) => self.power(element, self.order - 2),
            None => {
                i128::from(element).extended_gcd(&self.order.into()).x.rem_euclid(self.order.into()) as u64
            }
        })
    }

    /// In a field, `heap` as a polynomial, before any reduction.
    pub fn polynomial(&self, heap: &BigUint) -> Option<String> {
        self.field.as_ref().map(|&(p, _)| show(&Over(p).decode_big(heap)))
    }

    /// A field's irreducible polynomial.
    pub fn reducing_polynomial(&self) -> Option<String> {
        self.field.as_ref().map(|(_, f)| show(f))
    }
}

/// `mod 15`, or a field and its polynomial's encoding, as in `GF(2^8):283`.
impl fmt::Display for Algebra {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.field {
            None => write!(out, "mod {}", self.order),
            Some((p, f)) => write!(out, "GF({p}^{}):{}", f.len() - 1, Over(*p).encode(f)),
        }
    }
}
