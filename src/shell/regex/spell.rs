//! [`Subject`] and [`Unit`]: a tree, or plain text, in Python's spelling.

use std::collections::BTreeSet;

use super::{Count, Edge, Node, Set};
use crate::shell::python;

/// What the translation works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// `bytes`. Each character of the script stands for one byte.
    Bytes,
    /// The `str` that `sed_decode` makes.
    Text,
}

/// What a pattern is given at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// What `sed` or `perl` would give it.
    Record,
    /// A whole file, of which it must see each line by itself.
    File,
}

impl Subject {
    /// A literal for this text.
    pub fn literal(self, text: &str) -> String {
        match self {
            Self::Text => python::string(text),
            Self::Bytes => python::bytes(&text.chars().map(|c| c as u8).collect::<Vec<_>>()),
        }
    }

    /// A literal for text with many backslashes, of which none is its last character but in a pair.
    pub(super) fn raw(self, text: &str) -> String {
        let is_plain = |c: char| c == '\\' || c == '\'' || self.shows(c);
        let quote = if text.contains('"') { '\'' } else { '"' };
        if !text.contains('\\') || text.contains(quote) || !text.chars().all(is_plain) {
            return self.literal(text);
        }
        let kind = if self == Self::Bytes { "b" } else { "" };
        format!("r{kind}{quote}{text}{quote}")
    }

    fn shows(self, c: char) -> bool {
        c.is_ascii_graphic() || ((self == Self::Text || c == ' ') && c.escape_debug().len() == 1)
    }

    /// An expression for the source of a pattern.
    pub fn pattern(self, node: &Node, unit: Unit) -> String {
        let speller = Speller {
            subject: self,
            unit,
        };
        let source = speller.node(node);
        if !source.contains(NAME_START) {
            return self.raw(&source);
        }
        let source = source.replace('{', "{{").replace('}', "}}");
        let source = source.replace(NAME_START, "{").replace(NAME_END, "}");
        format!("f{}", self.raw(&source))
    }
}

// These two stand around the name of a constant. A pattern's own control characters are escaped.
const NAME_START: char = '\u{1}';
const NAME_END: char = '\u{2}';

fn constant(name: &str) -> String {
    format!("{NAME_START}{name}{NAME_END}")
}

struct Speller {
    subject: Subject,
    unit: Unit,
}

impl Speller {
    fn node(&self, node: &Node) -> String {
        match node {
            Node::Set(set) => self.set(set),
            Node::Edge(edge) => self.edge(*edge).to_owned(),
            Node::Sequence(nodes) => (nodes.iter())
                .map(|node| self.enclosed(node, matches!(node, Node::Choice(_))))
                .collect(),
            Node::Choice(nodes) => {
                let branches: Vec<_> = nodes.iter().map(|node| self.node(node)).collect();
                branches.join("|")
            }
            Node::Group(_, body) => format!("({})", self.node(body)),
            Node::Look(opener, body) => format!("{opener}{})", self.node(body)),
            Node::Backreference(group) => format!(r"(?:\{group})"),
            Node::RestOfLine => ".*".to_owned(),
            Node::Repeat(count, body) => {
                let is_atom = matches!(**body, Node::Set(_) | Node::Group(..));
                self.enclosed(body, !is_atom) + &quantifier(*count)
            }
        }
    }

    fn enclosed(&self, node: &Node, is_needed: bool) -> String {
        match is_needed {
            true => format!("(?:{})", self.node(node)),
            false => self.node(node),
        }
    }

