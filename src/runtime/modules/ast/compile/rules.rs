//! The [`Verifier`]'s walk, and the errors of statements and expressions that are out of place.

use super::super::literal::lone_string;
use super::super::node::Node;
use super::scopes::{ANNOTATED, BOUND, GLOBAL, IMPORTED, NONLOCAL, PARAMETER, READ};
use super::{Verifier, extent};
use crate::runtime::prelude::*;
use crate::syntax::full::Kind;

const FEATURES: &str = "nested_scopes generators division absolute_import with_statement \
    print_function unicode_literals barry_as_FLUFL generator_stop annotations";

fn is_future(node: &Node) -> bool {
    node.kind == Kind::ImportFrom
        && node
            .get("module")
            .is_some_and(|it| it.as_str() == Some("__future__"))
        && !node.get("level").is_some_and(|it| it.truth())
}

/// The nodes in some fields, whose names have spaces between.
pub(super) fn nodes_in(node: &Node, fields: &str) -> Result<Vec<Value>> {
    let mut nodes = Vec::new();
    for value in fields.split(' ').filter_map(|name| node.get(name)) {
        match value {
            Value::List(list) => nodes.extend(list.to_vec()?),
            _ => nodes.push(value),
        }
    }
    meter::charge(nodes.len())?;
    nodes.retain(|value| value.downcast::<Node>().is_some());
    Ok(nodes)
}

impl Verifier {
    pub(super) fn module(&mut self, root: &Node) -> Result<()> {
        self.within(Kind::Module, |this| {
            for (position, stmt) in nodes_in(root, "body")?.iter().enumerate() {
                let is_docstring = position == 0 && lone_string(stmt).is_some();
                this.may_import_future &= is_docstring || is_future(Node::of(stmt)?);
                this.node(stmt, root.kind)?;
            }
            Ok(())
        })
    }

    pub(super) fn fields(&mut self, node: &Node, fields: &str) -> Result<()> {
        (nodes_in(node, fields)?.iter()).try_for_each(|child| self.node(child, node.kind))
    }

    fn node(&mut self, value: &Value, parent: Kind) -> Result<()> {
        let _nested = meter::nest(" during compilation")?;
        meter::charge(8)?;
        let node = Node::of(value)?;
        if let (Some(place), Kind::Yield | Kind::YieldFrom | Kind::Await) =
            (self.block().typing, node.kind)
        {
            let word = if node.kind == Kind::Await {
                "await"
            } else {
                "yield"
            };
            return self.fail(
                node,
                format!("{word} expression cannot be used within {place}"),
            );
        }
        if let Some(message) = self.misplaced(node, parent)? {
            return self.fail(node, message);
        }
        match node.kind {
            Kind::FunctionDef | Kind::AsyncFunctionDef | Kind::Lambda | Kind::ClassDef => {
                return self.definition(node);
            }
            Kind::ListComp | Kind::SetComp | Kind::DictComp | Kind::GeneratorExp => {
                return self.comprehension(node);
            }
            Kind::For | Kind::AsyncFor | Kind::While => {
                self.fields(node, "target iter test")?;
                self.inside(Kind::For, node, "body")?;
                return self.fields(node, "orelse");
            }
            Kind::ExceptHandler => {
                self.note(node, "name", BOUND)?;
                if parent == Kind::TryStar {
                    return self.inside(parent, node, "type body");
                }
            }
            Kind::NamedExpr => return self.walrus(node).and_then(|()| self.fields(node, "value")),
            Kind::Match => return self.matching(node),
            Kind::Global | Kind::Nonlocal => self.declare(node)?,
            Kind::Name if node.kind_of("ctx") == Some(Kind::Load) => self.note(node, "id", READ)?,
            Kind::Name => self.note(node, "id", BOUND)?,
            Kind::alias if node.field("asname")?.truth() => self.note(node, "asname", IMPORTED)?,
            Kind::alias => self.note(node, "name", IMPORTED)?,
            Kind::AnnAssign => {
                self.annotate(node)?;
                self.fields(node, "target value")?;
                return self.annotation(node, "annotation");
            }
            Kind::arg => return self.annotation(node, "annotation"),
            Kind::Try | Kind::TryStar => self.handlers(node)?,
            Kind::ImportFrom => self.import(node)?,
            Kind::TypeAlias => {
                self.type_params(node)?;
                self.fields(node, "name")?;
                return self.typed(Some("a type alias"), node, "value");
            }
            Kind::Yield | Kind::YieldFrom => self.block().yields = true,
            Kind::Return if node.field("value")?.truth() => {
                self.block().returned.get_or_insert(extent(node));
            }
            _ => {}
        }
        (node.children()?.iter()).try_for_each(|child| self.node(child, node.kind))
    }

