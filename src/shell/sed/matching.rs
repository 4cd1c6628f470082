//! The Python that tries a pattern, for `cycle` and for `whole`.

use super::helpers;
use crate::shell::regex::{Edge, Node, Subject, Substitution, Unit};
use crate::shell::stream::Function;

/// An expression for the bytes in a variable, as the script's patterns see them.
pub fn decoded(function: &mut Function, variable: &str) -> String {
    match function.subject {
        Subject::Bytes => variable.to_owned(),
        Subject::Text => format!("{}({variable})", function.helper(helpers::DECODE)),
    }
}

/// The reverse of [`decoded`].
pub fn encoded(function: &mut Function, value: &str) -> String {
    match function.subject {
        Subject::Bytes => value.to_owned(),
        Subject::Text => format!("{}({value})", function.helper(helpers::ENCODE)),
    }
}

/// The variable of a compiled pattern, and the expression to give it for the variable `target`.
fn compiled(function: &mut Function, node: &Node, unit: Unit, target: &str) -> (String, String) {
    let pattern = function.pattern(node, unit);
    if function.subject.pattern(node, unit).contains("{SED_BLANK}") {
        function.helper(helpers::BLANK);
    }
    let target = match node.needs_letters() {
        true => format!("{}({pattern}, {target})", function.helper(helpers::SURE)),
        false => target.to_owned(),
    };
    (pattern, target)
}

/// The test of whether `line` holds a match.
pub fn search(function: &mut Function, node: &Node) -> String {
    if let Some(text) = node.literal() {
        return format!("{} in line", function.subject.literal(&text));
    }
    let (pattern, line) = compiled(function, node, Unit::Record, "line");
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

/// Substitutes in the variable `target`, and opens the block for when that did something.
pub fn substitute(function: &mut Function, substitution: &Substitution, unit: Unit, target: &str) {
    if !function.replace_text(substitution, target) {
        let Substitution { first, global, .. } = *substitution;
        let (replacement, subject) = (&substitution.replacement, function.subject);
        if replacement.changes_case() && subject == Subject::Text {
            function.helper(helpers::CASE);
        }
        let (pattern, text) = compiled(function, &substitution.pattern, unit, target);
        let call = if unit == Unit::Record && (first > 1 || has_empty_matches(substitution)) {
            let (helper, new) = (
                function.helper(helpers::COUNTED),
                replacement.function(subject),
            );
            let last = if global {
                "sys.maxsize".to_owned()
            } else {
                first.to_string()
            };
            format!("{helper}({pattern}, {new}, {text}, {first}, {last})")
        } else {
            let once = unit == Unit::Record && (!global || matches_once(&substitution.pattern));
            let count = if once { ", count=1" } else { "" };
            format!(
                "{pattern}.subn({}, {text}{count})",
                replacement.argument(subject)
            )
        };
        function.line(format!("{target}, count = {call}"));
        function.open("if count:");
    }
    function.matched(&substitution.source);
}
