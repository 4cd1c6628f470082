//! Enums. Each member is an instance of its own.
//!
//! A member of a `StrEnum` is also a string. So wherever such a member goes, its value goes beside it
//! as a plain string, its *shadow*, and the operations on text need not know of enums.

use foldhash::HashSet;

use super::{Members, Root};
use crate::check::{Class, ExprKind, StmtKind, TargetKind, VarId};
use crate::grade::flow::arguments::Args;
use crate::grade::flow::heap::{Hazard, Kind};
use crate::grade::flow::value::{Atom, Value};
use crate::grade::flow::{At, Flow};
use crate::grade::text::Text;

/// What else an enum's members are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mixin {
    None,
    /// They print as `Class.NAME`.
    Str,
    /// They print as their values.
    StrEnum,
    Int,
}

/// Whether an enum leaves its members and their lookup to the library.
pub(super) fn is_plain(class: &Class) -> bool {
    let is_hook = |name: &str| name.starts_with('_') && name.ends_with('_') && name != "__init__";
    !class.members.iter().any(|(name, _)| is_hook(name))
}

/// The variables that are given `auto()` and nothing else.
fn automatic(class: &Class, rebound: &HashSet<VarId>) -> HashSet<VarId> {
    let mut variables = HashSet::default();
    for stmt in &class.body {
        if let StmtKind::Assign { value, targets } = &stmt.kind
            && let ExprKind::Call { callee, args } = &value.kind
            && args.positional.len() + args.keywords.len() == 0
            && callee
                .predefined_path()
                .is_some_and(|name| name == "enum.auto")
            && let [target] = &targets[..]
            && let TargetKind::Name(name) = target.kind
            && !rebound.contains(&name.variable)
        {
            variables.insert(name.variable);
        }
    }
    variables
}

