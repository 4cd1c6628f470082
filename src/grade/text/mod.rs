//! [`Text`]: what is known of a string that may become a path. [`paths`] has the operations of
//! `os.path` and `Path` on it, and [`python_glob`] those of `glob`. [`strings`], [`pieces`] and
//! [`replace`] have those of `str`, over [`names`].
//!
//! An operation gives every text that its result can be, or `None` if it can be anything.

pub mod names;
pub mod paths;
pub mod pieces;
pub mod python_glob;
pub mod replace;
pub mod strings;

mod makeup;
mod part;

use std::borrow::Cow;
use std::rc::Rc;

pub use makeup::Makeup;
pub use part::Part;
use part::{is_solid, is_solid_glob, with_first_name, with_last_name};

use crate::base::glob::Glob;
use crate::base::paths::Root;

/// No file system takes a longer path, so longer text is not worth following.
const MAX_BYTES: usize = 4096;
/// The longest text that a list of paths is taken from.
const MAX_CONTENT: usize = 16 * MAX_BYTES;
/// The most parts that a pattern may have.
const MAX_PARTS: usize = 48;
const BYTES_PER_UNIT: usize = 32;

/// A set of strings.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Text {
    /// One string, made of the program's own constants. The gate holds it against the scope.
    Literal(Rc<str>),
    /// Parts with slashes between them. Some part is not `Deep`, and it is certain whether the
    /// string starts with a slash.
    Pattern(Rc<[Part]>),
}

/// The possible results of an operation, or `None` for any text at all.
pub type Texts = Option<Vec<Text>>;

/// Whether Rust and Python agree on the text's spaces and line breaks.
fn is_plain(text: &str) -> bool {
    text.len() <= MAX_CONTENT
        && text
            .bytes()
            .all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t'))
}

/// Makes texts of lists of parts, and restores what [`Text::Pattern`] promises.
fn spell(lists: impl IntoIterator<Item = Vec<Part>>, literal: bool) -> Texts {
    let mut texts = Vec::new();
    for mut parts in lists {
        parts.dedup_by(|a, b| *a == Part::Deep && *b == Part::Deep);
        if parts.len() > MAX_PARTS || parts.iter().map(Part::len).sum::<usize>() > MAX_BYTES {
            return None;
        }
        match &parts[..] {
            [] | [Part::Deep] => return None,
            [.., before, Part::Deep] if before.is("") => {
                texts.extend(spell(with_last_name(parts), false)?)
            }
            [Part::Deep, second, ..] if second.is("") => {
                let without = parts[1..].to_vec();
                parts.insert(1, Part::any());
                texts.extend(spell([without, parts], false)?);
            }
            _ if literal => {
                let names: Vec<&str> = parts.iter().map(Part::ending).collect();
                texts.push(Text::from(names.join("/").as_str()));
            }
            _ => texts.push(Text::Pattern(parts.into())),
        }
    }
    Some(texts)
}

/// Applies an operation to each text.
pub fn each(texts: &[Text], mut operation: impl FnMut(&Text) -> Texts) -> Texts {
    let mut all = Vec::new();
    for text in texts {
        all.extend(operation(text)?);
    }
    Some(all)
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::Literal(text.into())
    }
}

impl Text {
    /// Any one proper name: an entry of a folder, or the digits of a number.
    pub fn name() -> Self {
        Self::Pattern([Part::any()].into())
    }

    /// One proper name or more, with slashes between them.
    pub fn names() -> Self {
        Self::Pattern([Part::Deep, Part::any()].into())
    }

    /// One string that the program did not spell out.
    pub fn derived(text: &str) -> Self {
        Self::Pattern(text.split('/').map(Part::fixed).collect())
    }

    /// The same, unless it is too long for a path.
    pub fn computed(text: &str) -> Texts {
        (text.len() <= MAX_BYTES && text.matches('/').count() < MAX_PARTS)
            .then(|| vec![Self::derived(text)])
    }

