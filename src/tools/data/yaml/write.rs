//! Where an edit goes in a YAML text.
//!
//! A value in a block has a head, on the line of its key or dash, and a body of further lines. Either may be empty.
//! They are replaced apart, so a comment between them stays: `a: 1 # why` becomes
//!
//! ```yaml
//! a: | # why
//!   two
//!   lines
//! ```

use super::events::{skip_gap, skip_property};
use super::spell::{Lead, LongText, Within, Yaml, is_block};
use crate::base::Value;
use crate::base::yaml::Unquoted;
use crate::tools::Result;
use crate::tools::data::brackets::{Brackets, Comments};
use crate::tools::data::sheet::{Alteration, Notation, Sheet, unwritable};
use crate::tools::data::tree::{Form, Member, Node, Step};

/// The byte after a member's colon or dash. A key in brackets or after `?` may have none.
fn after_sign(text: &str, member: &Member) -> Option<usize> {
    let sign = member
        .key
        .as_ref()
        .map_or(member.start, |key| skip_gap(text, key.span.end));
    text[sign..]
        .starts_with([':', '-'])
        .then_some(sign + 1)
        .filter(|at| *at <= member.node.span.start)
}

/// The end of the anchor and the tag that follow `at` on its line.
fn after_properties(sheet: &Sheet, mut at: usize) -> usize {
    while sheet.text[sheet.after_blanks(at)..].starts_with(['&', '!']) {
        at = skip_property(sheet.text, sheet.after_blanks(at)).0;
    }
    at
}

/// Whether an empty line parts most of the members, as it often does jobs and steps. One gap between two single
/// lines shows no habit.
fn is_spaced(sheet: &Sheet, members: &[Member]) -> bool {
    let text = sheet.text;
    let is_parted = |pair: &&[Member]| text[pair[0].node.span.end..pair[1].start].contains("\n\n");
    let parted = members.windows(2).filter(is_parted).count();
    2 * parted >= members.len()
        && (parted > 1 || members.iter().any(|it| it.node.form == Form::Block))
}

/// The start of the line after `at`, or after the comments below it that are further in than `column`.
/// In a Helm chart those are the rest of the value, commented out.
fn below_inner_comments(sheet: &Sheet, at: usize, column: usize) -> usize {
    let start = sheet.next_line(at);
    let lines = sheet.text[start..].split_inclusive('\n');
    let is_inner = |line: &&str| {
        let rest = line.trim_start_matches(' ');
        rest.starts_with('#') && line.len() - rest.len() > column
    };
    start + lines.take_while(is_inner).map(str::len).sum::<usize>()
}

impl Yaml {
    fn replace_root(&self, sheet: &mut Sheet, node: &Node, new: &Value) -> Result<()> {
        let has_lines = node.form == Form::Block && !node.members().is_empty();
        let start = if has_lines {
            node.content
        } else {
            node.span.start
        };
        let (is_empty, starts_line) = (node.span.is_empty(), sheet.starts_line(start));
        let written = match is_block(new, Some(node)) && (starts_line || is_empty) {
            true => self.block(sheet, new, if is_empty { 0 } else { sheet.column(start) })?,
            false => self.inline(sheet, new, Some(node), Within::Block)?,
        };
        match (is_empty, starts_line) {
            (true, true) => sheet.insert(sheet.line_start(start), written + "\n"),
            (true, false) => sheet.insert(sheet.next_line(start), written + "\n"),
            (false, _) => sheet.splice(start..node.span.end, written),
        }
        Ok(())
    }

    fn replace_in_block(
        &self,
        sheet: &mut Sheet,
        member: &Member,
        anchor: &str,
        new: &Value,
    ) -> Result<()> {
        let (text, node) = (sheet.text, &*member.node);
        let sign = after_sign(text, member).ok_or_else(unwritable)?;
        let lead = match member.key {
            Some(_) => Lead::Key,
            None if anchor.is_empty() => Lead::Dash,
            None => Lead::Anchor,
        };
        let written = anchor.to_owned()
            + &self.after(sheet, lead, sheet.column(member.start), new, Some(node))?;
        let (head, body) = written.split_at(written.find('\n').unwrap_or(written.len()));
        if node.form == Form::Inline
            && body.is_empty()
            && !node.span.is_empty()
            && !is_block(new, Some(node))
        {
            sheet.splice(node.span.clone(), head.trim_start_matches(' '));
            return Ok(());
        }
        let end = sheet.line_end(node.span.end);
        let head_end = match node.form {
            _ if node.content > sheet.line_end(sign) => after_properties(sheet, sign),
            Form::Inline => node.span.end,
            _ if node.members().is_empty() => skip_property(text, node.content).0,
            _ => end,
        };
        sheet.splice(sign..head_end, head);
        sheet.splice(sheet.line_end(head_end)..end, body);
        Ok(())
    }

