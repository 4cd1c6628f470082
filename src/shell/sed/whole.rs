//! A script of plain substitutions, each made in the whole file at once. That is many times quicker
//! than a loop over the lines, and the same as long as no pattern sees past its line.

use super::script::{Action, Script};
use super::{Options, matching};
use crate::shell::regex::{Edge, Node, Subject, Substitution, Unit};
use crate::shell::stream::Function;

/// The script's substitutions, if it is of this kind.
pub fn substitutions(script: &Script, options: Options) -> Option<Vec<&Substitution>> {
    let all = script.commands.iter().map(|command| match &command.action {
        Action::Substitute(s, false) if command.selector.is_none() && fits(s) => Some(s),
        _ => None,
    });
    let all: Vec<_> = all.collect::<Option<_>>()?;
    // A later pattern would take the two halves of a line for two lines.
    let splits_lines = |s: &&Substitution| s.replacement.text().contains('\n');
    let is_same = !options.quiet && !options.zero && !all.split_last()?.1.iter().any(splits_lines);
    is_same.then_some(all)
}

fn fits(substitution: &Substitution) -> bool {
    let pattern = &substitution.pattern;
    let is_newline = |node: &Node| match node {
        Node::Set(set) => !set.negated && set.chars.iter().eq(&['\n']),
        _ => false,
    };
    // Python would find an empty match right after another one.
    let is_harmless = pattern.width().1 == 0 || substitution.replacement.pieces.is_empty();
    let has_no_extra_match = !pattern.may_be_empty()
        || pattern.is_tied_to(Edge::Start)
        || (pattern.is_tied_to(Edge::End) && is_harmless);
    // `&` would hold the rest of the line too.
    let is_spoilt = takes_rest(substitution) && substitution.replacement.groups().any(|n| n == 0);
    substitution.first == 1 && has_no_extra_match && !is_spoilt && !pattern.has(is_newline)
}

pub fn write(function: &mut Function, substitutions: &[&Substitution]) {
    let newline = function.subject.literal("\n");
    let may_be_empty = substitutions.iter().any(|s| s.pattern.may_be_empty());
    let mut target = "data";
    if may_be_empty {
        function.open("if not data:");
        function.line("return data");
        function.close();
    }
    if function.subject == Subject::Text {
        skip_unless_present(function, substitutions);
        let text = matching::decoded(function, "data");
        function.line(format!("text = {text}"));
        target = "text";
    }
    if may_be_empty {
        // No line starts after the last newline.
        let empty = function.subject.literal("");
        function.line(format!(
            "end = {newline} if {target}.endswith({newline}) else {empty}"
        ));
        function.line(format!("{target} = {target}.removesuffix(end)"));
    }
    for substitution in substitutions {
        matching::substitute(function, &for_all_lines(substitution), Unit::File, target);
        function.close();
    }
    let end = if may_be_empty { " + end" } else { "" };
    let result = matching::encoded(function, &format!("{target}{end}"));
    function.line(format!("return {result}"));
}

/// Most files hold no match, and need not be decoded.
fn skip_unless_present(function: &mut Function, substitutions: &[&Substitution]) {
    let required: Vec<_> = substitutions.iter().map(|s| s.pattern.required()).collect();
    if required
        .iter()
        .all(|text| !text.is_empty() && text.is_ascii())
    {
        let lacks = |text: &String| format!("{} not in data", Subject::Bytes.literal(text));
        let tests: Vec<_> = required.iter().map(lacks).collect();
        function.open(format!("if {}:", tests.join(" and ")));
        function.line("return data");
        function.close();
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
