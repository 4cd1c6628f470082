//! [`find`] gives the [`Rule`] for one of Python's functions. Those that open files are in `content`,
//! those that look in `queries`, those that change the tree in `changes`, and the rest in `pure`.

mod changes;
mod clock;
mod content;
mod pure;
mod queries;
mod rule;

use super::params::Params;
pub use rule::Rule;

/// The rule for a dotted name.
pub fn find(name: &str) -> Option<&'static Rule> {
    static INDEX: std::sync::LazyLock<foldhash::HashMap<&str, &Rule>> =
        std::sync::LazyLock::new(|| {
            let rules = [
                content::RULES,
                queries::RULES,
                changes::RULES,
                clock::RULES,
                pure::RULES,
            ]
            .into_iter()
            .flatten();
            rules
                .flat_map(|rule| rule.names.split(' ').map(move |name| (name, rule)))
                .collect()
        });
    INDEX.get(name).copied()
}

/// The parameters of a function that has a rule.
pub fn params_of(name: &str) -> Option<Params> {
    find(name).map(Rule::params)
}
