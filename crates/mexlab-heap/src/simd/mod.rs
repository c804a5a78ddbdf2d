//! A 64-byte vector with three back ends. Each algorithm is written once, over [`Simd`].
//!
//! The back ends use `std::arch` because the portable SIMD crates leave AVX-512 unused on Skylake
//! servers, and the kernel is bound by the width of its vectors.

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
                let (up, down) = (self.shl(*vector, 1 << step), self.shr(*vector, 1 << step));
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

/// The instructions that a solver uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::Avx512),
}

impl Level {
    /// Every level that this CPU has, the best last.
    pub(crate) fn available() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        let vectors = [x86::Avx2::new().map(Self::Avx2), x86::Avx512::new().map(Self::Avx512)];
        #[cfg(not(target_arch = "x86_64"))]
        let vectors = [None];
        std::iter::once(Self::Portable).chain(vectors.into_iter().flatten()).collect()
    }

    /// The level that `MEXLAB_VECTORS` names, if the CPU has it, and otherwise the best.
    pub(crate) fn best() -> Self {
        let wanted = std::env::var("MEXLAB_VECTORS").unwrap_or_default();
        Self::available().into_iter().max_by_key(|level| level.name() == wanted).unwrap_or(Self::Portable)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
        }
    }

    /// Whether one instruction does an AND and an OR, with registers for 16 sums.
    pub(crate) fn has_ternary_logic(self) -> bool {
        self.name() == "avx512"
    }

    pub(crate) fn run<T: Task>(self, task: T) -> T::Output {
        match self {
            Self::Portable => task.run(portable::Portable),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => simd.run(task),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => simd.run(task),
        }
    }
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

mod portable;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;
