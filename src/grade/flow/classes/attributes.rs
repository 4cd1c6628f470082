//! Reading, calling, setting and deleting the attributes of classes and their instances.

use super::{ARGS, Root};
use crate::grade::flow::arguments::Args;
use crate::grade::flow::heap::{Hazard, Kind, Role, Table};
use crate::grade::flow::value::{Atom, Value};
use crate::grade::flow::wrappers::{DELETER, FUNCTION, SETTER};
use crate::grade::flow::{At, Flow, modelled};

/// What an attribute may be. Methods are kept apart, so that calling one makes no object.
#[derive(Default)]
struct Lookup {
    plain: Value,
    /// Functions, each with what it is bound to.
    methods: Vec<(Value, Atom)>,
}

/// Whether it is a method of a built-in class, which takes its receiver as a function would.
fn is_native_method(name: &str) -> bool {
    let owners = [
        "object.",
        "Exception.",
        "ast.NodeVisitor.",
        "typing.NamedTuple.",
        "str.",
    ];
    owners.iter().any(|owner| name.starts_with(owner))
}

impl Flow<'_> {
    /// What a class and its bases have under a name, and whether the search is sure to end in them.
    /// `with_defaults` says whether the defaults of fields count.
    pub(super) fn inherited(
        &mut self,
        mut next: Option<usize>,
        name: &str,
        with_defaults: bool,
    ) -> (Value, bool) {
        let mut found = Value::Empty;
        while let Some(class) = next {
            let shape = self.shape(class);
            self.heap.work += 1;
            self.heap.toil += shape.columns.len() / 8;
            found.join(&self.heap.attribute(class, name));
            let is_field = shape
                .column(name)
                .is_some_and(|(_, own)| own.owner == class);
            if is_field && with_defaults {
                found.join(&self.default_of(class, name));
            }
            // A field without a default leaves no member.
            if shape.sure.contains(name) && !is_field {
                return (found, true);
            }
            next = shape.base;
        }
        (found, false)
    }

    /// What the root of a class has under a name.
    fn native(&mut self, root: Root, receiver: &Atom, name: &str, at: At) -> Value {
        let owner = match (root, name) {
            (_, "__doc__" | "__qualname__") => return at.unmodelled_text(),
            (Root::Exception, "__init__" | "add_note") => "Exception.",
            (_, "__init__") => "object.",
            (Root::Visitor, "visit" | "generic_visit" | "visit_Constant") => "ast.NodeVisitor.",
            (Root::Tuple, "_asdict" | "_replace") => "typing.NamedTuple.",
            (Root::Tuple, "_fields") | (_, "__match_args__") => return at.unmodelled(),
            (Root::Exception, "args" | "with_traceback")
            | (Root::Tuple, "count" | "index" | "_make" | "_field_defaults")
            | (Root::Enum(_), "__members__" | "_member_map_" | "_value2member_map_")
            | (Root::Enum(_), "_member_names_") => {
                self.heap.escape(&receiver.clone().into(), at.span);
                return at.unmodelled();
            }
            _ => return Value::Empty,
        };
        modelled::named(&[owner, name].concat(), at.span)
    }

    /// What the members of a class give when they are reached through an instance or a class.
    fn bind_members(&mut self, members: &Value, receiver: &Atom, name: &str, at: At) -> Lookup {
        let (is_class, class) = match *receiver {
            Atom::Object(object) => match self.heap.class_of(object) {
                Some(class) => (false, Atom::Object(class)),
                None => (true, receiver.clone()),
            },
            _ => (false, receiver.clone()),
        };
        // An unknown receiver may be either.
        let may_be_class = is_class || matches!(receiver, Atom::Unknown(_));
        let (mut lookup, itself) = (Lookup::default(), Value::from(receiver.clone()));
        for member in members.atoms() {
            let value = Value::from(member.clone());
            let is_function = match (member, self.role(member)) {
                (Atom::Closure(_), _) | (_, Some((_, Role::Memo | Role::Manager | Role::Init))) => {
                    true
                }
                (Atom::Builtin(builtin), _) => is_native_method(builtin.name),
                (_, Some((wrapper, Role::StaticMethod))) => {
                    lookup.plain.join(&self.heap.slot(wrapper, FUNCTION));
                    continue;
                }
                (_, Some((wrapper, Role::ClassMethod))) => {
                    let functions = self.heap.slot(wrapper, FUNCTION);
                    lookup.methods.push((functions, class.clone()));
                    continue;
                }
                (_, Some((wrapper, role @ (Role::Property | Role::CachedProperty))))
                    if !is_class =>
                {
                    let getter = self.heap.slot(wrapper, FUNCTION);
                    let got = self.call(&getter, &Args::of(vec![itself.clone()]), at);
                    if role == Role::CachedProperty {
                        self.set_own(receiver, name, &got, at);
                        // Unmodelled code may have been the first to read it.
                        for object in itself.objects() {
                            lookup.plain.join(&self.heap.exposure(object));
                        }
                    }
                    lookup.plain.join(&got);
                    if !may_be_class {
                        continue;
                    }
                    false
                }
                (Atom::Unknown(_), _) if self.heap.has_hazard(Hazard::Binding) => {
                    self.heap.escape(&itself, at.span);
                    false
                }
                _ => false,
            };
            if is_function && !is_class {
                lookup.methods.push((value.clone(), receiver.clone()));
            }
            if !is_function || may_be_class {
                lookup.plain.join(&value);
            }
        }
        lookup
    }

    fn look_up(&mut self, object: usize, name: &str, at: At) -> Lookup {
        let receiver = Atom::Object(object);
        self.inspect(&receiver.clone().into(), at);
        let is_class = self.heap.kind(object) == Kind::Class;
        let Some(class) = self.heap.class_of(object).or(is_class.then_some(object)) else {
            return Lookup {
                plain: self.heap.attribute(object, name),
                methods: Vec::new(),
            };
        };
        let shape = self.shape(class);
        let with_defaults = is_class || !self.is_always_set(&shape, name);
        let (mut members, is_sure) = self.inherited(Some(class), name, with_defaults);
        let native = match (shape.root, name) {
            // A member of the same name does not hide these.
            (Root::Enum(_), "name" | "value") if !is_class => {
                Some(self.heap.attribute(object, &format!("_{name}_")))
            }
            _ if is_sure => None,
            (Root::Exception, "args") if !is_class => {
                let args = self.heap.slot(object, ARGS);
                Some(self.collection(&args, at))
            }
            (Root::Tuple, _) if let Some((position, _)) = shape.column(name) => {
                let cell = self.heap.positions(object).map(|cells| cells[position]);
                Some(cell.map_or(at.unmodelled(), |cell| self.heap.read(cell)))
            }
            (Root::Tuple, "_make") if is_class => {
                let make = modelled::named("typing.NamedTuple._make", at.span);
                members.join(&self.wrap(Role::ClassMethod, &make, at));
                None
            }
            (Root::Enum(_), "__members__") => Some(self.members_by_name(class, at)),
            _ => {
                members.join(&self.native(shape.root, &receiver, name, at));
                None
            }
        };
        let mut lookup = self.bind_members(&members, &receiver, name, at);
        lookup.plain.join(&native.unwrap_or_default());
        if !is_class {
            lookup.plain.join(&self.heap.attribute(object, name));
        }
        lookup
    }

    /// `super(classes, receivers).name`.
    fn look_above(&mut self, classes: &Value, receivers: &Value, name: &str, at: At) -> Lookup {
        let mut all = Lookup::default();
        // What has no model may also be an enum's `str`, whose methods are not among the natives.
        let mut is_lost = classes.any(|class| !matches!(class, Atom::Object(_)));
        for class in self
            .heap
            .those(classes, |kind| kind == Kind::Class)
            .objects()
        {
            let shape = self.shape(class);
            is_lost |= matches!(shape.root, Root::Enum(_) | Root::Tuple) && name != "__init__";
            let (members, is_sure) = self.inherited(shape.base, name, true);
            for receiver in receivers.atoms() {
                let members = match is_sure {
                    true => members.clone(),
                    false => self.native(shape.root, receiver, name, at).or(&members),
                };
                let lookup = self.bind_members(&members, receiver, name, at);
                all.plain.join(&lookup.plain);
                all.methods.extend(lookup.methods);
            }
        }
        if is_lost {
            self.heap.escape(receivers, at.span);
            all.plain.join(&at.unmodelled());
        }
        all
    }

    fn as_value(&mut self, lookup: Lookup, at: At) -> Value {
        let methods = lookup.methods.iter();
        let methods = methods.map(|(functions, receiver)| self.bound(functions, receiver, at));
        methods.collect::<Value>().or(&lookup.plain)
    }

    fn call_found(&mut self, lookup: Lookup, args: &Args, at: At) -> Value {
        let mut result = self.call(&lookup.plain, args, at);
        for (functions, receiver) in lookup.methods {
            result.join(&self.call(&functions, &args.after(receiver.into()), at));
        }
        result
    }

    /// `object.name`, or with arguments `object.name(...)`, where the object has attributes.
    pub(in crate::grade::flow) fn member(
        &mut self,
        object: usize,
        name: &str,
        args: Option<&Args>,
        at: At,
    ) -> Value {
        let lookup = self.look_up(object, name, at);
        match args {
            Some(args) => self.call_found(lookup, args, at),
            None => self.as_value(lookup, at),
        }
    }

    /// `super(classes, receivers).name`.
    pub(in crate::grade::flow) fn member_above(
        &mut self,
        [classes, receivers]: [&Value; 2],
        name: &str,
        at: At,
    ) -> Value {
        self.inspect(receivers, at);
        let lookup = self.look_above(classes, receivers, name, at);
        self.as_value(lookup, at)
    }

    /// Sets an attribute without asking the class.
    fn set_own(&mut self, receiver: &Atom, name: &str, value: &Value, at: At) {
        match *receiver {
            Atom::Object(object) if self.heap.has_attributes(object) => {
                self.heap.fill(object, name, value, at.span)
            }
            Atom::Closure(_) => {
                let functions = self.heap.table(Table::Functions);
                self.heap.fill(functions, name, value, at.span);
            }
            _ => {
                if receiver.is_reference() || matches!(receiver, Atom::Unknown(_)) {
                    self.heap.stray(name, at.span);
                }
                self.heap
                    .escape(&Value::from(receiver.clone()).or(value), at.span);
            }
        }
    }

    /// `objects.name = value`, or without a value `del objects.name`.
    pub(in crate::grade::flow) fn set_attribute(
        &mut self,
        objects: &Value,
        name: &str,
        value: Option<&Value>,
        at: At,
    ) {
        for receiver in objects.atoms() {
            let itself = Value::from(receiver.clone());
            let class = itself
                .objects()
                .find_map(|object| self.heap.class_of(object));
            let (members, is_sure) = self.inherited(class, name, false);
            let mut is_stored = !is_sure;
            for member in members.atoms() {
                let Some((property, Role::Property)) = self.role(member) else {
                    is_stored = true;
                    continue;
                };
                let functions = self.heap.slot(property, value.map_or(DELETER, |_| SETTER));
                let args = [&itself].into_iter().chain(value).cloned().collect();
                self.call(&functions, &Args::of(args), at);
            }
            // A deletion uncovers what a class's member, or a field's value, was taken to hide.
            let is_uncovered = value.is_none()
                && match (class, receiver) {
                    (Some(class), _) => self.shape(class).column(name).is_some(),
                    (None, Atom::Object(object)) => self.heap.kind(*object) == Kind::Class,
                    _ => false,
                };
            if is_uncovered {
                self.heap.stray(name, at.span);
            }
            let value = value.cloned().unwrap_or_default();
            if is_uncovered
                || self.is_inspected()
                || (members.loss().is_some() && self.heap.has_hazard(Hazard::Binding))
            {
                self.heap.escape(&itself, at.span);
                is_stored = true;
            }
            if is_stored {
                self.set_own(receiver, name, &value, at);
            }
        }
    }
}
