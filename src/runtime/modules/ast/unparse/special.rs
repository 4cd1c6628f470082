//! The kinds of node that no single template writes.

use super::super::node::Node;
use super::Unparser;
use super::templates::{BIT_OR, COMPARISON, POWER, TEST, operator};
use crate::runtime::prelude::*;
use crate::syntax::full::Kind;

impl Unparser {
    pub(super) fn special(&mut self, node: &Node) -> Result<()> {
        let has = |name| node.field(name).map(|it| it.truth());
        let template = match node.kind {
            Kind::If => return self.branches(node),
            Kind::Try | Kind::TryStar => return self.guarded(node),
            Kind::BoolOp | Kind::BinOp | Kind::UnaryOp => return self.operation(node),
            Kind::Compare => return self.comparison(node),
            Kind::arguments => return self.params(node),
            Kind::Constant => return self.constant(node),
            Kind::MatchSingleton => return self.scalar(&node.field("value")?),
            Kind::JoinedStr => return self.f_string(node),
            Kind::FormattedValue => return self.field(node),
            Kind::Tuple if has("elts")? => return self.tuple(node),
            Kind::Tuple => "()",
            Kind::ClassDef => {
                self.fill(
                    node,
                    "\r$decorator_list@decorators\nclass $name`[$type_params]`",
                )?;
                if has("bases")? || has("keywords")? {
                    self.arguments(node, "bases")?;
                }
                ":$body@suite"
            }
            Kind::ExceptHandler => {
                self.text(if self.is_starred {
                    "\nexcept*"
                } else {
                    "\nexcept"
                });
                "` $type`` as $name`:$body@block"
            }
            Kind::AnnAssign if !has("simple")? && node.kind_of("target") == Some(Kind::Name) => {
                "\n($target): $annotation` = $value`"
            }
            Kind::AnnAssign => "\n$target: $annotation` = $value`",
            Kind::Raise if has("cause")? && !has("exc")? => {
                return Err(Error::value_error("a Raise has a cause but no exception"));
            }
            Kind::Raise => "\nraise` $exc`` from $cause`",
            Kind::YieldFrom if has("value")? => "yield from $value@atom",
            Kind::YieldFrom => return Err(Error::value_error("a YieldFrom has no value")),
            Kind::ImportFrom => {
                let level = node.field("level")?.as_int().unwrap_or(0).max(0) as usize;
                meter::reserve(level)?;
                self.text("\nfrom ");
                self.out.push_str(&".".repeat(level));
                "`$module` import $names"
            }
            Kind::Lambda => {
                let params = self.aside(|it| it.fill(node, "$args"))?;
                let gap = if params.is_empty() { "" } else { " " };
                self.out.extend(["lambda", gap, &params]);
                ": $body"
            }
            Kind::Set if has("elts")? => "{$elts}",
            Kind::Set => "{*()}",
            Kind::Dict => {
                self.text("{");
                self.pairs(node, ["keys", "values"], ": ")?;
                "}"
            }
            Kind::comprehension => {
                self.text(if has("is_async")? { " async" } else { "" });
                " for $target@tuple in $iter@or` if $ifs@conditions`"
            }
            Kind::Call => {
                self.fill(node, "$func@atom")?;
                return self.arguments(node, "args");
            }
            Kind::keyword if has("arg")? => "$arg=$value",
            Kind::keyword => "**$value",
            Kind::Attribute if is_integer(&node.field("value")?) => "$value .$attr",
            Kind::Attribute => "$value@atom.$attr",
            Kind::Subscript if node.kind_of("slice") == Some(Kind::Tuple) => {
                "$value@atom[$slice@tuple]"
            }
            Kind::Subscript => "$value@atom[$slice]",
            Kind::MatchStar if has("name")? => "*$name",
            Kind::MatchStar => "*_",
            Kind::MatchAs if has("name")? => "`$pattern@bits as `$name",
            Kind::MatchAs => "_",
            Kind::MatchMapping => {
                self.text("{");
                self.pairs(node, ["keys", "patterns"], ": ")?;
                if has("keys")? {
                    "`, **$rest`}"
                } else {
                    "`**$rest`}"
                }
            }
            Kind::MatchClass => {
                self.fill(node, "$cls@atom($patterns")?;
                self.text(if has("patterns")? && has("kwd_attrs")? {
                    ", "
                } else {
                    ""
                });
                self.pairs(node, ["kwd_attrs", "kwd_patterns"], "=")?;
                ")"
            }
            // An operator or a context has no text of its own.
            _ => "",
        };
        self.fill(node, template)
    }

