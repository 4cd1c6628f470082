//! `collections.namedtuple`: the classes that it makes, and what their instances add to `tuple`.

use crate::base::unicode;
use crate::runtime::native::find;
use crate::runtime::prelude::*;
use crate::runtime::types::{class, sequence};
use crate::syntax;
use std::collections::HashSet;

/// The members that every named tuple has. No value is of this type; it owns the bound methods.
pub static MEMBERS: Type = Type {
    methods: natives! {
        "_asdict" => as_dict(self),
        "_make" => make(vm, cls, iterable),
        "_replace" => replace(self, /, **kwargs),
    },
    attributes: &["_field_defaults", "_fields"],
    ..Type::named("namedtuple")
};

/// Why a name cannot be that of a class or a field.
fn fault_of_any_name(name: &str) -> Option<&'static str> {
    if !unicode::is_identifier(name) {
        return Some("Type names and field names must be valid identifiers");
    }
    syntax::is_keyword(name).then_some("Type names and field names cannot be a keyword")
}

fn bad_name(fault: &str, name: &Str) -> Error {
    Error::value_error(format!("{fault}: {:?}", Value::from(name)))
}

fn field_names(vm: &mut Vm, given: &Value) -> Result<Vec<Str>> {
    let Some(text) = given.as_str() else {
        return sequence::items_of(vm, given)?
            .iter()
            .map(Value::to_str)
            .collect();
    };
    let words = text
        .split(|it: char| it == ',' || it.is_whitespace())
        .filter(|word| !word.is_empty());
    words
        .map(|word| meter::charge(1).map(|()| word.into()))
        .collect()
}

pub fn define(
    vm: &mut Vm,
    name: &Value,
    fields: &Value,
    rename: bool,
    defaults: Option<&Value>,
    _module: Option<&Value>,
) -> Result<NamedTupleClass> {
    let (mut fields, name) = (field_names(vm, fields)?, name.to_str()?);
    if let Some(fault) = fault_of_any_name(&name) {
        return Err(bad_name(fault, &name));
    }
    let mut seen = HashSet::new();
    for (position, field) in fields.iter_mut().enumerate() {
        meter::charge(1 + field.len())?;
        let fault = fault_of_any_name(field)
            .or(field
                .starts_with('_')
                .then_some("Field names cannot start with an underscore"))
            .or((!seen.insert(field.to_string())).then_some("Encountered duplicate field name"));
        match fault {
            Some(_) if rename => *field = format!("_{position}").into(),
            Some(fault) => return Err(bad_name(fault, field)),
            None => {}
        }
    }
    let defaults = defaults.map_or(Ok(Vec::new()), |defaults| sequence::items_of(vm, defaults))?;
    if defaults.len() > fields.len() {
        return Err(Error::type_error(
            "Got more default values than field names",
        ));
    }
    Ok(NamedTupleClass {
        name,
        fields,
        defaults,
        members: None,
    })
}

/// A named tuple that a native returns. `fields` has spaces between the names.
pub fn of(name: &str, fields: &str, items: Vec<Value>) -> Tuple {
    let class = NamedTupleClass {
        name: name.into(),
        fields: fields.split(' ').map(Str::from).collect(),
        defaults: Vec::new(),
        members: None,
    };
    Tuple::named(Obj::new(class), items)
}

fn fields_of(tuple: &Tuple) -> &[Str] {
    tuple.shape().map_or(&[], |shape| &shape.fields)
}

fn dict_of(names: &[Str], values: &[Value]) -> Result<Dict> {
    meter::charge(names.len())?;
    let dict = Dict::new();
    names
        .iter()
        .zip(values)
        .try_for_each(|(name, value)| dict.insert(name, value))?;
    Ok(dict)
}

fn as_dict(tuple: &Tuple) -> Result<Dict> {
    dict_of(fields_of(tuple), tuple)
}

/// An instance of `class`, which is a named tuple's class.
fn instance(class: Option<&Obj>, items: Vec<Value>) -> Tuple {
    match class {
        Some(class) => Tuple::named(class.clone(), items),
        None => items.into(),
    }
}

fn as_object(value: &Value) -> Option<&Obj> {
    if let Value::Object(object) = value {
        Some(object)
    } else {
        None
    }
}

fn make(vm: &mut Vm, class: &Value, iterable: &Value) -> Result<Tuple> {
    let items = sequence::items_of(vm, iterable)?;
    let wanted = as_object(class)
        .and_then(NamedTupleClass::of)
        .map_or(0, |shape| shape.fields.len());
    if items.len() != wanted {
        return Err(Error::type_error(format!(
            "Expected {wanted} arguments, got {}",
            items.len()
        )));
    }
    Ok(instance(as_object(class), items))
}

fn replace(tuple: &Tuple, changes: Keywords) -> Result<Tuple> {
    let (mut items, mut unknown) = (sequence::joined(tuple, &[])?, Vec::new());
    for (name, value) in changes {
        meter::charge(items.len())?;
        match fields_of(tuple).iter().position(|field| *field == name) {
            Some(position) => items[position] = value,
            None => unknown.push(name),
        }
    }
    if !unknown.is_empty() {
        return Err(Error::type_error(format!(
            "Got unexpected field names: {}",
            Value::list(unknown).repr()?
        )));
    }
    Ok(instance(tuple.named_class(), items))
}

fn bound(owner: &'static Type, name: &str, receiver: Value) -> Option<Value> {
    let native = find(owner.methods, name)?;
    Some(Value::Method(Counted::new(Method {
        native,
        owner,
        receiver: Some(receiver),
    })))
}

