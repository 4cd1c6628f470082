//! What a parser and a section have in common with a dict, in terms of their subscripts and iteration.

use std::any::Any;

use super::parser::Parser;
use super::section::Section;
use crate::runtime::prelude::*;
use crate::runtime::types::{dict, iterator, set, view};

pub static MAPPING: Type = Type {
    methods: natives! {
        "keys" => (|it| View::of(it, DictPart::Keys))(self),
        "values" => (|it| View::of(it, DictPart::Values))(self),
        "items" => (|it| View::of(it, DictPart::Items))(self),
        pop(vm, self, key, default?),
        popitem(vm, self),
        clear(vm, self),
        setdefault(vm, self, key, default = &Value::None),
        update(vm, self, other?, /, **more),
    },
    ..Type::named("MutableMapping")
};

/// In the order of [`DictPart`].
static VIEWS: [Type; 3] = [
    Type::named("KeysView"),
    Type::named("ValuesView"),
    Type::named("ItemsView"),
];

fn pop(vm: &mut Vm, mapping: &Value, key: &Value, default: Option<&Value>) -> Result<Value> {
    match default {
        Some(default) if !vm.contains(mapping, key)? => Ok(default.clone()),
        _ => {
            let value = vm.get_item(mapping, key)?;
            vm.del_item(mapping, key).map(|()| value)
        }
    }
}

fn popitem(vm: &mut Vm, mapping: &Value) -> Result<(Value, Value)> {
    let keys = mapping.iter()?;
    if mapping.downcast::<Parser>().is_some() {
        // The defaults come first, and cannot be removed.
        keys.next(vm)?;
    }
    let key = keys
        .next(vm)?
        .ok_or_else(|| Exception::new(&exc::KEY_ERROR, []))?;
    let value = pop(vm, mapping, &key, None)?;
    Ok((key, value))
}

fn clear(vm: &mut Vm, mapping: &Value) -> Result<()> {
    loop {
        match popitem(vm, mapping) {
            Ok(_) => {}
            Err(error) if error.is(&exc::KEY_ERROR) => return Ok(()),
            Err(error) => return Err(error),
        }
    }
}

fn setdefault(vm: &mut Vm, mapping: &Value, key: &Value, default: &Value) -> Result<Value> {
    if vm.contains(mapping, key)? {
        return vm.get_item(mapping, key);
    }
    vm.set_item(mapping, key, default.clone())
        .map(|()| default.clone())
}

fn update(vm: &mut Vm, mapping: &Value, other: Option<&Value>, more: Keywords) -> Result<()> {
    let given = Dict::new();
    dict::update(vm, &given, other, more)?;
    let mut items = super::items_of(vm, &given.into())?.into_iter();
    items.try_for_each(|(key, value)| vm.set_item(mapping, &key, value))
}

/// `this == other`, as dicts.
pub fn equals(this: &dyn Any, op: Comparison, other: &Value) -> Result<Option<bool>> {
    let other = match other {
        _ if op != Comparison::Eq => None,
        Value::Dict(_) => Some(other.clone()),
        _ => as_dict(other.object())?,
    };
    let Some(other) = other else {
        return Ok(None);
    };
    as_dict(this)?.map(|this| this.equals(&other)).transpose()
}

fn as_dict(object: &dyn Any) -> Result<Option<Value>> {
    if let Some(section) = object.downcast_ref::<Section>() {
        return options_of(section.parser(), &section.name).map(Some);
    }
    let Some(parser) = object.downcast_ref::<Parser>() else {
        return Ok(None);
    };
    let (sections, default) = (Dict::new(), parser.default_section.borrow().clone());
    for name in parser.names()?.into_iter().chain([default]) {
        sections.insert(&name, options_of(parser, &name)?)?;
    }
    Ok(Some(sections.into()))
}

fn options_of(parser: &Parser, section: &Value) -> Result<Value> {
    let options = Dict::new();
    if let Some(scope) = parser.scope(section)? {
        for key in scope.keys()? {
            let value = scope.get(&key)?.unwrap_or_default();
            // Comparing runs none of the program's code, and interpolation may call `optionxform`.
            if parser.interpolation.affects(&value) {
                let message =
                    "a section with interpolation cannot be compared here; compare `dict(section)`";
                return Err(Error::new(&exc::NOT_IMPLEMENTED_ERROR, message));
            }
            options.insert(key, value)?;
        }
    }
    Ok(options.into())
}

/// What `keys`, `values` and `items` give.
pub struct View {
    mapping: Value,
    part: DictPart,
}

impl View {
    pub fn of(mapping: &Value, part: DictPart) -> View {
        View {
            mapping: mapping.clone(),
            part,
        }
    }

    /// The same view of a dict with the mapping's content.
    fn of_copy(&self) -> Result<Value> {
        let copy = match (self.part, self.mapping.downcast::<Section>()) {
            (DictPart::Keys, Some(section)) => {
                let keys = Dict::new();
                section
                    .keys()?
                    .into_iter()
                    .try_for_each(|key| keys.insert(key, ()))?;
                Some(keys.into())
            }
            _ => as_dict(self.mapping.object())?,
        };
        Ok(match copy {
            Some(Value::Dict(copy)) => view::View::new(&copy, self.part).into(),
            _ => Value::None,
        })
    }
}

impl Instance for View {
    const NAME: &'static str = "MappingView";
}

impl Object for View {
    fn class(&self) -> &'static Type {
        &VIEWS[self.part as usize]
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        write!(out, "{}(", self.class().name);
        out.value(&self.mapping)?;
        out.push(")");
        Ok(())
    }

    fn length(&self) -> Option<usize> {
        self.mapping.object().length()
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        let other = match other.downcast::<View>() {
            Some(view) => view.of_copy()?,
            None => other.clone(),
        };
        self.of_copy()?.compare(op, &other).map(Some)
    }

    fn binary(
        &self,
        vm: &mut Vm,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        let is_for_sets = matches!(
            op,
            BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor | BinaryOp::Sub
        );
        if !is_for_sets || self.part == DictPart::Values {
            return Ok(None);
        }
        let set = Value::from(&set::SET);
        let [left, right] = [left, right].map(|side| vm.call(&set, std::slice::from_ref(side)));
        vm.binary(op, &left?, &right?).map(Some)
    }

    fn has_item(&self, vm: &mut Vm, item: &Value) -> Result<Option<bool>> {
        (self.part == DictPart::Keys)
            .then(|| vm.contains(&self.mapping, item))
            .transpose()
    }

    fn iterate(&self, _: &Value) -> Result<Option<Iter>> {
        let (mapping, part, keys) = (self.mapping.clone(), self.part, self.mapping.iter()?);
        Ok(Some(Iter::from_fn(
            &iterator::GENERATOR,
            move |vm| match keys.next(vm)? {
                Some(key) if part != DictPart::Keys => {
                    Ok(Some(part.of(&key, &vm.get_item(&mapping, &key)?)))
                }
                key => Ok(key),
            },
        )))
    }
}
