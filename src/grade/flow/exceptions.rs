//! What a handler can get hold of. An exception is not followed from its `raise` to its handler:
//! any handler may get any that the program makes, if the class fits.

use super::arguments::Args;
use super::heap::{Hazard, Kind, Table};
use super::loss::Cause;
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::base::Span;
use crate::check::{Expr, ExprKind};

/// The instances of the program's own exception classes.
const OWN: &str = "own";
/// All that built-in exceptions carry: a message, the key that was missing, a generator's result.
const CARRIED: &str = "carried";

/// Whether a handler for this class is sure to let an `AttributeError` pass.
fn excludes_attribute_errors(class: &Expr) -> bool {
    match &class.kind {
        ExprKind::Tuple(classes) => classes
            .iter()
            .all(|it| excludes_attribute_errors(&it.value)),
        _ => class.predefined_path().is_some_and(|name| {
            !matches!(&*name, "AttributeError" | "Exception" | "BaseException")
                && !name.starts_with("dataclasses.")
        }),
    }
}

impl Flow<'_> {
    /// Puts a value in a built-in exception.
    pub(super) fn throw(&mut self, value: &Value, span: Span) {
        if value.any(Atom::is_reference) {
            let table = self.heap.table(Table::Exceptions);
            self.heap
                .fill(table, CARRIED, &value.filter(Atom::is_reference), span);
        }
    }

    pub(super) fn keep_exception(&mut self, instance: &Value, span: Span) {
        let table = self.heap.table(Table::Exceptions);
        self.heap.fill(table, OWN, instance, span);
    }

    pub(super) fn own_exceptions(&mut self) -> Value {
        let table = self.heap.table(Table::Exceptions);
        self.heap.slot(table, OWN)
    }

    /// `raise value`, which calls it if it is a class.
    pub(super) fn raise(&mut self, value: &Value, at: At) {
        let classes = self.heap.those(value, |kind| kind == Kind::Class);
        self.call(&classes, &Args::default(), at);
    }

    /// The exception that a handler names. It has `classes`, as the value of `written`.
    pub(super) fn catch(&mut self, written: Option<&Expr>, classes: &Value, at: At) -> Value {
        let classes = self.each_class(classes, at);
        let own = self.own_exceptions();
        if written.is_some() && self.heap.those(&classes, |kind| kind == Kind::Class) == classes {
            return self.instances_among(&own.or(&at.input()), &classes);
        }
        let has_obj = !written.is_some_and(excludes_attribute_errors);
        let (caught, table) = (
            self.heap.singleton(0, Kind::Caught { has_obj }),
            self.heap.table(Table::Exceptions),
        );
        let carried = self.heap.slot(table, CARRIED);
        self.heap.fill(caught, CARRIED, &carried, at.span);
        (Value::unknown(at.span, Cause::Input).or(&own)).or(&Atom::Object(caught).into())
    }

    /// Whether the program may get at the `obj` of an `AttributeError`. Unmodelled code never does so unasked.
    pub(super) fn is_inspected(&mut self) -> bool {
        self.heap.has_hazard(Hazard::Inspecting) && self.heap.has_hazard(Hazard::Prying)
    }

    /// Notes whether `owners.name` is a way to the `obj` of an exception that has escaped.
    pub(super) fn pry(&mut self, owners: &Value, name: &str, at: At) {
        let may_pry = match name {
            "attrgetter" | "methodcaller" => true,
            "obj" => owners.loss().is_some(),
            "format" | "format_map" => owners.any(|atom| match atom.as_literal() {
                Some(template) => template.contains(".obj"),
                None => !atom.is_reference(),
            }),
            _ => false,
        };
        if may_pry {
            self.heap.raise_hazard(Hazard::Prying, at.span);
        }
    }

    /// Notes that a value may lack an attribute, and so be the `obj` of the error.
    pub(super) fn inspect(&mut self, value: &Value, at: At) {
        if value.any(Atom::is_reference) && self.is_inspected() {
            self.heap.escape(value, at.span);
        }
    }

    /// An attribute of a built-in exception.
    pub(super) fn open_caught(&mut self, caught: usize, name: &str, span: Span) {
        if matches!(name, "args" | "code" | "value") {
            let carried = self.heap.slot(caught, CARRIED);
            self.heap.escape(&carried, span);
        }
        if name == "obj" && self.heap.kind(caught) == (Kind::Caught { has_obj: true }) {
            self.heap.raise_hazard(Hazard::Inspecting, span);
            self.heap.raise_hazard(Hazard::Prying, span);
        }
    }
}