    /// It loops, since a chain of `elif`s may be far deeper than any other tree.
    fn branches(&mut self, first: &Node) -> Result<()> {
        self.fill(first, "\nif $test:$body@block")?;
        let mut latest: Option<Value> = None;
        loop {
            let branch = latest.as_ref().map_or(Ok(first), Node::of)?;
            match &branch.items("orelse")?[..] {
                [next] if Node::of_kind(next, Kind::If).is_some() => {
                    self.fill(Node::of(next)?, "\nelif $test:$body@block")?;
                    latest = Some(next.clone());
                }
                _ => return self.fill(branch, "`\nelse:$orelse@block`"),
            }
        }
    }

    fn operation(&mut self, node: &Node) -> Result<()> {
        let (symbol, own) = operator(&node.field("op")?)?;
        if node.kind == Kind::UnaryOp {
            self.text(symbol);
            return self.node(&node.field("operand")?, own);
        }
        let operands = match node.kind {
            Kind::BoolOp => node.items("values")?,
            _ => vec![node.field("left")?, node.field("right")?],
        };
        for (position, operand) in operands.iter().enumerate() {
            if position > 0 {
                self.out.extend([" ", symbol, " "]);
            }
            // CPython asks more of each later operand of `and` and `or`, and so adds idle brackets.
            let more = match node.kind {
                Kind::BoolOp => (position + 1).min(POWER.into()) as u8,
                _ => u8::from((position == 0) == (own == POWER)),
            };
            self.node(operand, own + more)?;
        }
        Ok(())
    }

    fn comparison(&mut self, node: &Node) -> Result<()> {
        self.node(&node.field("left")?, COMPARISON + 1)?;
        for (op, operand) in node.items("ops")?.iter().zip(node.items("comparators")?) {
            self.out.extend([" ", operator(op)?.0, " "]);
            self.node(&operand, COMPARISON + 1)?;
        }
        Ok(())
    }

    fn tuple(&mut self, node: &Node) -> Result<()> {
        let items = node.items("elts")?;
        self.joined(&items, ", ", TEST)?;
        self.out.extend((items.len() == 1).then_some(','));
        Ok(())
    }

    fn arguments(&mut self, node: &Node, positional: &str) -> Result<()> {
        self.text("(");
        let all = [node.items(positional)?, node.items("keywords")?].concat();
        self.joined(&all, ", ", TEST)?;
        self.text(")");
        Ok(())
    }

    fn pairs(&mut self, node: &Node, [keys, values]: [&str; 2], between: &str) -> Result<()> {
        let start = self.out.len();
        for (key, value) in node.items(keys)?.iter().zip(node.items(values)?) {
            self.comma_since(start);
            if key.is_none() {
                self.text("**");
                self.node(&value, BIT_OR)?;
            } else {
                self.item(key, TEST)?;
                self.text(between);
                self.node(&value, TEST)?;
            }
        }
        Ok(())
    }

    fn param(&mut self, start: usize, param: &Value, default: Option<&Value>) -> Result<()> {
        self.comma_since(start);
        self.node(param, TEST)?;
        if let Some(default) = default.filter(|it| it.truth()) {
            self.text("=");
            self.node(default, TEST)?;
        }
        Ok(())
    }

    fn params(&mut self, node: &Node) -> Result<()> {
        let (start, defaults) = (self.out.len(), node.items("defaults")?);
        let mut positional = node.items("posonlyargs")?;
        let before_slash = positional.len();
        positional.extend(node.items("args")?);
        let required = positional.len().saturating_sub(defaults.len());
        for (at, param) in positional.iter().enumerate() {
            let default = at.checked_sub(required).map(|at| &defaults[at]);
            self.param(start, param, default)?;
            self.text(if at + 1 == before_slash { ", /" } else { "" });
        }
        let has = |name| node.field(name).map(|it| it.truth());
        if has("vararg")? || has("kwonlyargs")? {
            self.comma_since(start);
            self.fill(node, "*`$vararg`")?;
        }
        if has("kwonlyargs")? {
            for (param, default) in node
                .items("kwonlyargs")?
                .iter()
                .zip(node.items("kw_defaults")?)
            {
                self.param(start, param, Some(&default))?;
            }
        }
        if has("kwarg")? {
            self.comma_since(start);
        }
        self.fill(node, "`**$kwarg`")
    }
}

/// Whether a dot after it would be read as a decimal point.
fn is_integer(tree: &Value) -> bool {
    let value = Node::of_kind(tree, Kind::Constant).and_then(|node| node.get("value"));
    matches!(value, Some(Value::Int(_) | Value::Big(_) | Value::Bool(_)))
}
