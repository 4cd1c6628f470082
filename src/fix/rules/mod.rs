//! [`find`] gives the [`Rule`] for one of Python's functions. Each file has those of one topic.

mod attributes;
mod changes;
mod clock;
mod content;
mod documents;
mod fileinput;
mod folder;
mod queries;
mod rule;
mod source;
mod status;
mod temporary;

use super::params::Params;
pub use folder::STAY;
pub use rule::Rule;

static INDEX: std::sync::LazyLock<foldhash::HashMap<&str, &Rule>> =
    std::sync::LazyLock::new(|| {
        let rules = [
            attributes::RULES,
            changes::RULES,
            clock::RULES,
            content::RULES,
            documents::RULES,
            fileinput::RULES,
            folder::CHDIR,
            queries::RULES,
            source::RULES,
            status::RULES,
            temporary::RULES,
        ]
        .into_iter()
        .flatten();
        rules
            .flat_map(|rule| rule.names.split(' ').map(move |name| (name, rule)))
            .collect()
    });

/// The rule for a dotted name, in a program that changes its folder or in one that does not.
pub fn find(name: &str, changes_folder: bool) -> Option<&'static Rule> {
    let after_chdir =
        || (folder::AFTER_CHDIR.iter()).find(|rule| changes_folder && rule.names == name);
    INDEX.get(name).copied().or_else(after_chdir)
}

/// The parameters of a function that has a rule.
pub fn params_of(name: &str, changes_folder: bool) -> Option<Params> {
    find(name, changes_folder).map(Rule::params)
}

/// The members of a module that have rules, sorted.
pub fn members(module: &str) -> Vec<&'static str> {
    let members = INDEX
        .keys()
        .filter_map(|name| name.strip_prefix(module)?.strip_prefix('.'));
    let mut members = Vec::from_iter(members.filter(|member| !member.contains(['.', '('])));
    members.sort_unstable();
    members
}
