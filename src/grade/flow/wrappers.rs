//! Decorators, and the small objects that the library puts around a function or a value: properties,
//! bound methods, caches, context managers and `operator`'s getters.

use super::arguments::Args;
use super::heap::{Hazard, Kind, Role, Table};
use super::value::{Atom, Value};
use super::{At, Flow, modelled};
use crate::check::Expr;
use crate::grade::text::Text;

/// The slots of a wrapper. The first has what it is made around.
pub(super) const FUNCTION: &str = "function";
pub(super) const SETTER: &str = "setter";
pub(super) const DELETER: &str = "deleter";
/// What a method is bound to, or the tuple of a partial's first arguments.
const RECEIVER: &str = "receiver";
const KEYWORDS: &str = "keywords";
/// What a cache has returned, or what `with` binds.
const RESULT: &str = "result";
/// The slot, among the attributes of functions, for what `wraps` may have put under any name.
const COPIED: &str = "(copied)";

impl<'a> Flow<'a> {
    /// Evaluates a `def` or a `class` with its decorators.
    pub(super) fn decorated(
        &mut self,
        decorators: &'a [Expr],
        define: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let functions = Vec::from_iter(decorators.iter().map(|decorator| self.eval(decorator)));
        let mut value = define(self);
        for (decorator, function) in decorators.iter().zip(functions).rev() {
            let result = self.call(&function, &Args::of(vec![value]), decorator.into());
            value = self.heap.bounded(result, decorator.span);
        }
        value
    }

    pub(super) fn role(&self, atom: &Atom) -> Option<(usize, Role)> {
        match *atom {
            Atom::Object(object) if let Kind::Wrapper(role) = self.heap.kind(object) => {
                Some((object, role))
            }
            _ => None,
        }
    }

    /// Whether it is a wrapper that a class turns into something else.
    pub(super) fn is_descriptor(&self, atom: &Atom) -> bool {
        use Role::*;
        matches!(
            self.role(atom),
            Some((
                _,
                StaticMethod | ClassMethod | Property | CachedProperty | Memo | Manager
            ))
        )
    }

    fn wrapper(&mut self, role: Role, part: usize, slots: &[(&str, &Value)], at: At) -> Value {
        if matches!(role, Role::Property | Role::CachedProperty) {
            self.heap.raise_hazard(Hazard::Computing, at.span);
        }
        let wrapper = self
            .heap
            .object(self.site(at, part), Kind::Wrapper(role), None);
        for (name, value) in slots {
            self.heap.fill(wrapper, name, value, at.span);
        }
        Atom::Object(wrapper).into()
    }

    pub(super) fn wrap(&mut self, role: Role, function: &Value, at: At) -> Value {
        self.wrapper(role, 0, &[(FUNCTION, function)], at)
    }

    pub(super) fn bound(&mut self, functions: &Value, receiver: &Atom, at: At) -> Value {
        let part = match receiver {
            Atom::Object(object) => object + 1,
            _ => 0,
        };
        let slots = [(FUNCTION, functions), (RECEIVER, &receiver.clone().into())];
        self.wrapper(Role::BoundMethod, part, &slots, at)
    }

