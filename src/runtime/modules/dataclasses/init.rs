//! [`Initializer`], the `__init__` of a data class.

use super::each;
use super::field::Field;
use crate::check::FieldKind;
use crate::runtime::code::Parameters;
use crate::runtime::prelude::*;
use crate::runtime::types::callable::FUNCTION;
use crate::runtime::types::classes::lookup;
use crate::runtime::vm::Binding;

const POST_INIT: &str = "__post_init__";

pub struct Initializer {
    /// Like `Point.__init__`.
    name: Str,
    /// Each field that it deals with, and the position of its parameter.
    fields: Vec<(Field, Option<usize>)>,
    parameters: Parameters,
    names: Vec<Str>,
    /// That of a field with a factory is `marker`.
    defaults: Vec<Value>,
    marker: List,
    has_post_init: bool,
    _held: meter::Held,
}

impl Field {
    pub(super) fn is_parameter(&self) -> bool {
        self.init && self.kind != FieldKind::ClassVar
    }
}

impl Initializer {
    pub fn new(class: &Class, all: &[Value], has_slots: bool) -> Result<Initializer> {
        // Without slots, a field that is no parameter finds its default in the class.
        let is_set = |it: &Field| it.factory.is_some() || has_slots && it.default.is_some();
        let used = each(all).filter(|it| it.is_parameter() || it.is_stored() && is_set(it));
        let mut fields: Vec<_> = used.map(|field| (field.clone(), None)).collect();
        let marker = List::new();
        let unset = Value::from(marker.clone());
        let (mut names, mut defaults) = (vec![Str::from("self")], Vec::new());
        let mut parameters = Parameters::default();
        for kw_only in [false, true] {
            parameters.positional = names.len();
            for (field, position) in &mut fields {
                if !field.is_parameter() || field.kw_only != Some(kw_only) {
                    continue;
                }
                let factory = field.factory.as_ref().map(|_| &unset);
                if let Some(default) = field.default.as_ref().or(factory) {
                    parameters.defaulted.push(names.len());
                    defaults.push(default.clone());
                } else if let (false, Some(&earlier)) = (kw_only, parameters.defaulted.last()) {
                    return Err(Error::type_error(format!(
                        "non-default argument '{}' follows default argument '{}'",
                        field.name, names[earlier]
                    )));
                }
                *position = Some(names.len());
                if &*field.name == "self" {
                    names[0] = "__dataclass_self__".into();
                }
                names.push(field.name.clone());
            }
        }
        parameters.count = names.len();
        Ok(Initializer {
            name: format!("{}.__init__", class.qualified).into(),
            _held: meter::Held::new(fields.len() * (size_of::<Field>() + 48)),
            fields,
            parameters,
            names,
            defaults,
            marker,
            has_post_init: class.inherited(POST_INIT).is_some(),
        })
    }
}

impl Instance for Initializer {
    const NAME: &'static str = "function";
}

impl Object for Initializer {
    fn class(&self) -> &'static Type {
        &FUNCTION
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        write!(out, "<function {}>", self.name);
        Ok(())
    }

    fn binds_receiver(&self) -> bool {
        true
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, vm: &mut Vm, _: &Value, args: Args) -> Result<Value> {
        meter::charge(self.fields.len() * (1 + args.names.len() / 8))?;
        let binding = Binding {
            name: &self.name,
            defaults: &self.defaults,
            parameters: &self.parameters,
            names: &self.names,
        };
        let given = binding.arguments(args)?;
        let (this, mut passed_on) = (&given[0], Vec::new());
        let instance = this.downcast::<ClassInstance>();
        for (field, position) in &self.fields {
            let argument = position
                .and_then(|at| given.get(at))
                .filter(|it| !matches!(it, Value::List(list) if list.id() == self.marker.id()));
            let value = match (argument, &field.factory) {
                (None, Some(factory)) => vm.call(factory, &[])?,
                _ => argument.or(field.default.as_ref()).into(),
            };
            if !field.is_stored() {
                passed_on.push(value);
            } else if let Some(instance) = instance
                && lookup::stores_freely(instance, &field.name)
            {
                instance.set_text(&field.name, value)?;
            } else if !lookup::change_frozen(vm, this, &field.name, Some(value))? {
                return Err(vm.read_only(this, &field.name));
            }
        }
        if self.has_post_init {
            vm.call_method(this, POST_INIT, &passed_on)?;
        }
        Ok(Value::None)
    }
}
