//! The form of compiled rules that marks each option's value straight from a table, as a C programmer would.
//!
//! It names no fault. On anything unusual it gives up, and the listing form takes over that position.

use std::marker::PhantomData;
use std::sync::atomic::AtomicU32;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use cranelift_frontend::Variable;
use mexlab_core::{ILLEGAL, Line, UNKNOWN};

use super::code::Code;
use super::emitter::{Bounded, Emitter, Entered, Form, Lists};
use super::interval::Interval;
use super::lines::steps;
use super::marks::{Marks, Segment, Segments};
use crate::tree::{Loop, Program, Slot};

/// The most turns for one position that are taken one by one, so that the table can look at its monitor in time.
const FUEL: u64 = 1 << 21;
/// The most lines of all loops together, besides one for each position of the table.
const SPARE_LINES: usize = 1 << 12;
/// What the function returns when it gives up, unless a value was too large: it then returns that value.
const GIVEN_UP: i64 = -1;
const DONE: i64 = 0;

/// What compiled code hands back to [`record`].
struct Recipient<'a, S> {
    table: &'a [AtomicU32],
    segments: &'a mut S,
}

/// The fields of a segment come in registers, and the quick case calls nothing, so that it need save none.
extern "C" fn record<S: Segments>(
    to: &mut Recipient<S>,
    line: usize,
    stride: usize,
    first: usize,
    cell: usize,
    count: usize,
) -> i64 {
    #[inline(never)]
    extern "C" fn add<S: Segments>(
        to: &mut S,
        line: usize,
        stride: usize,
        first: usize,
        cell: usize,
        count: usize,
    ) -> i64 {
        to.add(Segment { line, stride, first, cell, count });
        0
    }
    match to.segments.try_add(to.table, Segment { line, stride, first, cell, count }) {
        true => 0,
        false => add(to.segments, line, stride, first, cell, count),
    }
}

/// Why compiled code did not finish.
pub(crate) enum Stop {
    /// The marks have no room for this value.
    TooLarge(u32),
    GivenUp,
}

struct Marked<'a> {
    sides: &'a [u64],
    /// The function's arguments.
    cells: Value,
    stamps: Value,
    room: Value,
    stamp: Value,
    segments: Value,
    /// The function that takes them.
    record: *const (),
    fuel: Variable,
    /// Blocks that return their parameter, that give up with a fault's code, and without one.
    exit: Block,
    fault: Block,
    give_up: Block,
    /// Whether the options of the loop in hand have been shown to lie in the table.
    is_inside: bool,
    /// The lines that have been numbered, and how many more may be.
    lines: usize,
    lines_left: usize,
    /// Whether some loop takes its turns one by one, and their number varies.
    has_long_loop: bool,
    /// While a loop along lines is tried at one of its ends: the options there.
    probed: Option<Vec<Vec<Value>>>,
}

