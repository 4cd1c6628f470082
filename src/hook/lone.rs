//! The proof that a line holds one program and nothing else, without which none is approved.

use crate::shell::{Redirect, Script, here_document, literal};

const BLANK: [char; 2] = [' ', '\t'];

/// Whether the line is one command with literal words, from the word `start` on, and nothing else.
/// Only an edit may have a `>`, since its run takes that over.
///
/// Approval must not rest on the parser having seen everything, so each byte is accounted for
/// again: it is in a literal word, a blank, a leading comment or the one here-document.
pub fn holds_only(line: &str, script: &Script, start: usize, is_an_edit: bool) -> bool {
    let [command] = &script.commands[..] else {
        return false;
    };
    let target = (command.layout.iter()).find_map(|layout| layout.output.as_ref());
    let target = target.filter(|target| is_an_edit && target.file.literal.is_some());
    let mut line = line.to_owned();
    if let Some(target) = target {
        let operator = line[target.span.start..target.file.span.start].trim_matches(BLANK);
        if !matches!(operator, ">" | ">>") {
            return false;
        }
        line.replace_range(target.span.clone(), &" ".repeat(target.span.len()));
    }
    let is_comment = |text: &str| {
        text.trim_matches(BLANK).is_empty() || text.trim_start_matches(BLANK).starts_with('#')
    };
    let (comments, indent) = line[..start]
        .rsplit_once('\n')
        .unwrap_or(("", &line[..start]));
    if script.has_structure
        || !comments.split('\n').all(is_comment)
        || !indent.trim_matches(BLANK).is_empty()
    {
        return false;
    }
    let mut end = start;
    for word in &command.words {
        let gap = line
            .get(end..word.span.start)
            .map(|gap| gap.replace("\\\n", ""));
        if word.literal.is_none() || !gap.is_some_and(|gap| gap.trim_matches(BLANK).is_empty()) {
            return false;
        }
        end = word.span.end;
    }
    let is_the_target = |it: &&Redirect| target.is_some() && matches!(it, Redirect::Output { .. });
    let others: Vec<_> = command
        .redirects
        .iter()
        .filter(|it| !is_the_target(it))
        .collect();
    let rest = match others[..] {
        [] => Some(&line[end..]),
        [Redirect::Text(Some(body))] => after_here_document(&line[end..], body),
        _ => None,
    };
    rest.is_some_and(|rest| rest.trim_matches([' ', '\t', '\n']).is_empty())
}

/// What follows a here-document that starts `text`, provided that it holds `body`.
fn after_here_document<'a>(text: &'a str, body: &str) -> Option<&'a str> {
    let (opener, mut rest) = text
        .trim_start_matches(BLANK)
        .strip_prefix("<<")?
        .split_once('\n')?;
    let (strips_tabs, spelt) = opener
        .strip_prefix('-')
        .map_or((false, opener), |tag| (true, tag));
    let spelt = spelt.trim_matches(BLANK);
    let tag = literal(spelt)?;
    let mut seen = String::new();
    loop {
        let (row, after) = rest.split_once('\n').unwrap_or((rest, ""));
        let row = if strips_tabs {
            row.trim_start_matches('\t')
        } else {
            row
        };
        if row == tag {
            let seen = if spelt == tag {
                here_document(&seen)?
            } else {
                seen
            };
            return (seen == body).then_some(after);
        }
        if after.is_empty() {
            return None;
        }
        seen.extend([row, "\n"]);
        rest = after;
    }
}
