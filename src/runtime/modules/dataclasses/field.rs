//! [`Field`], the description of one field, and [`Missing`], which stands for a part that it lacks.

use crate::check::FieldKind;
use crate::runtime::native::unexpected_keyword;
use crate::runtime::prelude::*;
use crate::runtime::types::mapping_proxy::MappingProxy;

pub static FIELD: Type = Type {
    module: Some("dataclasses"),
    getters: natives! {
        "compare" => (|it: &Field| it.compare)(self),
        "default" => (|it: &Field| or_missing(it.default.clone()))(self),
        "default_factory" => (|it: &Field| or_missing(it.factory.clone()))(self),
        "hash" => (|it: &Field| it.hash)(self),
        "init" => (|it: &Field| it.init)(self),
        "kw_only" => (|it: &Field| or_missing(it.kw_only))(self),
        "metadata" => (|it: &Field| MappingProxy(it.metadata.clone()))(self),
        "name" => (|it: &Field| (!it.name.is_empty()).then(|| it.name.clone()))(self),
        "repr" => (|it: &Field| it.repr)(self),
    },
    ..Type::named("Field")
};

const OPTIONS: [&str; 8] = [
    "default",
    "default_factory",
    "init",
    "repr",
    "hash",
    "compare",
    "metadata",
    "kw_only",
];

/// What `field()` returns. A data class keeps a copy that has a name.
#[derive(Clone)]
pub struct Field {
    pub name: Str,
    pub kind: FieldKind,
    pub default: Option<Value>,
    pub factory: Option<Value>,
    pub init: bool,
    pub repr: bool,
    /// `None` is as `compare`.
    pub hash: Option<bool>,
    pub compare: bool,
    pub kw_only: Option<bool>,
    metadata: Value,
}

impl Field {
    pub fn with_default(default: Option<Value>) -> Field {
        Field {
            name: Str::empty(),
            kind: FieldKind::Plain,
            default: default.filter(is_given),
            factory: None,
            init: true,
            repr: true,
            hash: None,
            compare: true,
            kw_only: None,
            metadata: Dict::new().into(),
        }
    }

    pub fn new(options: Keywords) -> Result<Field> {
        let mut field = Field::with_default(None);
        for (name, value) in options.into_iter().filter(|(_, value)| is_given(value)) {
            match (&*name, value) {
                ("default", value) => field.default = Some(value),
                ("default_factory", value) => field.factory = Some(value),
                ("init", value) => field.init = value.truth(),
                ("repr", value) => field.repr = value.truth(),
                ("compare", value) => field.compare = value.truth(),
                ("kw_only", value) => field.kw_only = Some(value.truth()),
                ("hash" | "metadata", Value::None) => {}
                ("hash", value) => field.hash = Some(value.truth()),
                ("metadata", value @ Value::Dict(_)) => field.metadata = value,
                ("metadata", ref value) if let Some(MappingProxy(dict)) = value.downcast() => {
                    field.metadata = dict.clone()
                }
                ("metadata", other) => {
                    let given = other.type_name();
                    let message = format!("mappingproxy() argument must be a mapping, not {given}");
                    return Err(Error::type_error(message));
                }
                _ => {
                    let fault = unexpected_keyword(&name, OPTIONS.into_iter());
                    return Err(Error::type_error(format!("field() {fault}")));
                }
            }
        }
        if field.default.is_some() && field.factory.is_some() {
            return Err(Error::value_error(
                "cannot specify both default and default_factory",
            ));
        }
        Ok(field)
    }

    /// Whether instances have it, as they do not have a `ClassVar` or an `InitVar`.
    pub fn is_stored(&self) -> bool {
        self.kind == FieldKind::Plain
    }
}

impl Instance for Field {
    const NAME: &'static str = "Field";
}

impl Object for Field {
    fn class(&self) -> &'static Type {
        &FIELD
    }

    fn attribute(&self, _: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        match name {
            "type" => Err(Error::attribute_error(
                "a Field has no 'type' here, since annotations are ignored; test the type of its value",
            )),
            _ => Ok(None),
        }
    }
}

static MISSING_TYPE: Type = Type {
    module: Some("dataclasses"),
    ..Type::named("_MISSING_TYPE")
};

/// `dataclasses.MISSING`. All are one object.
pub struct Missing;

fn is_given(value: &Value) -> bool {
    value.downcast::<Missing>().is_none()
}

fn or_missing(part: Option<impl Into<Value>>) -> Value {
    part.map_or_else(|| Missing.into(), Into::into)
}

impl Instance for Missing {
    const NAME: &'static str = "MISSING";
}

impl Object for Missing {
    fn class(&self) -> &'static Type {
        &MISSING_TYPE
    }

    fn duplicate(&self, _: &mut Vm, this: &Value, _: &mut Copier) -> Result<Value> {
        Ok(this.clone())
    }

    fn identity(&self) -> Option<usize> {
        Some(Value::Type(&MISSING_TYPE).id())
    }
}
