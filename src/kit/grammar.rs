//! [`Grammar`], the whitelist that the checker reads, and [`Rules`], a kit's extra demands.
//!
//! `grammar/standard.toml` describes the format. A list of names is one string, searched in
//! place, because building sets of several hundred names would be felt in every start-up.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

/// The newest version of the format that this build reads.
const VERSION: u32 = 1;

// The lists of `grammar/standard.toml`, as `build.rs` has read them.
include!(concat!(env!("OUT_DIR"), "/standard_grammar.rs"));

static STANDARD: LazyLock<Grammar> = LazyLock::new(|| {
    let table = |pairs: &[(&str, &'static str)]| {
        pairs
            .iter()
            .map(|&(owner, names)| (owner.to_owned(), Names(names.into())))
            .collect()
    };
    Grammar {
        name: "standard".to_owned(),
        nodes: NODES.split_ascii_whitespace().map(Box::from).collect(),
        builtins: Names(BUILTINS.into()),
        modules: table(MODULES),
        methods: table(METHODS),
        ..Grammar::default()
    }
});

static LACKPY: LazyLock<Grammar> = LazyLock::new(|| {
    let file = GrammarFile::parse(include_str!("../../grammar/lackpy.toml"));
    file.expect("the lackpy grammar is valid").over(&STANDARD)
});

/// The node kinds, builtins, modules and attributes that a program may use.
#[derive(Debug, Clone, Default)]
pub struct Grammar {
    name: String,
    /// A set, unlike the other lists, since the checker asks it about every node.
    nodes: HashSet<Box<str>>,
    builtins: Names,
    reserved: Names,
    restrictions: Vec<Restriction>,
    modules: BTreeMap<String, Names>,
    methods: BTreeMap<String, Names>,
}

/// A limit on where an allowed node may stand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Restriction {
    /// A `lambda` is only the value of a `key=` argument.
    LambdaOnlyAsKey,
    /// A `for` statement loops only over a name or a call.
    ForOverNameOrCall,
    /// Only tools, builtins and attributes are called.
    KnownCallees,
    /// No string literal holds `__`.
    NoDunderStrings,
    /// No attribute starts with `_`.
    NoPrivateAttributes,
}

/// Why a grammar file was refused.
#[derive(Debug, thiserror::Error)]
pub enum GrammarError {
    #[error("{0}")]
    Toml(#[from] toml::de::Error),
    #[error("the grammar has version {0}, and this scantpy reads version {VERSION}; upgrade it")]
    Version(u32),
    #[error("`{name}` in `{list}` is not in the standard grammar, which a file may only tighten")]
    Wider { list: String, name: String },
}

impl Grammar {
    /// The names of the grammars that are built in.
    pub const BUILT_IN: [&str; 2] = ["standard", "lackpy"];

    /// The whole language.
    pub fn standard() -> &'static Self {
        &STANDARD
    }

