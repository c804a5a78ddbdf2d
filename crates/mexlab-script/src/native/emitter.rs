//! The state of the code being emitted, and what each form of it must supply.

use std::collections::HashSet;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, InstBuilder, MemFlagsData, Signature, StackSlotData, StackSlotKind, Value,
};
use cranelift_frontend::{FunctionBuilder, Variable};

use super::interval::Interval;
use crate::lists::ListOp;
use crate::tree::{Loop, Node, Program, Slot};

/// A value, and what is known of it.
#[derive(Clone, Copy)]
pub(super) struct Bounded {
    pub(super) value: Value,
    pub(super) bounds: Interval,
}

/// Lists that compiled code walks through: one for each loop over divisors.
pub(super) type Lists = Vec<Vec<i64>>;

/// What differs between the forms of compiled code.
pub(super) trait Form: Sized {
    /// A block that ends the run with a fault at `line`. Its one parameter is the fault's code.
    fn fault(emitter: &mut Emitter<Self>, line: u32) -> Block;

    /// Counts one turn of the loop at `line`.
    fn turn(emitter: &mut Emitter<Self>, line: u32);

    fn offer(emitter: &mut Emitter<Self>, coordinates: &[Bounded], line: u32);

    /// The value of a position, for a formula.
    fn look_up(_emitter: &mut Emitter<Self>, _position: &[Bounded]) -> Bounded {
        unreachable!("rules cannot ask for values");
    }

    /// The result of an operation on a list.
    fn list(_emitter: &mut Emitter<Self>, _op: ListOp, _operands: [Value; 3], _line: u32) -> Value {
        unreachable!("rules with lists are only listed");
    }

    /// Given a loop whose range is not empty, may do all of its work, or count all of its turns at once.
    fn enter_range(_emitter: &mut Emitter<Self>, _range: &Loop, _slot: Slot, _ends: [Bounded; 2]) -> Entered {
        Entered::Nothing
    }
}

/// What [`Form::enter_range`] has done.
#[derive(PartialEq, Eq)]
pub(super) enum Entered {
    Nothing,
    Counted,
    Finished,
}

pub(super) struct Emitter<'a, 'b, F> {
    pub(super) builder: &'a mut FunctionBuilder<'b>,
    pub(super) program: &'a Program,
    pub(super) form: F,
    /// A pointer to the [`Lists`], and how many are in use.
    pub(super) lists: Value,
    pub(super) list_count: i64,
    /// For each loop around this point, where `continue` and `break` go.
    pub(super) loops: Vec<[Block; 2]>,
    /// For each call around this point, where `return` goes.
    pub(super) calls: Vec<Block>,
    /// The cases of each `if` that are thought rare, by their addresses.
    pub(super) rare: HashSet<*const Node>,
    slots: Vec<Held>,
}

impl<'a, 'b, F: Form> Emitter<'a, 'b, F> {
    /// Starts with the position at the pointer `heap`, whose coordinates are at most `last`.
    pub(super) fn new(
        builder: &'a mut FunctionBuilder<'b>,
        program: &'a Program,
        form: F,
        lists: Value,
        heap: Value,
        last: &[u64],
    ) -> Self {
        let held =
            |&changes: &bool| if changes { Held::Changing(builder.declare_var(I64)) } else { Held::Unset };
        let slots = program.is_reassigned.iter().map(held).collect();
        let mut emitter = Self {
            builder,
            program,
            form,
            lists,
            list_count: 0,
            loops: Vec::new(),
            calls: Vec::new(),
            rare: HashSet::new(),
            slots,
        };
        for (slot, &last) in last.iter().enumerate() {
            let value = emitter.load(heap, slot);
            emitter.set(slot, Bounded { value, bounds: Interval::new(0, last.into()) });
        }
        emitter
    }

