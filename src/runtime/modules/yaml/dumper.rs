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
const FLOW: &str = "__flow__";
const INDENTLESS: &str = "__indentless__";

fn increase_indent(this: &ClassInstance, is_flow: bool, is_indentless: bool) -> Result<()> {
    this.set(FLOW, is_flow)?;
    this.set(INDENTLESS, is_indentless)
}

fn has_no_alias(data: &Value) -> bool {
    match data {
        Value::Tuple(items) => items.is_empty(),
        Value::None | Value::Bool(_) | Value::Int(_) | Value::Big(_) | Value::Float(_) => true,
        _ => matches!(data, Value::Str(_) | Value::Bytes(_)),
    }
}

/// Whether what is inside a node stands one step deeper.
#[derive(Clone, Copy)]
pub struct Indents {
    pub at_root: bool,
    pub below_root: bool,
}

pub struct Indentation {
    pub block: Indents,
    /// Also of a scalar's further lines.
    pub flow: Indents,
    /// Of a block list that follows its key.
    pub keyed_list: Indents,
}

impl Default for Indentation {
    fn default() -> Indentation {
        let indents = |at_root, below_root| Indents {
            at_root,
            below_root,
        };
        Indentation {
            block: indents(false, true),
            flow: indents(true, true),
            keyed_list: indents(false, false),
        }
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

    /// The class is asked once for each kind of place, and not for each collection.
    pub fn indentation(&self, vm: &mut Vm) -> Result<Indentation> {
        let mut answers = Indentation::default();
        let Some(instance) = &self.instance else {
            return Ok(answers);
        };
        let method = vm.get_attr(instance, "increase_indent")?;
        for answer in [
            &mut answers.block,
            &mut answers.flow,
            &mut answers.keyed_list,
        ] {
            let args = Args {
                values: &[answer.at_root.into(), (!answer.below_root).into()],
                names: &["flow".into(), "indentless".into()],
            };
            vm.call_with(&method, args)?;
            let noted = (vm.try_attr(instance, FLOW)?).zip(vm.try_attr(instance, INDENTLESS)?);
            let (is_flow, is_indentless) = noted.ok_or_else(|| {
                unsupported("increase_indent must call super().increase_indent".to_owned())
            })?;
            (answer.at_root, answer.below_root) = (is_flow.truth(), !is_indentless.truth());
        }
        Ok(answers)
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
