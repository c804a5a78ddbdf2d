//! The user's own conjectures, as Rhai expressions with limits.

use std::sync::LazyLock;

use mexlab_core::{Error, Result};
use mexlab_mum::Algebra;
use num_integer::Integer;
use rhai::packages::{Package, StandardPackage};
use rhai::{AST, Array, Dynamic, Engine, EvalAltResult, FnPtr, NativeCallContext, Scope};

/// The steps of one evaluation, after which it counts as never ending.
const MAX_OPERATIONS: u64 = 1_000_000;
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

fn engine(algebra: Option<&Algebra>) -> Engine {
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

/// An integer as a conjecture sees it. Null is Rhai's `()`.
pub(crate) fn integer(value: Option<u64>) -> Dynamic {
    value.map_or(Dynamic::UNIT, |value| {
        i64::try_from(value).expect("the limits of a search keep values below 2^63").into()
    })
}

pub(crate) struct Conjecture {
    engine: Engine,
    program: AST,
    scope: Scope<'static>,
    /// The variables that the text mentions, with their places among all.
    used: Vec<(usize, String)>,
}

impl Conjecture {
    /// Reads `text`, which may use `variables`, and the functions of `algebra`.
    pub(crate) fn new(text: &str, variables: &[String], algebra: Option<&Algebra>) -> Result<Self> {
        let (engine, mut scope) = (engine(algebra), Scope::new());
        let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let used: Vec<_> =
            variables.iter().cloned().enumerate().filter(|(_, name)| words.contains(&&**name)).collect();
        for (_, name) in &used {
            scope.push(name, ());
        }
        scope.push_constant("null", ());
        let program = engine.compile_with_scope(&scope, text).map_err(|error| {
            Error::Input(format!(
                "the expression does not parse: {error}. It may use {}, and text goes in double quotes",
                variables.join(", ")
            ))
        })?;
        Ok(Self { engine, program, scope, used })
    }

    /// Whether it holds when each variable has the `value` for its place.
    pub(crate) fn holds(&mut self, value: impl Fn(usize) -> Dynamic) -> Result<bool, String> {
        self.scope.clear();
        for (place, name) in &self.used {
            self.scope.push_dynamic(name.as_str(), value(*place));
        }
        self.scope.push_constant("null", ());
        match self.engine.eval_ast_with_scope::<Dynamic>(&mut self.scope, &self.program) {
            Ok(result) => {
                result.as_bool().map_err(|kind| format!("it must be true or false, but is of type {kind}"))
            }
            Err(error) if matches!(error.unwrap_inner(), EvalAltResult::ErrorTooManyOperations(_)) => {
                Err(format!("it never ends, or takes over {MAX_OPERATIONS} operations"))
            }
            Err(error) => Err(error.to_string()),
        }
    }

    /// Whether it mentions one of `names`.
    pub(crate) fn uses(&self, names: &[&str]) -> bool {
        self.used.iter().any(|(_, name)| names.contains(&&**name))
    }
}