    /// The map in `[a: 1]` has no braces, and needs them for any other number of keys.
    fn alter_bare_pair(&self, sheet: &mut Sheet, pair: &Member, change: &Alteration) -> Result<()> {
        if change.first_kept().is_none() {
            sheet.splice(pair.span(), "{}");
            return Ok(());
        }
        let (mut before, mut after) = (String::from('{'), String::new());
        for new in &change.added {
            let written = self.flow_member(sheet, new.key.as_ref(), &new.value, Some(pair))?;
            match new.before {
                0 => before += &format!("{written}, "),
                _ => after += &format!(", {written}"),
            }
        }
        sheet.insert_last(pair.start, before);
        sheet.insert(pair.node.span.end, after + "}");
        Ok(())
    }

    fn alter_block(
        &self,
        sheet: &mut Sheet,
        trail: &[Step],
        node: &Node,
        change: &Alteration,
    ) -> Result<()> {
        let (text, members) = (sheet.text, node.members());
        let start = members[0].start;
        // In `- a: 1` the first member shares its line with the dash.
        let is_compact = !sheet.starts_line(start);
        let Some(first) = change.first_kept() else {
            let empty = if node.is_map() { "{}" } else { "[]" };
            match trail.last().filter(|_| !is_compact) {
                Some(step) => {
                    let sign = after_sign(text, step.member).ok_or_else(unwritable)?;
                    sheet.insert(after_properties(sheet, sign), format!(" {empty}"));
                    members
                        .iter()
                        .for_each(|member| sheet.delete_lines(member.span()));
                }
                None => sheet.splice(start..sheet.line_end(node.span.end), empty),
            }
            return Ok(());
        };
        for member in change.gone(node) {
            if is_compact && member.start < members[first].start {
                let rest =
                    text[sheet.line_end(member.node.span.end)..].trim_start_matches([' ', '\n']);
                sheet.delete(member.start..text.len() - rest.len());
            } else {
                sheet.delete_lines(member.span());
            }
        }
        sheet.close_gaps(
            &Vec::from_iter(members.iter().map(Member::span)),
            &change.removed,
        );
        let column = sheet.column(start);
        let is_spaced = self.long_text == LongText::Block && is_spaced(sheet, members);
        let space = if is_spaced { "\n" } else { "" };
        for (previous, run) in change.runs() {
            let neighbour = &members[previous.unwrap_or(first)];
            let below = below_inner_comments(sheet, neighbour.node.span.end, column);
            for new in run {
                let written = self.block_member(
                    sheet,
                    (new.key.as_ref(), &new.value),
                    column,
                    Some(neighbour),
                )?;
                let gap = sheet.new_line(&" ".repeat(column))?;
                match previous {
                    Some(_) => sheet.insert(below, format!("{space}{}{written}\n", &gap[1..])),
                    None => sheet.insert(neighbour.start, written + space + &gap),
                }
            }
        }
        Ok(())
    }
}

impl Notation for Yaml {
    fn replace(&self, sheet: &mut Sheet, trail: &[Step], node: &Node, new: &Value) -> Result<()> {
        let Some(Step { parent, member, .. }) = trail.last() else {
            return self.replace_root(sheet, node, new);
        };
        let anchor = node
            .anchor
            .as_ref()
            .map_or(String::new(), |name| format!(" &{name}"));
        if parent.form == Form::Block {
            return self.replace_in_block(sheet, member, &anchor, new);
        }
        let written = format!(
            "{anchor} {}",
            self.inline(sheet, new, Some(node), Within::Flow)?
        );
        match (node.span.is_empty(), after_sign(sheet.text, member)) {
            (false, _) => sheet.splice(node.span.clone(), &written[1..]),
            (true, Some(sign)) => sheet.insert(sign, written),
            (true, None) => sheet.insert(node.span.end, format!(":{written}")),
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
        if node.form == Form::Block {
            return self.alter_block(sheet, trail, node, change);
        }
        if let [pair] = node.members()
            && pair.start == node.content
        {
            return self.alter_bare_pair(sheet, pair, change);
        }
        Brackets::of(node, Comments::Hash).alter(sheet, change, &|sheet, new, neighbour, _| {
            let neighbour = neighbour.map(|index| &node.members()[index]);
            self.flow_member(sheet, new.key.as_ref(), &new.value, neighbour)
        })
    }

    fn is_date(&self, text: &str) -> bool {
        let exists =
            text.parse::<jiff::civil::Date>().is_ok() || text.parse::<jiff::Timestamp>().is_ok();
        exists && Unquoted::of(text) == Unquoted::Timestamp
    }
}
