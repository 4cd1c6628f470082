//! `json.JSONEncoder`. A program may extend it, so an instance keeps its options as attributes.

use super::encode::{Encoder, NAMES, encode, not_serializable};
use crate::runtime::prelude::*;

pub(super) static ENCODER: Type = Type {
    module: Some("json.encoder"),
    initializer: Some(native!("JSONEncoder" => keep_options(vm, self, **options))),
    methods: natives! {
        "encode" => join_chunks(vm, self, o),
        "iterencode" => (|vm: &mut Vm, this, o, _: bool| {
            let encoder = options_of(vm, this)?;
            Value::list([encode(vm, &encoder, o)?]).iter()
        })(vm, self, o, _one_shot = false),
        "default" => (|_: &Value, o| Err::<(), _>(not_serializable(o)))(self, o),
    },
    attributes: &[
        "allow_nan",
        "check_circular",
        "ensure_ascii",
        "indent",
        "item_separator",
        "key_separator",
        "skipkeys",
        "sort_keys",
    ],
    ..Type::named("JSONEncoder")
};

/// The options that were given, after the defaults of the others.
pub(super) fn with_defaults(given: Keywords) -> Keywords {
    let default = |name| match name {
        "skipkeys" | "sort_keys" => false.into(),
        "indent" | "separators" | "default" => Value::None,
        _ => true.into(),
    };
    let absent = NAMES
        .into_iter()
        .filter(|name| given.iter().all(|(known, _)| &**known != *name));
    let mut all: Keywords = absent.map(|name| (name.into(), default(name))).collect();
    all.extend(given);
    all
}

fn keep_options(vm: &mut Vm, this: &ClassInstance, given: Keywords) -> Result<()> {
    let encoder = Encoder::new(vm, given.clone())?;
    let has = |option| (given.iter()).any(|(name, value)| &**name == option && !value.is_none());
    for (name, separator, is_chosen) in [
        (
            "item_separator",
            encoder.item_separator,
            has("separators") || has("indent"),
        ),
        ("key_separator", encoder.key_separator, has("separators")),
    ] {
        // A program's class may have a default of its own.
        if is_chosen
            || this
                .own_class
                .as_ref()
                .and_then(|it| it.inherited(name))
                .is_none()
        {
            this.set(name, separator)?;
        }
    }
    for (name, value) in with_defaults(given) {
        match (&*name, &value) {
            ("separators", _) | ("default", Value::None) => {}
            _ => this.set(name, value)?,
        }
    }
    Ok(())
}

fn join_chunks(vm: &mut Vm, this: &Value, value: &Value) -> Result<Value> {
    // As in CPython, a lone string does not go through `iterencode`.
    if value.as_str().is_some() {
        let encoder = options_of(vm, this)?;
        return encode(vm, &encoder, value).map(Value::from);
    }
    let method = vm.get_attr(this, "iterencode")?;
    let (values, names) = (&[value.clone(), true.into()], &["_one_shot".into()]);
    let chunks = vm.call_with(&method, Args { values, names })?;
    vm.call_method(&"".into(), "join", &[chunks])
}

/// The options of a `JSONEncoder`, with its `default` method.
fn options_of(vm: &mut Vm, this: &Value) -> Result<Encoder> {
    let mut options = Keywords::new();
    for name in NAMES {
        let mut read = |name| vm.get_attr(this, name);
        let value = match name {
            "separators" => (read("item_separator")?, read("key_separator")?).into(),
            _ => read(name)?,
        };
        options.push((name.into(), value));
    }
    Encoder::new(vm, options)
}
