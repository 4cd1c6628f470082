//! The head of `cycle`'s loop. It visits only the lines that the script can touch, where that is plain
//! from line numbers or from text that a line must hold. The rest is copied in large pieces.

use super::address::Point;
use super::script::{Action, Command, Script};
use super::{Options, helpers, matching};
use crate::shell::regex::{Node, Subject, Unit};
use crate::shell::stream::Function;

/// Opens a loop that sets `line` and `end`, and `number` if the script may need it.
/// Before it, `out` is a list for the output, and `tail` is what follows the last line visited.
pub fn open(function: &mut Function, script: &Script, options: Options, newline: &str) {
    let mut text = "data";
    if function.subject == Subject::Text {
        let decoded = matching::decoded(function, text);
        function.line(format!("text = {decoded}"));
        text = "text";
    }
    let may_skip = !options.quiet && !options.zero && !script.has("nNDqQ");
    if let Some(wanted) = wanted_texts(script).filter(|_| may_skip) {
        let newline_if_any = Node::choice(vec![vec![Node::char('\n')], vec![]]);
        let rest = Node::Sequence(vec![wanted, Node::RestOfLine]);
        let parts = [(1, rest), (2, newline_if_any)].map(|(n, part)| Node::Group(n, part.into()));
        let pattern = function.pattern(&Node::Sequence(parts.into()), Unit::Record);
        function.line(format!("*parts, tail = {pattern}.split({text})"));
        function.line("out = []");
        function.open("for skipped, rest, end in itertools.batched(parts, 3):");
        function.line(format!(
            "skipped, newline, start = skipped.rpartition({newline})"
        ));
        function.line("out += skipped, newline");
        function.line("line, end = start + rest, end or None");
        return;
    }
    let window = window(script).filter(|_| may_skip);
    let window = window.unwrap_or_else(|| "1, last".to_owned());
    let rows = function.helper(helpers::ROWS);
    function.line(format!(
        "last = {text}.count({newline}) + ({text}[-1:] not in {newline})"
    ));
    function.line(format!(
        "out, rows, tail = {rows}({text}, {newline}, {window})"
    ));
    if script.has("D") {
        function.line("number, again = 0, False");
        function.open("for _ in range(last):");
        function.open("if not again and number == last:");
        function.line("break");
        function.close();
        function.line("number, line, end = (number, line, end) if again else next(rows)");
        function.line("again = False");
    } else {
        function.open("for number, line, end in rows:");
    }
}

/// A pattern for some texts, without one of which a line stays as it is.
fn wanted_texts(script: &Script) -> Option<Node> {
    let mut selectors = script.all().filter_map(|command| command.selector.as_ref());
    let counts_lines = selectors.any(|s| s.last.is_some() || !matches!(s.first, Point::Match(..)));
    if counts_lines || script.has("=:") || script.commands.is_empty() {
        return None;
    }
    let wanted = |command: &Command| {
        let text = match (&command.selector, &command.action) {
            (Some(selector), _) => match &selector.first {
                Point::Match(_, pattern) if !selector.negated => pattern.required(),
                _ => return None,
            },
            (None, Action::Substitute(substitution, _)) => substitution.pattern.required(),
            (None, _) => return None,
        };
        (!text.is_empty() && !text.contains('\n')).then(|| text.chars().map(Node::char).collect())
    };
    let texts = script.commands.iter().map(wanted).collect::<Option<_>>()?;
    Some(Node::choice(texts))
}

/// The numbers of the first and the last line that a command is for, as two expressions.
fn window(script: &Script) -> Option<String> {
    let (mut numbers, mut has_end) = (Vec::new(), false);
    for command in &script.commands {
        let selector = command
            .selector
            .as_ref()
            .filter(|selector| !selector.negated)?;
        for point in selector.points() {
            match point {
                Point::Line(number) => numbers.push(*number),
                Point::End => has_end = true,
                _ => return None,
            }
        }
    }
    // A range that ends at line 0 is its first line.
    let first = numbers.iter().filter(|&&number| number > 0).min();
    Some(match (first, has_end) {
        (None, _) => "last, last".to_owned(),
        (Some(first), true) => format!("min({first}, last), last"),
        (Some(first), false) => format!("{first}, {}", numbers.iter().max()?),
    })
}
