//! [`Definition`]: a kit with everything that it extends folded in, and every key checked.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;

use super::KitError;
use super::KitErrorKind::{Invalid, Name, NotFound};
use super::file::{KitFile, LimitsTable, RulesTable, SyntaxCheck};
use super::{Grammar, KitMode, OwnTool, Rules, Sandbox, Server, Thresholds};
use crate::base::Limits;
use crate::base::glob::Scope;

/// The one sentence of strategy that a prompt may end with.
pub const PRINCIPLE: &str = "Read the code and find the root causes before you edit.";

/// What a kit allows.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    pub description: String,
    pub grammar: Cow<'static, Grammar>,
    /// The built-in tools, by name.
    pub tools: Vec<String>,
    pub own_tools: Vec<OwnTool>,
    /// Their tools are among `own_tools`, once their stores are read.
    pub servers: Vec<Arc<Server>>,
    pub max_level: u8,
    pub read: Scope,
    pub write: Scope,
    /// Absolute, or relative to the root.
    pub read_roots: Vec<PathBuf>,
    pub unprotect: Vec<String>,
    pub fix: bool,
    pub strategy: Option<String>,
    /// The mode that the kit is in. It is the engine that narrows the other fields to it.
    pub mode: Option<String>,
    pub modes: IndexMap<String, KitMode>,
    pub controller: Option<Thresholds>,
    pub coach: bool,
    /// As they are written. Without a list it is `run_tests`.
    pub test_tools: Option<Vec<String>>,
    pub check_syntax: SyntaxCheck,
    pub limits: Limits,
    pub rules: Rules,
    pub sandbox: Sandbox,
    /// The kit's own file. A built-in kit has none.
    pub file: Option<PathBuf>,
    /// Every file that the kit was made from. Programs cannot write them.
    pub sources: Vec<PathBuf>,
}

impl Default for Definition {
    fn default() -> Self {
        Self {
            name: String::new(),
            description: String::new(),
            grammar: Cow::Borrowed(Grammar::standard()),
            tools: Vec::new(),
            own_tools: Vec::new(),
            servers: Vec::new(),
            max_level: 3,
            read: Scope::default(),
            write: Scope::default(),
            read_roots: Vec::new(),
            unprotect: Vec::new(),
            fix: false,
            strategy: None,
            mode: None,
            modes: IndexMap::new(),
            controller: None,
            coach: false,
            test_tools: None,
            check_syntax: SyntaxCheck::default(),
            limits: Limits::default(),
            rules: Rules::default(),
            sandbox: Sandbox::default(),
            file: None,
            sources: Vec::new(),
        }
    }
}

/// Replaces a value if the kit sets it.
pub(super) fn set<T>(target: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *target = value;
    }
}

impl Definition {
    /// Lays one file, read from `path`, over its parent. Files that it names are looked for in `folder`.
    pub(super) fn extend(
        &mut self,
        file: KitFile,
        path: Option<&Path>,
        folder: &Path,
    ) -> Result<(), KitError> {
        if file.name.trim().is_empty() {
            return Err(Name.because("`name` is empty; give the kit a name"));
        }
        super::modes::ensure_level(file.max_level)?;
        self.name = file.name;
        self.description = file.description.unwrap_or_default();
        set(&mut self.max_level, file.max_level);
        set(&mut self.read, scope("read", file.read)?);
        set(&mut self.write, scope("write", file.write)?);
        set(
            &mut self.read_roots,
            file.read_roots
                .map(|all| all.iter().map(|one| expand_home(one)).collect()),
        );
        set(&mut self.unprotect, file.unprotect);
        set(&mut self.fix, file.fix);
        set(&mut self.strategy, file.strategy.as_deref().map(strategy));
        set(&mut self.mode, file.mode.map(Some));
        for (name, table) in file.modes {
            let mode = self.modes.entry(name.clone()).or_default();
            (mode.extend(&name, table)).map_err(|why| why.at(format!("[modes.{name}]")))?;
        }
        if let Some(table) = &file.controller {
            let thresholds = self.controller.get_or_insert(Thresholds::USUAL);
            (thresholds.extend(table)).map_err(|why| why.at("[controller]"))?;
        }
        set(&mut self.coach, file.coach);
        set(&mut self.test_tools, file.test_tools.map(Some));
        set(&mut self.check_syntax, file.check_syntax);
        extend_limits(&mut self.limits, &file.limits)?;
        extend_rules(&mut self.rules, &file.rules);
        self.sandbox.extend(file.sandbox)?;
        if let Some(name) = file.grammar {
            self.grammar = self.load_grammar(&name, folder)?;
        }
        self.tools.extend(file.tools);
        for (name, table) in file.tool {
            let tool = OwnTool::new(&name, table, folder)
                .map_err(|why| why.at(format!("[tool.{name}]")))?;
            self.sources.extend(tool.file().map(Path::to_owned));
            self.own_tools
                .retain(|inherited| inherited.signature.name != name);
            self.own_tools.push(tool);
        }
        for (name, table) in file.server {
            let server = Server::new(&name, table, path)
                .map_err(|why| why.at(format!("[server.{name}]")))?;
            self.servers.retain(|inherited| inherited.name != name);
            self.servers.push(Arc::new(server));
        }
        Ok(())
    }

