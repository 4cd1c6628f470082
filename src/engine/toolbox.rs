//! [`Toolbox`]: a kit's tools, each a [`Signature`] beside its [`Body`]. Saved programs are checked here.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use super::session::Step;
use crate::base::{Source, Span, suggest};
use crate::check::{self, Checked};
use crate::grade;
use crate::kit::KitErrorKind::{Cycle, Invalid, Name, NotFound, Rejected};
use crate::kit::{
    Action, Definition, Grammar, KitError, OwnTool, RENAME, Remote, Rules, Signature,
};
use crate::runtime::{self, Compiled};
use crate::tools::{self, Native};

/// Each saved program that is running has a stack of its own.
const DEEPEST_SAVED_CALL: usize = 32;

/// What carries a tool out.
#[derive(Clone)]
pub enum Body {
    Native(&'static Native),
    Command(Arc<OwnTool>),
    Server(Arc<Remote>),
    Saved(Arc<OwnTool>, Arc<Unit>),
    Host(Arc<Native>),
}

/// The tools that a program can name.
#[derive(Clone, Default)]
pub struct Toolbox {
    pub signatures: Arc<Vec<Signature>>,
    pub bodies: Vec<Body>,
}

/// A checked program, joined to the tools that it calls.
pub struct Unit {
    pub source: Source,
    pub checked: Checked,
    pub signatures: Arc<Vec<Signature>>,
    /// By their indices in `signatures`.
    pub bodies: BTreeMap<usize, Body>,
    /// Its part in a session, to whose text the spans in `checked` then refer.
    pub step: Option<Step>,
    compiled: OnceLock<Compiled>,
}

impl Unit {
    fn new(
        source: Source,
        checked: Checked,
        signatures: &Arc<Vec<Signature>>,
        bodies: BTreeMap<usize, Body>,
    ) -> Self {
        Self {
            source,
            checked,
            signatures: Arc::clone(signatures),
            bodies,
            step: None,
            compiled: OnceLock::new(),
        }
    }

    /// The bytecode, made at the first run, since many programs are only graded.
    pub fn compiled(&self) -> &Compiled {
        self.compiled.get_or_init(|| match self.step {
            Some(_) => runtime::compile_keeping(&self.checked),
            None => runtime::compile(&self.checked),
        })
    }

    /// The text that one of its spans lies in, which may be an earlier program's, and the span there.
    pub fn home(&self, span: Span) -> (&Source, Span) {
        match self.step.as_ref().map(|step| (step, step.home(span))) {
            Some((step, (source, span))) if std::ptr::eq(source, step.source()) => {
                (&self.source, span)
            }
            Some((_, earlier)) => earlier,
            None => (&self.source, span),
        }
    }
}

impl grade::Unit for Unit {
    fn checked(&self) -> &Checked {
        &self.checked
    }

    fn tools(&self) -> &[Signature] {
        &self.signatures
    }

    fn saved(&self, tool: usize) -> Option<&dyn grade::Unit> {
        match self.bodies.get(&tool)? {
            Body::Saved(_, unit) => Some(&**unit),
            _ => None,
        }
    }
}

impl Toolbox {
    pub fn new(definition: &Definition) -> Result<Self, KitError> {
        let mut toolbox = Self::default();
        let own_names = || {
            definition
                .own_tools
                .iter()
                .map(|tool| tool.signature.name())
        };
        for name in definition
            .tools
            .iter()
            .filter(|name| !own_names().any(|own| own == *name))
        {
            let natives = tools::named(name);
            if natives.is_empty() {
                return Err(NotFound.because(unknown_tool(name, own_names())));
            }
            for native in natives {
                toolbox.put(native.signature.clone(), Body::Native(native));
            }
        }
        let mut linker = Linker {
            definition,
            signatures: OnceLock::new(),
            linked: HashMap::new(),
            open: Vec::new(),
        };
        for (index, tool) in definition.own_tools.iter().enumerate() {
            if let Some(native) = tools::all()
                .iter()
                .find(|native| native.signature.answers_to(tool.signature.name()))
                .filter(|native| !crate::kit::gives_way(&native.signature.name))
            {
                let name = &native.signature.name;
                return Err(Name.because(match &tool.action {
                    Action::Server(remote) => format!(
                        "[server.{}]: `{name}` is a built-in tool's name; {RENAME}",
                        remote.server.name
                    ),
                    _ => format!("[tool.{name}]: that is a built-in tool's name; choose another"),
                }));
            }
            let (signature, body) = linker.link(index)?;
            toolbox.put(signature, body);
        }
        Ok(toolbox)
    }

    /// Adds a tool, in the place of one with the same name.
    pub fn put(&mut self, signature: Signature, body: Body) {
        let signatures = Arc::make_mut(&mut self.signatures);
        match signatures.iter().position(|old| old.name == signature.name) {
            Some(index) => (signatures[index], self.bodies[index]) = (signature, body),
            None => {
                signatures.push(signature);
                self.bodies.push(body);
            }
        }
    }

