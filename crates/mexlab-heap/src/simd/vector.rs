//! The operations of a vector, and bytes that suit them.

/// Bytes in a vector.
pub(crate) const LANES: usize = 64;

/// Vector operations. A value of an implementing type proves that the CPU has its instructions.
pub(crate) trait Simd: Copy {
    type V: Copy;

    fn read(self, bytes: &[u8; LANES]) -> Self::V;
    fn write(self, vector: Self::V, bytes: &mut [u8; LANES]);
    fn splat(self, byte: u8) -> Self::V;
    fn splat16(self, word: u16) -> Self::V;
    fn splat32(self, word: u32) -> Self::V;
    fn or(self, a: Self::V, b: Self::V) -> Self::V;
    fn and(self, a: Self::V, b: Self::V) -> Self::V;
    fn xor(self, a: Self::V, b: Self::V) -> Self::V;
    /// The lesser of each two bytes.
    fn min(self, a: Self::V, b: Self::V) -> Self::V;
    /// Shifts each 64-bit lane up. A count of 64 gives zero.
    fn shl(self, a: Self::V, count: u32) -> Self::V;
    /// Shifts each 64-bit lane down. A count of 64 gives zero.
    fn shr(self, a: Self::V, count: u32) -> Self::V;
    /// For each 64-bit lane of `a`, the lane before it. That of the first is the last of `before`.
    fn earlier_words(self, before: Self::V, a: Self::V) -> Self::V;
    /// The entry of `table` at the low half of each byte, or zero for a byte from 128 up.
    fn lookup(self, table: &[u8; 16], places: Self::V) -> Self::V;
    /// The bytes of `set` where those of `tops` have their top bit, and of `clear` elsewhere.
    fn select(self, tops: Self::V, clear: Self::V, set: Self::V) -> Self::V;
    /// Moves byte i to byte `i ^ k`, for k below 16.
    fn xor_bytes(self, a: Self::V, k: u8) -> Self::V;
    fn reverse(self, a: Self::V) -> Self::V;
    /// Interleaves the low, then the high, halves of each 16-byte block.
    fn zip(self, a: Self::V, b: Self::V) -> (Self::V, Self::V);
    /// Bit i tells whether the bytes at i are equal.
    fn eq(self, a: Self::V, b: Self::V) -> u64;
    /// Bit i tells whether byte i of `a` is the greater.
    fn gt(self, a: Self::V, b: Self::V) -> u64;
    /// Adds 1 to the bytes of `counts` at which `a` and `b` are equal.
    fn count_eq(self, counts: Self::V, a: Self::V, b: Self::V) -> Self::V;
    /// Whether some 16-bit lanes are equal.
    fn any_eq16(self, a: Self::V, b: Self::V) -> bool;

    #[inline(always)]
    fn load(self, bytes: &[u8], at: usize) -> Self::V {
        self.read(&bytes[at..at + LANES].as_chunks().0[0])
    }

    #[inline(always)]
    fn store(self, vector: Self::V, bytes: &mut [u8], at: usize) {
        self.write(vector, &mut bytes[at..at + LANES].as_chunks_mut().0[0]);
    }

    /// ORs the N vectors that start at `bytes[at]` into `sums`, with one bounds check.
    #[inline(always)]
    fn accumulate<const N: usize>(self, sums: &mut [Self::V; N], bytes: &[u8], at: usize) {
        let source = bytes[at..at + N * LANES].as_chunks().0;
        for i in 0..N {
            sums[i] = self.or(sums[i], self.read(&source[i]));
        }
    }

    /// Moves bit i of every byte to bit `i ^ k`, for k below 8.
    #[inline(always)]
    fn xor_bits<const N: usize>(self, vectors: &mut [Self::V; N], k: u8) {
        let mut left = k;
        while left != 0 {
            let step = left.trailing_zeros();
            left &= left - 1;
            let low = self.splat([0x55, 0x33, 0x0f][step as usize]);
            for vector in vectors.iter_mut() {
                let up = self.shl(*vector, 1 << step);
                let down = self.shr(*vector, 1 << step);
                *vector = self.xor(up, self.and(self.xor(up, down), low));
            }
        }
    }
}

/// A computation over any back end. `run` and the vector code below it must be `#[inline(always)]`,
/// so that they are compiled with the back end's instructions.
pub(crate) trait Task {
    type Output;
    fn run<S: Simd>(self, simd: S) -> Self::Output;
}

/// Bytes that start on a cache line.
#[derive(Debug, Clone, Default)]
pub(crate) struct Aligned {
    buffer: Vec<u8>,
}

impl Aligned {
    /// At least `len` bytes. They are zero when new, and keep their contents while `len` does not grow.
    #[inline]
    pub(crate) fn get(&mut self, len: usize) -> &mut [u8] {
        if self.buffer.len() < len + LANES {
            self.buffer = vec![0; len + LANES];
        }
        let start = self.buffer.as_ptr().addr().wrapping_neg() % LANES;
        &mut self.buffer[start..start + len]
    }
}
