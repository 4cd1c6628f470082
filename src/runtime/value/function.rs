//! [`Function`] with the [`Variable`]s that it closes over, and [`Method`].

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use super::attributes::Attributes;
use super::heap::{self, Clear};
use super::{Str, Type, Value};
use crate::runtime::meter::Held;
use crate::runtime::native::Native;

/// A function that the program defined, with `def` or `lambda`.
pub struct Function {
    /// The position of its code in the compiled program.
    pub code: usize,
    /// Its qualified name, like `outer.<locals>.inner`.
    pub name: Str,
    /// One for each parameter that has a default.
    pub defaults: Vec<Value>,
    /// The variables of the functions around it that it uses.
    pub captured: Vec<Variable>,
    attributes: OnceCell<Rc<RefCell<Attributes>>>,
    _held: Held,
}

impl Function {
    pub fn new(code: usize, name: Str, defaults: Vec<Value>, captured: Vec<Variable>) -> Function {
        let held = Held::new(112 + 16 * defaults.len() + 64 * captured.len());
        Function {
            code,
            name,
            defaults,
            captured,
            attributes: OnceCell::new(),
            _held: held,
        }
    }

    /// What the program has set on it, as in `function.count = 0`.
    pub fn attributes(&self) -> &RefCell<Attributes> {
        self.attributes.get_or_init(|| {
            let attributes = Rc::default();
            heap::track(&attributes);
            attributes
        })
    }
}

impl Drop for Function {
    fn drop(&mut self) {
        heap::release((
            std::mem::take(&mut self.defaults),
            std::mem::take(&mut self.captured),
            self.attributes.take(),
        ));
    }
}

/// A native method as a value: `text.upper` has a receiver and `str.upper` has none.
pub struct Method {
    pub native: &'static Native,
    pub owner: &'static Type,
    pub receiver: Option<Value>,
}

impl Drop for Method {
    fn drop(&mut self) {
        heap::release(self.receiver.take());
    }
}

/// A local variable that inner functions share.
#[derive(Clone)]
pub struct Variable(Rc<VariableData>);

struct VariableData {
    value: RefCell<Value>,
    tracked: Cell<bool>,
}

impl Variable {
    #[inline]
    pub fn new(value: Value) -> Variable {
        Variable(Rc::new(VariableData {
            value: RefCell::new(value),
            tracked: Cell::new(false),
        }))
    }

    #[inline(always)]
    pub fn get(&self) -> Value {
        self.0.value.borrow().clone()
    }

    /// Sets the variable and returns what it held.
    #[inline(always)]
    pub fn replace(&self, value: Value) -> Value {
        if value.holds_values() {
            heap::track_once(&self.0, &self.0.tracked);
        }
        std::mem::replace(&mut self.0.value.borrow_mut(), value)
    }

    #[inline(never)]
    fn break_cycle(&self) {
        let is_only_own_name = |value: &Value| {
            matches!(value, Value::Function(function)
                if Rc::strong_count(function) == 1 && function.captured.iter().any(|cell| cell.id() == self.id()))
        };
        if (self.0.value.try_borrow()).is_ok_and(|value| is_only_own_name(&value)) {
            self.0.clear();
        }
    }

    /// Whether dropping this handle can neither free it nor leave a cycle to break.
    #[inline(always)]
    pub(super) fn is_widely_shared(&self) -> bool {
        Rc::strong_count(&self.0) > 2
    }

    pub(super) fn id(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }
}

/// An inner function that calls itself is a cycle, and so common that it is broken as soon as
/// nothing else reaches it.
impl Drop for Variable {
    #[inline(always)]
    fn drop(&mut self) {
        if Rc::strong_count(&self.0) == 2 && self.0.tracked.get() {
            self.break_cycle();
        }
    }
}

impl Clear for RefCell<Attributes> {
    fn clear(&self) {
        self.take();
    }
}

impl Clear for VariableData {
    fn clear(&self) {
        self.value.take();
    }
}
