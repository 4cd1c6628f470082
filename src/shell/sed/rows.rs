//! The head of `cycle`'s loop. It visits only the lines that the script can touch, where that is plain
//! from their numbers or their text. The rest is copied in large pieces.
//!
//! For `/a/,/b/d;5p` those are line 5, the lines that hold `a`, and each next line while the range goes on.

use super::address::Point;
use super::script::{Action, Script};
use super::{Options, helpers, matching};
use crate::shell::regex::{Node, Set, Subject, Unit};
use crate::shell::stream::Function;

/// The lines that a script can touch.
#[derive(Default)]
struct Wanted {
    /// Patterns for bytes.
    patterns: Vec<Node>,
    numbers: Vec<String>,
    /// Tests of whether a range needs the next line.
    ranges: Vec<String>,
}

/// Opens a loop that sets `line`, `ended` for whether that had its newline, and `number` if the script may need it.
/// `out` is the output so far, and `at` is where the unread part of `data` starts.
pub fn open(function: &mut Function, script: &Script, options: Options) {
    let newline = options.newline();
    let wanted = wanted(script).filter(|_| !options.zero && !script.has("D"));
    let mut selectors = script.all().filter_map(|command| command.selector.as_ref());
    let counts = selectors.any(|s| s.last.is_some() || !matches!(s.first, Point::Match(..)))
        || script.has("=:nN")
        || wanted.is_none();
    function.line(r#"out, out_ended, at, size = b"", True, 0, len(data)"#);
    if counts {
        function.line(format!(
            "number, last = 0, data.count({newline}) + (data[-1:] not in {newline})"
        ));
    }
    match &wanted {
        Some(wanted) => {
            skip(function, wanted, script.has("nN"));
            if !options.quiet {
                copy(function, "start");
            }
            if counts {
                function.line(r#"number += data.count(b"\n", at, start) + 1"#);
            }
            read(function, options, "line");
        }
        None if script.has("D") => {
            function.line("again = False");
            function.open("for _ in range(last):");
            function.open("if not again:");
            function.line_if("number == last", "break");
            next(function, options, "line");
            function.close();
            function.line("again = False");
        }
        None => {
            function.open("for _ in range(last):");
            if script.has("nN") {
                function.line_if("number == last", "break");
            }
            next(function, options, "line");
        }
    }
}

/// Outputs the unread data before `stop`. In pieces, since a large one would need fresh memory.
pub fn copy(function: &mut Function, stop: &str) {
    function.open(format!("for n in range(at, {stop}, 65536):"));
    function.line(format!("out += data[n:min(n + 65536, {stop})]"));
    function.close();
}

/// Reads the next line into a variable.
pub fn next(function: &mut Function, options: Options, variable: &str) {
    function.line("start, number = at, number + 1");
    read(function, options, variable);
}

fn read(function: &mut Function, options: Options, variable: &str) {
    let newline = options.newline();
    function.line(format!("at = data.find({newline}, start) + 1 or size + 1"));
    function.line(format!(
        "{variable}, ended = data[start:at - 1], at <= size"
    ));
}

/// Opens a loop that sets `start` to where the next wanted line is.
fn skip(function: &mut Function, wanted: &Wanted, reads_ahead: bool) {
    let mut lists = Vec::new();
    for pattern in &wanted.patterns {
        // So a long line is found only once.
        let pattern = Node::Sequence(vec![pattern.clone(), Node::RestOfLine]);
        let pattern = Subject::Bytes.pattern(&pattern, Unit::File);
        lists.push(format!(
            "{}(data, {pattern})",
            function.helper(helpers::HOLDING)
        ));
    }
    if !wanted.numbers.is_empty() {
        let offset = function.helper(helpers::OFFSET);
        lists.push(match &wanted.numbers[..] {
            [only] => format!("[{offset}(data, {only})]"),
            all => format!("[{offset}(data, n) for n in sorted([{}])]", all.join(", ")),
        });
    }
    let starts = match &lists[..] {
        [only] => only.clone(),
        all => format!("sorted({})", all.join(" + ")),
    };
    if wanted.ranges.is_empty() {
        function.open(format!("for start in {starts}:"));
        if reads_ahead || !wanted.numbers.is_empty() || lists.len() > 1 {
            function.line_if("not at <= start < size", "continue");
        }
    } else {
        function.line(format!("wanted = iter({starts})"));
        function.open("for _ in range(last):");
        function.line(format!(
            "start = at if {} else next((n for n in wanted if n >= at), size)",
            wanted.ranges.join(" or ")
        ));
        function.line_if("start >= size", "break");
    }
}

fn wanted(script: &Script) -> Option<Wanted> {
    let mut wanted = Wanted::default();
    for command in &script.commands {
        let selector = match (&command.selector, &command.action) {
            (Some(selector), _) if !selector.negated => selector,
            (None, Action::Substitute(substitution, _)) => {
                wanted.patterns.push(sign_of(&substitution.pattern)?);
                continue;
            }
            _ => return None,
        };
        match &selector.first {
            Point::Match(_, pattern) => wanted.patterns.push(sign_of(pattern)?),
            Point::Line(number) => wanted.numbers.push(number.to_string()),
            Point::End => wanted.numbers.push("last".to_owned()),
            _ => return None,
        }
        wanted.ranges.extend(selector.goes_on());
    }
    (!script.commands.is_empty()).then_some(wanted)
}

/// A pattern for bytes that each line holds which `pattern` matches.
fn sign_of(pattern: &Node) -> Option<Node> {
    let bytes = pattern.required().into_bytes().into_iter();
    match Vec::from_iter(bytes.map(|byte| Node::char(byte.into()))) {
        _ if matching::names_newline(pattern) => None,
        text if text.is_empty() => loosened(pattern),
        text => Some(Node::Sequence(text)),
    }
}

/// The pattern for bytes, in which a run such as `\s*` also takes all past ASCII.
fn loosened(node: &Node) -> Option<Node> {
    match (node, node.children()) {
        (Node::Sequence(nodes), _) => nodes
            .iter()
            .map(loosened)
            .collect::<Option<_>>()
            .map(Node::Sequence),
        _ if matching::subject(node) == Subject::Bytes => Some(node.clone()),
        (Node::Repeat(count, _), [Node::Set(set)]) if count.max.is_none() => {
            let bytes = ('\0'..='\u{ff}').filter(|&c| !c.is_ascii() || set.contains(c));
            Some(Node::Repeat(*count, Box::new(Node::Set(Set::of(bytes)))))
        }
        _ => None,
    }
}
