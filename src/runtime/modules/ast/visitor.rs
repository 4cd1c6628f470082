//! `NodeVisitor` and `NodeTransformer`. They keep no state, so a program's class can extend them.

use super::deprecated;
use super::node::Node;
use super::walk::iter_child_nodes;
use crate::runtime::prelude::*;
use crate::runtime::types::sequence;
use crate::runtime::types::singleton::NO_ARGUMENTS;

pub static VISITOR: Type = Type {
    module: Some("ast"),
    initializer: Some(NO_ARGUMENTS),
    methods: natives! {
        visit(vm, self, node),
        generic_visit(vm, self, node),
        "visit_Constant" => visit_constant(vm, self, node),
    },
    ..Type::named("NodeVisitor")
};

pub static TRANSFORMER: Type = Type {
    module: Some("ast"),
    methods: natives! { "generic_visit" => transform(vm, self, node) },
    ..Type::extending("NodeTransformer", &VISITOR)
};

/// Calls `visit_<class>`, or else `generic_visit`.
fn dispatch(vm: &mut Vm, visitor: &Value, class: &str, node: &Value) -> Result<Value> {
    let args = std::slice::from_ref(node);
    match vm.try_attr(visitor, &["visit_", class].concat())? {
        Some(method) => vm.call(&method, args),
        None => vm.call_method(visitor, "generic_visit", args),
    }
}

fn visit(vm: &mut Vm, visitor: &Value, node: &Value) -> Result<Value> {
    dispatch(vm, visitor, node.type_name(), node)
}

/// CPython 3.13 still calls the methods for the classes that `Constant` replaced.
fn visit_constant(vm: &mut Vm, visitor: &Value, node: &Value) -> Result<Value> {
    match deprecated::name_for(&vm.get_attr(node, "value")?) {
        Some(class) => dispatch(vm, visitor, class, node),
        None => vm.call_method(visitor, "generic_visit", std::slice::from_ref(node)),
    }
}

fn generic_visit(vm: &mut Vm, visitor: &Value, node: Value) -> Result<()> {
    let children = iter_child_nodes(node);
    while let Some(child) = children.next(vm)? {
        vm.call_method(visitor, "visit", &[child])?;
    }
    Ok(())
}

fn transform(vm: &mut Vm, visitor: &Value, tree: &Value) -> Result<Value> {
    let node = Node::of(tree)?;
    for &(name, _) in &node.shape().fields {
        match node.get(name) {
            Some(Value::List(list)) => transform_list(vm, visitor, list)?,
            Some(child) if child.downcast::<Node>().is_some() => {
                match vm.call_method(visitor, "visit", &[child])? {
                    Value::None => drop(node.remove(name)),
                    new => node.set(name, new),
                }
            }
            _ => {}
        }
    }
    Ok(tree.clone())
}

/// A node of a list may become none, one or several. The list itself stays.
fn transform_list(vm: &mut Vm, visitor: &Value, list: List) -> Result<()> {
    let is_node = |value: &Value| value.downcast::<Node>().is_some();
    let (items, kept) = (Value::from(list.clone()).iter()?, List::new());
    while let Some(item) = items.next(vm)? {
        if !is_node(&item) {
            kept.push(item)?;
            continue;
        }
        match vm.call_method(visitor, "visit", &[item])? {
            Value::None => {}
            one if is_node(&one) => kept.push(one)?,
            several => (sequence::items_of(vm, &several)?.into_iter())
                .try_for_each(|one| kept.push(one))?,
        }
    }
    *list.borrow_mut() = kept.to_vec()?;
    Ok(())
}
