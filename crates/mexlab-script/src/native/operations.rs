//! Operations on integers. The common ones are inline, and the others call [`Op::apply`].

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};

use super::emitter::{Bounded, Emitter, Form};
use super::interval::Interval;
use crate::arithmetic::{Fault, Op, SPELLINGS};

/// Gives the code of a fault, or 0 with the result in `out`.
extern "C" fn apply(op: usize, a: i64, b: i64, out: &mut i64) -> i64 {
    SPELLINGS[op].op.apply(a, b).map(|result| *out = result).map_or_else(|fault| fault as i64, |()| 0)
}

fn comparison(op: Op) -> Option<IntCC> {
    Some(match op {
        Op::Equal => IntCC::Equal,
        Op::Unequal => IntCC::NotEqual,
        Op::Less => IntCC::SignedLessThan,
        Op::AtMost => IntCC::SignedLessThanOrEqual,
        Op::Greater => IntCC::SignedGreaterThan,
        Op::AtLeast => IntCC::SignedGreaterThanOrEqual,
        _ => return None,
    })
}

impl<F: Form> Emitter<'_, '_, F> {
    /// Ends the run if `code`, which is 0 or that of a fault, says so.
    pub(super) fn fail_on(&mut self, code: Value, line: u32) {
        let fault = F::fault(self, line);
        self.leave_if(code, fault, code);
    }

    fn fail_if(&mut self, condition: Value, fault: Fault, line: u32) {
        let code = self.word(fault as i64);
        let block = F::fault(self, line);
        self.leave_if(condition, block, code);
    }

    pub(super) fn operate(&mut self, op: Op, a: Bounded, b: Bounded, line: u32) -> Bounded {
        let bounds = Interval::after(op, a.bounds, b.bounds);
        let fits = bounds.is_within(Interval::ANY);
        let value = match op {
            Op::Add | Op::Subtract | Op::Multiply if !fits => self.checked(op, a.value, b.value, line),
            Op::Divide | Op::Remainder => self.divide(op, a, b, line),
            _ => {
                self.infallible(op, a, b).filter(|_| fits).unwrap_or_else(|| self.call_apply(op, a, b, line))
            }
        };
        Bounded { value, bounds: bounds.fitted() }
    }

    /// The instructions for `op`, if it has no fault but overflow on these operands.
    fn infallible(&mut self, op: Op, a: Bounded, b: Bounded) -> Option<Value> {
        if let Some(condition) = comparison(op) {
            let holds = self.builder.ins().icmp(condition, a.value, b.value);
            return Some(self.builder.ins().uextend(I64, holds));
        }
        let is_plain_shift = b.bounds.is_within(Interval::new(0, 63));
        let instructions = self.builder.ins();
        Some(match op {
            Op::Add => instructions.iadd(a.value, b.value),
            Op::Subtract => instructions.isub(a.value, b.value),
            Op::Multiply => instructions.imul(a.value, b.value),
            Op::And => instructions.band(a.value, b.value),
            Op::Or => instructions.bor(a.value, b.value),
            Op::Xor => instructions.bxor(a.value, b.value),
            Op::Min => instructions.smin(a.value, b.value),
            Op::Max => instructions.smax(a.value, b.value),
            Op::Negate => instructions.ineg(a.value),
            Op::Abs => instructions.iabs(a.value),
            Op::ShiftLeft if is_plain_shift => instructions.ishl(a.value, b.value),
            Op::ShiftRight if is_plain_shift => instructions.sshr(a.value, b.value),
            Op::Popcount if a.bounds.low >= 0 => instructions.popcnt(a.value),
            Op::IsOdd => instructions.band_imm_s(a.value, 1),
            _ => return None,
        })
    }

    fn checked(&mut self, op: Op, a: Value, b: Value, line: u32) -> Value {
        let (value, overflows) = match op {
            Op::Add => self.builder.ins().sadd_overflow(a, b),
            Op::Subtract => self.builder.ins().ssub_overflow(a, b),
            _ => self.builder.ins().smul_overflow(a, b),
        };
        self.fail_if(overflows, Fault::Overflow, line);
        value
    }

    /// The machine's division traps where ours has a fault, so both cases are ruled out first.
    fn divide(&mut self, op: Op, a: Bounded, b: Bounded, line: u32) -> Value {
        if b.bounds.contains(0) {
            let is_zero = self.compare(IntCC::Equal, b.value, 0);
            self.fail_if(is_zero, Fault::DivisionByZero, line);
        }
        if a.bounds.contains(i64::MIN) && b.bounds.contains(-1) {
            let is_least = self.compare(IntCC::Equal, a.value, i64::MIN);
            let is_minus_one = self.compare(IntCC::Equal, b.value, -1);
            let overflows = self.builder.ins().band(is_least, is_minus_one);
            self.fail_if(overflows, Fault::Overflow, line);
        }
        // A shift and a mask round down, whatever the sign.
        if let Ok(divisor) = u64::try_from(b.bounds.low)
            && b.bounds.high == b.bounds.low
            && divisor.is_power_of_two()
        {
            return match op {
                Op::Divide => self.builder.ins().sshr_imm_u(a.value, i64::from(divisor.ilog2())),
                _ => self.builder.ins().band_imm_s(a.value, divisor as i64 - 1),
            };
        }
        match (op, a.bounds.low >= 0 && b.bounds.low >= 0) {
            (Op::Divide, true) => self.builder.ins().udiv(a.value, b.value),
            (_, true) => self.builder.ins().urem(a.value, b.value),
            (_, false) => self.divide_signed(op, a.value, b.value),
        }
    }

    /// The machine rounds towards zero, which is one too high where the remainder and the divisor differ in sign.
    fn divide_signed(&mut self, op: Op, a: Value, b: Value) -> Value {
        let quotient = self.builder.ins().sdiv(a, b);
        let product = self.builder.ins().imul(quotient, b);
        let remainder = self.builder.ins().isub(a, product);
        let signs = self.builder.ins().bxor(remainder, b);
        let differs = self.builder.ins().sshr_imm_u(signs, 63);
        // It is -1 where the quotient must fall, and else 0.
        let correction = self.builder.ins().select(remainder, differs, remainder);
        if op == Op::Divide {
            return self.builder.ins().iadd(quotient, correction);
        }
        let lacking = self.builder.ins().band(b, correction);
        self.builder.ins().iadd(remainder, lacking)
    }

    fn call_apply(&mut self, op: Op, a: Bounded, b: Bounded, line: u32) -> Value {
        let out = self.spill(&[a.value]);
        let op = self.word(op as i64);
        let code = self.call(apply as *const (), &[op, a.value, b.value, out]);
        self.fail_on(code, line);
        self.load(out, 0)
    }
}