    /// What is wrong with a node in its surroundings, if anything is.
    fn misplaced(&mut self, node: &Node, parent: Kind) -> Result<Option<&'static str>> {
        const IN_STAR: &str = "'break', 'continue' and 'return' cannot appear in an except* block";
        let may_await = self.may_await();
        let block = self.block();
        let is_stored = || node.kind_of("ctx") == Some(Kind::Store);
        let is_debug = |name| {
            node.get(name)
                .is_some_and(|it| it.as_str() == Some("__debug__"))
        };
        Ok(Some(match node.kind {
            Kind::Return if !block.is_function() => "'return' outside function",
            Kind::Return if block.around.contains(&Kind::TryStar) => IN_STAR,
            Kind::Break | Kind::Continue if block.around.last() == Some(&Kind::TryStar) => IN_STAR,
            Kind::Break if block.around.is_empty() => "'break' outside loop",
            Kind::Continue if block.around.is_empty() => "'continue' not properly in loop",
            Kind::Yield | Kind::YieldFrom if !block.is_function() => match block.kind {
                Kind::ListComp => "'yield' inside list comprehension",
                Kind::SetComp => "'yield' inside set comprehension",
                Kind::DictComp => "'yield' inside dict comprehension",
                Kind::GeneratorExp => "'yield' inside generator expression",
                _ if node.kind == Kind::Yield => "'yield' outside function",
                _ => "'yield from' outside function",
            },
            Kind::YieldFrom if may_await => "'yield from' inside async function",
            Kind::Await if !may_await && block.is_comprehension() => ASYNC_COMPREHENSION,
            Kind::Await if !may_await && block.is_function() => "'await' outside async function",
            Kind::Await if !may_await => "'await' outside function",
            Kind::AsyncFor if !may_await => "'async for' outside async function",
            Kind::AsyncWith if !may_await => "'async with' outside async function",
            Kind::Starred => match parent {
                Kind::List | Kind::Tuple | Kind::Set | Kind::Call | Kind::ClassDef => {
                    return Ok(None);
                }
                Kind::arg | Kind::TypeVarTuple => return Ok(None),
                _ if is_stored() => "starred assignment target must be in a list or tuple",
                _ => "can't use starred expression here",
            },
            Kind::List | Kind::Tuple if is_stored() && count(node, "elts", Kind::Starred)? > 1 => {
                "multiple starred expressions in assignment"
            }
            Kind::Attribute if is_debug("attr") && is_stored() => "cannot assign to __debug__",
            Kind::keyword if is_debug("arg") => "cannot assign to __debug__",
            _ => return Ok(None),
        }))
    }

    /// A generator expression may await anywhere, and another comprehension where its scope may.
    fn may_await(&self) -> bool {
        let mut scopes = self.blocks.iter().rev();
        let scope = scopes.find(|it| !it.is_comprehension() || it.kind == Kind::GeneratorExp);
        scope.is_some_and(|it| matches!(it.kind, Kind::AsyncFunctionDef | Kind::GeneratorExp))
    }

    fn inside(&mut self, around: Kind, node: &Node, fields: &str) -> Result<()> {
        self.block().around.push(around);
        self.fields(node, fields)?;
        self.block().around.pop();
        Ok(())
    }

    /// Checks fields that, if `place` names them, are types.
    fn typed(&mut self, place: Option<&'static str>, node: &Node, fields: &str) -> Result<()> {
        let outer = self.block().typing;
        self.block().typing = place.or(outer);
        self.fields(node, fields)?;
        self.block().typing = outer;
        Ok(())
    }

    fn annotation(&mut self, node: &Node, field: &str) -> Result<()> {
        self.typed(
            self.defers_annotations.then_some("an annotation"),
            node,
            field,
        )
    }

    fn definition(&mut self, node: &Node) -> Result<()> {
        if node.kind != Kind::Lambda {
            self.note(node, "name", BOUND)?;
            self.type_params(node)?;
        }
        let is_generic = node.get("type_params").is_some_and(|it| it.truth());
        let generic = is_generic.then_some("the definition of a generic");
        self.fields(node, "decorator_list args")?;
        self.typed(generic, node, "bases keywords")?;
        self.annotation(node, "returns")?;
        self.within(node.kind, |this| {
            for params in nodes_in(node, "args")? {
                let all = "posonlyargs args vararg kwonlyargs kwarg";
                for param in nodes_in(Node::of(&params)?, all)? {
                    this.note(Node::of(&param)?, "arg", PARAMETER)?;
                }
            }
            this.fields(node, "body")
        })
    }

    fn type_params(&mut self, node: &Node) -> Result<()> {
        let (seen, mut has_default) = (Dict::new(), false);
        for param in nodes_in(node, "type_params")? {
            let param = Node::of(&param)?;
            let (name, default) = (param.field("name")?, param.field("default_value")?);
            let shown = name.repr()?;
            if seen.get(&name)?.is_some() {
                return self.fail(param, format!("duplicate type parameter {shown}"));
            }
            if has_default && default.is_none() {
                let what = format!("non-default type parameter {shown}");
                return self.fail(param, format!("{what} follows default type parameter"));
            }
            has_default |= !default.is_none();
            seen.insert(name, ())?;
            self.typed(Some("a type parameter"), param, "bound default_value")?;
        }
        Ok(())
    }

    /// The first iterable belongs to the scope outside.
    fn comprehension(&mut self, node: &Node) -> Result<()> {
        let clauses = nodes_in(node, "generators")?;
        let iterable = |this: &mut Self, clause: &Value| {
            this.block().iterables += 1;
            this.fields(Node::of(clause)?, "iter")?;
            this.block().iterables -= 1;
            Ok::<_, Error>(())
        };
        clauses
            .iter()
            .take(1)
            .try_for_each(|it| iterable(self, it))?;
        self.within(node.kind, |this| {
            for (position, clause) in clauses.iter().enumerate() {
                if position > 0 {
                    iterable(this, clause)?;
                }
                let clause = Node::of(clause)?;
                if clause.field("is_async")?.truth() && !this.may_await() {
                    return this.fail(node, ASYNC_COMPREHENSION);
                }
                this.fields(clause, "target ifs")?;
            }
            this.fields(node, "elt key value")
        })
    }

    fn annotate(&mut self, node: &Node) -> Result<()> {
        if !node.field("simple")?.truth() {
            return Ok(());
        }
        let target = node.field("target")?;
        let target = Node::of(&target)?;
        let name = target.field("id")?.to_str()?;
        let uses = self.block().uses(&name);
        if uses & (GLOBAL | NONLOCAL) != 0 && self.blocks.len() > 1 {
            let word = if uses & GLOBAL != 0 {
                "global"
            } else {
                "nonlocal"
            };
            return self.fail(node, format!("annotated name '{name}' can't be {word}"));
        }
        self.note(target, "id", ANNOTATED)
    }

    fn handlers(&mut self, node: &Node) -> Result<()> {
        for handler in nodes_in(node, "handlers")?.iter().rev().skip(1) {
            let handler = Node::of(handler)?;
            if handler.field("type")?.is_none() {
                return self.fail(handler, "default 'except:' must be last");
            }
        }
        Ok(())
    }

    fn import(&mut self, node: &Node) -> Result<()> {
        if is_future(node) && !self.may_import_future {
            let message = "from __future__ imports must occur at the beginning of the file";
            return self.fail(node, message);
        }
        for alias in nodes_in(node, "names")? {
            let alias = Node::of(&alias)?;
            let message = match alias.field("name")?.to_str()?.as_str() {
                "annotations" if is_future(node) => {
                    self.defers_annotations = true;
                    continue;
                }
                "braces" if is_future(node) => "not a chance".to_owned(),
                name if is_future(node) && !FEATURES.split(' ').any(|it| it == name) => {
                    format!("future feature {name} is not defined")
                }
                "*" if self.blocks.len() > 1 => "import * only allowed at module level".to_owned(),
                _ => continue,
            };
            return self.fail(alias, message);
        }
        Ok(())
    }
}

const ASYNC_COMPREHENSION: &str = "asynchronous comprehension outside of an asynchronous function";

/// How many nodes of a kind a field holds.
pub(super) fn count(node: &Node, field: &str, kind: Kind) -> Result<usize> {
    let nodes = nodes_in(node, field)?;
    Ok(nodes
        .iter()
        .filter_map(|it| Node::of_kind(it, kind))
        .count())
}
