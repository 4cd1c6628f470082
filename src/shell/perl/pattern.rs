//! Perl's patterns, as far as Python has the same.

use super::script::{Cursor, code};
use crate::shell::Refusal;
use crate::shell::regex::{Count, Edge, MAX_DEPTH, Node, Set};

const LOOKS: [&str; 4] = ["(?=", "(?!", "(?<=", "(?<!"];

pub fn parse(source: &str, flags: &str) -> Result<Node, Refusal> {
    parse_keeping(source, flags).map(|(node, _)| node)
}

/// With whether it has `\K`. What comes before that is then group 1, and the other groups move up.
pub fn parse_keeping(source: &str, flags: &str) -> Result<(Node, bool), Refusal> {
    if source.is_empty() {
        return Err(Refusal::of("an empty pattern in perl"));
    }
    let mut flags = flags.to_owned();
    let mut cursor = Cursor(source);
    let inline = source
        .strip_prefix("(?")
        .and_then(|rest| rest.split_once(')'));
    if let Some((more, rest)) = inline.filter(|(more, _)| more.chars().all(|c| "ims".contains(c))) {
        flags += more;
        cursor.0 = rest;
    }
    let keeps = source.replace(r"\\", "..").contains(r"\K");
    let mut parser = Parser {
        source,
        cursor,
        flags: &flags,
        groups: usize::from(keeps),
        closed: Vec::new(),
        keeps,
        has_alternatives: false,
    };
    let mut node = parser.choice(0)?;
    if keeps {
        let has_mark = parser.cursor.eat(r"\K");
        let rest = parser.choice(0)?;
        if !has_mark || node.may_be_empty() || parser.has_alternatives {
            return Err(unusual());
        }
        node = Node::Sequence(vec![Node::Group(1, Box::new(node)), rest]);
    }
    if !parser.cursor.0.is_empty() || node.literal().is_some_and(|text| text.is_empty()) {
        return Err(unusual());
    }
    node.check_backreferences()?;
    Ok((node, keeps))
}

fn unusual() -> Refusal {
    Refusal::of("an unusual pattern in perl")
}

/// The class that a letter such as the `d` of `\d` names.
fn class(letter: char) -> Option<Set> {
    let set = match letter.to_ascii_lowercase() {
        'd' => Set::ascii("digit")?,
        'w' => Set::ascii("word")?,
        's' => Set::ascii("space")?,
        'h' => Set::of(['\t', ' ', '\u{a0}']),
        _ => return None,
    };
    Some(set.negated_if(letter.is_ascii_uppercase()))
}

struct Parser<'a> {
    source: &'a str,
    cursor: Cursor<'a>,
    flags: &'a str,
    groups: usize,
    closed: Vec<usize>,
    keeps: bool,
    /// Whether a `|` stands outside all groups.
    has_alternatives: bool,
}

