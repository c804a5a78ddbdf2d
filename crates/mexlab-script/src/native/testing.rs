//! The form of compiled code that tells whether a formula is true. It leaves each fault to the interpreter.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use cranelift_frontend::Variable;

use super::code::Code;
use super::emitter::{Bounded, Emitter, Form, Lists};
use super::interval::Interval;
use crate::tree::Program;
use crate::variable::LookUp;

/// The most turns of all loops.
const FUEL: i64 = 1_000_000;

/// What compiled code finds of a formula.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Truth {
    /// It is false.
    False,
    /// It is true.
    True,
    /// It asks for a value that there is not.
    Skipped,
    /// The interpreter must tell.
    Unknown,
}

/// Gives -1 for a position that `values` lacks. `position` must point at `count` coordinates.
unsafe extern "C" fn look_up(values: &LookUp, position: *const i64, count: usize) -> i64 {
    // SAFETY: `Tested::look_up` passes the stack slot that it has just filled, and its length.
    values.get(unsafe { std::slice::from_raw_parts(position, count) }).map_or(-1, i64::from)
}

struct Tested {
    values: Value,
    fuel: Variable,
    /// Blocks that return their parameter, and that give up.
    exit: Block,
    give_up: Block,
}

impl Form for Tested {
    fn fault(emitter: &mut Emitter<Self>, _: u32) -> Block {
        emitter.form.give_up
    }

    fn turn(emitter: &mut Emitter<Self>, _: u32) {
        let fuel = emitter.builder.use_var(emitter.form.fuel);
        let is_spent = emitter.compare(IntCC::Equal, fuel, 0);
        emitter.leave_if(is_spent, emitter.form.give_up, fuel);
        let rest = emitter.builder.ins().iadd_imm_s(fuel, -1);
        emitter.builder.def_var(emitter.form.fuel, rest);
    }

    fn offer(_: &mut Emitter<Self>, _: &[Bounded], _: u32) {
        unreachable!("a formula has no options");
    }

    fn look_up(emitter: &mut Emitter<Self>, position: &[Bounded]) -> Bounded {
        let words = emitter.spill(&position.iter().map(|x| x.value).collect::<Vec<_>>());
        let count = emitter.word(position.len() as i64);
        let value = emitter.call(look_up as *const (), &[emitter.form.values, words, count]);
        let is_missing = emitter.compare(IntCC::SignedLessThan, value, 0);
        let skipped = emitter.word(Truth::Skipped as i64);
        emitter.leave_if(is_missing, emitter.form.exit, skipped);
        Bounded { value, bounds: Interval::new(0, u32::MAX.into()) }
    }
}

pub(crate) struct Testing {
    code: Code,
    inputs: usize,
}

impl Testing {
    pub(crate) fn new(program: &Program) -> Option<Self> {
        let code = Code::new(|builder, [codes, values, lists]| {
            let [exit, give_up] = [(); 2].map(|()| {
                let block = builder.create_block();
                builder.append_block_param(block, I64);
                block
            });
            let form = Tested { values, fuel: builder.declare_var(I64), exit, give_up };
            let mut emitter = Emitter::new(
                builder,
                program,
                form,
                lists,
                codes,
                &vec![i64::MAX as u64; program.coordinates],
            );
            let fuel = emitter.word(FUEL);
            emitter.builder.def_var(emitter.form.fuel, fuel);
            let truth = emitter.node(&program.body).value;
            emitter.builder.ins().return_(&[truth]);
            emitter.arrive(give_up);
            let unknown = emitter.word(Truth::Unknown as i64);
            emitter.builder.ins().return_(&[unknown]);
            emitter.arrive(exit)
        })?;
        Some(Self { code, inputs: program.coordinates })
    }

    #[inline]
    pub(crate) fn run(&self, codes: &[u64], values: &LookUp) -> Truth {
        if codes.len() != self.inputs || codes.iter().any(|code| code >> 63 == 1) {
            return Truth::Unknown;
        }
        type Function = extern "C" fn(*const u64, &LookUp, &mut Lists) -> i64;
        // SAFETY: `new` compiled a function of these arguments. It reads as many codes as there are, and counts on the
        // bounds just checked.
        let function = unsafe { std::mem::transmute::<*const u8, Function>(self.code.address()) };
        [Truth::False, Truth::True, Truth::Skipped, Truth::Unknown]
            [function(codes.as_ptr(), values, &mut Lists::new()) as usize]
    }
}
