//! `ast.dump`.

use super::node::Node;
use crate::runtime::prelude::*;
use crate::runtime::types::str::write_repr;
use crate::syntax::full::Arity;

/// With `indent`, a node stays on one line if it shows at most this many values, all of them leaves.
const MOST_INLINE: usize = 3;

/// A value of a node, with its name if that is shown.
type Shown = (Option<&'static str>, Value);

struct Dumper {
    annotates: bool,
    shows_places: bool,
    shows_empty: bool,
    indent: Option<Str>,
    out: Repr,
}

pub fn dump(
    node: &Value,
    annotates: bool,
    shows_places: bool,
    indent: Option<&Value>,
    shows_empty: bool,
) -> Result<String> {
    if node.downcast::<Node>().is_none() {
        let mut message = "expected AST, got ".to_owned();
        write_repr(&mut message, node.type_name());
        return Err(Error::type_error(message));
    }
    let indent = match indent {
        None => None,
        Some(Value::Str(text)) => Some(text.clone()),
        Some(width) => {
            let width = usize::try_from(width.to_index()?).unwrap_or(0);
            meter::reserve(width)?;
            Some(" ".repeat(width).into())
        }
    };
    let mut dumper = Dumper {
        annotates,
        shows_places,
        shows_empty,
        indent,
        out: Repr::default(),
    };
    dumper.value(node, 1)?;
    Ok(dumper.out.text)
}

fn is_empty_list(value: &Value) -> bool {
    matches!(value, Value::List(list) if list.is_empty())
}

impl Dumper {
    /// Without `annotate_fields`, names start after the first gap, and an empty list is only left
    /// out where that makes no gap.
    fn shown(&self, node: &Node) -> Vec<Shown> {
        let (shape, mut shown) = (node.shape(), Vec::new());
        let (mut is_named, mut needed) = (self.annotates, 0);
        let mut entries = node.entries().peekable();
        for (at, (name, arity)) in shape.slots().enumerate() {
            let is_place = at >= shape.fields.len();
            if is_place && !self.shows_places {
                break;
            }
            let value = entries
                .next_if(|entry| entry.0 == name)
                .map(|entry| entry.2);
            let value = value.filter(|value| arity != Arity::Optional || !value.is_none());
            is_named |= is_place || value.is_none();
            if is_named {
                shown.truncate(needed);
            }
            if let Some(value) = value {
                let is_idle = !self.shows_empty && arity == Arity::Many && is_empty_list(&value);
                shown.push((is_named.then_some(name), value));
                needed = if is_idle { needed } else { shown.len() };
            }
        }
        shown.truncate(needed);
        shown
    }

    fn is_leaf(&self, value: &Value) -> bool {
        match value {
            Value::List(list) => list.is_empty(),
            _ => value
                .downcast()
                .is_none_or(|node| self.shown(node).is_empty()),
        }
    }

    fn value(&mut self, value: &Value, level: usize) -> Result<()> {
        let _nested = meter::nest("")?;
        meter::charge(4)?;
        if let Some(node) = value.downcast::<Node>() {
            let shown = self.shown(node);
            let is_inline = self.indent.is_none()
                || shown.len() <= MOST_INLINE && shown.iter().all(|it| self.is_leaf(&it.1));
            self.out.push(node.shape().name);
            self.enclosed(["(", ")"], shown, is_inline, level)
        } else if let Value::List(list) = value {
            let items = list.to_vec()?.into_iter().map(|item| (None, item));
            self.enclosed(["[", "]"], items, self.indent.is_none(), level)
        } else {
            self.out.value(value)
        }
    }

    fn enclosed(
        &mut self,
        [opener, closer]: [&str; 2],
        items: impl IntoIterator<Item = Shown>,
        is_inline: bool,
        level: usize,
    ) -> Result<()> {
        self.out.push(opener);
        for (position, (name, value)) in items.into_iter().enumerate() {
            self.out.push(if position > 0 { "," } else { "" });
            let margin = self.indent.as_deref().filter(|_| !is_inline);
            let width = margin.map_or(0, |margin| margin.len().saturating_mul(level));
            meter::reserve(self.out.text.len().saturating_add(width))?;
            match margin {
                Some(margin) => write!(self.out, "\n{}", margin.repeat(level)),
                None => self.out.push(if position > 0 { " " } else { "" }),
            }
            self.out
                .text
                .extend(name.into_iter().flat_map(|it| [it, "="]));
            self.value(&value, level + 1)?;
        }
        self.out.push(closer);
        Ok(())
    }
}