    fn load_grammar(
        &mut self,
        name: &str,
        folder: &Path,
    ) -> Result<Cow<'static, Grammar>, KitError> {
        if let Some(grammar) = Grammar::built_in(name) {
            return Ok(Cow::Borrowed(grammar));
        }
        let path = folder.join(name);
        if !path.exists() {
            let hint = crate::base::suggest::hint(name, Grammar::BUILT_IN);
            return Err(NotFound.because(format!(
                "the grammar `{name}` is neither built in nor a file beside the kit; {hint}"
            )));
        }
        let grammar = Grammar::from_toml(&super::load::read_text(&path)?)
            .map_err(|why| KitError::from(why).at(format!("in the grammar {name}")))?;
        self.sources.push(path);
        Ok(Cow::Owned(grammar))
    }
}

pub(super) fn scope(key: &str, globs: Option<Vec<String>>) -> Result<Option<Scope>, KitError> {
    globs
        .map(|globs| Scope::parse(&globs))
        .transpose()
        .map_err(|why| KitError::from(why).at(format!("in `{key}`")))
}

/// The sentence that a `strategy` stands for.
pub fn strategy(text: &str) -> Option<String> {
    match text {
        "none" | "" => None,
        "principle" => Some(PRINCIPLE.to_owned()),
        sentence => Some(sentence.to_owned()),
    }
}

/// Reads a time limit in seconds.
pub fn seconds(value: f64) -> Result<Duration, KitError> {
    let duration = Duration::try_from_secs_f64(value)
        .ok()
        .filter(|duration| !duration.is_zero());
    duration.ok_or_else(|| {
        Invalid.because(format!(
            "a timeout is a positive number of seconds, not {value}"
        ))
    })
}

/// Reads a leading `~` as the home folder.
pub(super) fn expand_home(path: &str) -> PathBuf {
    match (Path::new(path).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.components().chain(rest.components()).collect(),
        _ => PathBuf::from(path),
    }
}

fn extend_limits(limits: &mut Limits, table: &LimitsTable) -> Result<(), KitError> {
    let size = |key: &str, size: &Option<super::file::Size>| {
        size.as_ref()
            .map(|size| size.bytes().map_err(|why| why.at(format!("in `{key}`"))))
            .transpose()
    };
    set(&mut limits.max_steps, table.max_steps);
    set(
        &mut limits.max_memory,
        size("max_memory", &table.max_memory)?,
    );
    set(
        &mut limits.max_output,
        size("max_output", &table.max_output)?,
    );
    set(&mut limits.max_tool_calls, table.max_tool_calls);
    set(&mut limits.timeout, table.timeout.map(seconds).transpose()?);
    Ok(())
}

fn extend_rules(rules: &mut Rules, table: &RulesTable) {
    set(&mut rules.no_loops, table.no_loops);
    set(&mut rules.max_depth, table.max_depth.map(Some));
    set(&mut rules.max_calls, table.max_calls.map(Some));
    set(&mut rules.no_nested_calls, table.no_nested_calls);
}
