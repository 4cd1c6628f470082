//! The values that a tree spells out: `literal_eval` and `get_docstring`.

use super::constants::Complex;
use super::node::Node;
use super::parse;
use crate::runtime::prelude::*;
use crate::runtime::types::set;
use crate::runtime::types::str::STR;
use crate::syntax::full::{Kind, LATEST, Mode};

pub fn literal_eval(vm: &mut Vm, given: &Value) -> Result<Value> {
    let tree = match given.as_str() {
        Some(text) => {
            let text = text.trim_start_matches([' ', '\t']);
            parse::tree_of(text, "<unknown>", Mode::Expression, LATEST)?
        }
        None => given.clone(),
    };
    match Node::of_kind(&tree, Kind::Expression) {
        Some(root) => evaluate(vm, &root.field("body")?),
        None => evaluate(vm, &tree),
    }
}

fn malformed(value: &Value) -> Result<Value> {
    let line = value.downcast::<Node>().and_then(|node| node.get("lineno"));
    let place = match line.filter(Value::truth) {
        Some(line) => format!(" on line {}", line.to_str()?),
        None => String::new(),
    };
    let message = format!("malformed node or string{place}: {}", value.repr()?);
    Err(Error::value_error(message))
}

fn evaluate(vm: &mut Vm, tree: &Value) -> Result<Value> {
    let _nested = meter::nest("")?;
    meter::charge(2)?;
    let Some(node) = tree.downcast::<Node>() else {
        return malformed(tree);
    };
    let mut elements = || -> Result<Vec<Value>> {
        let items = node.items("elts")?;
        items.iter().map(|item| evaluate(vm, item)).collect()
    };
    Ok(match node.kind {
        Kind::Constant => node.field("value")?,
        Kind::Tuple => Value::tuple(elements()?),
        Kind::List => elements()?.into(),
        Kind::Set => {
            let items = elements()?.into();
            Set::new(set::table_of(vm, &items)?, false).into()
        }
        Kind::Call if is_empty_set(node)? => Set::new(Table::default(), false).into(),
        Kind::Dict => {
            let (keys, values, dict) = (node.items("keys")?, node.items("values")?, Dict::new());
            if keys.len() != values.len() {
                return malformed(tree);
            }
            for (key, value) in keys.iter().zip(&values) {
                dict.insert(evaluate(vm, key)?, evaluate(vm, value)?)?;
            }
            dict.into()
        }
        Kind::BinOp => complex_sum(vm, tree, node)?,
        _ => signed_number(vm, tree)?,
    })
}

fn is_empty_set(call: &Node) -> Result<bool> {
    let callee = call.field("func")?;
    let name = Node::of_kind(&callee, Kind::Name).and_then(|name| name.get("id"));
    Ok(name.is_some_and(|name| name.as_str() == Some("set"))
        && call.items("args")?.is_empty()
        && call.items("keywords")?.is_empty())
}

fn number(tree: &Value) -> Result<Value> {
    match Node::of_kind(tree, Kind::Constant).and_then(|node| node.get("value")) {
        Some(value @ (Value::Int(_) | Value::Big(_) | Value::Float(_))) => Ok(value),
        Some(value) if value.downcast::<Complex>().is_some() => Ok(value),
        _ => malformed(tree),
    }
}

fn signed_number(vm: &mut Vm, tree: &Value) -> Result<Value> {
    let Some(node) = Node::of_kind(tree, Kind::UnaryOp) else {
        return number(tree);
    };
    let sign = match node.kind_of("op") {
        Some(Kind::UAdd) => UnaryOp::Pos,
        Some(Kind::USub) => UnaryOp::Neg,
        _ => return malformed(tree),
    };
    vm.unary(sign, &number(&node.field("operand")?)?)
}

/// `1 + 2j`, the only sum that is a literal.
fn complex_sum(vm: &mut Vm, tree: &Value, node: &Node) -> Result<Value> {
    let sign = match node.kind_of("op") {
        Some(Kind::Add) => 1.0,
        Some(Kind::Sub) => -1.0,
        _ => return malformed(tree),
    };
    let left = signed_number(vm, &node.field("left")?)?;
    let right = number(&node.field("right")?)?;
    match (left.downcast::<Complex>(), right.downcast::<Complex>()) {
        (None, Some(right)) => {
            let (real, imag) = (
                left.to_float()? + sign * right.real,
                0.0 + sign * right.imag,
            );
            Ok(Complex { real, imag }.into())
        }
        _ => malformed(tree),
    }
}

/// The constant of a statement that is only a string.
pub fn lone_string(stmt: &Value) -> Option<Value> {
    let constant = Node::of_kind(stmt, Kind::Expr)?.get("value")?;
    let value = Node::of_kind(&constant, Kind::Constant)?.get("value")?;
    value.is_instance(&STR).then_some(constant)
}

pub fn get_docstring(vm: &mut Vm, tree: &Value, cleans: bool) -> Result<Value> {
    use Kind::{AsyncFunctionDef, ClassDef, FunctionDef, Module};
    let has_one =
        |it: &&Node| matches!(it.kind, Module | ClassDef | FunctionDef | AsyncFunctionDef);
    let Some(node) = tree.downcast::<Node>().filter(has_one) else {
        let message = format!("'{}' can't have docstrings", tree.type_name());
        return Err(Error::type_error(message));
    };
    let Some(constant) = node.items("body")?.first().and_then(lone_string) else {
        return Ok(Value::None);
    };
    let text = Node::of(&constant)?.field("value")?;
    if !cleans {
        return Ok(text);
    }
    let text = vm.call_method(&text.to_str()?.into(), "expandtabs", &[])?;
    let text = text.as_str().unwrap_or_default();
    meter::charge_bytes(4 * text.len())?;
    Ok(without_margin(text).trim_matches('\n').into())
}

/// Takes all spaces from the start of the first line, and from the others as many as they share.
fn without_margin(text: &str) -> String {
    let mut lines = text.split('\n');
    let mut out = lines
        .next()
        .unwrap_or_default()
        .trim_start_matches(' ')
        .to_owned();
    let widths = lines.clone().filter_map(|line| line.find(|it| it != ' '));
    let margin = widths.min().unwrap_or(0);
    out.extend(lines.flat_map(|line| ["\n", line.get(margin..).unwrap_or_default()]));
    out
}
