//! `@dataclass`: it gathers the fields of a class, and adds the members that its options ask for.

use super::field::Field;
use super::init::Initializer;
use super::{FIELDS, described, each};
use crate::check::FieldKind;
use crate::runtime::modules::{enums, functools};
use crate::runtime::native::unexpected_keyword;
use crate::runtime::prelude::*;
use crate::runtime::types::classes::{self, generated, lookup};

/// The member that says whether a data class is frozen.
const IS_FROZEN: &str = "__dataclass_params__";

/// The keywords of `dataclass`, with their defaults.
const OPTIONS: [(&str, bool); 10] = [
    ("init", true),
    ("repr", true),
    ("eq", true),
    ("order", false),
    ("unsafe_hash", false),
    ("frozen", false),
    ("match_args", true),
    ("kw_only", false),
    ("slots", false),
    ("weakref_slot", false),
];

fn read_options(given: &Keywords) -> Result<[bool; OPTIONS.len()]> {
    let mut options = OPTIONS.map(|(_, default)| default);
    for (name, value) in given {
        let Some(position) = OPTIONS.iter().position(|(known, _)| *known == &**name) else {
            let fault = unexpected_keyword(name, OPTIONS.iter().map(|(name, _)| *name));
            return Err(Error::type_error(format!("dataclass() {fault}")));
        };
        options[position] = value.truth();
    }
    Ok(options)
}

pub fn dataclass(vm: &mut Vm, target: Option<&Value>, given: Keywords) -> Result<Value> {
    let [
        init,
        repr,
        eq,
        order,
        unsafe_hash,
        frozen,
        match_args,
        kw_only,
        slots,
        weakref_slot,
    ] = read_options(&given)?;
    let Some(target) = target else {
        return functools::partial(vm, &[super::MODULE.fixed_member("dataclass").into()], given);
    };
    let class = suitable(target)?;
    let all = gather(vm, class, kw_only)?;
    if !is_repeatable(vm, class, &all)? {
        class.start.set(None);
    }
    check_frozen(class, frozen)?;
    if order && !eq {
        return Err(Error::value_error("eq must be true if order is true"));
    }
    let names = |is_wanted: fn(&Field) -> bool| {
        let wanted = each(&all).filter(|it| it.is_stored() && is_wanted(it));
        Value::tuple(wanted.map(|field| &field.name))
    };
    let add = |is_asked_for: bool, name: &str, member: Value| match class.own(name) {
        None if is_asked_for => class.set(name, member),
        _ => Ok(()),
    };
    if init {
        add(
            true,
            "__init__",
            Initializer::new(class, &all, slots)?.into(),
        )?;
    }
    add(repr, generated::REPR, names(|it| it.repr))?;
    add(eq, generated::EQUALITY, names(|it| it.compare))?;
    add(order, generated::ORDER, names(|it| it.compare))?;
    let hashed = names(|it| it.hash.unwrap_or(it.compare));
    add(unsafe_hash || eq && frozen, generated::HASH, hashed)?;
    add(eq, generated::HASH, Value::None)?;
    add(frozen, lookup::FROZEN, names(|_| true))?;
    let positional = each(&all).filter(|it| it.is_parameter() && it.kw_only != Some(true));
    let positional = Value::tuple(positional.map(|field| &field.name));
    add(match_args, "__match_args__", positional)?;
    class.is_guarded.update(|was| was || frozen);
    class.set(IS_FROZEN, frozen)?;
    class.set(FIELDS, all.clone())?;
    match (slots, weakref_slot) {
        (true, _) => with_slots(vm, class, &names(|_| true)).map(Value::from),
        (false, true) => Err(Error::type_error("weakref_slot is True but slots is False")),
        (false, false) => Ok(target.clone()),
    }
}

/// Whether a session gets these fields by repeating the `class` statement. It does not if that has
/// ended and bound its name, or if a default may come from a base that has changed since its own.
fn is_repeatable(vm: &Vm, class: &Class, fields: &[Value]) -> Result<bool> {
    meter::charge(vm.globals().len() + fields.len())?;
    let has_changed = |field: &Field| {
        (class.lineage()).any(|it| it.changed.borrow().get_text(&field.name).is_some())
    };
    let is_bound = vm.globals().iter().any(|it| it.downcast() == Some(class));
    Ok(!is_bound && !each(fields).any(has_changed))
}

/// As in CPython it is a new class, which no longer holds the defaults.
fn with_slots(vm: &mut Vm, class: &Class, slots: &Value) -> Result<Class> {
    if class.own(lookup::SLOTS).is_some() {
        let message = format!("{} already specifies __slots__", class.name);
        return Err(Error::type_error(message));
    }
    let (name, qualified) = (class.name.clone(), class.qualified.clone());
    let twin = Class::new(name, qualified, class.ancestry.clone())?;
    twin.fill(class.copy_of_members()?);
    twin.start.set(class.start.get());
    for slot in slots.iter()?.collect(vm)? {
        twin.remove(&slot.to_str()?)?;
    }
    lookup::take_slots(vm, &twin, slots).map(|()| twin)
}