    fn edge(&self, edge: Edge) -> &'static str {
        match (edge, self.unit) {
            (Edge::Start, Unit::Record) => "^",
            (Edge::End, Unit::Record) => r"\Z",
            (Edge::Start | Edge::LineStart, _) => "(?m:^)",
            (Edge::End | Edge::LineEnd, _) => "(?m:$)",
            (Edge::Word, _) => r"\b",
            (Edge::NotWord, _) => r"(?!\b)",
            (Edge::WordStart, _) => r"\b(?=\w)",
            (Edge::WordEnd, _) => r"\b(?!\w)",
            (Edge::Perl(source), _) => source,
        }
    }

    fn set(&self, set: &Set) -> String {
        match set.single() {
            Some('{') => return "[{]".to_owned(),
            Some(c) => return self.char(c, r"\.[()*+?|^$"),
            None => {}
        }
        let mut chars = set.chars.clone();
        match (self.unit, set.negated) {
            (Unit::File, true) => drop(chars.insert('\n')),
            (Unit::File, false) => drop(chars.remove(&'\n')),
            (Unit::Record, _) => {}
        }
        if set.letters {
            return self.with_letters(&chars, set.negated);
        }
        match (self.subject, set.negated, self.members(chars).as_str()) {
            (Subject::Text, true, members) => format!("[^{}{members}]", constant("SED_RAW")),
            (Subject::Bytes, true, "") => "(?s:.)".to_owned(),
            (Subject::Bytes, true, r"\n") => ".".to_owned(),
            (Subject::Bytes, true, members) => format!("[^{members}]"),
            (_, false, class @ (r"\w" | r"\s")) => class.to_owned(),
            (_, false, members) => format!("[{members}]"),
        }
    }

    /// Python has the letters past ASCII only as a part of `\w`, so this is `\w` with some more and some less.
    fn with_letters(&self, chars: &BTreeSet<char>, negated: bool) -> String {
        let word = Set::ascii("word").unwrap_or_default().chars;
        let (more, less) = (self.members(chars - &word), self.members(&word - chars));
        let (opposite, without, with) = match negated {
            false => (r"\W", less, more),
            true => (r"\w", more, less),
        };
        let class = format!("[^{opposite}{}{without}]", constant("SED_RAW"));
        match with.is_empty() {
            true => class,
            false => format!("(?:{class}|[{with}])"),
        }
    }

    /// What stands between the brackets of a class.
    fn members(&self, mut chars: BTreeSet<char>) -> String {
        let classes = match self.subject {
            Subject::Bytes => vec![
                (Set::ascii("word"), r"\w".to_owned()),
                (Set::ascii("space"), r"\s".to_owned()),
            ],
            Subject::Text => vec![(Set::unicode("blank"), constant("SED_BLANK"))],
        };
        let mut members = String::new();
        for (class, name) in classes {
            if let Some(class) = class.filter(|class| class.chars.is_subset(&chars)) {
                chars = &chars - &class.chars;
                members += &name;
            }
        }
        let chars: Vec<_> = chars.into_iter().collect();
        for run in chars.chunk_by(|&a, &b| a as u32 + 1 == b as u32) {
            let spell = |c: &char| self.char(*c, r"\[]^-");
            match run {
                [first, _, .., last] => members += &format!("{}-{}", spell(first), spell(last)),
                _ => members.extend(run.iter().map(spell)),
            }
        }
        members
    }

    fn char(&self, c: char, special: &str) -> String {
        match c {
            '\n' => r"\n".to_owned(),
            '\r' => r"\r".to_owned(),
            '\t' => r"\t".to_owned(),
            _ if special.contains(c) => format!(r"\{c}"),
            _ if self.subject.shows(c) => c.to_string(),
            '\0'..='\u{ff}' => format!(r"\x{:02x}", c as u32),
            '\u{100}'..='\u{ffff}' => format!(r"\u{:04x}", c as u32),
            _ => format!(r"\U{:08x}", c as u32),
        }
    }
}

fn quantifier(count: Count) -> String {
    let sign = match (count.min, count.max) {
        (0, None) => "*".to_owned(),
        (1, None) => "+".to_owned(),
        (0, Some(1)) => "?".to_owned(),
        (min, None) => format!("{{{min},}}"),
        (min, Some(max)) if min == max => format!("{{{min}}}"),
        (min, Some(max)) => format!("{{{min},{max}}}"),
    };
    sign + if count.lazy { "?" } else { "" }
}
