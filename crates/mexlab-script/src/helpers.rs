//! The Rhai engine that rules and conjectures share: its limits, and mexlab's functions.

use std::any::TypeId;
use std::sync::LazyLock;

use mexlab_core::{Error, Result};
use rhai::packages::{Package, StandardPackage};
use rhai::{
    Array, Dynamic, Engine, EvalAltResult, FnPtr, ImmutableString, NativeCallContext, Position, Scope,
};

use crate::arithmetic::{Fault, Op, SPELLINGS, Spelling, divisors};

/// The most items of a list or a map, and the most bytes of a text.
const MAX_ITEMS: usize = 1_000_000;
/// The deepest nesting of an expression, and of calls. Rhai recurses for each level.
const MAX_NESTING: usize = 400;
const MAX_CALLS: usize = 100;

static STANDARD: LazyLock<StandardPackage> = LazyLock::new(StandardPackage::new);

pub(crate) type Fallible<T> = std::result::Result<T, Box<EvalAltResult>>;

fn raise<T>(result: Result<T, Fault>) -> Fallible<T> {
    result.map_err(|fault| EvalAltResult::ErrorArithmetic(fault.message().into(), Position::NONE).into())
}

fn fold(items: &Array, op: Op, start: Option<i64>) -> Fallible<i64> {
    let mut result = start;
    for item in items {
        let item = item.as_int().map_err(|kind| format!("expected integers, not {kind}"))?;
        result = Some(result.map_or(Ok(item), |result| raise(op.apply(result, item)))?);
    }
    Ok(result.ok_or("the list is empty")?)
}

fn any(context: NativeCallContext, items: Array, test: FnPtr) -> Fallible<bool> {
    items.into_iter().try_fold(false, |any, item| Ok(any || test.call_within_context(&context, (item,))?))
}

/// Rhai's own shifts wrap, so each operation on integers is replaced by the one that compiled code has.
fn register_arithmetic(engine: &mut Engine) {
    for &Spelling { op, name, arity, is_test } in &SPELLINGS {
        match (arity, is_test) {
            (1, false) => engine.register_fn(name, move |a: i64| raise(op.apply(a, 0))),
            (1, true) => engine.register_fn(name, move |a: i64| op.apply(a, 0) == Ok(1)),
            (_, false) => engine.register_fn(name, move |a: i64, b: i64| raise(op.apply(a, b))),
            (_, true) => engine.register_fn(name, move |a: i64, b: i64| op.apply(a, b) == Ok(1)),
        };
        if arity == 2 && !is_test && !name.starts_with(char::is_alphabetic) {
            engine.register_fn(format!("{name}="), move |a: &mut i64, b: i64| {
                raise(op.apply(*a, b)).map(|result| *a = result)
            });
        }
    }
    engine.set_fast_operators(false);
}

/// Rhai finds values of different types unequal and says nothing, so `1 <= k <= 3` would silently be false.
pub(crate) fn refuse_mixed_comparisons(engine: &mut Engine) {
    let types = [
        (TypeId::of::<bool>(), "a Boolean"),
        (TypeId::of::<i64>(), "a number"),
        (TypeId::of::<ImmutableString>(), "text"),
        (TypeId::of::<char>(), "text"),
        (TypeId::of::<Array>(), "a list"),
    ];
    for ((a, first), (b, second)) in
        types.into_iter().flat_map(|a| types.map(|b| (a, b))).filter(|(a, b)| a.1 != b.1)
    {
        for comparison in ["==", "!=", "<", "<=", ">", ">="] {
            let hint = if first == "a Boolean" { "; for a <= k <= b, write a <= k && k <= b" } else { "" };
            engine.register_raw_fn(comparison, [a, b], move |_, _| {
                Fallible::<bool>::Err(format!("{first} is compared with {second}{hint}").into())
            });
        }
    }
}

/// An engine that can parse, and has no functions.
pub(crate) fn parser() -> Engine {
    let mut engine = Engine::new_raw();
    engine
        .set_max_expr_depths(MAX_NESTING, MAX_NESTING)
        .set_max_call_levels(MAX_CALLS)
        .disable_symbol("eval");
    engine.set_max_array_size(MAX_ITEMS).set_max_map_size(MAX_ITEMS).set_max_string_size(MAX_ITEMS);
    engine
}

/// An engine with Rhai's standard functions and mexlab's. It reads and writes nothing.
pub(crate) fn engine() -> Engine {
    let mut engine = parser();
    STANDARD.register_into_engine(&mut engine);
    register_arithmetic(&mut engine);
    engine
        .register_fn("sleep", |_: i64| Fallible::<()>::Err("an expression may not sleep".into()))
        .register_fn("divisors", |n: i64| {
            Fallible::<Array>::Ok(raise(divisors(n))?.into_iter().map(Dynamic::from).collect())
        })
        .register_fn("sum", |items: Array| fold(&items, Op::Add, Some(0)))
        .register_fn("prod", |items: Array| fold(&items, Op::Multiply, Some(1)))
        .register_fn("xor", |items: Array| fold(&items, Op::Xor, Some(0)))
        .register_fn("max", |items: Array| fold(&items, Op::Max, None))
        .register_fn("min", |items: Array| fold(&items, Op::Min, None))
        .register_fn("any", any);
    engine
}

/// The value of an integer expression, such as `A+1`, in these `variables`.
pub fn evaluate(text: &str, variables: &[(String, i64)]) -> Result<i64> {
    static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
        let mut engine = engine();
        engine.set_max_operations(1_000_000);
        engine
    });
    let mut scope = Scope::new();
    for (name, value) in variables {
        scope.push_constant(name, *value);
    }
    ENGINE.eval_expression_with_scope(&mut scope, text).map_err(|mut error| {
        error.clear_position();
        Error::Input(format!("cannot work out '{text}': {error}"))
    })
}