fn suitable(target: &Value) -> Result<&Class> {
    let is_suitable = |class: &&Class| {
        let Ancestry { native, shape, .. } = &class.ancestry;
        shape.is_none() && !class.is_typed_dict() && !enums::is_enum(native)
    };
    target.downcast().filter(is_suitable).ok_or_else(|| {
        Error::type_error(
            "dataclass() takes a class of the program's that is no enumeration, named tuple or TypedDict",
        )
    })
}

fn check_frozen(class: &Class, frozen: bool) -> Result<()> {
    let parent = class.ancestry.parent.as_ref();
    let (own, theirs) = match parent.and_then(|parent| parent.inherited(IS_FROZEN)) {
        Some(theirs) if theirs.truth() && !frozen => ("non-frozen", "frozen"),
        Some(theirs) if !theirs.truth() && frozen => ("frozen", "non-frozen"),
        _ => return Ok(()),
    };
    Err(Error::type_error(format!(
        "cannot inherit {own} dataclass from a {theirs} one"
    )))
}

/// The inherited fields and then the class's own. One that is given again keeps its place.
fn gather(vm: &mut Vm, class: &Class, mut kw_only: bool) -> Result<Tuple> {
    let mut all = Table::new();
    for value in described(class.ancestry.parent.as_ref())
        .iter()
        .flat_map(|it| it.iter())
    {
        meter::charge(1)?;
        if let Some(field) = value.downcast::<Field>() {
            all.set(&(&field.name).into(), value.clone())?;
        }
    }
    let Some(Value::Dict(annotations)) = class.own(classes::ANNOTATIONS) else {
        return Ok(all.values().cloned().collect());
    };
    let mut has_marker = false;
    for (key, kind) in annotations.borrow().iter() {
        meter::charge(1)?;
        let name = key.to_str()?;
        let mut kinds = [FieldKind::Plain, FieldKind::ClassVar, FieldKind::InitVar].into_iter();
        match kinds.find(|&known| kind.as_int() == Some(known as i64)) {
            Some(kind) => all.set(key, describe(vm, class, name, kind, kw_only)?.into())?,
            None if has_marker => {
                let message =
                    format!("'{name}' is KW_ONLY, but KW_ONLY has already been specified");
                return Err(Error::type_error(message));
            }
            None => (has_marker, kw_only) = (true, true),
        }
    }
    match class
        .entries()?
        .iter()
        .find(|(_, it)| it.downcast::<Field>().is_some())
    {
        Some((name, _)) => Err(Error::type_error(format!(
            "'{name}' is a field but has no type annotation"
        ))),
        None => Ok(all.values().cloned().collect()),
    }
}

/// The field of an annotated name. Where the class holds a `field()`, that gives way to its default.
fn describe(
    vm: &mut Vm,
    class: &Class,
    name: Str,
    kind: FieldKind,
    kw_only: bool,
) -> Result<Field> {
    let given = match class.find(&name) {
        Some(member) => Some(classes::descriptors::bind(vm, member, &name, None, class)?),
        None => None,
    };
    let mut field = match given.as_ref().and_then(Value::downcast::<Field>) {
        Some(field) => {
            match &field.default {
                Some(default) => class.set(&name, default)?,
                None => _ = class.remove(&name)?,
            }
            field.clone()
        }
        None => Field::with_default(given),
    };
    if kind != FieldKind::Plain && field.factory.is_some() {
        let message = format!("field {name} cannot have a default factory");
        return Err(Error::type_error(message));
    }
    if kind == FieldKind::ClassVar && field.kw_only.is_some() {
        let message = format!("field {name} is a ClassVar but specifies kw_only");
        return Err(Error::type_error(message));
    }
    if let (FieldKind::Plain, Some(default)) = (kind, &field.default)
        && is_mutable(default)
    {
        return Err(Error::value_error(format!(
            "mutable default {} for field {name} is not allowed: use default_factory",
            default.type_of().repr()?
        )));
    }
    (field.name, field.kind) = (name, kind);
    field.kw_only.get_or_insert(kw_only);
    Ok(field)
}

/// Whether no value of its class can be hashed.
fn is_mutable(value: &Value) -> bool {
    match value.own_class() {
        Some(class) => class
            .inherited(generated::HASH)
            .is_some_and(|it| it.is_none()),
        None => value.as_tuple().is_none() && value.hash().is_err_and(|it| it.is(&exc::TYPE_ERROR)),
    }
}
