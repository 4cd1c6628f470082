//! `enum`. An enumeration is a [`Class`] with a [`Roster`], and each of its members a
//! [`ClassInstance`]. `members` makes them, and this file finds and shows them.

mod members;

pub use members::make_members;

use crate::runtime::prelude::*;
use crate::runtime::types::class::TYPE;
use crate::runtime::types::classes;
use crate::runtime::types::int::INT;
use crate::runtime::types::mapping_proxy::MappingProxy;
use crate::runtime::types::str::STR;
use crate::runtime::vm::find_member;

pub static MODULE: Module = Module {
    functions: natives! { unique(enumeration) },
    types: &[&members::AUTO, &ENUM, &INT_ENUM, &STR_ENUM],
    ..Module::named("enum")
};

/// The attributes in which a member keeps its name and its value.
pub const NAME: &str = "_name_";
const VALUE: &str = "_value_";
/// The member of the class that is its [`Roster`].
const ROSTER: &str = "__roster__";

pub static ENUM_TYPE: Type = Type {
    module: Some("enum"),
    ..Type::extending("EnumType", &TYPE)
};

macro_rules! from_names {
    ($name:literal, $base:ident) => {
        Some(native!($name => (|vm, name, names, start| {
            members::from_names(vm, Ancestry::of_native(&$base), name, names, start)
        })(vm, value, names, *, start = &Value::Int(1))))
    };
}

static ENUM: Type = Type {
    module: Some("enum"),
    constructor: from_names!("Enum", ENUM),
    initializer: Some(Native {
        name: "__init__",
        run: |_, _| Ok(Value::None),
    }),
    getters: natives! {
        "name" => (|member: &ClassInstance| member.get(NAME))(self),
        "value" => (|member: &ClassInstance| member.get(VALUE))(self),
    },
    class_methods: natives! { "_missing_" => (|_: &Value, _: &Value| ())(cls, value) },
    attributes: &[NAME, VALUE],
    ..Type::named("Enum")
};

static INT_ENUM: Type = Type {
    module: Some("enum"),
    mixin: Some(&INT),
    constructor: from_names!("IntEnum", INT_ENUM),
    ..Type::extending("IntEnum", &ENUM)
};

static STR_ENUM: Type = Type {
    module: Some("enum"),
    mixin: Some(&STR),
    constructor: from_names!("StrEnum", STR_ENUM),
    ..Type::extending("StrEnum", &ENUM)
};

/// What `class C(int, Enum)` extends. Unlike those of an `IntEnum`, its members print by name.
static INT_AND_ENUM: Type = Type {
    mixin: Some(&INT),
    ..Type::extending("Enum", &ENUM)
};

static STR_AND_ENUM: Type = Type {
    mixin: Some(&STR),
    ..Type::extending("Enum", &ENUM)
};

#[inline]
pub fn is_enum(native: &Type) -> bool {
    native == &ENUM || native.base == Some(&ENUM)
}

/// What `class C(mixin, base)` extends.
pub fn mixed(mixin: &Value, base: Ancestry) -> Result<Ancestry> {
    let native = match mixin {
        Value::Type(mixin) if base.native == &ENUM && *mixin == &INT => &INT_AND_ENUM,
        Value::Type(mixin) if base.native == &ENUM && *mixin == &STR => &STR_AND_ENUM,
        _ => {
            return Err(Error::type_error(
                "a class has one base here, apart from (str, Enum) and (int, Enum)",
            ));
        }
    };
    Ok(Ancestry { native, ..base })
}

/// The members of one enumeration.
#[derive(Clone)]
struct Roster {
    /// In order, and without aliases.
    distinct: List,
    by_name: Dict,
    /// Those whose value can be hashed.
    by_value: Dict,
}

impl Instance for Roster {
    const NAME: &'static str = "EnumType";
}

impl Object for Roster {
    fn class(&self) -> &'static Type {
        &ENUM_TYPE
    }
}

fn roster(class: &Class) -> Option<Roster> {
    let found = is_enum(class.ancestry.native).then(|| class.own(ROSTER))??;
    found.downcast().cloned()
}

/// What a loop over the class gives, if it is an enumeration.
pub fn members(class: &Class) -> Option<List> {
    roster(class).map(|roster| roster.distinct)
}

pub fn has_member(class: &Class, name: &str) -> bool {
    roster(class).is_some_and(|roster| roster.by_name.get_str(name).is_some())
}

