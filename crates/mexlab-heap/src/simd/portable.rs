//! The back end in plain Rust, for any CPU.

use std::array::from_fn;

use bytemuck::cast;

use super::vector::{LANES, Simd};

#[derive(Debug, Clone, Copy)]
pub(super) struct Portable;

type V = [u64; 8];

#[inline(always)]
fn bytes(vector: V) -> [u8; LANES] {
    cast(vector.map(u64::to_le))
}

#[inline(always)]
fn vector(bytes: [u8; LANES]) -> V {
    cast::<_, V>(bytes).map(u64::from_le)
}

/// Packs bytes that are 0 or 1 into bits.
#[inline(always)]
fn pack(flags: [u8; LANES]) -> u64 {
    u64::from_le_bytes(vector(flags).map(|word| (word.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8))
}

impl Simd for Portable {
    type V = V;

    #[inline(always)]
    fn read(self, bytes: &[u8; LANES]) -> V {
        vector(*bytes)
    }
    #[inline(always)]
    fn read_quarters(self, quarters: [&[u8; 16]; 4]) -> V {
        vector(cast(quarters.map(|quarter| *quarter)))
    }
    #[inline(always)]
    fn write(self, vector: V, out: &mut [u8; LANES]) {
        *out = bytes(vector);
    }
    #[inline(always)]
    fn splat(self, byte: u8) -> V {
        vector([byte; LANES])
    }
    #[inline(always)]
    fn splat32(self, word: u32) -> V {
        vector(cast([word; LANES / 4]))
    }
    #[inline(always)]
    fn or(self, a: V, b: V) -> V {
        from_fn(|i| a[i] | b[i])
    }
    #[inline(always)]
    fn and(self, a: V, b: V) -> V {
        from_fn(|i| a[i] & b[i])
    }
    #[inline(always)]
    fn xor(self, a: V, b: V) -> V {
        from_fn(|i| a[i] ^ b[i])
    }
    #[inline(always)]
    fn min(self, a: V, b: V) -> V {
        let a = bytes(a);
        let b = bytes(b);
        vector(from_fn(|i| a[i].min(b[i])))
    }
    #[inline(always)]
    fn shl(self, a: V, count: u32) -> V {
        a.map(|word| word.unbounded_shl(count))
    }
    #[inline(always)]
    fn shr(self, a: V, count: u32) -> V {
        a.map(|word| word.unbounded_shr(count))
    }
    #[inline(always)]
    fn earlier_words(self, before: V, a: V) -> V {
        from_fn(|i| if i == 0 { before[7] } else { a[i - 1] })
    }
    #[inline(always)]
    fn lookup(self, table: &[u8; 16], places: V) -> V {
        vector(bytes(places).map(|place| if place < 128 { table[usize::from(place % 16)] } else { 0 }))
    }
    #[inline(always)]
    fn select(self, tops: V, clear: V, set: V) -> V {
        from_fn(|i| clear[i] ^ (clear[i] ^ set[i]) & ((tops[i] >> 7 & 0x0101_0101_0101_0101) * 0xff))
    }
    #[inline(always)]
    fn xor_bytes(self, a: V, k: u8) -> V {
        let a = bytes(a);
        vector(from_fn(|i| a[i ^ usize::from(k & 15)]))
    }
    #[inline(always)]
    fn reverse(self, a: V) -> V {
        from_fn(|i| a[7 - i].swap_bytes())
    }
    #[inline(always)]
    fn zip(self, a: V, b: V) -> (V, V) {
        let both = [bytes(a), bytes(b)];
        let half = |start: usize| vector(from_fn(|i| both[i % 2][i / 16 * 16 + start + i % 16 / 2]));
        (half(0), half(8))
    }
    #[inline(always)]
    fn eq(self, a: V, b: V) -> u64 {
        let a = bytes(a);
        let b = bytes(b);
        pack(from_fn(|i| u8::from(a[i] == b[i])))
    }
    #[inline(always)]
    fn gt(self, a: V, b: V) -> u64 {
        let a = bytes(a);
        let b = bytes(b);
        pack(from_fn(|i| u8::from(a[i] > b[i])))
    }
    #[inline(always)]
    fn count_eq(self, counts: V, a: V, b: V) -> V {
        let counts = bytes(counts);
        let a = bytes(a);
        let b = bytes(b);
        vector(from_fn(|i| counts[i].wrapping_add(u8::from(a[i] == b[i]))))
    }
}
