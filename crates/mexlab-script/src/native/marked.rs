//! The instructions that mark the value of an option, straight from the table.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use cranelift_frontend::Variable;
use mexlab_core::{ILLEGAL, Line};

use super::emitter::{Bounded, Emitter, Entered, Form};
use super::interval::Interval;
use super::lines::{Guard, Straight};
use crate::tree::{Loop, Node, Slot};

/// The options that one turn of a walk marks.
const UNROLLED: i64 = 4;

pub(super) struct Marked<'a> {
    pub(super) sides: &'a [u64],
    /// The function's arguments.
    pub(super) cells: Value,
    pub(super) stamps: Value,
    pub(super) room: Value,
    pub(super) stamp: Value,
    pub(super) segments: Value,
    /// The function that takes them.
    pub(super) record: *const (),
    pub(super) fuel: Variable,
    /// Blocks that return their parameter, that give up with a fault's code, and without one.
    pub(super) exit: Block,
    pub(super) fault: Block,
    pub(super) give_up: Block,
    /// The lines that have been numbered, and how many more may be.
    pub(super) lines: usize,
    pub(super) lines_left: usize,
    /// Whether some loop takes its turns one by one, and their number varies.
    pub(super) has_long_loop: bool,
    /// While a straight loop is tried at one of its ends: the options there.
    pub(super) probed: Option<Vec<Vec<Value>>>,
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

    /// `start` plus `values` times their `weights`.
    fn weigh(&mut self, start: Value, terms: impl IntoIterator<Item = (Value, i64)>) -> Value {
        terms.into_iter().fold(start, |sum, (value, weight)| {
            let term = self.builder.ins().imul_imm_s(value, weight);
            self.builder.ins().iadd(sum, term)
        })
    }

    /// For each coordinate, the cells from one value to the next.
    fn strides(&self) -> Vec<i64> {
        (1..=self.form.sides.len())
            .map(|after| self.form.sides[after..].iter().product::<u64>() as i64)
            .collect()
    }

    fn address_of(&mut self, position: &[Value]) -> Value {
        let mut terms =
            Vec::from_iter(position.iter().copied().zip(self.strides().into_iter().map(|stride| 4 * stride)));
        // Older values are those of outer loops. With them first, most of the sum can leave the inner loop.
        terms.sort_by_key(|&(value, _)| value);
        self.weigh(self.form.cells, terms)
    }

    /// Marks the value of the option whose parts have their cells at these `addresses`.
    fn mark(&mut self, addresses: impl IntoIterator<Item = Value>) {
        let after = self.program.has_illegal.then(|| self.builder.create_block());
        let mut sum = self.word(0);
        for address in addresses {
            let value = self.builder.ins().uload32(MemFlagsData::trusted(), address, 0);
            if let Some(after) = after {
                let is_illegal = self.compare(IntCC::Equal, value, ILLEGAL.into());
                self.branch_off(is_illegal, after, &[]);
            }
            // An unknown cell has all bits set, so this one test finds it too.
            let is_too_large =
                self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, value, self.form.room);
            self.leave_if(is_too_large, self.form.exit, value);
            sum = self.builder.ins().bxor(sum, value);
        }
        let address = self.item_address(self.form.stamps, sum, 4);
        self.builder.ins().store(MemFlagsData::trusted(), self.form.stamp, address, 0);
        after.into_iter().for_each(|after| self.go_on_in(after));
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

    /// The options of the `statements` of one turn, each checked to be in the table.
    fn probe(&mut self, statements: &[Node], slot: Slot, at: Bounded) -> Vec<Vec<Value>> {
        self.form.probed = Some(Vec::new());
        self.set(slot, at);
        statements.iter().for_each(|statement| _ = self.node(statement));
        self.form.probed.take().unwrap_or_default()
    }

    /// The ends of the turns in which `guard` holds. If there are none, it goes to `after`.
    fn narrow(&mut self, guard: &Guard, slot: Slot, ends: [Bounded; 2], after: Block) -> [Bounded; 2] {
        let [at_first, at_last] = ends.map(|end| {
            self.set(slot, end);
            self.node(&guard.margin)
        });
        // The margin changes by 1 in each turn, and is least at one end. That moves in by what the margin lacks.
        let (least, most) = if guard.rises { (at_first, at_last) } else { (at_last, at_first) };
        let never_holds = self.compare(IntCC::SignedLessThan, most.value, 0);
        self.branch_off(never_holds, after, &[]);
        let zero = self.word(0);
        let lack = self.builder.ins().smin(least.value, zero);
        let bounds = ends[0].bounds.or(ends[1].bounds);
        match guard.rises {
            true => [Bounded { value: self.builder.ins().isub(ends[0].value, lack), bounds }, ends[1]],
            false => [ends[0], Bounded { value: self.builder.ins().iadd(ends[1].value, lack), bounds }],
        }
    }

    /// Records the segment of `count` positions that starts at `first`.
    fn record_segment(&mut self, line: Line, first: &[Value], count: Value) {
        let place = self.builder.ins().udiv_imm_u(first[line.pivot], line.direction[line.pivot]);
        let drift = line
            .direction
            .iter()
            .zip(&line.weights)
            .fold(0i64, |sum, (x, weight)| sum.wrapping_sub(x.wrapping_mul(*weight)));
        let offset = self.word(line.offset.wrapping_add(self.form.lines as i64));
        let number = self
            .weigh(offset, first.iter().copied().zip(line.weights.iter().copied()).chain([(place, drift)]));
        let zero = self.word(0);
        let cell = self.weigh(zero, first.iter().copied().zip(self.strides()));
        let stride = self.word(line.stride as i64);
        self.form.lines += line.count;
        self.call(self.form.record, &[self.form.segments, number, stride, place, cell, count]);
    }

    /// Marks `turns` times, and at least once, so `many` options in a row. Each part has an address, and the bytes to its next.
    fn mark_in_turns(&mut self, parts: &[(Value, i64)], turns: Value, many: i64) {
        let top = self.block_with_value();
        let addresses = Vec::from_iter(parts.iter().map(|_| self.builder.append_block_param(top, I64)));
        let arguments = |turns: Value, addresses: Vec<Value>| {
            Vec::from_iter([turns].into_iter().chain(addresses).map(Into::into))
        };
        self.builder.ins().jump(top, &arguments(turns, parts.iter().map(|&(address, _)| address).collect()));
        let left = self.arrive(top);
        let moved = |emitter: &mut Self, by: i64| {
            let each = addresses.iter().zip(parts);
            Vec::from_iter(each.map(|(&address, (_, bytes))| {
                emitter.builder.ins().iadd_imm_s(address, bytes.wrapping_mul(by))
            }))
        };
        for option in 0..many {
            let cells = moved(self, option);
            self.mark(cells);
        }
        let (next, left) = (moved(self, many), self.builder.ins().iadd_imm_s(left, -1));
        let goes_on = self.compare(IntCC::SignedGreaterThan, left, 0);
        self.branch_off(goes_on, top, &arguments(left, next));
    }

    /// Marks `count` options, which start at `first` and move by `step`. It needs no check of where they are.
    fn walk(&mut self, first: &[Value], step: &[i64], count: Value) {
        let strides = self.strides();
        let bytes = |step: &[i64]| {
            step.iter()
                .zip(&strides)
                .fold(0i64, |sum, (x, stride)| sum.wrapping_add(x.wrapping_mul(4 * stride)))
        };
        let parts = first.chunks(strides.len()).zip(step.chunks(strides.len()));
        let parts = Vec::from_iter(parts.map(|(part, step)| (self.address_of(part), bytes(step))));
        let [few, many, after] = [(); 3].map(|()| self.builder.create_block());
        let is_short = self.compare(IntCC::SignedLessThan, count, UNROLLED);
        self.builder.ins().brif(is_short, few, &[], many, &[]);
        self.builder.switch_to_block(few);
        self.mark_in_turns(&parts, count, 1);
        self.builder.ins().jump(after, &[]);

        // To mark twice does no harm, so the last few overlap the others, and need no loop of their own.
        self.builder.switch_to_block(many);
        let ends = Vec::from_iter(
            parts.iter().map(|&(address, bytes)| (self.weigh(address, [(count, bytes)]), bytes)),
        );
        for back in 1..UNROLLED {
            let cells = ends
                .iter()
                .map(|&(end, bytes)| self.builder.ins().iadd_imm_s(end, bytes.wrapping_mul(-back)));
            let cells = Vec::from_iter(cells);
            self.mark(cells);
        }
        let turns = self.builder.ins().udiv_imm_u(count, UNROLLED);
        self.mark_in_turns(&parts, turns, UNROLLED);
        self.go_on_in(after);
    }

    /// Counts the turns between these `ends`, which are taken one by one.
    fn burn_range(&mut self, ends: [Bounded; 2]) {
        self.form.has_long_loop |= ends.iter().any(|end| end.bounds.low != end.bounds.high);
        let span = self.builder.ins().isub(ends[1].value, ends[0].value);
        self.burn(span);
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
        let size = emitter.form.sides.len();
        coordinates.chunks(size).for_each(|part| emitter.require_inside(part));
        let option = Vec::from_iter(coordinates.iter().map(|x| x.value));
        if let Some(probed) = &mut emitter.form.probed {
            return probed.push(option);
        }
        let addresses = Vec::from_iter(option.chunks(size).map(|part| emitter.address_of(part)));
        emitter.mark(addresses);
    }

    fn enter_range(emitter: &mut Emitter<Self>, range: &Loop, slot: Slot, mut ends: [Bounded; 2]) -> Entered {
        if range.has_exit {
            return Entered::Nothing;
        }
        let Some(Straight { guard, statements, steps }) =
            Straight::of(&range.body, slot, &emitter.program.is_reassigned)
        else {
            emitter.burn_range(ends);
            return Entered::Counted;
        };
        // The many short segments of a guarded inner loop cost more than their options.
        let lines =
            (guard.is_none() || emitter.loops.is_empty()).then(|| emitter.claim_lines(&steps)).flatten();
        if lines.is_some() && guard.is_none() {
            // The list of segments must stay short, even where each is.
            let none = emitter.word(0);
            emitter.burn(none);
        } else {
            emitter.burn_range(ends);
        }
        let after = emitter.builder.create_block();
        if let Some(guard) = &guard {
            ends = emitter.narrow(guard, slot, ends, after);
        }
        let [at_first, at_last] = ends.map(|end| emitter.probe(statements, slot, end));
        let span = emitter.builder.ins().isub(ends[1].value, ends[0].value);
        let count = emitter.builder.ins().iadd_imm_s(span, 1);
        match lines {
            Some(lines) => {
                for (line, (first, last)) in lines.into_iter().zip(at_first.iter().zip(&at_last)) {
                    let earliest = if line.is_backwards { last } else { first };
                    emitter.record_segment(line, earliest, count);
                }
            }
            None => at_first.iter().zip(&steps).for_each(|(first, step)| emitter.walk(first, step, count)),
        }
        emitter.go_on_in(after);
        Entered::Finished
    }
}
