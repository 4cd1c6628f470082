//! POSIX patterns, basic and extended, with GNU's additions.

use super::escapes::{self, Place};
use super::quirks;
use super::reader::malformed;
use crate::shell::Refusal;
use crate::shell::regex::{Count, Edge, MAX_DEPTH, Node, Set};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Flags {
    pub extended: bool,
    pub ignore_case: bool,
    pub multiline: bool,
    /// Whether `[[:<:]]` and `[[:>:]]` are the edges of a word.
    pub bsd: bool,
}

pub fn parse(source: &str, flags: Flags) -> Result<Node, Refusal> {
    let source = escapes::resolve(source, Place::Pattern)?;
    let mut parser = Parser {
        rest: &source,
        flags,
        groups: 0,
        closed: Vec::new(),
    };
    let node = parser.choice(0)?;
    if !parser.rest.is_empty() {
        return Err(malformed("an unmatched `)`"));
    }
    quirks::check(&node)?;
    Ok(node)
}

struct Parser<'a> {
    rest: &'a str,
    flags: Flags,
    groups: usize,
    closed: Vec<usize>,
}

impl Parser<'_> {
    fn take(&mut self) -> Result<char, Refusal> {
        let c = self.rest.chars().next();
        let c = c.ok_or_else(|| malformed("an unfinished pattern"))?;
        self.rest = &self.rest[c.len_utf8()..];
        Ok(c)
    }

    fn eat(&mut self, text: &str) -> bool {
        let rest = self.rest.strip_prefix(text);
        rest.inspect(|rest| self.rest = rest).is_some()
    }

    /// How an operator is spelt. In a basic pattern most need a backslash.
    fn spelling(&self, operator: char) -> String {
        match self.flags.extended || operator == '*' {
            true => operator.to_string(),
            false => format!(r"\{operator}"),
        }
    }

    fn sees(&self, operators: &str) -> bool {
        (operators.chars()).any(|operator| self.rest.starts_with(&self.spelling(operator)))
    }

    fn operator(&mut self, operator: char) -> bool {
        self.eat(&self.spelling(operator))
    }

    fn at_end_of_branch(&self) -> bool {
        self.rest.is_empty() || self.sees("|)")
    }

    fn choice(&mut self, depth: usize) -> Result<Node, Refusal> {
        let mut branches = Vec::new();
        while branches.is_empty() || self.operator('|') {
            let mut items = Vec::new();
            while !self.at_end_of_branch() {
                let atom = self.atom(items.is_empty(), depth)?;
                items.push(self.repeats(atom)?);
            }
            if items.is_empty() {
                return Err(Refusal::of("an empty group or alternative"));
            }
            branches.push(items);
        }
        Ok(Node::choice(branches))
    }

    fn repeats(&mut self, atom: Node) -> Result<Node, Refusal> {
        // After `^`, a basic pattern's `*` is itself.
        if matches!(atom, Node::Edge(Edge::Start | Edge::LineStart)) {
            return Ok(atom);
        }
        let mut count = if self.operator('{') {
            let inside = self.rest.split_once(&self.spelling('}'));
            let (inside, rest) = inside.ok_or_else(|| malformed("an unmatched `{`"))?;
            self.rest = rest;
            let zero = if inside.starts_with(',') { "0" } else { "" };
            Count::parse(&format!("{zero}{inside}")).ok_or_else(|| malformed("a bad count"))?
        } else if let Some(sign) = "*+?".chars().find(|&sign| self.operator(sign)) {
            Count::of(sign)
        } else {
            return Ok(atom);
        };
        // `.*?` is not lazy here. It is `(.*)?`.
        if count.min <= 1 && matches!(atom, Node::Set(_)) && self.operator('?') {
            count.min = 0;
        }
        match self.sees("*+?{") {
            true => Err(Refusal::of("a repeat of a repeat")),
            false => atom.repeated(count),
        }
    }

    fn atom(&mut self, is_first: bool, depth: usize) -> Result<Node, Refusal> {
        let Flags {
            extended,
            multiline,
            ..
        } = self.flags;
        if self.sees(if extended { "*+?{" } else { "+?{" }) {
            return Err(malformed("a repeat of nothing"));
        }
        if self.operator('(') {
            return self.group(depth + 1);
        }
        let edge = |line, text| Ok(Node::Edge(if multiline { line } else { text }));
        match self.take()? {
            '^' if extended || is_first => edge(Edge::LineStart, Edge::Start),
            '$' if extended || self.at_end_of_branch() => edge(Edge::LineEnd, Edge::End),
            '.' => self.set(Set::default().negated_if(true)),
            '[' if self.flags.bsd && self.eat("[:<:]]") => Ok(Node::Edge(Edge::WordStart)),
            '[' if self.flags.bsd && self.eat("[:>:]]") => Ok(Node::Edge(Edge::WordEnd)),
            '[' => self.brackets(),
            '\\' => self.escape(),
            c => self.set(Set::of([c])),
        }
    }

    fn group(&mut self, depth: usize) -> Result<Node, Refusal> {
        if depth > MAX_DEPTH {
            return Err(Refusal::of("a pattern that is nested too deeply"));
        }
        self.groups += 1;
        let number = self.groups;
        let body = self.choice(depth)?;
        if !self.operator(')') {
            return Err(malformed("an unmatched `(`"));
        }
        self.closed.push(number);
        Ok(Node::Group(number, Box::new(body)))
    }

    fn escape(&mut self) -> Result<Node, Refusal> {
        let letter = self.take()?;
        let class = |name| {
            let set = Set::unicode(name).unwrap_or_default();
            Node::Set(set.negated_if(letter.is_uppercase()))
        };
        Ok(match letter {
            'w' | 'W' => class("word"),
            's' | 'S' => class("space"),
            'b' => Node::Edge(Edge::Word),
            '<' => Node::Edge(Edge::WordStart),
            '>' => Node::Edge(Edge::WordEnd),
            '1'..='9' if !self.flags.ignore_case => {
                let group = letter as usize - 48;
                if !self.closed.contains(&group) {
                    return Err(malformed("a back-reference to no group"));
                }
                Node::Backreference(group)
            }
            // Those two are anchors, but mostly written by mistake.
            '`' | '\'' => return Err(escapes::unknown(letter)),
            c if c.is_ascii_punctuation() || c == ' ' => Node::char(c),
            _ => return Err(escapes::unknown(letter)),
        })
    }

    fn brackets(&mut self) -> Result<Node, Refusal> {
        let unusual = || Refusal::of("an unusual bracket expression");
        let mut set = Set::default().negated_if(self.eat("^"));
        // GNU rejects `[:space:]`, which lacks its outer brackets.
        let inside = self.rest.split(']').next().unwrap_or_default();
        if inside.len() > 2 && inside.starts_with(':') && inside.ends_with(':') {
            return Err(unusual());
        }
        while set.chars.is_empty() || !self.eat("]") {
            if self.eat("[:") {
                let (name, rest) = self.rest.split_once(":]").ok_or_else(unusual)?;
                let class = Set::unicode(name)
                    .filter(|_| name != "word")
                    .ok_or_else(|| {
                        Refusal::new(
                            "a class of characters",
                            format!("`[:{name}:]` is not taken"),
                        )
                    })?;
                set.chars.extend(class.chars);
                set.letters |= class.letters;
                self.rest = rest;
                continue;
            }
            let low = self.take()?;
            let is_inner_dash = low == '-' && !set.chars.is_empty() && !self.rest.starts_with(']');
            if is_inner_dash || (low == '[' && self.rest.starts_with(['.', '='])) {
                return Err(unusual());
            }
            if self.rest.starts_with("-]") || !self.eat("-") {
                set.chars.insert(low);
                continue;
            }
            let high = self.take()?;
            let is_within = |first, last| first <= low && low <= high && high <= last;
            let is_usual = is_within('a', 'z') || is_within('A', 'Z') || is_within('0', '9');
            if !is_usual && (self.flags.ignore_case || !is_within('\u{1}', '\x7f') || high == '[') {
                return Err(unusual());
            }
            set.chars.extend(low..=high);
        }
        self.set(set)
    }

    /// Applies the flags.
    fn set(&self, mut set: Set) -> Result<Node, Refusal> {
        if self.flags.multiline && set.negated {
            set.chars.insert('\n');
        }
        if self.flags.ignore_case {
            let has_case = |c: &char| !c.is_ascii() && !c.to_lowercase().eq(c.to_uppercase());
            if set.chars.iter().any(has_case) {
                return Err(Refusal::of("ignoring case past ASCII"));
            }
            set.add_cases();
            // Characters are compared in upper case, which these two have in ASCII.
            for (upper, wide) in [('I', '\u{131}'), ('S', '\u{17f}')] {
                if set.chars.contains(&upper) {
                    set.chars.insert(wide);
                }
            }
        }
        Ok(Node::Set(set))
    }
}
