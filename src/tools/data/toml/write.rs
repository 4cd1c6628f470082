//! Where an edit goes in a TOML text.
//!
//! A table that is not inline has no one place: it is the pairs and headers that name it, anywhere in the file.
//! Here `tool` is implied, `tool.a` has a header, and `tool.a.b` is dotted. So a new key of `tool.a.b` is a line
//! `b.d = 2`, a new table in `tool` goes after the last line, and any other key of `tool` needs a header `[tool]`.
//!
//! ```toml
//! [tool.a]
//! b.c = 1
//! ```

use super::places::{above, below_comments, brackets, erase, home, marked, pairs};
use super::read::extent;
use super::spell::{Toml, holds_dependencies, is_tables};
use crate::base::{ToolError, Value};
use crate::tools::Result;
use crate::tools::data::sheet::{Addition, Alteration, Notation, Sheet};
use crate::tools::data::tree::{Form, Member, Node, Step};
use crate::tools::data::values::{contents, is_collection, type_error};

impl Toml<'_> {
    fn path(&self, steps: &[Step]) -> Result<String> {
        let mut keys = steps.iter().filter(|step| step.parent.is_map());
        keys.try_fold(String::new(), |path, step| self.joined(&path, &step.key))
    }

    fn alter_inline(
        &self,
        sheet: &mut Sheet,
        trail: &[Step],
        node: &Node,
        change: &Alteration,
    ) -> Result<()> {
        let (table, steps) = home(trail, node);
        let (all, prefix) = (pairs(table.members()), self.path(steps)?);
        let gone = pairs(change.gone(node));
        let mut added = Vec::new();
        for (previous, run) in change.runs() {
            let end = previous.map_or(0, |index| extent(&node.members()[index].node).end);
            let before = all.partition_point(|pair| pair.start < end);
            added.extend(run.iter().map(|it| Addition {
                before,
                ..it.clone()
            }));
        }
        added.sort_by_key(|addition| addition.before);
        let change = Alteration {
            removed: marked(table, &gone),
            added,
        };
        brackets(sheet.text, table).alter(sheet, &change, &|sheet, new, neighbour, indent| {
            match &new.key {
                Some(key) => self.pair(sheet, &self.joined(&prefix, key)?, &new.value, None),
                None => self.written(
                    sheet,
                    &new.value,
                    neighbour.map(|it| &*all[it].node),
                    indent,
                ),
            }
        })
    }

    fn alter_sections(
        &self,
        sheet: &mut Sheet,
        trail: &[Step],
        node: &Node,
        change: &Alteration,
    ) -> Result<()> {
        for (previous, run) in change.runs() {
            let tables = Vec::from_iter(run.iter().map(|addition| addition.value.clone()));
            if !is_tables(&tables) {
                return Err(only_tables());
            }
            let new = self
                .sections(sheet, &self.path(trail)?, &Value::List(tables))?
                .join("\n");
            match previous.map(|index| extent(&node.members()[index].node)) {
                Some(table) => {
                    sheet.insert_last(below_comments(sheet, table.end), format!("\n{new}"))
                }
                None => {
                    let first = &node.members()[change.first_kept().unwrap_or(0)];
                    let (at, lines) = above(sheet, first.start, &new);
                    sheet.insert_last(at, lines);
                }
            }
        }
        Ok(())
    }

    /// Adds to a table that is written in lines.
    fn add(
        &self,
        sheet: &mut Sheet,
        trail: &[Step],
        node: &Node,
        change: &Alteration,
    ) -> Result<()> {
        let (path, prefix) = (self.path(trail)?, self.path(home(trail, node).1)?);
        let own = pairs(node.members());
        let inline_tables = own.iter().filter(|pair| pair.node.is_map()).count();
        let has_rows = node.form == Form::Dotted
            || node.form == Form::Block
                && !trail.is_empty()
                && (holds_dependencies(&path)
                    || inline_tables > 0 && 2 * inline_tables >= own.len());
        let indent = own.last().map_or("", |pair| sheet.indent(pair.start));
        let (mut first_lines, mut sections, mut has_pairs) = (String::new(), Vec::new(), false);
        for (previous, run) in change.runs() {
            let earlier = previous.map_or(Vec::new(), |index| pairs([&node.members()[index]]));
            let at = match (earlier.last().or(previous.and(own.last())), own.first()) {
                (Some(pair), _) => Some(sheet.next_line(pair.node.span.end)),
                (None, Some(first)) => Some(sheet.line_start(first.start)),
                (None, None) => None,
            };
            for Addition { key, value, .. } in run {
                let key = key.as_ref().unwrap_or(&Value::None);
                let has_header = match value {
                    Value::List(items) => {
                        is_tables(items) && (trail.is_empty() || node.form == Form::Implied)
                    }
                    _ => is_collection(value) && !has_rows,
                };
                if has_header {
                    sections.extend(self.sections(sheet, &self.joined(&path, key)?, value)?);
                    continue;
                }
                let pair = self.pair(sheet, &self.joined(&prefix, key)?, value, Some(indent))?;
                let line = format!("{}{pair}\n", &sheet.new_line(indent)?[1..]);
                has_pairs = true;
                match at {
                    Some(at) => sheet.insert(at, line),
                    None => first_lines += &line,
                }
            }
        }
        let first = node
            .members()
            .first()
            .map(|member| extent(&member.node).start);
        match (node.form, first) {
            _ if first_lines.is_empty() => {}
            (Form::Block, _) if !trail.is_empty() => {
                sheet.insert(sheet.next_line(node.span.end), first_lines)
            }
            (Form::Block, Some(first)) => {
                let (at, lines) = above(sheet, first, &first_lines);
                sheet.insert(at, lines);
            }
            (_, Some(first)) => {
                let (at, lines) = above(sheet, first, &format!("[{path}]\n{first_lines}"));
                sheet.insert_last(at, lines);
            }
            (_, None) => sheet.insert(sheet.text.len(), first_lines),
        }
        if !sections.is_empty() {
            let at = match first {
                None if trail.is_empty() => sheet.text.len(),
                _ => below_comments(sheet, extent(node).end),
            };
            let is_alone = trail.is_empty() && !has_pairs && change.first_kept().is_none();
            let starts_file = is_alone && first.map_or(at, |first| sheet.line_start(first)) == 0;
            let gap = if starts_file { "" } else { "\n" };
            sheet.insert_last(at, gap.to_owned() + &sections.join("\n"));
        }
        Ok(())
    }

    /// Puts one pair in the place of the first of those of a dotted table.
    fn replace_dotted(
        &self,
        sheet: &mut Sheet,
        trail: &[Step],
        member: &Member,
        new: &Value,
    ) -> Result<()> {
        let ((table, steps), own) = (home(trail, &member.node), pairs([member]));
        let (key, first) = (self.path(steps)?, own[0]);
        if table.form == Form::Inline {
            let (brackets, removed) = (brackets(sheet.text, table), marked(table, &own[1..]));
            let place = (brackets.members).partition_point(|pair| pair.end <= first.start);
            sheet.splice(
                brackets.members[place].clone(),
                self.pair(sheet, &key, new, None)?,
            );
            let change = Alteration {
                removed,
                added: Vec::new(),
            };
            return brackets.alter(sheet, &change, &|_, _, _, _| Ok(String::new()));
        }
        erase(sheet, member, Some(first.start));
        let pair = self.pair(sheet, &key, new, Some(sheet.indent(first.start)))?;
        sheet.splice(
            sheet.after_blanks(sheet.line_start(first.start))..first.node.span.end,
            pair,
        );
        Ok(())
    }
}

