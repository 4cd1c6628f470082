//! Which pairs and lines of a TOML text make up a table.

use crate::tools::data::brackets::{Brackets, Comments};
use crate::tools::data::sheet::Sheet;
use crate::tools::data::tree::{Form, Member, Node, Step};

/// The `key = value` pairs that write these members, through dotted keys, in the order of the text.
pub fn pairs<'t>(members: impl IntoIterator<Item = &'t Member>) -> Vec<&'t Member> {
    let (mut found, mut left) = (Vec::new(), Vec::from_iter(members));
    while let Some(member) = left.pop() {
        match member.node.form {
            Form::Inline => found.push(member),
            Form::Dotted => left.extend(member.node.members()),
            _ => {}
        }
    }
    found.sort_by_key(|pair| pair.start);
    found
}

/// The table in whose braces or under whose header the pairs of `node` are, and the steps from there to `node`.
pub fn home<'s, 't>(trail: &'s [Step<'t>], node: &'t Node) -> (&'t Node, &'s [Step<'t>]) {
    match trail
        .iter()
        .rposition(|step| step.parent.form != Form::Dotted)
    {
        Some(depth) if node.form == Form::Dotted => (trail[depth].parent, &trail[depth..]),
        _ => (node, &[]),
    }
}

/// Those of an inline table have a member for each pair, with all of its dotted key.
pub fn brackets(text: &str, node: &Node) -> Brackets {
    let mut next = node.span.start;
    let spans = pairs(node.members()).into_iter().map(|pair| {
        let start = Comments::Hash.skip(text, next + 1);
        next = Comments::Hash.skip(text, pair.node.span.end);
        start..pair.node.span.end
    });
    Brackets {
        members: spans.collect(),
        ..Brackets::of(node, Comments::Hash)
    }
}

/// Which pairs of a table are among `gone`.
pub fn marked(table: &Node, gone: &[&Member]) -> Vec<bool> {
    let is_gone = |pair: &&Member| {
        gone.binary_search_by_key(&pair.start, |it| it.start)
            .is_ok()
    };
    pairs(table.members()).iter().map(is_gone).collect()
}

/// Where new lines go above the header at `at` and its comments, and the lines with an empty one to part them.
pub fn above(sheet: &Sheet, at: usize, new: &str) -> (usize, String) {
    let start = sheet.line_start(at);
    let lines = sheet.text[..start].split_inclusive('\n').rev();
    // The last line of a long string can look like a comment.
    let is_comment = |line: &&str| {
        line.trim_start().starts_with('#') && !line.contains("\"\"\"") && !line.contains("'''")
    };
    let start = start - lines.take_while(is_comment).map(str::len).sum::<usize>();
    match sheet.text[..start].ends_with("\n\n") {
        true => (start - 1, format!("\n{new}")),
        false => (start, format!("{new}\n")),
    }
}

/// The start of the line after `at`, or after the comments right below it unless they belong to what follows.
pub fn below_comments(sheet: &Sheet, at: usize) -> usize {
    let start = sheet.next_line(at);
    let lines = sheet.text[start..].split_inclusive('\n');
    let end = start
        + lines
            .take_while(|line| line.trim_start().starts_with('#'))
            .map(str::len)
            .sum::<usize>();
    if sheet.text[end..sheet.line_end(end)].trim().is_empty() {
        end
    } else {
        start
    }
}

/// Deletes the lines of a member. Each header takes an empty line with it, but for the one at `spared`.
pub fn erase(sheet: &mut Sheet, member: &Member, spared: Option<usize>) {
    let node = &member.node;
    if node.form == Form::Inline {
        if spared != Some(member.start) {
            sheet.delete_lines(member.span());
        }
        return;
    }
    if node.form == Form::Block {
        let last = pairs(node.members())
            .last()
            .map_or(node.span.end, |it| it.node.span.end);
        let (mut start, mut end) = (sheet.line_start(node.span.start), sheet.next_line(last));
        if spared != Some(node.span.start) {
            end += usize::from(start == 0 && sheet.text[end..].starts_with('\n'));
            start -= usize::from(sheet.text[..start].ends_with("\n\n"));
        }
        sheet.delete(start..end);
    }
    node.members()
        .iter()
        .for_each(|member| erase(sheet, member, spared));
}
