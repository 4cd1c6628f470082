//! The [`Verifier`]'s errors of `match`.

use std::collections::BTreeSet;

use super::super::node::Node;
use super::Verifier;
use super::rules::{count, nodes_in};
use super::scopes::BOUND;
use crate::runtime::prelude::*;
use crate::syntax::full::Kind;

type Captured = BTreeSet<String>;

impl Verifier {
    pub(super) fn matching(&mut self, node: &Node) -> Result<()> {
        self.fields(node, "subject")?;
        let cases = nodes_in(node, "cases")?;
        for (position, case) in cases.iter().enumerate() {
            let case = Node::of(case)?;
            let may_be_total = position + 1 == cases.len() || case.field("guard")?.truth();
            self.pattern(&case.field("pattern")?, may_be_total)?;
            self.fields(case, "guard body")?;
        }
        Ok(())
    }

    /// The names that a pattern binds. `may_be_total` says that it may match everything.
    fn pattern(&mut self, pattern: &Value, may_be_total: bool) -> Result<Captured> {
        let _nested = meter::nest(" during compilation")?;
        let node = Node::of(pattern)?;
        self.fields(node, "value cls keys")?;
        self.repeats(node)?;
        let field = if node.kind == Kind::MatchMapping {
            "rest"
        } else {
            "name"
        };
        let own = node
            .get(field)
            .and_then(|it| it.as_str().map(str::to_owned));
        let parts = nodes_in(node, "pattern patterns kwd_patterns")?;
        if node.kind == Kind::MatchAs && parts.is_empty() && !may_be_total {
            let what = own.map_or("wildcard".to_owned(), |it| format!("name capture '{it}'"));
            return self.fail(node, format!("{what} makes remaining patterns unreachable"));
        }
        if own.is_some() {
            self.note(node, field, BOUND)?;
        }
        let mut captured = Captured::from_iter(own);
        for (position, part) in parts.iter().enumerate() {
            let names = match node.kind {
                Kind::MatchOr => self.pattern(part, may_be_total && position + 1 == parts.len())?,
                kind => self.pattern(part, may_be_total || kind != Kind::MatchAs)?,
            };
            meter::charge(1 + names.len())?;
            if node.kind == Kind::MatchOr && position > 0 {
                if names != captured {
                    return self.fail(node, "alternative patterns bind different names");
                }
            } else if let Some(name) = names.iter().find(|it| !captured.insert((*it).clone())) {
                return self.fail(
                    node,
                    format!("multiple assignments to name '{name}' in pattern"),
                );
            }
        }
        Ok(captured)
    }

    /// Refuses a second star, and a key or an attribute that comes twice.
    fn repeats(&self, node: &Node) -> Result<()> {
        let keys = match node.kind {
            Kind::MatchSequence if count(node, "patterns", Kind::MatchStar)? > 1 => {
                return self.fail(node, "multiple starred names in sequence pattern");
            }
            Kind::MatchClass => node.items("kwd_attrs")?,
            Kind::MatchMapping => {
                let value = |key: &Value| Node::of_kind(key, Kind::Constant)?.get("value");
                node.items("keys")?.iter().filter_map(value).collect()
            }
            _ => return Ok(()),
        };
        let seen = Dict::new();
        for key in keys {
            if seen.get(&key)?.is_some() {
                let message = match node.kind {
                    Kind::MatchClass => {
                        format!(
                            "attribute name repeated in class pattern: {}",
                            key.to_str()?
                        )
                    }
                    _ => format!("mapping pattern checks duplicate key ({})", key.repr()?),
                };
                return self.fail(node, message);
            }
            seen.insert(key, ())?;
        }
        Ok(())
    }
}
