//! [`NameMatch`]: which spellings a disk takes for one name.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// How a disk compares names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NameMatch {
    /// Byte by byte, as most of Linux's do.
    #[default]
    Exact,
    /// `é` as one character and as two are the same, as on each of Apple's.
    AnyForm,
    /// So are `é` and `É`, as on most Macs.
    AnyCase,
}

impl NameMatch {
    /// A text that all spellings of this name or path have in common.
    pub fn key(self, name: &str) -> Cow<'_, str> {
        // HFS+ also skips these invisible characters.
        let is_visible = |c: &char| !matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
        match (self, name.is_ascii()) {
            (Self::Exact, _) | (Self::AnyForm, true) => name.into(),
            (Self::AnyForm, false) => name.nfc().collect(),
            (Self::AnyCase, true) => name.to_ascii_uppercase().into(),
            (Self::AnyCase, false) => (name.nfd().filter(is_visible))
                .flat_map(char::to_lowercase)
                .flat_map(char::to_uppercase)
                .nfc()
                .collect(),
        }
    }

    /// Whether the two are spellings of one name or path.
    pub fn same(self, a: &str, b: &str) -> bool {
        match self {
            Self::AnyCase if a.is_ascii() && b.is_ascii() => a.eq_ignore_ascii_case(b),
            _ => self.key(a) == self.key(b),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::NameMatch::{AnyCase, AnyForm, Exact};

    #[test]
    fn each_kind_takes_more_spellings_for_one() {
        for (a, b, same) in [
            ("a", "a", [true, true, true]),
            ("caf\u{e9}", "cafe\u{301}", [false, true, true]),
            ("CAF\u{c9}", "cafe\u{301}", [false, false, true]),
            ("AGENTſ.md", "agents.MD", [false, false, true]),
            (".g\u{200c}it", ".git", [false, false, true]),
            (".gït", ".git", [false, false, false]),
        ] {
            assert_eq!(
                [Exact, AnyForm, AnyCase].map(|it| it.same(a, b)),
                same,
                "{a}"
            );
        }
    }
}
