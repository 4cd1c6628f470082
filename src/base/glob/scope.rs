//! [`Scope`] is the part of the root that a kit, and then the flags, open to a program.

use std::fmt;

use super::{Glob, GlobError, GlobSet, braces};
use crate::base::{NameMatch, paths};

/// The paths in the root that may be read, or written. The default is all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// A path must match each of these. They are kept apart since their intersection errs wide.
    layers: Vec<GlobSet>,
    excluded: GlobSet,
    /// The exclusions again, as keys for a disk that answers to other spellings.
    excluded_keys: Option<(NameMatch, GlobSet)>,
}

impl Scope {
    /// Reads a list such as `["docs/**", "!docs/private"]`.
    ///
    /// An exclusion wins wherever it stands, and takes all that is below it. Exclusions alone start
    /// from `**`, the empty list allows nothing, and `docs/` is short for `docs/**`.
    pub fn parse<S: AsRef<str>>(globs: &[S]) -> Result<Self, GlobError> {
        let (mut included, mut excluded) = (GlobSet::default(), GlobSet::default());
        for text in globs.iter().map(AsRef::as_ref) {
            let exclusion = text.strip_prefix('!');
            for one in braces::expand(exclusion.unwrap_or(text))? {
                if paths::is_outside(&one) || paths::parts(&one).next() == Some("..") {
                    let reason = "a scope is relative to the root and stays inside it; \
                                  other folders are opened for reading as read roots";
                    return Err(GlobError::new(text, reason));
                }
                let glob = Glob::parse(&one)?;
                match exclusion {
                    Some(_) => excluded.insert(glob.with_descendants()),
                    None if one.ends_with('/') => included.insert(glob.with_descendants()),
                    None => included.insert(glob),
                }
            }
        }
        let open =
            included.covers(&Glob::everything()) || included.is_empty() && !excluded.is_empty();
        Ok(Self {
            layers: if open { Vec::new() } else { vec![included] },
            excluded,
            excluded_keys: None,
        })
    }

    /// This scope, with each exclusion also stopping the other spellings that `rule` takes for its names.
    pub fn excluding_spellings(&self, rule: NameMatch) -> Self {
        let keys = (rule != NameMatch::Exact && self.has_exclusions()).then(|| {
            let globs = self.excluded.iter();
            let keys = globs.filter_map(|glob| Glob::parse(&rule.key(&glob.to_string())).ok());
            (rule, keys.collect())
        });
        Self {
            excluded_keys: keys,
            ..self.clone()
        }
    }

    /// Whether any entry starts with `!`.
    pub fn has_exclusions(&self) -> bool {
        !self.excluded.is_empty()
    }

    /// Keeps only what `other` allows too.
    pub fn restrict(&mut self, other: Self) {
        self.layers.extend(other.layers);
        self.excluded.extend(other.excluded.iter().cloned());
    }

    /// Whether the whole root is allowed.
    pub fn is_everything(&self) -> bool {
        self.layers.is_empty() && self.excluded.is_empty()
    }

    /// Whether the normalised `path` is in scope. A path outside the root never is.
    pub fn allows(&self, path: &str) -> bool {
        self.is_open(path) && self.layers.iter().all(|layer| layer.matches(path))
    }

    /// Whether some path strictly below the normalised `folder` could be in scope.
    pub fn may_allow_under(&self, folder: &str) -> bool {
        self.is_open(folder)
            && self
                .layers
                .iter()
                .all(|layer| layer.may_match_under(folder))
    }

    fn is_open(&self, path: &str) -> bool {
        !paths::is_outside(path)
            && !self.excluded.matches(path)
            && (self.excluded_keys.iter()).all(|(rule, keys)| !keys.matches(&rule.key(path)))
    }

    /// Globs that cover the part of `glob` that is in scope, erring wide.
    pub fn narrow(&self, glob: &Glob) -> Vec<Glob> {
        if glob.is_literal() {
            return Vec::from_iter(self.allows(&glob.prefix()).then(|| glob.clone()));
        }
        let mut globs = vec![glob.clone()];
        for layer in &self.layers {
            let pairs = globs
                .iter()
                .flat_map(|glob| layer.iter().map(move |own| (glob, own)));
            globs = pairs.flat_map(|(glob, own)| glob.intersect(own)).collect();
        }
        globs.retain(|glob| !glob.is_absolute() && !self.excluded.covers(glob));
        globs
    }

    /// The scope as a kit would list it. Where flags narrowed it, the list errs wide.
    pub fn to_strings(&self) -> Vec<String> {
        let mut globs = GlobSet::from_iter(self.narrow(&Glob::everything())).to_strings();
        globs.extend(
            self.excluded
                .to_strings()
                .iter()
                .map(|glob| format!("!{glob}")),
        );
        globs
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let globs = self.to_strings();
        if globs.is_empty() {
            f.write_str("nothing")
        } else {
            f.write_str(&globs.join(", "))
        }
    }
}
