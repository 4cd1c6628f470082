//! Which `class` statements a later program can repeat, to make the same class and do nothing else.
//!
//! Such a statement only builds values. It reads two kinds of name:
//!
//! ```text
//! @dataclass                `dataclass` is ambient: an import or a builtin, which must stay what it is
//! class Job(Base):          `Base` and `LIMIT` are inputs, whose values are kept with the class
//!     tries: int = LIMIT
//! ```

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::names::{Entry, Names, Written};
use super::reach::Reach;
use super::script::{Agenda, Role, Script};
use crate::runtime::InputUse;
use crate::syntax::ast::{Class, Expr, ExprKind, Function, Ident, Piece, StmtKind};

/// The functions and methods whose result depends only on their arguments, and that do nothing else.
const MAKERS: &str = "auto cache cached_property classmethod compile contextmanager Counter dataclass date \
    Decimal defaultdict deleter deque dict field float frozenset getter list lru_cache namedtuple OrderedDict \
    Path property PurePath range set setter split staticmethod timedelta tuple unique";

/// The names that a statement reads, unless it may do more than build values.
pub fn reads(class: &Class) -> Option<Vec<(&Ident, InputUse)>> {
    let mut reads = Reads(Vec::new());
    class
        .decorators
        .iter()
        .try_for_each(|it| reads.decorator(it))?;
    reads.all(&class.bases, true)?;
    for stmt in &class.body {
        match &stmt.kind {
            StmtKind::Pass | StmtKind::AnnAssign(_, None) => {}
            StmtKind::Expr(value) => reads.value(value, true)?,
            StmtKind::AnnAssign(target, Some(value)) => {
                target.as_name().and(reads.value(value, true))?
            }
            StmtKind::Assign(targets, value) if targets.iter().all(|it| it.as_name().is_some()) => {
                reads.value(value, true)?
            }
            StmtKind::Def(_, function) => reads.function(function)?,
            _ => return None,
        }
    }
    Some(reads.0)
}

/// In the order of the text.
struct Reads<'t>(Vec<(&'t Ident, InputUse)>);

impl<'t> Reads<'t> {
    fn function(&mut self, function: &'t Function) -> Option<()> {
        function
            .decorators
            .iter()
            .try_for_each(|it| self.decorator(it))?;
        // What a method keeps in a mutable default would be lost.
        self.all(
            function.params.iter().flat_map(|(_, _, default)| default),
            false,
        )
    }

    fn decorator(&mut self, decorator: &'t Expr) -> Option<()> {
        match decorator.as_call() {
            Some(_) => self.value(decorator, true),
            None => self.callee(decorator),
        }
    }

    fn callee(&mut self, callee: &'t Expr) -> Option<()> {
        MAKERS
            .split_whitespace()
            .find(|it| *it == callee.last_name())?;
        match &callee.kind {
            ExprKind::Attribute(text, _) if text.as_str().is_some() => Some(()),
            _ => self.name(callee.root_name()?, InputUse::Call),
        }
    }

    fn name(&mut self, ident: &'t Ident, usage: InputUse) -> Option<()> {
        (&*ident.name != "sys").then(|| self.0.push((ident, usage)))
    }

    fn all(&mut self, values: impl IntoIterator<Item = &'t Expr>, may_change: bool) -> Option<()> {
        values
            .into_iter()
            .try_for_each(|it| self.value(it, may_change))
    }

    fn value(&mut self, value: &'t Expr, may_change: bool) -> Option<()> {
        match &value.kind {
            ExprKind::Constant(_) => Some(()),
            ExprKind::Name(ident) => self.name(ident, InputUse::Whole),
            ExprKind::Attribute(..) => self.name(value.root_name()?, InputUse::Attribute),
            ExprKind::Lambda(function) => self.function(function),
            ExprKind::Unary(_, operand) => self.value(operand, may_change),
            ExprKind::Binary(left, _, right) => self.all([&**left, right], may_change),
            ExprKind::Tuple(items) => self.all(items, may_change),
            ExprKind::FString(pieces) => pieces.iter().try_for_each(|piece| match piece {
                Piece::Text(_) => Some(()),
                Piece::Field(it) if it.echoed || !it.spec.is_empty() => None,
                Piece::Field(it) => self.value(&it.value, may_change),
            }),
            _ if !may_change => None,
            ExprKind::List(items) | ExprKind::Set(items) => self.all(items, true),
            ExprKind::Dict(entries) => self.all(
                entries.iter().flat_map(|(key, it)| key.iter().chain([it])),
                true,
            ),
            ExprKind::Call(call) => {
                self.callee(&call.callee)?;
                self.all(
                    call.args
                        .iter()
                        .chain(call.keywords.iter().map(|(_, it)| it)),
                    true,
                )
            }
            _ => None,
        }
    }
}

/// The statement that an ambient name comes from. There is none if the name means that by itself.
pub fn import_of(name: &str, statement: &Arc<str>) -> Option<Arc<str>> {
    (statement.strip_prefix("import ") != Some(name)).then(|| Arc::clone(statement))
}

/// Those of a program's own classes whose names still hold what they read, when the program ends.
pub fn repeatable(
    script: &Arc<Script>,
    agenda: &Agenda,
    names: &Names,
    reach: &Reach,
    params: &[&str],
) -> Vec<Written> {
    let mut last_bound: HashMap<&str, u32> = params.iter().map(|&name| (name, 0)).collect();
    for mention in script
        .mentions
        .iter()
        .filter(|it| matches!(it.role, Role::Bind | Role::Unbind))
    {
        let last = last_bound.entry(&mention.name).or_default();
        *last = (*last).max(if mention.is_in_function {
            u32::MAX
        } else {
            mention.span.start
        });
    }
    last_bound.extend(
        reach
            .bound_by_earlier
            .iter()
            .map(|name| (&**name, u32::MAX)),
    );
    let written = |&start: &u32| {
        let mut ambient = BTreeMap::new();
        for read in &script.definitions[&start].reads {
            let name = &*read.name;
            let import = match (
                last_bound.get(name),
                agenda.imports.get(name),
                names.get(name),
            ) {
                (Some(&last), ..) if last > start => return None,
                (None, Some(import), _) | (None, None, Some(Entry::Import(import))) => {
                    import_of(name, import)
                }
                (None, None, None) => None,
                _ if read.usage == InputUse::Call => return None,
                _ => continue,
            };
            ambient.insert(name.to_owned(), import);
        }
        Some(Written {
            script: Arc::clone(script),
            start,
            ambient: Arc::new(ambient),
        })
    };
    agenda.classes.iter().filter_map(written).collect()
}