    /// The builtins that make wrappers.
    pub(super) fn wrapper_function(&mut self, name: &str, args: &Args, at: At) -> Option<Value> {
        let is_function = |atom: &Atom| !atom.is_number() && *atom != Atom::None;
        let role = match (name, &args.positional[..]) {
            ("property", _) => {
                let [getter, setter, deleter] =
                    [(0, "fget"), (1, "fset"), (2, "fdel")].map(|(place, name)| {
                        self.argument(args, Some(place), Some(name), &Value::Empty, at)
                    });
                let slots = [(FUNCTION, &getter), (SETTER, &setter), (DELETER, &deleter)];
                return Some(self.wrapper(Role::Property, 0, &slots, at));
            }
            ("functools.partial", [function, ..]) if args.rest.is_none() => {
                let given = self.tuple(&args.positional[1..], at);
                let named = self.heap.object(self.site(at, 0), Kind::Dict, None);
                self.merge_keywords(named, args, at);
                let slots = [
                    (FUNCTION, function),
                    (RECEIVER, &given),
                    (KEYWORDS, &Atom::Object(named).into()),
                ];
                return Some(self.wrapper(Role::Partial, 0, &slots, at));
            }
            ("contextlib.suppress", _) => {
                return Some(self.wrapper(Role::Suppressor, 0, &[(RESULT, &Value::NONE)], at));
            }
            ("functools.lru_cache", sizes)
                if args.names_only(&["maxsize", "typed"])
                    && !sizes.first().is_some_and(|size| size.any(is_function)) =>
            {
                return Some(modelled::named("functools.cache", at.span));
            }
            _ if !args.names_only(&[]) => return None,
            ("functools.wraps", [wrapped]) => {
                if wrapped.any(|atom| !matches!(atom, Atom::Closure(_))) {
                    let functions = self.heap.table(Table::Functions);
                    self.heap.fill(functions, COPIED, &at.unmodelled(), at.span);
                }
                // It copies attributes, which only functions share.
                let is_apart =
                    |atom: &Atom| matches!(atom, Atom::Object(it) if self.heap.has_attributes(*it));
                return (!wrapped.any(is_apart))
                    .then(|| modelled::named("functools.wraps()", at.span));
            }
            ("functools.wraps()", [wrapper]) => {
                if wrapper
                    .any(|atom| !matches!(atom, Atom::Closure(_)) && self.role(atom).is_none())
                {
                    let functions = Atom::Object(self.heap.table(Table::Functions));
                    self.heap
                        .escape(&wrapper.clone().or(&functions.into()), at.span);
                    self.heap.raise_hazard(Hazard::Meddling, at.span);
                }
                return Some(wrapper.clone());
            }
            ("contextlib.closing" | "contextlib.nullcontext", given @ ([] | [_])) => {
                let thing = given.first().unwrap_or(&Value::NONE);
                if name == "contextlib.closing" {
                    let others = thing.filter(|atom| !matches!(atom, Atom::Object(it) if self.heap.kind(*it) == Kind::List));
                    self.deferred(|flow| flow.call_method(&others, "close", &Args::default(), at));
                }
                return Some(self.wrapper(Role::Context, 0, &[(RESULT, thing)], at));
            }
            ("operator.itemgetter" | "operator.attrgetter", keys @ [_, ..]) => {
                let is_item = name == "operator.itemgetter";
                let keys = self.tuple(keys, at);
                let role = if is_item {
                    Role::ItemGetter
                } else {
                    Role::AttrGetter
                };
                return Some(self.wrap(role, &keys, at));
            }
            ("staticmethod", [_]) => Role::StaticMethod,
            ("classmethod", [_]) => Role::ClassMethod,
            ("functools.cached_property", [_]) => Role::CachedProperty,
            ("functools.cache", [_]) => Role::Memo,
            ("functools.lru_cache", [function])
                if function.atoms().iter().all(Atom::is_reference) =>
            {
                Role::Memo
            }
            ("contextlib.contextmanager", [_]) => Role::Manager,
            _ => return None,
        };
        Some(self.wrap(role, &args.positional[0], at))
    }

    pub(super) fn call_wrapper(
        &mut self,
        wrapper: usize,
        role: Role,
        args: &Args,
        at: At,
    ) -> Value {
        let function = self.heap.slot(wrapper, FUNCTION);
        match role {
            Role::BoundMethod => {
                let receiver = self.heap.slot(wrapper, RECEIVER);
                self.call(&function, &args.after(receiver), at)
            }
            Role::Partial
                if let given = self.heap.slot(wrapper, RECEIVER)
                    && let Some(first) = self.common_items(&given) =>
            {
                let named = self.heap.slot(wrapper, KEYWORDS);
                let args = Args {
                    positional: [&first[..], &args.positional].concat(),
                    mappings: self.with_entries(&named, args.mappings.clone(), at),
                    ..args.clone()
                };
                self.call(&function, &args, at)
            }
            Role::StaticMethod => self.call(&function, args, at),
            Role::Memo => {
                // A call may give the very list that another one made.
                let result = self.call(&function, args, at);
                self.heap.fill(wrapper, RESULT, &result, at.span);
                let earlier = self.heap.slot(wrapper, RESULT);
                earlier.or(&self.heap.exposure(wrapper))
            }
            Role::Manager => {
                let generators = self.call(&function, args, at);
                let yielded = self.elements(&generators, at);
                // As a decorator it calls the function again, with the same arguments.
                let held = generators
                    .or(&function)
                    .or(&args.all_from(0))
                    .or(&args.named());
                let held = held.filter(Atom::is_reference);
                self.wrapper(
                    Role::Suppressor,
                    0,
                    &[(FUNCTION, &held), (RESULT, &yielded)],
                    at,
                )
            }
            Role::Accessor => self.add_accessor(wrapper, args, at),
            Role::Init => {
                function
                    .objects()
                    .for_each(|class| self.written_init(class, args, at));
                Value::NONE
            }
            Role::ItemGetter | Role::AttrGetter
                if let Some(got) = self.apply_getter(&function, role, args, at) =>
            {
                got
            }
            _ => {
                self.heap.escape(&Atom::Object(wrapper).into(), at.span);
                self.call_unknown(args, at)
            }
        }
    }

