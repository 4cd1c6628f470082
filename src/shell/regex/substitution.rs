//! [`Substitution`]: an `s` command, and the Python for its replacement.

use super::{Node, Subject};
use crate::shell::Refusal;

#[derive(Clone, Debug)]
pub struct Substitution {
    /// As it was written.
    pub source: String,
    pub pattern: Node,
    pub replacement: Replacement,
    /// The number of the first match to replace, from 1.
    pub first: usize,
    /// Whether the later ones are replaced too.
    pub global: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Upper,
    Lower,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Text(String),
    Group {
        number: usize,
        /// What its first character is changed to.
        initial: Option<Case>,
        case: Option<Case>,
    },
}

/// The pieces of a replacement. `\U` and its kin are applied as they are added.
#[derive(Clone, Debug, Default)]
pub struct Replacement {
    pub pieces: Vec<Piece>,
    initial: Option<Case>,
    case: Option<Case>,
}

impl Replacement {
    /// Takes the letter of `\U`, `\L`, `\E`, `\u` or `\l`.
    pub fn change_case(&mut self, letter: char) -> Result<(), Refusal> {
        let case = match letter {
            'U' | 'u' => Some(Case::Upper),
            'L' | 'l' => Some(Case::Lower),
            _ => None,
        };
        match letter {
            _ if self.initial.is_some() => return Err(Refusal::of(r"a change of case after \u")),
            'u' | 'l' => self.initial = case,
            _ => self.case = case,
        }
        Ok(())
    }

    pub fn push(&mut self, c: char) -> Result<(), Refusal> {
        let c = match self.initial.take().or(self.case) {
            None => c,
            Some(_) if !c.is_ascii() || c == '\0' => {
                return Err(Refusal::of("a change of case past ASCII"));
            }
            Some(Case::Upper) => c.to_ascii_uppercase(),
            Some(Case::Lower) => c.to_ascii_lowercase(),
        };
        match self.pieces.last_mut() {
            Some(Piece::Text(text)) => text.push(c),
            _ => self.pieces.push(Piece::Text(c.to_string())),
        }
        Ok(())
    }

    pub fn push_group(&mut self, number: usize, pattern: &Node) -> Result<(), Refusal> {
        pattern.check_group(number)?;
        let (initial, case) = (self.initial.take(), self.case);
        // It would pass to what follows.
        if initial.is_some() && pattern.certain_group(number).is_none_or(Node::may_be_empty) {
            return Err(Refusal::of(r"\u before a group that may be empty"));
        }
        self.pieces.push(Piece::Group {
            number,
            initial,
            case,
        });
        Ok(())
    }

    /// The numbers of the groups that it uses, in order.
    pub fn groups(&self) -> impl Iterator<Item = usize> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Group { number, .. } => Some(*number),
            Piece::Text(_) => None,
        })
    }

    /// All of its own text.
    pub fn text(&self) -> String {
        let texts = self.pieces.iter().filter_map(|piece| match piece {
            Piece::Text(text) => Some(text.as_str()),
            Piece::Group { .. } => None,
        });
        texts.collect()
    }

    pub fn changes_case(&self) -> bool {
        self.pieces.iter().any(|piece| match piece {
            Piece::Group { initial, case, .. } => initial.or(*case).is_some(),
            Piece::Text(_) => false,
        })
    }

    /// Adds a group that the translation put into the pattern.
    pub fn keep(&mut self, number: usize) {
        self.pieces.push(Piece::Group {
            number,
            initial: None,
            case: None,
        });
    }

    /// The argument of `re.sub`.
    pub fn argument(&self, subject: Subject) -> String {
        if self.changes_case() {
            return self.function(subject);
        }
        let spell = |piece: &Piece| match piece {
            Piece::Text(text) => text.replace('\\', r"\\").replace('\n', r"\n"),
            Piece::Group { number, .. } => format!(r"\g<{number}>"),
        };
        subject.raw(&self.pieces.iter().map(spell).collect::<String>())
    }

    /// A `lambda` of the match.
    pub fn function(&self, subject: Subject) -> String {
        let empty = subject.literal("");
        let changed = |value: String, case: Option<Case>| match (case, subject) {
            (None, _) => value,
            (Some(Case::Upper), Subject::Bytes) => format!("{value}.upper()"),
            (Some(Case::Lower), Subject::Bytes) => format!("{value}.lower()"),
            (Some(Case::Upper), Subject::Text) => format!("sed_case({value}, str.upper)"),
            (Some(Case::Lower), Subject::Text) => format!("sed_case({value}, str.lower)"),
        };
        let spell = |piece: &Piece| match *piece {
            Piece::Text(ref text) => subject.literal(text),
            Piece::Group {
                number,
                initial: None,
                case,
            } => changed(format!("(m[{number}] or {empty})"), case),
            Piece::Group {
                number,
                initial,
                case,
            } => {
                let first = changed(format!("m[{number}][:1]"), initial);
                format!("{first} + {}", changed(format!("m[{number}][1:]"), case))
            }
        };
        let terms: Vec<_> = self.pieces.iter().map(spell).collect();
        match terms.is_empty() {
            true => format!("lambda m: {empty}"),
            false => format!("lambda m: {}", terms.join(" + ")),
        }
    }
}

impl Substitution {
    /// The old text and the new, if it is no more than that.
    pub fn literals(&self) -> Option<(String, String)> {
        let is_plain = self.first == 1 && self.replacement.groups().next().is_none();
        let old = self.pattern.literal().filter(|_| is_plain)?;
        Some((old, self.replacement.text()))
    }
}
