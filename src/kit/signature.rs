//! [`Signature`]: a tool's one declaration. The checker, the grader, the VM, the prompt, the MCP
//! server and the manual all read it. What a tool touches is described in [`super::touch`].

use std::borrow::Cow;
use std::fmt;

use super::{Access, Condition, Reach, Returns, Touch};
use crate::base::Value;
use crate::base::glob::Glob;

/// A name or a line of documentation: static for native tools, owned for those of a kit.
type Wording = Cow<'static, str>;

/// What a tool does by itself, apart from the files that it reaches through its [`crate::Context`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// Nothing: its result depends on its arguments alone.
    Pure,
    /// It looks at the world, and changes nothing.
    Read,
    /// It runs something whose effects do not last, as a sandbox does.
    Run,
    /// It changes the world, in a way that scantpy cannot roll back. Grades list it under `external`.
    Write,
}

/// What a parameter accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Type {
    /// Any value.
    Any,
    /// A `str`.
    Str,
    /// A `str` or `bytes`.
    Content,
    /// A `str` or a `Path`.
    Path,
    /// An `int`.
    Int,
    /// A `bool`, or the `int` that stands for one.
    Bool,
    /// Any iterable but a `str`. The tool gets a list.
    List,
    /// A `str`, or an iterable of them.
    Strs,
}

impl Type {
    /// The type as Python would annotate it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Any => "object",
            Self::Str => "str",
            Self::Content => "str or bytes",
            Self::Path => "str or Path",
            Self::Int => "int",
            Self::Bool => "bool",
            Self::List => "list",
            Self::Strs => "str or list",
        }
    }
}

/// One parameter of a [`Signature`].
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    /// Its name.
    pub name: Wording,
    /// What it accepts.
    pub kind: Type,
    /// `None` if it is required.
    pub default: Option<Value>,
    /// Whether it takes `None` as well.
    pub nullable: bool,
    /// Whether it can only be given by name.
    pub keyword_only: bool,
}

impl Param {
    /// Whether a value has a type that the parameter takes.
    pub fn accepts(&self, value: &Value) -> bool {
        match (self.kind, value) {
            (Type::Any, _) => true,
            (_, Value::None) => self.nullable,
            (Type::Str | Type::Path | Type::Content | Type::Strs, Value::Str(_))
            | (Type::Content, Value::Bytes(_))
            | (Type::Int | Type::Bool, Value::Int(_) | Value::Bool(_))
            | (Type::List | Type::Strs, Value::List(_) | Value::Tuple(_)) => true,
            _ => false,
        }
    }
}

/// Whether programs, kits and hosts had this name for their own before scantpy had such a tool.
/// Theirs then takes its place, without a word.
pub fn gives_way(name: &str) -> bool {
    const LATER: [&str; 11] = [
        "now",
        "outline",
        "find_code",
        "replace_code",
        "rename_symbol",
        "replace_definition",
        "get_key",
        "set_key",
        "delete_key",
        "apply_patch",
        "shell_patch",
    ];
    LATER.contains(&name)
}

/// What carries a tool out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// scantpy itself, on the overlay.
    Native,
    /// A sandboxed command. Grades list it under `executes`.
    Command,
    /// A saved program, graded by inlining it.
    Program,
    /// The host's own code.
    Host,
}

/// A tool's name, parameters, effect and documentation.
///
/// ```
/// use scantpy::{Effect, Signature, Type};
///
/// let lookup = Signature::new("lookup", "Finds a ticket's title.")
///     .param("ticket", Type::Int)
///     .effect(Effect::Read);
/// assert_eq!(lookup.to_string(), "lookup(ticket)");
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub(crate) name: Wording,
    /// Another name that calls the same tool. Grades and traces use `name`.
    pub(crate) alias: Option<&'static str>,
    /// The first line is the summary that a prompt shows; the rest is for the manual.
    pub(crate) doc: Wording,
    pub(crate) params: Vec<Param>,
    /// World coupling: 0 pure, 1 reads, 2 commands, 3 writes.
    pub(crate) w: u8,
    /// Effects ceiling, on the same scale. It decides the level.
    pub(crate) d: u8,
    /// Whether it has effects that cannot be rolled back.
    pub(crate) is_external: bool,
    /// Whether its calls wait for the commit.
    pub(crate) is_deferred: bool,
    pub(crate) origin: Origin,
    pub(crate) touches: Vec<Touch>,
    /// What [`Reach::Kept`] stands for.
    pub(crate) kept: Vec<Glob>,
    pub(crate) returns: Returns,
    /// The fields of the records that it returns, which the checker accepts as attributes.
    pub(crate) fields: Vec<Wording>,
}

impl Signature {
    /// A tool without parameters. Until [`Signature::effect`] says otherwise, it counts as [`Effect::Write`].
    pub fn new(name: impl Into<Wording>, doc: impl Into<Wording>) -> Self {
        Self {
            name: name.into(),
            alias: None,
            doc: doc.into(),
            params: Vec::new(),
            w: 3,
            d: 3,
            is_external: true,
            is_deferred: false,
            origin: Origin::Host,
            touches: Vec::new(),
            kept: Vec::new(),
            returns: Returns::Data,
            fields: Vec::new(),
        }
    }

    /// Adds a required parameter.
    pub fn param(self, name: impl Into<Wording>, kind: Type) -> Self {
        self.push(name.into(), kind, None, false)
    }

    /// Adds a parameter with a default.
    pub fn optional(self, name: impl Into<Wording>, kind: Type, default: impl Into<Value>) -> Self {
        self.push(name.into(), kind, Some(default.into()), false)
    }

