//! The Python that tries a pattern, for `cycle` and for `whole`.

use super::helpers;
use crate::shell::python;
use crate::shell::regex::{Edge, Node, Set, Subject, Substitution, Unit};
use crate::shell::stream::Function;

/// Bytes do for a pattern that matches only ASCII, but for the zero byte, which `sed_case` must see.
pub fn subject(pattern: &Node) -> Subject {
    let is_wide = |set: &Set| set.negated || !set.is_narrow() || set.contains('\0');
    match pattern.needs_letters() || pattern.has(|n| matches!(n, Node::Set(set) if is_wide(set))) {
        true => Subject::Text,
        false => Subject::Bytes,
    }
}

/// Whether the pattern could reach past its line in a whole file.
pub fn names_newline(pattern: &Node) -> bool {
    pattern.has(|node| matches!(node, Node::Set(set) if set.single() == Some('\n')))
}

/// The variable of a compiled pattern, and the expression to give it in place of `value`.
fn compiled(
    function: &mut Function,
    node: &Node,
    (subject, unit): (Subject, Unit),
    value: String,
) -> (String, String) {
    let source = subject.pattern(node, unit);
    if source.contains("{SED_BLANK}") {
        function.helper(helpers::BLANK);
    }
    let pattern = function.pattern(&source);
    let value = match node.needs_letters() {
        true => format!("{}({pattern}, {value})", function.helper(helpers::SURE)),
        false => value,
    };
    (pattern, value)
}

/// An expression for `line` as this subject.
fn line(function: &mut Function, subject: Subject) -> String {
    match subject {
        Subject::Bytes => "line".to_owned(),
        Subject::Text => format!("{}(line)", function.helper(helpers::DECODE)),
    }
}

/// The test of whether `line` holds a match.
pub fn search(function: &mut Function, node: &Node) -> String {
    if let Some(text) = node.literal() {
        return format!("{} in line", python::encoded(&text));
    }
    let subject = subject(node);
    let line = line(function, subject);
    let (pattern, line) = compiled(function, node, (subject, Unit::Record), line);
    format!("{pattern}.search({line})")
}

/// Whether a line can hold only one match that counts.
pub fn matches_once(pattern: &Node) -> bool {
    pattern.is_tied_to(Edge::Start) || pattern.is_tied_to(Edge::End)
}

/// Whether Python would replace an empty match right after another, which `sed` skips.
pub fn has_empty_matches(substitution: &Substitution) -> bool {
    let pattern = &substitution.pattern;
    let goes_on = substitution.global && !matches_once(pattern);
    let shows = goes_on && !substitution.replacement.pieces.is_empty();
    pattern.may_be_empty() && (shows || substitution.first > 1)
}

/// Substitutes in `line`, or in `data` for a whole file, and opens the block for when that did something.
pub fn substitute(function: &mut Function, substitution: &Substitution, unit: Unit) {
    let target = if unit == Unit::File { "data" } else { "line" };
    let subject = match substitution.replacement.text().is_ascii() {
        true => subject(&substitution.pattern),
        false => Subject::Text,
    };
    if function.replace_text(substitution, target, python::encoded) {
        return function.matched(&substitution.source);
    }
    if subject == Subject::Bytes {
        let call = call(function, substitution, (subject, unit), target.to_owned());
        function.line(format!("{target}, count = {call}"));
        function.open("if count:");
    } else if unit == Unit::Record {
        let line = line(function, subject);
        let call = call(function, substitution, (subject, unit), line);
        function.line(format!("text, count = {call}"));
        function.open("if count:");
        let encode = function.helper(helpers::ENCODE);
        function.line(format!("line = {encode}(text)"));
    } else {
        let [.., blocks] =
            [helpers::DECODE, helpers::ENCODE, helpers::BLOCKS].map(|it| function.helper(it));
        let call = call(function, substitution, (subject, unit), "text".to_owned());
        let needed = python::encoded(&substitution.pattern.required());
        function.line(format!(
            "data, count = {blocks}(data, {needed}, lambda text: {call})"
        ));
        function.open("if count:");
    }
    function.matched(&substitution.source);
}

/// An expression for `value` after the substitution, and for whether that did something.
fn call(
    function: &mut Function,
    substitution: &Substitution,
    (subject, unit): (Subject, Unit),
    value: String,
) -> String {
    let Substitution { first, global, .. } = *substitution;
    let replacement = &substitution.replacement;
    if replacement.changes_case() && subject == Subject::Text {
        function.helper(helpers::CASE);
    }
    let (pattern, text) = compiled(function, &substitution.pattern, (subject, unit), value);
    if unit == Unit::Record && (first > 1 || has_empty_matches(substitution)) {
        let (helper, new) = (
            function.helper(helpers::COUNTED),
            replacement.function(subject),
        );
        let last = if global {
            "sys.maxsize"
        } else {
            &first.to_string()
        };
        return format!("{helper}({pattern}, {new}, {text}, {first}, {last})");
    }
    let once = unit == Unit::Record && (!global || matches_once(&substitution.pattern));
    let count = if once { ", count=1" } else { "" };
    format!(
        "{pattern}.subn({}, {text}{count})",
        replacement.argument(subject)
    )
}