impl Emitter<'_, '_, Marked<'_>> {
    fn give_up_if(&mut self, condition: Value) {
        self.branch_off(condition, self.form.give_up, &[]);
    }

    /// Gives up unless the table has `position`.
    fn require_inside(&mut self, position: &[Bounded]) {
        for (x, &side) in position.iter().zip(self.form.sides) {
            if !x.bounds.is_within(Interval::new(0, i128::from(side) - 1)) {
                let is_outside = self.compare(IntCC::UnsignedGreaterThanOrEqual, x.value, side as i64);
                self.give_up_if(is_outside);
            }
        }
    }

    /// The sum of `values` times their `weights`.
    fn weigh(&mut self, terms: impl IntoIterator<Item = (Value, i64)>) -> Value {
        let zero = self.word(0);
        terms.into_iter().fold(zero, |sum, (value, weight)| {
            let term = self.builder.ins().imul_imm_s(value, weight);
            self.builder.ins().iadd(sum, term)
        })
    }

    /// The terms whose sum is the number of a position's cell.
    fn cell_terms(&self, position: impl DoubleEndedIterator<Item = Value>) -> Vec<(Value, i64)> {
        let mut stride = 1;
        let weighted = |(x, &side): (Value, &u64)| {
            let weight = stride;
            stride *= side as i64;
            (x, weight)
        };
        position.rev().zip(self.form.sides.iter().rev()).map(weighted).collect()
    }

    fn value_at(&mut self, position: &[Bounded]) -> Value {
        let mut terms = self.cell_terms(position.iter().map(|x| x.value));
        // Older values are those of outer loops. With them first, most of the sum can leave the inner loop.
        terms.sort_by_key(|&(value, _)| value);
        let address = terms.into_iter().fold(self.form.cells, |address, (x, weight)| {
            let offset = self.builder.ins().imul_imm_s(x, 4 * weight);
            self.builder.ins().iadd(address, offset)
        });
        self.builder.ins().uload32(MemFlagsData::trusted(), address, 0)
    }

    /// Takes `turns` from the fuel. They are unsigned, and one more than `but_one`.
    fn burn(&mut self, but_one: Value) {
        let fuel = self.builder.use_var(self.form.fuel);
        let is_short = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, but_one, fuel);
        self.give_up_if(is_short);
        let rest = self.builder.ins().isub(fuel, but_one);
        let rest = self.builder.ins().iadd_imm_s(rest, -1);
        self.builder.def_var(self.form.fuel, rest);
    }

    /// The lines that options with these `steps` walk along, if they are single positions and the lines are not too many.
    fn claim_lines(&mut self, steps: &[Vec<i64>]) -> Option<Vec<Line>> {
        let sides = self.form.sides;
        let line = |step: &Vec<i64>| (step.len() == sides.len()).then(|| Line::new(step, sides))?;
        let lines: Vec<_> = steps.iter().map(line).collect::<Option<_>>()?;
        self.form.lines_left =
            lines.iter().try_fold(self.form.lines_left, |left, line| left.checked_sub(line.count))?;
        Some(lines)
    }

    /// The options of one turn of a loop, each checked to be in the table.
    fn probe(&mut self, range: &Loop, slot: Slot, at: Bounded) -> Vec<Vec<Value>> {
        self.form.probed = Some(Vec::new());
        self.set(slot, at);
        self.node(&range.body);
        self.form.probed.take().unwrap_or_default()
    }

    /// Records the segment of `count` positions that starts at `first`.
    fn record_segment(&mut self, line: Line, first: &[Value], count: Value) {
        let place = self.builder.ins().udiv_imm_u(first[line.pivot], line.direction[line.pivot]);
        let drift = line
            .direction
            .iter()
            .zip(&line.weights)
            .fold(0i64, |sum, (x, weight)| sum.wrapping_sub(x.wrapping_mul(*weight)));
        let number =
            self.weigh(first.iter().copied().zip(line.weights.iter().copied()).chain([(place, drift)]));
        let number = self.builder.ins().iadd_imm_s(number, line.offset.wrapping_add(self.form.lines as i64));
        let cell = self.weigh(self.cell_terms(first.iter().copied()));
        let stride = self.word(line.stride as i64);
        self.form.lines += line.count;
        self.call(self.form.record, &[self.form.segments, number, stride, place, cell, count]);
    }
}

impl Form for Marked<'_> {
    fn fault(emitter: &mut Emitter<Self>, _: u32) -> Block {
        emitter.form.fault
    }

    fn turn(emitter: &mut Emitter<Self>, _: u32) {
        emitter.form.has_long_loop = true;
        let none = emitter.word(0);
        emitter.burn(none);
    }

    fn offer(emitter: &mut Emitter<Self>, coordinates: &[Bounded], _: u32) {
        let parts = coordinates.chunks(emitter.form.sides.len());
        if !emitter.form.is_inside {
            parts.clone().for_each(|part| emitter.require_inside(part));
        }
        if let Some(probed) = &mut emitter.form.probed {
            return probed.push(coordinates.iter().map(|x| x.value).collect());
        }
        let values: Vec<_> = parts.map(|part| emitter.value_at(part)).collect();
        let after = emitter.program.has_illegal.then(|| emitter.block_with_value());
        if let Some(after) = after {
            for &value in &values {
                let is_illegal = emitter.compare(IntCC::Equal, value, ILLEGAL.into());
                emitter.leave_if(is_illegal, after, value);
            }
        }
        let zero = emitter.word(0);
        let all_bits = values.iter().fold(zero, |bits, &value| emitter.builder.ins().bor(bits, value));
        let sum = values.iter().fold(zero, |sum, &value| emitter.builder.ins().bxor(sum, value));
        // An unknown cell has all bits set, so this one test finds it too.
        let is_too_large =
            emitter.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, all_bits, emitter.form.room);
        emitter.leave_if(is_too_large, emitter.form.exit, all_bits);
        let offset = emitter.builder.ins().ishl_imm_u(sum, 2);
        let address = emitter.builder.ins().iadd(emitter.form.stamps, offset);
        emitter.builder.ins().store(MemFlagsData::trusted(), emitter.form.stamp, address, 0);
        if let Some(after) = after {
            emitter.builder.ins().jump(after, &[zero.into()]);
            emitter.arrive(after);
        }
    }

    fn enter_range(emitter: &mut Emitter<Self>, range: &Loop, slot: Slot, ends: [Bounded; 2]) -> Entered {
        if range.has_exit {
            return Entered::Nothing;
        }
        let span = emitter.builder.ins().isub(ends[1].value, ends[0].value);
        let steps = steps(&range.body, slot, &emitter.program.is_reassigned);
        let Some(lines) = steps.as_ref().and_then(|steps| emitter.claim_lines(steps)) else {
            emitter.form.has_long_loop |= ends.iter().any(|end| end.bounds.low != end.bounds.high);
            emitter.burn(span);
            // Options that are linear in the turn lie between those at the ends.
            if steps.is_some() {
                ends.into_iter().for_each(|end| drop(emitter.probe(range, slot, end)));
                emitter.form.is_inside = true;
            }
            return Entered::Counted;
        };
        // The list of segments must stay short, even where each is.
        let none = emitter.word(0);
        emitter.burn(none);
        let [at_first, at_last] = ends.map(|end| emitter.probe(range, slot, end));
        let count = emitter.builder.ins().iadd_imm_s(span, 1);
        for (line, (first, last)) in lines.into_iter().zip(at_first.iter().zip(&at_last)) {
            let earliest = if line.is_backwards { last } else { first };
            emitter.record_segment(line, earliest, count);
        }
        Entered::Finished
    }

    fn leave_range(emitter: &mut Emitter<Self>) {
        emitter.form.is_inside = false;
    }
}