fn only_tables() -> ToolError {
    type_error(
        "a list that is written as [[headers]] holds only dicts; to change that, set the whole list",
    )
}

impl Notation for Toml<'_> {
    fn replace(&self, sheet: &mut Sheet, trail: &[Step], node: &Node, new: &Value) -> Result<()> {
        if node.form == Form::Block && matches!(new, Value::Dict(_)) {
            let addition = |(key, value): (Option<&Value>, &Value)| Addition {
                before: 0,
                key: key.cloned(),
                value: value.clone(),
            };
            let change = Alteration {
                removed: vec![true; node.members().len()],
                added: contents(new).into_iter().map(addition).collect(),
            };
            return self.alter(sheet, trail, node, &change);
        }
        let Some((step, outer)) = trail.split_last() else {
            return Err(type_error("the whole of a TOML file must be a dict"));
        };
        match node.form {
            Form::Inline => {
                let is_nested = home(outer, step.parent).0.form == Form::Inline;
                let indent = (!is_nested || sheet.starts_line(step.member.start))
                    .then(|| sheet.indent(node.span.start));
                sheet.splice(
                    node.span.clone(),
                    self.written(sheet, new, Some(node), indent)?,
                );
            }
            Form::Dotted => self.replace_dotted(sheet, trail, step.member, new)?,
            _ if step.parent.form == Form::Sections => return Err(only_tables()),
            _ if self.can_replace(node, new) => {
                let first = extent(node).start;
                erase(sheet, step.member, Some(first));
                let sections = self.sections(sheet, &self.path(trail)?, new)?;
                sheet.insert_last(sheet.line_start(first), sections.join("\n"));
            }
            _ => {
                erase(sheet, step.member, None);
                let mut change = Alteration::of(step.parent);
                let (before, key) = (change.removed.len(), Some(step.key.clone()));
                change.added.push(Addition {
                    before,
                    key,
                    value: new.clone(),
                });
                self.add(sheet, outer, step.parent, &change)?;
            }
        }
        Ok(())
    }

    fn alter(
        &self,
        sheet: &mut Sheet,
        trail: &[Step],
        node: &Node,
        change: &Alteration,
    ) -> Result<()> {
        // Without a header or brackets of its own, it would vanish with its last member.
        if !matches!(node.form, Form::Inline | Form::Block)
            && change.first_kept().is_none()
            && change.added.is_empty()
        {
            let empty = if node.is_map() {
                Value::Dict(Vec::new())
            } else {
                Value::List(Vec::new())
            };
            return self.replace(sheet, trail, node, &empty);
        }
        if home(trail, node).0.form == Form::Inline {
            return self.alter_inline(sheet, trail, node, change);
        }
        let gone = Vec::from_iter(change.gone(node));
        gone.iter().for_each(|member| erase(sheet, member, None));
        if node.form == Form::Block && change.added.is_empty() {
            let lines = Vec::from_iter(pairs(node.members()).iter().map(|pair| pair.span()));
            sheet.close_gaps(&lines, &marked(node, &pairs(gone)));
        }
        match node.form {
            Form::Sections => self.alter_sections(sheet, trail, node, change),
            _ => self.add(sheet, trail, node, change),
        }
    }

    fn is_date(&self, text: &str) -> bool {
        // Before TOML 1.1 a time must have its seconds.
        let has_seconds = text
            .find(':')
            .is_none_or(|at| text.as_bytes().get(at + 3) == Some(&b':'));
        has_seconds && text.parse::<toml::value::Datetime>().is_ok()
    }

    fn can_replace(&self, node: &Node, new: &Value) -> bool {
        let has_headers =
            matches!(new, Value::Dict(_)) || matches!(new, Value::List(items) if is_tables(items));
        has_headers || matches!(node.form, Form::Inline | Form::Dotted)
    }

    fn can_alter(&self, trail: &[Step], node: &Node, new: &Value) -> bool {
        if let Value::List(items) = new {
            return node.form != Form::Sections || is_tables(items);
        }
        // In `{ a.b = 1, c = 2 }` two tables share the commas, so they cannot be changed apart.
        let has_dots = node.members().iter().any(|it| it.node.form == Form::Dotted);
        !has_dots || home(trail, node).0.form != Form::Inline
    }
}
