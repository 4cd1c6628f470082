//! [`Names`]: all that a session holds. Its parts never change, so programs and plans share them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::script::{Definition, Read, Script};
use crate::runtime::{Group, Item, KeptClass};

const UNWRITTEN: &str = "is a function of Python's library, or one that uses an import of the function around it, or a method";

pub type Names = BTreeMap<Arc<str>, Entry>;

/// What a name stands for.
#[derive(Clone)]
pub enum Entry {
    /// The member at this position.
    Value(Arc<Bundle>, usize),
    /// The statement that imports it.
    Import(Arc<str>),
    /// Why its value was not kept.
    Lost(Arc<str>),
}

/// A group, with the text of each of its functions and classes. A member whose name has been rebound is dead.
pub struct Bundle {
    pub group: Arc<Group>,
    /// There is none for a function that `fix` wrote, or that its text alone does not make.
    pub functions: Vec<Option<Written>>,
}

/// The text of a function or a class.
#[derive(Clone)]
pub struct Written {
    pub script: Arc<Script>,
    pub start: u32,
    /// The builtins and imports that a `class` statement reads, each with its statement, if it needs one.
    pub ambient: Arc<BTreeMap<String, Option<Arc<str>>>>,
}

impl Written {
    pub fn definition(&self) -> &Definition {
        &self.script.definitions[&self.start]
    }

    /// The other names that it reads, whose values are kept with the class.
    pub fn inputs(&self) -> impl Iterator<Item = &Read> {
        (self.definition().reads.iter()).filter(|read| !self.ambient.contains_key(&*read.name))
    }
}

impl PartialEq for Written {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.script, &other.script) && self.start == other.start
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Value(ours, a), Self::Value(theirs, b)) => Arc::ptr_eq(ours, theirs) && a == b,
            (Self::Import(a), Self::Import(b)) | (Self::Lost(a), Self::Lost(b)) => a == b,
            _ => false,
        }
    }
}

impl Bundle {
    pub fn item(&self, member: usize) -> &Item {
        &self.group.members[member].1
    }

    /// If the member is a function, its number, its text and its defaults.
    pub fn function(&self, member: usize) -> Option<(usize, &Written, &[Item])> {
        let (number, defaults) = self.group.function(self.item(member))?;
        Some((number, self.functions[number].as_ref()?, defaults))
    }

    /// Its classes that still have their names, with those and their texts.
    pub fn classes<'b>(
        self: &'b Arc<Self>,
        names: &Names,
    ) -> Vec<(&'b str, KeptClass<'b>, &'b Written)> {
        let live = self
            .group
            .classes()
            .filter(|class| self.is_live(class.member, names));
        let written = |class: KeptClass<'b>| {
            let written = self.functions[class.number].as_ref()?;
            Some((&*self.group.members[class.member].0, class, written))
        };
        live.filter_map(written).collect()
    }

    fn is_live(self: &Arc<Self>, member: usize, names: &Names) -> bool {
        names.get(&*self.group.members[member].0) == Some(&Entry::Value(Arc::clone(self), member))
    }

    /// A class can be made again only under its own name. Once that is rebound, what needs the class is lost.
    pub fn drop_orphans(self: &Arc<Self>, names: &mut Names) {
        let dead = self.group.classes().map(|class| class.member);
        let dead = Vec::from_iter(dead.filter(|&member| !self.is_live(member, names)));
        for member in self.group.holders(&dead) {
            if self.is_live(member, names) {
                let why = "needs a class whose name now stands for something else";
                names.insert(
                    (*self.group.members[member].0).into(),
                    Entry::Lost(why.into()),
                );
            }
        }
    }

    /// Each member's name, and the entry that it has while it lives.
    pub fn entries(self: &Arc<Self>) -> impl Iterator<Item = (&str, Entry)> {
        let members = self.group.members.iter().enumerate();
        members.map(|(position, (name, item))| {
            let is_unwritten = |(number, _): (usize, _)| self.functions[number].is_none();
            let entry = match self.group.function(item).is_some_and(is_unwritten) {
                true => Entry::Lost(UNWRITTEN.into()),
                false => Entry::Value(Arc::clone(self), position),
            };
            (&**name, entry)
        })
    }
}

/// About how much memory they take.
pub fn bytes(names: &Names) -> u64 {
    let mut counted = foldhash::HashSet::default();
    let mut total = 0;
    for (name, entry) in names {
        total += 2 * name.len() + size_of::<Bundle>();
        match entry {
            Entry::Value(bundle, _) if counted.insert(Arc::as_ptr(bundle).addr()) => {
                let scripts = bundle.functions.iter().flatten().map(|it| &it.script);
                let scripts = scripts.filter(|script| counted.insert(Arc::as_ptr(script).addr()));
                total += bundle.group.bytes + scripts.map(|script| script.bytes()).sum::<usize>();
            }
            Entry::Value(..) => {}
            Entry::Import(text) | Entry::Lost(text) => total += text.len(),
        }
    }
    total as u64
}
