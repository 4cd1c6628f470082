//! [`ToolCall`]: what a call of a tool reaches and returns, worked out from its declaration.

use super::arguments::Args;
use super::calls::MODULE;
use super::loss::{Cause, Loss, Sort};
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::base::glob::{Glob, Selection};
use crate::base::{self, Span};
use crate::grade::text::{Text, paths, python_glob};
use crate::kit::{Access, Condition, Origin, Reach, Returns, Signature, Touch, Type};

/// One call of a tool, in one frame.
pub struct ToolCall {
    pub tool: usize,
    pub span: Span,
    /// For a saved program, the value of each parameter.
    pub args: Vec<Value>,
    pub reached: Vec<Reached>,
    /// Whether it is outside any loop or function, with arguments that are known.
    pub is_fixed: bool,
    /// Whether it may also happen after the calls that follow it.
    pub recurs: bool,
    /// Whether it may happen before the calls that precede it.
    pub is_deferred: bool,
}

/// Some files, and what is done to them.
pub struct Reached {
    pub access: Access,
    pub place: Place,
}

#[derive(Clone)]
pub enum Place {
    Named(Text, Extent),
    Matching(Glob),
    /// What this matches from the root, wherever the current folder is.
    Rooted(Glob),
    /// All of the root, wherever the current folder is.
    Everything,
    /// Any path, for this reason.
    Lost(Loss),
}

/// What a path stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Extent {
    File,
    /// Itself, though it may be a folder on the way to the scope.
    Entry,
    Children,
    Subtree,
}

/// A call's arguments, by the names of the parameters.
pub(super) struct Bound<'s> {
    pub(super) signature: &'s Signature,
    values: Vec<Value>,
}

impl Bound<'_> {
    pub(super) fn get(&self, name: &str) -> &Value {
        self.signature
            .position(name)
            .map_or(&Value::NONE, |index| &self.values[index])
    }

    /// The folder in a parameter, or the current one for a tool that has no such parameter.
    pub(super) fn folder(&self, name: Option<&str>) -> Value {
        name.map_or(".".into(), |name| self.get(name).clone())
    }

    fn may_hold(&self, condition: Condition) -> bool {
        match condition {
            Condition::Always => true,
            Condition::True(flag) => self
                .get(flag)
                .any(|atom| !matches!(atom, Atom::None | Atom::Bool(false) | Atom::Int(0))),
            Condition::ModeReads(mode) => self.get(mode).any(|atom| {
                atom.as_literal()
                    .is_none_or(|mode| mode.contains('+') && !mode.contains(['w', 'x']))
            }),
        }
    }
}

fn default_value(default: Option<&base::Value>, at: At) -> Value {
    match default {
        None => Value::Empty,
        Some(base::Value::None) => Value::NONE,
        Some(base::Value::Bool(flag)) => Atom::Bool(*flag).into(),
        Some(base::Value::Int(number)) => Atom::Int(*number).into(),
        Some(base::Value::Str(text)) => text.as_str().into(),
        Some(_) => at.input(),
    }
}

fn named(paths: &Value, extent: Extent) -> Vec<Place> {
    let place = |atom: &Atom| match atom {
        Atom::Unknown(loss) => Some(Place::Lost(*loss)),
        Atom::None if extent == Extent::Subtree => Some(Place::Everything),
        _ => Some(Place::Named(atom.as_path()?.clone(), extent)),
    };
    paths.atoms().iter().filter_map(place).collect()
}

/// What a value is once it has crossed to a saved program, whose parameters take no containers.
fn passed(value: &Value) -> Value {
    let convert = |atom: &Atom| match atom {
        Atom::Path(text) | Atom::Entry(text) => Some(Atom::Str(text.clone())),
        Atom::Date => Some(Atom::Unknown(Loss::new(Span::default(), Cause::Input))),
        Atom::Unknown(loss) if loss.sort == Sort::Path => Some(Atom::Unknown(Loss {
            sort: Sort::Text,
            ..*loss
        })),
        _ if atom.is_number() => Some(Atom::Number),
        _ => (!atom.is_reference()).then(|| atom.clone()),
    };
    value.atoms().iter().filter_map(convert).collect()
}

