//! Getting a [`Parser`]'s values: the [`Scope`] in which an option is looked up, and each [`Getter`].

use super::interpolation::{Interpolation, expand};
use super::parser::Parser;
use super::{errors, items_of, lacks, mapping};
use crate::runtime::prelude::*;
use crate::runtime::types::{float, int};

/// What a section sees: the caller's `vars`, then its own options, then the defaults.
pub struct Scope {
    pub section: Value,
    pub vars: Option<Dict>,
    pub own: Dict,
    pub defaults: Dict,
}

impl Scope {
    pub fn get(&self, key: &Value) -> Result<Option<Value>> {
        match self
            .vars
            .as_ref()
            .map(|vars| vars.get(key))
            .transpose()?
            .flatten()
        {
            None => self.stored(key),
            given => Ok(given),
        }
    }

    pub fn stored(&self, key: &Value) -> Result<Option<Value>> {
        match self.own.get(key)? {
            None => self.defaults.get(key),
            own => Ok(own),
        }
    }

    /// The section's own options, and then the other defaults.
    pub fn keys(&self) -> Result<Vec<Value>> {
        keys_of([&self.own, &self.defaults])
    }

    fn with_vars(mut self, vm: &mut Vm, parser: &Parser, vars: Option<&Value>) -> Result<Scope> {
        if let Some(vars) = vars.filter(|vars| vars.truth()) {
            let given = self.vars.insert(Dict::new());
            for (name, value) in items_of(vm, vars)? {
                let value = if value.is_none() {
                    value
                } else {
                    value.to_str()?.into()
                };
                given.insert(parser.key(vm, &name)?, value)?;
            }
        }
        Ok(self)
    }
}

fn keys_of([first, second]: [&Dict; 2]) -> Result<Vec<Value>> {
    meter::charge(first.len() + second.len())?;
    let mut keys: Vec<Value> = first.borrow().keys().cloned().collect();
    for key in second.borrow().keys() {
        if !first.borrow().contains(key)? {
            keys.push(key.clone());
        }
    }
    Ok(keys)
}

/// `get`, or one of the methods that convert what it gives.
#[derive(Clone, Copy, Default)]
pub enum Getter {
    #[default]
    Text,
    Int,
    Float,
    Boolean,
}

/// The arguments of a getter, after the section and the option.
#[derive(Default)]
pub struct Request<'a> {
    pub getter: Getter,
    pub raw: bool,
    pub vars: Option<&'a Value>,
    pub fallback: Option<&'a Value>,
}

pub fn get(
    vm: &mut Vm,
    parser: &Parser,
    section: &Value,
    option: &Value,
    request: Request,
) -> Result<Value> {
    let absent = |error: &dyn Fn() -> Result<Exception>| match request.fallback {
        Some(fallback) => Ok(fallback.clone()),
        None => Err(error()?.into()),
    };
    let Some(scope) = parser.scope(section)? else {
        return absent(&|| errors::no_section(section));
    };
    let scope = scope.with_vars(vm, parser, request.vars)?;
    let key = parser.key(vm, option)?;
    let Some(stored) = scope.get(&key)? else {
        return absent(&|| errors::no_option(&key, section));
    };
    let value = if request.raw {
        stored
    } else {
        expand(vm, parser, &scope, &key, stored)?
    };
    match request.getter {
        Getter::Text => Ok(value),
        Getter::Int => vm.call(&(&int::INT).into(), &[value]),
        Getter::Float => vm.call(&(&float::FLOAT).into(), &[value]),
        Getter::Boolean => {
            let text = value.as_str().ok_or_else(|| lacks(&value, "lower"))?;
            match &*text.to_lowercase() {
                "1" | "yes" | "true" | "on" => Ok(true.into()),
                "0" | "no" | "false" | "off" => Ok(false.into()),
                _ => Err(Error::value_error(format!("Not a boolean: {text}"))),
            }
        }
    }
}

/// The sections, or the options of one. Unlike everywhere else, the defaults come first.
pub fn items(
    vm: &mut Vm,
    this: &Value,
    section: Option<&Value>,
    raw: bool,
    vars: Option<&Value>,
) -> Result<Value> {
    let (Some(parser), Some(section)) = (this.downcast::<Parser>(), section) else {
        return Ok(mapping::View::of(this, DictPart::Items).into());
    };
    let Some(scope) = parser.scope(section)? else {
        return Err(errors::no_section(section)?.into());
    };
    let (scope, items) = (scope.with_vars(vm, parser, vars)?, List::new());
    for key in keys_of([&scope.defaults, &scope.own])? {
        let stored = scope.get(&key)?.unwrap_or_default();
        let value = if raw {
            stored
        } else if stored.is_none() && parser.interpolation != Interpolation::Plain {
            "".into()
        } else {
            expand(vm, parser, &scope, &key, stored)?
        };
        items.push((key, value).into())?;
    }
    Ok(items.into())
}