    /// The mappings of a call, with those of `more` that have entries. A call without any is followed better.
    fn with_entries(&mut self, more: &Value, mappings: Option<Value>, at: At) -> Option<Value> {
        match self.elements(more, at).is_empty() {
            true => mappings,
            false => Some(mappings.unwrap_or_default().or(more)),
        }
    }

    fn apply_getter(&mut self, keys: &Value, role: Role, args: &Args, at: At) -> Option<Value> {
        let (subject, keys) = (args.positional.first()?, self.common_items(keys)?);
        let get = |key: &Value| {
            let got = match role {
                Role::ItemGetter => self.get_item(subject, key, at),
                _ => (key.exact()?.split('.')).fold(subject.clone(), |owner, name| {
                    self.attribute(&owner, name, at)
                }),
            };
            Some(got)
        };
        let got = keys.iter().map(get).collect::<Option<Vec<_>>>()?;
        Some(match &got[..] {
            [only] => only.clone(),
            several => self
                .heap
                .sequence(self.site(at, usize::MAX), Kind::Tuple, several, at.span),
        })
    }

    /// `wrapper.name`.
    pub(super) fn wrapper_attribute(
        &mut self,
        wrapper: usize,
        role: Role,
        name: &str,
        at: At,
    ) -> Value {
        let itself = Value::from(Atom::Object(wrapper));
        match (role, name) {
            (Role::Property, "getter" | "setter" | "deleter") => {
                let slot = [SETTER, DELETER].into_iter().find(|slot| *slot == name);
                self.wrapper(
                    Role::Accessor,
                    0,
                    &[
                        (RECEIVER, &itself),
                        (slot.unwrap_or(FUNCTION), &Value::NONE),
                    ],
                    at,
                )
            }
            (Role::Memo, "cache_clear" | "cache_info" | "cache_parameters")
            | (_, "__name__" | "__qualname__" | "__doc__") => at.unmodelled(),
            _ => {
                self.heap.escape(&itself, at.span);
                at.unmodelled().or(&self.function_attribute(name, at))
            }
        }
    }

    /// `property.setter(function)` and its like: a copy of the property with one function more.
    fn add_accessor(&mut self, accessor: usize, args: &Args, at: At) -> Value {
        let properties = self.heap.slot(accessor, RECEIVER);
        let [getter, setter, deleter] = [FUNCTION, SETTER, DELETER].map(|slot| {
            let old: Value = properties
                .objects()
                .map(|it| self.heap.slot(it, slot))
                .collect();
            match self.heap.slot(accessor, slot).is_empty() {
                true => old,
                false => old.or(&args.all_from(0)),
            }
        });
        let slots = [(FUNCTION, &getter), (SETTER, &setter), (DELETER, &deleter)];
        self.wrapper(Role::Property, 0, &slots, at)
    }

    /// An attribute of one of the program's functions.
    pub(super) fn function_attribute(&mut self, name: &str, at: At) -> Value {
        let functions = self.heap.table(Table::Functions);
        let given = (self.heap.attribute(functions, name)).or(&self.heap.slot(functions, COPIED));
        match name {
            "__name__" => given.or(&Atom::Str(Text::name()).into()),
            "__doc__" | "__qualname__" => given.or(&at.unmodelled()),
            _ => given,
        }
    }

    /// What `with context` binds, and whether it may swallow an exception.
    pub(super) fn enter(&mut self, context: &Value) -> (Value, bool) {
        let mut may_swallow = context.loss().is_some() && self.heap.has_hazard(Hazard::Meddling);
        let enter = |atom: &Atom| match self.role(atom) {
            Some((wrapper, role)) => {
                may_swallow |= role == Role::Suppressor;
                self.heap.slot(wrapper, RESULT)
            }
            // A file gives itself, and a savepoint gives `None`, which is what stands for it.
            None => atom.clone().into(),
        };
        let bound = context.atoms().iter().map(enter).collect();
        (bound, may_swallow)
    }
}
