//! [`Settings`]: the precision and the rounding. The current ones belong to the thread, since
//! `format` and `-x` need them and have no VM.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::runtime::prelude::*;

/// The largest precision, and the largest exponent that a literal may have.
pub const WIDEST: i64 = 999_999_999_999_999_999;
/// How far from the point a result's first digit may stand: `Emax`, and `-Emin`.
pub const REACH: i64 = 999_999;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Ceiling,
    Floor,
    Up,
    Down,
    HalfUp,
    HalfDown,
    HalfEven,
    Up05,
}

const ROUNDINGS: [(Rounding, &str); 8] = [
    (Rounding::Ceiling, "ROUND_CEILING"),
    (Rounding::Floor, "ROUND_FLOOR"),
    (Rounding::Up, "ROUND_UP"),
    (Rounding::Down, "ROUND_DOWN"),
    (Rounding::HalfUp, "ROUND_HALF_UP"),
    (Rounding::HalfDown, "ROUND_HALF_DOWN"),
    (Rounding::HalfEven, "ROUND_HALF_EVEN"),
    (Rounding::Up05, "ROUND_05UP"),
];

impl Rounding {
    pub fn name(self) -> &'static str {
        ROUNDINGS[self as usize].1
    }

    fn named(given: &Value) -> Result<Rounding> {
        let found = ROUNDINGS.iter().find(|it| given.as_str() == Some(it.1));
        found.map(|it| it.0).ok_or_else(|| {
            let names = ROUNDINGS.map(|it| it.1).join(", ");
            Error::type_error(format!("valid values for rounding are: [{names}]"))
        })
    }
}

impl FromArg<'_> for Rounding {
    fn from_arg(value: &Value, _: Place) -> Result<Self> {
        Rounding::named(value)
    }
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub precision: i64,
    pub rounding: Rounding,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            precision: 28,
            rounding: Rounding::HalfEven,
        }
    }
}

impl Settings {
    pub fn current() -> Settings {
        Context::current().0.get()
    }

    /// Those of a `context` argument.
    pub fn of(context: Option<&Context>) -> Settings {
        context.map_or_else(Settings::current, |context| context.0.get())
    }

    pub fn rounding(self, rounding: Option<Rounding>) -> Settings {
        Settings {
            rounding: rounding.unwrap_or(self.rounding),
            ..self
        }
    }

    /// The least exponent of a result: `Etiny`.
    pub fn least_exponent(self) -> i64 {
        1 - REACH - self.precision
    }
}

thread_local! {
    static CURRENT: RefCell<Option<Context>> = const { RefCell::new(None) };
}

/// Gives a run a context of its own. Dropping it returns to that of the run outside.
pub struct ContextScope(Option<Context>);

impl ContextScope {
    pub fn enter() -> ContextScope {
        ContextScope(CURRENT.take())
    }
}

impl Drop for ContextScope {
    fn drop(&mut self) {
        CURRENT.set(self.0.take());
    }
}

static CONTEXT: Type = Type {
    attributes: &["prec", "rounding"],
    ..Type::named("decimal.Context")
};

#[derive(Clone, Default)]
pub struct Context(Rc<Cell<Settings>>);

impl Context {
    pub fn current() -> Context {
        CURRENT.with_borrow_mut(|current| current.get_or_insert_default().clone())
    }

    fn change(&self, name: &str, value: &Value) -> Result<bool> {
        let mut settings = self.0.get();
        match name {
            "prec" => settings.precision = value.to_index()?,
            "rounding" => settings.rounding = Rounding::named(value)?,
            _ => return Ok(false),
        }
        if !(1..=WIDEST).contains(&settings.precision) {
            return Err(Error::value_error("valid range for prec is [1, MAX_PREC]"));
        }
        self.0.set(settings);
        Ok(true)
    }
}

impl Instance for Context {
    const NAME: &'static str = "decimal.Context";
}

impl Object for Context {
    fn class(&self) -> &'static Type {
        &CONTEXT
    }

    fn identity(&self) -> Option<usize> {
        Some(Rc::as_ptr(&self.0).addr())
    }

    fn attribute(&self, _: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        Ok(match name {
            "prec" => Some(self.0.get().precision.into()),
            "rounding" => Some(self.0.get().rounding.name().into()),
            _ => None,
        })
    }

    fn set_attr(&self, name: &str, value: Value) -> Result<bool> {
        self.change(name, &value)
    }

    fn duplicate(&self, _: &mut Vm, _: &Value, _: &mut Copier) -> Result<Value> {
        Ok(Context(Rc::new((*self.0).clone())).into())
    }
}

static MANAGER: Type = Type::named("decimal.ContextManager");

/// What `localcontext` returns.
pub struct LocalContext {
    inner: Context,
    outer: Context,
}

pub fn localcontext(
    context: Option<&Context>,
    prec: Option<&Value>,
    rounding: Option<&Value>,
) -> Result<LocalContext> {
    let inner = Context(Rc::new(Cell::new(Settings::of(context))));
    for (name, value) in [("prec", prec), ("rounding", rounding)] {
        value.map(|value| inner.change(name, value)).transpose()?;
    }
    let outer = Context::current();
    Ok(LocalContext { inner, outer })
}

impl Instance for LocalContext {
    const NAME: &'static str = "decimal.ContextManager";
}

impl Object for LocalContext {
    fn class(&self) -> &'static Type {
        &MANAGER
    }

    fn enter(&self, _: &mut Vm, _: &Value) -> Result<Value> {
        CURRENT.set(Some(self.inner.clone()));
        Ok(self.inner.clone().into())
    }

    fn exit(&self, _: &mut Vm, _: Option<&Exception>) -> Result<bool> {
        CURRENT.set(Some(self.outer.clone()));
        Ok(false)
    }
}