    /// What an operation makes of this one string. The gate judges that if it would have judged this.
    fn becomes(&self, text: &str) -> Texts {
        match self {
            Self::Literal(_) => (text.len() <= MAX_BYTES).then(|| vec![text.into()]),
            Self::Pattern(_) => Self::computed(text),
        }
    }

    /// The paths that match a glob, spelt as tools return them.
    pub fn matching(glob: &Glob) -> Texts {
        let parts: Option<Rc<[Part]>> = glob.to_string().split('/').map(Part::parse).collect();
        paths::normal(&Self::Pattern(parts?))
    }

    /// What its length adds to the cost of an operation. A short text adds nothing.
    pub fn weight(&self) -> usize {
        match self {
            Self::Literal(text) => text.len() / BYTES_PER_UNIT,
            Self::Pattern(parts) => {
                parts.len() / 4 + parts.iter().map(Part::len).sum::<usize>() / BYTES_PER_UNIT
            }
        }
    }

    /// The cost of taking it apart at its slashes.
    pub fn path_weight(&self) -> usize {
        let slashes = self
            .as_literal()
            .map_or(0, |text| bytecount::count(text.as_bytes(), b'/'));
        self.weight() + 2 * slashes
    }

    /// The cost of cutting it at places that are not known, which may give a text for each name.
    pub fn cutting_weight(&self) -> usize {
        let names = match self {
            Self::Literal(text) => bytecount::count(text.as_bytes(), b'/'),
            Self::Pattern(parts) => parts.len(),
        };
        self.path_weight() + names.min(MAX_PARTS).pow(2)
    }

    pub fn as_literal(&self) -> Option<&str> {
        match self {
            Self::Literal(text) => Some(text),
            Self::Pattern(_) => None,
        }
    }

