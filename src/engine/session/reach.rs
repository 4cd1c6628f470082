//! [`Reach`]: the session's names that one program can read, by itself or through earlier functions.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::names::{Bundle, Entry, Names, Written};
use super::script::{Agenda, Mention, Role, Script};
use crate::base::Span;
use crate::kit::Grammar;

#[derive(Default)]
pub struct Reach {
    /// Each name that it may read before it binds it, with the first place in the program that leads there.
    pub read: BTreeMap<String, Span>,
    /// The globals that it or those functions may bind, and those that they may unbind. One that is only
    /// ever the same import is not among them.
    pub bound: BTreeSet<String>,
    pub unbound: BTreeSet<String>,
    /// Those of `bound` that an earlier function may bind.
    pub bound_by_earlier: BTreeSet<String>,
    /// Whether any of that needs `fix`.
    pub is_fixed: bool,
    /// The bundles of the names that are read.
    pub bundles: Vec<Arc<Bundle>>,
    /// The place in the program that leads to each.
    pub causes: Vec<Span>,
    addresses: foldhash::HashSet<usize>,
}

impl Reach {
    /// `params` are bound before the program starts.
    pub fn of(names: &Names, script: &Script, agenda: &Agenda, params: &[&str]) -> Self {
        let mut reach = Self {
            bound: params.iter().map(|&name| name.to_owned()).collect(),
            ..Self::default()
        };
        let may_stay =
            |it: &Mention| names.contains_key(&*it.name) && !agenda.rebound.contains_key(&it.name);
        for (index, first) in script.mentions.iter().enumerate() {
            let is_rebound =
                |it: &Mention| agenda.rebound.get(&it.name).is_some_and(|at| *at <= index);
            let mut pending = vec![(first, first.is_own)];
            while let Some((mention, is_own)) = pending.pop() {
                let name = &*mention.name;
                // What may be unbound is read too, so that its absence at the end means just that.
                let is_read = match mention.role {
                    Role::Read => !is_own,
                    // `fix` may start such a name off as the builtin.
                    Role::Bind => may_stay(mention) && is_predefined(name),
                    Role::Import => may_stay(mention),
                    Role::Unbind => {
                        reach.unbound.insert(name.to_owned());
                        true
                    }
                };
                if matches!(mention.role, Role::Bind | Role::Unbind) {
                    reach.bound.insert(name.to_owned());
                    if !std::ptr::eq(mention, first) {
                        reach.bound_by_earlier.insert(name.to_owned());
                    }
                }
                if !is_read || params.contains(&name) || reach.read.contains_key(name) {
                    continue;
                }
                reach.read.insert(name.to_owned(), first.span);
                for written in reach.follow(names, name, first.span) {
                    let definition = written.definition();
                    for mention in &written.script.mentions[definition.mentions.clone()] {
                        let read = definition
                            .reads
                            .binary_search_by_key(&mention.span.start, |it| it.span.start);
                        if read.is_err() {
                            pending.push((mention, is_rebound(mention)));
                        } else if written.ambient.contains_key(&*mention.name) {
                            pending.push((mention, false));
                        }
                    }
                }
            }
        }
        for (name, statement) in &agenda.imports {
            let old = names.get(&**name).filter(|_| reach.read.contains_key(name));
            if old.is_some_and(|old| *old != Entry::Import(Arc::clone(statement))) {
                reach.bound.insert(name.clone());
            }
        }
        let stars = names.keys().take_while(|name| name.starts_with('*'));
        for name in stars {
            reach.read.insert(name.to_string(), Span::default());
            reach.is_fixed = true;
        }
        reach
    }

    /// Takes in a name, and gives the texts that it needs: its function's, and those of its bundle's classes.
    fn follow<'n>(&mut self, names: &'n Names, name: &str, cause: Span) -> Vec<&'n Written> {
        let entry = names.get(name);
        self.is_fixed |= matches!(entry, Some(Entry::Import(_)));
        let Some(Entry::Value(bundle, member)) = entry else {
            return Vec::new();
        };
        let mut texts = Vec::from_iter(bundle.function(*member).map(|(_, written, _)| written));
        if self.addresses.insert(Arc::as_ptr(bundle).addr()) {
            self.bundles.push(Arc::clone(bundle));
            self.causes.push(cause);
            texts.extend(
                bundle
                    .classes(names)
                    .into_iter()
                    .map(|(_, _, written)| written),
            );
        }
        self.is_fixed |= texts.iter().any(|written| written.script.is_fixed);
        texts
    }
}

fn is_predefined(name: &str) -> bool {
    let grammar = Grammar::standard();
    grammar.has_builtin(name) || grammar.has_module(name)
}
