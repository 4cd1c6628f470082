//! A script of plain substitutions, each made in the whole file at once. That is many times quicker
//! than a loop over the lines, and the same as long as no pattern sees past its line.

use super::address::{Point, Selector};
use super::script::{Action, Script};
use super::{Options, helpers, matching};
use crate::shell::regex::{Edge, Node, Substitution, Unit};
use crate::shell::stream::Function;

/// Writes the script if it is of this kind, and returns whether it is.
pub fn write(function: &mut Function, script: &Script, options: Options) -> bool {
    let mut first_line = None;
    let mut substitutions = Vec::new();
    for command in &script.commands {
        match &command.action {
            Action::Substitute(s, false) if fits(s) => substitutions.push(s),
            _ => return false,
        }
        match &command.selector {
            None => {}
            Some(
                selector @ Selector {
                    first: Point::Line(line),
                    last: Some(Point::End),
                    negated: false,
                    ..
                },
            ) if script.commands.len() == 1 => first_line = Some((line, selector)),
            Some(_) => return false,
        }
    }
    // A later pattern would take the two halves of a line for two lines.
    let splits_lines = |s: &&Substitution| s.replacement.text().contains('\n');
    if options.quiet || options.zero || substitutions.iter().rev().skip(1).any(splits_lines) {
        return false;
    }
    if let Some((line, selector)) = first_line {
        let offset = function.helper(helpers::OFFSET);
        function.line(format!("start = {offset}(data, {line})"));
        function.line_if("start == len(data)", "return data");
        selector.matched(function);
        function.line("head, data = data[:start], data[start:]");
    }
    substitute(function, &substitutions);
    function.line(match first_line {
        Some(_) => "return head + data",
        None => "return data",
    });
    true
}

fn fits(substitution: &Substitution) -> bool {
    let pattern = &substitution.pattern;
    // Python would find an empty match right after another one.
    let is_harmless = pattern.width().1 == 0 || substitution.replacement.pieces.is_empty();
    let has_no_extra_match = !pattern.may_be_empty()
        || pattern.is_tied_to(Edge::Start)
        || (pattern.is_tied_to(Edge::End) && is_harmless);
    // `&` would hold the rest of the line too.
    let is_spoilt = takes_rest(substitution) && substitution.replacement.groups().any(|n| n == 0);
    substitution.first == 1 && has_no_extra_match && !is_spoilt && !matching::names_newline(pattern)
}

fn substitute(function: &mut Function, substitutions: &[&Substitution]) {
    let may_be_empty = substitutions.iter().any(|s| s.pattern.may_be_empty());
    if may_be_empty {
        // No line starts after the last newline.
        function.line_if("not data", "return data");
        function.line(r#"end = b"\n" if data.endswith(b"\n") else b"""#);
        function.line("data = data.removesuffix(end)");
    }
    for substitution in substitutions {
        matching::substitute(function, &for_all_lines(substitution), Unit::File);
        function.close();
    }
    if may_be_empty {
        function.line("data += end");
    }
}

/// Without `g`, a match takes the rest of its line with it, and puts that back.
fn takes_rest(substitution: &Substitution) -> bool {
    !substitution.global && !matching::matches_once(&substitution.pattern)
}

fn for_all_lines(substitution: &Substitution) -> Substitution {
    let mut all = substitution.clone();
    if takes_rest(substitution) {
        let number = all.pattern.groups() + 1;
        let rest = Node::Group(number, Box::new(Node::RestOfLine));
        all.pattern = Node::Sequence(vec![all.pattern, rest]);
        all.replacement.keep(number);
    }
    all.global = true;
    all
}
