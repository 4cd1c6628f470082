//! [`Dumper`]: `yaml.Dumper`, `yaml.SafeDumper` or a program's class that extends one.
//!
//! Programs do that for two things, and only those work here: `increase_indent`, so that a list is
//! indented under its key, and `ignore_aliases`, so that shared data is written out each time.

use super::unsupported;
use crate::runtime::prelude::*;
use crate::runtime::types::singleton::NO_ARGUMENTS;

static HOOKS: Type = Type {
    initializer: Some(NO_ARGUMENTS),
    methods: natives! {
        increase_indent(self, flow = false, indentless = false),
        "ignore_aliases" => (|_: &Value, data| has_no_alias(data))(self, data),
    },
    ..Type::named("yaml.emitter.Emitter")
};
pub static SAFE_DUMPER: Type = Type::extending("yaml.dumper.SafeDumper", &HOOKS);
pub static DUMPER: Type = Type::extending("yaml.dumper.Dumper", &HOOKS);

/// Where the inherited `increase_indent` notes what it was asked for.
const INDENTLESS: &str = "__indentless__";

fn increase_indent(this: &ClassInstance, _flow: bool, is_indentless: bool) -> Result<()> {
    this.set(INDENTLESS, is_indentless)
}

fn has_no_alias(data: &Value) -> bool {
    match data {
        Value::Tuple(items) => items.is_empty(),
        Value::None | Value::Bool(_) | Value::Int(_) | Value::Big(_) | Value::Float(_) => true,
        _ => matches!(data, Value::Str(_) | Value::Bytes(_)),
    }
}

pub struct Dumper {
    pub is_safe: bool,
    /// Of the program's class.
    instance: Option<Value>,
}

impl Dumper {
    pub fn of(vm: &mut Vm, class: &Value) -> Result<Dumper> {
        let own = class.downcast::<Class>();
        let native = match class {
            Value::Type(native) => Some(*native),
            _ => own.map(|own| own.ancestry.native),
        };
        let Some(native) = native.filter(|it| [&DUMPER, &SAFE_DUMPER].contains(it)) else {
            return Err(Error::type_error(
                "Dumper must be yaml.SafeDumper or yaml.Dumper",
            ));
        };
        for class in own.iter().flat_map(|own| own.lineage()) {
            for (name, member) in class.entries()? {
                if member.is_callable()
                    && !HOOKS.methods.iter().any(|hook| hook.name == name.as_str())
                {
                    return Err(unsupported(format!(
                        "a dumper can only have increase_indent and ignore_aliases here, not {name}"
                    )));
                }
            }
        }
        Ok(Dumper {
            is_safe: native == &SAFE_DUMPER,
            instance: own.map(|_| vm.call(class, &[])).transpose()?,
        })
    }

    /// Whether a list is indented under its key. The class is asked once, and not for each list.
    pub fn indents_lists(&self, vm: &mut Vm) -> Result<bool> {
        let Some(instance) = &self.instance else {
            return Ok(false);
        };
        let (values, names) = (
            [false.into(), true.into()],
            ["flow".into(), "indentless".into()],
        );
        let method = vm.get_attr(instance, "increase_indent")?;
        vm.call_with(
            &method,
            Args {
                values: &values,
                names: &names,
            },
        )?;
        match vm.try_attr(instance, INDENTLESS)? {
            Some(is_indentless) => Ok(!is_indentless.truth()),
            None => Err(unsupported(
                "increase_indent must call super().increase_indent".to_owned(),
            )),
        }
    }

    pub fn ignores_aliases(&self, vm: &mut Vm, data: &Value) -> Result<bool> {
        match &self.instance {
            _ if has_no_alias(data) => Ok(true),
            Some(it) => Ok(vm
                .call_method(it, "ignore_aliases", std::slice::from_ref(data))?
                .truth()),
            None => Ok(false),
        }
    }
}
