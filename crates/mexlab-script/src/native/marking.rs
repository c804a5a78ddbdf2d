//! The form of compiled rules that marks each option's value straight from a table, as a C programmer would.
//!
//! It names no fault. On anything unusual it gives up, and the listing form takes over that position.

use std::marker::PhantomData;
use std::sync::atomic::AtomicU32;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::types::{I32, I64};
use mexlab_core::UNKNOWN;

use super::code::Code;
use super::emitter::{Emitter, Lists};
use super::marked::Marked;
use super::marks::{Marks, Segment, Segments};
use super::sampling::rare_cases;
use crate::tree::Program;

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

                lines: 0,
                lines_left: most_lines.min(cells + SPARE_LINES),
                has_long_loop: false,
                probed: None,
            };
            let last: Vec<_> = sides.iter().map(|side| side - 1).collect();
            let mut emitter = Emitter::new(builder, program, form, lists, heap, &last);
            let fuel = emitter.word(fuel as i64);
            emitter.builder.def_var(emitter.form.fuel, fuel);
            emitter.rare = rare_cases(program, &last);
            emitter.statement(&program.body);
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
