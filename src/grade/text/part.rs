//! [`Part`]: one name in a [`Text`](super::Text), or a run of names.

use crate::base::glob::{self, Glob};

/// What stands between two slashes.
///
/// A *proper* name is one that stays in its folder: it is not empty, `.` or `..`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    /// Exactly this, proper or not.
    Fixed(String),
    /// A proper name that matches this glob.
    Wild(String),
    /// A proper name without a dot. Whatever is cut off it, it cannot become `..`.
    Word,
    /// Any number of proper names, or none.
    Deep,
}

impl Part {
    pub(super) fn any() -> Self {
        Self::Wild("*".to_owned())
    }

    pub(super) fn fixed(text: &str) -> Self {
        Self::Fixed(text.to_owned())
    }

    /// Reads one part of a glob.
    pub(super) fn parse(text: &str) -> Option<Self> {
        if !text.contains(['*', '?', '[']) {
            return Some(Self::fixed(text));
        }
        Some(match Glob::parse(text).ok()? {
            glob if glob.is_everything() => Self::Deep,
            glob if glob.is_literal() => Self::Fixed(glob.prefix()),
            glob => Self::Wild(glob.to_string()),
        })
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Fixed(text) | Self::Wild(text) => text.len(),
            Self::Word | Self::Deep => 0,
        }
    }

    pub(super) fn is(&self, text: &str) -> bool {
        matches!(self, Self::Fixed(own) if own == text)
    }

    pub(super) fn is_proper(&self) -> bool {
        !(self.is("") || self.is(".") || self.is(".."))
    }

    pub(super) fn glob(&self) -> String {
        match self {
            Self::Fixed(text) => glob::escape(text),
            Self::Wild(glob) => glob.clone(),
            Self::Word => "*".to_owned(),
            Self::Deep => "**".to_owned(),
        }
    }

    pub(super) fn is_fixed(&self) -> bool {
        matches!(self, Self::Fixed(_))
    }

    /// Text that the part is sure to start with.
    pub(super) fn beginning(&self) -> &str {
        match self {
            Self::Wild(glob) => glob.split(['*', '?', '[']).next().unwrap_or_default(),
            _ => self.ending(),
        }
    }

    /// Text that the part is sure to end with.
    pub(super) fn ending(&self) -> &str {
        match self {
            Self::Fixed(text) => text,
            Self::Wild(glob) => glob.rsplit(['*', '?', ']']).next().unwrap_or_default(),
            Self::Word | Self::Deep => "",
        }
    }

    /// The two as one name. Neither is `Deep`. Adding to a proper name leaves it proper.
    pub(super) fn glued(&self, next: &Self) -> Self {
        match (self, next) {
            (Self::Fixed(first), Self::Fixed(second)) => {
                return Self::Fixed(format!("{first}{second}"));
            }
            (Self::Word, other) | (other, Self::Word) if *other == Self::Word || other.is("") => {
                return Self::Word;
            }
            _ => {}
        }
        let (first, second) = (self.glob(), next.glob());
        let doubled = first.ends_with('*') && second.starts_with('*');
        Self::Wild(first + &second[usize::from(doubled)..])
    }
}

/// Whether no name that holds this text is `.` or `..`.
pub(super) fn is_solid(text: &str) -> bool {
    text.contains(|c| c != '.')
}

/// Whether a glob's fixed start or end makes every match a proper name.
pub(super) fn is_solid_glob(glob: &str) -> bool {
    let start = glob.split(['*', '?', '[']).next();
    let end = glob.rsplit(['*', '?', ']']).next();
    start.into_iter().chain(end).any(is_solid)
}

/// The same strings, as lists that do not end in `Deep`.
pub(super) fn with_last_name(mut parts: Vec<Part>) -> Vec<Vec<Part>> {
    if parts.last() != Some(&Part::Deep) {
        return vec![parts];
    }
    let without = parts[..parts.len() - 1].to_vec();
    parts.push(Part::any());
    vec![without, parts]
}

/// The same strings, as lists that do not start with `Deep`.
pub(super) fn with_first_name(mut parts: Vec<Part>) -> Vec<Vec<Part>> {
    if parts.first() != Some(&Part::Deep) {
        return vec![parts];
    }
    let without = parts[1..].to_vec();
    parts.insert(0, Part::any());
    vec![without, parts]
}
