//! The Rhai engine of conjectures: its limits and its functions.

use std::sync::LazyLock;

use mexlab_mum::Algebra;
use num_integer::Integer;
use rhai::packages::{Package, StandardPackage};
use rhai::{Array, Dynamic, Engine, EvalAltResult, FnPtr, NativeCallContext};

/// The steps of one evaluation, after which it counts as never ending.
pub(super) const MAX_OPERATIONS: u64 = 1_000_000;
const MAX_ITEMS: usize = 10_000;

static STANDARD: LazyLock<StandardPackage> = LazyLock::new(StandardPackage::new);

type Fallible<T> = std::result::Result<T, Box<EvalAltResult>>;

fn integers(items: &Array) -> Fallible<Vec<i64>> {
    items
        .iter()
        .map(|item| item.as_int().map_err(|kind| format!("expected integers, not {kind}").into()))
        .collect()
}

fn fits(value: impl TryInto<i64>) -> Fallible<i64> {
    value.try_into().map_err(|_| "the result overflows 64 bits".into())
}

fn ring(modulus: i64) -> Fallible<Algebra> {
    Algebra::modulo(modulus.max(0) as u64).map_err(|error| error.to_string().into())
}

fn element(algebra: &Algebra, heap: i64) -> u64 {
    let heap = if heap < 0 { heap.rem_euclid(algebra.order() as i64) } else { heap };
    algebra.element(&(heap as u64).into())
}

fn inverse(algebra: &Algebra, heap: i64) -> Fallible<i64> {
    fits(
        algebra
            .inverse(element(algebra, heap))
            .ok_or_else(|| format!("{heap} has no inverse in {algebra}"))?,
    )
}

pub(super) fn engine(algebra: Option<&Algebra>) -> Engine {
    let mut engine = Engine::new_raw();
    STANDARD.register_into_engine(&mut engine);
    engine
        .set_max_operations(MAX_OPERATIONS)
        .set_max_array_size(MAX_ITEMS)
        .set_max_map_size(MAX_ITEMS)
        .set_max_string_size(MAX_ITEMS);
    engine.set_max_call_levels(16).set_strict_variables(true).disable_symbol("eval");
    // Rhai locks a list that a closure captures, which would fail `set.any(|a| set.any(...))`. Copies do not lock.
    #[allow(deprecated, reason = "the mark only says that this API may change")]
    engine.on_var(|name, _, context| {
        Ok(context
            .scope()
            .get(name)
            .filter(|value| value.is_shared())
            .map(Dynamic::flatten_clone)
            .filter(Dynamic::is_array))
    });
    let any = |context: NativeCallContext, items: Array, test: FnPtr| {
        items.into_iter().try_fold(false, |any, item| {
            Fallible::Ok(any || test.call_within_context::<bool>(&context, (item,))?)
        })
    };
    let product = |items: Array| {
        fits(integers(&items)?.into_iter().try_fold(1i64, i64::checked_mul).map_or(i128::MAX, i128::from))
    };
    engine
        .register_fn("sleep", |_: i64| Fallible::<()>::Err("a conjecture may not sleep".into()))
        .register_fn("gcd", |a: i64, b: i64| fits(a.unsigned_abs().gcd(&b.unsigned_abs())))
        .register_fn("lcm", |a: i64, b: i64| fits(i128::from(a).lcm(&b.into())))
        .register_fn("is_prime", |n: i64| n > 0 && num_prime::nt_funcs::is_prime64(n as u64))
        .register_fn("phi", |n: i64| if n == 1 { Ok(1) } else { fits(ring(n)?.unit_count()) })
        .register_fn("inverse", |a: i64, modulus: i64| inverse(&ring(modulus)?, a))
        .register_fn("divides", |a: i64, b: i64| b == 0 || a != 0 && b.wrapping_rem(a) == 0)
        .register_fn("sum", |items: Array| fits(integers(&items)?.into_iter().map(i128::from).sum::<i128>()))
        .register_fn("prod", product)
        .register_fn("xor", |items: Array| {
            Fallible::Ok(integers(&items)?.into_iter().fold(0, |sum, item| sum ^ item))
        })
        .register_fn("max", |items: Array| {
            Fallible::Ok(integers(&items)?.into_iter().max().ok_or("the list is empty")?)
        })
        .register_fn("min", |items: Array| {
            Fallible::Ok(integers(&items)?.into_iter().min().ok_or("the list is empty")?)
        })
        .register_fn("any", any);
    if let Some(algebra) = algebra {
        let [a, b, c] = [(); 3].map(|()| algebra.clone());
        engine
            .register_fn("inverse", move |heap: i64| inverse(&a, heap))
            .register_fn("element", move |heap: i64| element(&b, heap) as i64)
            .register_fn("mul", move |x: i64, y: i64| c.multiply(element(&c, x), element(&c, y)) as i64);
    }
    engine
}