    /// Adds a parameter with a default, that can only be given by name.
    pub fn keyword(self, name: impl Into<Wording>, kind: Type, default: impl Into<Value>) -> Self {
        self.push(name.into(), kind, Some(default.into()), true)
    }

    /// Adds a parameter of any form.
    #[doc(hidden)]
    pub fn with_param(mut self, param: Param) -> Self {
        self.params.push(param);
        self
    }

    /// Declares what the tool does by itself.
    pub fn effect(self, effect: Effect) -> Self {
        let rank = match effect {
            Effect::Pure => 0,
            Effect::Read => 1,
            Effect::Run => 2,
            Effect::Write => 3,
        };
        self.effects(rank, rank)
    }

    /// Has each call wait until the run's writes have landed: see [`crate::DeferredCall`]. The program
    /// gets `None` from it. The tool counts as [`Effect::Write`], and yet a dry run can use it.
    pub fn deferred(mut self) -> Self {
        self.is_deferred = true;
        self
    }

    /// [`Signature::effect`] as lackpy's two numbers, `w` and `d`. Larger ones than 3 count as 3.
    #[doc(hidden)]
    pub fn effects(mut self, w: u8, d: u8) -> Self {
        let on_files = self.touches.iter().map(|touch| touch.access.rank());
        let least = on_files.max().unwrap_or(0);
        (self.w, self.d) = (w.clamp(least, 3), d.clamp(least, 3));
        self.is_external = d >= 3;
        self
    }

    /// Declares that the tool reads the file that this parameter names, or each file of a list.
    /// The paths appear in the grade, and are checked against the scope before each call.
    pub fn reads(self, param: impl Into<Wording>) -> Self {
        self.touches(Access::Read, param, Reach::File)
    }

    /// As [`Signature::reads`], for a file that the tool creates, changes or deletes.
    pub fn writes(self, param: impl Into<Wording>) -> Self {
        self.touches(Access::Write, param, Reach::File)
    }

    /// As [`Signature::reads`], for a folder and all that is in it.
    pub fn reads_below(self, param: impl Into<Wording>) -> Self {
        self.touches(Access::Read, param, Reach::Subtree)
    }

    /// As [`Signature::writes`], for a folder and all that is in it.
    pub fn writes_below(self, param: impl Into<Wording>) -> Self {
        self.touches(Access::Write, param, Reach::Subtree)
    }

    /// Names the fields of the records that the tool returns, so that programs may write `.field`.
    pub fn fields(mut self, fields: impl IntoIterator<Item = &'static str>) -> Self {
        self.fields.extend(fields.into_iter().map(Wording::from));
        self
    }

    /// The tool's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn push(
        mut self,
        name: Wording,
        kind: Type,
        default: Option<Value>,
        keyword_only: bool,
    ) -> Self {
        let nullable = default == Some(Value::None);
        self.params.push(Param {
            name,
            kind,
            default,
            nullable,
            keyword_only,
        });
        self
    }

    /// A native tool. Its effects follow from what it touches.
    pub(crate) fn native(name: &'static str, doc: &'static str) -> Self {
        Self {
            origin: Origin::Native,
            ..Self::new(name, doc).effect(Effect::Pure)
        }
    }

    pub(crate) fn alias(mut self, alias: &'static str) -> Self {
        self.alias = Some(alias);
        self
    }

    /// Lets the latest parameter be `None`, though its default is not.
    pub(crate) fn or_none(mut self) -> Self {
        if let Some(param) = self.params.last_mut() {
            param.nullable = true;
        }
        self
    }

    pub(crate) fn touches(
        mut self,
        access: Access,
        param: impl Into<Wording>,
        reach: Reach,
    ) -> Self {
        (self.w, self.d) = (self.w.max(access.rank()), self.d.max(access.rank()));
        self.touches.push(Touch {
            access,
            param: param.into(),
            reach,
            when: Condition::Always,
        });
        self
    }

    /// Limits the latest touch to some calls.
    pub(crate) fn only_if(mut self, when: Condition) -> Self {
        if let Some(touch) = self.touches.last_mut() {
            touch.when = when;
        }
        self
    }

    pub(crate) fn returns(mut self, returns: Returns) -> Self {
        self.returns = returns;
        self
    }

    /// Whether it is scantpy's own pure function, and a tool only in form.
    pub(crate) fn is_builtin(&self) -> bool {
        self.origin == Origin::Native && self.d == 0
    }

    pub(crate) fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.alias == Some(name)
    }

    pub(crate) fn summary(&self) -> &str {
        self.doc.lines().next().unwrap_or_default()
    }

    /// The index of a parameter.
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.params.iter().position(|param| param.name == name)
    }

    pub(crate) fn kind_of(&self, name: &str) -> Option<Type> {
        Some(self.params[self.position(name)?].kind)
    }
}

/// As in a Python `def`: `edit_file(path, old_string, new_string, *, replace_all=False)`.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        let first_keyword = self.params.iter().position(|param| param.keyword_only);
        for (index, param) in self.params.iter().enumerate() {
            if first_keyword == Some(index) {
                parts.push("*".to_owned());
            }
            let name = &param.name;
            parts.push(match &param.default {
                None => name.to_string(),
                Some(Value::None) => format!("{name}=None"),
                Some(Value::Bool(true)) => format!("{name}=True"),
                Some(Value::Bool(false)) => format!("{name}=False"),
                Some(other) => format!(
                    "{name}={}",
                    serde_json::to_string(other).unwrap_or_default()
                ),
            });
        }
        write!(f, "{}({})", self.name, parts.join(", "))
    }
}