    pub(super) fn get(&mut self, slot: Slot) -> Bounded {
        match self.slots[slot] {
            Held::Fixed(value) => value,
            Held::Changing(variable) => {
                Bounded { value: self.builder.use_var(variable), bounds: Interval::ANY }
            }
            Held::Unset => unreachable!("a variable is declared before it is used"),
        }
    }

    pub(super) fn set(&mut self, slot: Slot, value: Bounded) {
        match self.slots[slot] {
            Held::Changing(variable) => self.builder.def_var(variable, value.value),
            _ => self.slots[slot] = Held::Fixed(value),
        }
    }

    pub(super) fn word(&mut self, value: i64) -> Value {
        self.builder.ins().iconst(I64, value)
    }

    pub(super) fn constant(&mut self, value: i64) -> Bounded {
        Bounded { value: self.word(value), bounds: Interval::only(value) }
    }

    /// Word number `index` from `pointer`.
    pub(super) fn load(&mut self, pointer: Value, index: usize) -> Value {
        self.builder.ins().load(I64, MemFlagsData::trusted(), pointer, 8 * index as i32)
    }

    /// That of item number `index` from `pointer`, where each has so many `bytes`.
    pub(super) fn item_address(&mut self, pointer: Value, index: Value, bytes: usize) -> Value {
        let offset = self.builder.ins().imul_imm_s(index, bytes as i64);
        self.builder.ins().iadd(pointer, offset)
    }

    /// A pointer to a copy of `words` on the stack.
    pub(super) fn spill(&mut self, words: &[Value]) -> Value {
        let bytes = 8 * words.len().max(1) as u32;
        let slot =
            self.builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, bytes, 3));
        let pointer = self.builder.ins().stack_addr(I64, slot, 0);
        for (&word, index) in words.iter().zip(0..) {
            self.builder.ins().store(MemFlagsData::trusted(), word, pointer, 8 * index);
        }
        pointer
    }

    /// Calls an `extern "C"` function, whose arguments and result have 64 bits each.
    pub(super) fn call(&mut self, function: *const (), arguments: &[Value]) -> Value {
        let mut signature = Signature::new(self.builder.func.signature.call_conv);
        signature.params.extend(arguments.iter().map(|_| AbiParam::new(I64)));
        signature.returns.push(AbiParam::new(I64));
        let signature = self.builder.import_signature(signature);
        let address = self.word(function as i64);
        let call = self.builder.ins().call_indirect(signature, address, arguments);
        self.builder.inst_results(call)[0]
    }

    pub(super) fn compare(&mut self, condition: IntCC, value: Value, with: i64) -> Value {
        self.builder.ins().icmp_imm_s(condition, value, with)
    }

    /// A block with one parameter.
    pub(super) fn block_with_value(&mut self) -> Block {
        let block = self.builder.create_block();
        self.builder.append_block_param(block, I64);
        block
    }

    /// Goes to `block` with `value` if `condition` is not zero, and else goes on.
    pub(super) fn leave_if(&mut self, condition: Value, block: Block, value: Value) {
        self.branch_off(condition, block, &[value.into()]);
    }

    /// The same with any `arguments`. What follows a cold block is as cold.
    pub(super) fn branch_off(&mut self, condition: Value, block: Block, arguments: &[BlockArg]) {
        let next = self.builder.create_block();
        if self.builder.current_block().is_some_and(|here| self.builder.func.layout.is_cold(here)) {
            self.builder.set_cold_block(next);
        }
        self.builder.ins().brif(condition, block, arguments, next, &[]);
        self.builder.switch_to_block(next);
    }

    /// Goes on in `block`, and gives its parameter.
    pub(super) fn arrive(&mut self, block: Block) -> Value {
        self.builder.switch_to_block(block);
        self.builder.block_params(block)[0]
    }
}

/// What a slot holds. One that never changes is a plain value: as a variable, it would look to Cranelift as if
/// inner loops changed it, and nothing computed from it could leave them.
#[derive(Clone, Copy)]
enum Held {
    Unset,
    Fixed(Bounded),
    Changing(Variable),
}