impl Flow<'_> {
    pub(super) fn fill_enum(
        &mut self,
        object: usize,
        class: &Class,
        mixin: Mixin,
        members: &Members,
        rebound: &HashSet<VarId>,
        at: At,
    ) {
        let (automatic, mut constants) = (automatic(class, rebound), Vec::new());
        let mut next = Some(1);
        for ((name, value), (_, variable)) in members.iter().zip(&class.members) {
            let is_method =
                |atom: &Atom| matches!(atom, Atom::Closure(_)) || self.is_descriptor(atom);
            let mut constant = value.filter(|atom| !is_method(atom));
            if automatic.contains(&variable.variable) && !name.starts_with('_') {
                constant = match (mixin, next) {
                    (Mixin::StrEnum, _) => name.to_lowercase().as_str().into(),
                    (_, Some(number)) => Atom::Int(number).into(),
                    _ => Value::NUMBER,
                };
                next = next.map(|number| number + 1);
            } else {
                // A private name, a method and an inner class are no members.
                let kept = value.filter(|atom| match atom {
                    _ if name.starts_with('_') => true,
                    Atom::Object(it) => {
                        matches!(self.heap.kind(*it), Kind::Class | Kind::Wrapper(_))
                    }
                    _ => matches!(atom, Atom::Closure(_) | Atom::Builtin(_) | Atom::Unknown(_)),
                });
                self.heap.fill(object, name, &kept, at.span);
                next = next.filter(|_| constant.is_empty());
            }
            if !constant.is_empty() {
                constants.push((*name, constant));
            }
        }
        // A name whose value equals an earlier one is another name for that member.
        let distinct: HashSet<String> =
            HashSet::from_iter(constants.iter().filter_map(|(_, value)| match value {
                Value::One(Atom::Int(number)) => Some(number.to_string()),
                _ => value.exact().map(String::from),
            }));
        // An `__init__` may set another value.
        let has_init = !self.inherited(Some(object), "__init__", false).0.is_empty();
        let has_aliases = has_init || distinct.len() < constants.len();
        let mut earlier = Value::Empty;
        self.classes.has_mixed |= mixin != Mixin::None;
        // It is a base, maybe of enums that are not followed.
        if constants.is_empty() && matches!(mixin, Mixin::Str | Mixin::StrEnum) {
            self.heap.raise_hazard(Hazard::Impostor, at.span);
        }
        for (index, (name, value)) in constants.iter().enumerate() {
            let member = self.apart(at, index, |flow| {
                flow.make_member(object, mixin, name, value, at)
            });
            let member = self.with_shadows(member);
            self.heap.add(object, &member, at.span);
            earlier = if has_aliases {
                earlier.or(&member)
            } else {
                member
            };
            self.heap.fill(object, name, &earlier, at.span);
        }
    }

    fn make_member(
        &mut self,
        class: usize,
        mixin: Mixin,
        name: &str,
        value: &Value,
        at: At,
    ) -> Value {
        let is_all = |test: fn(&Atom) -> bool| value.atoms().iter().all(test);
        let (kind, kept) = match mixin {
            Mixin::None => (Kind::Instance, value.clone()),
            Mixin::Int if is_all(|atom| matches!(atom, Atom::Int(_))) => {
                (Kind::Mixed, value.clone())
            }
            Mixin::Int => (Kind::Mixed, Value::NUMBER),
            _ if is_all(|atom| matches!(atom, Atom::Str(_))) => (Kind::Mixed, value.clone()),
            _ => (Kind::Mixed, at.unmodelled()),
        };
        let member = self
            .heap
            .instance(self.site(at, 0), kind, None, Some(class));
        let itself = Value::from(Atom::Object(member));
        self.heap.fill(member, "_name_", &name.into(), at.span);
        self.heap.fill(member, "_value_", &kept, at.span);
        // `__init__` gets the items of a tuple, and any other value whole.
        let is_tuple = |kind| kind == Kind::Tuple;
        let args = match self.common_items(value) {
            Some(items) if self.heap.those(value, is_tuple) == *value => Args::of(items),
            _ if !value.any(Atom::is_reference) && value.loss().is_none() => {
                Args::of(vec![value.clone()])
            }
            _ => {
                let each = self.elements(value, at).or(value);
                Args {
                    tail: vec![(self.collection(&each, at), true)],
                    rest: Some(each),
                    ..Args::default()
                }
            }
        };
        self.call_method(&itself, "__init__", &args, at);
        itself
    }

    /// `Enum(value)`. With more arguments, an enum without members makes a new one.
    pub(super) fn call_enum(&mut self, class: usize, args: &Args, at: At) -> Value {
        let members = self.heap.values(class);
        if members.is_empty() {
            self.heap.escape(&Atom::Object(class).into(), at.span);
            return self.call_unknown(args, at);
        }
        members
    }

    /// `class[key]`, which is a member of an enum, or else the class with its type arguments.
    pub(in crate::grade::flow) fn class_item(
        &mut self,
        class: usize,
        key: &Value,
        at: At,
    ) -> Value {
        match (self.shape(class).root, key.exact()) {
            (Root::Enum(_), Some(name)) if !name.starts_with('(') => self.heap.slot(class, &name),
            (Root::Enum(_), _) => self.heap.values(class),
            _ => {
                self.heap
                    .escape(&Value::from(Atom::Object(class)).or(key), at.span);
                at.unmodelled()
            }
        }
    }

    /// `Enum.__members__`.
    pub(super) fn members_by_name(&mut self, class: usize, at: At) -> Value {
        let dict = self.heap.object(self.site(at, 0), Kind::Dict, None);
        for name in self.heap.slot_names(class) {
            let members = self.heap.slot(class, &name);
            let members = self.heap.those(&members, |kind| {
                matches!(kind, Kind::Instance | Kind::Mixed)
            });
            if !members.is_empty() {
                let members = self.with_shadows(members);
                self.heap
                    .store(dict, &Value::from(&*name), &members, at.span);
            }
        }
        Atom::Object(dict).into()
    }

    pub(in crate::grade::flow) fn with_shadows(&mut self, value: Value) -> Value {
        if !self.classes.has_mixed {
            return value;
        }
        let mixed = self.heap.those(&value, |kind| kind == Kind::Mixed);
        let shadows = mixed
            .objects()
            .map(|member| self.heap.slot(member, "_value_"));
        shadows.collect::<Value>().or(&value)
    }

    /// Whether an attribute is one that only the member has, of which this atom may be the shadow.
    pub(in crate::grade::flow) fn shadow_lacks(&mut self, atom: &Atom, name: &str) -> bool {
        self.classes.has_mixed
            && matches!(atom, Atom::Str(_) | Atom::Int(_))
            && self.lacks(&["str", "bytes", "int"], name)
    }

    /// A value in which the members of enums have become what `str` makes of them.
    pub(in crate::grade::flow) fn printed(&mut self, value: &Value) -> Value {
        if self.classes.shapes.is_empty() {
            return value.clone();
        }
        let print = |atom: &Atom| {
            let Atom::Object(object) = *atom else {
                return Some(atom.clone());
            };
            match self.heap.class_of(object).map(|it| self.shape(it).root) {
                // Its shadow is there.
                Some(Root::Enum(Mixin::StrEnum)) => None,
                // The program may have given it another name.
                Some(Root::Enum(_)) if self.heap.attribute(object, "_name_").exact().is_some() => {
                    Some(Atom::Str(Text::name()))
                }
                _ => Some(atom.clone()),
            }
        };
        value.atoms().iter().filter_map(print).collect()
    }
}