/// Whether a member has the name of an attribute that all members have, like `value` or a text's
/// `title`. Only the class gives that member.
#[inline]
pub fn is_hidden_from_members(class: &Class, name: &str) -> bool {
    let native = class.ancestry.native;
    let has_it = |owner| find_member(owner, name).is_some();
    is_enum(native)
        && (has_it(native) || native.mixin.is_some_and(has_it))
        && has_member(class, name)
}

/// `__members__`.
pub fn names_and_members(class: &Class) -> Option<Value> {
    roster(class).map(|roster| MappingProxy(roster.by_name.into()).into())
}

/// `Class[name]`.
pub fn by_name(class: &Class, name: &Value) -> Result<Value> {
    let found = roster(class).map_or(Ok(None), |roster| roster.by_name.get(name))?;
    found.ok_or_else(|| Error::key_error(name))
}

/// The member that is this value, or has it.
pub fn by_value(class: &Class, value: &Value) -> Result<Option<Value>> {
    if value.own_class() == Some(class) {
        return Ok(Some(value.clone()));
    }
    let Some(roster) = roster(class) else {
        return Ok(None);
    };
    match roster.by_value.get(value) {
        Err(error) if error.is(&exc::TYPE_ERROR) => {}
        found => return found,
    }
    for member in roster.distinct.borrow().iter() {
        meter::charge(1)?;
        if stored(member, VALUE).equals(value)? {
            return Ok(Some(member.clone()));
        }
    }
    Ok(None)
}

fn stored(member: &Value, name: &str) -> Value {
    let member = member.downcast::<ClassInstance>();
    member.and_then(|member| member.get(name)).into()
}

/// `Class(value)`. A class without members makes an enumeration instead, as `Enum` does.
pub fn call(vm: &mut Vm, class: &Class, args: Args) -> Result<Value> {
    let is_empty = members(class).is_none_or(|members| members.is_empty());
    let value = match (args.values, args.names) {
        ([Value::Str(name), names], []) if is_empty => {
            let ancestry = classes::ancestry_of(&class.clone().into())?;
            return members::from_names(vm, ancestry, name, names, &Value::Int(1)).map(Value::from);
        }
        ([_], _) if is_empty => {
            let message = format!("<enum '{}'> has no members", class.name);
            return Err(Error::type_error(message));
        }
        ([value], names) if names.iter().all(|name| &**name == "value") => value.clone(),
        (values @ [_, _, ..], []) => Value::tuple(values),
        _ => {
            return Err(Error::type_error(format!(
                "{}() takes the value of one of its members",
                class.name
            )));
        }
    };
    if let Some(member) = by_value(class, &value)? {
        return Ok(member);
    }
    let this = class.clone().into();
    match vm.call_method(&this, "_missing_", std::slice::from_ref(&value))? {
        member if member.own_class() == Some(class) => Ok(member),
        Value::None => Err(Error::value_error(format!(
            "{} is not a valid {}",
            value.repr()?,
            class.qualified
        ))),
        other => Err(Error::type_error(format!(
            "error in {}._missing_: returned {} instead of None or a valid member",
            class.name,
            other.repr()?
        ))),
    }
}

pub fn repr(class: &Class, member: &ClassInstance, out: &mut Repr) -> Result<()> {
    write!(out, "<{}.", class.name);
    out.display(&member.get(NAME).into())?;
    out.push(": ");
    out.value(&member.get(VALUE).into())?;
    out.push(">");
    Ok(())
}

/// What `str` and `format` show in place of a member: its value, or text like `Color.RED`.
pub fn shown(member: &ClassInstance) -> Result<Option<Value>> {
    if member.native == &INT_ENUM || member.native == &STR_ENUM {
        return Ok(member.plain.clone());
    }
    let (true, Some(class)) = (is_enum(member.native), &member.own_class) else {
        return Ok(None);
    };
    let name = Value::from(member.get(NAME)).to_str()?;
    Ok(Some(Str::concat(&[&class.name, ".", &name])?.into()))
}

fn unique(enumeration: &Value) -> Result<Value> {
    let Some(roster) = enumeration.downcast().and_then(roster) else {
        return Err(Error::attribute_error("unique() takes an enumeration"));
    };
    let mut aliases = Vec::new();
    for (name, member) in roster.by_name.borrow().iter() {
        meter::charge(1)?;
        let first = stored(member, NAME);
        if !first.equals(name)? {
            aliases.push(format!("{} -> {}", name.to_str()?, first.to_str()?));
        }
    }
    if aliases.is_empty() {
        return Ok(enumeration.clone());
    }
    Err(Error::value_error(format!(
        "duplicate values found in {}: {}",
        enumeration.repr()?,
        aliases.join(", ")
    )))
}