    /// One of [`Self::BUILT_IN`].
    pub fn built_in(name: &str) -> Option<&'static Self> {
        match name {
            "standard" => Some(&STANDARD),
            "lackpy" => Some(&LACKPY),
            _ => None,
        }
    }

    /// Reads a user's grammar. What it leaves out is as in the standard one, and it adds nothing.
    pub fn from_toml(text: &str) -> Result<Self, GrammarError> {
        let file = GrammarFile::parse(text)?;
        if let Some(nodes) = &file.nodes {
            ensure_within("nodes", nodes, |name| STANDARD.allows_node(name))?;
        }
        let mut grammar = file.over(&STANDARD);
        // Version 1 let `fix` write `fnmatch` with `re`, so it comes with `re` unless it is listed.
        if grammar.has_module("re") && !grammar.has_module("fnmatch") {
            let members = STANDARD.modules["fnmatch"].clone();
            grammar.modules.insert("fnmatch".to_owned(), members);
        }
        // It wrote parts of `copy` with `hasattr`, and of `operator` with a `lambda`.
        for (module, members, was_possible) in [
            ("copy", "copy deepcopy", grammar.has_builtin("hasattr")),
            ("operator", "itemgetter", grammar.allows_node("Lambda")),
        ] {
            if was_possible && !grammar.has_module(module) {
                grammar
                    .modules
                    .insert(module.to_owned(), Names(members.into()));
            }
        }
        // And it wrote `itertools.count` as `iter(range(sys.maxsize))`.
        if ["iter", "range"].iter().all(|it| grammar.has_builtin(it))
            && grammar.has_member("sys", "maxsize")
            && !grammar.has_member("itertools", "count")
        {
            let members = grammar.modules.entry("itertools".to_owned()).or_default();
            members.0.to_mut().push_str(" count");
        }
        grammar.withhold_computed_attributes();
        ensure_within("builtins", &grammar.builtins, |name| {
            STANDARD.has_builtin(name)
        })?;
        for (module, members) in &grammar.modules {
            ensure_within("modules", &Names(module.clone().into()), |name| {
                STANDARD.has_module(name)
            })?;
            let list = format!("modules.{module}");
            ensure_within(&list, members, |name| STANDARD.has_member(module, name))?;
        }
        for (owner, names) in &grammar.methods {
            ensure_within(&format!("methods.{owner}"), names, |name| {
                STANDARD.has_attribute(name)
            })?;
        }
        Ok(grammar)
    }

    /// `attrgetter` and `methodcaller` name attributes at run time, and so would reach any that this
    /// grammar takes away.
    fn withhold_computed_attributes(&mut self) {
        let has_every_attribute = self.modules == STANDARD.modules
            && self.methods == STANDARD.methods
            && self.allows_node("Attribute")
            && !self.restricts(Restriction::NoPrivateAttributes);
        if !has_every_attribute && let Some(members) = self.modules.get_mut("operator") {
            let others = members
                .iter()
                .filter(|name| !matches!(*name, "attrgetter" | "methodcaller"));
            *members = Names(others.collect::<Vec<_>>().join(" ").into());
        }
    }

    /// The name that messages call it by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether a node kind is allowed, by the name of its class in Python's `ast`.
    pub fn allows_node(&self, node: &str) -> bool {
        self.nodes.contains(node)
    }

    /// Whether a restriction is in force.
    pub fn restricts(&self, restriction: Restriction) -> bool {
        self.restrictions.contains(&restriction)
    }

    /// Whether any restriction is in force.
    pub fn has_restrictions(&self) -> bool {
        !self.restrictions.is_empty()
    }

    /// Whether a name is refused even for a program's own variables.
    pub fn reserves(&self, name: &str) -> bool {
        self.reserved.contains(name)
    }

    /// Whether this is a builtin.
    pub fn has_builtin(&self, name: &str) -> bool {
        self.builtins.contains(name)
    }

    /// Whether this is a preloaded module, such as `re` or `os.path`.
    pub fn has_module(&self, name: &str) -> bool {
        self.modules.contains_key(name)
    }

    /// Whether a preloaded module has this member.
    pub fn has_member(&self, module: &str, name: &str) -> bool {
        self.modules
            .get(module)
            .is_some_and(|members| members.contains(name))
    }

    /// Whether any type or module has this attribute.
    pub fn has_attribute(&self, name: &str) -> bool {
        self.has_method(name) || self.modules.values().any(|names| names.contains(name))
    }

    /// Whether any type has this attribute.
    pub fn has_method(&self, name: &str) -> bool {
        self.methods.values().any(|names| names.contains(name))
    }

    /// Every builtin.
    pub fn builtins(&self) -> impl Iterator<Item = &str> {
        self.builtins.iter()
    }

    /// Every preloaded module.
    pub fn modules(&self) -> impl Iterator<Item = &str> {
        self.modules.keys().map(String::as_str)
    }

    /// The modules to tell of: `os` but not `os.path`, and `urllib.parse` but not `urllib`, which holds nothing else.
    pub fn main_modules(&self) -> impl Iterator<Item = &str> {
        let has_more = |module: &str| {
            (self.members(module)).any(|member| !self.has_module(&format!("{module}.{member}")))
        };
        let parent = |module| str::rsplit_once(module, '.').map_or("", |(parent, _)| parent);
        self.modules()
            .filter(move |module| has_more(module) && !has_more(parent(*module)))
    }

    /// The members of one module.
    pub fn members(&self, module: &str) -> impl Iterator<Item = &str> {
        self.modules.get(module).into_iter().flat_map(Names::iter)
    }

    /// Every type's attributes, as pairs of type and attribute.
    pub fn methods(&self) -> impl Iterator<Item = (&str, &str)> {
        self.methods
            .iter()
            .flat_map(|(owner, names)| names.iter().map(|name| (&**owner, name)))
    }
}

