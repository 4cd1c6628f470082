//! The helpers that read and change where nodes are.

use std::cell::RefCell;

use super::node::{Node, PLACE, absent};
use super::walk::walk;
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;
use crate::runtime::types::codecs;
use crate::syntax::full::Kind;

fn is_end(name: &str) -> bool {
    name.starts_with("end_")
}

pub fn copy_location(new: &Value, old: &Value) -> Result<Value> {
    let [to, from] = [new, old].map(|value| {
        let node = value.downcast::<Node>();
        node.ok_or_else(|| absent(value.type_name(), "_attributes"))
    });
    let (from, to) = (from?, to?);
    if from.shape().is_placed && to.shape().is_placed {
        for name in PLACE {
            if let Some(value) = from.get(name).filter(|it| is_end(name) || !it.is_none()) {
                to.set(name, value);
            }
        }
    }
    Ok(new.clone())
}

pub fn fix_missing_locations(root: &Value) -> Result<Value> {
    inherit(Node::of(root)?, [1, 0, 1, 0].map(Value::Int))?;
    Ok(root.clone())
}

fn inherit(node: &Node, mut place: [Value; 4]) -> Result<()> {
    let _nested = meter::nest("")?;
    meter::charge(4)?;
    for (name, outer) in PLACE.into_iter().zip(&mut place) {
        match node.get(name).filter(|it| !is_end(name) || !it.is_none()) {
            _ if !node.shape().is_placed => break,
            Some(own) => *outer = own,
            None => node.set(name, outer.clone()),
        }
    }
    let children = node.children()?;
    (children.iter()).try_for_each(|child| inherit(Node::of(child)?, place.clone()))
}

pub fn increment_lineno(vm: &mut Vm, root: Value, lines: Value) -> Result<Value> {
    let nodes = walk(root.clone());
    while let Some(node) = nodes.next(vm)? {
        let node = Node::of(&node)?;
        if node.shape().is_placed || node.kind == Kind::TypeIgnore {
            let start = node.get("lineno").unwrap_or(Value::Int(0));
            node.set("lineno", vm.binary(BinaryOp::Add, &start, &lines)?);
        }
        if let Some(end) = node.get("end_lineno").filter(|end| !end.is_none()) {
            node.set("end_lineno", vm.binary(BinaryOp::Add, &end, &lines)?);
        }
    }
    Ok(root)
}

/// Where the lines of the latest source start, since a script asks for many of its segments.
#[derive(Default)]
struct LineStarts {
    source: Option<Str>,
    starts: Vec<usize>,
    held: Held,
}

impl LineStarts {
    fn read(&mut self, source: &Str) -> Result<()> {
        if self
            .source
            .as_ref()
            .is_some_and(|it| std::ptr::eq(it.as_str(), source.as_str()))
        {
            return Ok(());
        }
        meter::charge_bytes(source.len())?;
        let bytes = source.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
        self.held
            .resize((ends.clone().count() + 2) * size_of::<usize>())?;
        let ends = ends.filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        self.starts = [0].into_iter().chain(ends.map(|at| at + 1)).collect();
        self.starts.push(bytes.len());
        self.source = Some(source.clone());
        Ok(())
    }

    /// The offsets of a line's start, and of a column in it, which stops at the line's end.
    fn offsets(&self, line: &Value, column: &Value) -> Result<(usize, usize)> {
        let index = usize::try_from(line.to_index()?.saturating_sub(1)).ok();
        let Some(&[start, end, ..]) = index.and_then(|index| self.starts.get(index..)) else {
            return Err(Error::new(&exc::INDEX_ERROR, "list index out of range"));
        };
        let column = column.to_index()?;
        let origin = if column < 0 { end } else { start };
        let offset = origin.saturating_add_signed(column as isize);
        Ok((start, offset.clamp(start, end)))
    }
}

pub fn get_source_segment(vm: &mut Vm, source: &Str, node: &Value, pads: bool) -> Result<Value> {
    let mut place = [const { Value::None }; 4];
    for (name, slot) in PLACE.into_iter().zip(&mut place) {
        match vm.try_attr(node, name)? {
            Some(value) if !is_end(name) || !value.is_none() => *slot = value,
            _ => return Ok(Value::None),
        }
    }
    let lines = vm.state::<RefCell<LineStarts>>();
    let mut lines = lines.borrow_mut();
    lines.read(source)?;
    let (first_line, start) = lines.offsets(&place[0], &place[1])?;
    let (last_line, end) = lines.offsets(&place[2], &place[3])?;
    // A place in another text may split a character, which is then CPython's error.
    let text = |from: usize, to: usize| {
        let bytes = &source.as_bytes()[from..to.max(from)];
        codecs::decode(&bytes.into(), "utf-8", "strict")
    };
    let mut margin = String::new();
    if pads && first_line != last_line {
        let blank = |it| if matches!(it, '\t' | '\x0c') { it } else { ' ' };
        margin.extend(text(first_line, start)?.chars().map(blank));
    }
    Ok(Str::concat(&[&margin, &text(start, end)?])?.into())
}
