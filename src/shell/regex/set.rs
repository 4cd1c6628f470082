//! [`Set`]: the characters that one place of a pattern takes.

use std::collections::BTreeSet;

/// The blanks past ASCII, in `C.UTF-8`. A space that does not break is none.
const WIDE_BLANKS: &str = "\u{1680}\u{2000}\u{2001}\u{2002}\u{2003}\u{2004}\u{2005}\u{2006}\
                           \u{2008}\u{2009}\u{200a}\u{205f}\u{3000}";

/// Whether `sed_decode` puts this character in the place of a byte that is not UTF-8.
pub fn is_stand_in(c: char) -> bool {
    matches!(c, '\u{31280}'..='\u{312ff}' | '\u{10ff80}'..='\u{10ffff}')
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Set {
    pub chars: BTreeSet<char>,
    /// Whether the letters and digits past ASCII are listed too.
    pub letters: bool,
    pub negated: bool,
}

impl Set {
    pub fn of(chars: impl IntoIterator<Item = char>) -> Self {
        Self {
            chars: chars.into_iter().collect(),
            ..Self::default()
        }
    }

    /// The ASCII members of a class such as `[:alpha:]`.
    pub fn ascii(name: &str) -> Option<Self> {
        let test: fn(&char) -> bool = match name {
            "alpha" => char::is_ascii_alphabetic,
            "alnum" => char::is_ascii_alphanumeric,
            "word" => |c| c.is_ascii_alphanumeric() || *c == '_',
            "digit" => char::is_ascii_digit,
            "xdigit" => char::is_ascii_hexdigit,
            "space" => |c| matches!(c, '\t'..='\r' | ' '),
            "blank" => |c| matches!(c, '\t' | ' '),
            _ => return None,
        };
        Some(Self::of(('\0'..='\x7f').filter(test)))
    }

    /// The same class in `C.UTF-8`.
    pub fn unicode(name: &str) -> Option<Self> {
        let mut set = Self::ascii(name)?;
        set.letters = matches!(name, "alpha" | "alnum" | "word");
        if matches!(name, "space" | "blank") {
            set.chars.extend(WIDE_BLANKS.chars());
        }
        if name == "space" {
            set.chars.extend(['\u{2028}', '\u{2029}']);
        }
        Some(set)
    }

    pub fn negated_if(mut self, negated: bool) -> Self {
        self.negated ^= negated;
        self
    }

    /// Lists the other case of each ASCII letter too.
    pub fn add_cases(&mut self) {
        let cases = |c: &char| [c.to_ascii_lowercase(), c.to_ascii_uppercase()];
        self.chars = self.chars.iter().flat_map(cases).collect();
    }

    pub fn contains(&self, c: char) -> bool {
        let is_letter = self.letters && !c.is_ascii() && c.is_alphanumeric();
        !is_stand_in(c) && (is_letter || self.chars.contains(&c)) != self.negated
    }

    pub fn single(&self) -> Option<char> {
        let first = self.chars.first().copied();
        first.filter(|_| self.chars.len() == 1 && !self.negated && !self.letters)
    }

    /// Whether it lists nothing past ASCII.
    pub fn is_narrow(&self) -> bool {
        !self.letters && self.chars.iter().all(char::is_ascii)
    }
}