/// A field or another attribute of a named tuple. A plain tuple has none.
pub fn attribute(vm: &mut Vm, tuple: &Tuple, name: &str) -> Result<Option<Value>> {
    let (Some(class), Some(shape)) = (tuple.named_class(), tuple.shape()) else {
        return Ok(None);
    };
    meter::charge(shape.fields.len() / 8)?;
    match shape.fields.iter().position(|field| field.as_str() == name) {
        Some(position) => Ok(tuple.get(position).cloned()),
        None if matches!(name, "_asdict" | "_replace") => {
            Ok(bound(&MEMBERS, name, tuple.clone().into()))
        }
        None if let Some(getter) = shape.members.and_then(|own| find(own.getters, name)) => {
            (getter.run)(vm, Args::of(&[tuple.clone().into()])).map(Some)
        }
        None if let Some(own) = shape
            .members
            .filter(|own| find(own.methods, name).is_some()) =>
        {
            Ok(bound(own, name, tuple.clone().into()))
        }
        None => shape.shared_attribute(&class.clone().into(), name),
    }
}

pub fn repr(name: &str, shape: &NamedTupleClass, items: &[Value], out: &mut Repr) -> Result<()> {
    write!(out, "{name}(");
    for (position, (field, item)) in shape.fields.iter().zip(items).enumerate() {
        write!(out, "{}{field}=", if position > 0 { ", " } else { "" });
        out.value(item)?;
        if position == 0 && shape.members == Some(&super::super::tokenize::TOKEN_INFO) {
            super::super::tokenize::write_type_name(item, out);
        }
    }
    out.push(")");
    Ok(())
}

impl NamedTupleClass {
    fn required(&self) -> usize {
        self.fields.len() - self.defaults.len()
    }

    /// An attribute that both the class and its instances have.
    pub fn shared_attribute(&self, class: &Value, name: &str) -> Result<Option<Value>> {
        Ok(match name {
            "_fields" | "__match_args__" => Some(Value::tuple(&self.fields)),
            "_field_defaults" => {
                Some(dict_of(&self.fields[self.required()..], &self.defaults)?.into())
            }
            "_make" => bound(&MEMBERS, name, class.clone()),
            _ => None,
        })
    }

    fn wrong_call(&self, complaint: String) -> Error {
        Error::type_error(format!("{}.__new__() {complaint}", self.name))
    }

    fn too_many(&self, given: usize) -> Error {
        // CPython counts the class as an argument.
        let (least, most) = (self.required() + 1, self.fields.len() + 1);
        let takes = if least == most {
            most.to_string()
        } else {
            format!("from {least} to {most}")
        };
        let plural = if most == 1 { "" } else { "s" };
        self.wrong_call(format!(
            "takes {takes} positional argument{plural} but {} were given",
            given + 1
        ))
    }

    fn too_few(&self, items: &[Value]) -> Error {
        let absent = self
            .fields
            .iter()
            .zip(items)
            .filter(|(_, item)| matches!(item, Value::Unbound));
        let names: Vec<String> = absent.map(|(field, _)| format!("'{field}'")).collect();
        let listed = match &names[..] {
            [first, second] => format!("s: {first} and {second}"),
            [most @ .., last] if !most.is_empty() => format!("s: {}, and {last}", most.join(", ")),
            _ => format!(": {}", names.concat()),
        };
        self.wrong_call(format!(
            "missing {} required positional argument{listed}",
            names.len()
        ))
    }
}

impl Instance for NamedTupleClass {
    const NAME: &'static str = "type";
}

impl Object for NamedTupleClass {
    fn class(&self) -> &'static Type {
        &class::TYPE
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        let module = self.members.and_then(|members| members.module);
        write!(
            out,
            "<class '{}.{}'>",
            module.unwrap_or("__main__"),
            self.name
        );
        Ok(())
    }

    fn attribute(&self, _: &mut Vm, this: &Value, name: &str) -> Result<Option<Value>> {
        if matches!(name, "__name__" | "__qualname__") {
            Ok(Some((&self.name).into()))
        } else {
            self.shared_attribute(this, name)
        }
    }

    /// `Pair[int]` is `Pair`, as `list[int]` is `list`.
    fn get_item(&self, _: &mut Vm, this: &Value, _: &Value) -> Result<Value> {
        Ok(this.clone())
    }

    fn binary(
        &self,
        _: &mut Vm,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        class::Union::of(op, left, right)
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, _: &mut Vm, this: &Value, args: Args) -> Result<Value> {
        sequence::afford(self.fields.len() * (1 + args.names.len()))?;
        let mut items = args.positional().to_vec();
        items.resize(self.fields.len(), Value::Unbound);
        for (name, value) in args.keywords() {
            match self
                .fields
                .iter()
                .position(|field| field == name)
                .map(|at| &mut items[at])
            {
                Some(slot @ Value::Unbound) => *slot = value.clone(),
                Some(_) => {
                    return Err(
                        self.wrong_call(format!("got multiple values for argument '{name}'"))
                    );
                }
                None => {
                    return Err(
                        self.wrong_call(format!("got an unexpected keyword argument '{name}'"))
                    );
                }
            }
        }
        if args.positional().len() > items.len() {
            return Err(self.too_many(args.positional().len()));
        }
        for (slot, default) in items[self.required()..].iter_mut().zip(&self.defaults) {
            if let Value::Unbound = slot {
                *slot = default.clone();
            }
        }
        if items.iter().any(|item| matches!(item, Value::Unbound)) {
            return Err(self.too_few(&items));
        }
        Ok(instance(as_object(this), items).into())
    }

    fn duplicate(&self, _: &mut Vm, this: &Value, _: &mut Copier) -> Result<Value> {
        Ok(this.clone())
    }
}
