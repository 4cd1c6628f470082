//! [`Value`]: a set of [`Atom`]s that covers everything which an expression can give.

use std::borrow::Cow;
use std::rc::Rc;

use super::loss::{Cause, Loss, Sort};
use super::matches::Found;
use super::modelled::Builtin;
use super::regex::Regex;
use crate::base::Span;
use crate::grade::text::{Text, Texts};

/// The most atoms that a value keeps apart. A larger one is widened.
pub const MAX_ATOMS: usize = 1024;

/// One kind of value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    /// Anything, but for the objects and closures that have not escaped. It sorts first.
    Unknown(Loss),
    None,
    Bool(bool),
    Int(i64),
    /// Any `bool`, `int` or `float`.
    Number,
    Str(Text),
    /// A `Path` whose `str` is this.
    Path(Text),
    /// A file object whose `name` is this.
    File(Text),
    /// An `os.DirEntry` whose `path` is this.
    Entry(Text),
    /// Any date, time or `timedelta`.
    Date,
    /// Any of `hashlib`'s objects.
    Hash,
    Builtin(Builtin),
    /// These flags of `re`, or the `int` that has their bits.
    Flags(u32),
    Regex(Regex),
    /// A compiled pattern that is not followed.
    AnyRegex,
    Match(Rc<Found>),
    /// A container, a class, an instance or the like, by its index in the heap.
    Object(usize),
    /// A function of the program, by its index among the closures.
    Closure(usize),
}

impl Atom {
    /// Whether [`Atom::Unknown`] covers it only once it has escaped.
    pub fn is_reference(&self) -> bool {
        match self {
            Self::Builtin(builtin) => builtin.is_potent,
            _ => matches!(self, Self::Object(_) | Self::Closure(_)),
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Bool(_) | Self::Int(_) | Self::Number)
    }

    /// The text of a `str`, a `Path` or an `os.DirEntry`.
    pub fn as_path(&self) -> Option<&Text> {
        match self {
            Self::Str(text) | Self::Path(text) | Self::Entry(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_literal(&self) -> Option<&str> {
        match self {
            Self::Str(text) => text.as_literal(),
            _ => None,
        }
    }

    /// The one string that it is, whether or not the program spelt that out.
    pub fn exact(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Str(text) => text.exact(),
            _ => None,
        }
    }
}

/// A sorted set of atoms. The empty one is the value of an expression that never yields.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    #[default]
    Empty,
    One(Atom),
    Many(Rc<Vec<Atom>>),
}

impl From<Atom> for Value {
    fn from(atom: Atom) -> Self {
        Self::One(atom)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Atom::Str(text.into()).into()
    }
}

impl FromIterator<Atom> for Value {
    fn from_iter<I: IntoIterator<Item = Atom>>(atoms: I) -> Self {
        let mut atoms = Vec::from_iter(atoms);
        let first_loss = atoms.iter().find_map(|atom| match atom {
            Atom::Unknown(loss) => Some(*loss),
            _ => None,
        });
        if let Some(mut loss) = first_loss {
            if !atoms
                .iter()
                .all(|atom| atom.is_reference() || loss.sort.admits(atom))
            {
                loss.sort = Sort::Any;
            }
            atoms.retain(Atom::is_reference);
            atoms.push(Atom::Unknown(loss));
        }
        if atoms.len() > 1 {
            atoms.sort();
            atoms.dedup();
        }
        match atoms.len() {
            0 | 1 => atoms.pop().map_or(Self::Empty, Self::One),
            _ => Self::Many(Rc::new(atoms)),
        }
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let mut values = values.into_iter();
        let (first, second) = (values.next().unwrap_or_default(), values.next());
        let Some(second) = second else { return first };
        let mut atoms = [first.atoms(), second.atoms()].concat();
        values.for_each(|value| atoms.extend_from_slice(value.atoms()));
        atoms.into_iter().collect()
    }
}

impl Value {
    pub const NONE: Self = Self::One(Atom::None);
    pub const NUMBER: Self = Self::One(Atom::Number);

    pub fn unknown(span: Span, cause: Cause) -> Self {
        Atom::Unknown(Loss::new(span, cause)).into()
    }

    /// The result of an operation on text, as strings or paths.
    pub fn of_texts(texts: Texts, kind: fn(Text) -> Atom, span: Span) -> Self {
        match texts {
            Some(texts) => texts.into_iter().map(kind).collect(),
            None => Loss::new(span, Cause::Unmodelled).giving(Sort::of(kind)),
        }
    }