pub(crate) struct Marking<S> {
    code: Code,
    segments: PhantomData<fn(S)>,
    sides: Vec<u64>,
    cells: usize,
    /// The number of lines that its loops can walk along.
    pub(crate) lines: usize,
    pub(crate) has_long_loop: bool,
    /// The turns that the segments of one position may stand for.
    pub(crate) line_turns: u64,
}

impl<S: Segments> Marking<S> {
    /// For a table with these `sides`. Its loops take at most `max_turns` in all, and use at most `most_lines`.
    pub(crate) fn new(program: &Program, sides: &[u64], max_turns: u64, most_lines: usize) -> Option<Self> {
        let cells = sides
            .iter()
            .try_fold(1usize, |cells, &side| cells.checked_mul(side as usize))
            .filter(|&cells| cells <= 1 << 48)?;
        let fuel = FUEL.min(max_turns / 2);
        let mut lines = 0;
        let mut has_long_loop = false;
        let code = Code::new(|builder, [heap, table, stamps, room, stamp, lists, segments]| {
            let [exit, fault, give_up] = [1, 1, 0].map(|parameters| {
                let block = builder.create_block();
                (0..parameters).for_each(|_| _ = builder.append_block_param(block, I64));
                builder.set_cold_block(block);
                block
            });
            let form = Marked {
                sides,
                cells: table,
                stamps,
                room,
                stamp: builder.ins().ireduce(I32, stamp),
                segments,
                record: record::<S> as *const (),
                fuel: builder.declare_var(I64),
                exit,
                fault,
                give_up,
                is_inside: false,
                lines: 0,
                lines_left: most_lines.min(cells + SPARE_LINES),
                has_long_loop: false,
                probed: None,
            };
            let last: Vec<_> = sides.iter().map(|side| side - 1).collect();
            let mut emitter = Emitter::new(builder, program, form, lists, heap, &last);
            let fuel = emitter.word(fuel as i64);
            emitter.builder.def_var(emitter.form.fuel, fuel);
            emitter.node(&program.body);
            let done = emitter.word(DONE);
            emitter.builder.ins().return_(&[done]);
            emitter.arrive(fault);
            emitter.builder.ins().jump(give_up, &[]);
            emitter.builder.switch_to_block(give_up);
            let given_up = emitter.word(GIVEN_UP);
            emitter.builder.ins().return_(&[given_up]);
            lines = emitter.form.lines;
            has_long_loop = emitter.form.has_long_loop;
            emitter.arrive(exit)
        })?;
        Some(Self {
            code,
            segments: PhantomData,
            sides: sides.into(),
            cells,
            lines,
            has_long_loop,
            line_turns: max_turns - fuel,
        })
    }

    /// Marks the values of the options of `heap`, except those in the `segments` that it adds.
    #[inline]
    pub(crate) fn run(
        &self,
        table: &[AtomicU32],
        heap: &[u64],
        marks: &mut Marks,
        segments: &mut S,
    ) -> Result<(), Stop> {
        assert!(
            table.len() == self.cells
                && heap.len() == self.sides.len()
                && heap.iter().zip(&self.sides).all(|(x, side)| x < side)
        );
        type Function<S> = extern "C" fn(
            *const u64,
            *const AtomicU32,
            *mut u32,
            usize,
            u64,
            &mut Lists,
            &mut Recipient<S>,
        ) -> i64;
        // SAFETY: `new` compiled a function of these arguments, for the table and the bounds just asserted. It reads
        // only cells whose coordinates it has checked or bounded, by aligned loads, which are relaxed atomic ones.
        // It writes a stamp only at an XOR of values below their number, which is a power of two.
        let function = unsafe { std::mem::transmute::<*const u8, Function<S>>(self.code.address()) };
        let Marks { stamps, stamp, lists } = marks;
        match function(
            heap.as_ptr(),
            table.as_ptr(),
            stamps.as_mut_ptr(),
            stamps.len(),
            (*stamp).into(),
            lists,
            &mut Recipient { table, segments },
        ) {
            DONE => Ok(()),
            value => Err(u32::try_from(value)
                .ok()
                .filter(|&value| value != UNKNOWN)
                .map_or(Stop::GivenUp, Stop::TooLarge)),
        }
    }
}
