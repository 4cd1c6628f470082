//! The builtin `compile`, as a syntax check. It makes nothing that could be run.
//!
//! Beyond the parser's errors it finds those of CPython's later stages, such as a `return` outside
//! a function: `rules` has most, `scopes` those about names, and `patterns` those of `match`.

mod patterns;
mod rules;
mod scopes;

use super::node::{Node, PLACE};
use super::{deprecated, parse};
use crate::base::Source;
use crate::runtime::prelude::*;
use crate::syntax::full::{Arity, Kind, LATEST, Mode};
use scopes::Block;

/// The flag that asks for the tree.
pub const ONLY_AST: i64 = 1024;

static CODE: Type = Type::named("code");

/// What `compile` returns. It is true, and has no attributes.
struct CheckedCode;

impl Instance for CheckedCode {
    const NAME: &'static str = "code";
}

impl Object for CheckedCode {
    fn class(&self) -> &'static Type {
        &CODE
    }
}

pub fn compile(
    source: &Value,
    filename: &Value,
    mode: &str,
    flags: i64,
    _dont_inherit: bool,
    _optimize: i64,
) -> Result<Value> {
    if flags & !ONLY_AST != 0 {
        return Err(parse::left_out(
            "compile() takes no flag but ast.PyCF_ONLY_AST here",
        ));
    }
    let (filename, mode) = (parse::name_of(filename)?, parse::mode_named(mode)?);
    let (tree, text) = match source.downcast::<Node>() {
        Some(_) => (source.clone(), None),
        None => {
            let text = parse::text_of(source)?;
            (parse::tree_of(&text, &filename, mode, LATEST)?, Some(text))
        }
    };
    if flags == ONLY_AST {
        return Ok(tree);
    }
    let wanted = match mode {
        Mode::Module => Kind::Module,
        Mode::Expression => Kind::Expression,
    };
    let Some(root) = Node::of_kind(&tree, wanted) else {
        let message = format!("expected {wanted:?} node, got {}", tree.type_name());
        return Err(Error::type_error(message));
    };
    if text.is_none() {
        check_whole(root)?;
    }
    let mut compiler = Verifier {
        filename,
        text,
        blocks: Vec::new(),
        may_import_future: true,
        defers_annotations: false,
    };
    compiler.module(root)?;
    Ok(CheckedCode.into())
}

/// Refuses a tree that a program left without a field, a place or a body, or with one that cannot be.
fn check_whole(node: &Node) -> Result<()> {
    let _nested = meter::nest(" while traversing a node")?;
    let shape = node.shape();
    for (name, arity) in shape.slots() {
        let base = shape
            .base
            .filter(|&base| base != Kind::AST && PLACE.contains(&name));
        let owner = base.map_or(shape.name, |base| base.shape().name);
        let holds_constant = matches!(node.kind, Kind::Constant | Kind::MatchSingleton);
        match (node.get(name), arity) {
            (None, Arity::One) => {
                let message = format!("required field \"{name}\" missing from {owner}");
                return Err(Error::type_error(message));
            }
            (Some(Value::None), Arity::One) if !holds_constant => {
                let message = format!("field '{name}' is required for {owner}");
                return Err(Error::value_error(message));
            }
            (Some(_), Arity::Many)
                if node.items(name)?.is_empty() && name == "body" && node.kind != Kind::Module =>
            {
                return Err(Error::value_error(format!("empty body on {owner}")));
            }
            _ => {}
        }
    }
    meter::charge(8)?;
    if shape.is_placed {
        check_place(node)?;
    }
    match (node.kind, node.get("id").as_ref().and_then(Value::as_str)) {
        (Kind::Constant, _) => check_constant(&node.field("value")?)?,
        (Kind::Name, Some(name @ ("True" | "False" | "None"))) => {
            let message = format!("identifier field can't represent '{name}' constant");
            return Err(Error::value_error(message));
        }
        _ => {}
    }
    (node.children()?.iter()).try_for_each(|child| check_whole(Node::of(child)?))
}

fn check_place(node: &Node) -> Result<()> {
    let [Some(line), Some(column), end_line, end] = extent(node) else {
        return Ok(());
    };
    let (end_line, end) = (end_line.unwrap_or(line), end.unwrap_or(column));
    let lines = format!("line range ({line}, {end_line})");
    let message = if line > end_line {
        format!("AST node {lines} is not valid")
    } else if line < 0 && end_line != line || column < 0 && column != end {
        format!("AST node column range ({column}, {end}) for {lines} is not valid")
    } else if line == end_line && column > end {
        format!("line {line}, column {column}-{end} is not a valid range")
    } else {
        return Ok(());
    };
    Err(Error::value_error(message))
}

fn check_constant(value: &Value) -> Result<()> {
    let _nested = meter::nest(" during compilation")?;
    meter::charge(1)?;
    match value {
        Value::Tuple(items) => items.iter().try_for_each(check_constant),
        Value::Set(set) if set.is_frozen() => set.borrow().keys().try_for_each(check_constant),
        _ if deprecated::name_for(value).is_some() => Ok(()),
        _ => Err(Error::type_error(format!(
            "got an invalid type in Constant: {}",
            value.type_name()
        ))),
    }
}

struct Verifier {
    filename: Str,
    text: Option<Str>,
    /// The module, and each scope within it down to the current one.
    blocks: Vec<Block>,
    may_import_future: bool,
    defers_annotations: bool,
}

/// The four numbers of a node's place.
type Extent = [Option<i64>; 4];

fn extent(node: &Node) -> Extent {
    PLACE.map(|name| node.get(name)?.as_int())
}

impl Verifier {
    fn fail<T>(&self, node: &Node, message: impl Into<String>) -> Result<T> {
        self.fail_at(extent(node), message.into())
    }

    fn fail_at<T>(&self, [line, column, end_line, end]: Extent, message: String) -> Result<T> {
        let text = self
            .text
            .as_ref()
            .zip(line)
            .map(|(text, line)| format!("{}\n", Source::new("", text).line(line as usize)));
        let from_one = |column: Option<i64>| column.map(|it| it.saturating_add(1)).into();
        let place: [Value; 6] = [
            (&self.filename).into(),
            line.into(),
            from_one(column),
            text.into(),
            end_line.into(),
            from_one(end),
        ];
        Err(Exception::new(&exc::SYNTAX_ERROR, [message.into(), Value::tuple(place)]).into())
    }
}