    pub fn atoms(&self) -> &[Atom] {
        match self {
            Self::Empty => &[],
            Self::One(atom) => std::slice::from_ref(atom),
            Self::Many(atoms) => atoms,
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Empty)
    }

    /// Why it may be anything, if it may.
    pub fn loss(&self) -> Option<Loss> {
        match self.atoms().first() {
            Some(Atom::Unknown(loss)) => Some(*loss),
            _ => None,
        }
    }

    pub fn objects(&self) -> impl Iterator<Item = usize> {
        self.atoms().iter().filter_map(|atom| match atom {
            Atom::Object(object) => Some(*object),
            _ => None,
        })
    }

    pub fn any(&self, test: impl Fn(&Atom) -> bool) -> bool {
        self.atoms().iter().any(test)
    }

    pub fn filter(&self, keep: impl Fn(&Atom) -> bool) -> Self {
        self.atoms()
            .iter()
            .filter(|atom| keep(atom))
            .cloned()
            .collect()
    }

    /// What the length of its texts adds to the cost of an operation on each.
    pub fn text_weight(&self) -> usize {
        self.atoms()
            .iter()
            .filter_map(Atom::as_path)
            .map(Text::weight)
            .sum()
    }

    /// The one integer that it can be.
    pub fn as_int(&self) -> Option<i64> {
        match self {
            Self::One(Atom::Int(number)) => Some(*number),
            _ => None,
        }
    }

    /// The one string that it can be.
    pub fn exact(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::One(atom) => atom.exact(),
            _ => None,
        }
    }

    pub fn covers(&self, atom: &Atom) -> bool {
        let is_absorbed = |loss: Loss| !atom.is_reference() && loss.sort.admits(atom);
        self.loss().is_some_and(is_absorbed) || self.atoms().binary_search(atom).is_ok()
    }

    /// Adds the atoms of `other`, and says whether any was new.
    pub fn join(&mut self, other: &Self) -> bool {
        match (&mut *self, other) {
            (_, Self::Empty) => return false,
            (Self::Empty, _) => *self = other.clone(),
            (Self::Many(own), Self::Many(theirs)) if Rc::ptr_eq(own, theirs) => return false,
            _ => return self.merge(other),
        }
        true
    }

    fn merge(&mut self, other: &Self) -> bool {
        if other.atoms().iter().all(|atom| self.covers(atom)) {
            return false;
        }
        // `Unknown` absorbs plain atoms, so only references are put beside it.
        let can_insert = other.loss().is_none()
            && (self.loss().is_none() || !other.any(|atom| !atom.is_reference()));
        match self {
            Self::Many(own) if can_insert && other.atoms().len() * 8 <= own.len() => {
                let own = Rc::make_mut(own);
                for atom in other.atoms() {
                    if let Err(place) = own.binary_search(atom) {
                        own.insert(place, atom.clone());
                    }
                }
            }
            _ => *self = self.atoms().iter().chain(other.atoms()).cloned().collect(),
        }
        true
    }

    pub fn or(mut self, other: &Self) -> Self {
        self.join(other);
        self
    }

    /// A value that covers this one, with its texts and numbers merged. References stay as they are.
    pub fn generalised(&self, span: Span) -> Self {
        let (mut strings, mut paths, mut files, mut atoms) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for atom in self.atoms() {
            match atom {
                Atom::Str(text) => strings.push(text),
                Atom::Path(text) => paths.push(text),
                Atom::File(text) => files.push(text),
                Atom::Int(_) => atoms.push(Atom::Number),
                other => atoms.push(other.clone()),
            }
        }
        let kinds: [fn(Text) -> Atom; 3] = [Atom::Str, Atom::Path, Atom::File];
        for (texts, kind) in [strings, paths, files].into_iter().zip(kinds) {
            let merged = match texts[..] {
                [] => continue,
                [only] => Some(vec![only.clone()]),
                _ => Text::generalise(&texts),
            };
            match merged {
                Some(merged) => atoms.extend(merged.into_iter().map(kind)),
                None => atoms.push(Atom::Unknown(Loss {
                    sort: Sort::of(kind),
                    ..Loss::new(span, Cause::Budget)
                })),
            }
        }
        atoms.into_iter().collect()
    }
}