impl Flow<'_> {
    pub(super) fn call_tool(&mut self, tool: usize, args: &Args, at: At) -> Value {
        let signature = &self.unit.tools()[tool];
        let values = signature.params.iter().enumerate().map(|(index, param)| {
            let default = default_value(param.default.as_ref(), at);
            let position = (!param.keyword_only).then_some(index);
            let value = self.argument(args, position, Some(&param.name), &default, at);
            match self.cwd {
                Some(cwd) if signature.origin == Origin::Program && param.kind == Type::Path => {
                    // The saved program gets a path that is given, and not its default, from the root.
                    let given = self.argument(args, position, Some(&param.name), &Value::Empty, at);
                    let from_root = |path: &Text| paths::join(&cwd.as_str().into(), path);
                    let respelt = self.map_text(&given, from_root, Atom::Str, at);
                    if value == given
                        && given
                            .atoms()
                            .iter()
                            .all(|atom| !default.atoms().contains(atom))
                    {
                        respelt.or(&given.filter(|atom| matches!(atom, Atom::None)))
                    } else {
                        respelt.or(&default)
                    }
                }
                _ => value,
            }
        });
        let bound = Bound {
            signature,
            values: values.collect(),
        };
        let (mut reached, mut first) = (Vec::new(), None);
        for touch in signature
            .touches
            .iter()
            .filter(|touch| bound.may_hold(touch.when))
        {
            let places = self.places(touch, &bound, at);
            self.heap.work += places.len();
            first.get_or_insert((touch, places.len()));
            reached.extend(places.into_iter().map(|place| Reached {
                access: touch.access,
                place,
            }));
        }
        let result = match first {
            Some((touch, count)) => self.tool_result(touch, &reached[..count], &bound, at),
            None if signature.returns == Returns::Time => Atom::Date.into(),
            None => at.input(),
        };
        let is_fixed = self.frame == MODULE
            && self.loops == 0
            && bound.values.iter().all(|value| self.is_known(value, 2));
        self.tool_calls.push(ToolCall {
            tool,
            span: at.span,
            args: if signature.origin == Origin::Program {
                bound.values.iter().map(passed).collect()
            } else {
                Vec::new()
            },
            reached,
            is_fixed,
            recurs: self.loops > 0 || self.is_deferred,
            is_deferred: self.is_deferred,
        });
        result
    }

    /// Whether a value is a constant, or up to `depth` levels of lists of them.
    fn is_known(&mut self, value: &Value, depth: usize) -> bool {
        match value {
            Value::One(Atom::None | Atom::Bool(_) | Atom::Int(_)) => true,
            Value::One(Atom::Str(text) | Atom::Path(text)) => text.as_literal().is_some(),
            Value::One(Atom::Object(object)) if depth > 0 => self
                .heap
                .items(*object)
                .is_some_and(|items| items.iter().all(|item| self.is_known(item, depth - 1))),
            _ => false,
        }
    }

    fn places(&mut self, touch: &Touch, bound: &Bound, at: At) -> Vec<Place> {
        let mut given = bound.get(&touch.param).clone();
        if bound.signature.kind_of(&touch.param) == Some(Type::List) {
            given = self.elements(&given, at);
        }
        match touch.reach {
            Reach::File => named(&given, Extent::File),
            Reach::Entry => named(&given, Extent::Entry),
            Reach::Children => named(&given, Extent::Children),
            Reach::Subtree => named(&given, Extent::Subtree),
            Reach::Entries { key } => named(&self.get_item(&given, &key.into(), at), Extent::File),
            Reach::Glob { root, dialect } => {
                let [own, python] = self.patterns(&given, dialect, bound, at);
                self.selected(&own.or(&python), &bound.folder(root), Self::find, at)
            }
            Reach::Grep { include } => {
                let includes = self.includes(bound.get(include));
                self.selected(&includes, &given, Self::grep, at)
            }
            Reach::Patched => self.patched(&given, touch.access, at),
            Reach::Everything => vec![Place::Everything],
            Reach::Kept => Vec::from_iter(bound.signature.kept.iter().cloned().map(Place::Rooted)),
        }
    }

    /// A call's patterns where they are in our dialect, and where they are in Python's.
    pub(super) fn patterns(
        &mut self,
        pattern: &Value,
        dialect: Option<&str>,
        bound: &Bound,
        at: At,
    ) -> [Value; 2] {
        let like = dialect.map_or(&Value::NONE, |name| bound.get(name));
        let may_be_own = like.any(|atom| matches!(atom, Atom::None | Atom::Unknown(_)));
        [
            if may_be_own {
                pattern.clone()
            } else {
                Value::Empty
            },
            if *like == Value::NONE {
                Value::Empty
            } else {
                self.map_text(pattern, python_glob::translate, Atom::Str, at)
            },
        ]
    }

    /// The globs that an `include` may hold. Whatever is not known admits every file.
    fn includes(&mut self, include: &Value) -> Value {
        let listed = |atom: &Atom| match atom {
            Atom::Object(list) => self
                .heap
                .items(*list)
                .filter(|items| !items.is_empty())
                .map_or(Value::NONE, Value::from_iter),
            other => other.clone().into(),
        };
        let globs: Value = include.atoms().iter().map(listed).collect();
        globs
            .atoms()
            .iter()
            .map(|glob| Atom::Str(glob.exact().as_deref().unwrap_or("*").into()))
            .collect()
    }

    fn selected(
        &mut self,
        globs: &Value,
        folders: &Value,
        select: fn(&Self, &str, &Text) -> Option<Vec<Glob>>,
        at: At,
    ) -> Vec<Place> {
        let lost = |cause| vec![Place::Lost(Loss::new(at.span, cause))];
        match (globs.loss(), folders.loss()) {
            (Some(_), _) => return lost(Cause::Glob),
            (_, Some(loss)) => return vec![Place::Lost(loss)],
            _ if globs.atoms().len() * folders.atoms().len() > super::value::MAX_ATOMS => {
                return lost(Cause::Budget);
            }
            _ => {}
        }
        let mut places = Vec::new();
        for glob in globs.atoms().iter().filter_map(Atom::as_path) {
            for folder in folders.atoms().iter().filter_map(Atom::as_path) {
                // A name from the disk may hold braces or stars, and so a glob made of one may mean anything.
                let Some(found) = glob.exact().and_then(|glob| select(self, &glob, folder)) else {
                    return lost(Cause::Glob);
                };
                self.heap.work += 8 * (1 + found.len());
                let size: usize = found.iter().map(Glob::size).sum();
                if !self.toil(size + 8 * (glob.weight() + folder.weight()), at.span) {
                    return lost(Cause::Budget);
                }
                places.extend(found.into_iter().map(Place::Matching));
            }
        }
        places
    }

    /// What `find_files` selects. A bad glob raises, and so selects nothing.
    fn find(&self, pattern: &str, folder: &Text) -> Option<Vec<Glob>> {
        let from = |folder| {
            Selection::find(self.root, pattern, folder)
                .map_or(Vec::new(), |found| found.globs().to_vec())
        };
        if let Some(folder) = folder.as_literal() {
            return Some(from(folder));
        }
        if pattern.contains("..") || pattern.contains('{') || pattern.starts_with('/') {
            return None;
        }
        let (folders, below) = (folder.globs(self.root)?, from("."));
        let joined = folders
            .iter()
            .flat_map(|folder| below.iter().map(move |below| format!("{folder}/{below}")));
        Some(
            joined
                .map(|glob| Glob::resolve(self.root, &glob).ok())
                .collect::<Option<Vec<_>>>()?
                .concat(),
        )
    }

    /// What `search` selects.
    fn grep(&self, include: &str, start: &Text) -> Option<Vec<Glob>> {
        match start.as_literal() {
            Some(start) => Some(
                Selection::search(self.root, start, Some(include))
                    .map_or(Vec::new(), |found| found.globs().to_vec()),
            ),
            None => start.subtree(self.root),
        }
    }
}
