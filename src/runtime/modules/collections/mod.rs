//! `collections`. A `defaultdict`, an `OrderedDict` and a `Counter` are kinds of `Dict`, so their
//! operators are in `types::dict`.

pub mod counter;
pub mod deque;
pub mod named_tuple;

use crate::runtime::prelude::*;
use crate::runtime::types::dict::{self, DICT};

pub static MODULE: Module = Module {
    functions: natives! {
        "namedtuple" => (named_tuple::define)(vm, typename, field_names, *, rename = false, defaults = None, module = None),
    },
    types: &[
        &counter::COUNTER,
        &DEFAULT_DICT,
        &deque::DEQUE,
        &ORDERED_DICT,
    ],
    ..Module::named("collections")
};

pub static DEFAULT_DICT: Type = Type {
    constructor: Some(
        native!("defaultdict" => new_default(vm, factory = Value::None, source?, /, **kwargs)),
    ),
    getters: natives! { "default_factory" => (Dict::factory)(self) },
    ..Type::extending("collections.defaultdict", &DICT)
};

pub static ORDERED_DICT: Type = Type {
    constructor: Some(native!("OrderedDict" => new_ordered(vm, source?, /, **kwargs))),
    methods: natives! {
        move_to_end(self, key, last = true),
        "pop" => (dict::pop)(self, key, default?),
        popitem(self, last = true),
        "setdefault" => (dict::setdefault)(self, key, default = &Value::None),
    },
    class_methods: natives! { "fromkeys" => (dict::fromkeys)(vm, cls, iterable, value = &Value::None) },
    ..Type::extending("collections.OrderedDict", &DICT)
};

fn new_default(
    vm: &mut Vm,
    factory: Value,
    source: Option<&Value>,
    keywords: Keywords,
) -> Result<Dict> {
    if !factory.is_none() && !factory.is_callable() {
        return Err(Error::type_error("first argument must be callable or None"));
    }
    let dict = dict::new(vm, DictKind::Default, source, keywords)?;
    dict.set_factory(factory);
    Ok(dict)
}

fn new_ordered(vm: &mut Vm, source: Option<&Value>, keywords: Keywords) -> Result<Dict> {
    dict::new(vm, DictKind::Ordered, source, keywords)
}

fn move_to_end(dict: &Dict, key: &Value, last: bool) -> Result<()> {
    let was_there = dict.borrow_mut().move_to_end(key, last)?;
    if was_there {
        Ok(())
    } else {
        Err(Error::key_error(key))
    }
}

fn popitem(dict: &Dict, last: bool) -> Result<(Value, Value)> {
    let mut table = dict.borrow_mut();
    let entry = if last {
        table.pop_last()
    } else {
        table.pop_first()
    };
    entry.ok_or_else(|| Error::key_error("dictionary is empty"))
}