    /// The one string that it is, whether or not the program spelt that out.
    pub fn exact(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Literal(text) => Some(Cow::Borrowed(text)),
            Self::Pattern(parts) if !parts.iter().all(Part::is_fixed) => None,
            Self::Pattern(parts) if let [only] = &parts[..] => Some(only.ending().into()),
            Self::Pattern(parts) => Some(
                Vec::from_iter(parts.iter().map(Part::ending))
                    .join("/")
                    .into(),
            ),
        }
    }

    /// Whether it is empty, or has a slash at an end or two in a row.
    pub fn has_an_empty_name(&self) -> bool {
        self.parts().iter().any(|part| part.is(""))
    }

    /// Whether one of its names is `..`.
    pub fn climbs(&self) -> bool {
        self.parts().iter().any(|part| part.is(".."))
    }

    /// Whether it holds text of the program's or of a listing. Any other may be made of unknown `bytes`.
    pub fn is_never_bytes(&self) -> bool {
        // These are what cutting and padding leave.
        let is_own = |text: &str| text.contains(|c| !matches!(c, '.' | '0' | ' '));
        let has_own = |part: &Part| is_own(part.beginning()) || is_own(part.ending());
        self.is_literal() || self.parts().iter().any(has_own)
    }

    /// Whether its last character may be a newline, before which `$` matches too.
    pub fn may_end_a_line(&self) -> bool {
        let last = self.parts().pop();
        last.is_none_or(|last| last.ending().chars().last().is_none_or(|c| c == '\n'))
    }

    fn has_a_newline(&self) -> bool {
        match self {
            Self::Literal(text) => text.contains('\n'),
            Self::Pattern(parts) => parts.iter().any(|part| part.ending().contains('\n')),
        }
    }

    fn is_literal(&self) -> bool {
        matches!(self, Self::Literal(_))
    }

    fn parts(&self) -> Vec<Part> {
        match self {
            Self::Literal(text) => text.split('/').map(Part::fixed).collect(),
            Self::Pattern(parts) => parts.to_vec(),
        }
    }

    /// `self + next`.
    pub fn concat(&self, next: &Self) -> Texts {
        // Text that is built from lines is a file's content, and following it is costly.
        if self.has_a_newline() || next.has_a_newline() {
            return None;
        }
        if let (Self::Literal(first), Self::Literal(second)) = (self, next) {
            return (first.len() + second.len() <= MAX_BYTES)
                .then(|| vec![Self::from([&**first, &**second].concat().as_str())]);
        }
        let (first, second) = (self.parts(), next.parts());
        if second[0].is("") {
            return spell([[&first[..], &second[1..]].concat()], false);
        }
        if first[first.len() - 1].is("") {
            return spell([[&first[..first.len() - 1], &second[..]].concat()], false);
        }
        let mut lists = Vec::new();
        for first in with_last_name(first) {
            let (last, before) = first.split_last()?;
            for second in with_first_name(second.clone()) {
                lists.push([before, &[last.glued(&second[0])], &second[1..]].concat());
            }
        }
        spell(lists, false)
    }

    /// Globs that cover the files which these strings name, or `None` for `**`.
    pub fn globs(&self, root: &Root) -> Option<Vec<Glob>> {
        let parts = match self {
            Self::Literal(path) => return Some(vec![Glob::literal(&root.normalize(path))]),
            Self::Pattern(parts) => parts,
        };
        let start = if paths::is_absolute(parts) { "/" } else { "./" };
        let mut globs = Vec::new();
        for names in paths::without_climbs(parts)? {
            let names: Vec<String> = names.iter().map(Part::glob).collect();
            globs.extend(Glob::resolve(root, &format!("{start}{}", names.join("/"))).ok()?);
        }
        Some(globs)
    }

    /// Globs that cover these paths and all that is below them.
    pub fn subtree(&self, root: &Root) -> Option<Vec<Glob>> {
        let mut globs = Vec::new();
        for glob in self.globs(root)? {
            // A folder above the root holds the root, whose paths have another spelling.
            globs.extend(Glob::resolve(root, &glob.with_descendants().to_string()).ok()?);
        }
        Some(globs)
    }

    /// The paths, spelt as tools return them.
    pub fn normalised(&self, root: &Root) -> Texts {
        match self {
            Self::Literal(path) => Some(vec![Self::from(&*root.normalize(path))]),
            Self::Pattern(_) => Some(
                self.globs(root)?
                    .iter()
                    .map(Self::matching)
                    .collect::<Option<Vec<_>>>()?
                    .concat(),
            ),
        }
    }

    /// A pattern that covers all of the texts, of which there is at least one.
    pub fn generalise(texts: &[&Self]) -> Texts {
        let lists: Vec<Vec<Part>> = texts.iter().map(|text| text.parts()).collect();
        let first = lists.first()?;
        let agree = |at: usize| lists.iter().all(|parts| parts.get(at) == first.get(at));
        let shared = (0..first.len()).take_while(|&at| agree(at)).count();
        if !lists
            .iter()
            .all(|parts| parts[shared..].iter().all(Part::is_proper))
        {
            return None;
        }
        let mut merged = first[..shared].to_vec();
        if lists
            .iter()
            .all(|parts| parts.len() == first.len() && !parts[shared..].contains(&Part::Deep))
        {
            merged.extend((shared..first.len()).map(|at| match agree(at) {
                true => first[at].clone(),
                false => common_name(lists.iter().map(|parts| &parts[at])),
            }));
        } else {
            merged.push(Part::Deep);
            if lists
                .iter()
                .all(|parts| parts[shared..].iter().any(|part| *part != Part::Deep))
            {
                merged.push(common_name(lists.iter().filter_map(|parts| parts.last())));
            }
        }
        spell([merged], false)
    }
}

/// `*`, with the extension if all of the names have the same.
fn common_name<'a>(names: impl Iterator<Item = &'a Part>) -> Part {
    let mut extensions = names.map(|name| {
        name.ending()
            .rfind('.')
            .map_or("", |dot| &name.ending()[dot..])
    });
    let first = extensions.next().unwrap_or_default();
    let shared = if extensions.all(|other| other == first) {
        first
    } else {
        ""
    };
    Part::any().glued(&Part::fixed(shared))
}