    /// Joins a program that was checked against these tools to them.
    pub fn join(&self, source: Source, checked: Checked) -> Unit {
        let bodies = checked
            .tools()
            .iter()
            .map(|&tool| (tool, self.bodies[tool].clone()))
            .collect();
        Unit::new(source, checked, &self.signatures, bodies)
    }
}

fn unknown_tool<'a>(name: &str, own: impl Iterator<Item = &'a str>) -> String {
    if name == tools::RUN_TESTS {
        return format!("`{name}` needs its command: add [tool.{name}] with `command = [...]`");
    }
    let known = tools::all()
        .iter()
        .map(|native| native.signature.name())
        .chain(own);
    format!(
        "in `tools`: there is no tool `{name}`; {}",
        suggest::hint(name, known)
    )
}

/// Checks saved programs, callees first. They may call every native tool, whether or not the kit
/// offers it, and the kit's own tools.
struct Linker<'a> {
    definition: &'a Definition,
    /// The native tools, then the kit's own.
    signatures: OnceLock<Arc<Vec<Signature>>>,
    /// With the depth of the calls below each.
    linked: HashMap<usize, (Signature, Body, usize)>,
    open: Vec<usize>,
}

impl Linker<'_> {
    fn link(&mut self, index: usize) -> Result<(Signature, Body), KitError> {
        if !self.linked.contains_key(&index) {
            let own = &self.definition.own_tools;
            if let Some(start) = self.open.iter().position(|open| *open == index) {
                let names: Vec<&str> = self.open[start..]
                    .iter()
                    .chain([&index])
                    .map(|&at| own[at].signature.name())
                    .collect();
                return Err(Cycle.because(format!(
                    "saved programs call each other in a cycle ({}); remove one call",
                    names.join(" -> ")
                )));
            }
            self.open.push(index);
            self.ensure_shallow(0)?;
            let linked = self.build(Arc::new(own[index].clone()))?;
            self.open.pop();
            self.linked.insert(index, linked);
        }
        let (signature, body, depth) = self.linked[&index].clone();
        self.ensure_shallow(depth)?;
        Ok((signature, body))
    }

    fn ensure_shallow(&self, below: usize) -> Result<(), KitError> {
        if self.open.len() + below > DEEPEST_SAVED_CALL {
            return Err(Invalid.because(format!(
                "saved programs call each other more than {DEEPEST_SAVED_CALL} deep; merge some of them"
            )));
        }
        Ok(())
    }

    fn build(&mut self, tool: Arc<OwnTool>) -> Result<(Signature, Body, usize), KitError> {
        let mut signature = tool.signature.clone();
        let (file, text) = match &tool.action {
            Action::Program { file, text } => (file, text),
            Action::Command(_) => return Ok((signature, Body::Command(tool), 1)),
            Action::Server(remote) => {
                return Ok((signature, Body::Server(Arc::new(remote.clone())), 1));
            }
        };
        let source = Source::new(file.file_name().unwrap_or_default().to_string_lossy(), text);
        let signatures = self.signatures();
        let checked = self.check(&source, &signature, &signatures)?;
        let (mut bodies, mut depth) = (BTreeMap::new(), 1);
        for &called in checked.tools() {
            let (callee, body) = match tools::all().get(called) {
                Some(native) => (native.signature.clone(), Body::Native(native)),
                None => {
                    let own = called - tools::all().len();
                    let linked = self.link(own)?;
                    depth = depth.max(self.linked[&own].2 + 1);
                    linked
                }
            };
            (signature.w, signature.d) = (signature.w.max(callee.w), signature.d.max(callee.d));
            signature.is_external |= callee.is_external;
            signature.fields.extend(callee.fields);
            signature.fields.sort_unstable();
            signature.fields.dedup();
            bodies.insert(called, body);
        }
        let unit = Unit::new(source, checked, &signatures, bodies);
        Ok((signature, Body::Saved(tool, Arc::new(unit)), depth))
    }

    fn signatures(&self) -> Arc<Vec<Signature>> {
        let natives = tools::all().iter().map(|native| &native.signature);
        let all = natives.chain(self.definition.own_tools.iter().map(|tool| &tool.signature));
        Arc::clone(
            self.signatures
                .get_or_init(|| Arc::new(all.cloned().collect())),
        )
    }

    /// The kit's grammar and rules are for the agent's programs, not for those of the kit's author.
    fn check(
        &self,
        source: &Source,
        signature: &Signature,
        tools: &[Signature],
    ) -> Result<Checked, KitError> {
        let params: Vec<&str> = signature.params.iter().map(|param| &*param.name).collect();
        let context = check::Context {
            grammar: Grammar::standard(),
            rules: &Rules::default(),
            kit_name: &self.definition.name,
            tools,
            other_tools: &[],
            attributes: &[],
            params: &params,
        };
        let fix = self.definition.fix;
        super::checking::check(source.text(), &context, fix, None, self.definition.limits).map_err(
            |problems| {
                let shown: Vec<String> = problems
                    .iter()
                    .map(|problem| problem.render(source, &[], false))
                    .collect();
                Rejected.because(format!(
                    "[tool.{}]: its program is rejected\n{}",
                    signature.name,
                    shown.join("\n\n")
                ))
            },
        )
    }
}
