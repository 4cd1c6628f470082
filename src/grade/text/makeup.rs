//! [`Makeup`]: the four facts about a string that decide whether it can leave a folder.
//!
//! `name.strip()` of any proper name has no slash, but `" .."` becomes `..` and `" "` becomes empty.
//! So its makeup has `dot`, `empty` and `dots_only`, and its texts are `*`, the empty one, `.` and `..`.

use super::{Part, Text, Texts, is_solid, spell};

/// What some string of a set may be. The default is a word: not empty, and without a dot or a slash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Makeup {
    pub slash: bool,
    pub dot: bool,
    pub empty: bool,
    /// It may be `.` or `..`.
    pub dots_only: bool,
}

impl Makeup {
    pub const ANY: Self = Self {
        slash: true,
        dot: true,
        empty: true,
        dots_only: true,
    };

    pub fn of_str(text: &str) -> Self {
        Self {
            slash: text.contains('/'),
            dot: text.contains('.'),
            empty: text.is_empty(),
            dots_only: matches!(text, "." | ".."),
        }
    }

    pub fn of(text: &Text) -> Self {
        match text {
            Text::Literal(text) => Self::of_str(text),
            Text::Pattern(parts) if let [only] = &parts[..] => Self::of_part(only),
            Text::Pattern(_) => Self::ANY,
        }
    }

    pub(super) fn of_part(part: &Part) -> Self {
        match part {
            Part::Fixed(name) => Self::of_str(name),
            _ => Self {
                dot: *part != Part::Word,
                ..Self::default()
            },
        }
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            slash: self.slash || other.slash,
            dot: self.dot || other.dot,
            empty: self.empty || other.empty,
            dots_only: self.dots_only || other.dots_only,
        }
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            slash: self.slash && other.slash,
            dot: self.dot && other.dot,
            empty: self.empty && other.empty,
            dots_only: self.dots_only && other.dots_only,
        }
    }

    /// One of these strings followed by one of the others.
    pub fn then(self, next: Self) -> Self {
        Self {
            empty: self.empty && next.empty,
            dots_only: (self.dots_only && (next.empty || next.dots_only))
                || (self.empty && next.dots_only),
            ..self.or(next)
        }
    }

    /// Whatever is left when some characters are taken out.
    pub fn thinned(self) -> Self {
        Self {
            empty: true,
            dots_only: self.dot,
            ..self
        }
    }

    /// Those of the strings that lack a character.
    pub fn without(self, c: char) -> Self {
        match c {
            '/' => Self {
                slash: false,
                ..self
            },
            '.' => Self {
                dot: false,
                dots_only: false,
                ..self
            },
            _ => self,
        }
    }

    /// Whether each string is a proper name, and so is any name that holds it.
    pub fn is_proper(self) -> bool {
        !(self.slash || self.empty || self.dots_only)
    }

    pub fn texts(self) -> Texts {
        let names = (!self.slash).then(|| self.names(""))?;
        spell(names.into_iter().map(|name| vec![name]), false)
    }

    /// The names of this makeup that have this ending.
    pub fn names(self, ending: &str) -> Vec<Part> {
        let mut names = vec![match self.dot || !ending.is_empty() {
            true => Part::any().glued(&Part::fixed(ending)),
            false => Part::Word,
        }];
        names.extend((self.empty && ending.is_empty()).then(|| Part::fixed("")));
        if self.dots_only && !is_solid(ending) {
            names.extend([".", ".."].map(Part::fixed));
        }
        names
    }
}