fn ensure_within(
    list: &str,
    names: &Names,
    known: impl Fn(&str) -> bool,
) -> Result<(), GrammarError> {
    match names.iter().find(|name| !known(name)) {
        Some(name) => Err(GrammarError::Wider {
            list: list.to_owned(),
            name: name.to_owned(),
        }),
        None => Ok(()),
    }
}

/// A grammar as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GrammarFile {
    version: u32,
    name: String,
    nodes: Option<Names>,
    builtins: Option<Names>,
    #[serde(default)]
    reserved: Names,
    #[serde(default)]
    restrictions: Vec<Restriction>,
    modules: Option<BTreeMap<String, Names>>,
    methods: Option<BTreeMap<String, Names>>,
}

impl GrammarFile {
    fn parse(text: &str) -> Result<Self, GrammarError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let parsed = toml::from_str::<Self>(text);
        let version = match &parsed {
            Ok(file) => file.version,
            // A newer file may have keys that this build does not know: its version is the cause.
            Err(_) => toml::from_str::<Versioned>(text).map_or(VERSION, |file| file.version),
        };
        if version != VERSION {
            return Err(GrammarError::Version(version));
        }
        Ok(parsed?)
    }

    fn over(self, base: &Grammar) -> Grammar {
        Grammar {
            name: self.name,
            nodes: self.nodes.map_or_else(
                || base.nodes.clone(),
                |names| names.iter().map(Box::from).collect(),
            ),
            builtins: self.builtins.unwrap_or_else(|| base.builtins.clone()),
            reserved: self.reserved,
            restrictions: self.restrictions,
            modules: self.modules.unwrap_or_else(|| base.modules.clone()),
            methods: self.methods.unwrap_or_else(|| base.methods.clone()),
        }
    }
}

/// Names with white space between them.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
struct Names(Cow<'static, str>);

impl Names {
    fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split_ascii_whitespace()
    }

    fn contains(&self, name: &str) -> bool {
        let text = self.0.as_bytes();
        let is_gap = |at: usize| text.get(at).is_none_or(u8::is_ascii_whitespace);
        let Some(&first) = name.as_bytes().first() else {
            return false;
        };
        self.0.contains(name)
            && memchr::memchr_iter(first, text).any(|at| {
                is_gap(at.wrapping_sub(1))
                    && is_gap(at + name.len())
                    && text[at..].starts_with(name.as_bytes())
            })
    }
}

/// A kit's `[rules]`: lackpy's four ways to keep programs simple.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// Refuse `for` statements. Comprehensions are still allowed.
    pub no_loops: bool,
    /// How deep `if`, `for` and `with` may nest. Each `elif` is one level more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_depth: Option<usize>,
    /// How many calls the program's text may hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_calls: Option<usize>,
    /// Refuse a call that is itself an argument of a call.
    pub no_nested_calls: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_whole_words_only() {
        let names = Names("split rsplit\nsplitlines".into());
        assert!(
            ["split", "rsplit", "splitlines"]
                .iter()
                .all(|name| names.contains(name))
        );
        assert!(!["spl", "lines", ""].iter().any(|name| names.contains(name)));
    }

    #[test]
    fn built_in_grammars_load_under_their_names() {
        for name in Grammar::BUILT_IN {
            assert_eq!(Grammar::built_in(name).unwrap().name(), name);
        }
    }

    #[test]
    fn a_file_tightens_the_standard_grammar() {
        let grammar = Grammar::from_toml("version = 1\nname = 'g'\nbuiltins = 'len'").unwrap();
        assert!(grammar.has_builtin("len") && !grammar.has_builtin("print"));
        assert!(grammar.allows_node("For") && grammar.has_member("re", "sub"));
    }

    #[test]
    fn a_file_cannot_add_anything() {
        let additions = [
            "nodes = 'While'",
            "builtins = 'eval'",
            "modules.subprocess = ''",
            "modules.os = 'system'",
            "methods.str = '__class__'",
        ];
        for addition in additions {
            let result = Grammar::from_toml(&format!("version = 1\nname = 'g'\n{addition}"));
            assert!(
                matches!(result, Err(GrammarError::Wider { .. })),
                "{addition}"
            );
        }
    }

    #[test]
    fn a_newer_version_is_named_before_its_unknown_keys() {
        let result = Grammar::from_toml("version = 2\nname = 'g'\nnovelty = 1");
        assert!(matches!(result, Err(GrammarError::Version(2))));
    }
}
