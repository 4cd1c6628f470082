//! [`Exception`], the storage of an exception object. The classes are in `runtime::exc`.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::rc::Rc;

use super::attributes::Attributes;
use super::heap::{self, Clear};
use super::{Class, Tuple, Type, Value};
use crate::runtime::error::{Result, TracePoint};
use crate::runtime::meter::{self, Held};

const HEADER: usize = 256;

/// An instance of an exception class.
#[derive(Clone)]
pub struct Exception(Rc<ExceptionData>);

struct ExceptionData {
    class: &'static Type,
    /// The program's class, which extends `class`.
    own_class: Option<Class>,
    state: RefCell<ExceptionState>,
    tracked: Cell<bool>,
}

/// The parts of an exception that can change.
#[derive(Default)]
pub struct ExceptionState {
    pub args: Option<Tuple>,
    pub attributes: Attributes,
    /// What `raise ... from` named.
    pub cause: Option<Exception>,
    /// What was being handled when this was raised.
    pub context: Option<Exception>,
    pub hide_context: bool,
    /// A tool's stable name for the failure.
    pub code: Option<&'static str>,
    /// Shown below the message if nothing catches it.
    pub notes: Vec<String>,
    /// Where it had been when it was last caught, innermost first.
    pub trace: Vec<TracePoint>,
    held: Held,
}

impl Exception {
    pub fn new(class: &'static Type, args: impl Into<Tuple>) -> Exception {
        Exception::of_class(class, None, args)
    }

    /// An instance of `own_class`, if there is one, which extends `class`.
    pub fn of_class(
        class: &'static Type,
        own_class: Option<Class>,
        args: impl Into<Tuple>,
    ) -> Exception {
        meter::allocate(HEADER);
        let state = ExceptionState {
            args: Some(args.into()),
            ..ExceptionState::default()
        };
        Exception(Rc::new(ExceptionData {
            class,
            own_class,
            state: RefCell::new(state),
            tracked: Cell::new(false),
        }))
    }

    /// Adds an attribute, like `lineno`.
    pub fn with(self, name: &str, value: impl Into<Value>) -> Exception {
        self.set_attribute(name, value.into());
        self
    }

    pub fn kind(&self) -> &'static Type {
        self.0.class
    }

    pub fn own_class(&self) -> Option<&Class> {
        self.0.own_class.as_ref()
    }

    /// `type(self).__name__`.
    pub fn class_name(&self) -> &str {
        self.own_class()
            .map_or(self.kind().short_name(), |class| &class.name)
    }

    pub fn args(&self) -> Tuple {
        self.state().args.clone().unwrap_or_else(Tuple::empty)
    }

    /// An attribute that was set on this instance.
    pub fn own_attribute(&self, name: &str) -> Option<Value> {
        self.state().attributes.get(name)
    }

    pub fn set_attribute(&self, name: &str, value: Value) {
        self.state_mut().attributes.set(name, value);
    }

    pub fn add_note(&self, note: &str) -> Result<()> {
        let mut state = self.state_mut();
        state.held.grow(size_of::<String>() + note.len())?;
        state.notes.push(note.to_owned());
        Ok(())
    }

    pub fn state(&self) -> Ref<'_, ExceptionState> {
        self.0.state.borrow()
    }

    pub fn state_mut(&self) -> RefMut<'_, ExceptionState> {
        heap::track_once(&self.0, &self.0.tracked);
        self.0.state.borrow_mut()
    }

    /// The exception's identity.
    pub fn id(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }
}

impl Clear for ExceptionData {
    fn clear(&self) {
        heap::release(self.state.take());
    }
}

impl Drop for ExceptionData {
    fn drop(&mut self) {
        meter::refund(HEADER);
        self.clear();
    }
}