impl Parser<'_> {
    fn choice(&mut self, depth: usize) -> Result<Node, Refusal> {
        let mut branches = Vec::new();
        while branches.is_empty() || self.cursor.eat("|") {
            let mut items = Vec::new();
            while !self.at_end_of_branch() && !self.cursor.0.starts_with(r"\K") {
                if self.cursor.eat(r"\Q") {
                    items.extend(self.quoted()?);
                }
                let atom = match self.cursor.eat(r"\E") {
                    true => items.pop().ok_or_else(unusual)?,
                    false if self.cursor.0.is_empty() => break,
                    false => self.atom(depth)?,
                };
                items.push(self.repeats(atom)?);
            }
            branches.push(items);
        }
        self.has_alternatives |= depth == 0 && branches.len() > 1;
        Ok(Node::choice(branches))
    }

    fn at_end_of_branch(&self) -> bool {
        self.cursor.0.is_empty() || self.cursor.0.starts_with(['|', ')'])
    }

    /// The text from `\Q` to `\E`, or to the end.
    fn quoted(&mut self) -> Result<Vec<Node>, Refusal> {
        let text = self.cursor.take_while(|c| !r"\$@".contains(c));
        if text.is_empty() || !(self.cursor.0.is_empty() || self.cursor.0.starts_with(r"\E")) {
            return Err(code());
        }
        Ok(text.chars().map(|c| self.set(Set::of([c]))).collect())
    }

    fn repeats(&mut self, atom: Node) -> Result<Node, Refusal> {
        let mut count = match self.cursor.0.chars().next() {
            Some('*' | '+' | '?') => Count::of(self.cursor.take()?),
            Some('{') if self.may_be_count() => {
                let (inside, rest) = self.cursor.0[1..].split_once('}').ok_or_else(unusual)?;
                self.cursor.0 = rest;
                Count::parse(inside).ok_or_else(unusual)?
            }
            _ => return Ok(atom),
        };
        count.lazy = self.cursor.eat("?");
        atom.repeated(count)
    }

    /// Whether the `{` that comes next is more than itself to some version of Perl.
    fn may_be_count(&self) -> bool {
        let inside = self.cursor.0[1..].trim_start_matches([' ', '\t']);
        inside.starts_with(|c: char| c.is_ascii_digit() || c == ',')
    }

    fn atom(&mut self, depth: usize) -> Result<Node, Refusal> {
        if self.cursor.0.starts_with('(') {
            return self.group(depth + 1);
        }
        // `\b{wb}` is another boundary, and a stray brace after what looks like such an escape is an error.
        let before = &self.source.as_bytes()[..self.source.len() - self.cursor.0.len()];
        let follows_escape = matches!(before, [.., b'\\', letter] if letter.is_ascii_alphabetic());
        if self.cursor.0.starts_with('{') && (follows_escape || self.may_be_count()) {
            return Err(unusual());
        }
        let multiline = self.flags.contains('m');
        Ok(match self.cursor.take()? {
            // To Perl, no line starts after the last newline.
            '^' if multiline => Node::Edge(Edge::Perl(r"(?m:^)(?!(?<=\n)\Z)")),
            '^' => Node::Edge(Edge::Start),
            '$' if !self.at_end_of_branch() => return Err(code()),
            '$' if multiline => Node::Edge(Edge::LineEnd),
            '$' => Node::Edge(Edge::Perl("$")),
            '@' if self.cursor.is_at_array() => return Err(code()),
            '.' if self.flags.contains('s') => Node::Set(Set::default().negated_if(true)),
            '.' => Node::Set(Set::of(['\n']).negated_if(true)),
            '[' => self.brackets()?,
            '\\' => self.escape()?,
            '*' | '+' | '?' => return Err(unusual()),
            c => self.set(Set::of([c])),
        })
    }

    fn group(&mut self, depth: usize) -> Result<Node, Refusal> {
        if depth > MAX_DEPTH {
            return Err(Refusal::of("a pattern that is nested too deeply"));
        }
        let look = LOOKS.into_iter().find(|opener| self.cursor.eat(opener));
        let captures = look.is_none() && !self.cursor.eat("(?:") && self.cursor.eat("(");
        self.groups += usize::from(captures);
        let number = self.groups;
        let body = self.choice(depth)?;
        let (min, max) = body.width();
        let is_unlike =
            |opener: &str| max == 0 || (opener.contains('<') && (min != max || max > 255));
        if !self.cursor.eat(")") || look.is_some_and(is_unlike) {
            return Err(unusual());
        }
        Ok(match look {
            Some(opener) => Node::Look(opener, Box::new(body)),
            None if captures => {
                self.closed.push(number);
                Node::Group(number, Box::new(body))
            }
            None => body,
        })
    }

    fn escape(&mut self) -> Result<Node, Refusal> {
        let letter = self.cursor.take()?;
        let is_long = self.cursor.0.starts_with(|c: char| c.is_ascii_digit());
        Ok(match letter {
            'b' => Node::Edge(Edge::Word),
            'B' => Node::Edge(Edge::NotWord),
            'A' => Node::Edge(Edge::Start),
            'z' => Node::Edge(Edge::End),
            'Z' => Node::Edge(Edge::Perl("$")),
            '1'..='9' if !is_long && !self.flags.contains('i') => {
                let group = Some(letter as usize - 48 + usize::from(self.keeps))
                    .filter(|group| self.closed.contains(group));
                Node::Backreference(group.ok_or_else(unusual)?)
            }
            _ => match class(letter) {
                Some(set) => Node::Set(set),
                None => {
                    let c = self.cursor.escaped(letter)?;
                    self.set(Set::of([c]))
                }
            },
        })
    }

    fn brackets(&mut self) -> Result<Node, Refusal> {
        let mut set = Set::default().negated_if(self.cursor.eat("^"));
        while set.chars.is_empty() || !self.cursor.eat("]") {
            let low = self.member()?;
            if self.cursor.0.starts_with("-]") || !self.cursor.eat("-") {
                set.chars
                    .extend(('\0'..='\u{ff}').filter(|&c| low.contains(c)));
                continue;
            }
            match (low.single(), self.member()?.single()) {
                (Some(low), Some(high)) if low <= high => set.chars.extend(low..=high),
                _ => return Err(unusual()),
            }
        }
        Ok(self.set(set))
    }

    fn member(&mut self) -> Result<Set, Refusal> {
        if self.cursor.eat("[:") {
            let (name, rest) = self.cursor.0.split_once(":]").ok_or_else(unusual)?;
            self.cursor.0 = rest;
            return Set::ascii(name).ok_or_else(unusual);
        }
        match self.cursor.take()? {
            '$' => Err(code()),
            '@' if self.cursor.is_at_array() => Err(code()),
            '[' if self.cursor.0.starts_with(['.', '=']) => Err(unusual()),
            '\\' => {
                let letter = self.cursor.take()?;
                class(letter).map_or_else(|| Ok(Set::of([self.cursor.escaped(letter)?])), Ok)
            }
            c => Ok(Set::of([c])),
        }
    }

    fn set(&self, mut set: Set) -> Node {
        if self.flags.contains('i') {
            set.add_cases();
        }
        Node::Set(set)
    }
}
